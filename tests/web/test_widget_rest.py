"""Cards come from a brief answer. The rest is fetched once, and what opens agrees with what a card said."""

import json
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support.events import click, item, rated
from tests.support.site import eventually
from tests.web.looking import names, posts_to, visitor_of, widget

OUTDATED = "This has changed since the list was shown."
NUMBERS = count()


def token_of(demo, user_id):
    return demo.http.post("/v1/tokens", json={"user_id": user_id}).json()["token"]


def details_of(requests):
    return [request.post_data_json["detail"] for request in requests]


@pytest.fixture
def mugs(demo, shop, page):
    """Shows three mugs of their own brand, and gives their ids. The first beats the others on comfort."""
    brand = f"Mugwright {next(NUMBERS)}"
    ids = [f"{brand} {letter}" for letter in "ABC"]
    demo.send(
        *(item(item_id, label=item_id, brand=brand) for item_id in ids),
        *rated(ids[0], "comfort", 20),
        *rated(ids[1], "comfort", 12, 8),
        *rated(ids[2], "comfort", 12, 8),
    )
    page.goto(shop.publish(widget(consent="true", filter=f"brand:{brand}")))
    expect(page.locator(".pros summary")).to_have_text("Better than both others")
    return ids


@pytest.mark.parametrize("how", ["hover", "focus", "tap"])
def test_the_rest_is_fetched_once_when_a_card_first_draws_interest(new_page, shop, how):
    page = new_page(has_touch=True)
    reads = posts_to(page, "/v1/recommendations")
    page.goto(shop.publish(widget(like="ridge-boot", consent="true")))
    names(page)
    page.wait_for_load_state("networkidle")
    assert details_of(reads) == ["brief"]

    before = page.locator(".card").last.inner_text()
    with page.expect_response("**/v1/recommendations"):
        getattr(page.locator(".because summary").first, how)()
    page.locator(".because summary").nth(1).click()
    page.locator(".feedback").first.click()
    page.get_by_role("checkbox").first.wait_for()
    assert details_of(reads) == ["brief", "compelling"]
    assert [request.post_data_json.get("follow_up") for request in reads] == [None, True]
    assert page.locator(".card").last.inner_text() == before


def test_a_card_shows_its_best_quote_under_its_aspect(page, shop):
    with page.expect_response("**/v1/recommendations") as answer:
        page.goto(shop.publish(widget(like="ridge-boot", limit=10)))
    quoted = [each for each in answer.value.json()["items"] if each.get("quote")]
    assert len(quoted) > 5
    for each in quoted:
        findings = each["pros"] + each["counts"] + each["cons"]
        [label] = (found["label"] for found in findings if found["aspect"] == each["quote"]["aspect"])
        entry = page.locator(f"[data-item={each['item_id']}] .findings > li:has(> blockquote)")
        expect(entry.locator("> blockquote q")).to_have_text(each["quote"]["text"])
        expect(entry.locator(".aspect")).to_have_text(label)


def test_a_card_without_reviews_gives_its_strongest_path_at_once(page, shop, demo):
    demo.send(*(item(name, label=name, brand="Quietby") for name in ("Elm", "Oak")))
    demo.send(click("woodsman", "Elm", teaches=False))
    page.goto(shop.publish(widget(consent="true", token=token_of(demo, "woodsman"), candidate="Oak")))
    expect(page.locator(".gist")).to_contain_text("Quietby")

    page.goto(shop.publish(widget(like="Elm", candidate="Oak")))
    expect(page.locator(".because summary")).to_have_text("Like Elm, it is made by Quietby.")
    expect(page.locator(".gist")).to_have_count(0)


def test_after_a_click_elsewhere_a_card_opens_to_the_reason_and_the_rivals_that_it_named(page, shop, demo):
    demo.send(click("restless", "ridge-boot", teaches=False))
    before = demo.get("recommendations", user_id="restless", limit=6)["items"]
    page.goto(shop.publish(widget(consent="true", token=token_of(demo, "restless"))))
    shown = names(page)
    demo.send(*(click("restless", each["item_id"], teaches=False) for each in before[:3]))

    for each in before:
        card = page.locator(f"[data-item={each['item_id']}]")
        card.locator(".because summary").click()
        expect(card.locator(".because li")).to_have_count(1)
        expect(card.locator(".because li")).to_contain_text("Ridge Boot")
        claims = each["pros"][:3] + each["cons"][:2]
        rivals = [[o["label"] for o in before if o["item_id"] in claim["alternatives"]] for claim in claims]
        listed = [opened.locator("li").all_text_contents() for opened in card.locator(".alternatives").all()]
        assert list(map(sorted, listed)) == list(map(sorted, rivals))
    assert names(page) == shown
    expect(page.get_by_text(OUTDATED)).to_have_count(0)


