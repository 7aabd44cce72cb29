"""Reads Google Merchant Center's product feeds in XML, as RSS or Atom."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from whyso.errors import InvalidError
from whyso_import.files.source import Content, Source, check_names
from whyso_import.outcomes import Rejected, Row

_OTHER_XML = (
    "this is XML, of which Whyso reads only Google Merchant feeds of items: export CSV, xlsx or JSON instead"
)


class ProductFeed(Source):
    """A feed as the table that it also comes as."""

    description = "XML"
    unit = "item"
    is_table = True

    def __init__(self, content: Content) -> None:
        super().__init__(content)
        names: dict[str, None] = {}
        if content.kind == "items":
            for row in self._rows():
                names |= dict.fromkeys(row.cells)
                check_names(names)
        if "id" not in names:
            raise InvalidError(_OTHER_XML)
        self.names = list(names)

    def rows(self) -> Iterator[Row | Rejected]:
        return self._rows()

    def _rows(self) -> Iterator[Row]:
        number = 0
        above = list[Element]()
        with self.content.binary() as binary:
            binary.read(len(self.content.head) - len(self.content.head.lstrip()))
            try:
                # Expat fetches no external entity, and limits how far the others may expand.
                for event, element in iterparse(binary, ("start", "end")):
                    if event == "start":
                        above.append(element)
                    elif above.pop().tag.rpartition("}")[2] in ("item", "entry") and 0 < len(above) <= 2:
                        yield Row(number := number + 1, _cells(element))
                        above[-1].clear()
            except (ParseError, ValueError, LookupError) as error:
                raise InvalidError(f"the XML is invalid or cut short ({error}): export it again") from None


def _cells(item: Element) -> dict[str, Any]:
    """An item's fields. Google's own come before the feed format's, and nested ones are left out."""
    cells: dict[str, Any] = {}
    for field in sorted(item, key=lambda field: "google.com" not in field.tag):
        name = field.tag.rpartition("}")[2]
        text = (field.text or field.get("href") or "").strip()
        if text and name == "product_type":
            cells.setdefault(name, []).append(text)
        elif text:
            cells.setdefault(name, text)
    return cells
