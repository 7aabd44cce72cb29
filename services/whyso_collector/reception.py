"""What every route that takes events does with them, whichever dialect they came in."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from msgspec import UNSET, UnsetType

from whyso import limits
from whyso.events import Event
from whyso.web.access import Caller, gate_of
from whyso.web.credentials import Role
from whyso_collector.intake import Intake
from whyso_collector.teaching import Allowance, Sent, is_crawler, silenced

Wait = Annotated[bool, Query(description="Answer only once the events show in reads, or after 30 seconds.")]


def count_events(count: int, request: Request, caller: Caller) -> None:
    """Charges a visitor for their events, and refuses too many, before any is read."""
    if caller.address is not None:
        gate_of(request).throttle.charge(caller.address, count)
    if count > limits.REQUEST_EVENTS:
        raise HTTPException(413, f"the body has {count:,} events: send at most {limits.REQUEST_EVENTS:,}")


class Reception:
    def __init__(self, intake: Intake, allowance: Allowance) -> None:
        self._intake, self._allowance = intake, allowance

    async def take(self, sent: Sequence[Sent], caller: Caller, wait: bool) -> bool | UnsetType:
        """Returns once the events are durable or, if asked to wait, with whether they show in reads."""
        if caller.is_owner and not any(each.agent for each in sent):
            events = [each.event for each in sent]
        else:
            events = await run_in_threadpool(self._vetted, sent, caller)
        offsets = await self._intake.append(events) if events else {}
        return await self._intake.visible(offsets) if wait else UNSET

    def _vetted(self, sent: Sequence[Sent], caller: Caller) -> list[Event]:
        sent = [Sent(silenced(each.event)) if is_crawler(each.agent) else each for each in sent]
        if caller.is_owner:
            return [each.event for each in sent]
        is_public_key = caller.role is Role.WRITER and caller.address is not None
        return self._allowance.rationed(sent, are_accounts_vouched=not is_public_key)
