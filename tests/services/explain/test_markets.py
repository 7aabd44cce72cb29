"""Answers in a market use its own items, names and prices, and never another's."""

import json

import pytest

from tests.support.events import click, feedback, item, placement, rated

DOMAIN = """
currency = "GBP"
[markets.de]
language = "de"
currency = "EUR"
[relations.category]
[relations.price]
bands = [15]
[aspects.quality]
"""
HOME_WORDS = "Teapot", "Jug", "Ladle", "Kitchen", "Enamel", "£"
GERMAN_WORDS = "Teekanne", "Krug", "Humpen", "Küche", "€"


def both(item_id, label, price, german, german_price, category="Küche"):
    entry = {"label": german, "price": german_price, "category": category, "cost": 1}
    return item(item_id, label=label, price=price, category="Kitchen", markets={"de": entry})


@pytest.fixture
def site(start_site):
    site = start_site(DOMAIN)
    site.send(
        both("a", "Enamel Teapot", 10, "Teekanne", 12),
        both("b", "Enamel Jug", 10, "Krug", 40),
        both("c", "Cup", 20, "Tasse", 12),
        item("home", label="Ladle", category="Kitchen", price=2),
        {
            "event": "market_entry",
            "id": "de",
            "market": "de",
            "label": "Humpen",
            "category": "Küche",
            "price": 9,
        },
        *(item(f"other{n}", label=f"Rake {n}", category="Garden", available=False) for n in range(8)),
    )
    return site


def german(site, path="recommendations", **query):
    answer = site.get(path, market="de", **query)
    text = json.dumps(answer, ensure_ascii=False)
    assert not [word for word in HOME_WORDS if word in text], text
    return answer


def by_id(answer):
    return {each["item_id"]: each for each in answer["items"]}


def test_a_market_has_its_own_items_names_prices_and_language(site):
    site.send(click("u", "a"))
    answer = german(site, user_id="u", detail="full")
    assert {id_: each["attributes"]["price"] for id_, each in by_id(answer).items()} == {
        "b": 40,
        "c": 12,
        "de": 9,
    }
    assert (answer["currency"], answer["language"], answer["market"]) == ("EUR", "de", "de")
    assert "Teekanne" in by_id(answer)["b"]["summary"] and "Küche" in by_id(answer)["b"]["reasons"][0]["text"]
    assert german(site, language="fr")["language"] == "fr"


def test_neither_market_names_an_item_that_only_the_other_has(site):
    site.send(*(click(user, id_) for user in "xyz" for id_ in ("home", "de", "b")))
    site.send(click("u", "home"), click("v", "de"), feedback("v", stop={"node": "item:de"}), click("w", "de"))
    site.settle()
    assert "anderer Artikel" in by_id(german(site, user_id="u"))["b"]["summary"]
    assert german(site, "profile", user_id="u")["clicks"][0]["label"] is None
    at_home = [site.get("recommendations", user_id="w", detail="full"), site.get("profile", user_id="v")]
    assert "another item" in by_id(at_home[0])["b"]["summary"]
    assert not [word for word in GERMAN_WORDS if word in json.dumps(at_home, ensure_ascii=False)]


def test_no_reason_names_a_band_of_prices_or_a_value_that_the_two_do_not_share_there(site):
    site.send(
        both("b", "Enamel Jug", 10, "Krug", 40, category="Garten"), both("d", "Bowl", 10, "Schale", 50, "Bad")
    )
    items = by_id(german(site, like="a", detail="full"))
    texts = [items[id_]["reasons"][0]["text"] for id_ in "bd"]
    assert not [text for text in texts if "15" in text or "Küche" in text]
    assert texts[1] == "Schale passt zu Teekanne."


def test_a_reason_quotes_only_words_that_the_markets_own_texts_have(site):
    def quoted():
        [reason] = by_id(german(site, like="a", detail="full"))["b"]["reasons"]
        return [path["words"] for path in reason["paths"] if path["relations"] == ["shared_words"]]

    site.send(
        both("a", "Enamel Teapot Nordvik", 10, "Teekanne", 12), both("b", "Nordvik Jug", 10, "Krug", 40)
    )
    assert quoted() == [[]]
    site.send(
        both("a", "Teapot Nordvik", 10, "Teekanne Nordvik", 12),
        both("b", "Nordvik Jug", 10, "Krug NORDVIK", 40),
    )
    assert quoted() == [["NORDVIK"]]


