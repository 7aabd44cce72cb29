"""Searches, further pages and the kinds of list, in the widget and the console."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.support.site import eventually
from tests.web.looking import HOSTILE, assert_only_text, enter, names, visitor_of, widget


def labels(demo, **options):
    return [each["label"] for each in demo.get("recommendations", **options)["items"]]


def test_a_reported_search_counts_once_leads_on_and_shows_in_the_profile(page, shop, demo):
    page.clock.set_fixed_time(datetime.now(UTC))  # a search's id changes every ten minutes
    page.goto(shop.publish(widget(consent="true", searching=" ridge ")))
    expect(page.locator("h2")).to_have_text("For your search “ridge”")
    expect(page.locator("[data-item=ridge-boot] .because")).to_contain_text("matches the search")
    user_id = visitor_of(page)
    assert eventually(lambda: page.evaluate("1") and demo.get("profile", user_id=user_id)["contexts"], 30)
    with page.expect_response("**/v1/events*"):
        page.reload()

    page.goto(shop.publish(widget(consent="true")))
    expect(page.locator("[data-item=ridge-boot] summary").first).to_have_text(
        "Because you searched for “ridge”"
    )
    page.get_by_role("button", name="Your data").click()
    expect(page.get_by_text("Searched for “ridge”", exact=True)).to_have_count(1)


def test_a_search_that_matches_nothing_takes_no_room_however_long_it_is(page, shop):
    page.goto(shop.publish(widget(query="zq" * 500)))
    expect(page.locator("whyso-recommendations")).to_have_attribute("state", "empty")
    expect(page.locator("h2")).to_be_hidden()


def test_a_further_page_of_similar_items_opens_to_its_own_paths(page, shop, demo):
    options = {"kind": "similar", "like": "ridge-boot", "limit": 2, "offset": 2}
    page.goto(shop.publish(widget(**options)))
    assert names(page) == labels(demo, **options)
    expect(page.locator("h2")).to_have_text("Similar items")
    page.locator(".more").first.click()
    page.keyboard.press("Escape")
    page.locator(".pros summary, .cons summary, .because summary").last.click()
    expect(page.locator("details[open] li").first).to_be_visible()
    expect(page.locator(".outdated")).to_have_count(0)


def test_the_console_draws_a_search_and_asks_why_not_of_the_same_list(page, demo):
    demo.send({"event": "context", "user_id": "seeker", "query": HOSTILE})
    enter(page, demo, "user", id="seeker")
    expect(page.locator(".trail q")).to_have_text(HOSTILE)
    assert_only_text(page)
    page.get_by_label("After a search for").fill("ridge")
    page.keyboard.press("Enter")
    expect(page.locator(".node.start").filter(has_text="Search ridge")).to_be_visible()
    expect(page.locator("path.words").first).to_be_attached()
    page.get_by_label("Item name or id").fill("plain")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Its words do not match the search.")).to_be_visible()
    expect(page.get_by_label("Kind of list").locator("option[value=bestsellers]")).to_have_text("Bestsellers")
