"""Makes events of rows: one reader for each kind of file."""

from whyso_cli.importing.outcomes import Kind
from whyso_cli.importing.rows.clicks import ClickReader
from whyso_cli.importing.rows.items import ItemReader
from whyso_cli.importing.rows.reader import Reader
from whyso_cli.importing.rows.reviews import ReviewReader

READERS: dict[Kind, type[Reader]] = {"items": ItemReader, "reviews": ReviewReader, "clicks": ClickReader}
