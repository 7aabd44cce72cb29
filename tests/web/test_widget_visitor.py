"""The widget on a page of another origin: consent, tracking, feedback and erasure."""

import json

import jwt
import pytest
from playwright.sync_api import expect

from tests.support.events import click, item
from tests.support.site import eventually
from tests.web.looking import names, posts_to, stored, visitor_of, widget

SET = "(element, [name, value]) => element.setAttribute(name, value)"


def signed_in(demo, user_id, *item_ids):
    demo.send(*(click(user_id, item_id, teaches=False) for item_id in item_ids))
    return demo.http.post("/v1/tokens", json={"user_id": user_id}).json()["token"]


@pytest.mark.parametrize("consent", [{}, {"consent": "false"}, {"consent": ""}])
def test_without_consent_nothing_is_stored_tracked_or_personal(page, shop, demo, consent):
    events, reads = posts_to(page, "/v1/events"), posts_to(page, "/v1/recommendations")
    token = signed_in(demo, "known", "meadow-boot")
    page.goto(shop.publish(widget(token=token, **consent) + widget(viewing="ridge-boot")))
    expect(page.locator("[state=ready]")).to_have_count(2)
    page.locator(".card h3 .name").first.click()
    page.locator(".more").first.click()
    expect(page.get_by_role("dialog").locator(".finding").first).to_be_visible()

    assert (events, stored(page)) == ([], [])
    assert {read.post_data_json.get("user_id") for read in reads} == {None}
    expect(page.get_by_text("Because you").or_(page.get_by_text("Not for me"))).to_have_count(0)


def test_consent_starts_tracking_and_its_withdrawal_forgets_the_visitor(page, shop, demo):
    page.goto(shop.publish(widget(viewing="ridge-boot") + widget()))
    first, second = page.locator("whyso-recommendations").all()
    expect(second.locator("h2")).to_have_text("Worth a look")
    first.evaluate(SET, ["consent", "true"])
    user_id = visitor_of(page)
    assert eventually(lambda: page.evaluate("1") and demo.clicked(user_id)) == ["ridge-boot"]
    expect(second.locator(".because").first).to_contain_text("Because you viewed Ridge Boot")

    first.evaluate("element => element.removeAttribute('consent')")
    expect(second.locator("h2")).to_have_text("Worth a look")
    assert stored(page) == []


def test_widgets_share_one_visitor_who_lasts_from_page_to_page(page, shop):
    tokens = posts_to(page, "/v1/tokens")
    page.goto(shop.publish(widget(consent="true") + widget(like="meadow-boot") + widget(like="cairn-parka")))
    expect(page.locator("[state=ready]")).to_have_count(3)
    user_id = visitor_of(page)
    page.reload()
    assert (visitor_of(page), len(tokens)) == (user_id, 1)


def test_a_click_carries_its_recommendation_id_and_counts_once_with_the_view(page, shop, demo):
    events = posts_to(page, "/v1/events")
    landing = shop.publish(widget(consent="true", viewing="towpath-boot"), "/products/towpath-boot")
    with page.expect_response("**/v1/recommendations") as answer:
        page.goto(shop.publish(widget(consent="true", candidate="towpath-boot", item_url="/products/{id}")))
    recommendation_id, user_id = answer.value.json()["recommendation_id"], visitor_of(page)
    with page.expect_response("**/v1/events?wait=true"):
        page.get_by_role("link", name="Towpath Boot").click()

    assert page.url == landing
    beacon, view = events
    assert beacon.resource_type == "ping"
    assert view.post_data_json["recommendation_id"] == recommendation_id
    assert demo.clicked(user_id) == ["towpath-boot"]


def test_items_opened_in_tabs_and_returned_to_count_once_each(page, shop, demo):
    ids = ["meadow-boot", "scree-boot", "towpath-boot"]
    pages = [shop.publish(widget(consent="true", viewing=name, limit=1), f"/{name}") for name in ids]
    page.goto(shop.publish(widget(consent="true", candidate=json.dumps(ids))))
    for name in ids:
        page.locator(f"[data-item={name}] h3 .name").click()
    for address in [*pages, pages[0]]:
        with page.expect_response("**/v1/events?wait=true"):
            page.goto(address)
    assert sorted(demo.clicked(visitor_of(page))) == ids


def test_a_view_outlives_an_expired_token_that_the_page_replaces(page, shop, demo):
    expired = jwt.encode({"sub": "late", "exp": 1}, demo.key)
    with page.expect_response("**/v1/events*"):
        page.goto(shop.publish(widget(consent="true", viewing="ridge-boot", token=expired)))
    with page.expect_response(lambda answer: answer.status == 202):
        page.locator("[state=error]").evaluate(SET, ["token", signed_in(demo, "late", "meadow-boot")])
    assert demo.clicked("late") == ["ridge-boot", "meadow-boot"]


def test_a_withdrawal_in_one_tab_stops_the_others(page, shop):
    page.goto(shop.publish(widget(consent="true", limit=1)))
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_text("Your data").wait_for()
    events = posts_to(other, "/v1/events")
    page.locator("[state=ready]").evaluate("e => e.erase().then(() => e.removeAttribute('consent'))")
    expect(other.get_by_text("Your data")).to_have_count(0)
    other.locator(".card h3 .name").click()
    assert (stored(other), events) == ([], [])


