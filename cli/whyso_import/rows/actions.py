"""Which rows of a log are views, carts and purchases."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from whyso.errors import InvalidError, shown
from whyso.events import Action
from whyso_import.cells import read_cell
from whyso_import.columns import Columns
from whyso_import.headers import squashed
from whyso_import.stops import StopError, doubt
from whyso_import.vocabulary import pattern, words

Meaning = Action | Literal["skip"]

_NAMES: dict[Meaning, list[str]] = {
    "view": words("view", "in_a_list"),
    "cart": words("cart"),
    "purchase": words("purchase"),
    "skip": [],
}
_NOT_A_CLICK = pattern("not_a_click")
_REMEMBERED = 1_000


class Actions:
    """The column that names each row's event, and what its words mean."""

    def __init__(self, columns: Columns, given: list[tuple[str, str]]) -> None:
        self._columns = columns
        self.meanings = {name: meaning for meaning, names in _NAMES.items() for name in names}
        for name, word in given:
            meaning = next((meaning for meaning in _NAMES if meaning == word.lower()), None)
            if meaning is None:
                raise InvalidError(
                    f"--action gives {shown(word)}: choose {', '.join(get_args(Action))} or skip"
                )
            self.meanings[squashed(name)] = meaning
        self.column = columns.one("action")
        is_settled = "action" in columns.mapped or self.column == ["action"]
        others = [] if is_settled else [name for rank in columns.ranks("action") for name in rank]
        candidates = [*self.column, *others, *([] if is_settled else columns.named("type"))]
        self._words: dict[str, dict[str, tuple[int, str]]] = {name: {} for name in candidates}
        """The words on rows that name an item, each with its first line and its spelling."""

    def observe(self, line: int, cells: Mapping[str, Any]) -> None:
        for column, names in self._words.items():
            if len(names) < _REMEMBERED and (name := read_cell(cells, [column], str)):
                names.setdefault(squashed(name[:100]), (line, name))

    def decide(self, unit: str) -> None:
        """Takes the first column whose words are actions, and refuses a word that might be one."""
        known = [
            column
            for column, names in self._words.items()
            if any(word in self.meanings or "impression" in word for word in names)
        ]
        if known and known[0] not in self.column:
            self._columns.use("not read", self.column)
            self.column = self._columns.use("action", known[:1])
        names = {word: at for column in self.column for word, at in self._words[column].items()}
        unknown = [
            at
            for word, at in names.items()
            if word not in self.meanings and not _NOT_A_CLICK.search(word)
            if not known or (_sounds_like(word) and self.column != ["action"])
        ]
        if unknown:
            listed = ", ".join(shown(name) for _, name in unknown[:10])
            text = f"{unit} {unknown[0][0]}: {self.column[0]} holds {listed}, which may be clicks"
            usual = "purchase" if self._columns.ranks("order_id") and not known else "view"
            guesses = [(name.replace("=", " "), _sounds_like(squashed(name)) or usual) for _, name in unknown]
            raise StopError(
                doubt(f"{text}. Each is a view, cart or purchase, or one to skip", {"action": guesses})
            )
        self._is_own = self.column == ["action"] or (self.column == ["event"] and names.keys() == {"click"})
        views = {word for word in names if self.meanings.get(word) == "view"}
        # A log's `click` is all its views, unless it also has others.
        self._in_a_list = {*words("in_a_list"), *(("click", "clicked") if len(views) > 1 else ())}

    def read(self, cells: Mapping[str, Any]) -> tuple[str, Meaning]:
        """The event's name, which is empty if the row has none, and what that means."""
        name = read_cell(cells, self.column, str) or ""
        word = squashed(name[:100]) if name else "view"
        # A log of events holds all sorts, but Whyso's own column holds only what it defines.
        if word not in self.meanings and self.column == ["action"] and not _NOT_A_CLICK.search(word):
            raise InvalidError(
                f"action is {shown(name)}: write view, cart or purchase, or say which it is with --action"
            )
        return name, self.meanings.get(word, "skip")

    def is_skipped(self, cells: Mapping[str, Any]) -> bool:
        return (
            self.meanings.get(squashed((read_cell(cells, self.column, str) or "view")[:100]), "skip")
            == "skip"
        )

    def opens_page(self, name: str) -> bool:
        """Whether the log may also hold a view of the item's page for this event."""
        return squashed(name[:100]) in self._in_a_list

    def may_lack_item(self, name: str) -> bool:
        """Whether the event may be about something else than an item, as a click on an outbound link is."""
        return squashed(name[:100]) == "pageview" or bool(self.column and not self._is_own)


def _sounds_like(word: str) -> str | None:
    return next((action for action in ("cart", "purchase", "view") if pattern(action).search(word)), None)
