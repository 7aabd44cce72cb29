import json

import pytest

from whyso.errors import InvalidError
from whyso.events import DeleteReview, codec
from whyso.model.offers import as_offered
from whyso.model.products import removal_of
from whyso_import.outcomes import Accepted, Rejected, Skipped


def items_of(outcomes):
    return {row.event.id: as_offered(row.event.attributes) for row in outcomes if isinstance(row, Accepted)}


def removals_of(outcomes):
    return [row.removal for row in outcomes if isinstance(row, Skipped) and row.removal]


def test_a_shopify_product_costs_what_its_cheapest_available_variant_does(outcomes, exports):
    boot = items_of(outcomes("items", exports / "shopify.csv", "products"))["trail-boot"]
    assert (boot["label"], boot["price"], boot["available"]) == ("Trail Boot", 99, True)
    assert (boot["brand"], boot["category"], boot["tags"]) == ("Fellside", "Boots", ["hiking", "waterproof"])
    assert boot["aliases"] == ["00140", "00142", "00144"]
    assert [(each["sku"], each["size"]) for each in boot["variants"]] == [
        ("00140", "40"),
        ("00142", "42"),
        ("00144", "44"),
    ]


def test_shopify_stock_that_is_untracked_or_oversold_is_available(outcomes, exports):
    items = items_of(outcomes("items", exports / "shopify.csv", "products"))
    assert {id_ for id_, item in items.items() if not item["available"]} == {"wool-sock"}
    assert (items["wool-sock"]["brand"], items["wool-sock"]["category"]) == ("Hale, Inc.", "Socks, Tights")


def test_variants_join_their_product_in_a_sorted_sheet(events):
    rows = "Handle,Title,Variant Price\na,,5\nb,B,7\na,A,9\n"
    assert [(e.id, e.attributes) for e in events("items", rows)] == [
        ("a", {"label": "A", "price": 5}),
        ("b", {"label": "B", "price": 7}),
    ]


def test_woocommerce_variations_fold_into_their_product(outcomes, exports):
    items = items_of(outcomes("items", exports / "woocommerce.csv", "products"))
    assert {id_: (item["price"], item["available"]) for id_, item in items.items()} == {
        "11": (18, True), "14": (8, False), "15": (16, True),
    }  # fmt: skip
    assert items["11"]["aliases"] == ["tee", "12", "tee-blue", "13", "tee-red"]
    assert [(each["id"], each["sku"]) for each in items["11"]["variants"]] == [
        ("12", "tee-blue"),
        ("13", "tee-red"),
    ]
    assert items["11"]["category"] == ["Clothing", "Clothing > Shirts", "Gifts"]
    assert (items["11"]["image"], items["14"]["category"]) == ("https://cdn.example/a.jpg", ["Pots, Pans"])


def test_unpublished_products_are_taken_back(outcomes, exports):
    assert removals_of(outcomes("items", exports / "shopify.csv")) == [
        removal_of("next-season"),
        removal_of("staff-only"),
    ]
    assert removals_of(outcomes("items", exports / "woocommerce.csv")) == [
        removal_of("16"),
        removal_of("17"),
    ]


def test_an_unknown_status_publishes_nothing(outcomes):
    assert "--published" in outcomes("items", "id,name,status\na,A,active\nb,B,embargo\n")[1].detail
    reviews = "item_id,text,status\na,Good,Freigegeben\na,Bad,Gesperrt\n"
    with pytest.raises(InvalidError, match=r"line 2: status is 'Freigegeben'.*--published"):
        outcomes("reviews", reviews)
    assert list(map(type, outcomes("reviews", reviews, published=["freigegeben"]))) == [Accepted, Skipped]


def test_an_unticked_review_is_unpublished(outcomes):
    assert list(map(type, outcomes("reviews", "item_id,text,Approved\na,Good,yes\na,Bad,\n"))) == [
        Accepted,
        Skipped,
    ]


def test_a_url_template_escapes_ids_and_keeps_given_addresses(events):
    rows = "id,name,slug,url\nAC/DC,A,a b,\nb,B,b,https://shop.example/own\n"
    items = events("items", rows, url_template="https://shop.example/{slug}?p={id}")
    assert [item.attributes["url"] for item in items] == [
        "https://shop.example/a%20b?p=AC%2FDC",
        "https://shop.example/own",
    ]


