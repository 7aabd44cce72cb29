"""The default miner, through the interface that the services use."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyso.events import Review
from whyso.model.domain import load_domain, parse_domain
from whyso.settings import Opinions
from whyso_reviews.miners.rules.miner import RuleMiner

HOTELS = RuleMiner(load_domain("hotels"), Opinions())
SIGNS = {"positive": "+", "negative": "-"}


def mined(text, miner=HOTELS, **fields):
    return miner.mine([Review("r", "h", text=text, **fields)])[0]


def found(text, miner=HOTELS, **fields):
    opinions = mined(text, miner, **fields).opinions
    return {opinion.aspect + SIGNS[opinion.polarity] for opinion in opinions if opinion.polarity in SIGNS}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great breakfast but the parking was awful", "breakfast+ parking-"),
        ("The bed was lumpy and the pool was lovely.", "bed- pool+"),
        ("Great pool and gym.", "pool+ gym+"),
        ("The pool and the gym were great.", "pool+ gym+"),
        ("Bright, modern and spacious rooms.", "rooms+"),
        ("The room was small but comfortable.", "rooms- rooms+"),
        ("The bed in our room was awful.", "bed-"),
        ("The bar staff were rude.", "service-"),
        ("We had a room on the ninth floor.", ""),
        ("Uncomfortable bed.Staff were lovely 😊", "bed- service+"),
        ("Terrible breakfastLovely pool", "breakfast- pool+"),
    ],
)
def test_a_verdict_goes_to_the_aspect_it_is_about(text, expected):
    assert found(text) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The breakfast wasn’t good.", "breakfast-"),
        ("The breakfast wasnt very good.", "breakfast-"),
        ("The staff were not friendly or helpful.", "service-"),
        ("The wifi was never a problem.", "wifi+"),
        ("There is no elevator.", "building-"),
        ("We were not bothered by noise.", "noise+"),
        ("It could have been cleaner.", "cleanliness-"),
        ("The location could not have been better.", "location+"),
        ("The mattress was too soft.", "bed-"),
        ("My only complaint is the shower.", "bathroom-"),
        ("We didn't use the pool.", ""),
        ("Ask for a room with a good view.", ""),
    ],
)
def test_negation_wishes_and_supposition_change_a_verdict(text, expected):
    assert found(text) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is five minutes from the station.", "location+"),
        ("Paper-thin walls.", "noise-"),
        ("They could not do enough for us.", "service+"),
        ("Close to lots of good restaurants.", "location+"),
        ("The price was low.", "value+"),
        ("The water pressure was low.", "bathroom-"),
        ("Very freindly.", "service+"),
    ],
)
def test_the_domain_knows_unnamed_aspects_and_their_own_good_and_bad(text, expected):
    assert found(text) == set(expected.split())


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "restaurants",
            "Bland pasta and tiny portions, but great waiters.",
            "food- portions- service+",
        ),
        ("movies", "Wooden acting, but a wonderful soundtrack.", "acting- music+"),
    ],
)
def test_each_built_in_domain_reads_its_own_reviews(name, text, expected):
    assert found(text, RuleMiner(load_domain(name), Opinions())) == set(expected.split())


def test_a_domain_needs_only_its_words():
    miner = RuleMiner(parse_domain('[aspects.grip]\nwords = ["handle"]\n[aspects.blade]'), Opinions())
    assert found("The handles are flimsy, but the blade is superb.", miner) == {"grip-", "blade+"}


def test_a_name_is_read_as_a_name_whatever_it_looks_like():
    miner = RuleMiner(parse_domain('[aspects.comfort]\n[aspects.cooling]\nwords = ["A/C"]'), Opinions())
    assert found("A great day, but poor comfort and a terrible a/c.", miner) == {"comfort-", "cooling-"}


def test_stars_settle_doubtful_wording():
    assert found("The breakfast was okay.", rating=5) == {"breakfast+"}
    assert found("The breakfast was okay.", rating=1) != {"breakfast+"}


@pytest.mark.parametrize("rating", [1, 2, 3, 4, 5])
def test_stars_never_overturn_a_clear_clause(rating):
    assert found("The wifi was slow. The pool was nice.", rating=rating) == {"wifi-", "pool+"}


def test_roundabout_wording_does_not_stand_against_the_most_stars():
    text = "A lovely walk along the river each morning soon made us forget the smelly taxi from the airport."
    assert "cleanliness-" in found(text, rating=3)
    assert "cleanliness-" not in found(text, rating=5)


def test_stars_make_no_opinion_of_a_passing_mention():
    assert not found("We walked to the pool after breakfast.", rating=5)


def test_markup_is_not_read_as_words():
    text = '<p id="great pool"><b>Breakfast</b> wasn&#39;t good<br>Lovely bar</p><script>nice gym</script>'
    assert found(text) == {"breakfast-", "bar+"}


@pytest.mark.parametrize(
    "text",
    [
        "Le service est terrible et la location de voiture était très chère pour nous.",
        "Das Hotel ist super, aber der Pool war nicht sehr warm und die Bar auch nicht.",
        "房间很干净，位置很好，wifi也很快，下次还会再来。",
    ],
)
def test_another_language_is_flagged_and_left_unread(text):
    answer = mined(text)
    assert answer.foreign
    assert not answer.opinions


def test_a_short_text_is_always_mined():
    assert found("Très good breakfast") == {"breakfast+"}


@pytest.mark.parametrize(
    "filler", ["We drove on. ", "big room and ", "good room ", "<a ", "&", "1 ", "a", "not "]
)
def test_the_end_of_the_longest_review_is_read(filler):
    text = (filler * 100_000)[:99_900] + ". The wifi was terrible."
    assert "wifi-" in found(text)


GOODS = """
[aspects.value]
words = ["value", "deal", "rate"]
[aspects.quality]
words = ["quality"]
[aspects.fit]
words = ["fit"]
hints = ["size"]
[aspects.pockets]
words = ["pockets"]
[aspects.choice]
words = ["selections", "range of colours"]
[aspects.delivery]
words = ["order"]
bad = ["slow order"]
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good value.", "value+"),
        ("It is not good value.", "value-"),
        ("Is it good value?", ""),
        ("Awful pockets, good value.", "pockets- value+"),
        ("Very high quality.", "quality+"),
        ("High quality pockets.", "pockets+"),
        ("Good size.", "fit+"),
        ("The pockets are a good size.", "pockets+"),
        ("A wide selection.", "choice+"),
        ("A wide range of colours.", "choice+"),
        ("A wide range of people use it.", ""),
        ("A slow order.", "delivery-"),
        ("First rate.", ""),
        ("It is no big deal.", ""),
        ("The lamp is out of order.", ""),
    ],
)
def test_a_verdict_that_holds_an_aspects_name_votes_on_it_unless_it_is_figurative(text, expected):
    assert found(text, RuleMiner(parse_domain(GOODS), Opinions())) == set(expected.split())