def test_after_new_reviews_nothing_opens_that_contradicts_the_card(page, demo, mugs):
    demo.send(*rated(mugs[1], "comfort", 400))
    page.locator(".pros summary").click()
    expect(page.locator(".pros details")).to_contain_text(["Better than both others" + OUTDATED])

    page.get_by_role("button", name=f"More about {mugs[0]}").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".pros summary")).to_have_text("Better than both others")
    dialog.get_by_role("button", name="Update the list").last.click()
    expect(page.locator(f"[data-item='{mugs[1]}'] .percent")).to_have_text("100%")
    expect(page.get_by_text("Better than both others")).to_have_count(0)


def test_an_item_that_has_sold_out_since_says_that_its_card_is_outdated(page, demo, mugs):
    demo.send({"event": "update_item", "id": mugs[2], "available": False})
    page.get_by_role("button", name=f"Not for me: {mugs[2]}").click()
    expect(page.get_by_role("dialog")).to_contain_text(OUTDATED)
    page.get_by_role("dialog").get_by_role("button", name="Update the list").click()
    expect(page.locator(".card h3")).to_have_text(mugs[:2])


def test_when_the_rest_fails_to_load_the_cards_stay_and_opening_tries_again(page, mugs):
    page.route("**/v1/recommendations", lambda route: route.abort())
    summary = page.locator(".pros summary")
    summary.click()
    expect(page.locator(".pros details")).to_contain_text("This did not load")
    page.unroute("**/v1/recommendations")
    summary.click()
    summary.click()
    expect(page.locator(".pros .alternatives li")).to_have_count(2)


def test_a_placement_counts_one_impression_and_clicks_name_the_first_answer(page, shop, demo):
    demo.send({"event": "placement", "name": "twice", "limit": 4, "pin": ["gale-jacket"], "detail": "full"})
    with page.expect_response("**/v1/recommendations") as first:
        page.goto(shop.publish(widget(placement="twice", like="ridge-boot", consent="true")))
    page.evaluate(
        """() => {
            window.sent = [];
            const send = navigator.sendBeacon.bind(navigator);
            navigator.sendBeacon = (url, body) => (sent.push(...JSON.parse(body).events), send(url, body));
        }"""
    )
    page.locator("details.comparison summary").first.click()
    page.locator(".alternatives .name").first.click()
    page.wait_for_timeout(1_500)  # a second impression would have been sent by now
    expect(page.get_by_text(OUTDATED)).to_have_count(0)
    assert {event["recommendation_id"] for event in page.evaluate("sent")} == {
        first.value.json()["recommendation_id"]
    }
    eventually(lambda: demo.clicked(visitor_of(page)), 30)
    [row] = (row for row in demo.get("reports/placements")["placements"] if row["name"] == "twice")
    assert (row["impressions"], row["clicks"]) == (1, 1)


@pytest.mark.parametrize("kind", ["related", "bought_together", "trending", "new", "recently_viewed"])
def test_every_kind_of_list_opens_whole_when_nothing_has_changed(page, shop, demo, kind):
    demo.send(*(click(f"calm-{kind}", item_id, teaches=False) for item_id in ("ridge-boot", "scree-boot")))
    page.goto(shop.publish(widget(kind=kind, consent="true", token=token_of(demo, f"calm-{kind}"))))
    page.locator(".feedback").first.click()
    page.get_by_role("checkbox").first.wait_for()
    expect(page.get_by_text(OUTDATED).or_(page.get_by_text("Loading…"))).to_have_count(0)


def test_a_list_of_things_bought_together_says_so_on_the_card(page, shop, demo):
    ids = ["kettle", "teapot"]
    demo.send(*(item(name, label=name) for name in ids))
    orders = [(f"tea-{n}", name) for n in range(5) for name in ids]
    demo.send(*(click(buyer, name, action="purchase", order_id=buyer) for buyer, name in orders))
    demo.settle()
    page.goto(shop.publish(widget(kind="bought_together", like=json.dumps(["kettle"]), limit=1)))
    expect(page.locator(".because summary")).to_have_text("Often bought with kettle.")


def test_a_stop_on_a_kind_of_link_is_in_view_and_does_what_it_says(page, shop, demo):
    choice = "Never go by what other people viewed"
    demo.send(click("wary", "ridge-boot", teaches=False))
    items = demo.get("recommendations", user_id="wary", limit=6)["items"]
    offering = next(each for each in items if choice in [option["text"] for option in each["feedback"]])
    page.goto(shop.publish(widget(consent="true", token=token_of(demo, "wary"))))
    page.get_by_role("button", name=f"Not for me: {offering['label']}").click()
    page.get_by_label(choice).check()
    expect(page.get_by_role("dialog")).to_contain_text(f"Saved: {choice}")
    assert demo.get("profile", user_id="wary")["stops"] == [{"relation": "viewed_together"}]