def test_review_apps_give_only_published_reviews_of_products(outcomes, exports):
    good, bad, spam, shop = outcomes("reviews", exports / "judgeme.csv")
    assert (good.event.item_id, good.event.title, bad.event.rating) == ("trail-boot", "Dry feet", 2)
    assert isinstance(spam.removal, DeleteReview) and "shop" in shop.why
    published, pending, site = outcomes("reviews", exports / "yotpo.csv")
    assert (published.event.review_id, published.event.text) == ("501", "Lovely and warm.")
    assert pending.removal == DeleteReview("502") and "shop" in site.why


def test_a_review_names_its_item_by_whichever_id_the_catalogue_knows(outcomes, exports):
    by_handle = outcomes("reviews", exports / "judgeme.csv", catalogue={"trail-boot"})[0].event
    by_number = outcomes("reviews", exports / "judgeme.csv", catalogue={"8100000000001"})[0].event
    assert (by_handle.item_id, by_number.item_id) == ("trail-boot", "8100000000001")
    assert by_handle.review_id == by_number.review_id


def test_no_event_depends_on_a_reviewers_name_or_email(outcomes, events, exports):
    export = (exports / "judgeme.csv").read_text()
    others = export.replace("Reviewer ", "Buyer ").replace("@example.com", "@example.org")
    assert outcomes("reviews", export) == outcomes("reviews", others)
    (review,) = events("reviews", "item_id,user_id,text\na,one@example.com,Good\n")
    assert b"example" not in codec.encode(review)
    with pytest.raises(InvalidError, match="never stored"):
        outcomes("reviews", export, map=[("user_id", "reviewer_name")])


def test_derived_ids_survive_reordering_and_another_format(events):
    table = "item_id,text,date\na,Great!,31.01.2024\nb,Poor,31.01.2024\na,Great!,31.01.2024\n"
    lines = "".join(
        f'{{"item_id": "{item}", "text": "{text}", "timestamp": "2024-01-31"}}\n'
        for item, text in [("b", "Poor "), ("a", "Great!"), ("a", "Great!")]
    )
    ids = {review.review_id for review in events("reviews", table)}
    assert len(ids) == 3 and ids == {review.review_id for review in events("reviews", lines)}


def test_aspect_ratings_may_have_a_column_each(events):
    (review,) = events("reviews", "item_id,Wifi rating,aspect_ratings.pool,Check-in stars\na,2,5,\n")
    assert review.aspect_ratings == {"pool": 5, "wifi": 2}


def test_the_anonymous_id_stands_in_and_impressions_are_skipped(outcomes, exports):
    impression, *clicks = outcomes("clicks", exports / "clicks.csv")
    assert impression.why == "not a click ('Product List Viewed')"
    assert [(row.event.user_id, row.event.item_id, row.event.action) for row in clicks] == [
        ("a-17", "00142", "view"),
        ("42", "ridge-boot", "view"),
        ("42", "RB-1", "cart"),
        ("42", "gift-card", "purchase"),
    ]


def test_nested_events_are_read_like_columns(events):
    line = '{"userId": null, "anonymousId": "x", "event": "Product Added", "properties": {"product_id": 7}}'
    (click,) = events("clicks", line)
    assert (click.user_id, click.item_id, click.action) == ("x", "7", "cart")


def test_an_unknown_action_is_rejected_until_it_is_declared(outcomes):
    rows = "user_id,item_id,action\nu,a,wishlisted_it\nu,a,booked_it\nNULL,a,view\n"
    assert list(map(type, outcomes("clicks", rows))) == [Skipped, Rejected, Rejected]
    assert outcomes("clicks", rows, action=[("booked it", "purchase")])[1].event.action == "purchase"


def test_the_apostrophe_that_guards_against_formulas_is_no_part_of_a_cell(outcomes):
    woocommerce = "ID,Name,Published,Regular price\n1,'+Size Tee,1,9\n2,Draft,'-1,9\n"
    tee, draft = outcomes("items", woocommerce)
    assert (tee.event.attributes["label"], draft.removal) == ("+Size Tee", removal_of("2"))


