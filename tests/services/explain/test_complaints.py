"""The owner's view of reviews: what a complaint is about, when it began, and the search."""

import csv

import pytest

from tests.services.explain.test_cases import CLEAN, DIRTY, browser, said, voted
from tests.support.events import item, rated, review
from whyso_explain.reports.telling_words import telling_words


def complaints(site, **query):
    return site.get("reports/complaints", **query)["complaints"]


def test_a_new_item_is_compared_with_the_others(site):
    site.send(item("old"), *said("old", 40, CLEAN, "2023-01-15"), *said("old", 4, DIRTY, "2023-01-15"))
    site.send(item("fine"), *said("fine", 27, CLEAN, "2024-06-15"), *said("fine", 3, DIRTY, "2024-06-15"))
    site.send(item("flop", label="=Flop"), *said("flop", 12, "Flop! The carpet was filthy.", "2024-06-15"))
    found = next(each for each in complaints(site) if each["aspect"] == "cleanliness")
    assert {each["item_id"] for each in complaints(site)} == {"flop"}
    assert (found["reviews_before"], found["elsewhere"]) == (0, {"negative": 7, "reviews": 74})
    assert found["words"] == ["carpet was filthy"]

    text = site.http.get("/v1/reports/complaints", params={"format": "csv"}).content.decode("utf-8-sig")
    row = next(row for row in csv.DictReader(text.splitlines()) if row["aspect"] == "cleanliness")
    assert (row["label"], row["negative"], row["words"]) == ("'=Flop", "12", "carpet was filthy")


@pytest.mark.parametrize(("began", "bad"), [(12, 8), (8, 6)])
def test_a_problem_is_dated_from_when_it_began(site, began, bad):
    site.send(item("a"))
    for month in range(4, 13):
        negative = bad if month >= began else 1
        site.send(*voted("a", f"2024-{month:02}-10", 12 - negative, negative))
    [found] = complaints(site)
    assert (found["since"][:7], found["negative"]) == (f"2024-{began:02}", bad * (13 - began))


def test_a_problem_that_was_mended_is_not_listed(site):
    site.send(item("a"), *voted("a", "2024-03-10", 60), *voted("a", "2024-08-10", 0, 30))
    site.send(*voted("a", "2024-12-10", 30, 3))
    assert complaints(site) == []


def test_telling_words_name_the_thing_and_leave_out_verdicts_and_what_was_always_said():
    now = [
        *["Terrible taste! Bring back the old chocolate chips.", "The new Chocolate Chips are terrible."] * 5,
        *["This vanilla has a waxy taste now, and the chip is tiny."] * 3,
    ]
    before = ["I love this vanilla.", "The best vanilla, and so creamy."] * 20
    words = telling_words(now, before, ["Taste"])
    assert words[0] == "chocolate chips" and len(words) <= 5
    assert not {"terrible", "taste", "vanilla", "the", "chip"} & set(words)
    assert telling_words(before, before, []) == telling_words([], before, []) == []


@pytest.mark.parametrize(
    ("now", "before", "first"),
    [
        (
            ["Der Reißverschluss klemmt.", "Leider ist der Reißverschluss ab."],
            "Sehr schön.",
            "reißverschluss",
        ),
        (["拉链坏了", "这个拉链很差"], "很好看", "拉链"),
    ],
)
def test_telling_words_are_spelt_as_written_in_any_script(now, before, first):
    assert telling_words(now * 4, [before] * 30, [])[0] == first


def test_reviews_are_searched_by_the_beginnings_of_words_in_one_item_or_all(site):
    site.send(item("a", label="Sol", aliases=["sku"]), item("b"), item("shy", hidden=True))
    site.send(
        review("1", "sku", title="Café", text="The old zipper broke.", timestamp="2024-01-01"),
        review("2", "b", text="A cold room, and no zip (really).", timestamp="2024-01-02"),
        review("3", "shy", text="zip"),
    )

    def found(q, **query):
        return [(each["review_id"], each["label"]) for each in site.get("reviews", q=q, **query)["reviews"]]

    assert found("ZIP") == found("") == [("2", "b"), ("1", "Sol")]
    assert found("old") == found("cafe, zip") == found("zip", item_id="a") == [("1", "Sol")]
    assert found(".*") == found("zip nothing") == []


def test_items_are_sorted_by_rating_and_by_complaints(site):
    site.send(
        *map(item, ("good", "unrated", "bad")), *rated("unrated", "pool", 0, 3), *rated("bad", "pool", 0, 1)
    )
    site.send(review("g", "good", rating=5), review("b", "bad", rating=2))
    for order, expected in (
        ("worst_rated", ["bad", "good", "unrated"]),
        ("best_rated", ["good", "bad", "unrated"]),
        ("most_complaints", ["unrated", "bad", "good"]),
    ):
        assert [each["item_id"] for each in site.get("console/items", sort=order)["items"]] == expected


def test_an_items_page_has_the_share_and_the_quotes_that_shoppers_get(site):
    site.send(item("a", city="Cork"), item("b", city="Cork"), *said("b", 20, CLEAN, "2024-06-15"))
    site.send(*said("a", 40, CLEAN, "2020-01-01"), *said("a", 3, "The room was filthy.", "2020-01-01"))
    site.send(*said("a", 3, CLEAN, "2024-06-15"), *said("a", 12, DIRTY, "2024-06-15"))
    site.send({"event": "site_feedback", "stop": {"node": "item:a"}})
    shopper = browser(site)
    [con] = shopper.get("explanations", item_id=["a", "b"], rank_by="given")["items"][0]["cons"]
    report = site.get("console/item", item_id="a")
    aspect = next(each for each in report["aspects"] if each["case"]["aspect"] == "cleanliness")
    assert (aspect["sentiment"], aspect["complaints"]) == (con["sentiment"], con["quotes"])
    assert report["card"]["cons"][0]["text"] == con["text"]
    assert report["summary"] == shopper.get("cases", item_id="a", detail="full")["summary"]
    assert report["stops"] == site.get("console/choices")["stops"] != []
