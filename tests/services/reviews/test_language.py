import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso_reviews.text import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The kettle boils quickly and pours well.", "en"),
        ("Pool ok", "en"),
        ("5/5 👍", "en"),
        ("", "en"),
        ("Der Akku ist nicht gut", "de"),
        ("No muy bueno", "es"),
        ("Très jolie robe, mais elle taille petit.", "fr"),
        ("房間很乾淨，位置很好，下次還會再來。", "zh"),
        ("החדר היה נקי מאוד", "he"),
    ],
)
def test_a_language_is_named_by_its_iso_code(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der Pool ist wirklich wunderbar.", "de"),
        ("Das Hotel war super.", "de"),
        ("Personale scortese", "it"),
        ("Camera sporca", "it"),
        ("Chambre sale", "fr"),
        ("Service schlecht", "de"),
        ("Hotel excelente, muy bonito", "es"),
        ("Funciona genial.", "es"),
        ("Super service, merci", "fr"),
        ("L'autonomie de la batterie est excellente.", "fr"),
    ],
)
def test_words_shared_with_english_do_not_make_a_short_text_english(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text", ["NA", "Thanks Ben", "Nice café", "Vrey nice", "Snazzy hotel.", "Enjoyed the Hotel des Arts"]
)
def test_a_name_a_slip_or_a_rare_word_leaves_a_short_text_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize(
    ("sentence", "review", "language"),
    [
        ("Das Frühstück war schrecklich.", "en", "de"),
        ("The breakfast was awful.", "de", "en"),
        ("Handy location for Praça do Comércio.", "en", "en"),
        ("Ciao!", "en", "en"),
        ("Prima!", "nl", "nl"),
        ("房间很脏。", "en", "zh"),
    ],
)
def test_a_sentence_has_its_reviews_language_unless_its_words_tell_another(sentence, review, language):
    assert language_of(sentence, review) == language


@given(st.text(st.characters(), max_size=20))
def test_any_text_has_a_language(text):
    assert language_of(f"{text}\x00\x85\ud800\ufffe").isalpha()
