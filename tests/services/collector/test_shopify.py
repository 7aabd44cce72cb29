"""Shopify's webhooks, alone and beside its exports."""

import json

import pytest

from tests.services.collector.stores import (
    VISITOR,
    at,
    bought,
    choose,
    deliver,
    earned,
    on_offer,
    soon,
    stored,
)
from tests.support.counts import viewers
from tests.support.events import click, item
from whyso.events.anonymous import id_of_email

NUMBER = 2**62 + 1
ORDER = 5_500_000_000_001
EMAIL = "Ann@example.com"
LINE = {"id": 61, "product_id": NUMBER, "variant_id": 2, "sku": "MUG-1", "quantity": 3, "price": "10.00"}
REFUND = {"id": 91, "order_id": ORDER, "refund_line_items": [{"quantity": 1, "line_item": LINE}]}


def product(second, stock=3, **fields):
    variant = {
        "id": 2,
        "sku": "MUG-1",
        "price": "10.00",
        "inventory_policy": "deny",
        "inventory_quantity": stock,
    }
    return {
        "id": NUMBER,
        "handle": "mug",
        "title": "Mug",
        "updated_at": at(second),
        "variants": [variant],
    } | fields


def order(second=0, **fields):
    return {
        "id": ORDER,
        "name": "#1001",
        "created_at": soon(),
        "updated_at": at(second),
        "financial_status": "paid",
        "email": EMAIL,
        "customer": {"id": 77},
        "note_attributes": [{"name": "__whyso_user", "value": VISITOR}],
        "line_items": [LINE | {"discount_allocations": [{"amount": "3.00"}]}, {"title": "Tip", "price": "2"}],
    } | fields


def send(site, topic, *bodies, **options):
    for body in bodies:
        answer = deliver(site, "shopify", topic, body, **options)
        assert answer.status_code == 200, answer.text


def load(site, tmp_path, kind, text, name="export.csv"):
    (tmp_path / name).write_text(text)
    run = site.run("import", kind, tmp_path / name)
    assert run.returncode == 0, run.stdout + run.stderr
    site.settle()


def load_order(site, tmp_path, status, refunded=0):
    header = (
        "Name,Email,Financial Status,Discount Amount,Created at,Lineitem quantity,Lineitem price,Lineitem sku"
    )
    row = f"#1001,{EMAIL},{status},3.00,{soon()},3,10.00,MUG-1,{refunded},{ORDER}"
    load(site, tmp_path, "clicks", f"{header},Refunded Amount,Id\n{row}\n")


@pytest.fixture
def mug_shop(store):
    send(store, "products/create", product(0))
    choose(store, "mug")
    return store


def test_a_product_becomes_the_item_that_an_import_makes_of_it(store, tmp_path):
    counted = {"inventory_management": "shopify", "inventory_policy": "deny"}
    variants = [
        {"id": 2, "sku": "TEE-S", "price": "20.00", "option1": "S", "inventory_quantity": 0} | counted,
        {"id": 3, "sku": "TEE-M", "price": "24.50", "option1": "M", "inventory_quantity": 4} | counted,
    ]
    tee = product(0, handle="tee", title="Tee &amp; more", vendor="Acme", product_type="Clothes > Tops")
    tee |= {"variants": variants, "options": [{"name": "Size"}], "tags": "soft, new", "created_at": at(0)}
    tee |= {"body_html": "<p>Of <b>cotton</b>.</p>", "images": [{"src": "https://shop.example/tee.jpg"}]}
    send(store, "products/create", tee)
    by_webhook = stored(store, "tee")
    assert on_offer(store, filter="size:M") == {"tee": 24.5} and on_offer(store, filter="size:S") == {}

    load(store, tmp_path, "items", json.dumps({"products": [tee]}), "products.json")
    imported = stored(store, "tee")
    assert by_webhook.pop("url") == "/products/tee"
    assert sorted(by_webhook.pop("aliases")) == sorted(imported.pop("aliases"))
    assert by_webhook == {name: imported[name] for name in by_webhook}


def test_copies_and_late_retries_of_a_product_change_nothing(store):
    send(store, "products/update", product(1), product(2, stock=1), product(2, stock=0))
    send(store, "products/update", product(1), product(2, stock=1))
    assert on_offer(store) == {}
    send(store, "products/update", product(3))
    store.send({"event": "update_item", "id": "mug", "price": 8})
    send(store, "products/update", product(3))
    assert on_offer(store) == {"mug": 8}
    send(store, "products/delete", {"id": NUMBER})
    send(store, "products/update", product(4))
    assert store.get("status")["items"] == 0


