"""Judges a run. It imports nothing of the product: it reads the HTTP API, and the stored links as bytes."""

import struct
from collections import Counter

import msgspec

from tests.system.chaos.load import ITEMS

_PAIR = struct.Struct("<qqffI")
"""A learned pair: its target, its latest people, its strength and error, and its users."""


def observe(site, expected):
    """All that must be the same with faults and without."""
    profiles = {user: site.get("profile", user_id=user) for user in expected.trails}
    for profile in profiles.values():
        for click in profile["clicks"]:
            # The log dates a click that came without a time.
            if not click["timestamp"].startswith("2020"):
                del click["timestamp"]
    return {"profile": profiles, "case": {name: site.get("cases", item_id=name) for name in ITEMS}}


def differences(seen, fault_free):
    for kind, wanted in fault_free.items():
        for name in wanted:
            if seen[kind][name] != wanted[name]:
                yield f"{kind}: {name} is {seen[kind][name]}, but without faults {wanted[name]}"


def wrong_state(seen, expected):
    """Against what the load's own scripts say, so that a fault in both runs is caught too."""
    for user, trail in expected.trails.items():
        profile = seen["profile"][user]
        if (clicked := [click["item_id"] for click in profile["clicks"]]) != trail:
            yield f"trail: {user} has {clicked}, not {trail}"
        bought = [(line["item_id"], line["price"]) for line in profile["purchases"]]
        if bought != expected.purchases.get(user, []):
            yield f"purchases: {user} has {bought}"
        if profile["stops"] != expected.stops.get(user, []):
            yield f"stops: {user} has {profile['stops']}"
    votes = Counter(expected.reviews.values())
    for name, case in seen["case"].items():
        pool = next((a for a in case["aspects"] if a["aspect"] == "pool"), {"positive": 0, "negative": 0})
        wanted = votes[name, 5] + votes[name, 1], votes[name, 5], votes[name, 1]
        if (found := (case["reviews"], pool["positive"], pool["negative"])) != wanted:
            yield f"case: {name} has {found} reviews, praise and blame, not {wanted}"


def wrong_reports(site, expected):
    for row in site.get("reports/placements")["placements"]:
        found = row["impressions"], row["clicks"], row["orders"], round(100 * row["revenue"])
        wanted = tuple(
            expected.placements[row["name"], f] for f in ("impressions", "clicks", "orders", "revenue")
        )
        if found != wanted:
            yield f"reports: {row['name']} has {found}, not {wanted}"
    for row in site.get("reports/experiment")["arms"]:
        spent = [cents for user, cents in expected.spent.items() if expected.arms[user] == row["arm"]]
        found = row["visitors"], row["buyers"], round(100 * row["revenue"])
        if found != (wanted := (len(spent), len(spent), sum(spent))):
            yield f"reports: the arm {row['arm']} has {found}, not {wanted}"


def wrong_links(redis, expected):
    counted = Counter()
    for name in ITEMS:
        stored = redis.get(f"whyso:counts:{name}")
        summary, *rows = msgspec.msgpack.decode(stored) if stored else (bytes(8), b"", b"")
        if (viewers := int.from_bytes(summary[4:8], "little")) != expected.viewers[name]:
            yield f"links: {name} has {viewers} viewers, not {expected.viewers[name]}"
        for kind, row in zip(("pairs", "ordered"), rows[:2], strict=True):
            counted[kind] += (users := sum(pair[-1] for pair in _PAIR.iter_unpack(row)))
            if users > getattr(expected, kind)[name]:
                yield f"links: {name} has {users} {kind}, not {getattr(expected, kind)[name]}"
    # One person under two ids, or two whose fingerprints meet, may count once for a pair.
    for kind, users in counted.items():
        if users < 0.998 * getattr(expected, kind).total():
            yield f"links: {users} {kind} were counted, of {getattr(expected, kind).total()}"


def wrong_accounts(site, history, catalogue, in_log=None):
    """Every try took effect once if it was acknowledged, and at most once if not.

    `in_log` is how many events Kafka holds, where a failed request may have reached some partitions.
    """
    effects = Counter(_dead_letters(site))
    for witness in {tried.witness for tried in history} - {None}:
        effects.update(site.clicked(witness))
    for tried in history:
        if not tried.acknowledged <= effects[tried.mark] <= 1:
            yield f"once: {tried} took effect {effects[tried.mark]} times"
    accepted = len(catalogue) + sum(tried.events for tried in history if effects[tried.mark])
    outcomes = site.get("status")["events"]
    if sum(outcomes.values()) != (accepted if in_log is None else in_log):
        yield f"accounts: {outcomes} do not add up to {accepted if in_log is None else in_log}"
    if outcomes["dead"] != sum(effects[tried.mark] for tried in history if tried.witness is None):
        yield f"accounts: {outcomes['dead']} events were buried, but not so many were malformed"


def _dead_letters(site):
    query = {"limit": 200}
    while page := site.get("dead-letters", **query)["dead_letters"]:
        yield from (letter["value"] for letter in page)
        query["before"] = page[-1]["id"]
