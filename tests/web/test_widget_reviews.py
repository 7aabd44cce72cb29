"""<whyso-reviews> on a page of another origin."""

import pytest
from playwright.sync_api import expect

from tests.support.events import item, rated, review
from tests.web.looking import assert_accessible


@pytest.fixture(scope="module", autouse=True)
def _neighbours(demo):
    demo.send(
        *(item(name, label=name, brand="Reviewton") for name in ("Dingy", "Bright", "Unknown")),
        *rated("Dingy", "warmth", 9),
        *rated("Dingy", "comfort", 0, 8),
        *rated("Bright", "comfort", 9),
        review("dingy-good", "Dingy", text="The comfort is really wonderful."),
        review("dingy-bad", "Dingy", text="The comfort is poor and awful."),
    )


def test_it_shows_the_case_with_quotes_from_both_sides_and_leads_to_better_items(any_page, shop, demo):
    any_page.goto(shop.publish('<whyso-reviews item="Dingy" item-url="/p/{id}"></whyso-reviews>'))
    expect(any_page.get_by_text(demo.get("cases", item_id="Dingy", detail="full")["summary"])).to_be_visible()
    row = any_page.locator(".topic", has_text="Comfort")
    expect(row.locator("summary")).to_contain_text("1 positive, 9 negative")
    row.locator("summary").click()
    expect(row.locator("q")).to_contain_text(["really wonderful", "poor and awful"])

    any_page.get_by_role("button", name="Find one that does better").click()
    expect(row.get_by_role("link")).to_have_text(["Bright"])
    expect(row.get_by_role("link")).to_have_attribute("href", f"{shop.url}/p/Bright")
    assert_accessible(any_page)


def test_it_explains_its_signs_and_offers_a_better_item_only_if_there_is_one(page, shop):
    page.goto(shop.publish('<whyso-reviews item="Dingy" filter="category:Boots"></whyso-reviews>'))
    expect(page.locator(".key > span")).to_have_text(["✓Mostly praised", "−Mostly criticised"])
    with page.expect_response("**/v1/recommendations") as asked:
        page.locator(".topic", has_text="Comfort").locator("summary").click()
    assert asked.value.json()["items"] == []
    expect(page.get_by_role("button")).to_have_count(0)


def test_it_says_so_when_there_are_no_reviews_and_gives_way_when_there_is_no_item(page, shop):
    unknown, missing = (
        f'<whyso-reviews item="{name}"><p>Ours</p></whyso-reviews>' for name in ("Unknown", "-")
    )
    page.goto(shop.publish(unknown + missing))
    expect(page.locator("[state=empty]").get_by_text("No reviews yet")).to_be_visible()
    expect(page.locator("[state=error]").get_by_text("Ours")).to_be_visible()