def test_an_item_without_an_address_tells_the_page_and_is_tracked(page, shop, demo):
    page.goto(shop.publish(widget(consent="true", candidate="towpath-boot")))
    page.evaluate("addEventListener('whyso-select', (event) => { window.chosen = event.detail.item_id })")
    page.get_by_role("button", name="Towpath Boot", exact=True).click()
    assert page.evaluate("window.chosen") == "towpath-boot"
    user_id = visitor_of(page)
    assert eventually(lambda: demo.clicked(user_id)) == ["towpath-boot"]


def test_a_site_hands_over_its_own_users_token_which_is_never_stored(page, shop, demo):
    page.goto(shop.publish(widget(consent="true", token=signed_in(demo, "zoë/1", "ridge-boot"))))
    expect(page.locator(".because").first).to_contain_text("Because you viewed Ridge Boot")
    assert (visitor_of(page), stored(page)) == ("zoë/1", [])


@pytest.mark.parametrize("age", [0, 2 * 86_400_000])
def test_a_token_that_no_longer_works_gives_way_to_a_new_one(page, shop, age):
    page.goto(shop.publish(widget(consent="true")))
    old = visitor_of(page)
    held = json.loads(page.evaluate("localStorage['whyso-visitor']"))
    spoilt = held | {"token": "a.b.c", "issued": held["issued"] - age}
    page.evaluate("held => { localStorage['whyso-visitor'] = held }", json.dumps(spoilt))
    page.reload()
    assert len(names(page)) == 6
    assert visitor_of(page) != old


def test_an_old_token_is_renewed_for_the_same_visitor(page, shop):
    page.goto(shop.publish(widget(consent="true")))
    user_id = visitor_of(page)
    page.clock.set_fixed_time(page.evaluate("Date.now()") / 1000 + 2 * 86_400)
    with page.expect_response("**/v1/tokens") as renewal:
        page.reload()
    assert renewal.value.json()["user_id"] == user_id


def test_feedback_acts_at_once_and_can_be_undone_by_keyboard(page, shop, demo):
    page.goto(shop.publish(widget(consent="true", token=signed_in(demo, "picky", "ridge-boot"))))
    before = names(page)
    page.get_by_role("button", name=f"Not for me: {before[0]}").press("Enter")
    page.get_by_role("checkbox").first.wait_for()
    page.keyboard.press("Tab")
    expect(page.get_by_label(f"Not interested in {before[0]}")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator(".card h3", has_text=before[0])).to_have_count(0)
    assert len(demo.get("profile", user_id="picky")["stops"]) == 1

    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".card h3")).to_have_text(before)
    assert demo.get("profile", user_id="picky")["stops"] == []


def test_feedback_names_what_a_band_measures(page, shop, demo):
    demo.send(item("band-1", price=110), item("band-2", price=120))
    page.goto(shop.publish(widget(consent="true", like="band-1", candidate="band-2")))
    page.locator(".feedback").click()
    expect(page.get_by_role("dialog")).to_contain_text("Nothing priced between £100 and £150")


def test_on_a_phone_nothing_by_a_brand_empties_it_and_undo_is_in_view(new_page, shop, demo):
    page = new_page(viewport={"width": 360, "height": 640})
    page.goto(shop.publish(widget(consent="true", token=signed_in(demo, "fed up", "ridge-boot"))))
    page.locator(".card", has_text="Brackenwick").last.locator(".feedback").click()
    page.get_by_label("Nothing made by Brackenwick").check()
    expect(page.locator(".facts", has_text="Brackenwick")).to_have_count(0)
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport(ratio=1)


def test_a_buyer_gets_their_own_kinds_of_list_and_sees_their_purchases(page, shop, demo):
    demo.send(click("buyer", "scree-boot", action="purchase", price=104.5, quantity=2, teaches=False))
    page.goto(
        shop.publish(widget(kind="buy_again", currency="EUR", token=signed_in(demo, "buyer", "meadow-boot")))
    )
    empty = page.locator("[state=empty]")
    empty.wait_for(state="attached")
    expect(empty).to_be_hidden()
    empty.evaluate(SET, ["consent", "true"])
    expect(page.get_by_role("heading")).to_contain_text(["Buy it again", "Scree Boot"])
    expect(page.locator(".because")).to_contain_text("You bought it on")
    page.get_by_role("button", name="Your data").click()
    expect(page.locator("section", has_text="What you bought")).to_contain_text("2 × €104.50")


def test_feedback_that_was_not_saved_says_so(page, shop):
    page.goto(shop.publish(widget(consent="true")))
    page.route("**/v1/events*", lambda route: route.abort())
    page.locator(".feedback").first.click()
    page.get_by_role("checkbox").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("That was not saved")
    expect(page.get_by_role("checkbox").first).not_to_be_checked()


def test_a_visitor_sees_what_is_held_and_erases_it(page, shop, demo):
    with page.expect_response("**/v1/events*"):
        page.goto(shop.publish(widget(consent="true", viewing="ridge-boot")))
    user_id = visitor_of(page)
    page.get_by_role("button", name="Your data").click()
    expect(page.get_by_role("dialog")).to_contain_text("Ridge Boot")
    expect(page.locator(".chips")).to_contain_text("Size and fit")  # its label, not its name "fit"
    page.get_by_role("button", name="Erase my data").click()
    assert demo.clicked(user_id) == ["ridge-boot"]

    page.get_by_role("button", name="Erase it all").click()
    expect(page.get_by_role("dialog")).to_contain_text("Your data has been erased")
    assert visitor_of(page) != user_id
    assert demo.clicked(user_id) == demo.clicked(visitor_of(page)) == []
    assert "ridge-boot" not in page.evaluate("JSON.stringify(localStorage)")
