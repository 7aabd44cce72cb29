from hashlib import sha256

import pytest

from whyso.errors import InvalidError
from whyso_import.outcomes import Accepted, Rejected


@pytest.fixture
def bought(outcomes):
    def read(content, **options):
        found = outcomes("clicks", content, **options)
        assert not [row for row in found if isinstance(row, Rejected)]
        lines = [row.event for row in found if isinstance(row, Accepted)]
        assert {line.action for line in lines} == {"purchase"}
        return [(line.user_id, line.item_id, line.order_id, line.price, line.quantity) for line in lines]

    return read


def test_an_invoice_file_gives_purchases_without_its_returns_and_pools_no_guests(bought):
    assert bought(
        "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID\n"
        "101,a,LAMP,2,2025-03-14 08:26,2.55,7.0\nC102,b,RUG,-1,2025-03-15 09:00,9.00,7.0\n"
        "103,c,JUG,1,2025-03-16 10:00,4.00,\n104,c,JUG,1,2025-03-16 11:00,4.00,0\n"
    ) == [("7", "a", "101", 2.55, 2), ("order:103", "c", "103", 4, 1), ("order:104", "c", "104", 4, 1)]


def test_a_shopify_order_says_on_its_first_line_what_holds_for_all(bought):
    ann = f"email:{sha256(b'ann@example.com').hexdigest()}"
    assert bought(
        "Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem price,Lineitem sku,"
        "Cancelled at,Id\n"
        "#2,,,,1,5,b,,\n#1,Ann@example.com,paid,2025-03-01 10:00:00 +0100,1,20,a,,51\n"
        "#1,,,,2,5,b,,\n#1,,,,1,3,,,\n"
        "#2,bo@example.com,refunded,2025-03-02 10:00:00 +0100,1,20,a,,52\n"
        "#3,,paid,2025-03-03 10:00:00 +0100,1,20,a,2025-03-04 10:00:00 +0100,53\n,,,,1,5,b,,\n"
    ) == [(ann, "a", "#1", 20, 1), (ann, "b", "#1", 5, 2)]


def test_any_line_of_an_order_may_name_its_buyer(bought):
    rows = "order_id,customer_id,sku,quantity,status\n1,,a,1,paid\n1,ann,b,1,\n1,,c,1,\n"
    assert [line[:2] for line in bought(rows)] == [("ann", "a"), ("ann", "b"), ("ann", "c")]


def test_an_unknown_status_of_orders_stops_the_import_until_it_is_declared(bought):
    rows = (
        "order_id,customer_id,sku,status\n1,u,a,wc-completed\n2,u,b,Abgeholt\n3,u,c,Verloren\n4,u,d,failed\n"
    )
    with pytest.raises(InvalidError, match=r"line 3: .*'Abgeholt', 'Verloren'.*--sold"):
        bought(rows)
    assert [line[1] for line in bought(rows, sold=["abgeholt"])] == ["a", "b"]


@pytest.mark.parametrize(
    ("column", "cell", "field"), [("Document", "Credit note", "status"), ("Customer", "C7", "user_id")]
)
def test_a_column_of_returns_or_of_customers_is_never_left_out(bought, column, cell, field):
    with pytest.raises(InvalidError, match=f"--map {field}={column}"):
        bought(f"order_id,sku,{column}\n1,a,{cell}\n")


def test_an_events_products_bring_their_prices_and_quantities(bought):
    event = (
        '{"user_pseudo_id": "7.1", "event_name": "purchase", "ecommerce": {"transaction_id": "T1"}, '
        '"items": [{"item_id": "a", "price": 9.5, "quantity": 2}, {"item_id": "b"}]}\n'
    )
    assert bought(event) == [("7.1", "a", "T1", 9.5, 2), ("7.1", "b", "T1", None, 1)]


def test_order_lines_are_no_catalogue(outcomes):
    with pytest.raises(InvalidError, match="orders, not a catalogue"):
        outcomes("items", "InvoiceNo,StockCode,Description\n101,a,LAMP\n")