def test_a_count_of_zero_is_sold_out_only_where_stock_is_tracked(store, tmp_path):
    header = "Handle,Title,Variant SKU,Variant Price,Variant Inventory Tracker,Variant Inventory Qty"
    load(store, tmp_path, "items", f"{header}\nmug,Mug,MUG-1,10,shopify,1\ncard,Card,CARD,5,,0\n")
    for number, handle in enumerate(["mug", "card", "unheard-of"], 1):
        variant = {"id": 10 + number, "price": "7", "inventory_quantity": 0}
        send(store, "products/update", product(1, id=number, handle=handle, variants=[variant]))
    assert on_offer(store).keys() == {"card", "unheard-of"}


@pytest.mark.parametrize("unpublished", [{"status": "draft"}, {"status": "unlisted"}, {"published_at": None}])
def test_an_unpublished_product_goes_and_is_still_tracked_on_its_return(store, unpublished):
    send(store, "products/update", product(1), product(2, **unpublished))
    assert stored(store, "mug") is None
    send(store, "products/update", product(3, stock=0))
    assert stored(store, "mug")["available"] is False


def test_variants_beyond_those_that_a_webhook_describes_stay(store):
    store.send(item("mug", variants=[{"id": "MUG-1", "price": 9}, {"id": "MUG-2", "price": 12}]))
    send(store, "products/update", product(1, variant_gids=[{}, {}]))
    assert [each["price"] for each in stored(store, "mug")["variants"]] == [10, 12]
    send(store, "products/update", product(2, variant_gids=[{}]))
    assert "variants" not in stored(store, "mug")


def test_an_item_keeps_what_a_webhook_does_not_speak_of(store):
    store.send(
        item(
            "mug",
            margin=0.4,
            brand="Old",
            aliases=["ean-1"],
            hidden=True,
            url="https://a.example/products/mug",
        )
    )
    send(store, "products/update", product(1))
    mug = stored(store, "mug")
    assert (mug["margin"], mug["hidden"], mug["url"]) == (0.4, True, "https://a.example/products/mug")
    assert "ean-1" in mug["aliases"] and "brand" not in mug


def test_an_edited_handle_moves_the_item_with_its_clicks_and_its_markets(store):
    send(store, "products/update", product(1))
    send(store, "products/update", product(1, id=5, handle="becher", title="Becher"), market="de")
    store.send(click("ann", "mug"))
    send(store, "products/update", product(2, handle="cup"))
    assert (stored(store, "mug"), stored(store, "cup")["url"]) == (None, "/products/cup")
    assert store.recommended("ann") == [] and store.recommended("bob") == ["cup"]
    send(store, "products/update", product(2, id=5, handle="becher", title="Tasse"), market="de")
    assert stored(store, "cup")["markets"]["de"]["label"] == "Tasse"
    send(store, "products/delete", {"id": 5}, market="de")
    assert "markets" not in stored(store, "cup") and store.get("status")["items"] == 1


def test_a_late_deletion_spares_the_product_that_has_taken_its_handle(store):
    send(store, "products/update", product(1), product(2, id=9, title="New mug"))
    send(store, "products/delete", {"id": NUMBER})
    assert stored(store, "mug")["label"] == "New mug"


def test_an_item_that_was_imported_under_its_number_keeps_that_id(store):
    store.send(item(str(NUMBER)))
    send(store, "products/update", product(1), product(2, handle="cup"))
    assert on_offer(store) == {str(NUMBER): 10}


def test_an_order_counts_once_between_its_webhooks_and_an_export(mug_shop, tmp_path):
    send(mug_shop, "refunds/create", REFUND)  # before its order
    send(mug_shop, "orders/create", order(), order())
    assert earned(mug_shop) == (1, 18)
    send(mug_shop, "orders/updated", order(1, refunds=[REFUND]))
    send(mug_shop, "refunds/create", REFUND)
    load_order(mug_shop, tmp_path, "partially_refunded", refunded=9)
    assert earned(mug_shop) == (1, 18)
    assert (bought(mug_shop, "77"), mug_shop.get("status")["changed_buyers"]["orders"]) == (["MUG-1"], 0)


def test_a_refund_reaches_an_order_that_only_an_export_gave(mug_shop, tmp_path):
    choose(mug_shop, "mug", id_of_email(EMAIL))
    load_order(mug_shop, tmp_path, "paid")
    send(mug_shop, "refunds/create", REFUND)
    assert earned(mug_shop) == (1, 18)


