"""CPU for each kind of write that a shop makes, at 100,000 items beside the small site.

It is that of every process, from the request until an answer has shown the result. Events come a hundred to
a request, and a webhook's deliveries one by one.
"""

from random import Random

import uvloop
from more_itertools import chunked

from tests.services.collector.stores import SECRET
from tests.support.events import alias, erase, item, order, refund
from tools.benchmarks import data
from tools.benchmarks.browser import from_backend, from_store, in_turn, top_ten
from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import timed, until_settled

WRITES = 200
"""Of each kind, in each of two turns. The first turn warms the services."""
_EVENTS_A_REQUEST = 100
_LINES = 3
_VARIABLES = {"WHYSO_WEB_PROCESSES": "1", "WHYSO_SHOPIFY_SECRET": SECRET, "WHYSO_WOOCOMMERCE_SECRET": SECRET}


def measure(bench):
    large, small = (_costs(bench, recipe) for recipe in (bench.large, bench.small))
    for name, milliseconds in large.items():
        yield Figure(name, "ms", milliseconds, f"at {len(bench.small.item_ids):,} items", small[name])


def _costs(bench, recipe):
    """For each kind of write, the milliseconds of CPU that one took."""
    costs = {}
    with bench.site_with_market(recipe, **_VARIABLES) as site:
        until_settled(site)
        for turn in range(2):
            for name, requests in _requests(turn, recipe.item_ids):
                with timed(*site.processes()) as spent:
                    uvloop.run(in_turn(site.url, requests))
                    until_settled(site)
                    uvloop.run(in_turn(site.url, [top_ten("visitor-0")]))
                costs[name] = 1000 * spent.cpu / WRITES
    return costs


def _requests(turn, item_ids):
    """Each kind's name and its requests. A kind may build on what an earlier one wrote."""
    chance = Random(turn)
    numbers = range(10_000_000 + turn * WRITES, 10_000_000 + (turn + 1) * WRITES)
    clothes = dict(zip(numbers, chance.sample(item_ids[1::2], WRITES), strict=True))
    baskets = {n: chance.sample(item_ids, _LINES) for n in numbers}
    titles = {n: " ".join(data.word(chance.randrange(250)) for _ in range(5)) for n in numbers}
    events = {
        "An order of three lines": lambda n: order(
            f"o{n}", f"buyer-{n}", *((each, 40) for each in baskets[n])
        ),
        "A refund": lambda n: refund(f"o{n}", "1", (baskets[n][0], 1)),
        "A login": lambda n: alias(f"customer-{n}", f"buyer-{n}"),
        "An erasure of a buyer": lambda n: erase(f"customer-{n}"),
        "A size that sells out": lambda n: _update(f"{clothes[n]}-M", available=False),
        "A new price": lambda n: _update(clothes[n], price=n % 300),
        "An entry in another market": lambda n: _entry(clothes[n], price=n % 300),
        "A new item": lambda n: item(
            f"new-{n}", label=titles[n], category="Clothing", tags=[f"Tag {n % 50}"]
        ),
        "A deleted item": lambda n: {"event": "delete_item", "id": f"new-{n}"},
        "A review": lambda n: next(data.reviews(item_ids, 1, f"late-{n}-")),
        "A corrected vote": lambda n: _corrected_vote(f"late-{n}-0"),
    }
    for name, make in events.items():
        yield (
            name,
            [from_backend("events", batch) for batch in chunked(map(make, numbers), _EVENTS_A_REQUEST)],
        )
    deliveries = {
        "Shopify: a new product": ("shopify", "products/create", lambda n: _shopify_product(n, titles[n], 1)),
        "Shopify: it sells out": ("shopify", "products/update", lambda n: _shopify_product(n, titles[n], 0)),
        "Shopify: an order": ("shopify", "orders/paid", lambda n: _shopify_order(n, baskets[n])),
        "WooCommerce: a product": ("woocommerce", "product.created", lambda n: _woo_product(n, titles[n])),
        "WooCommerce: an order": ("woocommerce", "order.created", lambda n: _woo_order(n, baskets[n])),
    }
    for name, (platform, topic, make) in deliveries.items():
        yield name, [from_store(platform, topic, make(n)) for n in numbers]


def _update(name, **attributes):
    return {"event": "update_item", "id": name, **attributes}


def _entry(item_id, **attributes):
    return {"event": "market_entry", "id": item_id, "market": "de", **attributes}


def _corrected_vote(review_id):
    return {"event": "correct_vote", "review_id": review_id, "aspect": "quality", "polarity": "negative"}


def _shopify_product(number, title, stock):
    variants = [
        {"id": 10 * number + place, "price": "40.00", "option1": size, "inventory_quantity": stock}
        for place, size in enumerate("SML")
    ]
    return {
        "id": number,
        "handle": f"product-{number}",
        "title": title,
        "body_html": f"<p>{title}</p>" * 10,
        "product_type": "Clothing",
        "options": [{"name": "Size"}],
        "variants": variants,
    }


def _shopify_order(number, item_ids):
    lines = [{"sku": item_id, "price": "40.00"} for item_id in item_ids]
    return {"id": number, "name": f"#{number}", "customer": {"id": number}, "line_items": lines}


def _woo_product(number, title):
    described = {"name": title, "description": f"<p>{title}</p>" * 10, "categories": [{"name": "Clothing"}]}
    return {"id": 2 * number, "price": "40"} | described


def _woo_order(number, item_ids):
    lines = [{"sku": item_id, "quantity": 1, "total": "40.00"} for item_id in item_ids]
    return {"id": 2 * number, "status": "completed", "customer_id": 2 * number, "line_items": lines}
