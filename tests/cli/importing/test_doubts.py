"""A column that looks as if it matters is read, or stops the import."""

from datetime import UTC, datetime

import pytest

from whyso.errors import InvalidError
from whyso.events import codec
from whyso_import.outcomes import Accepted, Skipped
from whyso_import.report import Totals

SOUND = {"items": "id,name|{n},A", "reviews": "item_id,text|a,Good {n}", "clicks": "user_id,item_id|u,{n}"}


def table(kind, column, *cells):
    header, row = SOUND[kind].split("|")
    return f"{header},{column}\n" + "".join(f"{row.format(n=n)},{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("kind", "column", "cells", "option"),
    [
        ("items", "Lifecycle", ["current", "archived"], "--map status=Lifecycle"),
        ("items", "show_in_shop", ["1", "0"], "--map status=show_in_shop"),
        ("items", "Status", ["A", "D"], "--published"),
        ("items", "visibility", ["4", "1"], "--published"),
        ("items", "Warehouse Qty", ["3", "0"], "--map 'available=Warehouse Qty'"),
        ("items", "Badge", ["New", "Sold out"], "--map sold_out=Badge"),
        ("items", "main_category", ["Hats", "Caps"], "--map category=main_category"),
        ("items", "manufacturer_name", ["Norr", "Fjell"], "--map brand=manufacturer_name"),
        ("items", "Kosten", ["9.50", "12"], "--map price=Kosten"),
        ("items", "harga_jual", ["15000", "9000"], "--map price=harga_jual"),
        ("items", "is_removed", ["1", "0"], "--map unpublished=is_removed"),
        ("reviews", "status_id", ["1", "3"], "--map status=status_id"),
        ("reviews", "Verdict", ["fine", "spam"], "--map status=Verdict"),
        ("reviews", "Written", ["2024-01-31", "2024-02-01"], "--map timestamp=Written"),
        ("reviews", "Grade", ["4", "2"], "--map rating=Grade"),
        ("reviews", "Quality", ["4", "2"], "--map aspect_ratings.quality=Quality"),
        ("reviews", "To improve", ["The zip broke.", ""], "--map text=text --map 'text=To improve'"),
        ("clicks", "what", ["view", "buy"], "--map action=what"),
        ("clicks", "behavior_type", ["1", "4"], "--action 1=view"),
        ("clicks", "event", ["view", "basket_put"], "--action basket_put=cart"),
        ("clicks", "logged_at", ["1706713200", "1706713201"], "--map timestamp=logged_at"),
    ],
)
def test_a_doubtful_column_stops_the_import_until_an_option_settles_it(outcomes, kind, column, cells, option):
    with pytest.raises(InvalidError) as refusal:
        outcomes(kind, table(kind, column, *cells), "products")
    assert option in str(refusal.value)
    assert len(outcomes(kind, table(kind, column, *cells), "products", ignore=[column])) == 2


@pytest.mark.parametrize(
    ("kind", "column", "cells"),
    [
        ("items", "State", ["ON", "BC"]),
        ("items", "Tax status", ["taxable", "none"]),
        ("items", "Cost price", ["3", "0"]),
        ("items", "Published", ["1984", "2001"]),
        ("items", "Bin", ["ABC123", "500 GSM"]),
        ("items", "Weight", ["1.25", "0.50"]),
        ("items", "Vendor", ["Norr", "Fjell"]),
        ("reviews", "state", ["OK", "TX"]),
        ("reviews", "verified", ["true", "false"]),
        ("reviews", "reply", ["Thank you for your review.", ""]),
        ("reviews", "replied_at", ["2024-01-31", ""]),
        ("reviews", "helpful_votes", ["1", "3"]),
        ("clicks", "transaction_total", ["10", "20"]),
    ],
)
def test_a_column_about_something_else_raises_no_doubt(events, kind, column, cells):
    assert len(events(kind, table(kind, column, *cells), "products")) == 2


@pytest.mark.parametrize("column", ["state", "Review State", "Is Approved", "moderation_status"])
def test_a_review_is_unpublished_whatever_its_status_is_called(outcomes, column):
    found = outcomes("reviews", table("reviews", column, "approved", "unpublished"))
    assert list(map(type, found)) == [Accepted, Skipped]


@pytest.mark.parametrize(
    "header", ["Review Stars,Review Created (UTC)", "ratingValue,ratingDate", "Sterne,Datum"]
)
def test_a_near_miss_of_a_usual_header_is_read(events, header):
    (review,) = events("reviews", table("reviews", header, "2,2021-01-20"))
    assert (review.rating, review.timestamp) == (2, datetime(2021, 1, 20, tzinfo=UTC))


def test_every_part_of_a_reviews_text_is_kept(events):
    rows = "hotel_id,Positive_Review,Negative_Review\nh,Lovely pool,Awful wifi\nh,Good bed,No Negative\n"
    assert [review.text for review in events("reviews", rows)] == ["Lovely pool\nAwful wifi", "Good bed"]
    mapped = events("reviews", "hotel_id,A,B\nh,Lovely,Awful\n", map=[("text", "A"), ("text", "B")])
    assert mapped[0].text == "Lovely\nAwful"


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [("user_id", "7", "8"), ("created_at", "2024-01-31 10:00", "2024-01-31 11:00"), ("author", "Ann", "Bo")],
)
def test_an_edited_review_keeps_its_id_and_anothers_gets_its_own(events, column, one, other):
    def id_of(who, text):
        return events("reviews", f"item_id,{column},text\na,{who},{text}\n")[0].review_id

    assert id_of(one, "Great pool.") == id_of(one, "Awful pool.") != id_of(other, "Great pool.")


def test_a_log_is_read_by_the_column_that_holds_its_actions(outcomes):
    log = "user_id,event,ecommerce_action_type,product_id\nu,unstruct,list_view,a\nu,unstruct,transaction,c\n"
    listed, bought = outcomes("clicks", log)
    assert isinstance(listed, Skipped) and bought.event.action == "purchase"


def test_ga4s_clicks_are_outbound_or_open_a_page(outcomes):
    log = "user_id,user_pseudo_id,event_name,item_id\nnull,7.1,click,\n0,7.1,select_item,a\n"
    log += "None,7.1,view_item,a\n"
    outbound, *views = outcomes("clicks", log)
    assert isinstance(outbound, Skipped)
    assert [(row.event.user_id, row.event.opens_page) for row in views] == [("7.1", True), ("7.1", False)]


@pytest.mark.parametrize(
    ("kind", "record"),
    [
        ("items", '{"event":"item","id":"a","status":"draft","stock":0,"title":"T","tags":"a, b"}'),
        (
            "reviews",
            '{"event":"review","review_id":"r","item_id":"a","user_id":"a@example.com",'
            '"aspect_ratings":{"x":1}}',
        ),
        ("clicks", '{"event":"click","user_id":"0","item_id":"a","timestamp":"2024-01-31","teaches":false}'),
    ],
)
def test_whysos_own_events_are_kept_as_they_are(events, kind, record):
    assert events(kind, record, "products") == [codec.decode(record.encode())]


def test_rejections_are_counted_by_cause():
    totals = Totals("reviews")
    for detail in (
        "rating is 'x': write a rating",
        "the row names no item",
        'rating is "it\'s": write a rating',
    ):
        totals.reject(detail)
    assert list(totals.lines(is_dry=False))[1:] == [
        "  Rejected 2: rating is ...: write a rating",
        "  Rejected 1: the row names no item",
    ]
