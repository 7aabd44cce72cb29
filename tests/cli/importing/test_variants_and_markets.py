"""Imports that join the running catalogue: `--update` by SKU, and a second store's `--market`."""

import pytest

from tests.support.events import item
from whyso.errors import InvalidError
from whyso.model.catalogue import entries_of
from whyso.store.items import ITEMS, read_items
from whyso_import import Options
from whyso_import.run import import_file
from whyso_runtime.client import Client

DOMAIN = "[markets.de]\ncurrency = 'EUR'\n[relations.price]\nbands = [15]\n"
SHOPIFY = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Inventory Qty\n"
TEES = (
    SHOPIFY + "tee,Tee,Size,S,TEE-S,20,3\ntee,,,M,TEE-M,24,3\ntee,,,L,,26,3\ncap,Cap,Title,Default,CAP,9,1\n"
)
HOME = "id,sku,name,price\n1,POT,Teapot,20\n2,JUG,Jug,10\n3,CUP,Cup,5\n4,PAN,Pan,30\n"


@pytest.fixture
def site(start_site):
    return start_site(DOMAIN)


@pytest.fixture
def load(site, saved):
    def load(content, kind="items", **options):
        return import_file(Client(site.url, site.key), kind, saved(content), Options(**options))

    return load


@pytest.fixture
def offer(redis):
    def offer(item_id, *names, market=None):
        attributes = read_items(redis, [item_id])[item_id]
        fields = entries_of(attributes)[market] if market else attributes
        return tuple(map(fields.get, names))

    return offer


def listed(site, market=None):
    return set(site.get("ids", kind="listed", **({"market": market} if market else {}))["ids"])


def test_a_file_of_stock_or_prices_changes_variants_by_their_skus(load, offer):
    load(TEES)
    load("SKU,Stock\nTEE-S,0\n", update=True)
    load("SKU,Sale price\nCAP,4.99\nTEE-M,22\n", update=True)
    assert offer("tee", "price", "size") == (22, ["M", "L"]) and offer("cap", "price") == (4.99,)
    with pytest.raises(InvalidError, match="rows rejected: 1"):
        load("SKU,Stock\nNO-SUCH,0\nTEE-S,2\n", update=True)
    assert offer("tee", "price") == (20,)


@pytest.mark.parametrize("option", [{"update": True}, {"market": "de"}])
def test_a_row_that_would_take_its_item_past_the_limit_is_rejected(site, load, capsys, option):
    site.send(item("POT", notes="a" * 250_000), item("JUG"))
    rows = "id,name,price,care\nJUG,Krug,11,dry\nPOT,Kanne,21," + "b" * 20_000
    with pytest.raises(InvalidError, match="rows rejected: 1"):
        load(rows, **option)
    printed = capsys.readouterr().out
    assert "line 3 rejected: the item would have 27" in printed and "Imported 1 item;" in printed
    # The dead letter is still there, but is not the next import's.
    assert load("id,name,price\nPOT,Kanne,21\n", **option).rejected == 0


def test_an_update_of_some_variants_leaves_the_others(load, offer):
    load(TEES)
    header = "Handle,Option1 Name,Option1 Value,Variant SKU,Location,Variant Inventory Qty\n"
    load(header + "tee,Size,S,TEE-S,Shop,0\ntee,Size,L,,Shop,2\ntee,Size,L,,Depot,0\n", update=True)
    assert offer("tee", "price", "size") == (24, ["M", "L"])
    load(header + "tee,Size,L,,Shop,0\ncap,Title,Default,CAP,Shop,0\n", update=True)
    assert offer("tee", "available", "size") == (True, ["M"]) and offer("cap", "available") == (False,)


def test_a_second_store_joins_by_sku_and_each_sync_keeps_to_its_market(site, load, offer):
    load(HOME)
    german = (
        "Handle,Title,Variant SKU,Variant Price\nkanne,Kanne,POT,25\nkrug,Krug,JUG,12\nstein,Stein,STEIN,9\n"
    )
    assert load(german, market="de").unjoined.examples == ["stein"]
    assert load(german, market="de", sync=True).removed.count == load(HOME, sync=True).removed.count == 0
    assert offer("1", "label", "price", market="de") == ("Kanne", 25) and offer("1", "price") == (20,)
    load(HOME.replace("1,POT,Teapot,20\n", ""), sync=True)
    load(german.replace("krug,Krug,JUG,12\n", ""), market="de", sync=True)
    assert (listed(site), listed(site, "de")) == ({"2", "3", "4"}, {"1", "stein"})


def test_a_product_joins_its_item_once_the_home_market_has_it(site, load):
    german = "id,sku,name,price\nstein,STEIN,Stein,9\n"
    load(german, market="de")
    load("id,sku,name,price\n7,STEIN,Tankard,8\n")
    load(german, market="de")
    assert site.get("ids", kind="items")["ids"] == ["7"] and listed(site, "de") == {"7"}


def test_a_draft_leaves_only_its_own_market(site, load):
    load(HOME)
    german = "id,sku,name,status\n2,POT,Kanne,active\n1,JUG,Krug,{}\n"
    load(german.format("active"), market="de")
    load(german.format("draft"), market="de")
    assert (listed(site), listed(site, "de")) == (set("1234"), {"1"})


def test_a_markets_updates_and_clicks_mean_its_own_ids(site, load, offer, redis):
    load(HOME)
    load("id,sku,name,price\n2,POT,Kanne,25\n", market="de")
    totals = load("id,price\n2,19\nCUP,1\n", market="de", update=True, max_rejected=1)
    assert totals.rejected == 1 and offer("1", "price", "label", market="de") == (19, "Kanne")
    assert not ITEMS.read(redis, ["2"])[0].entries
    load("user_id,item_id\nu,2\n", "clicks", market="de")
    assert site.clicked("u") == ["1"]


def test_a_market_that_the_domain_lacks_is_refused(load):
    with pytest.raises(InvalidError, match="no market 'fr'"):
        load(HOME, market="fr")
