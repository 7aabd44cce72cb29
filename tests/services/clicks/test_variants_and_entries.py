"""What is stored of variants and of markets' entries, in whatever order their events arrive."""

from itertools import permutations

import pytest

from tests.support.events import item
from whyso import limits
from whyso.events import codec
from whyso.events.stamps import Stamped, stamp_of
from whyso.model.catalogue import Names
from whyso.model.domain import Domain
from whyso.model.item_history import ItemHistory
from whyso.model.offers import in_market
from whyso.store.items import ITEMS, names_mirror, read_items, read_unknown
from whyso.store.transaction import ConflictError, Transaction
from whyso_clicks.catalogue import ItemHandler

SMALL = {"id": "s", "sku": "TEE-S", "size": "S", "price": 20}
MEDIUM = {"id": 2, "sku": "TEE-M", "size": "M", "price": "24.00"}
TEE = item("tee", label="Tee", aliases=["TEE"], variants=[SMALL, MEDIUM])


def update(name, **attributes):
    return {"event": "update_item", "id": name, **attributes}


def entry(item_id, market, **attributes):
    return {"event": "market_entry", "id": item_id, "market": market, **attributes}


def handled(redis, numbered):
    transaction = Transaction(redis, 400)
    stamped = [Stamped(codec.read(event), stamp_of(1, 0, number, 0)) for number, event in numbered]
    ItemHandler(names_mirror(redis), Domain())(stamped, transaction)
    return transaction


def offered(redis, *events, item_id="tee"):
    """The item after these events, which must be the same in one batch as one by one in any order."""
    numbered = list(enumerate(events))
    results = []
    for batches in [[numbered], *([[each] for each in order] for order in permutations(numbered))]:
        redis.flushall()
        for batch in batches:
            handled(redis, batch).commit()
        results.append(read_items(redis, [item_id])[item_id])
    assert all(result == results[0] for result in results), results
    return results[0]


def german(attributes):
    return in_market(attributes, attributes["markets"]["de"])


def test_an_item_costs_what_its_cheapest_available_variant_does(redis):
    tee = offered(redis, TEE, update("TEE-S", available=False))
    assert (tee["available"], tee["price"], tee["size"]) == (True, 24, ["M"])


def test_an_item_is_available_if_a_variant_is_unless_it_says_otherwise(redis):
    sold_out = update("s", available="false"), update(2, available=False)
    assert not offered(redis, TEE, *sold_out)["available"]
    assert offered(redis, TEE, *sold_out, update("TEE-S", available=True))["price"] == 20
    assert not offered(redis, TEE, update("TEE", available=False))["available"]


def test_an_item_that_is_sent_again_voids_earlier_updates_of_its_variants(redis):
    assert offered(redis, TEE, update("TEE-S", price=5), TEE)["price"] == 20
    assert offered(redis, update("TEE-S", price=5), TEE)["price"] == 20


def test_an_update_that_names_nothing_is_counted_until_an_item_has_the_name(redis):
    handled(redis, [(1, update("TEE-S", price=5))]).commit()
    assert read_unknown(redis, Names()) == {"TEE-S": 1}
    handled(redis, [(0, TEE)]).commit()
    assert read_unknown(redis, Names()) == {} and ITEMS.read(redis, ["TEE-S"]) == [None]


def test_an_update_is_not_lost_while_another_worker_stores_its_item(redis):
    for first, second in permutations([(0, TEE), (1, update("TEE-S", price=5))]):
        redis.flushall()
        slower = handled(redis, [second])
        handled(redis, [first]).commit()
        with pytest.raises(ConflictError):
            slower.commit()


def test_an_entry_inherits_all_but_stock_price_and_variants(redis):
    tee = offered(redis, TEE | {"brand": "Acme", "available": False, "markets": {"de": {"label": "Hemd"}}})
    assert german(tee) == {"label": "Hemd", "brand": "Acme", "aliases": ["TEE"]}


