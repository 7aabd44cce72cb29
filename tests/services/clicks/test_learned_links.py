"""Links learned from the stream."""

import time
from random import Random

import numpy as np
import pytest

from tests.support.counts import pairs, sighting, viewers
from tests.support.events import alias, click, feedback, item
from whyso.graph.counts import PAIR
from whyso.graph.semantics import key_of
from whyso.model.sightings import Login, OrderLine
from whyso.settings import Spreading
from whyso.store import keys
from whyso_clicks.links.counting import PAIRS_KEPT, EvidenceIndex

DAY = 86_400


def both(user, **fields):
    return [click(user, "a", **fields), click(user, "b", **fields)]


def related(site, item_id="a", **query):
    site.settle()
    return site.activated("nobody", like=item_id, **query)


def counted(evidence, batch):
    known = {}
    for first in range(0, len(evidence), batch):
        index = EvidenceIndex(evidence[first : first + batch], Spreading())
        for at in range(0, len(index.item_ids), batch):
            names = index.item_ids[at : at + batch]
            known |= zip(names, index.counted(at, list(map(known.get, names))), strict=True)
    return known


def test_a_link_shows_only_once_three_different_users_have_made_it(site):
    site.send(item("a"), item("b"), *both("one") * 5, *both("two"), alias("two", "guest"))
    site.send(*both("guest"), *both("crawler", teaches=False))
    assert related(site) == {}
    site.send(*both("three"))
    assert related(site)["b"]["reasons"][0]["text"] == "People who viewed a also viewed b."


def test_a_click_that_does_not_teach_is_no_end_of_a_link(site):
    site.send(
        item("a"), item("b"), *(c for u in "123" for c in (click(u, "a", teaches=False), click(u, "b")))
    )
    assert related(site) == related(site, "b") == {}


def test_one_person_on_three_devices_counts_once_even_if_they_log_in_afterwards(site):
    site.send(item("a"), item("b"), *(c for device in "xyz" for c in both(f"anon:{device}")))
    assert set(related(site)) == {"b"}
    site.send(*(alias("ann", f"anon:{device}") for device in "xyz"), *both("ann"), *both("bob"))
    assert related(site) == {}
    site.send(*both("cy"))
    assert set(related(site)) == {"b"}


def test_a_login_also_takes_a_link_out_of_the_second_step_of_other_runs(site):
    site.send(item("start", city="Cork"), item("a", city="Cork"), item("b"), click("zed", "start"))
    site.send(*(c for user in ("anon:x", "ann", "bob") for c in both(user)))
    assert set(related(site, "start")) == {"a", "b"}
    site.send(alias("ann", "anon:x"))
    assert set(related(site, "start")) == {"a"}


def test_rare_pairs_count_only_in_paths_of_three_people_and_are_never_named(site):
    def bridge(user):
        return [
            click(user, "a"),
            click(user, f"via{user}"),
            click(f"{user}'", f"via{user}"),
            click(f"{user}'", "b"),
        ]

    site.send(*map(item, ("a", "b", "via1", "via2")), *bridge(1))
    assert related(site) == {}
    site.send(*bridge(2))
    (found,) = related(site, detail="full").values()
    assert found["reasons"][0]["text"] == "The choices of people with similar browsing point to b."
    assert "via" not in str(found)


@pytest.mark.parametrize(("buyers", "said"), [(2, "similar browsing"), (3, "similar purchases")])
def test_a_pool_speaks_of_purchases_only_where_three_people_bought(site, buyers, said):
    pairs = [("a", "via1"), ("via1", "b"), ("a", "via2"), ("via2", "b")]
    site.send(*map(item, ("a", "b", "via1", "via2")))
    for user, pair in enumerate(pairs):
        site.send(*(click(user, name, action="purchase" if user < buyers else "view") for name in pair))
    assert said in related(site)["b"]["reasons"][0]["text"]


@pytest.mark.parametrize(
    ("first", "then", "text", "relation"),
    [
        (["purchase"], ["purchase"], "People who bought a also bought b.", "bought_together"),
        (["view"], ["view", "purchase"], "People who viewed a also bought b.", "bought_together"),
        (["view", "purchase"], ["view"], "People who viewed a also viewed b.", "viewed_together"),
        (["cart"], ["view"], "People who were interested in a were also interested in b.", "viewed_together"),
    ],
)
def test_a_link_is_worded_for_what_people_did_and_can_be_stopped_by_that(site, first, then, text, relation):
    actions = [*(("a", action) for action in first), *(("b", action) for action in then)]
    site.send(
        item("a"), item("b"), *(click(u, name, action=action) for u in "123" for name, action in actions)
    )
    (path,) = related(site)["b"]["reasons"][0]["paths"]
    assert (path["text"], path["relations"]) == (text, [relation])
    site.send(feedback("nobody", stop={"relation": relation}))
    assert related(site) == {}


def test_a_purchase_after_a_view_strengthens_the_link(site):
    site.send(
        *map(item, "abc"),
        *(click(f"{end}{n}", name) for end in "bc" for n in range(4) for name in ("a", end)),
    )
    before = related(site)
    assert before["b"]["activation"] == pytest.approx(before["c"]["activation"])
    site.send(*(click(f"c{n}", "c", action="purchase") for n in range(4)))
    assert list(related(site)) == ["c", "b"]


