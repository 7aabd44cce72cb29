"""Cases in time: what is compared, what an item's page says, and the owner's view of complaints."""

import random

import pytest
from scipy.stats import fisher_exact

from tests.support.events import item, rated, review
from tests.support.site import Site
from whyso_explain.reports.rises import fisher

CLEAN, DIRTY = "Everything was spotless.", "Everything was dirty."


def said(item_id, times, text, day=None, **fields):
    return [
        review(f"{item_id} {text} {day} {n}", item_id, text=text, timestamp=day, **fields)
        for n in range(times)
    ]


def voted(item_id, day, positive, negative=0, aspect="pool"):
    return [
        event | {"review_id": f"{event['review_id']} {day}", "timestamp": day}
        for event in rated(item_id, aspect, positive, negative)
    ]


def browser(site):
    return Site(site.url, site.http.post("/v1/tokens", json={"user_id": "u"}).json()["token"])


def test_a_claim_counts_and_quotes_recent_reviews_and_says_since_when(start_site):
    site = start_site()
    site.send(item("a"), *said("a", 15, CLEAN, "2024-06-15"), *said("a", 40, DIRTY, "2014-05-01"))
    site.send(item("b"), *said("b", 15, DIRTY, "2024-06-15"), *said("b", 40, CLEAN, "2014-05-01"))
    site.send(*said("a", 1, "Everything was wonderfully clean.", "2014-05-01"))
    best = site.get("explanations", item_id=["b", "a"])["items"][0]
    (pro,) = best["pros"]
    assert (best["item_id"], pro["positive"], pro["negative"], pro["since"]) == ("a", 15, 0, "2024-06-01")
    assert pro["text"] == "Rated higher than the alternative (100% positive since June 2024)"
    assert [quote["date"] for quote in pro["quotes"]] == ["2024-06-15"]
    assert site.votes("a") == {"cleanliness": (16, 40)}
    assert "June 2024" in site.get("cases", item_id="a", detail="full")["summary"]
    assert start_site(recent_months=0).get("explanations", item_id=["a", "b"])["items"][0]["item_id"] == "b"


def test_a_comparison_reaches_back_only_for_the_votes_that_it_needs(site):
    site.send(item("a", aliases=["sku"]), *voted("a", "2024-06-01", 4), *voted("sku", "2019-03-09", 9, 1))
    site.send(*voted("a", "2014-01-01", 0, 30), *voted("a", "2013-01-01", 6, aspect="bar"))
    counts = site.get("explanations", item_id="a")["items"][0]["counts"]
    assert [count["text"] for count in counts] == [
        "13 of 14 reviews since March 2019 praise the pool (1 against)",
        "All 6 opinions on the bar are positive",
    ]


def test_older_votes_that_agree_with_the_recent_ones_still_count(site):
    site.send(item("a"), *voted("a", "2024-06-01", 9, 1), *voted("a", "2014-01-01", 16, 4))
    (count,) = site.get("explanations", item_id="a")["items"][0]["counts"]
    assert (count["positive"], count["negative"], count["since"]) == (25, 5, None)


def test_a_period_is_exact_to_the_day_and_lists_the_reviews_that_it_counts(site):
    days = {"2024-04-30T23:59:59Z": 1, "2024-05-10": 2, "2024-06-01": 4, "2024-06-15T12:00:00Z": 8}
    site.send(item("a"), *(event for day, times in days.items() for event in voted("a", day, 1, times)))
    for period, complaints in [
        ({}, 15),
        ({"since": "2024-05-01"}, 14),
        ({"since": "2024-06-02"}, 8),
        ({"until": "2024-06-01"}, 7),
        ({"since": "2024-05-11", "until": "2024-06-15"}, 12),
        ({"since": "2024-06-01", "until": "2024-06-14"}, 4),
    ]:
        assert site.get("cases", item_id="a", **period)["aspects"][0]["negative"] == complaints
        listed = site.get("reviews", item_id="a", aspect="pool", polarity="negative", **period)["reviews"]
        assert len(listed) == complaints
    assert site.get("cases", item_id="a", since="2030-01-01")["aspects"] == []


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("cases?item_id=a&since=soon", "since"),
        ("cases?item_id=a&since=2024-02-01&until=2024-01-01", "after until"),
        ("reviews?item_id=a&aspect=pol", "did you mean pool"),
        ("recommendations?like=a&better_at=pol", "did you mean pool"),
        ("recommendations?better_at=pool", "one like"),
    ],
)
def test_a_mistake_is_named(site, path, named):
    site.send(item("a"))
    answer = site.http.get(f"/v1/{path}")
    assert answer.status_code == 422 and named in answer.json()["detail"]


