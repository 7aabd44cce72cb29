"""A market in the widget, and an item's variants and markets in the console."""

import pytest
from playwright.sync_api import expect

from tests.support.events import item, placement, rated
from tests.web.looking import HOSTILE, assert_accessible, assert_only_text, enter, names, widget

DOMAIN = """
currency = "GBP"
shown = ["price"]
[markets.de]
language = "de"
currency = "EUR"
[relations.category]
[aspects.quality]
"""
SIZES = [
    {"id": "41", "sku": "TEE-S", "size": "S", "price": 20, "available": False},
    {"id": "42", "sku": "TEE-M", "size": HOSTILE, "price": 24},
]


@pytest.fixture
def site(start_site, _other_origin):
    site = start_site(DOMAIN, origins=_other_origin.url)
    site.send(
        item("tee", label="Tee", variants=SIZES, markets={"de": {"label": "Hemd", "price": 30}}),
        item("cap", label="Cap", price=9),
        {"event": "market_entry", "id": "hut", "market": "de", "label": "Hut", "price": 12},
        *rated("hut", "quality", 6),
        placement("start", market="de"),
    )
    return site


@pytest.mark.parametrize("attributes", [{"market": "de"}, {"placement": "start"}])
def test_the_widget_keeps_to_its_market_in_every_request(page, site, _other_origin, attributes):
    _other_origin.whyso = site.url
    page.goto(_other_origin.publish(widget(**attributes)))
    assert sorted(names(page)) == ["Hemd", "Hut"]
    expect(page.locator("[data-item=tee] .price")).to_have_text("€30")
    with page.expect_response("**/v1/explanations") as full:
        page.locator("[data-item=hut] .more").click()
    assert full.value.json()["missing"] == []


def test_an_items_page_shows_its_variants_and_markets(page, site):
    enter(page, site, "item", id="TEE-M")
    rows = page.locator(".offers li")
    expect(rows).to_have_count(4)
    expect(rows.nth(1)).to_contain_text("£20 Unavailable")
    expect(rows.nth(3)).to_have_text("de · Hemd€30 Available")
    assert_only_text(page)
    assert_accessible(page)
