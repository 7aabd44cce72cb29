"""What a domain learns from a shop's own reviews: words, further aspects, polarity and language."""

from functools import cache
from itertools import permutations

import pytest
from msgspec.structs import replace

from tests.services.reviews.discovery.shops import GERMAN_PHONES, ICE_CREAM, written
from whyso.errors import InvalidError
from whyso.events import Review
from whyso.model.domain import Domain, parse_domain
from whyso.settings import Opinions
from whyso_cli.labels import label_translations
from whyso_reviews.discovery import aspect_tables, draw, find_aspects
from whyso_reviews.discovery.catalogue import load_catalogue
from whyso_reviews.discovery.polarity import fit_polarity
from whyso_reviews.discovery.sentences import sentences_to_read
from whyso_reviews.miners import miner_for
from whyso_reviews.miners.model.loading import load_encoder

BOOTS = [
    "The courier was wonderfully quick.",
    "The courier left it out in the rain.",
    "The laces are terrible.",
    "The laces are excellent.",
    "These boots are wonderful.",
    "The fit is perfect.",
    "Very comfortable on long walks.",
]
ASIDES = [
    "I use it daily.",
    "It is May.",
    "A gift for my aunt.",
    "Mine is grey.",
    "I am tall.",
    "Hello.",
    "Bye.",
]
DOUBTFUL = "The fabric is heavy."


@cache
def found_in(*sentences):
    return find_aspects(draw(written(sentences)), Opinions(), translations=label_translations())


def opinions(domain, text):
    return miner_for(domain, Opinions()).mine([Review("r", "i", text=text)])[0].opinions


def test_an_aspect_gets_the_shops_own_words_but_no_verdicts():
    found = found_in(*BOOTS)
    assert found.own_words["delivery"] == ["courier"] and "courier" in found.aspects["delivery"].words
    assert not {"terrible", "excellent", "boots"} & {w for words in found.own_words.values() for w in words}
    assert "courier" not in load_catalogue().aspects["delivery"].words


def test_what_no_aspect_covers_is_proposed_in_a_comment_that_loads_once_uncommented():
    found = found_in(*BOOTS)
    text = aspect_tables(found)
    assert list(found.proposed) == ["laces"] and "laces" not in parse_domain(text).aspects
    edited = text.replace("# [aspects.", "[aspects.").replace("# label", "label").replace("# words", "words")
    assert [o.aspect for o in opinions(parse_domain(edited), "The laces are excellent.")] == ["laces"]


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("It does not work.", "function"),
        ("Funktioniert nicht.", "function"),
        ("The new recipe is awful.", "recipe"),
        ("Not the same as it used to be.", "recipe"),
    ],
)
def test_that_an_item_fails_or_has_changed_is_a_complaint(text, aspect):
    domain = Domain({aspect: load_catalogue().aspects[aspect]})
    assert [opinion.polarity for opinion in opinions(domain, text)] == ["negative"]


def test_no_aspect_of_any_order_catches_a_verdict_on_the_whole():
    catalogue = load_catalogue()
    names = [*catalogue.general, *catalogue.common, "function", "recipe", "version"]
    domain = Domain({name: catalogue.aspects[name] for name in names})
    assert not opinions(
        domain, "Great product. I love it. Terrible. So disappointed. Barang bagus. Finger weg!"
    )


def starred(heavy_stars):
    """Reviews where heavy fabric comes with these stars, and light fabric with the opposite."""
    sides = (DOUBTFUL, heavy_stars), ("The fabric is light.", 6 - heavy_stars)
    return [
        Review(f"{stars}-{n}", "i", text=f"{text} {first} {second}", rating=stars)
        for text, stars in sides
        for n, (first, second) in enumerate(permutations(ASIDES, 2))
    ]


def fitted(heavy_stars):
    aspects = {"fabric": load_catalogue().aspects["fabric"]}
    sentences = sentences_to_read(starred(heavy_stars), {})
    return Domain(aspects, polarity=fit_polarity(sentences, aspects, load_encoder(None)))


def leaning(domain, text):
    return sum(o.confidence * (1 if o.polarity == "positive" else -1) for o in opinions(domain, text))


def test_the_shops_stars_tip_doubtful_wording_and_never_reverse_clear_wording():
    blankets, shirts = fitted(heavy_stars=5), fitted(heavy_stars=1)
    assert leaning(blankets, DOUBTFUL) > leaning(replace(shirts, polarity=None), DOUBTFUL)
    assert leaning(blankets, "The fabric is light.") < leaning(shirts, "The fabric is light.")
    assert leaning(blankets, "The fabric is terrible.") < -0.5 < 0.5 < leaning(shirts, "The fabric is great.")
    assert miner_for(blankets, Opinions()).fingerprint != miner_for(shirts, Opinions()).fingerprint


def test_the_fitted_polarity_is_kept_in_the_domain_file():
    found = find_aspects(draw(starred(heavy_stars=1)), Opinions())
    assert found.polarity and parse_domain(aspect_tables(found)).polarity == found.polarity


def test_without_stars_of_both_kinds_no_polarity_is_fitted():
    assert found_in(*BOOTS).polarity is None
    happy = [replace(review, rating=5) for review in written(ICE_CREAM)]
    assert find_aspects(draw(happy), Opinions()).polarity is None


def test_a_polarity_of_another_model_is_left_unused_and_a_damaged_one_is_refused(caplog):
    outdated = parse_domain(f'[aspects.fabric]\n[polarity]\nmodel = "old"\nweights = {[9] * 384}')
    assert opinions(outdated, DOUBTFUL) == opinions(replace(outdated, polarity=None), DOUBTFUL)
    assert "another release's model" in caplog.text
    with pytest.raises(InvalidError, match="polarity"):
        parse_domain('[polarity]\nmodel = "old"\nweights = [1, 2]')


def test_labels_are_in_the_language_of_the_reviews():
    found = found_in(*GERMAN_PHONES)
    assert (found.language, found.aspects["battery"].label) == ("de", "Akkulaufzeit")


@pytest.mark.parametrize("language", ["de", "es", "fr"])
def test_every_label_of_the_catalogue_is_translated(language):
    assert {a.label for a in load_catalogue().aspects.values()} <= label_translations()[language].keys()
