"""The widget's script may come before the page is ready, long after, or never."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.looking import names, stored, visitor_of, widget

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/widget.md").read_text()
TAG = re.compile(r'<script ([^<>]*?) ?src="[^"]*widget\.js[^<>]*>')


def from_the_manual(words):
    """The block of JavaScript that has these words."""
    [block] = (block for block in re.findall(r"```js\n(.*?)```", MANUAL, re.S) if words in block)
    return block


def hold(page, pattern):
    """Leaves such requests unanswered, and gives the list that they gather in."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


@pytest.mark.parametrize("folder", ["docs", "examples", "cli/whyso_demo/storefront", "web/whyso_web/console"])
def test_every_script_tag_that_we_show_is_async(folder):
    files = [file for file in (ROOT / folder).rglob("*") if file.is_file()]
    tags = [tag for file in files for tag in TAG.findall(file.read_text(errors="ignore"))]
    assert set(tags) == {'async type="module"'}


def test_a_whyso_that_never_answers_holds_back_none_of_the_pages_scripts(page, shop):
    shop.is_strict = False
    shop.pages["/own.js"] = "document.title = 'Deferred scripts ran'"
    hold(page, f"{shop.whyso}/**")
    body = widget("<p>Our bestsellers</p>") + '<script defer src="/own.js"></script>'
    page.goto(shop.publish(body, script=TAG.search(MANUAL)[1]), wait_until="domcontentloaded")
    assert page.title() == "Deferred scripts ran"
    expect(page.get_by_text("Our bestsellers")).to_be_visible()


def test_a_script_that_comes_early_waits_for_the_pages_tokens_and_listeners(page, shop, demo):
    shop.is_strict = False
    token = demo.http.post("/v1/tokens", json={"user_id": "early"}).json()["token"]
    held = hold(page, "**/slow.js")
    body = widget(consent="true") + '<script src="/slow.js"></script>' + widget(token=token)
    with page.expect_request_finished(lambda request: request.url.endswith("elements.js")):
        page.goto(shop.publish(body), wait_until="commit")
    page.wait_for_timeout(500)
    assert stored(page) == []
    listener = "window.heard = []; addEventListener('whyso-load', ({ detail }) => heard.push(detail.user_id))"
    held.pop().fulfill(body=listener, content_type="text/javascript")
    expect(page.locator("[state=ready]")).to_have_count(2)
    assert page.evaluate("heard") == ["early", "early"]


def test_a_script_that_comes_late_waits_for_no_slow_picture(page, shop):
    held = hold(page, "**/widget.js")
    hold(page, "**/slow.png")
    page.goto(shop.publish(widget() + '<img src="/slow.png" alt="">'), wait_until="domcontentloaded")
    page.evaluate(from_the_manual('"consent", "true"'))
    held.pop().continue_()
    assert len(names(page)) == 6
    assert visitor_of(page).startswith("anon:")


def test_the_manuals_withdrawal_erases_a_visitor_although_the_script_comes_late(page, shop, demo):
    with page.expect_response("**/v1/events?wait=true"):
        page.goto(shop.publish(widget(consent="true", viewing="ridge-boot")))
    user_id = visitor_of(page)
    held = hold(page, "**/widget.js")
    page.reload(wait_until="domcontentloaded")
    page.evaluate(f"() => {{ window.withdrawal = (async () => {{ {from_the_manual('erase()')} }})() }}")
    held.pop().continue_()
    page.evaluate("withdrawal")
    expect(page.locator("[state=ready]")).to_have_count(1)
    assert (demo.clicked(user_id), stored(page)) == ([], [])


def test_the_manuals_login_form_gets_the_visitors_id_although_the_script_comes_late(page, shop):
    held = hold(page, "**/widget.js")
    form = '<form id="login"><input type="hidden" name="visitor_id"></form>'
    page.goto(shop.publish(widget(consent="true") + form), wait_until="domcontentloaded")
    page.evaluate(from_the_manual("visitor_id"))
    held.pop().continue_()
    expect(page.locator("[name=visitor_id]")).to_have_value(visitor_of(page))
