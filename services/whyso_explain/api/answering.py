"""Runs a visitor's read: on the event loop if nothing makes it wait, and otherwise in a thread."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from whyso.store.round_trips import WouldWaitError
from whyso.web.access import Caller, authenticator_of
from whyso.web.admission import COSTLY_SECONDS, Admission, Meter
from whyso.web.problems import json_response
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.snapshot.store import SnapshotBusyError, Store
from whyso_explain.snapshot.visitor import Visitor

Read = Callable[[Visitor, Snapshot], object]


class Answering:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._admission = Admission()
        self._queue = asyncio.Lock()

    async def answer(
        self,
        request: Request,
        caller: Caller,
        user_id: str | None,
        read: Read,
        estimate: float = 0.0,
        blocks: bool = False,
    ) -> Response:
        """Runs a read for a caller once it is admitted, and gives its response.

        `estimate` forecasts its CPU seconds. `blocks` says that it does I/O of its own, and so needs a
        thread. A costly read counts as several requests in the rate limit.
        """
        caller.must_be(user_id)
        async with self._admission.admitted(caller.address, estimate) as meter:
            run = partial(self._run, user_id, read, meter)
            try:
                response = None if blocks else await self._promptly(run)
                return response or await run_in_threadpool(run, False)
            finally:
                if meter.seconds >= COSTLY_SECONDS and caller.address is not None:
                    requests = int(meter.seconds / COSTLY_SECONDS)
                    authenticator_of(request).rate_limit.charge(caller.address, requests)

    async def _promptly(self, run: Callable[[bool], Response]) -> Response | None:
        """Runs a read on the event loop. Gives None if Redis is slow."""
        try:
            try:
                return run(True)
            except SnapshotBusyError:
                # Only the first of those who wait needs a thread: it leaves the snapshot ready for the rest.
                async with self._queue:
                    with suppress(SnapshotBusyError):
                        return run(True)
                    return await run_in_threadpool(run, False)
        except WouldWaitError:
            return None

    def _run(self, user_id: str | None, read: Read, meter: Meter, promptly: bool) -> Response:
        with self._store.reading(user_id, promptly) as (visitor, snapshot):
            started = time.thread_time()
            try:
                return json_response(read(visitor, snapshot))
            finally:
                meter.seconds += time.thread_time() - started