@pytest.mark.parametrize("oversold", ["-2", "'-2", "(2)", "2-"])
def test_stock_below_zero_is_no_stock(events, oversold):
    (item,) = events("items", f"Handle,Title,Vendor,Variant Inventory Qty\na,A,V,{oversold}\n")
    assert item.attributes["available"] is False


def test_a_shopify_metafield_goes_by_its_title(events):
    (item,) = events("items", "Handle,Title,Fabric (product.metafields.shopify.fabric)\na,A,wool\n")
    assert item.attributes["fabric"] == "wool"


def test_shopifys_json_is_read_like_its_csv(outcomes):
    def product(handle, *variants, published_at="2024-01-31"):
        return {
            "id": len(handle), "handle": handle, "title": "Boot", "vendor": "Fellside",
            "product_type": "Boots", "tags": "hiking, sale", "published_at": published_at,
            "options": [{"name": "Size"}], "images": [{"src": "https://cdn.example/a.jpg"}],
            "variants": variants,
        }  # fmt: skip

    tracked = {"inventory_management": "shopify", "inventory_policy": "deny"}
    products = [
        product(
            "boot",
            tracked | {"id": 40, "sku": "040", "option1": "S", "price": "89.00", "inventory_quantity": 0},
            tracked | {"id": 42, "sku": "042", "option1": "M", "price": "99.50", "inventory_quantity": 2},
        ),
        product("sold-out", {"id": 50, "price": "5.00", "available": False}),
        product("draft", {"id": 60, "price": "5.00"}, published_at=None),
    ]
    found = outcomes("items", json.dumps({"products": products}), "products")
    boot, sold_out = items_of(found).values()
    assert (boot["price"], boot["available"], sold_out["available"]) == (99.5, True, False)
    assert (boot["brand"], boot["tags"], boot["size"]) == ("Fellside", ["hiking", "sale"], ["M"])
    assert (boot["aliases"], boot["image"]) == (["040", "40", "4", "042", "42"], "https://cdn.example/a.jpg")
    assert removals_of(found) == [removal_of("draft")]


def test_a_review_finds_its_product_by_the_handle_in_its_address(events):
    rows = "Review Content,Product ID,Product URL\nWarm,81004,https://shop.example/products/caf%C3%A9?v=1\n"
    assert events("reviews", rows, catalogue={"café"})[0].item_id == "café"
    assert events("reviews", rows, catalogue={"81004", "café"})[0].item_id == "81004"


@pytest.mark.parametrize(
    "log",
    [
        '{"userId": "u", "event": "Order Completed", "properties": {"products": [{"product_id": "a"}, '
        '{"product_id": 9, "sku": "b"}]}}\n{"userId": "u", "type": "identify"}\n'
        '{"userId": "u", "event": "Product List Viewed", "properties": {"products": ["a", "b"]}}',
        'user_id,event_name,items\nu,purchase,"[{""item_id"": ""a""}, {""item_id"": ""b""}]"\n'
        'u,select_item,3\nu,view_item_list,"[""a"", ""b""]"\n',
    ],
)
def test_an_order_is_a_purchase_of_each_product_and_events_without_one_are_skipped(outcomes, log):
    *bought, itemless, impression = outcomes("clicks", log, catalogue={"a", "b"})
    assert [(row.event.item_id, row.event.action) for row in bought] == [("a", "purchase"), ("b", "purchase")]
    assert "without an item" in itemless.why and isinstance(impression, Skipped)


def test_a_type_column_holds_actions_only_if_its_words_are_actions(outcomes, events):
    impression, cart = outcomes("clicks", "user_id,item_id,type\nu,a,impression\nu,a,cart\n")
    assert (impression.why, cart.event.action) == ("not a click ('impression')", "cart")
    assert events("clicks", "user_id,item_id,type\nu,a,hostel\n")[0].action == "view"


def test_spaces_around_a_linked_value_are_dropped_in_json_as_in_a_table(events):
    record = '{"id": "a", "city": " Cork", "amenities": ["pool ", "bar"]}'
    assert events("items", record) == events("items", "id,city,amenities\na, Cork,pool |bar\n")
