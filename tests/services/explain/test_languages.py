"""Wording in other languages: the built-in catalogues, and a site's own."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.support.events import click, feedback, item, rated, review
from tests.support.site import eventually
from whyso.errors import InvalidError
from whyso.events import Review, Stop
from whyso.model.cases import Contribution, Quote
from whyso.model.domain import built_in_names, load_domain, parse_domain
from whyso.store.reviews import LiveReview, StoredReview, replace_review
from whyso.store.transaction import Transaction
from whyso_explain.wording.catalogue import BUILT_IN, built_in, checked
from whyso_explain.wording.claims import count_text
from whyso_explain.wording.language import Languages
from whyso_explain.wording.stops import stop_text

TRANSLATED = "de", "es", "fr"
ENGLISH_WORDS = {"the", "you", "your", "is", "by", "of", "than", "and", "nothing", "since", "it", "reviews"}
WORDED = "summary", "text", "brief", "stop_texts"


def wording(value, is_worded=False):
    """All the sentences in an answer, without its quotes."""
    if isinstance(value, dict):
        return [t for key, each in value.items() if key != "quotes" for t in wording(each, key in WORDED)]
    if isinstance(value, list):
        return [text for each in value for text in wording(each, is_worded)]
    return [value] if is_worded else []


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_built_in_catalogue_has_every_message_and_translates_every_built_in_domain(code):
    catalogue = checked(tomllib.loads((BUILT_IN / f"{code}.toml").read_text()), code)
    assert catalogue.messages.keys() == built_in()["en"].messages.keys()
    for domain in map(load_domain, built_in_names()):
        assert {aspect.label for aspect in domain.aspects.values()} <= catalogue.aspects.keys()
        assert {relation.singular for relation in domain.relations.values()} <= catalogue.relations.keys()
        assert {domain.reviewers, *domain.relations} <= catalogue.words.keys()


def test_no_answer_keeps_a_word_of_english(site):
    site.send(*(item(name, city="Cork", price=60) for name in "ABC"), item("Z"), review("r", "Z", rating=4.5))
    site.send(
        *rated("B", "pool", 9), *rated("B", "bar", 2, 5), *rated("C", "pool", 2, 6), *rated("C", "bar", 9)
    )
    site.send(click("u", "A", action="purchase"), feedback("u", stop={"all": ["price:500.."]}))
    reads = [
        *(("recommendations", {"user_id": "u", "kind": kind}) for kind in ("related", "new", "buy_again")),
        ("recommendations", {"like": "C", "better_at": "pool"}),
        ("explanations", {"item_id": "B"}),
        ("cases", {"item_id": "B", "detail": "full"}),
        ("profile", {"user_id": "u"}),
        *(("why-not", {"user_id": "u", "item_id": name, "limit": 1}) for name in "ABCZ?"),
    ]
    for code in TRANSLATED:
        for path, query in reads:
            texts = wording(site.get(path, language=code, **query))
            assert texts and not ENGLISH_WORDS & set(re.findall(r"\w+", " ".join(texts).lower())), texts
    answer = site.get("explanations", item_id=["B", "C"], rank_by="given", language="de-AT")
    assert (answer["language"], answer["items"][0]["summary"]) == (
        "de",
        "Gäste bewerten den Pool besser als bei der Alternative, aber die Bar schlechter (29\xa0% positiv).",
    )
    assert site.get("recommendations", language="ja")["language"] == "en"


def test_a_site_adds_a_language_as_the_manual_shows(start_site):
    manual = (Path(__file__).parents[3] / "docs/domains.md").read_text()
    domain, italian = re.findall(r"```toml\n(.*?)```", manual.partition("## The file")[2], re.S)[:2]
    site = start_site(domain.replace('language = "en"', 'language = "it"') + italian)
    site.send(
        *(item(name, brand="Acme", category="Boots") for name in "AB"), *rated("B", "fit", 2), click("u", "A")
    )
    found = site.activated("u")["B"]
    assert found["summary"] == "Perché hai visto A. 2 of 2 reviews lodano la vestibilità."
    assert found["counts"][0]["label"] == "Vestibilità"
    assert "Niente di Acme" in [option["text"] for option in found["feedback"]]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('language = "it"', "languages.it.messages"),
        ("[languages.xq]", "no language"),
        ('[languages.it.messages]\nbecuase = ""', "did you mean because"),
        ('[languages.it.messages]\nbecause = "{action}"', "it has actions"),
        ('[languages.it.messages]\nbecause = "{actions:d}"', "no placeholder"),
        ('[languages.it.messages]\nbecause = "{actions"', "brace"),
        ('[languages.it.messages]\nbecause = { one = "", other = "" }', "no count"),
        ('[languages.it.messages]\npraise.one = ""', "needs the form other"),
        ('[languages.it.aspects]\nFit = "Vestibilità"', "languages.it"),
    ],
)
def test_a_fault_in_a_sites_catalogue_is_named_before_any_answer(text, named):
    with pytest.raises(InvalidError, match=named):
        Languages(parse_domain(text))


def test_numbers_and_prices_follow_the_language():
    languages = Languages(parse_domain('currency = "EUR"\n[relations.price]\nbands = [9.5, 1000]'))
    assert [languages.nearest(code).band("price:9.5..1000") for code in ("en", "de")] == [
        "between €9.50 and €1,000",
        "zwischen 9,50\xa0€ und 1.000\xa0€",
    ]


def test_quotes_in_the_readers_language_come_first_however_many_others_score_higher(site, redis):
    transaction, miner = Transaction(redis, 1), eventually(lambda: redis.get("whyso:miner")).decode()
    for score, code in enumerate(["de", "en", *["fr"] * 100]):
        added = Contribution({"pool": (1, 0, 0)}, [Quote("pool", "positive", f"Quote {score}", score, code)])
        live = LiveReview(Review(f"r{score}", "a"), 0, added, miner)
        replace_review(transaction, f"r{score}", StoredReview(live=live))
    transaction.commit()
    site.send(item("a"))
    for code, quoted in {"de": ["de", "fr"], "en": ["en", "fr"], "es": ["fr", "fr"]}.items():
        (count,) = site.get("explanations", item_id="a", language=code)["items"][0]["counts"]
        assert [quote["language"] for quote in count["quotes"]] == quoted


def test_a_label_in_the_domains_language_is_translated_like_the_english_one():
    domain = parse_domain('language = "de"\n[aspects.a]\nlabel = "Stoff"\n[aspects.b]\nlabel = "Saum"')
    de, en, fr = (Languages(domain).nearest(code).aspects for code in ("de", "en", "fr"))
    assert (de["a"].the_aspect, en["a"].label, fr["a"].the_aspect) == ("den Stoff", "Fabric", "le tissu")
    assert en["b"].label == "Saum"


@pytest.mark.parametrize(
    ("code", "votes", "text"),
    [
        ("en", (3, 0), "All 3 opinions on the pool are positive"),
        ("en", (1, 3), "3 of 4 opinions on the pool are negative"),
        ("en", (6, 1), "6 of 7 reviews praise the pool (1 against)"),
        ("de", (1, 0), "Die einzige Meinung über den Pool ist positiv"),
        ("es", (0, 2), "Las dos opiniones sobre la piscina son negativas"),
        ("fr", (4, 1), "4 des 5 avis sur la piscine sont positifs"),
    ],
)
def test_a_count_is_among_the_reviews_that_give_an_opinion(code, votes, text):
    language = Languages(load_domain("hotels")).nearest(code)
    assert count_text(language, "pool", *votes, 7, None, True) == text


@pytest.mark.parametrize(
    ("code", "nodes", "text"),
    [
        ("en", ["amenities:bar"], "Hide anything that offers “bar”"),
        ("de", ["amenities:bar"], "Alles ausblenden, was „bar“ bietet"),
        ("en", ["city:Cork", "price:..50"], "Hide anything that is in Cork and is priced under 50"),
        (
            "de",
            ["city:Cork", "price:..50"],
            "Ausblenden, wenn alles zutrifft: Es liegt in Cork und kostet unter 50",
        ),
        ("es", ["city:Cork", "amenities:bar"], "Ocultar todo lo que está en Cork y ofrece «bar»"),
        ("fr", ["city:Cork", "amenities:Spa"], "Masquer tout ce qui se trouve à Cork et propose Spa"),
        ("en", ["city:Cork", "item:Quay"], "Nothing that has both Cork and Quay"),
    ],
)
def test_a_stop_on_values_reads_as_a_sentence(code, nodes, text):
    language = Languages(load_domain("hotels")).nearest(code)
    assert stop_text(language, Stop(all=tuple(nodes)), lambda name: name.partition(":")[2]) == text