@pytest.mark.parametrize("who", ["feedback", "site_feedback"])
def test_a_stop_on_a_band_means_the_prices_of_the_market_that_is_asked(site, who):
    site.send({"event": who, "user_id": "u", "stop": {"all": ["price:15.."]}})
    assert by_id(german(site, user_id="u")).keys() == {"a", "c", "de"}
    assert set(site.recommended("u")) == {"a", "b", "home"}
    why = german(site, "why-not", user_id="u", item_id="b")
    assert why["verdict"] == "stopped" and "€" in why["text"]


def test_every_value_that_a_feedback_form_offers_removes_its_item_in_that_market(site):
    site.send(click("u", "a"))
    choices = [each for each in by_id(german(site, user_id="u"))["b"]["feedback"] if "all" in each["stop"]]
    assert [each["stop"]["all"] for each in choices] == [["category:Küche"], ["price:15.."]]
    for choice in choices:
        site.send(feedback("u", stop=choice["stop"]))
        assert "b" not in by_id(german(site, user_id="u")), choice
        site.send(feedback("u", unstop=choice["stop"]))


def test_filters_and_queries_go_by_the_markets_attributes_and_follow_its_updates(site):
    def found(**query):
        return {id_ for id_, each in by_id(german(site, **query)).items()}

    assert found(filter="price:30..") == {"b"} and found(query="enamel") == set()
    assert german(site, query="teekannen")["items"][0]["item_id"] == "a"
    assert site.get("recommendations", query="humpen")["items"] == []
    site.send(
        {"event": "update_item", "id": "c", "markets": {"de": {"price": 35, "label": "Becher"}, "fr": {}}}
    )
    site.send({"event": "update_item", "id": "b", "markets": {"de": {"available": False}}})
    assert found(filter="price:30..") == {"c"} and "c" in found(query="becher") and not found(query="tasse")
    assert "b" in site.recommended("u")


def test_a_placement_may_name_its_market(site):
    site.send(placement("start", market="de", filter=["price:30.."]))
    answer = site.get("recommendations", placement="start")
    assert (answer["market"], [each["label"] for each in answer["items"]]) == ("de", ["Krug"])


def test_the_consoles_search_follows_each_markets_labels_as_they_change(site):
    def found(q, **market):
        return [each["item_id"] for each in site.get("console/items", q=q, by_links=False, **market)["items"]]

    assert (found("jug"), found("krug", market="de")) == (["b"], ["b"])
    site.send(both("b", "Pitcher", 10, "Karaffe", 40), item("jug-2"), {"event": "delete_item", "id": "a"})
    site.settle()
    assert (found("jug"), found("pitcher"), found("teapot")) == (["jug-2"], ["b"], [])
    assert (found("krug", market="de"), found("karaffe", market="de")) == ([], ["b"])


def test_every_read_that_names_items_takes_a_market(site):
    site.send(*rated("a", "quality", 6))
    assert german(site, "explanations", item_id=["a", "home"])["missing"] == ["home"]
    assert german(site, "cases", item_id="a", detail="full")["label"] == "Teekanne"
    assert german(site, "why-not", item_id="home")["verdict"] == "unavailable"
    assert site.http.get("/v1/cases", params={"item_id": "home", "market": "de"}).status_code == 404
    listing = german(site, "console/items", q="krug")
    assert [each["item_id"] for each in listing["items"]] == ["b"]
    offers = (
        site.get("console/item", item_id="de")["offers"] + site.get("console/item", item_id="b")["offers"]
    )
    assert [(each["market"], each["price"]) for each in offers] == [("de", 9), (None, 10), ("de", 40)]
    reads = {
        path: {"item_id": "a"} for path in ("explanations", "cases", "why-not", "reviews", "console/item")
    }
    reads |= {path: {"user_id": "u"} for path in ("recommendations", "profile", "console/activation")}
    reads |= {path: {} for path in ("reports/complaints", "reports/placements", "console/items")}
    for path, query in reads.items():
        site.get(path, market="de", **query)
        refusal = site.http.get(f"/v1/{path}", params=query | {"market": "fr"})
        assert (refusal.status_code, "no market 'fr'" in refusal.text) == (422, True), path
