"""Which of a file's columns fill which fields."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from whyso.errors import InvalidError, shown
from whyso.model.attribute_names import attribute_name
from whyso_import.files.source import Source
from whyso_import.headers import KNOWN, USUAL, in_english, singular, squashed, stems
from whyso_import.options import Options
from whyso_import.outcomes import Row
from whyso_import.samples import KINDS, ROWS, Sample
from whyso_import.stops import Answer, StopError, doubt


class Columns:
    """Hands out columns to fields, and remembers the role of each for the import's report."""

    def __init__(self, source: Source, options: Options) -> None:
        self._source = source
        self._usual = USUAL[source.kind]
        self._exact = {"type", "hidden"} if source.kind == "items" else {"id", "order_total", "shipping"}
        """The fields that no near miss may fill."""
        self.names = source.names
        self.roles: dict[str, str] = {}
        self.unreadable = source.content.unreadable
        self.chosen: dict[str, list[str]] = {}
        """The columns that their values have singled out for a field."""
        self.mapped: dict[str, list[str]] = {}
        for field, column in options.map:
            if not self.named(column) and self.named(field):
                field, column = column, field
            if source.kind != "items" and field.partition(".")[0] not in self._usual:
                fields = ", ".join(self._usual)
                raise InvalidError(f"--map names the field {shown(field)}: {source.kind} have {fields}")
            self.mapped.setdefault(field, []).append(self.given(column, "--map"))
        ignored = {self.given(column, "--ignore") for column in options.ignore}
        self.names = [name for name in source.names if name not in ignored]
        self.kinds = dict(KINDS)
        """The tests of values by name, to which a reader adds those that compare columns."""
        self.samples = {name: Sample(name) for name in self.names}
        for place, row in enumerate(islice(source.rows(), ROWS)):
            if isinstance(row, Row):
                for name in row.cells.keys() & self.samples.keys():
                    self.samples[name].keep(place, row)

    def named(self, *headers: str) -> list[str]:
        """The columns with any of these headers, however spelled, in the order asked for."""
        found = (
            [name for name in self.names if squashed(name) == header]
            or [name for name in self.names if in_english(name) == header]
            for header in map(squashed, headers)
        )
        return list(dict.fromkeys(name for names in found for name in names))

    def near(self, *headers: str) -> list[str]:
        """The columns whose headers are longer or plural forms of these, and mean nothing else."""
        kind = self._source.kind
        wanted = {singular(in_english(header)) for header in headers}
        return [n for n in self.names if in_english(n) not in KNOWN[kind] and stems(n, kind) & wanted]

    def given(self, header: str, option: str) -> str:
        """The column that an option names."""
        if header in self.names:
            return header
        if found := self.named(header):
            return found[0]
        raise InvalidError(f"{option} names the column {shown(header)}, but {self._listing()}")

    def ranks(self, field: str) -> list[list[str]]:
        """The columns that could fill a field, best first. `--map` overrules the usual headers."""
        if (given := self.mapped.get(field, self.chosen.get(field))) is not None:
            return [[name] for name in given]
        taken = {name for names in self.mapped.values() for name in names}
        usual = self._usual.get(field, [])
        ranks = []
        for find in (self.named,) if field in self._exact else (self.named, self.near):
            for headers in usual:
                if rank := [name for name in find(*headers) if name not in taken]:
                    ranks.append(rank)
                    taken.update(rank)
        return ranks

    def candidates(self, field: str) -> list[str]:
        """All of the field's columns, best first, without giving them a role."""
        return [name for rank in self.ranks(field) for name in rank]

    def best(self, field: str) -> list[str]:
        """The first of the field's columns, if it has any, without giving it a role."""
        return self.candidates(field)[:1]

    def filling(self, field: str) -> list[str]:
        unread = [sample.column for sample in self.unread()]
        return [name for name in self.candidates(field) if name not in unread]

    def has_values(self, names: list[str]) -> bool:
        return any(self.samples[name].is_filled for name in names)

    def unread(self) -> list[Sample]:
        """The columns that fill no field, and that no option has settled."""
        mapped = {name for names in self.mapped.values() for name in names}
        names = (name for name in self.names if self.roles.get(name, "private").startswith("private"))
        return [self.samples[name] for name in names if name not in mapped]

    def declining(self, column: str) -> Answer:
        """The option that says a column fills no field. A catalogue's private attribute is kept."""
        name = attribute_name(column) if self._source.is_table else column
        is_field = name in self._usual and name != "description"
        is_kept = self.roles.get(column) == f"private: {name}" and not (is_field or "=" in name)
        return {"map": [(name, column)]} if is_kept else {"ignore": [column]}

    def prefer(self, fields: Mapping[str, list[str]]) -> None:
        """Replaces the usual headers of these fields with those of one platform's exports."""
        self._exact |= fields.keys()
        self._usual = self._usual | {field: [[h] for h in headers] for field, headers in fields.items()}

    def one(self, field: str) -> list[str]:
        """The field's best column, if it has any; or all that `--map` gave it."""
        return self.use(field, self.mapped.get(field) or self._only(field))

    def every(self, field: str) -> list[str]:
        """All of the field's columns, for a field in which one stands in for another."""
        return self.use(field, self.candidates(field))

    def use(self, role: str, names: list[str]) -> list[str]:
        self.roles.update(dict.fromkeys(names, role))
        return names

    def require(self, field: str, found: list[str]) -> list[str]:
        if self.names and not found:
            raise InvalidError(
                f"no column holds the {field}: {self._listing()}. Name it with --map '{field}=COLUMN'"
            )
        return found

    def _only(self, field: str) -> list[str]:
        best = next(iter(self.ranks(field)), [])
        # Records may spell one key in two ways; a table that repeats a header has two columns.
        if len({squashed(name) for name in best}) > 1 or any(" #" in name for name in best[1:]):
            best.sort(key=lambda name: -len(self.samples[name].cells))
            text = f"the {field} could be in {' or in '.join(map(shown, best[:5]))}"
            raise StopError(doubt(text, {"map": [(field, best[0])]}, {"map": [(field, best[1])]}))
        return best

    def _listing(self) -> str:
        more = ", ..." if len(self.names) > 30 else ""
        return f"the file has {', '.join(map(shown, self.names[:30]))}{more}"


def first(cells: Mapping[str, Any], names: list[str]) -> Any:
    """The first of these cells that is filled."""
    for name in names:
        if (value := cells.get(name)) is not None and value != "":
            return value
    return None
