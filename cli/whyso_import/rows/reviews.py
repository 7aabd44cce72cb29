"""Reviews. Only the columns chosen here are sent, so reviewers' names and emails are not."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import time
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from whyso.errors import InvalidError, shown
from whyso.events import DeleteReview, Review
from whyso.events.fields import read_aspect_ratings, read_text
from whyso.model.attribute_names import attribute_name
from whyso_import import doubts
from whyso_import.cells import ColumnScanner, checked, read_cell, scan_columns
from whyso_import.cells.ratings import Ratings
from whyso_import.columns import first
from whyso_import.headers import squashed
from whyso_import.outcomes import Accepted, Outcome, Rejected, Row, Skipped
from whyso_import.rows.publication import Publication
from whyso_import.rows.reader import Reader, Times
from whyso_import.vocabulary import VOCABULARY, pattern, words

_PERSONAL = pattern("personal")
_EMAIL = re.compile(r"@[\w-]+\.\w")
_HANDLE_IN_URL = re.compile(r"/products?/([^/?#]{1,256})")
_RATED = re.compile(r"^(ratings?|stars)|(rating|stars)$")
_NAMELESS = words("nameless")


class ReviewReader(Reader):
    needs_item = True

    def prepare(self) -> None:
        columns = self.columns
        unit = self.source.unit
        for field in ("user_id", "review_id"):
            for name in columns.mapped.get(field, []):
                if _PERSONAL.fullmatch(squashed(name)):
                    raise InvalidError(
                        f"--map makes {shown(name)} the {field}, but reviewers' names and emails are never "
                        "stored. Map an opaque id, or none"
                    )
        self._items = columns.every("item_id")
        self._urls = [] if "item_id" in columns.mapped else columns.named("product url")
        columns.use("item_id, by the handle in it", self._urls)
        self._id = columns.one("review_id")
        self._user = columns.one("user_id")
        self._title, self._text, self._rating = map(columns.one, ("title", "text", "rating"))
        self._parts = [*self._text, *columns.every("pros"), *columns.every("cons")]
        self._authors = [name for name in columns.names if _PERSONAL.fullmatch(squashed(name))]
        self._authors.sort(key=lambda name: "mail" in squashed(name))
        self._aspects = self._aspect_columns()
        self._written_aspects = columns.one("aspect_ratings")
        self._is_from_shop_app = bool(columns.named("product handle", "review type"))
        if self.needs_item:
            self.require_items(self._items + self._urls)
        self._times = Times(columns, self.options.date_order)
        self._ratings = Ratings(self.options.rating_scale)
        self._aspect_ratings = Ratings(self.options.rating_scale)
        scanners: list[tuple[str, ColumnScanner]] = [
            *self._times.scanners,
            *((name, self._ratings) for name in self._rating),
            *((name, self._aspect_ratings) for name in self._aspects),
            *columns.samples.items(),
        ]
        scan_columns(self.source.rows(), scanners)
        self._times.dates.decide(unit)
        self._ratings.decide(unit)
        self._aspect_ratings.decide(unit)
        self._publication = Publication(columns, self.source, self.options.published)
        doubts.refuse_unread(
            columns,
            replace(doubts.LOOKS["unpublished"], field="hidden"),
            "status",
            "named_status",
            *([] if self._times.names else ["time"]),
            *map(doubts.rating_of, self.domain.aspects),
            *([] if self._rating else ["rating"]),
            "text",
        )
        if self.source.is_table:
            columns.require("text", [*self._parts, *self._rating, *self._aspects, *self._written_aspects])

    def read(self, row: Row) -> Outcome:
        line, cells = row
        if cells.get("event") in (
            "delete_review",
            "hide_quotes",
            "show_quotes",
            "correct_vote",
            "review_read",
        ):
            raise InvalidError(f"event is {shown(cells['event'])}, not a review: post it to /v1/events")
        items = self.ids(cells, self._items)
        # Yotpo names products by Shopify's numbers, which Shopify's own export lacks.
        if handle := _HANDLE_IN_URL.search(str(first(cells, self._urls))):
            items.append(checked(self._urls[0], unquote(handle[1]), self.read_id))
        if self.needs_item and (items[0] in VOCABULARY["the_shop"] if items else self._is_from_shop_app):
            return Skipped(line, "about the shop, not a product")
        given = self._opaque(self.ids(cells, self._id))
        unpublished = self._publication.why_unpublished(cells, unknown_is_unpublished=True)
        try:
            review = self._review(cells, given, items)
        except InvalidError as error:
            if not unpublished:
                return Rejected(line, str(error), given)
            return Skipped(line, unpublished, DeleteReview(given) if given else None)
        return (
            Skipped(line, unpublished, DeleteReview(review.review_id))
            if unpublished
            else Accepted(line, review)
        )

    def _review(self, cells: Mapping[str, Any], given: str | None, items: list[str]) -> Review:
        item = self.known_item(items) if items or self.needs_item else ""
        user = self._opaque([self.user(cells, self._user, has_guests=self.source.is_table) or ""])
        title = _prose(cells, self._title)
        text = _prose(cells, self._parts)
        rating = read_cell(cells, self._rating, self._ratings.read)
        aspects = read_cell(cells, self._written_aspects, _written_ratings) or {}
        for name, aspect in self._aspects.items():
            if stars := read_cell(cells, [name], self._aspect_ratings.read):
                aspects[aspect] = stars
        aspects = dict(sorted(aspects.items()))
        timestamp = self._times.read(cells)
        review = Review(given or "", item, user, title, text, rating, aspects, timestamp)
        return review if given else replace(review, review_id=self._derived(review, items[:1], cells))

    def _derived(self, review: Review, items: list[str], cells: Mapping[str, Any]) -> str:
        """An id that an edit leaves as it is, if the row says who wrote the review or at what moment.

        Otherwise only its words tell it from another, and so they do for one that is stored under them.
        """
        user = review.user_id
        timestamp = review.timestamp
        said = _words(review.title), _words(review.text), review.rating, review.aspect_ratings
        by_words = self.derived_id(items, user, timestamp, *said)
        if user or (timestamp and timestamp.time() != time.min):
            lasting = self.derived_id(items, user, timestamp)
        elif (author := read_cell(cells, self._authors, str)) and squashed(author) not in _NAMELESS:
            # A few bits of the name tell one item's reviewers apart, and are too few to tell who they are.
            from whyso.model.sightings import fingerprint_of  # loads NumPy, which other imports never need

            lasting = self.derived_id(items, fingerprint_of(squashed(author)), timestamp)
        else:
            return by_words
        return by_words if by_words in self.stored_reviews else lasting

    def _aspect_columns(self) -> dict[str, str]:
        """Columns such as `aspect_ratings.wifi` or `Wifi rating`, each with its aspect."""
        columns = self.columns
        aspects = {squashed(aspect): aspect for aspect in self.domain.aspects}
        found = {}
        for name in columns.names:
            field = next((field for field, names in columns.mapped.items() if name in names), name)
            if dotted := re.fullmatch(r"aspect.?ratings\.(.+)", field, re.IGNORECASE):
                own = attribute_name(dotted[1]) if self.source.is_table else dotted[1]
                found[name] = aspects.get(squashed(own), own)
            elif (rated := _RATED.sub("", squashed(field))) != squashed(field) and rated in aspects:
                found[name] = aspects[rated]
        for name, aspect in found.items():
            columns.use(f"rating of {aspect}", [name])
        return found

    @staticmethod
    def _opaque(ids: list[str]) -> str | None:
        """The first id that is not an email address."""
        return next((id_ for id_ in ids if id_ and not _EMAIL.search(id_)), None)


class LooseReviewReader(ReviewReader):
    """Reads reviews that need not name an item, for mining and learning."""

    needs_item = False


def _prose(cells: Mapping[str, Any], columns: list[str]) -> str:
    """The text of these cells, each on a line of its own."""
    texts = (checked(name, cells[name], read_text) for name in columns if cells.get(name) is not None)
    kept = dict.fromkeys(text for text in texts if text and text.strip() not in VOCABULARY["no_text"])
    return checked(columns[0], "\n".join(kept), read_text) if kept else ""


def _words(text: str) -> list[str]:
    """What stays of a text however a spreadsheet or another system saves it."""
    return unicodedata.normalize("NFC", text).split()


def _written_ratings(value: object) -> dict[str, float]:
    try:
        return read_aspect_ratings(msgspec.json.decode(value) if isinstance(value, str) else value)
    except (msgspec.DecodeError, RecursionError):
        raise ValueError('write an object such as {"breakfast": 4}') from None
