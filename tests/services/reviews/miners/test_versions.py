"""A change to what a miner finds, or to how opinions become votes, needs a new version."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from whyso.events import Review
from whyso.model.domain import load_domain
from whyso.settings import Opinions
from whyso_reviews import contribution
from whyso_reviews.miners import fingerprint_of, miner_for
from whyso_reviews.miners.paper import miner as paper
from whyso_reviews.miners.rules import miner as rules

# When a test fails, raise the version that it names, and put the new version and digest here.
DIGESTS = {"rules 10": "816c9b04f7d2", "paper 5": "b3180e1ea040", "votes 9": "4442a0904f4f"}
HOTELS = load_domain("hotels")


def reviews():
    """Praise, complaints and neutral sentences in turn, so that many reviews take both sides."""
    files = sorted(Path(__file__).with_name("sentences").glob("*.txt"))
    lines = [[line for line in file.read_text().splitlines() if line and line[0] != "#"] for file in files]
    return [
        Review(str(n), "item", text=" ".join(sentences), rating=n % 6 or None)
        for n, sentences in enumerate(zip(*lines, strict=False))
    ]


def mined(miner):
    return miner_for(HOTELS, Opinions(miner=miner)).mine(reviews())


@pytest.mark.parametrize(("miner", "version"), [("clauses", rules.VERSION), ("paper", paper.VERSION)])
def test_a_miners_output_is_that_of_its_version(miner, version):
    assert fingerprint_of(mined(miner)) == DIGESTS[version]


def test_votes_and_quotes_are_those_of_their_version():
    written = datetime(2024, 1, 1, tzinfo=UTC)
    found = [
        contribution.contribution(review, opinions, HOTELS, Opinions(), written)
        for review, opinions in zip(reviews(), mined("clauses"), strict=True)
    ]
    assert fingerprint_of(found) == DIGESTS[contribution.VERSION]
