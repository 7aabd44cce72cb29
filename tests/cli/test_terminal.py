from typing import get_args

from tests.support.events import click, item, review
from whyso.events.options import Kind


def test_recommend_shows_reasons_claims_and_quotes_and_labels_stay_text(site):
    label = "[bold]Quay[/bold] \x1b[31mHotel"
    site.send(
        item("a", city="Cork"), item("b", city="Cork", label=label), item("c", city="Cork"), click("u", "a")
    )
    for name, text in (("b", "The breakfast was wonderful."), ("c", "The breakfast was awful.")):
        site.send(*(review(f"{name}{n}", name, text=text, rating=4) for n in range(6)))
    shown = site.run("recommend", "u").stdout
    assert "1. [bold]Quay[/bold] [31mHotel" in shown and "\x1b" not in shown
    for part in (
        "You viewed a.",
        "+ Breakfast: rated higher",
        "− Breakfast: rated lower",
        "“The breakfast was awful",
    ):
        assert part in shown


def test_recommend_needs_no_user_for_an_item_or_a_search(site):
    site.send(item("a", city="Cork", label="Quay"), item("b", city="Cork"), item("c", city="Oslo"))
    assert "Like Quay, it is in Cork." in site.run("recommend", "--like", "a", "--kind", "similar").stdout
    assert " 2. b" in site.run("recommend", "--query", "quay", "--offset", "1").stdout
    described = site.run("recommend", "--help").stdout
    assert [kind for kind in get_args(Kind) if kind not in described] == []


def test_status_names_unknown_items(site):
    site.send(click("u", "typo"))
    assert "such as typo" in site.run("status").stdout


def test_a_wrong_key_gets_a_message_and_no_traceback(site):
    site.env["WHYSO_SECRET_KEY"] = "wrong"
    done = site.run("status")
    assert done.returncode == 1 and "401" in done.stderr and "Traceback" not in done.stderr
