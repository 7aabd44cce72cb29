"""A ranking that is patched in place has the leaders of one that is made afresh."""

from random import Random

import pytest

from tests.support.runs import counts_of
from whyso.model.domain import load_domain
from whyso.settings import load_settings
from whyso_explain.snapshot import rankings
from whyso_explain.snapshot.snapshot import Snapshot

SCORES = rankings.popular, rankings.well_reviewed, rankings.most_ordered, rankings.newest, rankings.trending


@pytest.mark.parametrize("items", [6, 60])
def test_leaders_follow_clicks_reviews_stock_and_aliases(monkeypatch, items):
    monkeypatch.setattr(rankings, "LEADERS", 8)
    chance = Random(items)
    snapshot = Snapshot(load_domain("hotels"), load_settings())
    ids = [str(n) for n in range(items)]
    snapshot.patch_items({item_id: {} for item_id in ids}, {})
    for _ in range(300):
        name = chance.choice([*ids, "x", "y"])
        match chance.randrange(4):
            case 0:
                snapshot.patch_counts(counts_of([[name]] * chance.randint(1, 6)))
            case 1:
                reviews = chance.randint(1, 4)
                case = {"reviews": reviews, "ratings": reviews, "stars": reviews * chance.choice([10, 50])}
                snapshot.patch_cases({name: {f"2020-01:{field}": count for field, count in case.items()}})
            case 2:
                stated = {"available": chance.random() < 0.7, "created": f"202{chance.randrange(4)}-01-01"}
                snapshot.patch_items({chance.choice(ids): stated | {"aliases": chance.sample("xyz", 1)}}, {})
            case 3:
                snapshot.patch_items({chance.choice(ids): chance.choice([None, {}, {}])}, {})
        available = snapshot.index.available
        for score in chance.sample(SCORES, 2):
            fresh = rankings.Ranking(score).current(snapshot.graph, snapshot.cases, available)
            for count in (4, 8, 20):
                assert snapshot.leaders(score).best(available, count) == fresh.best(available, count)
