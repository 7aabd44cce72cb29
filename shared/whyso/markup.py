"""Makes plain text of the names and descriptions that shops give as HTML."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")
# Text with none of these is plain already, and its "<M>" or "a<b" must stay.
_MARKUP = re.compile(r"</[a-z][\w:]*>|<(br|p|li|hr|img|meta|div|span)[\s/>]|<!--", re.IGNORECASE)
_INLINE = {"a", "abbr", "b", "em", "font", "i", "mark", "small", "span", "strong", "sub", "sup", "u", "wbr"}
_SHORTCODE = re.compile(r"\[/\w+\]|\[[a-z]+(_| [\w-]+=)[^\[\]]*\]")  # WordPress's: [vc_row]


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag not in _INLINE:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self.parts.append(data)


def unescaped(text: str) -> str:
    """A text without the HTML entities that WordPress leaves in names, such as `&amp;`."""

    def character(entity: re.Match[str]) -> str:
        is_known = entity[0].startswith("&#") or entity[0][1:] in html5
        return html.unescape(entity[0]) if is_known else entity[0]

    return _ENTITY.sub(character, text) if "&" in text else text


def plain_text(cell: str) -> str:
    """The words that a visitor would see, with a line for each paragraph."""
    # WooCommerce writes a line break as \n, and OpenCart escapes every tag.
    text = _SHORTCODE.sub(" ", cell.replace("\\n", "\n"))
    text = text if _MARKUP.search(text) else unescaped(text)
    if _MARKUP.search(text):
        parser = _VisibleText()
        parser.feed(f"{text}<br>".replace("<![", "<!"))  # Word's <![if ...]> is a fault to the parser
        text = "".join(parser.parts)
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))
