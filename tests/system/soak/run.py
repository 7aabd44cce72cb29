"""`make soak`: a site whose catalogue, reviews and visitors never stop turning over, on `whyso up`."""

import random
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.events import alias, click, erase, feedback, item, review
from tests.support.servers import Up
from tests.support.site import eventually
from tests.system.soak import audit
from whyso.store.connection import connect
from whyso_runtime.up.redis_server import SOCKET_LINK, socket_url

ALLOWED_GROWTH = 0.05
"""The share by which memory may grow from the third quarter of a run to the last. Caches fill before that."""
SECONDS_A_QUARTER = 15
"""At least. A busy service looks for garbage only every few seconds, however fast the machine is."""
TEXTS = ("Excellent breakfast.", "The room was dirty.", "Friendly staff, but slow wifi.")


class Site:
    """Each round brings new items and reviews, and removes those of the round before the last."""

    def __init__(self, up, size):
        self._up, self._size, self._random = up, size, random.Random(1)
        self._rounds, self.reviews, self.events = [], {}, 0
        self._numbers = count()

    @property
    def items(self):
        return {item_id for items in self._rounds for item_id in items}

    def live(self):
        number = next(self._numbers)
        pick, users = self._random.choice, [f"user{n}" for n in range(self._size // 5)]
        items = [f"i{number}-{n}" for n in range(self._size)]
        reviews = {f"r{name}": (name, pick(users)) for name in items[: self._size // 5]}
        self._rounds.append(items)
        self.reviews |= reviews
        self._send(
            item(name, city=f"city{n % 20}", neighbourhood=f"near {name}") for n, name in enumerate(items)
        )
        self._send(review(r, name, user_id=author, text=pick(TEXTS)) for r, (name, author) in reviews.items())
        self._send(click(user, pick(items[: self._size // 3])) for user in users * 8)
        self._send(click(user, f"unknown{number}-{user}") for user in users)
        visitor, leaver = f"visitor{number}", f"leaver{number}"
        self._send(
            [click(visitor, items[0]), alias(users[0], visitor), click(leaver, items[1]), erase(leaver)]
        )
        self._send([feedback(users[1], stop={"node": f"item:{items[2]}"})])
        for user in users[:10]:
            assert self._up.recommended(user, filter=f"city:city{number % 20}")
        if len(self._rounds) > 2:
            old = self._rounds.pop(0)
            gone = [f"r{name}" for name in old if self.reviews.pop(f"r{name}", None)]
            self._send({"event": "delete_review", "review_id": review_id} for review_id in gone)
            # A user may keep only 200 stops.
            self._send([feedback(users[1], unstop={"node": f"item:{old[2]}"})])
            self._send({"event": "delete_item", "id": name} for name in old)
        self._up.settle()

    def _send(self, events):
        events = list(events)
        self._up.send(*events)
        self.events += len(events)


def memory(up):
    families = text_string_to_metric_families(up.http.get("/metrics").text)
    resident = next(family for family in families if family.name == "process_resident_memory_bytes")
    return {sample.labels["service"]: sample.value for sample in resident.samples}


def least_memory(up, site, rounds):
    """Lives a quarter of the run, and returns the least memory that each service had after a round.

    A service's memory rises by up to a third with deleted items, and falls when it builds its graph anew.
    A leak shows in how low it falls, while an average shows only where in that cycle the quarter ended.
    """
    samples = []
    deadline = time.monotonic() + SECONDS_A_QUARTER
    while len(samples) < rounds or time.monotonic() < deadline:
        site.live()
        samples.append(memory(up))
    return {service: min(sample[service] for sample in samples) for service in samples[0]}


def soak(folder, rounds, size, stray_seconds):
    """Returns what is wrong, after printing each process's least memory by quarter of the run."""
    # A second web process would grow whenever it first got the connection.
    variables = {"WHYSO_STRAY_DAYS": str(stray_seconds / 86_400), "WHYSO_WEB_PROCESSES": "1"}
    with (
        Up(folder, "--domain", "hotels", **variables) as up,
        connect(socket_url((up.data / SOCKET_LINK).resolve())) as redis,
    ):
        site = Site(up, size)
        quarters = [least_memory(up, site, rounds // 4) for _ in range(4)]
        # A stray's links go after one period, and its name after another.
        with suppress(AssertionError):
            eventually(lambda: not audit.faults(redis, site.items, site.reviews), 5 * stray_seconds + 30)
        faults = [f"{key} has no bound" for key in audit.faults(redis, site.items, site.reviews)[:20]]
        faults += [line for line in up.output.read_text().splitlines() if '"level": "error"' in line]
        lasting = [size for _, expires, size in audit.measured(redis) if not expires]
    print(f"{site.events:,} events; {len(lasting):,} keys that do not expire, of {sum(lasting) / 1e6:.1f} MB")
    for service in quarters[0]:
        print(f"{service:<8}", *(f"{quarter[service] / 1e6:5.0f} MB" for quarter in quarters))
        if quarters[3][service] > quarters[2][service] * (1 + ALLOWED_GROWTH):
            faults.append(f"the memory of {service} keeps growing")
    return faults


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("\n".join(soak(Path(scratch), rounds=300, size=1000, stray_seconds=20)) or None)
