import io
import sys

import pytest
from typer import BadParameter

from whyso.errors import InvalidError
from whyso.model.domain import load_domain, parse_domain
from whyso_cli.commands.importing import init
from whyso_import import read_items


@pytest.fixture
def proposed(saved, capsys):
    def propose(content, **options):
        init(saved(content), **options)
        return parse_domain(capsys.readouterr().out)

    return propose


def test_a_proposal_links_what_groups_items_and_nothing_confidential(proposed, saved):
    rows = "ISBN Code,Title,Author,Themes,Supplier,Cost Price,EK,Price,Shelf\n" + "".join(
        f'{n},Book {n},Author {n % 4},"sea, t{n % 3}",S{n % 2},{n % 5},{n % 7},{5 + n},s{n}\n'
        for n in range(24)
    )
    domain = proposed(rows, map=["id=ISBN Code"])
    assert domain.relations.keys() == {"author", "themes", "price"} and not domain.shown
    assert domain.relations["author"].singular == "is written by"
    assert 5 < domain.relations["price"].bands[0] < domain.relations["price"].bands[-1] < 28


def test_a_proposal_names_attributes_as_the_import_will(proposed, exports):
    domain = proposed(exports / "shopify.csv")
    assert domain.relations.keys() == {"brand", "category", "tags", "price"}
    assert domain.relations.keys() <= next(read_items(exports / "shopify.csv", domain)).attributes.keys()


def test_a_proposal_takes_the_aspects_of_the_closest_built_in_domain(proposed, tmp_path):
    hotels = tmp_path / "hotels.csv"
    rows = (f"{n},Hotel {n},City {n % 2},Quarter {n % 4}\n" for n in range(20))
    hotels.write_text("id,name,city,neighbourhood\n" + "".join(rows))
    assert proposed(hotels).aspects == load_domain("hotels").aspects
    assert proposed(hotels, like="movies").reviewers == "viewers"


def test_a_catalogues_text_cannot_write_into_the_proposal(proposed):
    cells = ['"x\nshown = [1]"', "y"]
    domain = proposed(
        'id,name,"a""]b"\n' + "".join(f"{n},N,{cells[n % 2]}\n" for n in range(6)), split=['a"]b=']
    )
    assert domain.relations.keys() == {"a_b"} and not domain.shown


def test_an_edited_domain_is_never_overwritten(exports, tmp_path):
    (out := tmp_path / "domain.toml").write_text("# mine")
    with pytest.raises(InvalidError, match="exists"):
        init(exports / "shopify.csv", out=out)
    assert out.read_text() == "# mine"


def test_an_invoice_number_is_no_link(proposed):
    rows = "InvoiceNo,StockCode,Country\n" + "".join(f"C{n // 3},p{n},Land {n % 2}\n" for n in range(12))
    assert proposed(rows, map=["id=StockCode"]).relations.keys() == {"country"}


def test_a_shop_without_reviews_gets_only_aspects_that_any_shop_has(proposed, exports):
    assert list(proposed(exports / "shopify.csv").aspects) == ["quality", "value", "delivery", "support"]


@pytest.mark.parametrize(
    ("table", "currency"),
    [
        ("id,name,price\na,A,9.50 EUR\nb,B,12 EUR\n", "EUR"),
        ("id,name,price\na,A,£9.50\nb,B,£12\n", "GBP"),
        ("id,name,price_usd\na,A,9.50\n", "USD"),
        ("id,name,price,Currency Code\na,A,9.50,chf\n", "CHF"),
        ("id,name,price\na,A,$9.50\n", ""),
        ("id,name,price\na,A,9.50 EUR\nb,B,12 SEK\n", ""),
    ],
)
def test_the_currency_is_found_where_the_file_names_only_one(proposed, table, currency):
    assert proposed(table).currency == currency


def test_a_given_currency_overrules_the_files_and_must_exist(proposed):
    assert proposed("id,name,price\na,A,£9\n", currency="egp").currency == "EGP"
    with pytest.raises(BadParameter, match="euro"):
        proposed("id,name,price\na,A,9\n", currency="euro")


def test_a_terminal_is_asked_for_the_currency_until_it_gives_one(proposed, monkeypatch, tmp_path):
    typed = io.StringIO("dollars\ncad\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    (path := tmp_path / "items.csv").write_text("id,name,price\na,A,$9\n")
    init(path, out=tmp_path / "domain.toml")
    assert load_domain(str(tmp_path / "domain.toml")).currency == "CAD"


def test_init_says_what_links_items_and_warns_only_if_that_is_little(saved, capsys):
    init(saved("id,name,brand\na,Cake stand,Norr\nb,Cake tin,\nc,Rug,Norr\nd,Lamp,Fjell\n"))
    said = capsys.readouterr().err
    assert "brand (50% of items), the words of label (50% of items)" in said and "Warning" not in said
    init(saved("id,name,price\n" + "".join(f"{n},Product {n},{n}\n" for n in range(20))))
    said = capsys.readouterr().err
    assert "first day: nothing" in said and "100% of items have no link" in said and "--currency" in said
