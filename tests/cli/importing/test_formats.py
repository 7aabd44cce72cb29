import gzip
import io
import json
from datetime import UTC, date, datetime

import openpyxl
import pytest

from whyso.errors import InvalidError
from whyso.events import Item
from whyso_import import read_clicks, read_items, read_reviews
from whyso_import.outcomes import Accepted, Rejected

RECORDS = [
    {
        "id": "007",
        "label": "Café",
        "city": "Washington, D.C.",
        "amenities": ["Wifi", "Pool"],
        "price": 1250.5,
    },
    {"id": "12", "label": "Inn, The", "city": "Cork", "amenities": ["Bar"], "price": 80},
]
ITEMS = [Item(record["id"], {k: v for k, v in record.items() if k != "id"}) for record in RECORDS]
HEADER = "id,label,city,amenities,price\n"
ROWS = ['007,Café,"Washington, D.C.","Wifi, Pool",1250.5\n', '12,"Inn, The",Cork,Bar,80\n']
CSV = HEADER + "".join(ROWS)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def workbook(formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, number_format in dict(formats).items():
        sheet[cell].number_format = number_format
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SHEET = [
    ["Our hotels"],
    [],
    ["ID", "Name", "City", "Amenities", "Price"],
    [7, "Café", "Washington, D.C.", "Wifi, Pool", 1250.5],
    [12, "Inn, The", "Cork", "Bar", 80],
]
SAVED = {
    "csv": CSV,
    "gzipped csv": gzip.compress(CSV.encode()),
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "utf-16": CSV.encode("utf-16"),
    "semicolons and decimal commas": "sep=;\n ID ;NAME;City;Amenities;Price\n"
    "007;Café;Washington, D.C.;Wifi|Pool;1.250,50 €\n;;;;\n12;Inn, The;Cork;Bar;80,00 €\n",
    "tabs": 'id\ttitle\tcity\tamenities\tprice\n="007"\tCafé\tWashington, D.C.\t'
    "['Wifi', 'Pool']\t$1,250.50\n12.0\tInn, The\tCork\tBar\t80\n",
    "titles and totals": f"Hotels; all of them\nDate,2024-01-31\n\n{CSV}\nTotal,,,,1330.5\n",
    "two exports joined": f"{HEADER}{ROWS[0]}\ufeff{HEADER}{ROWS[1]}",
    "json lines": LINES,
    "gzipped json lines": gzip.compress(LINES.encode()),
    "json array": json.dumps(RECORDS, indent=2),
    "json array, a record a line": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
    "json wrapped": json.dumps({"count": 2, "products": RECORDS}),
    "json objects end to end": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "xlsx": workbook({"A4": "000"}, Notes=[["Read me"]], Hotels=SHEET),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_a_catalogue_is_saved_it_gives_the_same_items(events, form):
    assert events("items", SAVED[form]) == ITEMS


def test_a_faulty_row_is_named_by_its_line_and_spares_the_rest(outcomes):
    table = outcomes("items", 'Hotels\nid,label\na,"Two\nlines"\nb,x,y\n,Nameless\nc,"Big" one\nd,Fine\n')
    assert [(type(row), row.line) for row in table] == [
        (Accepted, 3), (Rejected, 5), (Rejected, 6), (Rejected, 7), (Accepted, 8),
    ]  # fmt: skip
    lines = outcomes("items", b'{"id": \n\n{"id": "\xff"}\n[1]\n{"id": "a"}\n')
    assert [(type(row), row.line) for row in lines] == [
        (Rejected, 1),
        (Rejected, 3),
        (Rejected, 4),
        (Accepted, 5),
    ]


@pytest.mark.parametrize("fault", [b"NaN", b'"\xff"', rb'"\ud83d\u0041"', b"9" * 5000], ids=range(4))
def test_a_faulty_record_in_a_json_array_spares_the_rest(outcomes, fault):
    rows = outcomes("items", b'[{"id": "a"}, {"id": "b", "size": %b}, {"id": "c"},]' % fault)
    assert [type(row) for row in rows] == [Accepted, Rejected, Accepted]


def test_a_json_array_longer_than_the_window_is_read_whole(outcomes):
    rows = outcomes(
        "clicks", json.dumps([{"user": "u", "item": n, "page": "x" * 50_000} for n in range(300)])
    )
    assert [row.event.item_id for row in rows] == [str(n) for n in range(300)]


def test_a_file_that_ends_in_the_middle_of_a_row_does_not_publish_it(outcomes):
    _, last = outcomes("items", "id,label,price,status\na,A,120,active\nb,B,12")
    assert "middle of this row" in last.detail


def test_a_note_under_the_table_is_no_item(outcomes):
    assert outcomes("items", CSV + "Exported on Monday,,,,\n")[-1].why == "a note in the table"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV.encode("cp1252"), "line 2.*--encoding"),
        (gzip.compress(CSV.encode())[:-12], "cut short"),
        (json.dumps(RECORDS)[:-9], "after record 1.*cut short"),
        ('id,label\na,"Open\nb,B\nc,C\n', "line 2: a quote is not closed"),
        (json.dumps(RECORDS) * 2, "after record 2.*more follows"),
        ("[" * 100_000, "nested too deep"),
        ("code,label\na,A\n", "'code'.*--map id=code"),
        ("product id,listing id,label\na,b,A\n", "'product id' or in 'listing id'.*--map"),
        ("id,price,label,price\na,1,A,2\n", "'price' or in 'price #2'"),
        ("review_id,item_id,text\nr,a,Good\n", "not a catalogue"),
        ("id,stock\na,3\n", "--update"),
        (workbook(Summer=SHEET, Winter=SHEET), "'Summer', 'Winter'.*--sheet"),
        (b"PK\x03\x04 and no more", "not a sound xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(outcomes, content, cause):
    with pytest.raises(InvalidError, match=cause):
        outcomes("items", content)


def test_the_option_that_a_refusal_names_settles_it(events):
    assert events("items", CSV.encode("cp1252"), encoding="cp1252") == ITEMS
    assert events("items", CSV.replace("id,", "Code,", 1), map=[("id", "code")]) == ITEMS
    assert events("items", workbook({"A4": "000"}, Summer=SHEET[:3], Winter=SHEET), sheet="winter") == ITEMS


def test_a_workbook_keeps_its_dates_and_refuses_ids_that_it_rounded(outcomes):
    rows = [["item_id", "text", "date"], ["a", "Good", date(2024, 2, 1)], [987654321098765000, "Bad", None]]
    good, rounded = outcomes("reviews", workbook(Reviews=rows))
    assert good.event.timestamp == datetime(2024, 2, 1, tzinfo=UTC)
    assert "rounded" in rounded.detail
    assert "rounded" in outcomes("items", "id,label\n9.87654E+17,A\n")[0].detail


def test_a_json_record_keeps_attributes_that_mean_nothing_to_whyso(events):
    record = {
        "releaseYear": "1984",
        "status": "Released",
        "published": 1984,
        "size": {"w": 1},
        "vendor": "a, b",
    }
    assert events("items", json.dumps({"id": 7, **record})) == [Item("7", record)]


def test_readers_need_no_server_and_name_the_faulty_row(saved):
    reviews = list(read_reviews(saved('{"id": 1, "text": "Good", "gold": []}\n{"id": 0, "text": ""}\n')))
    assert [(r.review_id, r.item_id, r.text) for r in reviews] == [("1", "", "Good"), ("0", "", "")]
    assert list(read_items(saved(LINES))) == ITEMS
    with pytest.raises(InvalidError, match="export: line 3: timestamp is 'soon'"):
        list(read_clicks(saved("user_id,item_id,timestamp\nu,a,2024-01-01\nu,b,soon\n")))


def test_a_cell_that_is_merged_down_holds_for_each_row_that_it_spans(events):
    book = openpyxl.Workbook()
    for row in (["Stock list"], ["ID", "Name", "City"], ["a", "A", "Cork"], ["b", "B"], ["c", "C"]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("C3:C4")
    book.save(saved := io.BytesIO())
    assert [item.attributes.get("city") for item in events("items", saved.getvalue())] == [
        "Cork",
        "Cork",
        None,
    ]


def test_a_formulas_result_is_read_as_the_sheet_shows_it_and_its_error_is_no_value(events):
    rows = [["ID", "Name", "City", "Price"], ["a", "A", "#N/A", 1.1 * 3]]
    assert events("items", workbook(Hotels=rows)) == [Item("a", {"label": "A", "price": 3.3})]


@pytest.mark.parametrize("form", ["table", "json"])
def test_map_reads_what_is_nested_in_a_cell(events, form):
    nested = {"place": {"city": "Cork"}}
    cell = json.dumps(nested).replace('"', '""')
    content = f'id,name,data\na,A,"{cell}"\n' if form == "table" else json.dumps({"id": "a", "data": nested})
    assert events("items", content, map=[("city", "data.place.city")])[0].attributes["city"] == "Cork"


def test_json_in_a_logs_cell_fills_the_fields_that_it_names(events):
    log = 'event,distinct_id,properties\nProduct Viewed,u,"{""$browser"": ""x"", ""product_id"": ""mug""}"\n'
    assert [(click.user_id, click.item_id) for click in events("clicks", log)] == [("u", "mug")]
