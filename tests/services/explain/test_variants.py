"""Filters on the options of variants, and what browsers see of them."""

import pytest

from tests.support.events import item, placement

DOMAIN = 'shown = ["size", "colour", "price", "variants", "markets"]\n'


def variant(size, colour, price=20, **fields):
    return {"id": f"{size}-{colour}", "size": size, "colour": colour, "price": price, **fields}


@pytest.fixture
def site(start_site):
    site = start_site(DOMAIN)
    site.send(
        item("tee", variants=[variant("S", "red", sku="T1", cost=7), variant("M", "blue", 24, sku="T2")]),
        item("polo", colour="red", variants=[{"id": "p1", "size": "M"}, {"id": "p2", "size": "L"}], price=30),
        item("cap", size="M", colour="red", price=9, markets={"us": {"price": 8, "cost": 2}}),
    )
    return site


def found(site, *filters, **query):
    return {each["item_id"] for each in site.get("recommendations", filter=filters, **query)["items"]}


def test_one_available_variant_must_meet_every_filter_on_options(site):
    assert found(site, "size:M", "colour:red") == {"polo", "cap"}
    assert found(site, "size:M", "size:S", "colour:red") == {"tee", "polo", "cap"}
    assert found(site, "size:M", "price:..22") == {"cap"}
    assert found(site, "size:M", "price:22..") == {"tee", "polo"} and found(site, "price:22..") == {"polo"}


def test_a_variant_has_the_items_value_of_an_option_that_it_lacks(site):
    site.send(
        item("polo", colour="green", price=30, variants=[{"id": 1, "size": "M"}, variant("L", "red", 40)])
    )
    assert found(site, "size:M", "colour:green", "price:30") == {"polo"}
    assert found(site, "size:L", "colour:green") == set()


def test_filters_follow_the_stock_of_each_variant(site):
    assert found(site, "size:S", "colour:red") == {"tee"}
    site.send({"event": "update_item", "id": "T1", "available": False})
    assert found(site, "size:S", "colour:red") == found(site, "size:S") == set()
    assert "tee" in found(site, without="colour:red")
    site.send({"event": "update_item", "id": "T2", "colour": "red"})
    assert "tee" in found(site, "size:M", "colour:red")


def test_a_placements_options_and_a_requests_are_met_together(site):
    site.send(placement("red", filter=["colour:red"]))
    assert found(site, "size:M", placement="red") == {"polo", "cap"}


def test_browsers_see_only_the_named_fields_of_variants_and_entries(site):
    token = site.http.post("/v1/tokens", json={"user_id": "u"}).json()["token"]
    answer = site.http.get("/v1/recommendations", headers={"Authorization": f"Bearer {token}"}).json()
    shown = {each["item_id"]: each["attributes"] for each in answer["items"]}
    assert shown["tee"]["variants"][0] == variant("S", "red")
    assert shown["cap"]["markets"] == {"us": {"price": 8}}
