"""Reports equal a plain recount of the orders, however their events arrive."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.services.clicks.orders.till import EXPERIMENT, START, Till
from tests.support.events import alias, click, erase, item, order, refund
from whyso.store.connection import connect

ITEMS = ["mug", "jug", "pot"]
RATES = {None: 1, "GBP": 1, "EUR": 0.5}


@dataclass
class Sale:
    """An order as the shop's own books have it in the end."""

    order_id: str
    buyer: str
    visitor: str | None
    time: int
    lines: dict
    """The price and the quantity of each item."""
    currency: str | None = None
    discount: float = 0
    is_void: bool = False
    returned: Counter = field(default_factory=Counter)
    refunded: float = 0

    def net(self):
        """What is left of each line that has not come back whole."""
        gross = sum(price * quantity for price, quantity in self.lines.values())
        kept = {
            name: price * (quantity - self.returned[name]) * (1 - self.discount / gross)
            for name, (price, quantity) in self.lines.items()
            if quantity > self.returned[name]
        }
        total = sum(kept.values())
        if self.is_void or self.refunded >= total:
            return {}
        return {name: value * (1 - self.refunded / total) for name, value in kept.items()}


class Story:
    """What three people do, as events, and the books that the reports must agree with."""

    def __init__(self, rng, till):
        self.rng = rng
        self.till = till
        self.events = []
        self.late = []
        """The events that may arrive after the erasures."""
        self.sales = []
        self.clicks = []
        self.joins = []
        self.accounts = {}
        for _ in range(rng.randint(8, 25)):
            person = rng.choice(["ann", "bob", "cy"])
            rng.choice([self.choose, self.choose, self.join, self.log_in, self.buy, self.buy])(person)
            till.now += rng.choice([1, 1, 1, 30]) * 3_600_000
            if till.now > START + 18 * 86_400_000:
                break
        self.tell(item("mug", aliases=["mug-sku"]))

    def tell(self, event, may_be_late=False):
        (self.late if may_be_late and self.rng.random() < 0.5 else self.events).append(
            self.till.stamped(event)
        )

    def any_id(self, person):
        return self.rng.choice([person, f"anon:{person}"])

    def choose(self, person):
        user_id, name, placement = (
            self.any_id(person),
            self.rng.choice(ITEMS),
            self.rng.choice(["home", "cart"]),
        )
        self.tell(self.till.chose(user_id, name, placement))
        self.clicks.append((self.till.now, user_id, name, placement))

    def join(self, person):
        user_id, arm = self.any_id(person), self.rng.choice(["whyso", "none"])
        self.tell(self.till.joined(user_id, arm))
        self.joins.append((self.till.now, user_id, arm))

    def log_in(self, person):
        self.tell(alias(person, f"anon:{person}"))
        self.accounts[f"anon:{person}"] = person

    def buy(self, person):
        rng = self.rng
        names = rng.sample(ITEMS, rng.randint(1, 3))
        lines = {name: (rng.randint(100, 5000) / 100, rng.randint(1, 3)) for name in names}
        sale = Sale(f"o{len(self.sales)}", self.any_id(person), None, self.till.now + 1, lines)
        self.sales.append(sale)
        as_sold = {name: rng.choice([name, f"{name}-sku"]) if name == "mug" else name for name in names}
        is_stated = rng.random() < 0.75
        if not is_stated or rng.random() < 0.4:
            for name, (price, quantity) in lines.items():
                amounts = {"price": price, "quantity": quantity, "timestamp": sale.time}
                self.tell(
                    click(sale.buyer, as_sold[name], action="purchase", order_id=sale.order_id, **amounts)
                )
        if is_stated:
            sale.visitor = rng.choice([None, f"anon:{person}"])
            sale.currency = rng.choice([None, "GBP", "EUR", "JPY"])
            for number in range(rng.randint(1, 3)):
                sale.lines = {
                    name: (rng.randint(100, 5000) / 100, quantity) for name, (_, quantity) in lines.items()
                }
                sale.discount = rng.choice([0, 0.75])
                sale.is_void = rng.random() < 0.1
                stated = [(as_sold[name], *amounts) for name, amounts in sale.lines.items()]
                fields = {"discount": sale.discount, "cancelled": sale.is_void, "updated": self.till.now}
                if not number:  # the later statements are poorer, and must take nothing away
                    fields |= {"visitor_id": sale.visitor, "currency": sale.currency, "timestamp": sale.time}
                self.tell(order(sale.order_id, sale.buyer, *stated, **fields), may_be_late=number > 0)
        for number in range(rng.choice([0, 0, 1, 2])):
            name, amount = rng.choice(names), rng.randint(1, 900) / 100
            kind = rng.choices(["units", "amount", "all"], [3, 3, 1])[0]
            sale.returned[name] += kind == "units"
            sale.refunded += amount * (kind == "amount")
            sale.is_void |= kind == "all"
            extent = {"units": {"lines": [{"item_id": name}]}, "amount": {"amount": amount}, "all": {}}[kind]
            self.tell(refund(sale.order_id, f"r{number}") | extent, may_be_late=True)

    def person(self, user_id):
        return self.accounts.get(user_id, user_id)

    def recount(self):
        """The orders and the revenue by currency of each placement and item, and each person's spending."""
        orders = defaultdict(set)
        revenue = defaultdict(Counter)
        enrolled = {
            self.person(user_id): (time, arm) for time, user_id, arm in sorted(self.joins, reverse=True)
        }
        spent = {person: Counter() for person in enrolled}
        for sale in self.sales:
            people = [self.person(each) for each in (sale.visitor, sale.buyer) if each]
            for name, value in sale.net().items():
                clicked = [
                    (time, placement)
                    for time, user_id, chosen, placement in self.clicks
                    if chosen == name
                    and self.person(user_id) in people
                    and 0 <= sale.time - time <= 7 * 86_400_000
                ]
                for subject in (max(clicked)[1], name) if clicked else ():
                    orders[subject].add(sale.order_id)
                    revenue[subject][sale.currency] += value
            if members := [each for each in people if each in enrolled and enrolled[each][0] <= sale.time]:
                spent[members[0]][sale.currency] += sum(sale.net().values())
        return orders, revenue, [(enrolled[person][1], amounts) for person, amounts in spent.items()]


