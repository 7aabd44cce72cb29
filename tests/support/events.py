"""Events as a site would write them."""


def item(item_id, **attributes):
    return {"event": "item", "id": item_id, **attributes}


def click(user_id, item_id, **fields):
    return {"event": "click", "user_id": user_id, "item_id": item_id, **fields}


def review(review_id, item_id, **fields):
    return {"event": "review", "review_id": review_id, "item_id": item_id, **fields}


def feedback(user_id, **choice):
    return {"event": "feedback", "user_id": user_id, **choice}


def alias(user_id, previous_id):
    return {"event": "alias", "user_id": user_id, "previous_id": previous_id}


def erase(user_id):
    return {"event": "erase_user", "user_id": user_id}


def rated(item_id, aspect, positive, negative=0):
    """Reviews that give one aspect so many positive and negative votes."""
    stars = [5] * positive + [1] * negative
    return [
        review(f"{item_id}-{aspect}-{n}", item_id, aspect_ratings={aspect: s}) for n, s in enumerate(stars)
    ]


def placement(name, **options):
    return {"event": "placement", "name": name, **options}


def order(order_id, user_id, *lines, **fields):
    """Each line is an item, its price and its quantity."""
    listed = [dict(zip(("item_id", "price", "quantity"), line, strict=False)) for line in lines]
    return {"event": "order", "order_id": order_id, "user_id": user_id, "lines": listed, **fields}


def refund(order_id, refund_id, *lines, **fields):
    """Each line is an item and its quantity."""
    listed = [{"item_id": item_id, "quantity": quantity} for item_id, quantity in lines]
    return {
        "event": "refund",
        "order_id": order_id,
        "refund_id": refund_id,
        "lines": listed or None,
        **fields,
    }
