"""The WordPress plugin, run by PHP. WordPress is stood in for by wordpress.php, and its consent by a stub."""

import json
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.deploy.programs import program
from tests.support.site import eventually
from tests.web.looking import visitor_of

PLUGIN = Path(__file__).parents[2] / "examples/wordpress/whyso.php"
CONSENT_API = """
window.wp_has_consent = () => !window.wp_consent_type || sessionStorage.consent === "true";
if (sessionStorage.consent) window.wp_consent_type = "optin";
window.choose = (isGiven) => {
  window.wp_consent_type = "optin";
  sessionStorage.consent = isGiven;
  document.dispatchEvent(new Event("wp_listen_for_consent_change"));
};
"""


def wordpress(whyso="https://whyso.shop.example/", market="", **request):
    options = {"whyso_url": whyso, "whyso_market": market, "woocommerce_currency": "GBP"}
    request = {"options": options, "home": "https://shop.example/fr", "cookies": {}, "cart": []} | request
    command = [program("php"), Path(__file__).with_name("wordpress.php"), PLUGIN]
    return json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))


def cookies_of(page):
    return {each["name"]: unquote(each["value"]) for each in page.context.cookies()}


def test_the_plugin_adds_nothing_until_it_has_an_address():
    shown = wordpress(whyso="", product=40, cart=[40])
    assert shown["page"] == "<p>Content</p>" and shown["settings"].count("<input") == 3


def test_another_market_names_its_products_by_their_skus():
    page = wordpress(market="de", product=40)["page"]
    assert 'viewing="SKU-&quot;40"' in page and 'market="de"' in page and "item-url" not in page


@pytest.mark.parametrize("cookie", ["12", "anon:", "anon:a\n", ["anon:a"]])
def test_only_an_anonymous_id_reaches_the_order(cookie):
    assert wordpress(cookies={"whyso_visitor": cookie})["visitors"] == [None, None]


def test_the_visitor_reaches_both_checkouts_only_while_they_consent(page, shop, demo):
    demo.send(*({"event": "placement", "name": name, "limit": 3} for name in ("product", "cart")))
    shop.is_strict = False
    page.add_init_script(CONSENT_API)
    page.goto(shop.publish(wordpress(shop.whyso, product="ridge-boot")["page"]))
    expect(page.locator("[state=ready]")).to_have_count(2)
    link = page.locator("[placement=product] .card h3 a").first.get_attribute("href")
    assert link.startswith("https://shop.example/fr/?post_type=product&p=") and cookies_of(page) == {}

    page.evaluate("choose(true)")
    assert wordpress(cookies=eventually(lambda: cookies_of(page), 30))["visitors"] == [visitor_of(page)] * 2

    page.goto(shop.publish(wordpress(shop.whyso, cart=["ridge-boot", "scree-boot", "ridge-boot"])["page"]))
    in_cart = page.locator("[placement=cart][state=ready]")
    expect(in_cart).to_have_attribute("like", '["ridge-boot","scree-boot"]')

    page.goto(shop.publish(wordpress(shop.whyso)["page"]))
    expect(page.locator("#whyso-consent[consent=true][state]")).to_have_count(1)
    page.evaluate("choose(false)")
    assert (cookies_of(page), page.evaluate("localStorage.length")) == ({}, 0)
