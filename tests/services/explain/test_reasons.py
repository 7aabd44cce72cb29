"""Reasons: their energies, their words, and the feedback forms made from them."""

import pytest

from tests.support.events import click, feedback, item
from whyso.model.domain import built_in_names, load_domain
from whyso_explain.wording.grammar import phrase

RECORDS = """
[relations.genre]
singular = "belongs to"
classes = { Music = ["Jazz", "Rock"] }
[relations.sequel_to]
type = "item"
singular = "is a sequel to"
[relations.record_label]
[relations.minutes]
singular = "runs {} minutes"
bands = [30, 60]
[relations.director]
type = "person"
singular = "is directed by"
[relations.actor]
type = "person"
singular = "features"
"""


@pytest.mark.parametrize(
    ("clicked", "found", "text"),
    [
        (
            {"genre": "Jazz"},
            {"genre": "Rock"},
            "B belongs to Rock. Rock is a kind of Music, just like Jazz. A belongs to Jazz.",
        ),
        ({}, {"sequel_to": "A"}, "B is a sequel to A."),
        ({"sequel_to": "B"}, {}, "A is a sequel to B."),
        ({"record_label": "Blue"}, {"record_label": "Blue"}, "B has the record label Blue, just like A."),
        ({"minutes": 30}, {"minutes": "59.5"}, "B runs between 30 and 60 minutes, just like A."),
        ({"minutes": 5}, {"minutes": 29}, "B runs under 30 minutes, just like A."),
        ({"actor": "P"}, {"director": "P"}, "B is directed by P. A features P."),
        (
            {"director": "P", "actor": "Q"},
            {"director": "P", "actor": "Q"},
            "Both B and A are directed by P and feature Q.",
        ),
    ],
)
def test_paths_read_as_true_sentences(start_site, clicked, found, text):
    site = start_site(RECORDS)
    site.send(item("A", **clicked), item("B", **found), click("u", "A"))
    assert site.activated("u")["B"]["reasons"][0]["text"] == text


def test_every_built_in_relation_agrees_with_a_plural_subject():
    plurals = {
        phrase(r.plural, "X") for name in built_in_names() for r in load_domain(name).relations.values()
    }
    assert plurals == {
        "are in X", "offer X", "are priced X", "serve X food", "are listed under X", "are made by X",
        "are tagged X", "are classed as X", "are directed by X", "feature X", "are written by X",
    }  # fmt: skip


def test_a_filter_on_a_class_takes_in_all_below_it(start_site):
    site = start_site(RECORDS)
    site.send(item("a", genre="Jazz"), item("b", genre="Poetry"))
    assert site.recommended("u", filter="genre:Music") == ["a"]
    assert site.recommended("u", filter="genre:music") == ["a"]


def test_a_context_on_a_band_names_what_is_banded(start_site):
    site = start_site(RECORDS)
    site.send(item("a", minutes=45), {"event": "context", "user_id": "u", "node": "minutes:30..60"})
    found = site.activated("u")["a"]
    assert found["summary"] == "Related to minutes between 30 and 60."
    assert found["reasons"][0]["text"] == "a runs between 30 and 60 minutes."


def test_reasons_decay_weigh_by_action_and_add_up(site):
    site.send(*(item(name, city="Cork") for name in "abcdez"))
    site.send(
        click("u", "a", action="purchase"),
        click("u", "b", action="cart"),
        *(click("u", name) for name in "cde"),
    )
    site.settle()
    brief, full = site.activated("u")["z"], site.activated("u", detail="full")["z"]
    energies = {reason["start"]: reason["energy"] for reason in full["reasons"]}
    unit = energies["item:e"]
    weights = {
        f"item:{name}": 0.9**age * (1 + age) ** -0.9 * energy
        for age, (name, energy) in enumerate(zip("edcba", (1, 1, 1, 2, 3), strict=True))
    }
    assert energies == pytest.approx({start: unit * weight for start, weight in weights.items()})
    assert list(energies.values()) == sorted(energies.values(), reverse=True)
    assert len(brief["reasons"]) == 3
    assert sum(r["energy"] for r in brief["reasons"]) + brief["other_energy"] == pytest.approx(
        sum(energies.values())
    )
    assert brief["activation"] == pytest.approx(sum(energies.values()))
    assert brief["summary"] == "Because you viewed e and d."
    assert "bought a" in full["reasons"][2]["brief"]


