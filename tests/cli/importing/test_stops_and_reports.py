"""What `whyso import` prints: one command that settles every doubt, or how it read the file."""

import shlex
import sys

import pytest
from typer.testing import CliRunner

from whyso_cli.main import app


@pytest.fixture
def run(monkeypatch):
    """Runs a command line. Gives what it printed, and its error."""

    def run(words):
        monkeypatch.setattr(sys, "argv", words)
        result = CliRunner().invoke(app, words[1:])
        return result.stdout, str(result.exception or "")

    return run


@pytest.fixture
def dry(run, saved):
    def dry(kind, content):
        return run(["whyso", "import", kind, str(saved(content)), "--dry-run", "--domain", "products"])

    return dry


def pasted(error):
    return shlex.split(error.splitlines()[-1])


def test_a_stop_names_every_doubt_and_ends_with_a_command_that_works(dry, run):
    printed, error = dry(
        "clicks",
        (
            "Order Number,Status,Sale Date,Customer's $(ID),SKU,Qty,Item Cost,Qty Refunded\n"
            '1,Livré,01/02/2025,c1,MUG,2,"1,250",1\n2,Annulé par client,01/03/2025,c2,JUG,1,10,0\n'
            "3,Livré,01/04/2025,c1,JUG,many,10,0\n"
        ).encode("cp1252"),
    )
    assert not printed
    for named in (
        "UTF-8",
        "Livré",
        "Sale Date",
        "$(ID)",
        "Item Cost",
        "01/02/2025",
        "1,250",
        "Refunded",
        "'many'",
    ):
        assert named in error
    printed, error = run(pasted(error))
    assert not error
    assert "Orders: 2; cancelled or refunded whole: 1" in printed and "shipping: 1,250.00" in printed
    assert "From 2025-01-02 to 2025-01-03" in printed


def test_a_catalogues_name_price_and_links_are_settled_by_one_command(dry, run):
    _, error = dry(
        "items",
        "Artikel-Code,Bezeichnung,Cost,Unit Retail,manufacturer_name,Is Removed\n"
        "K1,Kettle,7.25,19.50,Norr,0\nK2,Toaster,9.10,24.00,Norr,1\n",
    )
    printed, error = run(pasted(error))
    assert not error
    assert (
        '"id":"K1","label":"Kettle","price":19.5,"brand":"Norr"' in printed
        and "Would import 1 item" in printed
    )
    assert "Private attributes: Cost" in printed


def test_the_advice_never_makes_a_cost_public(dry, run):
    printed, _ = run(pasted(dry("items", "id,name,Cost\na,Kettle,7.25\n")[1]))
    assert '"cost":7.25' in printed and "with a price: 0" in printed


def test_init_ends_its_stop_with_a_command_of_its_own(run, saved):
    _, error = run(["whyso", "init", str(saved("Code,Bezeichnung\na,Kanne\nb,Tasse\n"))])
    assert pasted(error)[-4:] == ["--map", "id=Code", "--map", "label=Bezeichnung"]
    assert not run(pasted(error))[1]


def test_no_command_is_offered_where_none_would_work(dry):
    _, error = dry("items", 'id,label\na,Café\nb,"Open\nc,C\n'.encode("cp1252"))
    assert "--encoding" in error and "not closed" in error and "whyso import" not in error


def test_an_import_says_how_it_read_orders_and_what_they_come_to(dry):
    printed, _ = dry(
        "clicks",
        "order_id,customer_id,sku,qty,price,currency,Discount Amount,order_date,Gift note\n"
        "1,u,MUG,2,10,EUR,4,2025-03-01,Enjoy\n1,u,JUG,1,5,EUR,4,2025-03-01,\n2,u,MUG,1,1700,JPY,,2025-03-09,\n",
    )
    assert "customer_id -> user_id" in printed and "Left out: Gift note" in printed
    assert "Orders: 2;" in printed and "buyers: 1" in printed and "21.00 EUR; 1,700.00 JPY" in printed
    assert "From 2025-03-01 to 2025-03-09" in printed


def test_an_import_counts_stock_and_the_values_that_it_could_not_read(dry):
    printed, error = dry(
        "items", "id,name,stock,price,Date Added\na,A,3,on request,2024-01-31\nb,B,0,#REF!,soon\nc,C,1,5,\n"
    )
    assert not error and "Products: 3; in stock: 2; with a price: 1" in printed
    assert "'price' that could not be read: 2, such as '#REF!', 'on request'" in printed
    assert "'Date Added' that could not be read: 1, such as 'soon'" in printed


def test_an_import_fails_if_it_has_rows_and_understood_none(dry):
    assert "none of the file's rows" in dry("clicks", "order_id,sku,qty\n1,,1\n")[1]
    assert not dry("clicks", "order_id,sku,qty\n")[1]
    assert not dry("clicks", "order_id,sku,status\n1,MUG,cancelled\n")[1]
    assert not dry("items", "id,name,status\na,A,draft\n")[1]


@pytest.mark.parametrize(("column", "cells"), [("returned", (1, 0)), ("kept", (2, 1))])
def test_units_that_came_back_are_taken_off_the_revenue(dry, column, cells):
    table = f"order_id,sku,qty,price,{column} quantity\n1,MUG,3,10,{cells[0]}\n1,JUG,1,5,{cells[1]}\n"
    assert "shipping: 25.00" in dry("clicks", table)[0]


def test_a_quantity_after_refunds_may_be_the_only_one_and_takes_no_refund_off_twice(dry, run):
    table = "order_id,sku,Quantity (- Refund),price,Refund Amount\n1,MUG,2,10,15\n1,JUG,0,5,15\n"
    assert "shipping: 20.00" in run(pasted(dry("clicks", table)[1]))[0]


def test_no_advice_lets_a_stock_file_or_orders_replace_the_catalogue(dry):
    assert pasted(dry("items", "Code,Lagermenge\nK1,3\nK2,0\n")[1])[-1] == "--update"
    _, error = dry("items", "Order Number,Item Number,Item Title\n1,K1,Kettle\n")
    assert "not a catalogue" in error and "whyso import" not in error
