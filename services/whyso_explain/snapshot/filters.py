"""Filters over items' attributes: values in any letter case, and ranges of numbers or dates."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import timedelta

import numpy as np

from whyso.errors import InvalidError, shown
from whyso.graph.rows import Mask, grown
from whyso.graph.semantics import time_of, values_of
from whyso.model.offers import number_of

_DAY = timedelta(days=1).total_seconds() * 1000


class _Scale:
    """The values of an attribute that can be read as numbers of one sort."""

    def __init__(self, read: Callable[[object], float | None]) -> None:
        self._read = read
        self._single = np.zeros(0)
        self._listed: dict[int, list[float]] = {}
        """Those in lists, such as sizes."""

    def add(self, nodes: list[int], value: object, is_in_list: bool) -> None:
        """Gives all these nodes a value, if it is a number of this sort."""
        if (number := self._read(value)) is None:
            return
        if is_in_list:
            for node in nodes:
                self._listed.setdefault(node, []).append(number)
            return
        if (last := max(nodes)) >= len(self._single):
            self._single = grown(self._single, 2 * last + 1, fill=np.nan)
        self._single[nodes] = number

    def remove(self, node: int) -> None:
        self._single[node : node + 1] = np.nan
        self._listed.pop(node, None)

    def is_empty(self) -> bool:
        return not (self._listed or np.isfinite(self._single).any())

    def mark(self, matching: Mask, low: float, high: float) -> None:
        single = self._single[: len(matching)]
        matching[: len(single)] |= (single >= low) & (single <= high)
        matching[
            [node for node, numbers in self._listed.items() if any(low <= n <= high for n in numbers)]
        ] = True


class Column:
    """One attribute of every item, arranged for filtering."""

    def __init__(self, values: Mapping[int, object]) -> None:
        self._holders: defaultdict[str, set[int]] = defaultdict(set)
        self._numbers = _Scale(number_of)
        self._times = _Scale(time_of)
        self._add(values)

    def change(self, node: int, old: object, new: object) -> None:
        for value in {value.casefold() for value in values_of(old)}:
            self._holders[value].discard(node)
            if not self._holders[value]:
                del self._holders[value]
        self._numbers.remove(node)
        self._times.remove(node)
        self._add({node: new})

    def _add(self, attributes: Mapping[int, object]) -> None:
        # Many items share a value, so each is read once. Its type tells 1 from true.
        nodes_by_value: defaultdict[tuple[object, type, bool], list[int]] = defaultdict(list)
        for node, attribute in attributes.items():
            is_list = isinstance(attribute, list)
            for value in attribute if isinstance(attribute, list) else [attribute]:
                if isinstance(value, str | int | float):
                    nodes_by_value[value, type(value), is_list].append(node)
        for (value, _, is_list), nodes in nodes_by_value.items():
            for text in values_of(value):
                self._holders[text.casefold()].update(nodes)
            self._numbers.add(nodes, value, is_list)
            self._times.add(nodes, value, is_list)

    def mark_where(self, matching: Mask, is_wanted: Callable[[str], bool]) -> None:
        """Marks the items with a value that passes the test, which gets it in lower case."""
        for value in filter(is_wanted, self._holders):
            matching[np.fromiter(self._holders[value], np.intp)] = True

    def mark_value(self, matching: Mask, wanted: str) -> bool:
        """Marks the items with this value, and returns whether there are any."""
        holders = self._holders.get(wanted.strip().casefold(), ())
        matching[np.fromiter(holders, np.intp, len(holders))] = True
        return bool(holders)

    def mark_band(self, matching: Mask, low: float, high: float) -> None:
        """Marks the items with a number from `low` up to, but without, `high`."""
        self._numbers.mark(matching, low, np.nextafter(high, -np.inf))

    def mark(self, matching: Mask, wanted: str) -> None:
        """Marks the items with this value, or with a number or a date in this range."""
        is_held = self.mark_value(matching, wanted)
        start, is_range, end = (part.strip() for part in wanted.partition(".."))
        if not is_range:
            return
        for scale, read in ((self._numbers, number_of), (self._times, time_of)):
            low = read(start) if start else -np.inf
            high = read(end) if end else np.inf
            if low is not None and high is not None and low <= high:
                # A range that ends on a date takes in that whole day.
                scale.mark(matching, low, high + (_DAY - 1) * (scale is self._times and len(end) == 10))
                return
        if not (is_held or (self._numbers.is_empty() and self._times.is_empty())):
            raise InvalidError(
                f"the range {shown(wanted)} is not two rising numbers or dates: write 50..120 or 2026-12-01.."
            )
