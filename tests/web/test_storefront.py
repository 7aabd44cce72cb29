"""A shopper's journeys through the demo's storefront."""

import json
from importlib.resources import files
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.events import item, rated
from tests.web.looking import HOSTILE, HOSTILE_ID, assert_accessible, assert_only_text, names, visitor_of


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def add_to_cart(page, size):
    page.get_by_label(size, exact=True).check()
    press(page, "Add to cart")
    page.get_by_text("Added.").wait_for()


def lose_an_answer(page, path):
    """The backend takes the next such request, and its answer never comes."""
    page.route(f"**/shop/{path}*", lambda route: route.fetch() and route.abort(), times=1)


def earned(demo):
    return sum(each["revenue"] for each in demo.http.get("/shop/revenue").json()["placements"])


def test_a_search_a_purchase_and_a_refund_move_the_lists_and_the_revenue_once_each(page, demo):
    before = earned(demo)
    page.goto(demo.url)
    press(page, "Yes, personalise")
    page.get_by_role("searchbox").fill("ridge boot")
    page.keyboard.press("Enter")
    page.wait_for_url("**/browse?*")
    page.locator("[data-item=ridge-boot] h3 a").click()
    expect(page.get_by_label("9", exact=True)).to_be_disabled()
    for size in ("8", "8", "7"):
        add_to_cart(page, size)
    page.get_by_role("link", name="Cart (3)").click()
    expect(page.locator("[data-item=ridge-socks] .because")).to_contain_text("Often bought with Ridge Boot")

    lose_an_answer(page, "orders")
    press(page, "Buy now")
    page.get_by_text("That did not work").wait_for()
    press(page, "Buy now")
    expect(page.locator("#earned")).to_contain_text("today: £417")
    page.get_by_text("Paid £417").wait_for()
    lose_an_answer(page, "refunds")
    press(page, "Refund")
    page.get_by_text("That did not work").wait_for()
    press(page, "Refund")
    expect(page.locator("#earned")).to_contain_text("today: £139")
    assert earned(demo) == before + 139

    page.locator("#earned").click()
    today = page.get_by_role("table", name="Today")
    expect(today.get_by_role("row", name="Search and categories")).to_contain_text("£139")
    assert_accessible(page)
    page.goto(demo.url)
    expect(page.locator(".because").first).to_contain_text("bought Ridge Boot")


def test_a_full_cart_moves_to_the_other_market_without_what_is_not_sold_there(new_page, demo):
    page = new_page(color_scheme="dark", viewport={"width": 320, "height": 640})
    for item_id, size in (("ridge-boot", "8"), ("bothy-jumper", "M")):
        page.goto(f"{demo.url}/item?id={item_id}")
        add_to_cart(page, size)
    assert_accessible(page)
    page.goto(f"{demo.url}/cart")
    page.get_by_text("Total £238").wait_for()
    page.get_by_label("Market").select_option("de")
    expect(page.locator(".lines li")).to_contain_text(["Größe 42", "nicht erhältlich"])
    expect(page.locator(".because").first).to_contain_text("Oft zusammen mit Wanderstiefel Ridge")
    assert_accessible(page)

    page.get_by_label("Sprache").select_option("en")
    press(page, "Buy now")
    page.get_by_text("Paid €159").wait_for()
    expect(page.locator("#cart")).to_have_text("Cart (1)")


def test_a_category_narrows_to_what_is_in_stock_in_a_size_and_the_range_has_pages(page, demo):
    page.goto(demo.url)
    page.get_by_role("navigation").get_by_role("link", name="Jackets").click()
    expect(page.locator(".card")).to_have_count(6)
    page.get_by_role("link", name="M", exact=True).click()
    expect(page.locator(".card")).to_have_count(5)
    assert "Squall Jacket" not in names(page)

    page.goto(f"{demo.url}/browse?q=zzzz")
    page.get_by_text("Nothing was found").wait_for()
    page.goto(f"{demo.url}/browse")
    first = names(page)
    page.get_by_role("link", name="Next page").click()
    page.wait_for_url("**offset=12")
    assert not set(first) & set(names(page))


def test_whoever_stops_personalising_leaves_nothing_behind(page, demo):
    page.goto(f"{demo.url}/item?id=ridge-boot")
    with page.expect_response("**/v1/events*"):
        press(page, "Yes, personalise")
    user_id = visitor_of(page)
    assert demo.clicked(user_id) == ["ridge-boot"]
    with page.expect_navigation():
        page.get_by_role("button", name="Stop, and erase").click()
    expect(page.get_by_text("Nothing you view is tracked")).to_be_visible()
    assert demo.clicked(user_id) == []
    assert page.evaluate("Object.keys(localStorage)") == ["shop-consent"]


def publish(page, text, button="Publish"):
    page.get_by_label("Your review").fill(text)
    press(page, button)


def test_a_review_counts_once_whether_it_is_sent_again_or_edited_after_consent(page, demo):
    demo.send(item("reviewed", label="Reviewed"), *rated("reviewed", "comfort", 3))
    page.goto(f"{demo.url}/item?id=reviewed")
    publish(page, "   ")
    expect(page.get_by_text("Write a few words first")).to_be_visible()
    lose_an_answer(page, "reviews")
    publish(page, "The comfort is awful.")
    page.get_by_text("That did not work").wait_for()
    press(page, "Publish")
    expect(page.get_by_text("Published.")).to_have_text("Published. Counted as a complaint: Comfort.")
    expect(page.locator(".topic")).to_contain_text("3 positive, 1 negative")

    with page.expect_response("**/shop/join"):
        press(page, "Yes, personalise")
    page.reload()
    expect(page.get_by_label("Your review")).to_have_value("The comfort is awful.")
    publish(page, "The grip is superb.", "Update")
    page.get_by_text("Counted as praise: Grip.").wait_for()
    assert demo.votes("reviewed") == {"comfort": (3, 0), "grip": (1, 0)}


@pytest.mark.parametrize("consents_later", [False, True])
def test_a_review_written_before_consent_can_be_erased_and_leaves_the_page(page, demo, consents_later):
    demo.send(item("early", label="Early"))
    page.goto(f"{demo.url}/item?id=early")
    publish(page, "The comfort is awful.")
    expect(page.locator(".topic")).to_have_count(1)
    if consents_later:
        with page.expect_response("**/shop/join"):
            press(page, "Yes, personalise")
        press(page, "Your data")
        press(page, "Erase my data")
        press(page, "Erase it all")
    else:
        page.get_by_role("button", name="Erase my purchase history and reviews").click()
    page.get_by_text("No reviews yet").wait_for()
    expect(page.get_by_text("Published.")).to_have_count(0)
    assert demo.votes("early") == {}


def test_hostile_text_stays_text(page, demo):
    page.goto(f"{demo.url}/browse?{urlencode({'q': HOSTILE})}")
    page.locator(f"[data-item={json.dumps(HOSTILE_ID)}] h3 a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    assert page.url.endswith(urlencode({"id": HOSTILE_ID}).replace("+", "%20"))
    expect(page.locator(".because").first).to_contain_text(HOSTILE)
    assert_only_text(page)


def test_an_unknown_item_says_what_to_do(page, demo):
    page.goto(f"{demo.url}/item?id=gone")
    expect(page.get_by_role("link", name="See the whole range")).to_be_visible()


def test_both_languages_have_the_same_strings():
    strings = json.loads((files("whyso_demo") / "storefront/shop/strings.json").read_bytes())
    assert strings["de"].keys() == strings["en"].keys()
