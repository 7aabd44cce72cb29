"""The columns of orders and logs are chosen by what their values do."""

from hashlib import sha256

import pytest

from whyso_import.stops import StopError

SHOP = {"1", "2", "MUG", "JUG", "RUG"}


@pytest.fixture
def read(events):
    def read(content, field, catalogue=SHOP, **options):
        return [
            getattr(click, field) for click in events("clicks", content, "products", catalogue, **options)
        ]

    return read


@pytest.fixture
def advice(read):
    """The --map options that a stop advises."""

    def advise(content):
        with pytest.raises(StopError) as stop:
            read(content, "item_id")
        return [pair for doubt in stop.value.doubts for pair in doubt.answer["map"]]

    return advise


@pytest.mark.parametrize("catalogue", [SHOP, None])
def test_a_column_that_numbers_the_lines_of_each_order_is_no_item(read, catalogue):
    table = "Order No,Item #,SKU\n7,1,MUG\n8,1,RUG\n7,2,JUG\n"
    assert read(table, "item_id", catalogue) == ["MUG", "RUG", "JUG"]


def test_items_may_have_small_numbers(read):
    assert read("order_id,item_id,sku\n7,2,x\n8,1,y\n8,2,x\n", "item_id") == ["2", "1", "2"]
    assert read("order_id,item_id\n7,1\n7,2\n", "item_id") == ["1", "2"]


def test_a_column_that_joins_the_catalogue_by_chance_yields_to_one_that_does_throughout(read):
    assert read("user_id,Item ID,SKU\nu,2,MUG\nu,3,JUG\nu,4,RUG\n", "item_id") == ["MUG", "JUG", "RUG"]


def test_an_unread_column_that_joins_the_catalogue_is_advised(advice):
    assert advice("user_id,Product ID,Shelf mark\nu,9001,MUG\n") == [("item_id", "Shelf mark")]


def test_the_order_is_the_column_that_groups_lines(read, advice):
    assert read("Order ID,Invoice No,user,sku\n1,A,u,MUG\n2,A,u,JUG\n", "order_id") == ["A", "A"]
    assert read("Transaction ID,Order Number,user,sku\n1,A,u,MUG\n", "order_id") == ["A"]
    assert advice("Transaction ID,Bill No,user,sku\n1,A,u,MUG\n2,A,u,JUG\n") == [("order_id", "Bill No")]


def test_any_id_that_groups_lines_is_advised_as_the_order_and_any_count_as_the_quantity(advice):
    table = "store_id,increment_id,date,user,sku,qty\n1,A,2026-03-14,u,MUG,1\n1,A,2026-03-14,u,JUG,1\n"
    assert advice(table) == [("order_id", "increment_id")]
    assert advice("order_id,sku,Units Sold\n1,MUG,3\n") == [("quantity", "Units Sold")]


def test_a_number_that_several_buyers_share_groups_no_order(read):
    assert read("Order ID,Order Number,user,sku\nA,1,u,MUG\nB,1,v,JUG\n", "order_id") == ["A", "B"]


@pytest.mark.parametrize("header", ["Item Cost,Amount", "Each,Price", "Price,Total"])
def test_the_price_is_what_the_quantity_multiplies_into_the_total(read, header):
    assert read(f"order_id,sku,qty,{header}\n1,MUG,3,4.50,13.50\n1,JUG,1,9,9\n", "price") == [4.5, 9]


def test_a_price_that_rises_with_the_quantity_is_a_lines_total(read, advice):
    table = "order_id,sku,qty,Price\n1,MUG,3,12\n2,MUG,1,4\n"
    assert advice(table) == [("line_total", "Price")]
    assert read(table, "price", map=[("line_total", "Price")]) == [4, 4]
    assert read(table, "price", map=[("price", "Price")]) == [12, 4]


def test_amazons_price_is_that_of_the_line(read):
    assert read("amazon-order-id\tsku\tquantity\titem-price\n302-1\tMUG\t3\t36.00\n", "price") == [12]


