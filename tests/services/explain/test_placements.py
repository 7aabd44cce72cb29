"""Placements: their options, pins and boosts, and what is said of them."""

import csv
import json

import pytest

from tests.support.events import click, feedback, item, placement
from whyso.errors import InvalidError
from whyso_cli.campaign import read_users


@pytest.fixture
def shop(start_site):
    site = start_site("products")
    pens = (
        item(f"p{n}", category="Pens", brand="Acme" if n < 5 else "Norr", margin=n / 100) for n in range(20)
    )
    site.send(*pens, item("wrap", label="=Gift wrap"))
    return site


def as_browser(site, user_id="u", **query):
    token = site.http.post("/v1/tokens", json={"user_id": user_id}).json()["token"]
    return site.http.get(
        "/v1/recommendations",
        params={"user_id": user_id, **query},
        headers={"Authorization": f"Bearer {token}"},
    )


def test_a_request_narrows_a_placement_and_may_change_its_defaults(shop):
    shop.send(placement("page", filter="margin:..0.06", exclude="p0", limit=3))
    assert len(shop.recommended("u", placement="page")) == 3
    assert len(shop.get("recommendations", placement="page", limit=10)["items"]) == 6  # 10 is the default
    assert sorted(shop.recommended("u", placement="page", limit=9, filter="brand:Norr")) == ["p5", "p6"]
    assert sorted(shop.recommended("u", placement="page", limit=9, filter="margin:0.06..")) == ["p6"]
    shop.send({"event": "delete_placement", "name": "page"})
    assert as_browser(shop, placement="page").status_code == 422


@pytest.mark.parametrize("kind", ["related", "new", "trending"])
def test_promotion_is_disclosed_and_its_private_cause_is_not(shop, kind):
    shop.send(placement("page", kind=kind, pin="wrap", boost=[{"filter": "margin:0.07..0.07", "factor": 90}]))
    answer = as_browser(shop, placement="page", like="p10")
    items = answer.json()["items"]
    assert [(each["item_id"], each["promoted"]) for each in items[:2]] == [("wrap", True), ("p7", True)]
    assert [each["summary"].startswith("The shop promotes") for each in items] == [True] * 2 + [False] * 8
    assert items[0]["source"] == "pinned" and "margin" not in answer.text


def test_a_pin_gives_way_to_a_visitors_stop_and_to_an_item_that_cannot_be_had(shop):
    shop.send(placement("page", pin=["p1", "p2", "p3", "gone"], limit=2), click("u", "p3"))
    shop.send(
        feedback("u", stop={"node": "item:p1"}), {"event": "update_item", "id": "p2", "available": False}
    )
    assert shop.recommended("u", placement="page")[0] == "p3"
    assert shop.recommended("other", placement="page") == ["p1", "p3"]


def test_why_not_tells_what_the_placement_did(shop):
    shop.send(placement("page", pin="wrap", without="brand:Acme", limit=1))
    asked = {
        name: shop.get("why-not", placement="page", like="p10", item_id=name) for name in ("wrap", "p1", "p9")
    }
    assert [each["verdict"] for each in asked.values()] == ["recommended", "filtered", "outscored"]
    assert (
        "with a pin" in asked["wrap"]["text"]
        and "promotes others in this list: =Gift wrap" in asked["p9"]["text"]
    )


def test_a_preview_names_a_mistake_that_a_browser_is_not_shown(shop):
    draft = {"pin": ["wrap"], "boost": [{"filter": "margn:0.1..", "factor": 2}]}
    refusal = shop.http.post("/v1/placements/preview", json={"placement": draft})
    assert refusal.status_code == 422 and "did you mean margin?" in refusal.json()["detail"]
    preview = shop.http.post(
        "/v1/placements/preview", json={"placement": {"pin": "wrap"}, "request": {"limit": 2}}
    )
    assert preview.json()["items"][0]["item_id"] == "wrap" and shop.get("placements")["placements"] == []
    shop.send(placement("page", **draft))
    assert as_browser(shop, placement="page").status_code == 200


@pytest.mark.parametrize(
    ("event", "named"),
    [
        (placement("page", pins=["wrap"]), "did you mean pin?"),
        (placement("page", kind="popular"), "kind"),
        (placement("é" * 33), "64 bytes"),
        (
            {"event": "experiment", "name": "x", "arms": {"whyso": 1, "none": 1}, "control": "bestsellers"},
            "control",
        ),
    ],
)
def test_a_faulty_event_is_refused(shop, event, named):
    answer = shop.http.post("/v1/events", json=event)
    assert answer.status_code == 422 and named in answer.json()["detail"]


def test_a_campaign_gets_each_users_list_and_its_text_stays_text(shop, tmp_path):
    shop.send(placement("email", pin="wrap", limit=2), click("ann", "p1"))
    (users := tmp_path / "users.csv").write_text(
        "Spring mailing\n\nName;Customer ID\nAnn;ann\n;\nBob;007\nAnn;ann\n"
    )
    lines = shop.run("recommend", "--users", users, "--placement", "email").stdout.splitlines()
    assert [(each["user_id"], len(each["items"])) for each in map(json.loads, lines)] == [
        ("ann", 2),
        ("007", 2),
    ]
    table = shop.run("recommend", "--users", users, "--placement", "email", "--csv").stdout.lstrip("\ufeff")
    first, second, *_ = csv.DictReader(table.splitlines())
    assert (first["label"], first["promoted"], second["summary"]) == (
        "'=Gift wrap",
        "True",
        "Because you viewed p1.",
    )


def test_a_file_of_users_needs_a_header_only_if_it_has_columns(tmp_path):
    (users := tmp_path / "users.txt").write_text('\ufeffann\r\n\r\n"bob"\r\n')
    assert read_users(users) == ["ann", "bob"]
    users.write_text("Ann,ann\nBob,bob\n")
    with pytest.raises(InvalidError, match="user_id"):
        read_users(users)


def test_a_boost_without_a_colon_is_refused_in_plain_words(site):
    draft = {"boost": [{"filter": "margin", "factor": 2}]}
    detail = site.http.post("/v1/placements/preview", json={"placement": draft}).json()["detail"]
    assert "NAME:VALUE" in detail and "regex" not in detail
