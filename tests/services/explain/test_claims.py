"""Pros, cons, counts and quotes under the default method, and whose importance orders them."""

from tests.support.events import click, feedback, item, rated, review
from tests.support.site import Site


def explained(site, ids="ab", **query):
    return site.get("explanations", item_id=list(ids), rank_by="given", **query)["items"]


def said(item_id, text, times=6):
    return [review(f"{item_id}{text}{n}", item_id, text=text) for n in range(times)]


def test_a_difference_counts_only_if_it_clears_its_uncertainty(site):
    site.send(*map(item, "abcd"), *rated("a", "bar", 9, 1), *rated("b", "bar", 8, 2))
    site.send(*rated("c", "bar", 90, 10), *rated("d", "bar", 80, 20))
    assert explained(site, "ab")[0]["pros"] == []
    assert explained(site, "cd")[0]["pros"][0]["alternatives"] == ["d"]


def test_a_con_takes_three_complaints(site):
    site.send(*map(item, "abc"), *rated("a", "bar", 30), *rated("b", "bar", 3, 2), *rated("c", "bar", 3, 3))
    assert [len(explained(site, pair)[0]["cons"]) for pair in ("ba", "ca")] == [0, 1]


def test_a_con_that_most_still_liked_says_so(site):
    site.send(
        *map(item, "abc"),
        *rated("a", "parking", 13, 7),
        *rated("b", "parking", 20),
        *rated("c", "parking", 20),
    )
    ours = explained(site, "abc")[0]
    assert ours["cons"][0]["text"] == "Rated lower than 2 of 2 alternatives (65% positive)"
    assert ours["summary"] == "Guests rate it lower than 2 of 2 alternatives for parking (65% positive)."


def test_few_reviews_give_plain_counts_and_no_comparison(site):
    site.send(item("a"), item("b"), *rated("a", "breakfast", 3, 1), *rated("b", "breakfast", 0, 30))
    ours, theirs = explained(site, detail="full")
    assert (ours["pros"], theirs["cons"], ours["strength"]) == ([], [], 0)
    assert ours["summary"] == "3 of 4 reviews praise the breakfast (1 against)."


def test_a_tie_is_neither_praise_nor_criticism(site):
    site.send(item("a"), item("b"), *rated("a", "breakfast", 2, 2))
    ours, _ = explained(site, detail="full")
    assert ours["summary"] == "Reviews are split on the breakfast (2 in favour, 2 against)."


def test_quotes_are_verbatim_on_the_claims_side_and_never_repeat(site):
    site.send(
        item("a"),
        item("b"),
        *said("a", "The breakfast was wonderful."),
        *said("b", "The breakfast was awful.", 9),
    )
    site.send(review("kind", "b", text="The breakfast was delicious."))
    ours, theirs = explained(site)
    assert [q["text"].rstrip(".") for q in ours["pros"][0]["quotes"]] == ["The breakfast was wonderful"]
    assert [q["text"].rstrip(".") for q in theirs["cons"][0]["quotes"]] == ["The breakfast was awful"]


def test_a_backup_quote_is_shown_only_for_a_claim_that_has_no_other(site):
    doubtful = "The pool was small but we had a swim."
    site.send(*map(item, "abc"), *said("a", doubtful), *said("b", "The pool was lovely."))
    site.send(*said("c", doubtful), *said("c", "The pool was awful.", 1))
    assert [quote["text"] for quote in explained(site, "ab")[0]["cons"][0]["quotes"]] == [doubtful]
    assert [quote["text"] for quote in explained(site, "cb")[0]["cons"][0]["quotes"]] == [
        "The pool was awful."
    ]
    assert explained(site, "a")[0]["counts"][0]["quotes"] == []


def test_hidden_quotes_stay_hidden_after_another_import_and_the_review_still_counts(site):
    written = review("r", "a", text="The pool was lovely.")
    site.send(item("a"), written)
    assert explained(site, "a")[0]["counts"][0]["quotes"]
    site.send({"event": "hide_quotes", "review_id": "r"})
    for again in ([written], [{"event": "delete_review", "review_id": "r"}, written | {"title": "Edited"}]):
        site.send(*again)
        assert explained(site, "a")[0]["counts"][0]["quotes"] == []
        assert site.votes("a") == {"pool": (1, 0)}


