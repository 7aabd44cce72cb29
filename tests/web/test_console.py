"""The owner's journeys through the console."""

from itertools import pairwise

import msgspec
from playwright.sync_api import expect

from tests.services.collector.stores import SECRET, deliver
from tests.support.events import item, review
from tests.support.site import eventually
from tests.web.looking import HOSTILE, HOSTILE_ID, assert_accessible, assert_only_text, enter
from whyso.store import keys
from whyso.store.dead_letters import DeadLetter
from whyso_demo.sample.traffic import VISITOR


def test_a_visitors_token_does_not_open_the_console(page, demo):
    page.goto(f"{demo.url}/console")
    token = demo.http.post("/v1/tokens", json={"user_id": VISITOR}).json()["token"]
    page.get_by_label("Secret key").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not this site's secret key or viewer key.")

    enter(page, demo, "status")
    expect(page.locator(".figure").first).to_have_text(str(demo.get("status")["items"]))
    assert page.evaluate("localStorage.length") == 0
    page.get_by_role("button", name="Lock").click()
    page.reload()
    expect(page.get_by_label("Secret key")).to_be_focused()


def test_dead_letters_are_shown_replayed_and_discarded(page, site, redis):
    for value in (HOSTILE, '{"event": "click", "user_id": "late", "item_id": "a"}'):
        letter = DeadLetter("clicks", 0, 7, 1_700_000_000_000, "it could not be read", value.encode())
        redis.xadd(keys.DEAD_LETTERS, {"letter": msgspec.msgpack.encode(letter)})
    enter(page, site, "status")
    expect(page.locator("pre").last).to_have_text(HOSTILE)
    expect(page.get_by_text("whyso import items FILE")).to_be_visible()
    assert_only_text(page)
    assert_accessible(page)

    page.get_by_role("button", name="Send again").first.dblclick()
    expect(page.locator("pre")).to_have_count(1)
    expect(page.locator(".outcome")).to_have_text("Sent again.")
    assert eventually(lambda: site.clicked("late")) == ["a"]
    page.get_by_role("button", name="Send again").click()
    expect(page.get_by_text("It was not sent again")).to_be_visible()
    page.on("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("pre")).to_have_count(0)
    assert site.get("status")["dead_letters"] == 0


def test_an_items_case_stands_against_its_peers_as_its_explanation_does(page, demo):
    enter(page, demo, "items", q="moorland")
    page.get_by_role("link", name="Moorland Boot").click()
    peers = demo.recommended("nobody", like="moorland-boot", limit=9)
    explained = demo.get("explanations", item_id=["moorland-boot", *peers], rank_by="given", detail="full")
    pro = explained["items"][0]["pros"][0]
    row = page.locator(".aspect").filter(has=page.get_by_text(pro["label"], exact=True))
    expect(row).to_contain_text(f"Better than {len(pro['alternatives'])} of 9")
    expect(row).to_contain_text(pro["quotes"][0]["text"])


def test_a_complaint_leads_to_its_reviews_where_a_quote_is_hidden_and_shown_again(page, demo):
    [complaint, *_] = demo.get("reports/complaints")["complaints"]
    enter(page, demo, "complaints")
    expect(page.locator(".columns").first.locator("li")).to_have_count(len(complaint["months"]))
    page.get_by_role("link", name=f"{complaint['negative']} complaints").first.click()
    expect(page.locator(".review")).to_have_count(complaint["negative"])
    assert_accessible(page)

    hidden = complaint["quotes"][0]
    row = page.locator(".review").filter(has=page.get_by_text(hidden["review_id"], exact=True))
    row.get_by_text("Hide", exact=True).click()
    page.get_by_text("This quote is hidden from shoppers").wait_for()
    [after, *_] = demo.get("reports/complaints")["complaints"]
    assert after["negative"] == complaint["negative"] and hidden not in after["quotes"]
    row.get_by_text("Show", exact=True).click()
    page.get_by_text("Shoppers may see this quote again").wait_for()
    assert demo.get("reports/complaints")["complaints"][0] == complaint


def test_an_aspect_that_was_not_compared_says_so_and_its_count_leads_to_its_reviews(page, demo):
    demo.send(item("lone", label="Lone"), review("lone-1", "lone", text="The grip was superb."))
    enter(page, demo, "item", id="lone")
    expect(page.locator(".standing")).to_have_text("Too few opinions to compare")
    page.get_by_role("link", name="1 positive").click()
    expect(page.locator(".review .text")).to_have_text("The grip was superb.")


def test_search_has_pages_and_tells_items_of_one_name_apart(page, demo):
    demo.send(item("twin-1", label="Twin", hidden=True), item("twin-2", label="Twin", available=False))
    enter(page, demo, "items")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("main").get_by_role("status")).to_contain_text("31 to ")
    page.get_by_role("searchbox").fill("twin")
    page.keyboard.press("Enter")
    expect(page.locator(".lines li")).to_contain_text(["Twin twin-1 Hidden", "Twin twin-2 Unavailable"])


