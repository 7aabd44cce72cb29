"""Whose click it is, and that it counts once, across logins, logouts and tabs."""

from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support.events import click
from tests.support.site import eventually
from tests.web.looking import posts_to, visitor_of, widget

ITEM = "towpath-boot"
NUMBERS = count()


class Journey:
    """A list in a placement of its own, the page of its one item, and what the placement has earned."""

    def __init__(self, shop, demo):
        self._shop = shop
        self._demo = demo
        self.placement = f"logins-{next(NUMBERS)}"
        self.ann = f"ann@{self.placement}.example"
        self.bob = f"bob@{self.placement}.example"
        demo.send({"event": "placement", "name": self.placement})

    def token(self, account):
        return account and self._demo.http.post("/v1/tokens", json={"user_id": account}).json()["token"]

    def open_list(self, page, account=None):
        markup = widget(
            consent="true", token=self.token(account) or "", placement=self.placement, candidate=ITEM
        )
        page.goto(self._shop.publish(markup))
        page.locator(".card").wait_for()
        return visitor_of(page)

    def click_card(self, page):
        """Returns once the click shows in reads."""
        before = self.earned()["clicks"]
        page.locator(".card h3 .name").click()
        eventually(lambda: page.evaluate("1") and self.earned()["clicks"] > before, 30)

    def open_item(self, page, account=None):
        """Gives the view that the page sent."""
        markup = widget(consent="true", token=self.token(account) or "", viewing=ITEM, limit=1)
        with page.expect_response("**/v1/events?wait=true") as sent:
            page.goto(self._shop.publish(markup, "/item"))
        return sent.value.request.post_data_json

    def log_in(self, visitor_id, account):
        self._demo.send({"event": "alias", "user_id": account, "previous_id": visitor_id})

    def buy(self, user_id):
        self._demo.send(click(user_id, ITEM, action="purchase", order_id=user_id, price=50, teaches=False))

    def earned(self):
        rows = self._demo.get("reports/placements")["placements"]
        [row] = (row for row in rows if row["name"] == self.placement)
        return {"clicks": row["clicks"], "revenue": row["revenue"]}


@pytest.fixture
def journey(shop, demo):
    return Journey(shop, demo)


def test_a_click_counts_once_when_its_visitor_logs_in_and_returns_to_the_item(page, journey, demo):
    visitor_id = journey.open_list(page)
    journey.click_card(page)
    journey.open_item(page)
    journey.log_in(visitor_id, journey.ann)
    for _ in range(2):
        journey.open_item(page, journey.ann)
    assert demo.clicked(journey.ann) == [ITEM]
    journey.buy(journey.ann)
    assert journey.earned() == {"clicks": 1, "revenue": 50}


@pytest.mark.parametrize("asks_again", [False, True])
def test_a_click_counts_once_after_a_login_in_another_tab(page, journey, demo, asks_again):
    visitor_id = journey.open_list(page)
    journey.log_in(visitor_id, journey.ann)
    journey.open_list(page.context.new_page(), journey.ann)
    page.bring_to_front()
    page.wait_for_function("() => !localStorage['whyso-visitor']")
    if asks_again:
        page.locator("whyso-recommendations").evaluate("element => element.refresh()")
    journey.click_card(page)
    assert page.evaluate("localStorage['whyso-visitor']") is None

    journey.open_item(page, journey.ann)
    assert demo.clicked(journey.ann) == [ITEM]
    journey.buy(journey.ann)
    assert journey.earned() == {"clicks": 1, "revenue": 50}


@pytest.mark.parametrize("clicks_before_login", [False, True])
@pytest.mark.parametrize("next_logs_in", [False, True])
def test_after_a_logout_the_next_person_inherits_no_click(page, journey, clicks_before_login, next_logs_in):
    first_id = journey.open_list(page, None if clicks_before_login else journey.ann)
    journey.click_card(page)
    if clicks_before_login:
        journey.log_in(first_id, journey.ann)
    hers = journey.open_item(page, journey.ann)
    assert journey.ann not in page.evaluate("JSON.stringify(localStorage)")

    theirs = journey.open_item(page, journey.bob if next_logs_in else None)
    assert theirs["user_id"] not in (first_id, journey.ann)
    assert theirs["id"] != hers["id"] and "recommendation_id" not in theirs
    journey.buy(theirs["user_id"])
    assert journey.earned() == {"clicks": 1, "revenue": 0}


def test_a_logout_without_a_new_page_leaves_no_click_in_the_browser(page, journey):
    journey.open_list(page, journey.ann)
    journey.click_card(page)
    page.locator("whyso-recommendations").evaluate("element => element.removeAttribute('token')")
    assert visitor_of(page).startswith("anon:")
    assert page.evaluate("Object.keys(localStorage)") == ["whyso-visitor"]


def test_a_tab_from_before_the_login_follows_the_next_person_after_the_logout(page, shop, journey):
    journey.open_item(page)
    page.goto(shop.publish(widget(consent="true"), "/for-you"))
    expect(page.locator(".because").first).to_contain_text("Because you viewed")
    other = page.context.new_page()
    journey.open_list(other, journey.ann)
    next_id = journey.open_list(other)
    expect(page.locator("h2")).to_have_text("Worth a look")
    assert visitor_of(page) == next_id


def test_a_tab_that_is_still_logged_in_leaves_the_next_persons_token_alone(page, journey):
    journey.open_list(page, journey.ann)
    other = page.context.new_page()
    next_id = journey.open_list(other)
    page.locator("whyso-recommendations").evaluate("element => element.refresh()")
    assert journey.open_list(other) == next_id


@pytest.mark.parametrize("has_locks", [True, False])
def test_tabs_that_open_together_without_a_token_are_one_visitor(page, shop, demo, has_locks):
    if not has_locks:
        page.context.add_init_script("delete Navigator.prototype.locks")  # as on a page without HTTPS
    tabs = {"meadow-boot": page, "scree-boot": page.context.new_page()}
    views = [posts_to(tab, "/v1/events") for tab in tabs.values()]
    held = []
    page.context.route("**/v1/tokens", lambda route: held.append(route))
    for item_id, tab in tabs.items():
        tab.goto(shop.publish(widget(consent="true", viewing=item_id, limit=1), f"/{item_id}"))
        tab.locator("[state=loading]").wait_for()
    if has_locks:
        eventually(lambda: page.evaluate("1") and held, 30)
    else:
        eventually(lambda: page.evaluate("1") and len(held) == 2, 30)
    held.pop(0).continue_()
    for tab in tabs.values():
        tab.wait_for_function("() => localStorage['whyso-visitor']")

    def have_both_sent():
        while held:
            held.pop().continue_()
        return page.evaluate("1") and all(views)

    eventually(have_both_sent, 30)
    assert {view.post_data_json["user_id"] for [view] in views} == {visitor_of(page)}
    eventually(lambda: sorted(demo.clicked(visitor_of(page))) == list(tabs), 30)
