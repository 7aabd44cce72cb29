"""Placements, users' exposure to them, and the sums that reports show, in Redis."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from more_itertools import chunked
from redis import Redis

from whyso.events.stamps import DAY_MS
from whyso.model.attribution import DailySums, Sums
from whyso.model.domain import Domain
from whyso.model.exposure import Exposure
from whyso.model.money import Exchange
from whyso.model.placements import Placements
from whyso.store import keys
from whyso.store.table import Table
from whyso.store.transaction import Transaction

PLACEMENTS = Table("placements", Placements, lasting=lambda _: True)
PLACEMENTS_ROW = "all"
EXPOSURES = Table("exposure", Exposure)
DAYS_REPORTED = 800
_DAYS_A_READ = 31


def read_placements(redis: Redis) -> Placements:
    return PLACEMENTS.read(redis, [PLACEMENTS_ROW])[0] or Placements()


def today() -> int:
    return int(time.time() * 1000) // DAY_MS


def add_sums(transaction: Transaction, sums: Sums) -> None:
    _add_daily(transaction, keys.report, sums.placements)
    _add_daily(transaction, keys.item_report, sums.items)
    for experiment, figures in sums.arms.items():
        for (arm, figure), amount in figures.items():
            _add(transaction, keys.experiment(experiment), f"{arm} {figure}", amount)
    for currency, orders in sums.currencies.items():
        transaction.add(keys.CURRENCIES, currency, orders)


def _add_daily(transaction: Transaction, key_of: Callable[[int], str], sums: DailySums) -> None:
    for (day, subject, figure), amount in sums.items():
        _add(transaction, key_of(day), f"{figure} {subject}", amount)
    for day in {day for (day, _, _), amount in sums.items() if amount}:
        transaction.write("PEXPIREAT", key_of(day), (day + DAYS_REPORTED) * DAY_MS)


def _add(transaction: Transaction, key: str, field: str, amount: int) -> None:
    # HINCRBYFLOAT is exact on whole numbers of any likely size, and no overflow can fail a script.
    if amount:
        transaction.write("HINCRBYFLOAT", key, field, str(amount))


def read_exchange(redis: Redis, domain: Domain) -> Exchange:
    """Reports are in the domain's currency or, if it has none, in the one that most orders name."""
    if domain.currency:
        return Exchange(domain.currency, domain.rates)
    orders = {currency.decode(): int(count) for currency, count in redis.hgetall(keys.CURRENCIES).items()}
    return Exchange(max(sorted(orders), key=orders.__getitem__, default=None))


def read_placement_sums(redis: Redis, first_day: int, last_day: int) -> dict[str, dict[int, Counter[str]]]:
    """Each placement's figures by day, with revenue in thousandths."""
    sums: dict[str, dict[int, Counter[str]]] = {}
    for day, placement, figure, amount in _read_daily(redis, keys.report, first_day, last_day):
        sums.setdefault(placement, {}).setdefault(day, Counter())[figure] = amount
    return sums


def read_item_sums(redis: Redis, first_day: int, last_day: int) -> dict[str, Counter[str]]:
    """Each item's figures over all these days, with revenue in thousandths."""
    sums: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for _, item_id, figure, amount in _read_daily(redis, keys.item_report, first_day, last_day):
        sums[item_id][figure] += amount
    return sums


def _read_daily(
    redis: Redis, key_of: Callable[[int], str], first_day: int, last_day: int
) -> Iterator[tuple[int, str, str, int]]:
    """The day, the placement or item, the figure and the amount of each sum that is not 0."""
    period = range(max(first_day, today() - DAYS_REPORTED), min(last_day, today()) + 1)
    for days in chunked(period, _DAYS_A_READ):
        reading = redis.pipeline(transaction=False)
        for day in days:
            reading.hgetall(key_of(day))
        for day, fields in zip(days, reading.execute(), strict=True):
            for field, stored in fields.items():
                figure, _, subject = field.decode().partition(" ")
                if amount := round(float(stored)):
                    yield day, subject, figure, amount


def read_arm_sums(redis: Redis, experiment: str) -> dict[tuple[str, str], float]:
    fields = redis.hgetall(keys.experiment(experiment))
    return {field.decode().partition(" ")[::2]: float(amount) for field, amount in fields.items()}
