"""A shopper's journeys through the demo's storefront."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.events import item, rated
from tests.web.looking import HOSTILE, HOSTILE_ID, assert_accessible, assert_only_text, names, visitor_of


def test_opening_an_item_changes_the_recommendations(page, demo):
    page.goto(demo.url)
    general = names(page)
    page.get_by_role("button", name="Yes, personalise").click()
    page.get_by_role("searchbox").fill("tilemaker")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_count(1)
    with page.expect_response("**/v1/events*"):
        page.locator(".tile a").click()
    expect(page.locator(".because").first).to_contain_text("The Tilemaker's House")

    page.get_by_role("link", name="Browse").click()
    expect(page.locator(".because").first).to_contain_text("Because you viewed The Tilemaker's House")
    assert names(page) != general


def test_whoever_stops_personalising_leaves_nothing_behind(page, demo):
    page.goto(f"{demo.url}/item?id=lis-02")
    with page.expect_response("**/v1/events*"):
        page.get_by_role("button", name="Yes, personalise").click()
    user_id = visitor_of(page)
    assert demo.clicked(user_id) == ["lis-02"]
    page.get_by_role("button", name="Stop, and erase").click()
    expect(page.get_by_text("Nothing you view is tracked")).to_be_visible()
    assert demo.clicked(user_id) == []
    assert page.evaluate("Object.keys(localStorage)") == ["shop-consent"]


def test_filters_narrow_the_catalogue_the_other_filters_and_the_recommendations(page, demo):
    page.goto(demo.url)
    page.get_by_label("City").select_option("Dublin")
    expect(page.locator(".tile", has_text="Dublin")).to_have_count(13)
    expect(page.locator(".tile")).to_have_count(13)
    expect(page.locator(".card", has_text="Dublin")).to_have_count(6)
    expect(page.get_by_label("Neighbourhood")).not_to_contain_text("Alfama")
    expect(page.get_by_label("City")).to_contain_text("Lisbon")

    page.get_by_role("searchbox").fill("no such hotel")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="start again").click()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("25 to 48 of")).to_be_visible()


def test_search_ignores_case_and_accents(demo):
    found = demo.http.get("/shop/items", params={"q": "PENSAO lisbon"}).json()["items"]
    assert [hotel["label"] for hotel in found] == ["Pensão do Eléctrico Amarelo"]


def publish(page, text):
    page.get_by_label("Your review").fill(text)
    page.get_by_role("button", name="Publish").click()


def test_a_review_is_credited_with_only_its_own_votes_and_a_retry_adds_none(page, demo):
    demo.send(item("reviewed", label="Reviewed"), *rated("reviewed", "breakfast", 3))
    page.goto(f"{demo.url}/item?id=reviewed")
    publish(page, "   ")
    expect(page.get_by_text("Write a few words first")).to_be_visible()

    demo.send(*rated("reviewed", "pool", 1))
    page.route("**/shop/reviews", lambda route: route.fetch() and route.abort(), times=1)
    publish(page, "The breakfast was awful.")
    page.get_by_text("It is safe to press Publish again").wait_for()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published.")).to_have_text(
        "Published. It counts as a complaint about Breakfast."
    )
    expect(page.locator(".topic q")).to_have_text("The breakfast was awful.")
    assert demo.votes("reviewed") == {"breakfast": (3, 1), "pool": (1, 0)}


@pytest.mark.parametrize("consents_later", [False, True])
def test_a_review_written_before_consent_can_be_erased_and_leaves_the_page(page, demo, consents_later):
    demo.send(item("early", label="Early Inn"))
    page.goto(f"{demo.url}/item?id=early")
    publish(page, "The breakfast was awful.")
    expect(page.locator(".topic")).to_have_count(1)
    if consents_later:
        with page.expect_response("**/shop/join"):
            page.get_by_role("button", name="Yes, personalise").click()
        page.get_by_role("button", name="Your data").click()
        expect(page.get_by_role("dialog").locator("li", has_text="was awful")).to_contain_text("Early Inn")
        page.get_by_role("button", name="Erase my data").click()
        page.get_by_role("button", name="Erase it all").click()
    else:
        page.get_by_role("button", name="Erase my reviews").click()
    expect(page.locator(".topic").or_(page.get_by_text("Published."))).to_have_count(0)
    assert demo.votes("early") == {}


def test_ticked_items_are_compared_side_by_side(page, demo):
    page.goto(f"{demo.url}/?q=alfama")
    for label in ("The Tilemaker's House", "Sardine & Lemon Inn"):
        page.get_by_label(f"Compare {label}").check()
    page.get_by_role("link", name="Compare (2)").click()
    expect(page.get_by_role("columnheader")).to_have_count(2)
    rooms = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="Rooms", exact=True))
    assert sorted(rooms.locator("summary").all_inner_texts()) == [
        "Better than the other one",
        "Lower than the other one",
    ]
    page.get_by_role("button", name="Remove Sardine").click()
    expect(page.get_by_text("on two or more items")).to_be_visible()


def test_hostile_text_stays_text(page, demo):
    page.goto(f"{demo.url}/?{urlencode({'filter': f'neighbourhood:{HOSTILE}'})}")
    expect(page.locator(".tile")).to_have_count(2)
    assert_only_text(page)
    page.locator(".tile a", has_text=HOSTILE).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    assert page.url.endswith(urlencode({"id": HOSTILE_ID}))
    expect(page.locator(".because").first).to_contain_text(HOSTILE)
    assert_only_text(page)


def test_an_unknown_item_says_what_to_do(page, demo):
    page.goto(f"{demo.url}/item?id=gone")
    expect(page.get_by_role("link", name="Browse the others")).to_be_visible()


def test_the_pages_are_accessible(any_page, demo):
    for path in ("/?filter=city:Mallory", "/item?id=plain"):
        any_page.goto(demo.url + path)
        names(any_page)
        any_page.get_by_role("checkbox").first.check()
        assert_accessible(any_page)
    any_page.goto(f"{demo.url}/compare")
    any_page.locator(".chip").first.wait_for()
    assert_accessible(any_page)
