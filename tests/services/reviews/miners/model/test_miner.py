"""The sentences here are model-written and model-labelled, and none is in the training text."""

import pytest

from whyso.events import Review
from whyso.model.domain import Domain, load_domain, parse_domain
from whyso.settings import Opinions
from whyso_reviews.miners import miner_for
from whyso_reviews.miners.model.download import TUNING
from whyso_reviews.miners.model.miner import _is_accepted
from whyso_reviews.miners.model.reading import Finding

LAWN_MOWERS = parse_domain("""
[aspects.cut]
label = "Cutting"
words = ["cut", "blade"]
[aspects.noise]
[aspects.handle]
[aspects.engine]
words = ["engine", "motor"]
[aspects.price]
[aspects.delivery]
""")
MINER = miner_for(LAWN_MOWERS, Opinions())


def mined(*texts, miner=MINER):
    return miner.mine([Review(str(n), "item", text=text) for n, text in enumerate(texts)])


def verdicts(text, miner=MINER):
    signs = {"positive": "+", "negative": "-"}
    (answer,) = mined(text, miner=miner)
    return {o.aspect + signs[o.polarity] for o in answer.opinions if o.polarity in signs}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The blade is excellent.", "cut+"),
        ("THE HANDLE IS AWFUL", "handle-"),
        ("The handle is great but the blade is terrible.", "handle+ cut-"),
        ("I don't think the handle is very good.", "handle-"),
        ("No trouble with the handle.", "handle+"),
        ("It turned up two weeks late.", "delivery-"),
        ("Far too expensive.", "price-"),
        ("So loud that the neighbours complained.", "noise-"),
        ("Is the handle any good?", ""),
        ("I bought it for my uncle.", ""),
        ("A wonderful machine.", ""),
    ],
)
def test_a_label_and_a_few_words_are_enough_to_find_an_aspect(text, expected):
    assert verdicts(text) == set(expected.split())


def test_english_aspects_are_mostly_found_in_other_languages_and_never_reversed():
    texts = [
        "Die Lieferung war sehr schnell. Der Motor ist leider nicht gut.",
        "La entrega fue muy rápida. El motor no es bueno.",
        "La livraison a été très rapide. Le moteur n'est pas bon.",
        "Доставка очень быстрая. Двигатель плохой.",
        "送货非常快。发动机很不好。",
        "配達はとても早かったです。エンジンは良くないです。",
    ]
    found = list(map(verdicts, texts))
    assert set().union(*found) == {"delivery+", "engine-"}
    assert all(found) and sum(map(len, found)) >= 10


def test_a_quote_is_its_verbatim_sentence_and_its_gist_the_clause_that_matched():
    (answer,) = mined("<p>Hello.</p> Mum &amp; I mow weekly, the handle is great, and that is that.")
    (opinion,) = answer.opinions
    assert opinion.quote == "Mum &amp; I mow weekly, the handle is great, and that is that."
    assert opinion.gist == "the handle is great"


def sides(text, rating=None, miner=MINER):
    (answer,) = miner.mine([Review("r", "item", text=text, rating=rating)])
    return {(o.aspect, o.polarity) for o in answer.opinions if o.polarity != "neutral"}


@pytest.mark.parametrize(
    ("text", "opinion", "agreeing", "opposed"),
    [
        ("It turned up two weeks late.", ("delivery", "negative"), (1, 2, 3), (4, 5)),
        ("Das Paket kam viel zu spät.", ("delivery", "negative"), (1, 2), (4, 5)),
        ("It arrived the very next day.", ("delivery", "positive"), (3, 4, 5), (1, 2)),
    ],
)
def test_a_vote_that_the_stars_contradict_is_dropped(text, opinion, agreeing, opposed):
    assert all(sides(text, rating) == {opinion} for rating in agreeing)
    assert not any(sides(text, rating) for rating in opposed)


def test_a_short_sure_sentence_that_names_its_aspect_stands_against_the_stars():
    assert sides("The engine is terrible.", 5) == {("engine", "negative")}
    assert sides("The handle is excellent.", 1) == {("handle", "positive")}


