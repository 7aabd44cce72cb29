"""What the console and "Your data" are given, without a browser."""

from tests.support.events import alias, click, erase, item, rated, review
from whyso_collector.admin import census


def found(site, q, **options):
    return [listed["item_id"] for listed in site.get("console/items", q=q, **options)["items"]]


def test_search_puts_an_exact_name_first_and_reads_any_apostrophe(site):
    site.send(
        item("annex", label="Hotel Sol Annex"),
        item("sol", label="Hotel Sol"),
        item("curly", label="L’Étoile"),
        item("straight", label="L'Etoile Bleue"),
        *rated("annex", "pool", 9),
    )
    assert found(site, "hotel  SOL") == ["sol", "annex"]
    assert found(site, "l'etoile") == found(site, "L’étoile") == ["curly", "straight"]


def test_search_finds_hidden_items_when_asked_and_takes_no_price_for_a_word(site):
    site.send(item("shy", label="Shy Inn", hidden=True, aliases=["sku"]), item("a", price=118, city="Porto"))
    assert found(site, "shy inn") == found(site, "118") == found(site, "porto", by_links=False) == []
    assert found(site, "shy inn", hidden=True) == found(site, "sku", hidden=True) == ["shy"]
    assert site.get("console/item", item_id="shy")["item"]["hidden"]


def test_each_word_of_a_search_may_be_in_the_name_or_in_a_link(site):
    site.send(
        item("linked", label="Casa Azul", city="Évora", amenities=["Roof pool"]),
        item("named", label="Evora Pool House"),
        item("half", label="Pool Hall", city="Porto"),
        item("shy", label="Pool Inn", city="ÉVORA", hidden=True),
    )
    assert found(site, "pool evora") == ["named", "linked"]
    assert sorted(found(site, "pool evora", hidden=True)) == ["linked", "named", "shy"]
    assert found(site, "pool evora", filter="city:Nowhere") == []


def test_an_aspect_is_compared_only_where_both_sides_have_enough_votes(site):
    site.send(
        *(item(name, city="Porto") for name in "ab"),
        *(event for name in "ab" for event in rated(name, "pool", 8)),
        *rated("a", "bar", 8),
        *rated("a", "gym", 1),
        *rated("b", "gym", 8),
    )
    aspects = site.get("console/item", item_id="a")["aspects"]
    assert [aspect["case"]["aspect"] for aspect in aspects if aspect["is_compared"]] == ["pool"]


def test_the_status_counts_the_people_and_clicks_that_are_held(site):
    site.send(click("ann", "a"), click("ann", "b"), click("anon:1", "a"), click("bob", "a"))
    site.send(alias("ann", "anon:1"), erase("bob"))
    status = site.get("status")
    assert (status["users"], status["clicks"], status["users_and_clicks_are_estimates"]) == (1, 3, False)


def test_a_large_sites_counts_are_estimated_from_a_sample(site, redis, monkeypatch):
    site.send(*(click(f"u{n}", name) for n in range(2000) for name in "ab"))
    monkeypatch.setattr(census, "_KEYS_SCANNED", 500)
    users, clicks, is_estimate = census.take_census(redis)
    assert is_estimate and 1800 < users < 2200 and abs(clicks - 2 * users) <= 2


def test_a_profile_has_the_text_of_a_review_only_for_its_author(site):
    text = "The breakfast was awful."
    site.send(item("a", label="Sol"), review("r", "a", user_id="ann", text=text, rating=2))
    site.send({"event": "review_read", "user_id": "bob", "review_id": "r"})
    [written], [read] = (site.get("profile", user_id=name)["reviews"] for name in ("ann", "bob"))
    assert (written["label"], written["excerpt"], written["criticises"]) == ("Sol", text, ["Breakfast"])
    assert (read["label"], read["excerpt"], read["rating"]) == ("Sol", "", None)
