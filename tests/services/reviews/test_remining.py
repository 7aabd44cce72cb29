"""Reviews that wait for the encoder, conflicts, and workers that disagree about the domain."""

import pytest

from tests.support.events import item, review
from tests.support.site import eventually
from whyso.errors import UnavailableError
from whyso.events import Review
from whyso.model.domain import load_domain
from whyso.settings import load_settings
from whyso.store import keys, trials
from whyso.store.lease import MINER
from whyso.store.transaction import ConflictError, Transaction
from whyso_reviews.miners.model.download import fetch_encoder
from whyso_reviews.processor import ReviewProcessor
from whyso_reviews.service import review_worker

GERMAN = "Das Schwimmbad ist wirklich sehr schön."


@pytest.fixture
def missing(tmp_path, monkeypatch):
    """A folder that is to hold the encoder, and a function that puts it there."""
    fetched, folder = fetch_encoder(None), tmp_path / "encoder"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder, lambda: folder.symlink_to(fetched)


def test_reviews_wait_for_the_encoder_while_all_else_goes_on(start_site, missing):
    folder, provide = missing
    site = start_site(encoder=folder)
    site.send(
        item("a"),
        review("de", "a", text=GERMAN, aspect_ratings={"wifi": 1}),
        review("gone", "a", text=GERMAN),
        review("en", "a", text="Great pool."),
    )
    site.send({"event": "delete_review", "review_id": "gone"})
    assert site.votes("a") == {"pool": (1, 0), "wifi": (0, 1)}
    eventually(lambda: site.get("status")["unread_reason"])
    status = site.get("status")
    assert (status["settled"], status["reviews"], status["reviews_unread"]) == (False, 2, 1)
    for command in "status", "doctor":
        assert "WHYSO_ENCODER" in site.run(command).stdout

    provide()
    site.settle()
    assert site.votes("a") == {"pool": (2, 0), "wifi": (0, 1)}
    assert site.get("status").items() >= {"reviews_unread": 0, "unread_reason": None}.items()


def test_a_review_that_cannot_be_mined_again_yet_keeps_its_votes(start_site, missing):
    start_site().send(item("a"), review("r", "a", text="Great pool."))
    site = start_site("[aspects.pool]", encoder=missing[0])
    eventually(lambda: site.get("status")["reviews_unread"])
    assert site.votes("a") == {"pool": (1, 0)}


def test_a_conflict_repeats_no_mining(site, monkeypatch):
    mined, conflicts, mine, commit = [], [ConflictError()], ReviewProcessor.mine, Transaction.commit

    def commit_after_a_conflict(transaction, **options):
        if mined and conflicts:
            raise conflicts.pop()
        commit(transaction, **options)

    monkeypatch.setattr(ReviewProcessor, "mine", lambda self, some: mined.extend(some) or mine(self, some))
    site.send(item("a"))
    site.settle()
    monkeypatch.setattr(Transaction, "commit", commit_after_a_conflict)
    site.send(review("r", "a", text="Great pool."))
    site.send(review("r", "a", text="Great pool."))
    assert (len(mined), conflicts, site.votes("a")) == (1, [], {"pool": (1, 0)})


def test_a_canary_that_has_gone_does_not_stall_mining(site, redis):
    site.send(item("a"), review("r", "a", text="Great pool."))
    site.settle()
    canary = review_worker(redis, load_domain("products"), load_settings()).task
    while site.votes("a"):
        canary.work()
    assert redis.ttl(keys.lease(MINER)) > 0
    canary.close()

    eventually(lambda: site.votes("a") == {"pool": (1, 0)})
    site.settle()


def test_a_trial_says_why_it_cannot_be_read_yet(start_site, missing):
    answer = start_site(encoder=missing[0]).http.post("/v1/console/mine", json={"text": GERMAN})
    assert answer.status_code == 503 and "WHYSO_ENCODER" in answer.json()["detail"]


def test_a_trial_that_no_worker_takes_is_withdrawn(redis, monkeypatch):
    monkeypatch.setattr(trials, "PATIENCE_SECONDS", 1)
    with pytest.raises(UnavailableError, match="review service"):
        trials.try_review(redis, Review("r", "a", text=GERMAN))
    assert redis.keys() == []