def test_the_pipeline_keeps_a_selection_suggests_a_step_and_owns_up_to_silence(page, site):
    site.send(item("a"))
    enter(page, site, "status")
    step = page.get_by_text("whyso import reviews FILE")
    step.select_text()
    site.send(item("b"))
    expect(page.locator(".figure").first).to_have_text("2")
    assert page.evaluate("String(getSelection())") == "whyso import reviews FILE"

    unanswered = []
    page.route("**/v1/status", lambda route: unanswered.append(route))
    expect(page.get_by_text("No status")).to_be_visible()
    expect(page.get_by_text("Up to date")).to_have_count(0)
    for route in unanswered:
        route.abort()


def test_the_pipeline_shows_each_stores_deliveries_and_refusals(page, start_site):
    site = start_site("products", shopify_secret=SECRET, woocommerce_secret=SECRET)
    deliver(site, "shopify", "products/delete", {"id": 1})
    enter(page, site, "status")
    shopify = page.locator(".panel", has_text="Shopify")
    expect(shopify).to_contain_text("Arriving")
    expect(page.locator(".panel", has_text="WooCommerce")).to_contain_text("Nothing has been delivered yet")
    deliver(site, "shopify", "products/delete", {"id": 1, HOSTILE: 1})
    expect(shopify).to_contain_text("1 accepted, 0 not needed, 1 refused")
    expect(shopify.get_by_role("listitem").last).to_contain_text(HOSTILE)


def test_a_phone_gets_the_recommendations_in_words_and_no_cut_off_drawing(new_page, demo):
    page = new_page(viewport={"width": 360, "height": 640})
    enter(page, demo, "user", id=VISITOR)
    items = demo.get("recommendations", user_id=VISITOR)["items"]
    expect(page.locator(".listed > summary")).to_contain_text([each["label"] for each in items])
    expect(page.locator(".graph")).to_be_hidden()


def test_the_drawing_picks_out_the_paths_to_each_recommendation(page, demo):
    enter(page, demo, "user", id=VISITOR)
    items = demo.get("recommendations", user_id=VISITOR)["items"]
    expect(page.locator(".trail li")).to_have_count(3)
    expect(page.locator(".node.end")).to_have_text([f"{n}. {i['label']}" for n, i in enumerate(items, 1)])
    page.locator(".node.end").last.press("Enter")
    expect(page.locator(".drawn").get_by_text(items[-1]["reasons"][0]["text"])).to_be_visible()
    on_its_paths = {node for r in items[-1]["reasons"] for path in r["paths"] for node in path["nodes"]}
    titles = page.locator(".node.on").evaluate_all("nodes => nodes.map((node) => node.title)")
    assert {title.rpartition(" (")[2][:-1] for title in titles} == on_its_paths


def test_no_two_nodes_of_the_drawing_overlap_and_no_link_skips_a_column(demo):
    drawing = demo.get("console/activation", user_id=VISITOR, limit=40, detail="full")["drawing"]
    nodes, places = drawing["nodes"], sorted((node["column"], node["row"]) for node in drawing["nodes"])
    assert all(a[0] != b[0] or b[1] - a[1] > 0.98 for a, b in pairwise(places))
    assert {
        nodes[link["target"]]["column"] - nodes[link["source"]]["column"] for link in drawing["links"]
    } == {1}


def test_why_not_answers_about_the_item_that_was_asked_for(page, demo):
    demo.send(item("shy", label="Shy Clog", hidden=True))
    enter(page, demo, "user", id=VISITOR)
    for asked, answer in (
        ("ridge boot", demo.get("why-not", user_id=VISITOR, item_id="ridge-boot")["text"]),
        ("shy clog", demo.get("why-not", user_id=VISITOR, item_id="shy")["text"]),
        ("139", "No item has that name or id."),  # the price of one
    ):
        page.get_by_label("Item name or id").fill(asked)
        page.keyboard.press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()


def test_a_pasted_review_is_mined_and_not_stored(page, demo):
    before = demo.get("status")["reviews"]
    enter(page, demo, "miner")
    page.get_by_label("Review").fill(f"The comfort was awful. The delivery was lovely {HOSTILE}")
    page.get_by_role("button", name="Read it").click()
    expect(page.get_by_text("Comfort 1 negative vote")).to_be_visible()
    expect(page.get_by_text("Delivery 1 positive vote")).to_be_visible()
    expect(page.locator("mark").first).to_have_text("The comfort was awful.")
    assert_only_text(page)
    assert demo.get("status")["reviews"] == before


def test_hostile_labels_and_ids_stay_text(page, demo):
    enter(page, demo, "user", id=HOSTILE)
    expect(page.locator(".node.start")).to_have_text(HOSTILE)
    assert_only_text(page)
    page.locator(".trail a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(page.locator(".lead")).to_contain_text(HOSTILE_ID)
    assert_only_text(page)


def test_a_view_that_fails_says_so_and_can_be_tried_again(page, demo):
    page.route("**/v1/console/item?*", lambda route: route.abort(), times=1)
    enter(page, demo, "item", id="moorland-boot")
    page.get_by_role("alert").get_by_role("button", name="Try again").click()
    expect(page.get_by_role("heading", name="Topic by topic")).to_be_visible()


def test_the_views_are_accessible(any_page, demo):
    enter(any_page, demo, "user", id=VISITOR)
    any_page.locator(".listed").first.click()
    assert_accessible(any_page)
    any_page.goto(f"{demo.url}/console#item?id=plain")
    any_page.locator(".aspect").first.wait_for()
    assert_accessible(any_page)