def test_an_order_takes_the_place_of_the_purchases_that_release_0_2_imported(mug_shop):
    """That release sent these clicks, and its stores are converted to the same records."""
    buyer = id_of_email(EMAIL)
    choose(mug_shop, "mug", buyer)
    mug_shop.send(click(buyer, "MUG-1", action="purchase", order_id="#1001", price=10, quantity=3))
    assert earned(mug_shop) == (1, 30)
    send(mug_shop, "orders/updated", order())
    assert (earned(mug_shop), bought(mug_shop, buyer), bought(mug_shop, "77")) == ((1, 27), [], ["MUG-1"])


def test_money_without_lines_is_refunded_but_shipping_is_not(mug_shop):
    send(mug_shop, "orders/create", order())
    for number, (kind, revenue) in enumerate([("shipping_refund", 27), ("refund_discrepancy", 23)], 1):
        adjusted = {
            "order_adjustments": [{"kind": kind, "amount": "-4.00"}],
            "transactions": [{"amount": "800"}],
        }
        send(mug_shop, "refunds/create", {"id": number, "order_id": ORDER} | adjusted)
        assert earned(mug_shop) == (1, revenue)


def test_an_unpaid_order_earns_and_teaches_only_once_it_is_paid(mug_shop, redis, tmp_path):
    before = viewers(redis, "mug")
    send(mug_shop, "orders/create", order(financial_status="pending"))
    load_order(mug_shop, tmp_path, "pending")
    assert (earned(mug_shop), bought(mug_shop, "77"), viewers(redis, "mug")) == ((0, 0), [], before)
    load_order(mug_shop, tmp_path, "paid")
    send(mug_shop, "orders/create", order(financial_status="pending"))
    assert (earned(mug_shop), bought(mug_shop, "77"), viewers(redis, "mug")) == (
        (1, 27),
        ["MUG-1"],
        [before[0] + 1],
    )


def test_a_cancelled_order_stays_so_after_a_late_retry(mug_shop):
    send(mug_shop, "orders/create", order())
    send(mug_shop, "orders/cancelled", order(1, cancelled_at=at(1)))
    send(mug_shop, "orders/create", order())
    assert earned(mug_shop) == (0, 0)


def test_a_test_order_earns_nothing_even_when_an_export_lists_it(mug_shop, tmp_path):
    send(mug_shop, "orders/create", order(test=True))
    load_order(mug_shop, tmp_path, "paid")
    assert (earned(mug_shop), bought(mug_shop, "77")) == ((0, 0), [])


def test_a_test_notification_leaves_nothing_behind(mug_shop):
    sample = {"headers": {"X-Shopify-Test": "true"}}
    send(mug_shop, "products/create", product(0, id=1, handle="example"), **sample)
    send(mug_shop, "orders/create", order(9, test=True, financial_status="voided"), **sample)
    send(mug_shop, "orders/create", order())
    assert (earned(mug_shop), mug_shop.get("status")["items"]) == ((1, 27), 1)


def test_a_cart_can_name_only_an_anonymous_visitor(mug_shop):
    choose(mug_shop, "mug", "bob")
    for number, value in enumerate(["bob", "anon:", "anon:" + "x" * 300, {"id": VISITOR}, None], 1):
        attributes = [{"name": "__whyso_user", "value": value}, {"name": "visitor_id", "value": VISITOR}]
        send(mug_shop, "orders/create", order(id=number, name=f"#{number}", note_attributes=attributes))
    assert (earned(mug_shop), len(bought(mug_shop, "77"))) == ((0, 0), 5)


@pytest.mark.parametrize(
    "named",
    [
        {"customer": {"id": 77}},
        {"customer": {"email": EMAIL.lower()}},
        {"customer": {}, "orders_to_redact": [ORDER]},
    ],
)
def test_a_redaction_takes_the_buyer_out_of_the_order_for_good(mug_shop, named):
    placed = order(created_at=at(0))
    send(mug_shop, "orders/create", placed)
    assert bought(mug_shop, "77") == ["MUG-1"]
    send(mug_shop, "customers/redact", named)
    send(mug_shop, "orders/create", placed)
    assert bought(mug_shop, "77") == [] and not mug_shop.redis.keys("whyso:ordered:*")


def test_a_signed_body_cannot_delete_or_erase_under_another_topic(mug_shop):
    send(mug_shop, "orders/create", order())
    for topic, body in (("products/delete", product(0)), ("customers/redact", order())):
        assert deliver(mug_shop, "shopify", topic, body).status_code == 422
    assert bought(mug_shop, "77") == ["MUG-1"] and stored(mug_shop, "mug")