def test_clicks_on_one_item_are_one_reason(site):
    site.send(
        item("a", city="Cork"),
        item("b", city="Cork"),
        click("once", "a"),
        click("twice", "a"),
        click("twice", "a"),
    )
    site.settle()
    (once,), (twice,) = (site.activated(user)["b"]["reasons"] for user in ("once", "twice"))
    assert (twice["energy"], twice["age"]) == (pytest.approx((1 + 0.9 * 2**-0.9) * once["energy"]), 0)


def test_a_context_is_exogenous_and_is_never_called_a_click(site):
    site.send(
        item("a", city="Cork"),
        item("x", city="Oslo"),
        {"event": "context", "user_id": "u", "node": "city:Oslo"},
    )
    (found,) = site.activated("u").values()
    assert (found["summary"], found["reasons"][0]["text"]) == ("Related to Oslo.", "x is in Oslo.")
    assert found["reasons"][0]["exogenous"] is True
    profile = site.get("profile", user_id="u")
    assert (profile["clicks"], profile["contexts"][0]["node"]) == ([], "city:Oslo")


def test_a_weight_changes_earlier_clicks_for_one_user_and_a_factor_of_one_undoes_it(start_site):
    site = start_site("movies")
    site.send(item("a", actor="P", director="Q"), item("acted", actor="P"), item("directed", director="Q"))
    site.send(click("u", "a"), click("other", "a"))
    site.settle()

    def lead(user):
        found = site.activated(user)
        return found["directed"]["activation"] / found["acted"]["activation"]

    site.send(feedback("u", weight={"relation": "director", "factor": 2}))
    assert (lead("u"), lead("other")) == pytest.approx(
        (4**0.8, 1)
    )  # two such links, and the activation function
    site.send(feedback("u", weight={"relation": "director", "factor": 1}))
    assert lead("u") == pytest.approx(1)
    assert site.get("profile", user_id="u")["weights"] == []


def test_a_choice_takes_the_item_out_of_the_list(site):
    site.send(
        *(item(name, city="Lisbon", price=60, amenities="spa") for name in "abcd"), item("x", city="Oslo")
    )
    site.send(click("u", "a"), click("u", "b"))
    form = site.activated("u")["c"]["feedback"]
    assert [option["text"] for option in form][:2] == ["Not interested in c", "Nothing in Lisbon"]
    assert "Nothing priced between 50 and 75" in [option["text"] for option in form]
    for option in form:
        site.send(feedback("u", stop=option["stop"]))
        assert "c" not in site.recommended("u") and not option["mild"], option
        site.send(feedback("u", unstop=option["stop"]))
    site.send(feedback("u", stop=form[1]["stop"]))
    assert site.recommended("u") == ["x"]
    assert site.get("profile", user_id="u")["stop_texts"] == ["Nothing in Lisbon"]


def test_a_form_offers_to_stop_a_click_only_if_that_is_the_items_one_reason(site):
    site.send(item("a", city="Cork"), item("b", city="Cork"), click("u", "a"))
    stop = {"node": "item:a"}
    assert stop in [option["stop"] for option in site.activated("u")["b"]["feedback"]]
    assert stop not in [option["stop"] for option in site.activated("u", like="a")["b"]["feedback"]]


def test_the_papers_form_offers_all_five_kinds_of_stop_and_each_takes_energy_away(start_site):
    site = start_site("movies", spreading="paper")
    film = {"type": "film", "actor": "P", "director": "Q"}
    site.send(item("a", **film), item("b", **film), item("c", type="book"), click("u", "a"))
    site.settle()
    before = site.activated("u")["b"]
    assert {kind for option in before["feedback"] for kind in option["stop"]} == {
        "node",
        "link",
        "all",
        "relation",
        "type",
    }
    assert "Don't go by Q" in [option["text"] for option in before["feedback"]]
    for option in before["feedback"]:
        site.send(feedback("u", stop=option["stop"]))
        assert site.activated("u").get("b", {"activation": 0})["activation"] < before["activation"], option
        assert site.get("profile", user_id="u")["stop_texts"] == [option["text"]]
        site.send(feedback("u", unstop=option["stop"]))
    assert site.activated("u")["b"] == before


def test_a_stop_on_a_relation_that_the_domain_lacks_is_refused(site):
    answer = site.http.post("/v1/events", json=feedback("u", stop={"relation": "citty"}))
    assert answer.status_code == 422 and "citty" in answer.json()["detail"]
