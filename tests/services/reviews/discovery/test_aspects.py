import csv

import pytest
from typer.testing import CliRunner

from tests.services.reviews.discovery.shops import CAMERAS, GERMAN_PHONES, ICE_CREAM, SHIRTS, written
from whyso.events import Review
from whyso.model.domain import Domain, load_domain, parse_domain
from whyso.settings import Opinions
from whyso_cli.main import app
from whyso_reviews.discovery import draw, find_aspects
from whyso_reviews.discovery.catalogue import load_catalogue
from whyso_reviews.miners import miner_for
from whyso_reviews.miners.model.encoder import Encoder


def chosen(reviews, **categories):
    found = find_aspects(draw(reviews), Opinions(), categories)
    return {name: aspect.categories for name, aspect in found.aspects.items()}


def test_every_aspect_of_the_catalogue_is_offered_and_every_name_is_an_aspect():
    catalogue = load_catalogue()
    assert set(catalogue.general).union(*catalogue.kinds.values()) == catalogue.aspects.keys()
    assert {*catalogue.parts, *catalogue.common} <= catalogue.aspects.keys()


def test_an_aspect_is_limited_to_the_smallest_categories_of_its_kind():
    aspects = chosen(
        written(ICE_CREAM, "tub") + written(SHIRTS, "tee"), tub=["New", "Ices"], tee=["New", "Shirts"]
    )
    assert (aspects["taste"], aspects["fit"], aspects["value"]) == (["Ices"], ["Shirts"], [])


def test_a_sentence_is_encoded_once_to_choose_aspects_and_to_count_their_votes(monkeypatch):
    encode, encoded = Encoder._encoded, []
    monkeypatch.setattr(Encoder, "_encoded", lambda self, texts: encoded.extend(texts) or encode(self, texts))
    found = find_aspects(draw(written(ICE_CREAM)), Opinions())
    sentences = [text for text in encoded if text.endswith(".")]
    assert found.votes["taste"][0] and len(sentences) == len(set(sentences)) > 0


def test_a_category_with_few_reviews_is_of_a_kind_that_the_site_sells():
    few = [Review("r", "cone", text="Sounds good on paper.")]
    aspects = chosen(written(ICE_CREAM, "tub") + few, tub=["Tubs"], cone=["Cones"])
    assert "taste" in aspects and not any(aspects.values())


def test_where_a_site_sells_several_kinds_a_category_gets_no_aspect_by_a_guess():
    few = [Review("r", "novel", text="Sounds good, and it came quickly.")]
    reviews = written(GERMAN_PHONES, "phone") + written(SHIRTS, "tee") + few
    aspects = chosen(reviews, phone=["Phones"], tee=["Shirts"], novel=["Books"])
    assert (aspects["battery"], aspects["fit"], aspects["delivery"]) == (["Phones"], ["Shirts"], [])


def test_items_without_a_category_keep_their_aspects_and_unknown_items_have_none():
    reviews = written(ICE_CREAM, "tub") + written(SHIRTS, "tee") + written(GERMAN_PHONES, "gone")
    aspects = chosen(reviews, tub=[], tee=["Shirts"])
    assert aspects["taste"] == [""] and "camera" not in aspects


def test_what_reviews_point_at_as_the_item_is_no_aspect():
    aspects = chosen(written(CAMERAS))
    assert "battery" in aspects and "camera" not in aspects


def test_what_a_category_is_named_after_is_no_aspect_of_it():
    cameras = [text.replace("his", "he") for text in CAMERAS]
    reviews = written(GERMAN_PHONES, "phone") + written(cameras, "camera")
    assert chosen(reviews, phone=["Handys"], camera=["Kameras"])["camera"] == ["Handys"]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("phones and computers", "Great phone. Das Telefon ist toll. I love this laptop."),
        ("musical instruments", "Great guitar. I love this pedal."),
        ("furniture", "Great desk. I love this wardrobe."),
        ("kitchenware", "Great pan. I love this mug."),
    ],
)
def test_praise_of_the_item_as_a_whole_is_no_aspect_of_its_kind(kind, text):
    catalogue = load_catalogue()
    domain = Domain({name: catalogue.aspects[name] for name in catalogue.kinds[kind]})
    assert miner_for(domain, Opinions()).mine([Review("r", "i", text=text)])[0].opinions == []


def test_the_default_domain_reads_food_as_food():
    reviews = [Review("r", "i", text=text) for text in ("Solid flavor.", "The cone was broken and stale.")]
    solid, stale = miner_for(load_domain("products"), Opinions()).mine(reviews)
    assert [(o.aspect, o.polarity) for o in solid.opinions] == [("taste", "positive")]
    assert "positive" not in {o.polarity for o in stale.opinions}


@pytest.fixture
def init(tmp_path):
    def run(reviews):
        (tmp_path / "products.csv").write_text(
            "Code,SKU,name,brand,category\ntub,T1,Tub,Moo,Ices\ntee,S1,Tee,Moo,Shirts\n"
        )
        with (tmp_path / "reviews.csv").open("w", newline="") as file:
            rows = [(review.item_id, review.text, 5) for review in reviews]
            csv.writer(file).writerows([("sku", "Said", "rating"), *rows, ("T1", "A faulty row", "lots")])
        files = [str(tmp_path / "products.csv"), "--reviews", str(tmp_path / "reviews.csv")]
        result = CliRunner().invoke(app, ["init", *files, "--map", "id=Code", "--map", "text=Said"])
        assert result.exit_code == 0, result.exception
        return parse_domain(result.stdout), result.stderr

    return run


def test_init_takes_links_from_the_catalogue_and_aspects_from_the_reviews(init):
    domain, _ = init(written(ICE_CREAM, "T1") + written(SHIRTS, "S1"))
    assert domain.relations.keys() == {"brand", "category"}
    assert (domain.aspects["taste"].categories, domain.aspects["fit"].categories) == (["Ices"], ["Shirts"])


def test_init_with_too_few_reviews_takes_the_built_in_aspects_and_says_so(init):
    domain, said = init(written(ICE_CREAM, "T1", count=5))
    assert domain.aspects.keys() == {"quality", "value", "delivery", "support"} and "at least 20" in said
