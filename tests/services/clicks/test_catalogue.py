"""Updates of items: what they cost, and how large they may make one."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import item
from whyso import limits
from whyso.events import DeleteItem, Item, UpdateItem
from whyso.events.codec import encode
from whyso.events.stamps import stamp_of
from whyso.model.item_history import ItemHistory
from whyso.store.items import ITEMS

attributes = st.dictionaries(st.sampled_from(["hidden", "city", "é\n"]), st.sampled_from([None, 1, "Cork"]))
changes = st.builds(Item, st.just("a"), attributes) | st.builds(UpdateItem, st.just("a"), attributes)


def update(item_id, **attributes):
    return {"event": "update_item", "id": item_id, **attributes}


@given(
    st.lists(changes | st.just(DeleteItem("a")), max_size=8).flatmap(
        lambda e: st.permutations([*enumerate(e)])
    )
)
def test_each_event_says_truly_whether_it_changed_the_item(events):
    history = ItemHistory()
    for number, event in events:
        before = history.attributes
        assert history.apply(event, stamp_of(1, 0, number, 0)) == (history.attributes != before)


def test_a_batch_of_updates_goes_over_the_whole_item_only_a_few_times(site, monkeypatch):
    passes, merged = [], ItemHistory.merged
    monkeypatch.setattr(ItemHistory, "merged", lambda history: passes.append(1) or merged(history))
    site.send(item("a"), *(update("a", **{f"shop{n}": n}) for n in range(2000)))
    assert len(passes) < 50


def test_an_item_grows_no_larger_than_one_event(site, redis):
    room = limits.EVENT_BYTES - len(encode(Item("a", {"x": "x" * 200_000, "y": ""})))
    site.send(item("a", x="x" * 200_000), update("a", y="y" * room), update("a", z=1), update("a", x=None))
    assert ITEMS.read(redis, ["a"])[0].attributes == {"y": "y" * room}
    [letter] = site.get("dead-letters")["dead_letters"]
    assert '"z":1' in letter["value"] and f"{limits.EVENT_BYTES:,}" in letter["reason"]


def test_attributes_that_come_and_go_do_not_pile_up(site, redis):
    daily = (update("a", **{f"day{n}": n, f"day{n - 1}": None}) for n in range(1000))
    site.send(item("a", city="Cork"), update("a", city=None), *daily)
    [history] = ITEMS.read(redis, ["a"])
    assert history.attributes == {"day999": 999} and len(history.updates) < 110
