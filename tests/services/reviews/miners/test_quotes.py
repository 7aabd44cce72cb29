from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.events import Review
from whyso.model.cases import BACKUP_BELOW
from whyso.model.domain import load_domain
from whyso.settings import Opinions
from whyso_reviews.contribution import contribution
from whyso_reviews.miners.opinion import Mined, Opinion
from whyso_reviews.miners.quotes import LONGEST
from whyso_reviews.miners.rules.miner import RuleMiner
from whyso_reviews.text import language_of

DOMAIN = load_domain("hotels")
MINER = RuleMiner(DOMAIN, Opinions())


def added(text, mined=None, year=2024, **fields):
    review = Review("r", "h", text=text, **fields)
    written_at = datetime(year, 1, 1, tzinfo=UTC)
    return contribution(review, mined or MINER.mine([review])[0], DOMAIN, Opinions(), written_at)


def quotes(text, **fields):
    return [quote.text for quote in added(text, **fields).quotes if quote.score >= BACKUP_BELOW]


def foreign_quotes(text, gist=""):
    """The quotes, backups too, if a miner takes the whole text for praise of the service."""
    mined = Mined([Opinion("service", "positive", text, gist=gist, language=language_of(text))], foreign=True)
    return [(quote.text, quote.language) for quote in added(text, mined).quotes]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We came late. The pool is great for families with children.",
            ["The pool is great for families with children."],
        ),
        ("Great breakfast but the parking was awful", ["Great breakfast", "the parking was awful"]),
        ("The bed was lumpy and the pool was lovely.", ["The bed was lumpy", "the pool was lovely."]),
        ("Maria met us at the gate, and the pool was lovely.", ["the pool was lovely."]),
        ("We drove " + "on and " * 25 + "on, the pool was lovely.", ["the pool was lovely."]),
    ],
)
def test_a_quote_is_the_sentence_or_a_part_that_stands_alone(text, expected):
    assert quotes(text) == expected


@pytest.mark.parametrize("text", ["Spotless!", "Great pool for the", "The lovely pool is easy to"])
def test_a_single_word_or_a_broken_sentence_votes_but_is_not_quoted(text):
    assert (1, 0, 0) in added(text).votes.values()
    assert quotes(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "The pool looked great but we were never let in.",
        "The pool looked great, however it was drained all week.",
        "The pool looked great until we got in.",
        "The pool looked great. But we were never let in.",
        "Although the pool looked great, we were never let in.",
        "The pool looked great but " + "then after a while " * 10 + "we were not let in.",
        "The room was small but that did not matter.",
    ],
)
def test_a_quote_is_never_cut_before_a_but_that_may_reverse_it(text):
    assert quotes(text) == []
    assert not any(quote.text.endswith(("great", "small")) for quote in added(text).quotes)


@pytest.mark.parametrize(
    "text",
    [
        "Great pool if you like crowds.",
        "Great pool?",
        "The pool is nice, like in other hotels.",
        "Shitty wifi here.",
    ],
)
def test_a_condition_a_question_a_comparison_or_an_obscenity_is_not_quoted(text):
    assert quotes(text) == []


def test_doubtful_wording_votes_but_is_only_a_backup():
    answer = added("The breakfast was okay.", rating=5)
    assert answer.votes == {"breakfast": (1, 0, 0)}
    assert [quote.score < BACKUP_BELOW for quote in answer.quotes] == [True]


@pytest.mark.parametrize(
    "private",
    [
        "Maria",
        "maria",
        "MARIA",
        "Oluwaseun",
        "Mr. Stone",
        "Grace",
        "jo@example.com",
        "+1 (555) 010-2345",
        "www.x.org",
    ],
)
@pytest.mark.parametrize(
    "text",
    ["The staff were great thanks to {}", "{} and the staff were great", "The staff like {} were great"],
)
def test_a_quote_holds_no_name_or_contact(text, private):
    answer = added(text.format(private))
    assert answer.votes["service"] == (1, 0, 0)
    assert not any(private[-4:] in quote.text for quote in answer.quotes)