@pytest.mark.parametrize(
    ("columns", "rows", "field"),
    [
        ("Item Cost", ["12.50", "3"], "price"),
        ("Betrag", ['"12,50"', '"3,00"'], "line_total"),
        ("X", ["£12", "£3"], "price"),
        ("Sale Date,Shipped On", ["Mar-14-25,Mar-15-25"] * 2, "timestamp"),
        ("Customer User ID", ["81", "81"], "user_id"),
        ("Billing Name", ["Ann Lee", "Ann Lee", "Bo Ek"], "buyer"),
        ("Qty Refunded", ["0", "1"], "returned_quantity"),
        ("Quantity (- Refund)", ["2", "0"], "kept_quantity"),
    ],
)
def test_an_essential_field_of_orders_is_never_left_unread(advice, columns, rows, field):
    lines = (
        f"{n // 2},{sku},2,{row}\n"
        for n, (sku, row) in enumerate(zip(("MUG", "JUG", "RUG"), rows, strict=False))
    )
    assert advice(f"order_id,sku,qty,{columns}\n{''.join(lines)}") == [(field, columns.partition(",")[0])]


def test_what_differs_within_an_order_is_no_customer(advice):
    table = "order_id,sku,Client Ref,Custom Label,Buyer Username\n1,MUG,a,x,ann\n1,JUG,b,,ann\n"
    assert advice(table) == [("user_id", "Buyer Username")]


def test_an_orders_own_total_and_postage_are_no_price(read):
    table = "order_id,sku,qty,Order Total,Postage\n1,MUG,1,19.50,4.50\n1,JUG,1,19.50,\n"
    assert read(table, "price") == [None, None]


def test_a_column_of_email_addresses_names_the_buyer_unless_it_is_the_sellers(read):
    table = "order_id,sku,Seller,Mail (Billing)\n1,MUG,shop@example.com,Ann@example.com\n"
    assert read(table, "user_id") == [f"email:{sha256(b'ann@example.com').hexdigest()}"]


def test_an_id_that_strangers_share_is_no_user(read, advice):
    log = "session_id,device_id,item_id\n-1,d1,MUG\n-1,d2,JUG\n7,d2,RUG\n"
    assert read(log, "user_id", map=advice(log)) == ["d1", "d2", "7"]
    assert advice("user_id,Cookie,item_id\n0,c1,MUG\n0,c2,JUG\n") == [
        ("user_id", "user_id"),
        ("user_id", "Cookie"),
    ]
    guests = "".join(f"{n},9999,g{n}@example.com,MUG\n" for n in range(5))
    users = read(f"order_id,customer_id,email,sku\n{guests}8,7,a@example.com,JUG\n", "user_id")
    assert len(set(users)) == 6 and users[-1] == "7"


def test_one_user_may_have_many_devices_or_the_id_0(read):
    assert set(
        read("user_id,device_id,item_id\n" + "".join(f"u,d{n},MUG\n" for n in range(9)), "user_id")
    ) == {"u"}
    assert read("user_id,item_id\n0,MUG\n1,JUG\n", "user_id") == ["0", "1"]


def test_a_cell_that_lists_known_items_is_a_line_for_each(read):
    table = (
        'order_id,SKUs,qty,price\n1,"MUG, JUG","2, 1","4.50, 9.00"\n2,"MUG,RUG",2,"30,00"\n3,"BOX,SET",1,5\n'
    )
    assert read(table, "item_id") == ["MUG", "JUG", "MUG", "RUG", "BOX,SET"]
    assert read(table, "price") == [4.5, 9, None, None, 5]


def test_the_till_that_took_an_order_is_not_its_buyer(read):
    assert read("Name,Lineitem quantity,Lineitem sku,Device ID\n#1,1,MUG,4\n", "user_id") == ["order:#1"]
