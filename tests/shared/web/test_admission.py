"""Who waits before a read starts, on an event loop whose clock jumps over every wait."""

import asyncio
from collections import Counter
from contextlib import suppress
from itertools import cycle
from selectors import DefaultSelector

import pytest
from fastapi import HTTPException

from whyso.web.admission import LONGEST_WAIT, Admission

USUAL = 0.0005
DEAR = 0.05
OWNER = None


class Process(DefaultSelector):
    """A process whose reads take just as long as they are told to."""

    def __init__(self):
        super().__init__()
        self.now = 0.0
        self.worked = Counter()
        self.admission = Admission(lambda: self.now)

    def select(self, timeout=None):
        self.now += timeout or 0
        return []

    def run(self, *senders):
        loop = asyncio.SelectorEventLoop(self)
        loop.time = lambda: self.now

        async def together():
            return await asyncio.gather(*senders)

        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(together())

    async def ask(self, address, seconds, forecast=None, fails=False):
        """Returns how long the read waited before it started."""
        asked = self.now
        async with self.admission.admitted(address, seconds if forecast is None else forecast) as meter:
            waited = self.now - asked
            self.now += seconds
            self.worked[address] += seconds
            meter.seconds += seconds
            if fails:
                raise HTTPException(422)
        return waited

    async def keep_asking(self, address, *reads, pause=0.0, until=60):
        """Each read is its seconds, or a tuple of the further arguments of `ask`."""
        waits = []
        for read in cycle(reads):
            if self.now >= until:
                break
            with suppress(HTTPException):
                waits.append(await self.ask(address, *(read if isinstance(read, tuple) else [read])))
            await asyncio.sleep(pause)
        return waits


@pytest.mark.parametrize(
    "reads",
    [[DEAR], [0.003], [(DEAR, USUAL)], [(DEAR, USUAL), USUAL], [(DEAR, DEAR, True)], [(DEAR, USUAL, True)]],
)
def test_six_senders_of_costly_reads_get_little_time_while_another_asks(reads):
    process = Process()
    heavy = [process.keep_asking(n, *reads) for n in range(6)]
    waits, *_ = process.run(process.keep_asking("usual", USUAL, pause=0.05), *heavy)
    assert set(waits) == {0}
    assert 0.015 < sum(process.worked[n] for n in range(6)) / process.now < 0.075


def test_a_shopper_whose_read_filled_a_cache_does_not_wait_for_the_next():
    process = Process()
    heavy = [process.keep_asking(n, DEAR, until=5) for n in range(6)]
    waits, *_ = process.run(process.keep_asking("s", (0.3, USUAL), *[USUAL] * 99, pause=0.1, until=5), *heavy)
    assert set(waits) == {0}


def test_costly_reads_do_not_wait_while_nobody_else_asks():
    process = Process()
    own_usual = process.keep_asking("one", USUAL, pause=0.05, until=5)
    _, waits = process.run(own_usual, process.keep_asking("one", DEAR, until=5))
    assert max(waits) == 0


def test_the_sites_servers_and_a_shoppers_large_pages_never_wait():
    process = Process()
    heavy = [process.keep_asking(n, DEAR) for n in range(6)]
    owner = process.keep_asking(OWNER, DEAR, pause=0.5)
    by_owner, by_shopper, *_ = process.run(owner, process.keep_asking("s", 0.006, pause=2), *heavy)
    assert set(by_owner) == set(by_shopper) == {0}


def test_a_read_whose_turn_does_not_come_is_refused_and_never_starts():
    async def refused():
        await process.ask("first", 0.5)
        asked = process.now
        with pytest.raises(HTTPException) as refusal:
            await process.ask("second", DEAR)
        return refusal.value.status_code, process.now - asked

    process = Process()
    _, outcome = process.run(process.keep_asking("usual", USUAL, pause=0.05, until=20), refused())
    assert outcome == (429, pytest.approx(LONGEST_WAIT, abs=0.01)) and "second" not in process.worked