def test_the_ends_of_the_calendar_are_periods_like_any_other(site):
    site.send(item("a"), *voted("a", "2024-01-01", 1))
    assert site.get("cases", item_id="a", since="0001-01-01", until="9999-12-31")["reviews"] == 1
    for period in ({"since": "9999-12-31"}, {"until": "0001-01-01"}, {"since": "0001-01-01"}):
        assert site.get("reports/complaints", **period)["complaints"] == []


def test_reviews_come_in_pages_newest_first_and_show_whether_their_quotes_are_hidden(site):
    site.send(item("a"), *(review(f"r{n}", "a", text=DIRTY, timestamp=f"2024-0{n}-01") for n in (1, 2, 3, 4)))
    site.send({"event": "hide_quotes", "review_id": "r2"}, {"event": "delete_review", "review_id": "r3"})
    first = site.get("reviews", item_id="a", limit=2)
    assert [(each["review_id"], each["quotes_hidden"]) for each in first["reviews"]] == [
        ("r4", False),
        ("r2", True),
    ]
    assert first["reviews"][0]["votes"] == {"cleanliness": ["negative"]}
    last = site.get("reviews", item_id="a", limit=2, offset=first["next_offset"])
    assert ([each["review_id"] for each in last["reviews"]], last["next_offset"]) == (["r1"], None)
    hidden = site.get("cases", item_id="a", detail="full", since="2024-02-01", until="2024-02-01")
    assert hidden["aspects"][0]["quotes"] == []
    for path in ("reviews?item_id=a", "reports/complaints"):
        assert browser(site).http.get(f"/v1/{path}").status_code == 403


def test_a_full_case_has_words_and_both_sides_as_far_as_the_owner_lets_browsers_see(start_site):
    liked = [*said("a", 9, "The pool was lovely."), *said("a", 1, "The pool was awful.")]
    start_site().send(item("a"), *liked, *said("a", 5, DIRTY), *said("a", 1, "The bar was awful."))
    seen = {}
    for choice in ("quotes", "counts", "hidden"):
        case = browser(start_site(browser_cons=choice)).get("cases", item_id="a", detail="full")
        sides = {each["aspect"]: [quote["polarity"] for quote in each["quotes"]] for each in case["aspects"]}
        seen[choice] = "cleanliness" in case["summary"], sides
        assert "pool" in case["summary"] and "bar" not in case["summary"]
    assert seen == {
        "quotes": (
            True,
            {"pool": ["positive", "negative"], "cleanliness": ["negative"], "bar": ["negative"]},
        ),
        "counts": (True, {"pool": ["positive"], "cleanliness": [], "bar": []}),
        "hidden": (False, {"pool": ["positive"]}),
    }


def test_the_report_lists_complaints_that_rose_and_not_those_that_were_always_there(site):
    for name, then, now in (("always", DIRTY, DIRTY), ("lately", CLEAN, DIRTY), ("mended", DIRTY, CLEAN)):
        site.send(item(name), *said(name, 20, then, "2024-03-15"), *said(name, 8, now, "2024-06-15"))
    site.send(*said("lately", 2, CLEAN, "2024-06-02"))
    (found,) = site.get("reports/complaints", since="2024-06-10")["complaints"]
    counts = [found[name] for name in ("negative", "reviews", "negative_before", "reviews_before")]
    assert (found["item_id"], found["aspect"], counts) == ("lately", "cleanliness", [8, 8, 0, 22])
    assert [tuple(month.values()) for month in found["months"]] == [
        ("2024-03", 0, 20),
        ("2024-04", 0, 0),
        ("2024-05", 0, 0),
        ("2024-06", 8, 10),
    ]
    assert found["quotes"][0]["review_id"].startswith(f"lately {DIRTY}")
    report = site.get("reports/complaints")
    assert (report["since"][:10], len(report["complaints"])) == ("2024-04-01", 1)
    assert site.get("reports/complaints", since="2024-06-01", until="2024-06-14")["complaints"] == []


