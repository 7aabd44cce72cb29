"""The rows of an order become one statement, with its discounts, refunds, cancellation and currency."""

from datetime import UTC, datetime

import pytest

from tests.support.events import click, item, order, placement
from whyso.errors import InvalidError
from whyso.events import Click, Refund, ReturnedLine
from whyso.events.codec import decode, encode
from whyso.events.stamps import stamp_of
from whyso.model.catalogue import Names
from whyso.model.net_lines import net_lines
from whyso.model.orders import OrderRecord
from whyso_import import Options
from whyso_import.run import import_file
from whyso_import.statements import OrderRows
from whyso_runtime.client import Client

SHOPIFY = (
    "Name,Email,Financial Status,Currency,Discount Amount,Created at,Lineitem quantity,Lineitem name,"
    "Lineitem price,Lineitem sku,Cancelled at,Refunded Amount,Lineitem discount\n"
)
PLAIN = "order_id,customer_id,sku,quantity,price"


@pytest.fixture
def stated(outcomes):
    def read(content, **options):
        rows = OrderRows(None)
        for outcome in outcomes("clicks", content, **options):
            if outcome.part:
                rows.add(outcome.part)
        return [decode(encode(event)) for statement in rows for event in statement.events]

    return read


def net(statement):
    record = OrderRecord()
    record.state(statement, stamp_of(2 * 10**12, 0, 0, 0))
    return [(line.item_id, line.amount / 1000) for line in net_lines(record, Names()) if not line.is_returned]


def test_a_shopify_export_gives_each_order_net(stated):
    first, refunded, cancelled, wrapped = stated(
        f"{SHOPIFY}#1,a@example.com,partially_refunded,EUR,6.00,2025-03-01 10:00,1,Mug,12.00,a,,6.00,2.00\n"
        "#2,a@example.com,refunded,EUR,0.00,2025-03-02 10:00,1,Mug,12.00,a,,12.00,0.00\n"
        "#1,,,,,,3,Mug,10.00,a,,,0.00\n"
        "#3,,paid,EUR,0.00,2025-03-03 10:00,1,Mug,12.00,a,2025-03-04 10:00,0.00,0.00\n"
        "#4,,paid,EUR,4.00,2025-03-05 10:00,1,Mug,30.00,a,,0.00,0.00\n#4,,,,,,1,No SKU,10.00,,,,0.00\n"
    )
    assert (first.currency, first.cancelled, net(first)) == ("EUR", False, [("a", 7.5), ("a", 22.5)])
    assert (refunded.cancelled, cancelled.cancelled, net(wrapped)) == (True, True, [("a", 27)])


@pytest.mark.parametrize(
    ("header", "cells", "amounts"),
    [
        ("Discount Amount", ("4", "4"), [9, 27]),
        ("Discount Amount", ("4", ""), [9, 27]),
        ("Discount", ("-1.00", "-3.00"), [9, 27]),
        ("Line Discount", ("2", "2"), [8, 28]),
        ("Refunded Amount", ("(8.00)", "(8.00)"), [8, 24]),
    ],
)
def test_a_reduction_may_be_each_lines_or_the_whole_orders(stated, header, cells, amounts):
    [statement] = stated(f"{PLAIN},{header}\n1,u,a,1,10,{cells[0]}\n1,u,b,1,30,{cells[1]}\n")
    assert [amount for _, amount in net(statement)] == amounts


@pytest.mark.parametrize(
    ("shipping", "total", "refunded", "left"),
    [
        pytest.param("5.00", "48.20", "10.80", 27, id="one unit, with the tax that was added"),
        pytest.param("5.00", "41.00", "9.00", 27, id="one unit, whose price includes tax"),
        pytest.param("5.00", "48.20", "5.00", 36, id="the shipping"),
        pytest.param("5.00", "48.20", "43.20", 0, id="all the goods"),
        pytest.param("5.00", "48.20", "48.20", 0, id="everything"),
        pytest.param("DHL", "", "9.00", 27, id="no amounts to go by"),
    ],
)
def test_a_refunded_sum_loses_its_tax_and_shipping(stated, shipping, total, refunded, left):
    [statement] = stated(
        f"{PLAIN},Discount Amount,Shipping,Total,Refunded Amount\n"
        f"1,u,a,1,10,4.00,{shipping},{total},{refunded}\n1,u,b,3,10,,,,\n"
    )
    assert sum(amount for _, amount in net(statement)) == left


