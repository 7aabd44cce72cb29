"""The widget on a page of another origin: what its cards say, and how it fits the page."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.events import item as an_item
from tests.support.events import rated
from tests.support.site import eventually
from tests.web.looking import (
    HOSTILE,
    HOSTILE_ID,
    assert_accessible,
    assert_only_text,
    names,
    visitor_of,
    widget,
)

THREE = ["ridge-boot", "scree-boot", "moorland-boot"]


def opened(page, shop, **attributes):
    """Shows one widget, and returns its items as Whyso gives them by default, with their paths and quotes."""
    with page.expect_request(lambda sent: sent.url.endswith(("recommendations", "explanations"))) as asked:
        page.goto(shop.publish(widget(**attributes)))
    body = asked.value.post_data_json | {"detail": "compelling"}
    return page.request.post(asked.value.url, data=body, headers=asked.value.headers).json()["items"]


def card_of(page, item):
    return page.locator(f"[data-item='{item['item_id']}']")


def test_cards_show_every_item_with_its_claims_in_order(page, shop):
    items = opened(page, shop, like=json.dumps(["ridge-boot", "scree-boot"]), limit=10)
    assert names(page) == [item["label"] for item in items] and len(items) == 10
    assert any(item["pros"] for item in items) and any(item["cons"] for item in items)
    for item in items:
        for side, words, most in (("pros", "Better", 3), ("cons", "Lower", 2)):
            shown, claims = card_of(page, item).locator(f".{side}"), item[side][:most]
            assert shown.locator(".aspect").all_inner_texts() == [claim["label"] for claim in claims]
            assert shown.locator("summary").all_inner_texts() == [
                f"{words} than {'all' if beaten == 9 else f'{beaten} of'} 9 others"
                for beaten in (len(claim["alternatives"]) for claim in claims)
            ]


def test_a_reason_opens_to_its_paths_and_a_comparison_to_its_alternatives(page, shop):
    items = opened(page, shop, like="ridge-boot", limit=10)
    item = next(item for item in items if item["pros"])
    card = card_of(page, item)
    expect(card.locator(".because li")).to_be_hidden()
    assert item["summary"].startswith(item["strongest_link"])
    card.get_by_text(item["strongest_link"]).click()
    expect(card.locator(".because summary")).to_have_text("Related to Ridge Boot.")
    expect(card.get_by_text(item["reasons"][0]["text"])).to_be_visible()

    card.locator(".pros summary").first.press("Enter")
    beaten = {other["label"] for other in items if other["item_id"] in item["pros"][0]["alternatives"]}
    expect(card.locator(".alternatives:visible li")).to_have_count(len(beaten))
    assert set(card.locator(".alternatives:visible li").all_inner_texts()) == beaten


@pytest.mark.parametrize("how", ["hover", "tap", "focus"])
def test_a_bar_shows_its_quotes_until_escape(new_page, shop, how):
    page = new_page(has_touch=True)
    item = next(item for item in opened(page, shop, items=json.dumps(THREE)) if item["pros"])
    getattr(card_of(page, item).locator(".sentiment").first, how)()
    expect(page.get_by_role("tooltip")).to_contain_text(item["pros"][0]["quotes"][0]["text"])
    expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("tooltip")).to_have_count(0)


def test_more_shows_every_claim_against_the_same_items(page, shop, demo):
    items = opened(page, shop, like="ridge-boot")
    ids = [item["item_id"] for item in items]
    in_full = demo.get("explanations", item_id=ids, detail="full", rank_by="given")["items"]
    full = next(
        full
        for full, brief in zip(in_full, items, strict=True)
        if len(full["pros"] + full["cons"]) > len(brief["pros"] + brief["cons"])
    )
    card_of(page, full).locator(".more").press("Enter")
    dialog = page.get_by_role("dialog", name=full["label"])
    expect(dialog.locator(".aspect")).to_have_text(
        [claim["label"] for claim in full["pros"] + full["counts"] + full["cons"]]
    )
    assert all(text.endswith(" 5 others") for text in dialog.locator("summary").all_inner_texts())
    page.keyboard.press("Escape")
    expect(card_of(page, full).locator(".more")).to_be_focused()


def test_a_card_leaves_roundabout_paths_to_more(page, shop):
    def with_a_long_path(route):
        answer = route.fetch()
        body = answer.json()
        reason = body["items"][0]["reasons"][0]
        if "paths" in reason:
            reason["paths"] = [{"length": 2, "text": "Direct."}, {"length": 4, "text": "Roundabout."}]
            reason["text"] = "Direct. Roundabout."
        route.fulfill(response=answer, json=body)

    page.route("**/v1/recommendations", with_a_long_path)
    page.goto(shop.publish(widget(like="ridge-boot")))
    page.locator(".because summary").first.click()
    expect(page.locator(".because li").first).to_have_text("Direct.")
    page.locator(".more").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Direct. Roundabout.")


@pytest.fixture(scope="module")
def rivals(demo):
    """The second has a pro. It is beaten on comfort, yet liked too well for that to be a con."""
    demo.send(
        *(an_item(name, label=name, brand="Rivalry") for name in ("First", "Second", "Unreviewed")),
        *rated("First", "comfort", 40),
        *rated("Second", "comfort", 32, 8),
        *rated("First", "grip", 0, 8),
        *rated("Second", "grip", 8),
    )
    return widget(items=json.dumps(["First", "Second", "Unreviewed"]), layout="table")


def comfort(page):
    return page.get_by_role("row").filter(has_text="Comfort").get_by_role("cell")


def test_a_table_shows_the_figure_of_an_item_that_has_no_pro_or_con(page, shop, rivals):
    page.goto(shop.publish(rivals))
    expect(comfort(page)).to_contain_text(["Better than 1 of 2 others", "80%", "No opinions yet"])


def test_a_table_does_without_cases_that_do_not_load(page, shop, rivals):
    page.route("**/v1/cases?*", lambda route: route.abort())
    page.goto(shop.publish(rivals))
    expect(comfort(page).last).to_have_text("No clear pro or con")


def test_three_items_fit_side_by_side_on_a_phone_and_their_names_stay_in_view(new_page, shop):
    page = new_page(viewport={"width": 360, "height": 500})
    opened(page, shop, items=json.dumps(THREE), layout="table")
    page.get_by_role("rowheader").last.scroll_into_view_if_needed()
    expect(page.get_by_role("columnheader").last).to_be_in_viewport(ratio=1)


def test_hostile_labels_ids_quotes_and_addresses_stay_text(page, shop):
    def with_markup_in_quotes(route):
        # The miner keeps markup out of quotes, but the widget must not depend on that.
        answer = route.fetch()
        markup = json.dumps(HOSTILE)[1:-1]
        route.fulfill(response=answer, body=answer.text().replace("was superb", markup))

    page.route("**/v1/explanations", with_markup_in_quotes)
    both = json.dumps([HOSTILE_ID, "plain"])
    page.goto(shop.publish(widget(items=both, consent="true") + widget(items=both, layout="table")))
    assert names(page)[0] == HOSTILE
    expect(page.locator(".card h3 a")).to_have_attribute("href", f"{shop.url}/plain")
    expect(page.locator(".card li > blockquote").first).to_contain_text(HOSTILE)
    page.locator(".sentiment").first.focus()
    expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE)
    page.get_by_role("button", name=f"More about {HOSTILE}").first.click()
    expect(page.get_by_role("dialog").locator(".finding").first).to_be_visible()
    assert_only_text(page)


def test_the_page_sets_colours_and_words(page, shop):
    shop.pages["/shop.css"] = ":root { --accent: rgb(1, 2, 3); --whyso-accent: var(--accent) }"
    strings = json.dumps({"more": "Mehr", "fact_price": "{value} € das Paar"})
    opened(page, shop, candidate="ridge-boot", heading="Für dich", facts="price", strings=strings)
    expect(page.get_by_role("heading", name="Für dich")).to_be_visible()
    expect(page.locator(".facts")).to_contain_text("139 € das Paar")
    expect(page.get_by_text("Mehr")).to_have_css("color", "rgb(1, 2, 3)")


def test_a_card_has_stars_a_price_and_the_pages_own_button(page, shop, demo):
    button = (
        """<template><button data-name="{label}" title="{brand}" class="{brand}">Buy</button></template>"""
    )
    page.goto(
        shop.publish(widget(button, candidate="ridge-boot", currency="EUR", layout="row", consent="true"))
    )
    rating = demo.get("cases", item_id="ridge-boot")["rating"]
    expect(page.get_by_role("img", name=f"{rating:.1f} out of 5 stars")).to_be_visible()
    expect(page.locator(".row .price")).to_have_text("€139")
    own = page.get_by_role("button", name="Buy")
    assert own.evaluate("e => [e.dataset.name, e.title, e.className]") == [
        "Ridge Boot",
        "Brackenwick",
        "{brand}",
    ]
    own.click()
    user_id = visitor_of(page)
    assert eventually(lambda: demo.clicked(user_id), 30) == ["ridge-boot"]


def test_the_language_words_the_widget_its_prices_and_whysos_answer(page, shop, demo):
    options = {"like": "ridge-boot", "candidate": "meadow-boot"}
    page.goto(shop.publish(f'<div lang="de-DE">{widget(currency="EUR", **options)}</div>'))
    expect(page.get_by_role("heading", name="Das könnte Ihnen auch gefallen")).to_be_visible()
    expect(page.locator(".price")).to_have_text("109\u00a0€")
    [german] = demo.get("recommendations", language="de", **options)["items"]
    page.locator(".because summary").click()
    expect(page.locator(".because li")).to_have_text(german["reasons"][0]["text"])


def test_a_site_adds_a_language_with_a_file(page, shop):
    polish = {"more": "Więcej", "reviews": "{count} opinii", "reviews_few": "{count} opinie"}
    shop.pages["/pl.json"] = json.dumps(polish)
    page.goto(shop.publish(widget(candidate="swift-boot", language="pl", strings="/pl.json")))
    expect(page.locator(".card")).to_contain_text("3 opinie")
    expect(page.locator(".more")).to_have_text("Więcej")


def test_a_classic_script_tag_works_too_and_a_changed_attribute_asks_again(page, shop):
    page.goto(shop.publish(widget(filter="category:Jackets"), script="async"))
    expect(page.locator(".facts", has_text="Jackets")).to_have_count(6)
    page.locator("whyso-recommendations").evaluate(
        "element => element.setAttribute('filter', 'brand:Nowhere')"
    )
    expect(page.locator("[state=empty]")).to_contain_text("try fewer filters")


@pytest.mark.parametrize("lost", ["**/widget.js", "**/widget/elements.js", "**/v1/**"])
def test_when_whyso_is_down_the_page_shows_its_own_content(page, shop, lost):
    page.route(lost, lambda route: route.abort())
    page.goto(shop.publish(widget("<p>Our bestsellers</p>", consent="true", viewing="ridge-boot")))
    page.wait_for_load_state("networkidle")
    expect(page.get_by_text("Our bestsellers")).to_be_visible()
    expect(page.get_by_role("heading")).to_have_text(["Shop"])


def test_after_a_failure_the_visitor_can_try_again(page, shop):
    page.route("**/v1/recommendations", lambda route: route.abort(), times=1)
    page.goto(shop.publish(widget()))
    page.get_by_role("button", name="Try again").click()
    assert len(names(page)) == 6


def test_the_widget_is_accessible_with_its_default_colours(any_page, shop):
    # A dark page that names no colour scheme is the hard case.
    shop.pages["/shop.css"] = "@media (prefers-color-scheme: dark) { html { background: #111; color: #eee } }"
    table = widget(items=json.dumps([*THREE, "plain"]), layout="table")
    any_page.goto(shop.publish(widget(like="ridge-boot", limit=3, consent="true") + table))
    expect(any_page.locator("[state=ready]")).to_have_count(2)
    any_page.locator(".because summary").first.click()
    any_page.locator("details.comparison summary").first.click()
    assert_accessible(any_page)
    for opener, content in ((".more", ".finding"), (".feedback", ".choice"), ("text=Your data", "code")):
        any_page.locator(opener).first.click()
        any_page.get_by_role("dialog").locator(content).first.wait_for()
        assert_accessible(any_page)
        any_page.get_by_role("button", name="Close").click()


@pytest.mark.parametrize("layout", ["row", "grid"])
def test_on_a_phone_no_topic_breaks_in_mid_word_and_each_sign_is_explained(new_page, shop, layout):
    page = new_page(viewport={"width": 320, "height": 640})
    lists = widget(like="ridge-boot", limit=10, layout=layout, language="de")
    page.goto(shop.publish(lists + '<whyso-reviews item="ridge-boot" language="de"></whyso-reviews>'))
    expect(page.locator("[state=ready]")).to_have_count(2)
    broken = page.locator(".aspect:visible").evaluate_all(
        r"""names => names.flatMap(({ firstChild: text }) =>
          [...text.data.matchAll(/\p{L}+/gu)].filter((word) => {
            const range = new Range();
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            return range.getClientRects().length > 1;
          }).map(String))"""
    )
    assert broken == []
    used = set(page.locator(".card .mark:not(:empty)").all_inner_texts())
    assert used == set(page.locator("whyso-recommendations .key .mark").all_inner_texts()) != set()