def money(amounts):
    """The revenue in pounds, and the yen that have no rate."""
    pounds = sum(amount * RATES.get(currency, 0) for currency, amount in amounts.items())
    return pytest.approx((pounds, amounts["JPY"]), abs=0.02)


def deliver(rng, till, events):
    """In any order, in batches of any size, some twice, and to workers that are killed before they commit."""
    events = events + rng.sample(events, len(events) // 3)
    rng.shuffle(events)
    while events:
        size = rng.choice([1, 1, 2, 8])
        batch, events = events[:size], events[size:]
        if rng.random() < 0.1:
            till.apply(batch, is_killed=True)
        till.apply(batch)


@pytest.fixture(scope="module")
def client(redis_url):
    with connect(redis_url) as redis:
        yield redis


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_reports_equal_a_plain_recount(client, seed):
    rng = Random(seed)
    till = Till(client)
    till.send(*map(item, ITEMS), EXPERIMENT)
    story = Story(rng, till)
    deliver(rng, till, story.events)
    erased = rng.sample(["ann", "bob", "cy"], rng.randint(0, 2))
    for person in erased:
        till.send(*([] if f"anon:{person}" in story.accounts else [erase(f"anon:{person}")]), erase(person))
    deliver(rng, till, story.late + rng.sample(story.events, len(story.events) // 2))

    orders, revenue, spent = story.recount()
    found = till.placements() | till.items()
    for subject in {*found, *orders}:
        figures = found[subject]
        assert figures.orders == len(orders[subject]), subject
        assert (figures.revenue, figures.unconverted.get("JPY", 0)) == money(revenue[subject]), subject
    for result in till.arm_results():
        members = [amounts for arm, amounts in spent if arm == result.arm]
        assert (result.visitors, result.buyers) == (len(members), sum(any(each.values()) for each in members))
        assert (result.revenue, result.unconverted.get("JPY", 0)) == money(sum(members, Counter()))
    for person in {"ann", "bob", "cy"}:
        ids = {person, *(visitor for visitor, account in story.accounts.items() if account == person)}
        kept = [
            name for sale in story.sales if sale.buyer in ids and person not in erased for name in sale.net()
        ]
        assert sorted(name.removesuffix("-sku") for name in till.bought(person)) == sorted(kept)