@pytest.mark.parametrize("cell", ["0.2", "20%"])
def test_a_discount_that_may_be_a_share_stops_the_import(stated, cell):
    rows = f"{PLAIN},Discount\n1,u,a,1,10,0\n2,u,a,1,10,{cell}\n"
    with pytest.raises(InvalidError, match=r"line 3: .*share of the price.*--ignore Discount"):
        stated(rows)
    assert net(stated(rows, ignore=["Discount"])[1]) == [("a", 10)]


def test_rows_below_zero_are_returns_and_coupons(stated):
    statement, lone = stated(f"{PLAIN}\n1,u,a,3,10\n1,u,b,1,20\n1,u,a,-1,10\n1,u,COUPON,1,-5\n2,u,b,-2,20\n")
    assert net(statement) == [("a", 18), ("b", 18)]
    assert isinstance(lone, Refund) and (lone.order_id, lone.lines) == ("2", [ReturnedLine("b", 2)])


def test_a_returned_line_leaves_the_rest_of_its_order(stated):
    [statement] = stated(f"{PLAIN},Returned\n1,u,a,1,10,yes\n1,u,b,1,20,no\n")
    assert net(statement) == [("b", 20)] and [line.teaches for line in statement.lines] == [False, True]


def test_an_order_with_a_faulty_line_is_not_sent(stated):
    assert [each.order_id for each in stated(f"{PLAIN}\n1,u,a,1,10\n1,u,b,1,ten\n2,u,a,1,10\n")] == ["2"]


def test_an_id_that_several_buyers_share_gives_purchase_clicks(stated):
    clicks = stated(f"{PLAIN}\n1,u,a,1,10\n1,u,a,1,12\n1,v,a,1,10\n")
    assert {type(each) for each in clicks} == {Click} and len({(c.user_id, c.id) for c in clicks}) == 3


def test_an_order_that_a_log_holds_twice_counts_once(stated):
    event = '{"user_id": "u", "event_name": "purchase", "transaction_id": "T", '
    event += '"items": [{"item_id": "a", "price": "1,299.00"}]}\n'
    assert list(map(net, stated(event * 2))) == [[("a", 1299)]]


def test_each_nights_file_heals_the_day(start_site, saved, capsys):
    site = start_site("products")
    site.send(item("a"), placement("home"))
    shown = site.get("recommendations", user_id="anon:1", placement="home")["recommendation_id"]
    site.send(
        click("anon:1", "a", recommendation_id=shown), order("#1", "77", ("a", 99), visitor_id="anon:1")
    )

    def earned_after(content, **options):
        import_file(Client(site.url, site.key), "clicks", saved(content), Options(**options))
        [row] = site.get("reports/placements", by="item")["items"]
        return row["orders"], row["revenue"]

    row = f"{SHOPIFY}#1,a@example.com,{{}},EUR,2,{datetime.now(UTC):%Y-%m-%d},2,Mug,10,a,,{{}},0\n"
    assert earned_after(row.format("paid", 0)) == earned_after(row.format("paid", 0)) == (1, 18)
    assert earned_after(row.format("partially_refunded", 9)) == (1, 9)
    assert "buyer changed" not in capsys.readouterr().out
    assert earned_after(f"{PLAIN}\n#1,second-store,a,2,50\n", market="de") == (1, 9)
    assert earned_after(f"{PLAIN}\n#1,78,a,2,10\n") == (1, 9)
    assert "Orders whose buyer changed: 1, such as '#1'" in capsys.readouterr().out
    assert earned_after(row.format("refunded", 18)) == (0, 0)