def test_chance_alone_raises_no_alarm(site):
    chance = random.Random(1)
    for name in map(str, range(40)):
        bad = {day: sum(chance.random() < 0.3 for _ in range(15)) for day in ("2024-01-01", "2024-06-01")}
        site.send(item(name), *(event for day, n in bad.items() for event in voted(name, day, 15 - n, n)))
    assert site.get("reports/complaints", since="2024-06-01")["complaints"] == []


@pytest.mark.parametrize("counts", [(12, 12, 0, 40), (5, 30, 9, 100), (3, 900, 40, 5000)])
def test_the_p_value_is_fishers(counts):
    bad, reviews, bad_before, before = counts
    table = [[bad, reviews - bad], [bad_before, before - bad_before]]
    assert fisher(*counts) == pytest.approx(fisher_exact(table, "greater").pvalue)


def test_better_at_gives_only_related_items_that_are_clearly_better(start_site):
    site = start_site('currency = "EUR"\n[relations.city]\n[aspects.pool]')
    votes = {"mine": (6, 6), "little": (9, 4), "better": (19, 1), "few": (4, 0), "far": (30, 0)}
    for name, sides in votes.items():
        site.send(item(name, city="Oslo" if name == "far" else "Cork"), *rated(name, "pool", *sides))
    site.send(review("stars", "better", rating=4.5))
    answer = site.get("recommendations", like="mine", better_at="Pool")
    (found,) = answer["items"]
    assert (found["item_id"], found["rating"], answer["currency"]) == ("better", 4.5, "EUR")
    assert found["better_at"]["text"] == "Rated higher than mine for pool (95% positive, against 50%)"
    assert site.get("why-not", like="mine", better_at="pool", item_id="little")["verdict"] == "filtered"
    assert site.recommended("u", like="unknown", better_at="pool") == []


def test_a_poorly_reviewed_item_shows_only_where_the_site_names_it(site):
    site.send(*(item(name, city="Cork") for name in ("a", "poor", "unlucky", "mended", "quiet")))
    site.send(*said("poor", 9, "", rating=1), *said("unlucky", 3, "", rating=1))
    site.send(*said("mended", 60, "", "2014-01-01", rating=1), *said("mended", 12, "", rating=5))
    site.send(*said("quiet", 99, ""), *rated("quiet", "bar", 0, 1))
    for query in ({"like": "a"}, {"exclude": "a"}, {"exclude": "a", "kind": "new"}):
        assert set(site.recommended("u", **query)) == {"unlucky", "mended", "quiet"}
    assert site.get("why-not", like="a", item_id="poor")["verdict"] == "poorly_reviewed"
    assert site.recommended("u", candidate="poor") == ["poor"]


def test_good_reviews_outweigh_somewhat_more_activation(site):
    site.send(item("a", city="Cork", price=60), item("near", city="Cork", price=60), item("far", city="Cork"))
    site.settle()
    assert site.recommended("u", like="a", limit=1) == ["near"]
    site.send(*said("near", 30, "", rating=2.6), *said("far", 30, "", rating=5))
    assert site.recommended("u", like="a", limit=1) == ["far"]


def test_an_item_with_only_cons_also_shows_its_best_supported_praise(site):
    for name in "ab":
        site.send(item(name), *rated(name, "bar", 20), *rated(name, "view", 8))
    site.send(*rated("a", "pool", 0, 9), *rated("b", "pool", 9))
    ours = site.get("explanations", item_id=["a", "b"], rank_by="given")["items"][0]
    assert [[each["aspect"] for each in ours[side]] for side in ("cons", "counts")] == [["pool"], ["bar"]]
    assert ours["summary"].startswith("All 20 opinions on the bar are positive. Guests rate it lower")


def test_a_stray_mention_is_no_count(site):
    site.send(item("a"), *said("a", 88, ""), *rated("a", "bar", 4), *rated("a", "pool", 5))
    assert [c["aspect"] for c in site.get("explanations", item_id="a")["items"][0]["counts"]] == ["pool"]


@pytest.mark.parametrize(("bar", "expected"), [((2, 0), ["bar"]), ((6, 4), ["bar"]), ((4, 4), [])])
def test_beside_cons_alone_even_slight_praise_is_given(site, bar, expected):
    site.send(
        item("a"), item("b"), *rated("a", "pool", 12, 10), *rated("b", "pool", 30), *rated("a", "bar", *bar)
    )
    ours = site.get("explanations", item_id=["a", "b"], rank_by="given")["items"][0]
    assert [[each["aspect"] for each in ours[side]] for side in ("cons", "counts")] == [["pool"], expected]
