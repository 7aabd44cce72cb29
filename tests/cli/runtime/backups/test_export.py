import json
import stat

import pytest

from tests.cli.runtime.backups.shop import answers, stock
from tests.support.counts import viewers
from tests.support.events import click, feedback, item, order, placement, refund, review
from whyso.errors import WhysoError
from whyso.store import keys


def events_in(file):
    return sorted(json.dumps(json.loads(line), sort_keys=True) for line in file.read_text().splitlines())


def post(site, file):
    receipt = site.http.post("/v1/events", content=file.read_bytes(), params={"wait": True}).json()
    assert (receipt["rejected"], receipt["visible"]) == ([], True)


@pytest.mark.parametrize("way", ["import", "post"])
def test_an_export_makes_the_same_site_again(start_site, redis, run, tmp_path, way):
    site = start_site()
    stock(site)
    before = answers(site)
    run("export", tmp_path / "out")
    redis.flushall()
    site = start_site()
    for kind in ("items", "reviews", "clicks"):
        file = tmp_path / "out" / f"{kind}.jsonl"
        if way == "post":
            post(site, file)
        else:
            run("import", kind, file, WHYSO_URL=site.url, WHYSO_SECRET_KEY=site.key)
    post(site, tmp_path / "out" / "events-0001.jsonl")
    after = answers(site)
    assert (after["cases"], after["profiles"]) == (before["cases"], before["profiles"])

    run("export", tmp_path / "again")
    for name in ("items.jsonl", "reviews.jsonl", "events-0001.jsonl"):
        assert events_in(tmp_path / "out" / name) == events_in(tmp_path / "again" / name)


def test_an_export_is_private_and_holds_nobody_who_was_erased(site, run, tmp_path):
    stock(site)
    run("export", tmp_path / "out")
    for file in (tmp_path / "out").iterdir():
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert "gone" not in file.read_text()
    with pytest.raises(WhysoError, match="not empty"):
        run("export", tmp_path / "out")


def test_an_export_keeps_drafts_and_what_teaches_and_who_wrote_a_review(start_site, redis, run, tmp_path):
    site = start_site()
    site.send(item("a"), item("b"), item("c", status="draft"), review("r", "a", user_id="ann@example.com"))
    site.send(*(click(f"crawler {n}", name, teaches=False) for n in range(3) for name in "ab"))
    run("export", tmp_path / "out")
    redis.flushall()
    site = start_site()
    for kind in ("items", "reviews", "clicks"):
        run("import", kind, tmp_path / "out" / f"{kind}.jsonl", WHYSO_URL=site.url, WHYSO_SECRET_KEY=site.key)
    site.settle()
    assert viewers(redis, "a", "b") == [0, 0]
    assert site.get("explanations", item_id="c")["missing"] == []
    assert site.get("profile", user_id="ann@example.com")["reviews_written"] == ["r"]


def test_each_file_of_other_events_fits_in_one_request(site, run, tmp_path):
    for batch in range(2):
        site.send(*(feedback(f"u{batch}-{n}", stop={"type": "hostel"}) for n in range(2600)))
    run("export", tmp_path / "out")
    assert [len(file.read_text().splitlines()) for file in sorted((tmp_path / "out").iterdir())] == [
        5000,
        200,
    ]


def test_orders_travel_in_exports_and_backups_with_the_lists_that_earned_them(
    start_site, redis, run, tmp_path
):
    def earned():
        return [(row["orders"], row["revenue"]) for row in site.get("reports/placements")["placements"]]

    site = start_site()
    site.send(item("a"), item("b"), placement("home"))
    shown = site.get("recommendations", user_id="anon:1", placement="home")["recommendation_id"]
    site.send(click("anon:1", "a", recommendation_id=shown))
    site.send(
        order("7", "u", ("a", 10, 3), ("b", 10), discount=4, visitor_id="anon:1"), refund("7", "r", ("a", 1))
    )
    site.send(click("anon:1", "a", action="purchase", order_id="8", price=5), refund("8", "r", amount=1))
    assert earned() == [(2, 22)]
    run("export", tmp_path / "out")
    run("backup", tmp_path / "backup")
    exported = tmp_path / "out" / "clicks.jsonl"
    assert exported.read_text().count(shown) == 2

    signing_key = redis.get(keys.SIGNING_KEY)  # it follows from the secret key, where that is set
    start_site.stop()
    redis.flushall()
    redis.set(keys.SIGNING_KEY, signing_key)
    site = start_site()
    site.send(item("a"), item("b"))
    for _ in range(2):
        run("import", "clicks", exported, WHYSO_URL=site.url, WHYSO_SECRET_KEY=site.key)
        assert earned() == [(2, 22)]

    start_site.stop()
    redis.flushall()
    run("restore", tmp_path / "backup")
    site = start_site()
    site.send(refund("7", "r", ("a", 1)), refund("7", "r2", ("a", 1)))
    assert earned() == [(2, 13)]


@pytest.mark.parametrize("way", ["export", "backup"])
def test_corrections_and_hidden_quotes_travel(start_site, redis, run, tmp_path, way):
    site = start_site()
    site.send(
        item("a"), review("r", "a", text="The pool was lovely. The bar was great.", timestamp="2024-01-01")
    )
    site.send(
        {"event": "correct_vote", "review_id": "r", "aspect": "pool", "polarity": "negative"},
        {"event": "hide_quotes", "review_id": "r", "aspect": "bar"},
    )
    before = site.get("reviews", overruled=True)["reviews"]
    run(way, tmp_path / "out")
    redis.flushall()
    if way == "backup":
        run("restore", tmp_path / "out")
    site = start_site()
    for name in ("events-0001", "items", "reviews") if way == "export" else ():
        post(site, tmp_path / "out" / f"{name}.jsonl")
    assert site.get("reviews", overruled=True)["reviews"] == before != []
    assert site.votes("a") == {"pool": (0, 1), "bar": (1, 0)}
