import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyso.errors import InvalidError
from whyso.events import Review
from whyso.model.domain import load_domain, parse_domain
from whyso.settings import Opinions
from whyso_reviews.miners.paper import PaperMiner
from whyso_reviews.miners.paper.fitting import Fitted, write_fitted
from whyso_reviews.miners.paper.tagging import model_folder

DOMAIN = "[aspects.bed]\n[aspects.breakfast]\n[aspects.staff]\n"


@pytest.fixture(scope="module")
def miner():
    return PaperMiner(parse_domain(DOMAIN), Opinions())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "domain.toml").write_text(DOMAIN)
    write_fitted(Fitted({}, {"breakfast": ["orange juice"]}, {"FEATURE VBD JJ": 9}), tmp_path)
    return tmp_path


def learned(folder, **options):
    return PaperMiner(load_domain(str(folder)), Opinions(**options))


def mine(miner, text, title=""):
    (mined,) = miner.mine([Review("r", "i", title=title, text=text)])
    return mined


def opinions(miner, text, title=""):
    return [(opinion.aspect, opinion.polarity) for opinion in mine(miner, text, title).opinions]


def test_every_mention_in_title_and_text_takes_its_nearest_sentiment(miner):
    text = "The beds weren’t good.Staff were <b>wonderful</b>, and the breakfast awful. We had breakfast."
    assert opinions(miner, text, title="Great staff") == [
        ("staff", "positive"),
        ("bed", "negative"),
        ("staff", "positive"),
        ("breakfast", "negative"),
        ("breakfast", "neutral"),
    ]


def test_a_review_in_another_language_is_left_unread(miner):
    mined = mine(miner, "Le staff est très gentil et la chambre est dans un quartier avec des cafés")
    assert mined.foreign and not mined.opinions


def test_without_a_learned_folder_it_says_so_once(caplog):
    miner = PaperMiner(parse_domain(DOMAIN), Opinions())
    mine(miner, "Great bed", "Great bed")
    assert caplog.text.count("seed words") == 1


def test_a_learned_folder_adds_features_and_makes_other_patterns_neutral(folder, caplog):
    text = "The orange juice was awful. The bed in our room was awful."
    assert opinions(learned(folder), text) == [("breakfast", "negative"), ("bed", "neutral")]
    assert not caplog.text


def test_the_domain_file_overrules_the_clusters(folder):
    (folder / "domain.toml").write_text(DOMAIN + '[aspects.drinks]\nwords = ["Orange juice"]')
    assert opinions(learned(folder), "The orange juice was awful.") == [("drinks", "negative")]
    (folder / "domain.toml").write_text("[aspects.bed]")
    assert opinions(learned(folder), "The orange juice was awful.") == []


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("domain.toml", DOMAIN + 'words = ["porter"]'),
        ("paper/clusters.toml", 'breakfast = ["toast"]'),
        ("paper/patterns.toml", '"JJ FEATURE" = 1'),
        ("lexicon.txt", "good -1"),
    ],
)
def test_the_fingerprint_follows_every_file_that_decides_the_output(folder, file, text):
    lexicon = folder / "lexicon.txt"
    lexicon.write_text("good 1")
    before = learned(folder, lexicon=lexicon).fingerprint
    assert learned(folder, lexicon=lexicon).fingerprint == before
    (folder / file).write_text(text)
    assert learned(folder, lexicon=lexicon).fingerprint != before


def test_a_broken_file_is_named(folder):
    (folder / "paper/clusters.toml").write_text("breakfast = 3")
    with pytest.raises(InvalidError, match=r"clusters\.toml"):
        learned(folder)


def test_the_setting_points_to_a_model_or_is_refused(folder):
    own = learned(folder, spacy_model=model_folder(None).parent)
    assert opinions(own, "The bed was awful.") == [("bed", "negative")]
    assert own.fingerprint != learned(folder).fingerprint
    with pytest.raises(InvalidError, match="WHYSO_SPACY_MODEL"):
        learned(folder, spacy_model=folder)


def test_spacy_stays_unloaded_until_a_review_has_text():
    program = """
import sys
from whyso.model.domain import load_domain
from whyso.events import Review
from whyso.settings import Opinions
from whyso_reviews.miners.paper import PaperMiner
PaperMiner(load_domain("hotels"), Opinions()).mine([Review("r", "i", text=" ", aspect_ratings={"bed": 5})])
print({"spacy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_quotes_stay_short_in_an_endless_sentence(miner):
    found = mine(miner, "great " + "bed " * 2_000 + "!" * 90_000).opinions
    assert len(found) == 2_000
    assert max(len(opinion.quote.rstrip("!")) for opinion in found) < 300


PIECES = ["bed", "staff ", " great ", "n’t", ".", "<br>", "<b>", "&amp;", "İ", "\ud83d", "\0", "\u202e", "\n"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_quotes_are_verbatim_whatever_the_text_holds(miner, noise):
    text = f"{noise} the bed was great {noise}"
    mined = mine(miner, text)
    assert mined.opinions or mined.foreign
    assert all(o.quote in text and o.gist in o.quote for o in mined.opinions)
