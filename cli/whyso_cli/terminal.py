"""Answers as a terminal shows them. Labels and quotes are the site's text: never markup or escapes."""

import json
import re
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

_WIDTH = 100
_CLAIMS_SHOWN = 3


def plain(text: object, style: str = "") -> Text:
    return Text(re.sub(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+", " ", str(text)).strip(), style)


def print_json(answer: Any) -> None:
    print(json.dumps(answer, indent=2))


def print_answer(answer: Any, full: bool = False, shown: int | None = None, first_rank: int = 1) -> None:
    console = Console(width=min(Console().width, _WIDTH))
    if not answer["items"]:
        console.print(
            "Nothing to recommend. Ask less narrowly, or import items with `whyso import items FILE`."
        )
    for rank, item in enumerate(answer["items"][:shown], first_rank):
        reviews = f"{item['reviews']:,} review{'s' * (item['reviews'] != 1)}"
        facts = plain(f"{item['item_id']} · {reviews} · score {item['score']:.2f}", "dim")
        console.print(Text.assemble(f"{rank:>2}. ", plain(item["label"], "bold"), "  ", facts))
        for line in console.render_lines(Padding(_explanation(item, full), (0, 0, 1, 4))):
            text = Text.assemble(*((part.text, part.style or "") for part in line))
            text.rstrip()
            console.print(text)


def _explanation(item: Any, full: bool) -> Table:
    rows = Table.grid(padding=(0, 1))
    rows.add_column(no_wrap=True)
    rows.add_column(overflow="fold")
    if item["promoted"]:
        rows.add_row(Text("·", "dim"), Text("The shop promotes it.", "dim"))
    if item["source"] == "fallback":
        rows.add_row(Text("·", "dim"), Text("A general suggestion: no click led here.", "dim"))
    if "strongest_link" in item and not full:
        rows.add_row(Text("→", "cyan"), plain(item["strongest_link"], "cyan"))
    else:
        for reason in item["reasons"][: None if full else 2]:
            paths = plain(reason["text"] if reason["paths"] else "")
            rows.add_row(Text("→", "cyan"), Text.assemble(plain(reason["brief"], "cyan"), " ", paths))
    for side, mark, colour in (("pros", "+", "green"), ("cons", "−", "red"), ("counts", "·", "")):
        for finding in item[side][: None if full else _CLAIMS_SHOWN]:
            label = plain(finding["label"], f"bold {colour}")
            rows.add_row(
                Text(mark, colour),
                Text.assemble(label, ": ", plain(finding["text"][0].lower() + finding["text"][1:])),
            )
            for quote in finding["quotes"][: None if full else 1]:
                rows.add_row("", plain(f"“{quote['text']}”", "italic dim"))
    return rows


def print_status(status: Any) -> None:
    events = status["events"]
    unknown = status["unknown_items"]
    waiting = (
        f", the oldest for {status['oldest_waiting_seconds']:.0f} s"
        if status["oldest_waiting_seconds"]
        else ""
    )
    examples = f", such as {', '.join(unknown['examples'])}" if unknown["examples"] else ""
    about = "about " if status["users_and_clicks_are_estimates"] else ""
    lines = {
        "Settled": "yes" if status["settled"] else "no, still working",
        "Items": f"{status['items']:,}",
        "Reviews": f"{status['reviews']:,} ({status['reviews_not_in_english']:,} not in English, "
        f"{status['reviews_to_mine_again']:,} to mine again)",
        "Users": f"{about}{status['users']:,}, with {about}{status['clicks']:,} clicks",
        "Events": f"{events['applied']:,} applied, {events['duplicate']:,} changed nothing",
        "Backlog": f"{status['backlog']:,} records{waiting}",
        "Dead letters": f"{status['dead_letters']:,}",
        "Unknown items": f"named by {unknown['events']:,} events{examples}",
    }
    if reason := status["unread_reason"]:
        lines["Unread reviews"] = f"{status['reviews_unread']:,}: {reason}"
    rows = Table.grid(padding=(0, 2))
    for name, value in lines.items():
        rows.add_row(Text(name, "bold"), plain(value))
    Console().print(rows)
