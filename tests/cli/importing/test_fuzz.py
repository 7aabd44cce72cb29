"""Any bytes give rows or a clear error, and every row that is accepted passes the collector's checks."""

import csv
import io
import json
import os
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import InvalidError
from whyso.events import codec
from whyso.model.domain import load_domain, parse_domain
from whyso_import import Options
from whyso_import.files import open_source
from whyso_import.outcomes import Accepted
from whyso_import.proposal import propose
from whyso_import.rows import reader_of
from whyso_import.survey import survey_catalogue

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "120"))
PRODUCTS = load_domain("products")
EXPORTS = [path.read_bytes() for path in sorted(Path(__file__).with_name("exports").iterdir())]
HEADERS = [
    "id", "label", "type", "price", "tags", "aliases", "available", "hidden", "status", "text", "rating",
    "date", "time", "action", "event", "aspect_ratings", "aspect_ratings.pool", "Handle", "Variant Price",
    "Regular price", "Parent", "Name", "category", "image", "Option1 Name", "Option1 Value", "size",
]  # fmt: skip
AWKWARD = [
    "", "NULL", "0", "-1", "1e999", "nan", "9" * 400, "1.234", "1,5", "31/01/2024", "0/0/00",
    "0001-01-01 00:00 +2300", "[1e999]", '{"pool": 9}',
    "9999-12-31 23:59 -2300", "2024-01-01 10:00 +9999", "4/0", "[1, [2]]", "['\\ud800']",
    "draft", "true", "a > b", "²", "٣", "\x00", "=\" \"", "item", "5e-324",
]  # fmt: skip
cells = st.sampled_from(AWKWARD) | st.text(max_size=8) | st.text("0123456789./-:, TZ+e", max_size=20)
values = st.recursive(
    cells | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(cells, inner, max_size=2),
    max_leaves=3,
)


@st.composite
def records(draw, values):
    names = draw(st.lists(st.sampled_from(HEADERS), min_size=1, max_size=5, unique=True))
    sound = draw(
        st.sampled_from([{"id": "a", "label": "A"}, {"user_id": "u", "item_id": "a", "text": "Good"}])
    )
    return [sound | {name: draw(values) for name in names} for _ in range(draw(st.integers(1, 3)))]


def as_table(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


@st.composite
def damaged(draw):
    export = draw(st.sampled_from(EXPORTS))
    start = draw(st.integers(0, len(export)))
    return export[:start] + draw(st.binary(max_size=4)) + export[start + draw(st.integers(0, 30)) :]


files = st.one_of(
    st.builds(
        bytes.__add__,
        st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b"\xff\xfe", b"[", b"{"]),
        st.binary(),
    ),
    damaged(),
    records(cells).map(as_table),
    records(values).map(lambda rows: "\n".join(map(json.dumps, rows)).encode()),
    records(values).map(lambda rows: json.dumps(rows).encode()),
)


@settings(max_examples=EXAMPLES)
@given(files)
def test_any_file_gives_sound_events_or_a_clear_error(tmp_path, content):
    (path := tmp_path / "export").write_bytes(content)
    for kind in ("items", "reviews", "clicks"):
        found = []
        with suppress(InvalidError), open_source(path, kind, Options()) as source:
            found = list(reader_of(source)(source, Options(), PRODUCTS).outcomes())
        for event in (row.event for row in found if isinstance(row, Accepted)):
            assert codec.decode(codec.encode(event)) == event


@settings(max_examples=EXAMPLES // 5)
@given(files)
def test_any_file_gives_a_valid_proposal_or_a_clear_error(tmp_path, content):
    (path := tmp_path / "export").write_bytes(content)
    try:
        survey = survey_catalogue(path, Options())
    except InvalidError:
        return
    assert parse_domain(propose(survey, "movies")).relations.keys() <= survey.attributes.keys()
