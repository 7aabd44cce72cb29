"""CPU for each kind of request at 100,000 items, beside the small site with its denser reviews."""

import json
from statistics import median
from urllib.parse import quote_plus

import uvloop

from tests.support.events import click, placement
from tools.benchmarks.browser import from_backend, from_browser, in_turn, top_ten
from tools.benchmarks.data import clicks
from tools.benchmarks.figures import Figure
from tools.benchmarks.rig import post, timed, until_settled

TIMES = 5
"""Each time is for another user or item, so that no cache answers for the work."""
SLOW_FIRST = 10
"""A first request that takes so many times as long as the later ones has filled a cache, and gets a row."""
BUYERS = 500
LINES = 6
WORDS = "babe", "bebe dube", "bibe", "bobe fabe", "bubeba"
"""Searches, of words that the generated titles have."""
ASPECTS = "zip", "hem", "logo", "sole", "parcel"


def measure(bench):
    large, small = (_costs(bench, recipe) for recipe in (bench.large, bench.small))
    beside = f"at {len(bench.small.item_ids):,} items"
    for name, (first, *later) in large.items():
        yield Figure(name, "ms", median(later), beside, median(small[name][1:]))
        if first > SLOW_FIRST * median(later):
            yield Figure(f"{name}, the first time", "ms", first, beside, small[name][0])


def _costs(bench, recipe):
    """For each kind of request, the milliseconds of CPU that each time took in the web process and Redis."""
    with bench.site_with_market(recipe, WHYSO_WEB_PROCESSES="1") as site:
        _open_shop(site, recipe.item_ids)
        asked = [_requests(n, recipe.item_ids) for n in range(TIMES)]
        return {name: [_milliseconds(site, each[name]) for each in asked] for name in asked[0]}


def _open_shop(site, ids):
    """Adds a market, orders, a placement and an experiment, and a click on the placement for each buyer."""
    entries = ({"event": "market_entry", "id": item_id, "market": "de", "price": 50} for item_id in ids[::2])
    post(site, entries)
    boost = [{"filter": "price:200..", "factor": 1.5}]
    arms = {"whyso": 0.5, "bestsellers": 0.5}
    site.send(
        placement("home", without=["price:..50"], pin=ids[:1], boost=boost),
        {"event": "experiment", "name": "launch", "arms": arms, "control": "bestsellers"},
    )
    buyers = [f"buyer-{n}" for n in range(BUYERS)]
    bodies, _ = uvloop.run(in_turn(site.url, [top_ten(user_id, placement="home") for user_id in buyers]))
    for user_id, answer in zip(buyers, map(json.loads, bodies), strict=True):
        listed = {"recommendation_id": answer["recommendation_id"]}
        post(site, [{"event": "impression", "user_id": user_id} | listed, click(user_id, ids[0], **listed)])
    order = {"action": "purchase", "order_id": "1", "price": 80}
    post(site, (line | order for line in clicks(ids, BUYERS, LINES, "buyer-")))
    until_settled(site)


def _requests(n, ids):
    user, buyer, item_id, twenty = f"visitor-{n}", f"buyer-{n}", ids[n], ids[20 * n : 20 * n + 20]
    trial = {"text": f"The {n} seams were sturdy, but the delivery was slow."}
    return {
        "A top ten": top_ten(user),
        "A top ten with every field": top_ten(f"visitor-{20 + n}", detail="compelling"),
        "A top ten for nobody": from_browser(user, "recommendations", {"detail": "brief"}),
        "A top ten in German": top_ten(f"visitor-{10 + n}", language="de"),
        "A top ten under filters": top_ten(user, filter=[f"price:{50 + n}..120", f"tag:Tag {n}"]),
        "A top ten of 100 candidates": top_ten(user, candidate=ids[n :: len(ids) // 100]),
        "A top ten in one size and price": top_ten(user, filter=["size:M", f"price:{50 + n}..120"]),
        "A search": top_ten(user, query=WORDS[n]),
        "Alternatives to an item": top_ten(user, kind="similar", like=ids[-1 - n]),
        "A top ten in another market": top_ten(f"visitor-{30 + n}", market="de"),
        "A search in another market": top_ten(user, query=WORDS[n], market="de"),
        "The sixth page of a list": top_ten(f"visitor-{40 + n}", offset=50),
        "Bestsellers": top_ten(user, kind="bestsellers"),
        "Like an item": top_ten(user, like=item_id),
        "Better at an aspect": top_ten(user, like=item_id, better_at="quality"),
        "Bought together": top_ten(buyer, kind="bought_together", like=item_id),
        "Trending": top_ten(user, kind="trending"),
        "New": top_ten(user, kind="new"),
        "Buy again": top_ten(buyer, kind="buy_again"),
        "Recently viewed": top_ten(user, kind="recently_viewed"),
        "A placement": top_ten(user, placement="home"),
        "Twenty items explained": from_browser(user, "explanations", {"user_id": user, "item_id": twenty}),
        "A case in full": from_browser(user, f"cases?item_id={item_id}&detail=full"),
        "A case in a period": from_browser(user, f"cases?item_id={item_id}&detail=full&since=2025-01-15"),
        "A profile": from_browser(user, f"profile?user_id={user}"),
        "Why not": from_backend(f"why-not?user_id={user}&item_id={ids[-1 - n]}"),
        "The reviews behind a count": from_backend(
            f"reviews?item_id={item_id}&aspect=quality&polarity=negative"
        ),
        "The complaints report": from_backend(f"reports/complaints?limit={50 + n}"),
        "The placements report": from_backend("reports/placements"),
        "The placements report, by item": from_backend("reports/placements?by=item"),
        "A search of all reviews": from_backend(f"reviews?q=awful+{ASPECTS[n]}"),
        "The experiment's report": from_backend("reports/experiment"),
        "Status": from_backend("status"),
        "The console: items": from_backend(f"console/items?offset={24 * n}"),
        "The console: a search": from_backend(f"console/items?q={quote_plus(WORDS[n])}"),
        "The console: an item": from_backend(f"console/item?item_id={item_id}"),
        "The console: a user's paths": from_backend(f"console/activation?user_id={user}"),
        "The console: the miner": from_backend("console/mine", trial),
    }


def _milliseconds(site, request):
    with timed(*site.answering()) as spent:
        uvloop.run(in_turn(site.url, [request]))
    return 1000 * spent.cpu
