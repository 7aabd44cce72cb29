import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso_reviews.miners.model.sentences import clause_at, sentences_of
from whyso_reviews.text import ReviewText, strip_markup


def split(text, language):
    return [sentence.text for sentence in sentences_of(ReviewText([strip_markup(text)], language))]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Hält ca. 3 Std. bei z.B. Videos.", " Das reicht!"]),
        ("es", ["¿Vale la pena?", " Sí."]),
        ("zh", ["很好。", "太贵了！"]),
        ("ja", ["良いです。", "高いです。"]),
        ("ko", ["좋아요.", " 비싸요."]),
        ("hi", ["अच्छा है।", " महंगा है।"]),
        ("haw", ["Maikaʻi", "\nPipiʻi"]),
    ],
)
def test_each_language_is_split_at_its_own_full_stops(language, expected):
    assert split("".join(expected), language) == [sentence.strip() for sentence in expected]


@given(st.text("ab好 ,.\n", max_size=40), st.integers(1, 60), st.sampled_from(["en", "de", "zh"]))
def test_a_long_text_loses_no_letter_and_has_no_long_sentence(piece, times, language):
    sentences = split(piece * times, language)
    assert sum(map(str.isalpha, "".join(sentences))) == sum(map(str.isalpha, piece * times))
    assert all(len(sentence) <= 300 for sentence in sentences)


@pytest.mark.parametrize(
    ("sentence", "word", "expected"),
    [
        ("Light, well-made - and cheap", "made", "well-made"),
        ("Light, well-made - and cheap", "cheap", "and cheap"),
        ("Nur 9,99 Euro, super", "Euro", "Nur 9,99 Euro"),
        ("Light but far too dear", "dear", "far too dear"),
        ("很好，太贵了", "贵", "太贵了"),
    ],
)
def test_a_clause_runs_between_punctuation_marks_and_contrasts(sentence, word, expected):
    assert sentence[slice(*clause_at(sentence, sentence.index(word), "en"))] == expected
