"""Each step of section 3.1, on sentences tagged here, so that no test depends on the tagger's choices."""

import pytest

from whyso_reviews.miners.paper.clusters import map_to_aspects
from whyso_reviews.miners.paper.features import (
    Finder,
    Mention,
    as_features,
    bigram_features,
    single_noun_features,
)
from whyso_reviews.miners.paper.sentiment import (
    nearest_sentiment_word,
    opinion_pattern,
    polarity,
    sentiment_words,
    valid_patterns,
)
from whyso_reviews.miners.paper.tagging import Word

LEXICON = {"excellent": 1.0, "good": 1.0, "terrible": -1.0, "noise": -1.0, "no": -1.0}


def sentence(tagged):
    pairs = (word.partition("/")[::2] for word in tagged.split())
    return [Word(text, text[:-1] if tag == "NNS" else text, tag, 0, 0) for text, tag in pairs]


@pytest.mark.parametrize(
    ("tagged", "features"),
    [
        ("the/DT shower/NN screens/NNS", ["shower screen"]),
        ("a/DT twin/JJ room/NN", ["twin room"]),
        ("an/DT excellent/JJ room/NN", []),
        ("room/NN twin/JJ", []),
    ],
)
def test_a_bigram_is_a_noun_after_a_noun_or_a_neutral_adjective(tagged, features):
    assert bigram_features(sentence(tagged), LEXICON) == features


def test_a_noun_that_is_rarely_near_a_sentiment_word_is_no_feature():
    sentences = ["good/JJ carpet/NN by/IN car/NN", "by/IN car/NN", "a/DT car/NN", "some/DT noise/NN"]
    assert single_noun_features(map(sentence, sentences), LEXICON) == {"carpet": 1}


def test_the_longest_feature_takes_the_mention():
    found = Finder(["room", "room service"]).mentions(sentence("room/NN service/NN to/IN rooms/NNS"))
    assert list(found) == [Mention("room service", 0, 2), Mention("room", 3, 4)]


def test_a_domains_alternatives_and_hyphens_are_written_out():
    assert as_features("Walk-in shower/bath") == ["walk in shower", "walk in bath"]


def test_features_that_share_sentences_with_an_aspects_words_are_mapped_to_it():
    topics = [
        ["breakfast", "orange juice", "toast", "egg"],
        ["bathroom", "shower screen", "tap", "tile"],
        ["taxi", "airport", "fare", "driver"],
    ]
    sentences = [[topic[0], other] for topic in topics for other in topic[1:]] * 5 + topics * 5
    assert map_to_aspects(sentences, [[]] * len(sentences), {"breakfast": "food", "bathroom": "bath"}) == {
        "food": ["egg", "orange juice", "toast"],
        "bath": ["shower screen", "tap", "tile"],
    }


@pytest.mark.parametrize(
    ("places", "nearest"), [([], None), ([0, 7], 7), ([3, 8], 3), ([1, 7], 7), ([3, 6], 3), ([3, 5], 5)]
)
def test_w_min_is_the_sentiment_word_nearest_to_either_end_of_the_feature(places, nearest):
    assert nearest_sentiment_word(places, Mention("twin room", 4, 6)) == nearest


def test_a_pattern_runs_from_the_feature_to_w_min_in_either_direction():
    words = sentence("good/JJ twin/JJ room/NN was/VBD very/RB terrible/JJ")
    assert opinion_pattern(words, Mention("twin room", 1, 3), 5) == "FEATURE VBD RB JJ"
    assert opinion_pattern(words, Mention("twin room", 1, 3), 0) == "JJ FEATURE"


def test_a_pattern_is_valid_only_above_the_average():
    assert valid_patterns({"a": 3, "b": 2, "c": 1}) == {"a": 3}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("good", "positive"),
        ("not a b c good", "negative"),
        ("not a b c d good", "positive"),
        ("good a b c never", "negative"),
        ("good a b c d never", "positive"),
        ("no noise", "positive"),
    ],
)
def test_negation_within_four_words_reverses_the_sentiment(text, expected):
    (w_min,) = sentiment_words(sentence(text), LEXICON)
    assert polarity(sentence(text), w_min, LEXICON) == expected
