"""The examples, run as a shop would run them. Shopify itself is stood in for by LiquidJS and a stub."""

import json
import os
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from tests.deploy.programs import program
from tests.support.site import eventually
from tests.web.looking import HOSTILE, HOSTILE_ID, visitor_of

EXAMPLES = Path(__file__).parents[2] / "examples"
PACKAGES = ["esbuild@0.28.2", "liquidjs@10.31.1", "react@19.3.1", "react-dom@19.3.1"]
REACT_APP = """
import { createRoot } from "react-dom/client";
import { Recommendations } from "./Recommendations.jsx";
createRoot(document.querySelector("#app")).render(
  <Recommendations placement="product" viewing="ridge-boot" consent={true}
    onOpen={(id) => (window.opened = id)} onAddToCart={(id) => (window.added = id)} />);
"""
SHOPIFY = """
const allowed = () => sessionStorage.consent === "true";
window.Shopify = {
  loadFeatures: (features, done) => done(),
  customerPrivacy: { analyticsProcessingAllowed: allowed, preferencesProcessingAllowed: allowed },
};
window.choose = (isGiven) => {
  sessionStorage.consent = isGiven;
  document.dispatchEvent(new Event("visitorConsentCollected"));
};
"""


@pytest.fixture(scope="module", autouse=True)
def _placement(demo):
    demo.send({"event": "placement", "name": "product", "limit": 3, "pin": [HOSTILE_ID]})


@pytest.fixture(scope="module")
def run_tool(tmp_path_factory):
    """Runs a program from npm beside copies of the examples, and gives what it printed."""
    folder = tmp_path_factory.mktemp("npm")
    for name in ("react", "shopify"):
        shutil.copytree(EXAMPLES / name, folder, dirs_exist_ok=True)
    env = os.environ | {"PATH": f"{Path(program('npm')).parent}:{os.environ['PATH']}"}
    quietly = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts", "--prefer-offline"]
    subprocess.run(["npm", "install", "--prefix", folder, *quietly, *PACKAGES], env=env, check=True)

    def run(name, *arguments, given=""):
        command = [folder / "node_modules" / ".bin" / name, *arguments]
        return subprocess.check_output(command, cwd=folder, env=env, input=given, text=True)

    return run


def figures(demo):
    [found] = (each for each in demo.get("reports/placements")["placements"] if each["name"] == "product")
    return found["impressions"], found["clicks"]


def test_a_server_rendered_page_discloses_escapes_and_counts(demo, monkeypatch):
    monkeypatch.setenv("WHYSO_URL", demo.url)
    monkeypatch.setenv("WHYSO_SECRET_KEY", demo.key)
    example = runpy.run_path(EXAMPLES / "server_page.py")
    example["whyso"].timeout = 60
    browser, (impressions, clicks) = TestClient(example["app"], cookies={"user": "ssr"}), figures(demo)
    page = browser.get("/product?id=ridge-boot").text
    assert page.count("<li>") == 3 and "The shop promotes" in page and HOSTILE not in page

    browser.get(page.split('href="')[1].split('"')[0].replace("&amp;", "&"))
    eventually(lambda: figures(demo) == (impressions + 2, clicks + 1), 30)
    assert demo.clicked("ssr") == [HOSTILE_ID, "ridge-boot"]


def test_the_react_component_uses_the_apps_router_and_cart(run_tool, page, shop):
    options = ["--bundle", "--minify", "--loader=jsx", "--jsx=automatic"]
    shop.pages["/app.js"], shop.is_strict = run_tool("esbuild", *options, given=REACT_APP), False
    page.goto(shop.publish('<div id="app"></div><script src="/app.js"></script>'))
    page.get_by_role("button", name="Add to cart").first.click()
    page.locator(".card h3 .name").first.click()
    assert page.evaluate("[window.added, window.opened]") == [HOSTILE_ID, HOSTILE_ID]
    expect(page.get_by_role("button", name="Add to cart")).to_have_count(3)


def snippet(run_tool, whyso, page_type, locale="", in_cart=(), **given):
    store = {
        "shop": {"currency": "GBP"},
        "request": {"page_type": page_type},
        "routes": {"root_url": locale or "/", "cart_update_url": f"{locale}/cart/update"},
        "cart": {"item_count": len(in_cart), "items": [{"product": {"handle": each}} for each in in_cart]},
        "product": {"handle": "ridge-boot"},
    }
    context = json.dumps(store | given | {"whyso": whyso})
    return run_tool("liquidjs", "--template", "@whyso.liquid", "--context", context)


def put_on_cart(page, act):
    with page.expect_request("**/fr/cart/update.js") as update:
        act()
    return update.value.post_data_json["attributes"]["__whyso_user"]


def test_the_shopify_snippet_names_the_visitor_only_while_they_consent(run_tool, page, shop, demo):
    def visit(page_type, **store):
        page.goto(shop.publish(snippet(run_tool, shop.whyso, page_type, "/fr", **store)))

    demo.send({"event": "placement", "name": "cart", "limit": 3})
    shop.is_strict = False
    page.add_init_script(SHOPIFY)
    visit("product")
    expect(page.locator("[state=ready]")).to_have_count(2)
    expect(page.locator(".price").first).to_contain_text("£")
    assert (
        page.locator("[placement=product] .card h3 a").first.get_attribute("href").count("/fr/products/") == 1
    )
    assert page.evaluate("localStorage.length") == 0
    assert put_on_cart(page, lambda: page.evaluate("choose(true)")) == visitor_of(page)

    visit("cart", in_cart=["ridge-boot", "scree-boot", "ridge-boot"])
    in_cart = page.locator("[placement=cart][state=ready]")
    expect(in_cart).to_have_attribute("like", '["ridge-boot","scree-boot"]')

    assert put_on_cart(page, lambda: visit("index")) == visitor_of(page)
    assert put_on_cart(page, lambda: page.evaluate("choose(false)")) == ""
    assert page.evaluate("localStorage.length") == 0
    assert put_on_cart(page, lambda: visit("index", in_cart=["ridge-boot"])) == ""


def test_the_shopify_snippet_links_within_its_own_store(run_tool):
    at_home = snippet(run_tool, "https://whyso.shop.example", "product")
    abroad = snippet(run_tool, "https://whyso.shop.example", "product", market="de")
    assert at_home.count('item-url="/products/{id}"') == abroad.count('market="de"') == 2
    assert "item-url" not in abroad
