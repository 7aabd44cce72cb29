"""Steering and measuring: from the console, through a visitor's browser, back to the console."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.events import click, order, refund
from tests.support.site import eventually
from tests.web.looking import assert_accessible, enter, names, posts_to, visitor_of, widget
from whyso_demo.storefront.placements import PLACEMENTS


def impressions(demo, name):
    return next(p["impressions"] for p in demo.get("reports/placements")["placements"] if p["name"] == name)


def test_a_placement_goes_from_the_console_through_a_click_and_an_order_to_its_revenue(new_page, shop, demo):
    console, name = new_page(), "=cart"
    enter(console, demo, "placements")
    console.get_by_role("link", name="New placement").click()
    console.get_by_label("Name").fill(name)
    console.get_by_label("Only items with").fill("categry:Hats")
    console.get_by_role("button", name="Save").click()
    expect(console.get_by_role("alert")).to_contain_text("did you mean category")
    console.get_by_label("Only items with").fill("category:Hats")
    console.get_by_label("Pin first").fill("tarn-hat")
    console.get_by_role("button", name="Preview").click()
    expect(console.locator(".preview li").first).to_contain_text("tarn-hat Pinned")
    console.get_by_role("button", name="Save").click()
    expect(console.locator("pre")).to_contain_text(f'placement="{name}"')
    expect(console.locator("pre")).to_contain_text(f'<script async type="module" src="{demo.url}/widget.js">')
    assert_accessible(console)

    visitor = new_page()
    visitor.goto(shop.publish(widget(placement=name, consent="true")))
    assert names(visitor) == console.locator(".preview a").all_inner_texts()
    expect(visitor.locator(".card", has_text="Promoted by the shop")).to_have_attribute(
        "data-item", "tarn-hat"
    )
    visitor.locator(".card h3 .name").first.click()
    user_id = visitor_of(visitor)
    eventually(lambda: demo.clicked(user_id) and impressions(demo, name), 30)
    demo.send(
        click(user_id, "tarn-hat", action="purchase", order_id="o1", price=60.25, quantity=2, teaches=False)
    )

    console.get_by_role("link", name="Placements").click()
    row = console.get_by_role("row").filter(has_text=name)
    expect(row.get_by_role("cell")).to_contain_text(["1", "1", "100.0", "1", "120.50"])
    with console.expect_download() as download:
        console.get_by_role("button", name="Download CSV").click()
    assert f"\n'{name}," in Path(download.value.path()).read_text()

    in_yen = order("o2", user_id, ("tarn-hat", 1700), currency="JPY", teaches=False)
    demo.send(
        refund("o1", "r1", amount=20), in_yen, order("o3", user_id, ("tarn-hat", 90_000), teaches=False)
    )
    console.reload()
    expect(row.get_by_role("cell")).to_contain_text(["1", "1", "100.0", "3", "90,100.50", "1,700"])
    best = console.locator("section", has_text="Earnings by item").get_by_role("row").nth(1)
    expect(best.get_by_role("link")).to_have_attribute("href", re.compile("tarn-hat"))
    assert_accessible(console)
    with console.expect_download() as download:
        console.get_by_role("button", name="Download all items as CSV").click()
    assert re.match(r"tarn-hat,.*,1700 JPY,GBP", Path(download.value.path()).read_text().splitlines()[1])


def test_an_impression_needs_consent_and_the_list_in_view(page, shop, demo):
    demo.send({"event": "placement", "name": "below", "limit": 2})
    shop.pages["/shop.css"] = "h1 { height: 3000px }"
    events = posts_to(page, "/v1/events")
    page.goto(shop.publish(widget(placement="below")))
    page.locator(".card").first.scroll_into_view_if_needed()
    page.wait_for_timeout(1_500)
    page.evaluate("scrollTo(0, 0); document.querySelector('[placement]').setAttribute('consent', 'true')")
    page.get_by_text("Your data").wait_for()
    page.wait_for_timeout(1_500)
    assert events == []

    with page.expect_request("**/v1/events"):
        page.locator(".card").first.scroll_into_view_if_needed()
    assert eventually(lambda: impressions(demo, "below"), 30) == 1
    page.get_by_role("button", name="Your data").click()
    expect(page.get_by_role("dialog").get_by_text("1 list", exact=True)).to_be_visible()


def test_an_experiment_starts_counts_even_an_empty_list_and_ends(new_page, shop, demo):
    demo.send({"event": "placement", "name": "tested", "limit": 2})
    console = new_page()
    console.on("dialog", lambda question: question.accept())
    enter(console, demo, "experiments")
    console.get_by_label("Name").fill("trial")
    for arm, share in (
        ("Whyso, %", 0),
        ("Whyso, unexplained, %", 50),
        ("Bestsellers, %", 0),
        ("Without Whyso, %", 50),
    ):
        console.get_by_label(arm, exact=True).fill(str(share))
    console.get_by_label("Control").select_option("Without Whyso")
    console.get_by_role("button", name="Start").click()
    console.get_by_text("Running since").wait_for()

    users = {demo.get("recommendations", placement="tested", user_id=n)["arm"]: n for n in range(20)}
    visitor = new_page()
    for arm, cards in (("none", 0), ("unexplained", 2)):
        token = demo.http.post("/v1/tokens", json={"user_id": users[arm]}).json()["token"]
        with visitor.expect_request("**/v1/events"):
            visitor.goto(
                shop.publish(widget(placement="tested", like="ridge-boot", consent="true", token=token))
            )
        expect(visitor.locator(".card")).to_have_count(cards)
        expect(visitor.locator(".more, .because, .finding, .state")).to_have_count(0)
    eventually(lambda: impressions(demo, "tested") == 2, 30)

    console.get_by_role("button", name="End the experiment").click()
    expect(console.locator("[data-heading=Visitors]")).to_have_text(["1", "1"])
    assert demo.get("placements")["experiment"] is None


def test_the_viewer_key_opens_only_reports_and_items(any_page, demo, viewer_key):
    enter(any_page, demo, "status", key=viewer_key)
    tabs = any_page.get_by_role("navigation").get_by_role("link")
    expect(tabs).to_have_text(["Placements", "Experiments", "Complaints", "Reviews", "Items"])
    offered = any_page.get_by_text("New placement").or_(any_page.get_by_role("button", name="Start"))
    for view, content in (
        ("placements", ".columns"),
        ("experiments?name=synthetic-launch", ".range"),
        ("complaints", ".columns"),
        ("item?id=plain", ".aspect"),
    ):
        any_page.goto(f"{demo.url}/console#{view}")
        any_page.locator(content).first.wait_for()
        expect(offered.or_(any_page.get_by_text("Hide", exact=True))).to_have_count(0)
        assert_accessible(any_page)


def test_the_sample_fills_the_reports_of_its_placements_and_its_experiment(demo):
    report = demo.get("reports/experiment", name="synthetic-launch")
    assert report["ended"] and sum(arm["visitors"] for arm in report["arms"]) == 300
    earning = [each for each in demo.get("reports/placements")["placements"] if len(each["days"]) > 2]
    assert {each["name"] for each in earning if each["revenue"]} == PLACEMENTS.keys()
