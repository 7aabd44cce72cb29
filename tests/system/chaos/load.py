"""A seeded load, with what it must leave behind. It imports nothing of the product.

Each person is a script that yields bursts of events and notes what their effect should be. A burst
holds events whose order either does not matter or is promised within one request; the next burst is
sent only once that one has been acknowledged.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

from tests.support.events import alias, click, erase, feedback, item, order, refund, review

ITEMS = [f"hotel-{n}" for n in range(150)]
"""Too few for any item to reach its bound of learned pairs."""
CITIES = ["Cork", "Derry", "Dublin", "Galway", "Sligo"]
WINDOW = 3
LANES = 3
_PEOPLE_A_REQUEST = 12
_PAST = 1_600_000_000
_TEXTS = ["", "", "The breakfast was excellent.", "The room was dirty.", "Friendly staff, but awful wifi."]


@dataclass
class Expected:
    trails: dict = field(default_factory=dict)
    """Each user's items, newest first."""
    stops: dict = field(default_factory=dict)
    reviews: dict = field(default_factory=dict)
    """Each live review's item and its stars for the pool."""
    purchases: dict = field(default_factory=dict)
    """Each user's order lines, with their prices."""
    ordered: Counter = field(default_factory=Counter)
    """How often each item was ordered with another."""
    placements: Counter = field(default_factory=Counter)
    """By placement and figure, with money in cents."""
    arms: dict = field(default_factory=dict)
    """The arm that each id was given."""
    spent: dict = field(default_factory=dict)
    """What each shopper spent, by the id under which they joined the experiment."""
    lists: list = field(default_factory=list)
    """Each list that is shown: its user, its placement, and the events that need its recommendation_id."""
    viewers: Counter = field(default_factory=Counter)
    pairs: Counter = field(default_factory=Counter)
    """How often each item was viewed near another."""


@dataclass
class Load:
    catalogue: list
    lanes: list
    """Each lane's requests, which are sent one after another."""
    expected: Expected

    def __len__(self):
        return sum(len(request) for lane in self.lanes for request in lane)


def make_load(seed, events):
    rng, expected = random.Random(seed), Expected()
    catalogue = [item(name, city=rng.choice(CITIES)) for name in ITEMS]
    catalogue += [{"event": "placement", "name": name, "limit": 1} for name in ("home", "cart")]
    catalogue.append(
        {"event": "experiment", "name": "test", "arms": {"whyso": 1, "none": 1}, "control": "none"}
    )
    lanes = [list(_requests(rng, expected, f"p{lane}", events / LANES)) for lane in range(LANES)]
    return Load(catalogue, lanes, expected)


def _requests(rng, expected, lane, events):
    people, born, sent = [], 0, 0
    while people or sent < events:
        while sent < events and len(people) < _PEOPLE_A_REQUEST:
            people.append(iter(_Person(rng, expected, f"{lane}-{born}")))
            people.append(_shopper(rng, expected, f"{lane}-shopper-{born}"))
            born += 1
        bursts = {person: next(person, None) for person in people}
        people = [person for person, burst in bursts.items() if burst is not None]
        if request := [event for burst in bursts.values() for event in burst or ()]:
            sent += len(request)
            yield request


def _shopper(rng, expected, name):
    """Clicks on lists before a login and after it, buys, and may return some. Every event comes twice."""
    visitor, items = f"anon:{name}", rng.sample(ITEMS, 3)

    def shown(user, placement, clicked):
        events = [
            {"event": "impression", "user_id": user},
            *(click(user, i, id=placement, teaches=False) for i in clicked),
        ]
        expected.lists.append((user, placement, events))
        expected.placements.update({(placement, "impressions"): 1, (placement, "clicks"): len(clicked)})
        return events * 2

    yield shown(visitor, "home", items[:2])
    yield [*shown(name, "cart", items[1:2]), alias(name, visitor)]
    prices = [rng.randint(1, 9999) for _ in items]
    line = {"action": "purchase", "order_id": name, "quantity": 2, "teaches": False}
    yield [click(name, i, price=price / 100, **line) for i, price in zip(items, prices, strict=True)] * 2
    units = [2, 2, 2]
    if rng.random() < 0.7:
        # The shop states the order, corrects it under the buyer's other id, and retries the first statement.
        first = order(name, visitor, *((i, 5000, 9) for i in items), updated=_PAST, teaches=False)
        prices = [rng.randint(1, 9999) for _ in items]
        lines = [(i, price / 100, 2) for i, price in zip(items, prices, strict=True)]
        yield [first, order(name, name, *lines, updated=_PAST + 1, teaches=False), first]
    for number in range(rng.randint(0, 2)):
        place = rng.randrange(2)
        units[place] -= 1
        yield [refund(name, number, (items[place], 1))] * 2
    for placement, price, left in zip(("home", "cart"), prices, units, strict=False):
        expected.placements.update({(placement, "orders"): left > 0, (placement, "revenue"): left * price})
    expected.spent[visitor] = sum(left * price for left, price in zip(units, prices, strict=True))


