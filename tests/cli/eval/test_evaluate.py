"""`whyso evaluate`, on files small enough to know the answers."""

import csv
import json

import pytest
from typer.testing import CliRunner

from tests.support.events import click, item, review
from whyso.errors import InvalidError
from whyso.events import Click
from whyso_cli.main import app
from whyso_eval.splits import by_time, is_hidden, leave_last_out, unclicked_items

HOTELS = [item(f"h{n}", city="Porto", price=100 + n) for n in range(11)]


@pytest.fixture
def evaluate(tmp_path):
    """Runs a subcommand on lists of rows, or on a file's text, and reads back the tables that it wrote."""

    def run(command, *files, options=()):
        paths = [tmp_path / f"{n}.txt" for n in range(len(files))]
        for path, rows in zip(paths, files, strict=True):
            path.write_text(rows if isinstance(rows, str) else "\n".join(map(json.dumps, rows)))
        arguments = ["evaluate", command, *paths, "--domain", "hotels", "--out", tmp_path / "out", *options]
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return {path.stem: _table(path) for path in (tmp_path / "out").glob("*.csv")}

    return run


def _table(path):
    assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    rows = csv.DictReader(path.read_text().splitlines())
    return {row.pop(""): {name: float(cell) if cell else None for name, cell in row.items()} for row in rows}


def guests(hotel, words, count, **fields):
    return [review(f"{hotel}-{words}-{n}", hotel, text=words, **fields) for n in range(count)]


def ladder(**stars_of):
    """Hotel n has n * 10 spotless reviews of 100. Each keyword gives a field from n."""
    return [
        event
        for n in range(11)
        for words, count in (("The room was spotless.", 10 * n), ("The room was filthy.", 100 - 10 * n))
        for event in guests(f"h{n}", words, count, **{name: of(n) for name, of in stars_of.items()})
    ]


def test_a_habit_that_no_attribute_shows_is_learned_and_the_papers_method_misses_it(evaluate):
    items = [item(f"i{n}") for n in range(60)]
    clicks = [click(user, f"i{(user + step) % 60}") for user in range(300) for step in range(3)]
    tables = evaluate("clicks", items, clicks)
    table = tables["last-click"]
    assert tables["day-one"]["Whyso"]["hit rate at 10"] < 0.3
    assert list(table) == ["Whyso", "The paper", "Co-visitation", "Popularity"]
    assert table["Whyso"]["hit rate at 10"] == table["Co-visitation"]["hit rate at 10"] == 1
    assert table["The paper"]["hit rate at 10"] < 0.3 > table["Popularity"]["hit rate at 10"]
    assert table["Whyso"]["coverage"] == 1 > table["Popularity"]["coverage"]


def test_day_one_goes_by_the_catalogue_alone(evaluate):
    items = [item(f"i{n}", city=f"c{n // 4}") for n in range(80)]
    clicks = [click(user, f"i{4 * user + step}") for user in range(20) for step in range(2)]
    table = evaluate("clicks", items, clicks)["day-one"]
    assert list(table) == ["Whyso", "The paper"]
    assert table["Whyso"]["hit rate at 10"] == 1