def test_links_and_popularity_fade_by_the_clicks_own_times(site):
    site.send(*map(item, ("a", "then", "now")))
    site.send(*(click(f"old{n}", i, timestamp="2012-01-01") for n in range(30) for i in ("a", "then")))
    site.send(*(click(f"new{n}", i, timestamp="2019-01-01") for n in range(5) for i in ("a", "now")))
    assert next(iter(related(site))) == site.recommended("nobody", exclude="a")[0] == "now"


def test_a_user_who_loops_through_more_than_a_trail_counts_once(site, redis):
    for turn in range(3):
        site.send(*(click("monitor", f"h{n}") for n in range(130)))
        site.send(*(click(f"{turn}-{n}", name) for n in range(3) for name in ("h0", "h1")))
    site.settle()
    assert viewers(redis, "h0", "h50") == [10, 1]
    assert max(pairs(redis, "h0")["users"]) == 10


def test_clicks_on_an_alias_teach_its_item_whenever_that_arrives(site):
    site.send(
        item("b"), *(click(user, name) for user, sku in zip("123", "xxy", strict=True) for name in (sku, "b"))
    )
    site.settle()
    site.send(item("a", aliases=["x", "y"]))
    assert (set(related(site)), set(related(site, "b"))) == ({"b"}, {"a"})
    site.send(item("a", aliases=["x"]))
    assert related(site) == related(site, "b") == {}


def test_a_new_item_that_nobody_clicked_gets_a_place_and_its_true_activation(site):
    popular, new = [f"p{n}" for n in range(10)], [f"new{n}" for n in range(5)]
    site.send(
        *map(item, popular),
        *(item(name, city="Porto", created=time.time()) for name in ("a", *new)),
        click("u", "a"),
    )
    site.send(*(click(f"{p}-{n}", name) for p in popular for n in range(6) for name in ("a", p)))
    site.settle()
    answer = site.activated("u")
    assert [name in new for name in answer] == [False] * 9 + [True]
    *_, (name, last) = answer.items()
    assert last["activation"] == site.activated("u", candidate=name)[name]["activation"]


def test_redelivery_repeats_and_variants_count_a_user_once(site, redis):
    site.send(item("a"), item("b", aliases=["b-red"]))
    clicks = [event for user in range(5) for event in both(user, id="visit")]
    site.send(*clicks)
    site.send(*clicks, click(0, "a"), click(0, "b-red"))
    site.settle()
    assert viewers(redis, "a", "b") == [5, 5] == [*pairs(redis, "a")["users"], *pairs(redis, "b")["users"]]


def test_a_late_click_is_linked_in_the_direction_of_its_own_time(site, redis):
    site.send(click("u", "b", timestamp="2024-01-02"), click("u", "a", timestamp="2024-01-01"))
    site.settle()
    assert pairs(redis, "a")["strength"] > pairs(redis, "b")["strength"]


def test_the_papers_method_learns_no_links(start_site):
    site = start_site(method="paper")
    site.send(item("a"), item("b"), *(event for user in range(5) for event in both(user)))
    assert related(site) == {}


def test_only_touched_runs_are_stored_again_after_an_edit_or_a_restart(start_site, redis):
    def stored_since(version):
        site.settle()
        return {name.decode()[0] for name in redis.zrangebyscore(keys.feed("runs"), f"({version}", "+inf")}

    site, names = start_site(), [f"{city}{n}" for city in "xyz" for n in range(3)]
    site.send(*(item(name, city=name[0]) for name in names), *(click(name, name) for name in names))
    assert stored_since(0) == {"x", "y", "z"}
    version = int(redis.hget(keys.VERSIONS, "runs"))
    site = start_site()
    site.send(click("u", "unknown"))  # so that nothing is settled until the new worker has swept
    assert stored_since(version) == set()
    site.send(item("x0", city="x", available=False))
    assert stored_since(version) == set()
    site.send(item("x0", city="y"))
    assert stored_since(version) == {"x", "y"}


def test_a_popular_item_keeps_learning_among_more_pairs_than_it_has_room_for():
    evidence = [sighting(1 + u, ["hub", f"old{n}"]) for n in range(150) for u in range(8)]
    for user in range(9):
        evidence += [
            sighting(1 + user, ["hub", name]) for name in ("rising", *(f"{user}-{n}" for n in range(99)))
        ]
    kept = np.frombuffer(counted(evidence, 100)["hub"].pairs, PAIR)
    assert len(kept) == PAIRS_KEPT and kept["users"][kept["target"] == key_of("item:rising")] == 9


def test_how_evidence_is_cut_into_batches_changes_no_pair():
    chance, evidence = Random(0), []
    for n in range(3000):
        (name, *others), person, when = (
            map(str, chance.sample(range(400), 5)),
            chance.randint(1, 40),
            n * DAY * 400,
        )
        evidence.append(sighting(person, [*others, "hub" if n % 2 else name], when))
        evidence += [OrderLine(person, name, when, others, 4), Login(person, 41, others)][
            : n % 7 == 0 or 2 * (n % 50 == 1)
        ]
    whole, cut = counted(evidence, len(evidence)), counted(evidence, 37)
    assert len(whole["hub"].pairs) == PAIRS_KEPT * PAIR.itemsize
    assert {name: (c.pairs, c.order_pairs) for name, c in whole.items()} == {
        name: (c.pairs, c.order_pairs) for name, c in cut.items()
    }
