"""Reading the log's records into stamped events, and into dead letters where that cannot be done."""

from collections.abc import Sequence

from whyso import limits
from whyso.errors import InvalidError
from whyso.events.codec import decode, split
from whyso.log import Partition, Record
from whyso.log.routing import route
from whyso.stamps import Stamp, Stamped, stamp_of
from whyso.store.dead_letters import DeadLetter

Letters = list[tuple[DeadLetter, Stamp]]


def decoded(partition: Partition, records: Sequence[Record]) -> tuple[list[Stamped], Letters]:
    events, letters = [], []
    for record in records:
        parts = split(record.value) or [record.value]
        too_many = len(parts) > limits.REQUEST_EVENTS
        for index, json in enumerate([record.value] if too_many else parts):
            stamp = stamp_of(record.time, partition.number, record.offset, index)
            try:
                if too_many:
                    raise InvalidError(
                        f"the record has {len(parts):,} events; the limit is {limits.REQUEST_EVENTS:,}"
                    )
                event = decode(json)
                if (topic := route(event)[0]) != partition.topic:
                    raise InvalidError(f"this event belongs on the topic {topic}, not {partition.topic}")
                events.append(Stamped(event, stamp))
            except InvalidError as error:
                letters.append((DeadLetter(*partition, record.offset, record.time, str(error), json), stamp))
    return events, letters
