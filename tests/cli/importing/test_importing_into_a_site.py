import json

import pytest

from whyso import limits
from whyso.errors import InvalidError
from whyso_import import Options
from whyso_import.run import import_file
from whyso_import.server import batches
from whyso_runtime.client import Client


@pytest.fixture
def load(site, saved):
    def load(kind, content, **options):
        return import_file(Client(site.url, site.key), kind, saved(content), Options(**options))

    return load


def hotels(ids):
    return "id,name,city\n" + "".join(f"{id_},Hotel {id_},Cork\n" for id_ in ids)


def live(site, kind="items"):
    return set(site.get("ids", kind=kind)["ids"])


def test_importing_twice_changes_nothing_even_without_ids(site, load):
    def import_all():
        load("items", hotels("abc"))
        load("reviews", "item_id,text\na,Great pool.\na,Great pool.\n")
        load("clicks", "user_id,item_id\nu,a\nu,b\nu,a\n")
        return site.votes("a"), site.clicked("u"), site.get("profile", user_id="u")

    once = import_all()
    assert once[:2] == ({"pool": (2, 0)}, ["a", "b", "a"])
    assert import_all() == once


def test_a_review_that_becomes_unpublished_stops_showing(site, load):
    load("items", hotels("a"))
    for status, votes in [("published", {"pool": (1, 0)}), ("rejected", {}), ("published", {"pool": (1, 0)})]:
        load("reviews", f"item_id,text,status\na,Great pool.,{status}\n")
        assert site.votes("a") == votes


def test_a_draft_shows_once_published_but_a_hidden_item_stays_hidden(site, load):
    load("items", "id,name,status\na,A,draft\nb,B,active\nc,C,active\n")
    site.send({"event": "update_item", "id": "b", "hidden": True})
    assert site.recommended("u") == ["c"]
    load("items", "id,name,status\na,A,active\nb,B,active\nc,C,draft\n")
    assert site.recommended("u") == ["a"]


def test_a_hidden_item_is_still_hidden_after_a_night_as_a_draft_or_out_of_the_file(site, load):
    load("items", hotels("abcde"))
    site.send(*({"event": "update_item", "id": id_, "hidden": True} for id_ in "ab"))
    load("items", "id,name,status\na,A,draft\nc,C,active\nd,D,active\ne,E,active\n", sync=True)
    load("items", hotels("abcde"))
    assert sorted(site.recommended("u")) == ["c", "d", "e"]


def test_an_undated_history_longer_than_the_trail_counts_once_and_stays_erased(site, load):
    history = "user_id,item_id\n" + "".join(f"u,h{n}\n" for n in range(350))
    load("clicks", history)
    site.send({"event": "click", "user_id": "u", "item_id": "live"})
    load("clicks", history)
    assert site.clicked("u")[:2] == ["live", "h349"]
    site.send({"event": "erase_user", "user_id": "u"})
    load("clicks", history)
    assert site.clicked("u") == []


def test_sync_removes_what_the_file_no_longer_has(site, load):
    load("items", hotels("abcde"))
    assert load("items", hotels("abcdf"), sync=True).removed.examples == ["e"]
    assert live(site) == set("abcdf")
    load("reviews", "item_id,text\na,Great pool.\na,Awful wifi.\n")
    load("reviews", "item_id,text\na,Great pool.\na,Great wifi.\n", sync=True)
    assert site.votes("a") == {"pool": (1, 0), "wifi": (1, 0)}


def test_sync_changes_nothing_when_the_file_looks_cut_short(site, load):
    load("items", hotels("abcdefghij"))
    for short in (hotels("abz"), ""):
        with pytest.raises(InvalidError, match="of 10, so the file is probably cut short"):
            load("items", short, sync=True)
    assert live(site) == set("abcdefghij")
    load("items", hotels("abz"), sync=True, max_removed=8)
    assert live(site) == set("abz")


def test_sync_never_removes_an_item_whose_row_was_rejected(site, load):
    load("items", hotels("abcde"))
    rows = "id,name,available\na,A,perhaps\n" + "".join(f"{id_},X,yes\n" for id_ in "bcde")
    load("items", rows, sync=True, max_rejected=1)
    with pytest.raises(InvalidError, match=r"line 6: .*nothing was changed"):
        load("items", hotels("abcd") + "e,Hotel, the,Cork\n", sync=True, max_rejected=1)
    assert live(site) == set("abcde")


def test_an_update_carries_stock_and_leaves_the_rest(site, load):
    load("items", hotels("ab"))
    assert load("items", "ID;Stock\na;0\nb;4\nz;1\n", update=True, max_rejected=1).rejected == 1
    (item,) = site.get("recommendations")["items"]
    assert (item["label"], item["attributes"]["city"]) == ("Hotel b", "Cork")


def test_every_import_counts_the_events_that_name_unknown_items(site, load, exports, capsys):
    load("items", exports / "shopify.csv")
    load("clicks", exports / "clicks.csv")
    assert "unknown items: 1, such as 'gift-card'" in capsys.readouterr().out
    assert load("reviews", exports / "yotpo.csv").unknown.count == 0
    assert load("items", exports / "shopify.csv").unknown.examples == ["gift-card"]


def test_file_order_holds_across_requests(site, load):
    count = limits.REQUEST_EVENTS + 50
    load("clicks", "user_id,item_id\n" + "".join(f"u,h{n}\n" for n in range(count)))
    assert site.clicked("u") == [f"h{n}" for n in range(count - 1, count - 101, -1)]


def test_requests_stay_under_the_limits():
    for json_bytes, count in [(10, 12_000), (limits.EVENT_BYTES, 50)]:
        events = [(line, b"x" * json_bytes) for line in range(count)]
        requests = list(batches(events))
        assert [event for request in requests for event in request] == events
        assert all(len(request) <= limits.REQUEST_EVENTS for request in requests)
        assert all(
            len(b"\n".join(json for _, json in request)) <= limits.REQUEST_BYTES for request in requests
        )


def test_the_command_reads_a_pipe_and_fails_past_max_rejected(site):
    rows = json.dumps({"id": "a"}) + '\n{"label": "\\u001b[31m"}\n'
    failed = site.run("import", "items", "-", input=rows)
    assert failed.returncode == 1 and "line 2 rejected" in failed.stdout and "--max-rejected" in failed.stderr
    assert live(site) == {"a"}
    assert site.run("import", "items", "-", "--max-rejected", 1, input=rows).returncode == 0


def test_a_dry_run_shows_links_and_private_columns_as_text_and_sends_nothing(site):
    done = site.run("import", "items", "-", "--dry-run", input="id,City,[red]\x1b Cost\na,Cork,61\n")
    shown = " ".join(done.stdout.split())
    assert "City -> link: city" in shown and "Private attributes: [red]\\x1b Cost" in shown
    assert "Would import 1 item" in shown and not live(site)


def test_a_review_that_is_stored_under_its_words_keeps_that_id(site, load):
    load("reviews", "item_id,text\na,Great pool.\n")
    stored = live(site, "reviews")
    load("reviews", "item_id,author,text\na,Ann,Great pool.\n")
    assert live(site, "reviews") == stored
