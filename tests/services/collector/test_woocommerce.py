"""WooCommerce's webhooks."""

import pytest

from tests.services.collector.stores import (
    VISITOR,
    at,
    bought,
    choose,
    deliver,
    earned,
    on_offer,
    soon,
    stored,
)
from tests.support.events import item
from whyso.events.anonymous import id_of_email


def product(second, **fields):
    mug = {"id": 40, "type": "simple", "status": "publish", "name": "Mug", "sku": "MUG", "price": "10"}
    return mug | {"stock_status": "instock", "date_modified_gmt": at(second)[:19]} | fields


def tee(second, **fields):
    sizes = [{"name": "Size", "options": ["S", "M"]}]
    return (
        product(second, id=1, type="variable", sku="TEE", price="20", variations=[2, 3], attributes=sizes)
        | fields
    )


def variation(second, size, **fields):
    number, price = {"S": (2, "20"), "M": (3, "24")}[size]
    own = {"id": number, "type": "variation", "parent_id": 1, "sku": f"TEE-{size}", "price": price}
    return product(second, attributes=[{"name": "Size", "option": size}], **own) | fields


def order(second, status, *refunds, **fields):
    return {
        "id": 501,
        "status": status,
        "customer_id": 12,
        "date_created_gmt": soon()[:19],
        "date_modified_gmt": at(second)[:19],
        "meta_data": [{"key": "other", "value": {"a": 1}}, {"key": "__whyso_user", "value": VISITOR}],
        "line_items": [
            {"product_id": 40, "sku": "MUG", "quantity": 3, "total": "20.00", "total_tax": "4.00"}
        ],
        "refunds": [{"id": number, "total": total} for number, total in enumerate(refunds)],
    } | fields


def send(site, topic, *bodies, **options):
    for body in bodies:
        answer = deliver(site, "woocommerce", topic, body, **options)
        assert answer.status_code == 200, answer.text


@pytest.fixture
def mug_shop(store):
    send(store, "product.created", product(0))
    choose(store, "40")
    return store


def test_a_product_follows_its_stock_its_visibility_and_the_bin(store):
    steps = [
        ("product.created", product(1), {"40": 10}),
        ("product.updated", product(1, stock_status="outofstock"), {}),
        ("product.updated", product(0), {}),
        ("product.updated", product(1, stock_status="onbackorder", price="8.5"), {"40": 8.5}),
        ("product.updated", product(2, catalog_visibility="hidden"), {}),
        ("product.updated", product(3), {"40": 10}),
        ("product.deleted", {"id": 40}, {}),
        ("product.updated", product(3), {}),
        ("product.restored", product(3), {"40": 10}),
    ]
    for topic, body, offered in steps:
        send(store, topic, body)
        assert on_offer(store) == offered, (topic, body)
        assert "stock_tracked" not in (stored(store, "40") or {})


def test_a_category_keeps_the_path_that_an_import_gave_it(store):
    store.send(item("40", category=["Home", "Home > Cups & mugs", "Sale"]))
    send(store, "product.updated", product(1, categories=[{"name": "Cups &amp; mugs"}, {"name": "Gifts"}]))
    assert stored(store, "40")["category"] == ["Home", "Home > Cups & mugs", "Gifts"]


@pytest.mark.parametrize("place", [0, 1, 2])
def test_variations_join_their_product_whichever_comes_first(store, place):
    bodies = [variation(1, "S", stock_status="outofstock"), variation(1, "M")]
    bodies.insert(place, tee(1))
    send(store, "product.updated", *bodies, tee(2))
    assert (on_offer(store, filter="size:M"), on_offer(store, filter="size:S")) == ({"1": 24}, {})
    assert store.get("status")["items"] == 1


@pytest.mark.parametrize(
    "removal", [("product.deleted", {"id": 2}), ("product.updated", variation(1, "S", status="private"))]
)
def test_a_variation_that_is_removed_leaves_its_imported_product(store, removal):
    store.send(
        item("1", variants=[{"id": "2", "size": "S", "price": 20}, {"id": "3", "size": "M", "price": 24}])
    )
    send(store, *removal)
    assert on_offer(store) == {"1": 24}
    send(store, "product.updated", tee(2))
    assert (on_offer(store), on_offer(store, filter="size:S")) == ({"1": 24}, {})


def test_variations_that_share_their_products_stock_follow_it(store):
    send(store, "product.updated", variation(1, "S"), variation(1, "M"))
    for second, (status, offered) in enumerate(
        [("instock", {"1": 20}), ("outofstock", {}), ("instock", {"1": 20})]
    ):
        send(store, "product.updated", tee(second, manage_stock=True, stock_status=status))
        assert on_offer(store) == offered


def test_a_deletion_spares_an_item_whose_sku_is_that_number(store):
    send(store, "product.created", product(0, sku="123"))
    send(store, "product.deleted", {"id": 123})
    assert on_offer(store) == {"40": 10}


def test_a_second_store_joins_by_sku_although_its_numbers_are_other_products(mug_shop):
    send(mug_shop, "product.created", product(0, id=41, sku="JUG", name="Jug"))
    send(mug_shop, "product.created", product(0, id=41, name="Becher", price="12"), market="de")
    assert stored(mug_shop, "40")["markets"]["de"]["price"] == 12
    line = {"product_id": 41, "sku": "MUG", "quantity": 1, "total": "12"}
    send(mug_shop, "order.created", order(0, "processing", line_items=[line]), market="de")
    send(mug_shop, "order.created", order(0, "processing"))
    assert earned(mug_shop) == (2, 32)
    send(mug_shop, "product.deleted", {"id": 41}, market="de")
    assert "markets" not in stored(mug_shop, "40") and on_offer(mug_shop).keys() == {"40", "41"}


def test_an_order_earns_what_its_status_and_its_refunds_leave(mug_shop):
    steps = [
        (["checkout-draft"], (0, 0)),
        (["pending"], (0, 0)),
        (["failed"], (0, 0)),
        (["processing"], (1, 20)),
        (["on-hold"], (0, 0)),
        (["completed", "-6.00"], (1, 15)),
        (["completed"], (1, 20)),
        (["refunded"], (0, 0)),
    ]
    for second, (state, figures) in enumerate(steps):
        send(
            mug_shop,
            "order.updated",
            order(second, *state),
            order(-1, "processing") if second > 1 else order(0, "pending"),
        )
        assert earned(mug_shop) == figures, state


def test_a_guests_order_earns_nothing_while_it_is_in_the_bin(mug_shop):
    placed = order(0, "processing", customer_id=0, billing={"email": "ann@example.com"})
    send(mug_shop, "order.created", placed)
    send(mug_shop, "order.deleted", {"id": 501})
    assert earned(mug_shop) == (0, 0)
    send(mug_shop, "order.restored", placed)
    assert (earned(mug_shop), bought(mug_shop, id_of_email("ann@example.com"))) == ((1, 20), ["40"])