def test_an_update_changes_single_fields_of_an_entry_and_an_item_without_markets_keeps_them(redis):
    first = item("tee", markets={"de": {"label": "Hemd", "price": 30}, "fr": {}})
    tee = offered(
        redis, first, update("tee", markets={"de": {"price": 25}, "fr": None}), item("tee", price=9)
    )
    assert tee == {"price": 9, "markets": {"de": {"label": "Hemd", "price": 25}}}
    assert offered(redis, first, item("tee", markets={"fr": {}}))["markets"] == {"fr": {}}
    assert offered(redis, first, {"event": "delete_item", "id": "tee"}, item("tee")) == {}


def test_a_variant_is_changed_in_the_market_that_an_update_names(redis):
    both = TEE | {"markets": {"de": {"variants": [SMALL | {"id": "klein"}, MEDIUM]}, "fr": {"price": 3}}}
    gone = {"available": False}
    tee = offered(redis, both, update("TEE-S", markets={"de": gone, "fr": gone}))
    assert (tee["price"], german(tee)["price"]) == (20, 24) and "available" not in tee["markets"]["fr"]
    tee = offered(redis, both, update("klein", price=7), update("TEE-M", price=8))
    assert (tee["price"], german(tee)["price"]) == (8, 7)


def test_an_item_lives_while_any_market_has_it(redis):
    leaves_home = {"event": "delete_item", "id": "tee", "keeps_markets": True}
    handled(redis, enumerate([TEE, entry("tee", "de", price=5), leaves_home])).commit()
    tee = read_items(redis, ["tee"])["tee"]
    assert not tee["available"] and german(tee)["label"] == "Tee"
    handled(redis, [(3, update("tee", markets={"de": None}))]).commit()
    assert read_items(redis, ["tee"]) == {"tee": None}
    assert offered(redis, update("tee", markets={"de": {"price": 5}})) is None


def test_an_item_that_only_other_markets_have_lends_none_of_them_anothers_name(redis):
    tee = offered(redis, entry("tee", "de", label="Hemd"), entry("tee", "fr", price=3))
    assert not tee["available"] and in_market(tee, tee["markets"]["fr"]) == {"price": 3}


def test_the_home_markets_alias_beats_another_markets():
    names = Names()
    names.patch({"a": {"markets": {"de": {"aliases": ["41", "kanne"]}}}, "b": {"variants": [{"id": 41}]}})
    assert names.resolve_all(["41", "kanne"]) == ["b", "a"]


def test_names_that_are_patched_meanwhile_are_as_before_afterwards_even_after_a_failure():
    names = Names()
    names.patch({"a": {"aliases": ["x"]}, "b": {"aliases": ["x", "y"]}})
    with pytest.raises(ConflictError), names.patched_meanwhile({"a": None, "c": {"aliases": ["z"]}, "y": {}}):
        assert names.resolve_all(["x", "y", "z"]) == ["b", "y", "c"] and "a" not in names
        raise ConflictError
    assert names.resolve_all(["x", "y", "z"]) == ["a", "b", "z"]
    assert sorted(names.item_ids()) == ["a", "b"]


@pytest.mark.parametrize("odd", ["three", 3, ["UK"], [{"size": "M"}], {"UK": 1}])
def test_attributes_of_another_shape_stay_attributes(redis, odd):
    assert offered(redis, item("tee", variants=odd), update("tee", markets=odd)) == dict.fromkeys(
        ["variants", "markets"], odd
    )


def test_entries_that_an_earlier_format_kept_as_an_attribute_outlast_the_next_item():
    history = ItemHistory(stamp_of(1, 0, 0, 0), {"markets": {"de": {"price": 5}}})
    history.apply(codec.read(item("tee", price=3)), stamp_of(1, 0, 1, 0))
    assert history.attributes == {"price": 3, "markets": {"de": {"price": 5}}}


def test_entries_count_towards_an_items_size(redis):
    long = "x" * (limits.EVENT_BYTES // 2)
    events = [entry("tee", market, text=long) for market in ("de", "de", "fr")]
    [(refused, _)] = handled(redis, enumerate(events)).refused
    assert refused.event.market == "fr"