def test_a_long_wait_is_a_complaint_of_a_restaurants_speed():
    miner = RuleMiner(load_domain("restaurants"), Opinions())
    assert found("A long wait for our food.", miner) == found("Long wait times.", miner) == {"speed-"}
    assert found("There was no long wait.", miner) == {"speed+"}


PIECES = [
    "great",
    "room",
    "not",
    "too",
    "but",
    ",",
    "-",
    ". ",
    " ",
    " ",
    "<b>",
    "&amp;",
    "İ",
    "no",
    "dirty",
    "(",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@given(title=TEXTS, text=TEXTS)
def test_quotes_are_verbatim_whatever_the_text(title, text):
    for opinion in mined(text, title=title).opinions:
        assert opinion.quote in title or opinion.quote in text
        assert opinion.gist and opinion.gist in opinion.quote
        assert 0 <= opinion.confidence <= 1


def test_the_fingerprint_follows_the_words_and_the_lexicon(tmp_path):
    lexicon = tmp_path / "words.txt"
    lexicon.write_text("good 1")

    def fingerprint(words, **options):
        return RuleMiner(parse_domain(f"[aspects.a]\nwords = {words}"), Opinions(**options)).fingerprint

    assert fingerprint(["x"]) == fingerprint(["x"], min_votes=9)
    assert len({fingerprint(["x"]), fingerprint(["y"]), fingerprint(["x"], lexicon=lexicon)}) == 3