@pytest.mark.parametrize(
    "text", ["oluwaseun was very helpful", "OJ is very helpful", "Happy was a great host"]
)
def test_an_uncommon_word_where_a_name_would_stand_is_left_out(text):
    assert not any(text[:2] in quote.text for quote in added(text).quotes)


def test_an_indonesian_noun_with_its_suffix_is_no_name_and_a_lost_emoji_is_cut():
    assert foreign_quotes("Pelayanannya sangat ramah ??.") == [("Pelayanannya sangat ramah", "id")]


def test_a_cut_never_drops_a_negation():
    assert added("We never found Maria helpful.").quotes == []


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Das Personal an der Rezeption war sehr freundlich."),
        ("de", "Sehr freundliche Bedienung und ein schönes Hotelzimmer."),
        ("es", "Excelente atención, el personal es muy amable."),
        ("fr", "Le personnel est très aimable et toujours souriant."),
        ("it", "Il personale è stato gentilissimo con noi."),
        ("pt", "Os funcionários são muito simpáticos e atenciosos."),
        ("nl", "Het personeel was erg vriendelijk en behulpzaam."),
        ("sv", "Personalen var mycket trevlig och hjälpsam."),
        ("da", "Personalet var meget venligt og hjælpsomt hele ugen."),
        ("pl", "Obsługa była bardzo miła i pomocna."),
        ("ru", "Персонал очень вежливый и внимательный."),
        ("tr", "Personel çok güler yüzlü ve yardımseverdi."),
        ("id", "Pelayanan sangat ramah dan cepat sekali."),
    ],
)
def test_a_quote_carries_its_language(language, text):
    assert foreign_quotes(text) == [(text, language)]


@pytest.mark.parametrize(
    "text",
    [
        "Frau Oberhuber war sehr freundlich und hilfsbereit.",
        "Wir wurden von Oluwaseun sehr freundlich empfangen.",
        "Der Klaus war sehr freundlich und hilfsbereit.",
        "Wiebke war sehr freundlich und hilfsbereit zu uns.",
        "Sehr freundlich und am besten anrufen unter 0171 2345678.",
        "El personal es muy amable y sobre todo josé.",
        "El personal es muy amable gracias a xiomara.",
        "Muy amables y responden en hola arroba ejemplo punto com.",
        "Maëlys a été très aimable avec nous tous.",
        "Un accueil très aimable de madame dupont.",
        "Très aimables et ils répondent sur exemple.fr rapidement.",
        "La signora Bianchi è stata gentilissima con noi.",
        "Администратор Светлана была очень вежлива.",
        "小王非常热情，服务很好，下次还会再来。",
        "スタッフの田中さんがとても親切でした。",
    ],
)
def test_no_language_lets_a_name_or_contact_through(text):
    assert foreign_quotes(text) == []


@pytest.mark.parametrize(
    ("text", "gist"),
    [
        ("Das Personal war freundlich, aber leider nie zu finden.", "Das Personal war freundlich"),
        ("El personal parecía amable, pero nunca nos ayudó en nada.", "El personal parecía amable"),
        ("Le personnel semblait aimable, mais il nous a oubliés.", "Le personnel semblait aimable"),
    ],
)
def test_no_language_is_cut_before_its_but(text, gist):
    assert gist not in [quote for quote, _ in foreign_quotes(text, gist)]


def test_sure_readable_and_recent_quotes_that_the_stars_agree_with_score_highest():
    best = added("The breakfast was excellent.").quotes[0].score
    assert added("The breakfast was excellent.", year=2015).quotes[0].score < best
    assert added("The breakfast was excellent.", rating=1).quotes[0].score < best
    assert added("The breakfast was decent.").quotes[0].score < best
    assert added("THE BREAKFAST WAS EXCELLENT.").quotes[0].score < best


PIECES = [
    "great pool",
    "dirty room",
    "not",
    "but",
    "although",
    ",",
    " - ",
    ". ",
    " ",
    " ",
    "<b>",
    "(",
    "Ann",
    "👎",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_a_quote_is_short_and_verbatim_whatever_the_text(text):
    assert all(quote.text in text and len(quote.text) <= LONGEST for quote in added(text).quotes)
