"""100,000 items, a million users and 650,000 reviews, beside a tenth of each; and one edit at that size."""

from concurrent.futures import ThreadPoolExecutor
from statistics import median
from subprocess import run
from typing import NamedTuple

import msgspec

from benchmarks.answers import TRAIL, get_all
from benchmarks.data import clicks, hotels, reviews_of
from benchmarks.figures import Figure
from benchmarks.rig import Machine, post, timed, until_learned, until_settled
from tests.support.events import click
from tests.support.site import WHYSO

ITEMS, USERS, REVIEWS = 100_000, 1_000_000, 650_000
CLICKS_A_USER = 3
VISITORS = 2_000
EDITS = 20


class Costs(NamedTuple):
    request: float
    click: float
    importing: float
    start_up: float
    redis: float
    services: float


_FIGURES = (
    ("CPU for an explained top ten", "ms", 1.5),
    ("CPU for a click", "µs", 1.5),
    ("Import", "s", 12),
    ("Start-up", "s", 12),
    ("Redis's memory", "MB", 12),
    ("The services' memory", "MB", 12),
)


def measure(data, folder):
    with Machine(folder / "tenth") as site:
        tenth = _costs(site, data, folder, 10)
    with Machine(folder / "whole") as site:
        whole = _costs(site, data, folder, 1)
        for (name, unit, most), ours, reference in zip(_FIGURES, whole, tenth, strict=True):
            yield Figure(f"{name}, at full size", unit, ours, "at a tenth", reference, at_most=most)
        yield from _edits(site, whole.start_up)


def _costs(site, data, folder, part):
    items = list(hotels(ITEMS // part))
    ids = [event["id"] for event in items]
    files = {
        "items": items,
        "clicks": clicks(ids, USERS // part, CLICKS_A_USER),
        "reviews": reviews_of(ids, data.reviews, REVIEWS // part),
    }
    for kind, events in files.items():
        with (folder / f"{kind}.jsonl").open("wb") as file:
            file.writelines(msgspec.json.encode(event) + b"\n" for event in events)

    def load(kind):
        run([WHYSO, "import", kind, folder / f"{kind}.jsonl"], env=site.env, capture_output=True, check=True)

    with timed() as importing, ThreadPoolExecutor() as pool:
        load("items")
        list(pool.map(load, ("clicks", "reviews")))
        until_settled(site)

    # These trails teach nothing, so no sweep runs beside the requests.
    post(site, (event | {"teaches": False} for event in clicks(ids, VISITORS, TRAIL, "visitor-")))
    until_settled(site)
    paths = [f"/v1/recommendations?user_id=visitor-{n}" for n in range(VISITORS)]
    port, half = site.http.base_url.port, VISITORS // 2
    get_all(port, paths[:half])
    with timed(*site.processes("web", "redis")) as answering:
        get_all(port, paths[half:])
    redis = site.redis.info("memory")["used_memory"]
    services = sum(process.memory_info().rss for process in site.processes("web", "clicks", "reviews"))

    with timed(*site.processes("clicks", "redis")) as clicking:
        post(site, clicks(ids, VISITORS, TRAIL, "teacher-"))
        until_learned(site, site.redis)

    site.__exit__()
    with timed() as starting:
        site.start()
        site.send(click("first", ids[0]))
        assert site.activated("first")
    request, a_click = 1e3 * answering.cpu / half, 1e6 * clicking.cpu / (VISITORS * TRAIL)
    return Costs(request, a_click, importing.seconds, starting.seconds, redis / 1e6, services / 1e6)


def _edits(site, start_up):
    """Each moves an item out of the city that has 50,000."""
    edits, after, usual = [], [], []
    for n in range(EDITS):
        item_id, city = str(100_001 + 2 * n), f"Village {n}"
        with timed() as clicking:
            site.send(click(f"before-{n}", item_id))
        usual.append(clicking.seconds)
        with timed() as editing:
            site.send({"event": "update_item", "id": item_id, "city": city})
            with timed() as clicking:
                site.send(click(f"after-{n}", item_id))
            assert site.recommended(f"visitor-{n}", filter=f"city:{city}", include_seen=True) == [item_id]
        edits.append(editing.seconds)
        after.append(clicking.seconds)
    edit, click_after, click_usually = (1000 * median(seconds) for seconds in (edits, after, usual))
    yield Figure("An edit, until an answer shows it", "ms", edit, "start-up", 1000 * start_up, at_most=0.05)
    yield Figure(
        "A click just after an edit, until visible", "ms", click_after, "before", click_usually, at_most=3
    )
