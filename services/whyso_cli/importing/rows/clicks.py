"""Click histories, as analytics tools export them."""

from typing import get_args

from whyso.errors import InvalidError, shown
from whyso.events import Action, Click
from whyso_cli.importing.cells import is_nothing, read_cell, survey
from whyso_cli.importing.headers import squashed
from whyso_cli.importing.outcomes import Accepted, Outcome, Row, Skipped
from whyso_cli.importing.rows.reader import Reader
from whyso_cli.importing.rows.times import Times

_NAMES: dict[Action, str] = {
    "view": "view viewed click clicked detail detailview viewitem selectitem viewcontent viewproduct "
    "productviewed productclicked productview productclick viewedproduct itemview pageview",
    "cart": "cart addtocart addedtocart addtobasket cartadd productadded productaddedtocart",
    "purchase": "purchase purchased buy order ordered ordercompleted orderedproduct transaction booking",
}
_NOT_CLICKS = ("impression", "list", "remove", "search", "checkout", "promotion", "refund")


class ClickReader(Reader):
    kind = "clicks"

    def prepare(self) -> None:
        columns = self.columns
        self._users = columns.require("user_id", columns.every("user_id"))
        self._items = columns.require("item_id", columns.every("item_id"))
        self._id, self._action = columns.one("id"), columns.one("action")
        self._recommendation = columns.one("recommendation_id")
        self._actions = {name: action for action, names in _NAMES.items() for name in names.split()}
        for name, given in self.options.action:
            action = next((action for action in _NAMES if action == given.lower()), None)
            if action is None:
                raise InvalidError(f"--action gives {shown(given)}: choose {', '.join(get_args(Action))}")
            self._actions[squashed(name)] = action
        self._times = Times(columns, self.options.date_order)
        survey(self.source.rows(), self._times.surveyors)
        self._times.dates.settle(self.source.unit)

    def read(self, row: Row) -> Outcome:
        line, cells = row
        name = read_cell(cells, self._action, str) or "view"
        word = squashed(name[:100])
        action = self._actions.get(word)
        items = self.ids(cells, [column for column in self._items if not is_nothing(cells.get(column))])
        if action is None or (word == "pageview" and not items):
            # A log of events holds all sorts, but Whyso's own column holds only what it defines.
            if action is None and self._action == ["action"] and not any(n in word for n in _NOT_CLICKS):
                raise InvalidError(
                    f"action is {shown(name)}: write view, cart or purchase, or say which it is with --action"
                )
            return Skipped(line, f"not a click ({shown(name)})")
        item = self.known_item(items)
        user = read_cell(cells, self._users, self.read_id)
        if user is None:
            raise InvalidError("the row names no user: fill in its user id or its anonymous id")
        timestamp = self._times.read(cells)
        id_ = read_cell(cells, self._id, self.read_id)
        if id_ is None and timestamp is None:
            id_ = self.derived_id(user, items[0], action)
        recommendation = read_cell(cells, self._recommendation, self.read_id)
        return Accepted(line, Click(user, item, id_, action, timestamp, recommendation))
