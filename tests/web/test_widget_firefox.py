"""The widget's main path in Firefox, which is stricter than Chromium where a visitor blocks cookies."""

from tests.support.site import eventually
from tests.web.firefox import firefox
from tests.web.looking import widget

BLOCK_ALL_COOKIES = {"network.cookie.cookieBehavior": 2}
USER_ID = "document.querySelector('whyso-recommendations').userId"


def test_a_visitor_clicks_gets_reasons_reads_quotes_and_turns_an_item_down(tmp_path, shop, demo):
    home = shop.publish(widget(consent="true", candidate="ridge-boot", item_url="/products/{id}"))
    shop.publish(widget(consent="true", viewing="ridge-boot"), "/products/ridge-boot")
    # A picture that fails to load is removed, which would move a card from under the mouse.
    for each in demo.get("recommendations", limit=100)["items"]:
        shop.pages[each["attributes"].get("image")] = '<svg xmlns="http://www.w3.org/2000/svg"/>'
    with firefox(tmp_path, {}) as tab:
        tab.goto(home)
        assert tab.texts(".card h3") == ["Ridge Boot"]
        user_id = tab.evaluate(USER_ID)
        tab.click(".card h3 .name")
        eventually(lambda: tab.url().endswith("/products/ridge-boot"), 60)
        assert "Ridge Boot" in tab.texts(".because")[0]
        assert tab.evaluate(USER_ID) == user_id

        tab.goto(shop.publish(widget(consent="true"), "/for-you"))
        assert tab.texts(".because")[0].startswith("Because you viewed Ridge Boot")
        tab.click(".sentiment")
        assert tab.texts(".tip:popover-open q")

        first = tab.texts(".card h3")[0]
        tab.click(".feedback")
        tab.click(".choice input")
        eventually(lambda: first not in tab.texts(".card h3"), 60)
    assert demo.clicked(user_id) == ["ridge-boot"]


def test_with_cookies_blocked_the_widget_works_for_as_long_as_the_page_lasts(tmp_path, shop, demo):
    with firefox(tmp_path, BLOCK_ALL_COOKIES) as tab:
        tab.goto(shop.publish(widget(consent="true", viewing="ridge-boot")))
        attempt = "(() => { try { localStorage.length } catch (error) { return error.name } })()"
        assert tab.evaluate(attempt) == "SecurityError"
        assert len(tab.texts(".card h3")) == 6
        user_id = tab.evaluate(USER_ID)
        assert eventually(lambda: demo.clicked(user_id), 60) == ["ridge-boot"]

        tab.evaluate("document.querySelector('whyso-recommendations').erase()")
        assert demo.clicked(user_id) == []