def test_hidden_items_are_lifted_as_new(evaluate):
    """Each city has 15 well-known hotels, which would fill a list, and one hidden one."""
    ids = [f"i{n}" for n in range(200)]
    hidden = list(filter(is_hidden, ids))[:2]
    known = [each for each in ids if not is_hidden(each)]
    items = []
    clicks = []
    for city, newcomer in enumerate(hidden):
        hotels = known[15 * city : 15 * city + 15]
        items += [item(each, city=f"c{city}") for each in (*hotels, newcomer)]
        for user in range(60):
            path = [hotels[user % 15], hotels[(user + 1 + user // 15) % 15], newcomer]
            clicks += [click(f"{city}-{user}", each) for each in path]
    assert evaluate("clicks", items, clicks)["unclicked"]["Whyso"]["hit rate at 10"] == 1


def test_orders_are_scored_by_what_goes_together_and_what_comes_back(evaluate):
    """Each of 60 customers orders their own pair of items, week after week. Three share each pair."""
    lines = [
        click(user, f"i{2 * (user % 20) + line}", action="purchase", order_id=f"{week}-{user}")
        | {"timestamp": f"2026-03-{1 + 7 * week:02}T10:{user:02}:00Z"}
        for week in range(4)
        for user in range(60)
        for line in range(2)
    ]
    tables = evaluate("clicks", [item(f"i{n}") for n in range(40)], lines)
    together, again = tables["bought-together"], tables["buy-again"]
    assert together["Whyso"]["hit rate at 10, from one line"] == 1
    assert together["Bestsellers"]["hit rate at 10, from one line"] < 0.5
    assert again["Whyso"]["precision at 10"] == pytest.approx(0.2)


@pytest.mark.parametrize("is_harmed", [False, True])
def test_tuning_prints_a_setting_only_if_it_clearly_gains(tmp_path, monkeypatch, is_harmed):
    """Users walk round a ring of items, whose cities say nothing of the walk."""
    if is_harmed:
        monkeypatch.setenv("WHYSO_ATTRIBUTE_SHARE", "100")
    files = {
        "items.jsonl": [item(f"i{n}", city=f"c{n % 5}") for n in range(100)],
        "clicks.jsonl": [click(user, f"i{(user + step) % 100}") for user in range(400) for step in range(4)],
    }
    for name, rows in files.items():
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    arguments = [*(str(tmp_path / name) for name in files), "--domain", "hotels", "--tune", "--sample", "60"]
    printed = CliRunner().invoke(app, ["evaluate", "clicks", *arguments], catch_exceptions=False).stdout
    kept = [line.partition("=")[0] for line in printed.splitlines() if not line.startswith("#")]
    assert kept == (["WHYSO_ATTRIBUTE_SHARE"] if is_harmed else [])


def test_a_held_back_click_is_never_learned_from():
    clicks = [Click(f"u{n % 7}", f"i{n}", id=str(n)) for n in range(200)]
    for split in (leave_last_out(clicks), by_time(clicks), unclicked_items(clicks)):
        assert split.test
        for held in split.test:
            assert all(int(c.id) < int(held.id) for c in split.training if c.user_id == held.user_id)
            assert held.item_id not in {c.item_id for c in split.training}


LABELLED = [
    {
        "text": "Great breakfast, but the wifi was awful.",
        "gold": [["food", "positive"], ["wifi", "negative"]],
    },
    {"text": "The staff were lovely.", "gold": [["location", "negative"], ["service", "neutral"]]},
    {"text": "We came by train.", "gold": []},
]
SPREADSHEET = """Our labels

Text;GOLD
Great breakfast, but the wifi was awful.;Food: Positive, Wi-Fi: negative
The staff were lovely.;location negative | service neutral
We came by train.;
"""


@pytest.mark.parametrize("labelled", [LABELLED, SPREADSHEET])
def test_opinions_are_scored_as_pairs_in_each_text(evaluate, labelled):
    table = evaluate("opinions", labelled, options=["--category", "food=breakfast, bar"])["opinions"]
    assert table["All opinions"] == pytest.approx(
        {"labels": 3, "precision": 2 / 3, "recall": 2 / 3, "F1": 2 / 3}
    )
    assert table["Complaints"] == pytest.approx({"labels": 2, "precision": 1, "recall": 1 / 2, "F1": 2 / 3})


@pytest.mark.parametrize(("stars", "confirmed"), [(lambda n: 1 + 0.4 * n, 1), (lambda n: 5 - 0.4 * n, 0)])
def test_claims_are_judged_by_stars_that_the_miner_never_sees(evaluate, stars, confirmed):
    reviews = ladder(aspect_ratings=lambda n: {"Cleanliness": stars(n)})
    table = evaluate("claims", HOTELS, reviews, options=["--within", "city", "--near", "price"])["claims"]
    assert table["cleanliness"]["checkable"] >= 6
    assert table["cleanliness"]["confirmed"] == confirmed


def test_stars_may_come_in_a_file_of_their_own(evaluate, tmp_path):
    stars = [{"item_id": f"h{n}", "stars": {"cleanliness": 1 + n // 3}} for n in range(11) for _ in range(5)]
    (tmp_path / "stars.json").write_text(json.dumps(stars))
    table = evaluate("claims", HOTELS, ladder(), options=["--stars", tmp_path / "stars.json"])["claims"]
    assert table["All claims"]["confirmed"] == 1


def test_strength_is_compared_with_ratings_that_it_never_sees(evaluate):
    booked = [review(f"mine-{n}", f"h{n}", user_id="regular", text="Nice bed.") for n in (0, 10, 3)]
    tables = evaluate("explanations", HOTELS, [*ladder(rating=lambda n: 1 + 0.4 * n), *booked])
    places = {"booked rank": 8, "better above": 7, "better below": 0, "worse above": 0, "worse below": 3}
    assert tables["ranking"]["Basic"].items() >= places.items()
    assert tables["ranking"]["Basic"]["correlation"] > 0.95
    assert tables["structure"]["Basic"]["cons"] > tables["structure"]["Compelling"]["cons"] > 0


def test_items_with_few_reviews_are_counted_by_what_is_said_of_them(evaluate):
    tables = evaluate("explanations", HOTELS, guests("h0", "Great breakfast.", 2))
    assert [row["items"] for row in tables["coverage"].values()] == [0, 0, 1, 10]
    assert "ranking" not in tables


@pytest.mark.parametrize(
    ("command", "files", "cause"),
    [
        ("clicks", [HOTELS, [click("u", "elsewhere")]], "same ids"),
        ("clicks", [HOTELS, [click("u", "h0")]], "two different items"),
        ("opinions", [[{"text": "Fine."}]], "no column is named gold"),
        ("opinions", [[{"text": "Fine.", "gold": "rooms: good"}]], "line 1: gold is"),
        ("opinions", [LABELLED], "the labels name food"),
        ("claims", [HOTELS, ladder()], "--stars"),
        ("explanations", [HOTELS[:10], ladder()], "no item has 10 alternatives"),
    ],
)
def test_files_that_cannot_be_scored_are_refused_with_the_cause(evaluate, command, files, cause):
    with pytest.raises(InvalidError, match=cause):
        evaluate(command, *files)