def test_a_blocked_word_costs_the_quote_and_another_takes_its_place(start_site):
    site = start_site(blocked_words="DAMN, heavenly")
    blocked = [review(f"r{n}", "a", text=f"The pool was damn lovely on day {n}.") for n in range(20)]
    site.send(item("a"), *blocked, review("old", "a", text="Nice pool.", timestamp="2001-01-01"))
    assert [quote["review_id"] for quote in explained(site, "a")[0]["counts"][0]["quotes"]] == ["old"]


def test_the_owner_decides_what_browsers_see_of_cons(start_site):
    start_site().send(
        item("a"), item("b"), *said("a", "The pool was filthy."), *said("b", "The pool was lovely.")
    )
    seen = {}
    for choice in ("quotes", "counts", "hidden"):
        site = start_site(browser_cons=choice)
        browser = Site(site.url, site.http.post("/v1/tokens", json={"user_id": "u"}).json()["token"])
        seen[choice] = explained(browser)[0]
        assert explained(site)[0]["cons"][0]["quotes"]
    assert seen["quotes"]["cons"][0]["quotes"]
    assert (seen["counts"]["cons"][0]["negative"], seen["counts"]["cons"][0]["quotes"]) == (6, [])
    assert (seen["hidden"]["cons"], seen["hidden"]["counts"], seen["hidden"]["summary"]) == ([], [], "")


def test_importance_comes_from_every_source_and_always_from_the_crowd(site):
    site.send(*map(item, ("a", "b", "spa")), *rated("spa", "pool", 1))
    for aspect, votes in (("bar", 12), ("pool", 10)):
        site.send(*rated("a", aspect, votes), *rated("b", aspect, 0, votes))
    site.send(
        *(review(f"own{n}", "spa", user_id="writer", aspect_ratings={"pool": 3}) for n in range(2)),
        *({"event": "review_read", "user_id": "reader", "review_id": f"a-pool-{n}"} for n in range(2)),
        click("clicker", "spa"),
        feedback("stater", weight={"aspect": "pool", "factor": 2}),
    )
    for user, sources, order in [
        ("stranger", ["crowd"], ["bar", "pool"]),
        ("writer", ["own_reviews", "crowd"], ["pool", "bar"]),
        ("reader", ["read_reviews", "crowd"], ["pool", "bar"]),
        ("clicker", ["clicked_items", "crowd"], ["pool", "bar"]),
        ("stater", ["crowd", "weights"], ["pool", "bar"]),
    ]:
        answer = site.get("explanations", user_id=user, item_id=["a", "b"])
        assert answer["importance_sources"] == sources
        assert [pro["aspect"] for pro in answer["items"][0]["pros"]] == order
    assert site.get("profile", user_id="stranger")["importance"] == {}
    assert list(site.get("profile", user_id="writer")["importance"]) == ["pool", "bar"]


def test_an_aspect_of_some_categories_is_claimed_of_no_other(start_site, tmp_path):
    (domain := tmp_path / "domain.toml").write_text(
        '[relations.category]\nclasses = { Frozen = ["Sorbet"] }\n'
        '[aspects.taste]\ncategories = ["frozen"]\n[aspects.value]\n[aspects.fit]\ncategories = [""]'
    )
    site = start_site(str(domain))
    site.send(item("a", category=["New", "Sorbet"]), item("b", category="Shirts"), item("c"))
    for aspect in "taste", "value", "fit":
        site.send(*rated("a", aspect, 30), *rated("b", aspect, 0, 30), *rated("c", aspect, 1))

    def aspects(item_id):
        return {case["aspect"] for case in site.get("cases", item_id=item_id)["aspects"]}

    assert list(map(aspects, "abc")) == [{"taste", "value"}, {"value"}, {"value", "fit"}]
    assert [con["aspect"] for con in explained(site)[1]["cons"]] == ["value"]
    site.send(item("b", category="Sorbet"))
    assert aspects("b") == {"taste", "value"}


def test_reading_a_hidden_items_review_reveals_nothing_of_it(site):
    site.send(item("a", hidden=True), *rated("a", "pool", 1))
    site.send({"event": "review_read", "user_id": "u", "review_id": "a-pool-0"})
    assert site.get("profile", user_id="u")["importance"] == {}
    site.send(item("a", hidden=False))
    assert site.get("profile", user_id="u")["importance"] == {"pool": 1}