class _Person:
    def __init__(self, rng, expected, name):
        self.rng, self.expected, self.name, self.visitor = rng, expected, name, f"anon:{name}"
        self.unseen, self.time, self.sent = rng.sample(ITEMS, 100), _PAST, []
        self.statement = None
        self.trails = {name: [], self.visitor: []}
        self.fate = rng.choices(["stays", "is erased", "forgets the visit"], [7, 2, 1])[0]

    def __iter__(self):
        rng, expected, name, visitor = self.rng, self.expected, self.name, self.visitor
        # An erasure races with the clicks of another id, so only those that stay may teach.
        yield self.clicks(visitor, rng.randint(1, 15), teaches=self.fate == "stays")
        yield [alias(name, visitor), *self.clicks(name, rng.randint(1, 25))]
        reviews = [f"{name}-r{n}" for n in range(rng.randint(1, 3))]
        yield [self.review(review_id, name) for review_id in reviews] + self.clicks(name, rng.randint(1, 25))
        yield self.order(name)
        if rng.random() < 0.5:
            yield [self.statement] * 2
            self.sent.append(self.statement)
        stops = [{"node": f"city:{city}"} for city in rng.sample(CITIES, 2)]
        yield [
            *(feedback(name, stop=stop) for stop in stops),
            feedback(name, unstop=stops[0]),
            alias(f"other-{name}", visitor) if self.fate == "stays" else self.review(reviews[0], name),
            {"event": "review_read", "user_id": name, "review_id": reviews[0]},
            *self.clicks(name, rng.randint(1, 20)),
        ]
        expected.stops[name] = stops[1:]
        yield [
            self.review(reviews[0], name),
            {"event": "delete_review", "review_id": reviews[-1]},
            self.review(f"{name}-moved", name),
            *self.clicks(visitor, 2, teaches=False, is_dated=False),
            *rng.sample(self.sent, 3),
        ]
        del expected.reviews[reviews[-1]]
        yield [self.review(f"{name}-moved", f"guest-{name}")]
        own, visits = self.trails[name], self.trails[visitor]
        expected.trails[name] = (visits[:-2] + own + visits[-2:])[::-1]
        if self.fate == "is erased":
            yield [erase(name)]
            # A late retry, and a nightly import of an edited review, bring nothing back.
            undated = [self.review(r, name) for r in reviews[:-1]]
            yield self.sent[-2:] + rng.sample(self.sent, 4) + [r | {"timestamp": None} for r in undated]
            for review_id in reviews:
                expected.reviews.pop(review_id, None)
            yield self.clicks(name, 1, teaches=False, is_dated=False)
            expected.trails[name], expected.trails[visitor], expected.stops[name] = own[-1:], [], []
            expected.purchases[name] = []
        elif self.fate == "forgets the visit":
            yield [erase(visitor)]
            expected.trails[name], expected.trails[visitor] = own[::-1], []

    def clicks(self, user, count, teaches=True, is_dated=True):
        """Each can be told from a copy: by an id, a time, or both."""
        events, trail = [], self.trails[user]
        for _ in range(count):
            viewed, self.time = self.unseen.pop(), self.time + self.rng.randint(1, 500)
            marks = {"id": f"c{self.time}", "timestamp": self.time}
            kept = self.rng.choice([["id", "timestamp"], ["timestamp"]]) if is_dated else ["id"]
            events.append(click(user, viewed, teaches=teaches, **{mark: marks[mark] for mark in kept}))
            if teaches:
                self.expected.viewers[viewed] += 1
                for earlier in trail[-WINDOW:]:
                    self.expected.pairs.update([viewed, earlier])
            trail.append(viewed)
        self.sent += events
        return events

    def order(self, user):
        """Every line comes twice, as from a reloaded receipt page. Then the shop may state the order too."""
        lines = [
            line | {"action": "purchase", "order_id": f"o-{user}", "price": self.rng.randint(1, 99)}
            for line in self.clicks(user, self.rng.randint(2, 4))
        ]
        self.sent[-len(lines) :] = lines
        self.expected.purchases[user] = [(line["item_id"], line["price"]) for line in reversed(lines)]
        self.expected.ordered.update({line["item_id"]: len(lines) - 1 for line in lines})
        self.statement = order(
            f"o-{user}", user, *((line["item_id"], line["price"]) for line in lines), timestamp=self.time
        )
        return lines * 2

    def review(self, review_id, user):
        """An edit may move a review to another item."""
        item_id, stars = self.expected.reviews[review_id] = self.rng.choice(ITEMS), self.rng.choice([1, 5])
        said = {"text": self.rng.choice(_TEXTS), "aspect_ratings": {"pool": stars}, "timestamp": self.time}
        return review(review_id, item_id, user_id=user, **said)