@pytest.mark.parametrize(
    ("tone", "rating", "accepted"), [(-0.6, None, True), (0.6, None, False), (0.6, 3, False), (0.6, 1, True)]
)
def test_without_telling_stars_a_doubtful_complaint_needs_the_tone_on_its_side(tone, rating, accepted):
    doubtful = Finding("engine", "negative", 0.6, (0, 1))
    assert _is_accepted(doubtful, rating, tone, is_plain=False) == accepted
    assert _is_accepted(doubtful._replace(confidence=0.9), None, tone, is_plain=False)


HOTELS = miner_for(load_domain("hotels"), Opinions())


@pytest.mark.parametrize(
    "text",
    [
        "Das Zimmer war nicht laut.",
        "Das Bad war nicht schmutzig.",
        "La habitación no era ruidosa.",
        "La chambre n'était pas bruyante.",
        "We never heard any noise.",
        "We couldn't hear any traffic noise.",
        "No complaints about the noise.",
        "The noise never woke us.",
        "The street noise didn't bother us.",
        "The small room didn't bother us.",
        "We didn't mind the noise.",
    ],
)
@pytest.mark.parametrize("rating", [None, 1])
def test_a_denied_fault_is_no_complaint(text, rating):
    assert "negative" not in {polarity for _, polarity in sides(text, rating, HOTELS)}


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("Das Zimmer war laut.", "noise"),
        ("Das Bett war nicht bequem.", "bed"),
        ("Wegen des Lärms konnten wir nicht schlafen.", "noise"),
        ("The noise never stopped.", "noise"),
        ("I have never heard so much noise.", "noise"),
        ("The windows did not block the noise.", "noise"),
        ("The staff didn't bother to help.", "service"),
        ("Personale scortese", "service"),
    ],
)
def test_a_complaint_that_denies_no_fault_stands(text, aspect):
    assert (aspect, "negative") in sides(text, miner=HOTELS)


@pytest.mark.parametrize("text", ["Size up!", "Order a size larger.", "This was my favorite flavor."])
def test_advice_on_size_and_what_the_item_once_was_are_no_praise(text):
    products = miner_for(load_domain("products"), Opinions())
    assert "positive" not in {polarity for _, polarity in sides(text, miner=products)}


@pytest.mark.parametrize(
    "text", ["Great food nearby.", "An excellent food court.", "We loved the local food."]
)
def test_food_outside_is_no_praise_of_the_restaurant(text):
    assert "restaurant" not in {aspect for aspect, _ in sides(text, miner=HOTELS)}


def test_each_sentence_is_read_once_and_in_its_own_language():
    text = "We stayed for a week with the children and the staff were friendly. Das Bett war sehr unbequem."
    (answer,) = mined(text, miner=HOTELS)
    found = [(o.aspect, o.polarity, o.language) for o in answer.opinions]
    assert found == [("service", "positive", "en"), ("bed", "negative", "de")]


def test_no_answer_depends_on_the_other_reviews():
    texts = ["The blade is excellent.", "", "Costs far too much, and it turned up two weeks late.", "👍 5/5"]
    assert mined(*texts) == [mined(text)[0] for text in texts]


@pytest.mark.parametrize("text", ["x" * 5000, "é" * 5000, "好" * 5000, "a. " * 1000, "\u200b\x00 \u3164"])
def test_text_without_words_has_no_opinions(text):
    assert not verdicts(text)


def refuse():
    raise AssertionError("the encoder was asked for")


def test_the_encoder_is_not_loaded_for_english_under_a_rich_domain():
    assert verdicts("Great pool.", miner_for(load_domain("hotels"), Opinions(), refuse)) == {"pool+"}


@pytest.mark.parametrize(("domain", "text"), [(LAWN_MOWERS, ""), (LAWN_MOWERS, "5/5"), (Domain(), "Good.")])
def test_the_encoder_is_not_loaded_without_words_or_aspects(domain, text):
    assert not verdicts(text, miner_for(domain, Opinions(), refuse))


def test_without_the_encoder_only_the_reviews_that_need_it_are_unread():
    miner = miner_for(load_domain("hotels"), Opinions(), lambda: None)
    answers = mined("La piscine de cet hôtel est superbe.", "Great pool.", "", miner=miner)
    assert [answer.unread for answer in answers] == [True, False, False]


def test_the_weights_that_ship_stay_small():
    assert TUNING.stat().st_size <= 25_000_000
