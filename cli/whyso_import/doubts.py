"""Stops an import that would leave out a column which looks as if it matters. doubts.toml has the looks."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from whyso.errors import shown
from whyso.model.attribute_names import attribute_name
from whyso_import.columns import Columns
from whyso_import.headers import singular
from whyso_import.samples import Sample
from whyso_import.stops import Answer, Doubt, StopError, doubt
from whyso_import.vocabulary import words

_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_PATTERNS = _TABLES.pop("patterns")
_LINKS = _TABLES.pop("links")


class Look(Struct, frozen=True, forbid_unknown_fields=True):
    """What the column of a field looks like."""

    field: str
    what: str
    kinds: list[str] = []
    """The kinds of value that are enough, whatever the header."""
    words: list[str] = []
    """The lists of words of which one, among a few values, is enough."""
    like: str = ""
    kinds_if_like: list[str] = []
    """The kinds of value that are enough under a header that matches `like`."""
    needs: str = ""
    """A test that the values must pass besides."""
    unlike: str = ""
    """Headers that say that the column is something else."""
    unlikely: str = ""
    """Headers under which the likelier answer is to leave the column out."""
    second_best: str = ""
    """Headers that are advised only if no other column fits."""
    may_repeat: bool = False
    """Whether several columns may fill the field."""

    def fits(self, column: Sample, tests: Mapping[str, Callable[[Sample], bool]]) -> bool:
        if _is_named(column, self.unlike):
            return False
        kinds = self.kinds + (self.kinds_if_like if _is_named(column, self.like) else [])
        has_values = any(tests[kind](column) for kind in kinds) or column.has_word(words(*self.words))
        return has_values and (not self.needs or tests[self.needs](column))

    def demerit(self, column: Sample) -> tuple[bool, ...]:
        """Least for the column that is likeliest to hold the field."""
        is_unlike = not _is_named(column, self.like)
        return _is_named(column, self.unlikely), is_unlike, _is_named(column, self.second_best)


LOOKS = msgspec.convert(_TABLES, dict[str, Look])


def _is_named(column: Sample, pattern: str) -> bool:
    return bool(pattern and re.search(_PATTERNS.get(pattern, pattern), column.name, re.VERBOSE))


def link_to(relation: str) -> Look:
    """The look of a column such as `primary_genre`, for the relation `genre`."""
    stems = (
        re.sub("y$", "(y|ie)", re.escape(singular(word))) for word in attribute_name(relation).split("_")
    )
    like = "".join(f"(?=(.*_)?{stem}s?(_|$))" for stem in stems)
    like = "|".join(filter(None, [f"^{like}", _LINKS.get(relation)]))
    return replace(LOOKS["link"], field=relation, what=f"the domain's link {shown(relation)}", like=like)


def rating_of(aspect: str) -> Look:
    """The look of a column of numbers that is named for an aspect."""
    like = f"^(score_?)?{re.escape(attribute_name(aspect)).replace('_', '_?')}(_?score)?$"
    field = f"aspect_ratings.{aspect}"
    return replace(LOOKS["aspect_rating"], field=field, what=f"ratings of {aspect}", like=like)


def having(columns: Columns, look: Look) -> list[Sample]:
    """The unread columns that have a look, the likeliest first."""
    fitting = (column for column in columns.unread() if look.fits(column, columns.kinds))
    return sorted(fitting, key=look.demerit)


def refuse_unread(columns: Columns, *looks: Look | str) -> None:
    """Stops the import if a column that fills no field looks like one of these fields."""
    doubts: dict[str, Doubt] = {}
    for look in (LOOKS[each] if isinstance(each, str) else each for each in looks):
        fitting = [column for column in having(columns, look) if column.column not in doubts]
        for column in fitting if look.may_repeat else fitting[:1]:
            # Reading a second text must not take the place of the first.
            kept = columns.filling(look.field) if look.may_repeat else []
            rivals = [] if look.may_repeat else [other.column for other in fitting[1:4]]
            doubts[column.column] = _doubt(look, column, columns.declining(column.column), kept, rivals)
    if doubts:
        raise StopError(*doubts.values())


def _doubt(look: Look, column: Sample, no: Answer, kept: list[str], rivals: Collection[str]) -> Doubt:
    such_as = f" (such as {shown(next(iter(column.values)))})" if column.values else ""
    text = f"the column {shown(column.column)}{such_as} may hold {look.what}, and would not be read"
    text += f"; so may {' or '.join(map(shown, rivals))}" if rivals else ""
    text += ". Under its own name it stays private" if "map" in no else ""
    yes = {"map": [(look.field, name) for name in [*kept, column.column]]}
    return doubt(text, no, yes) if _is_named(column, look.unlikely) else doubt(text, yes, no)
