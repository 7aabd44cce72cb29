"""A click worker that is fed by hand, under a clock of its own, and the reports that it leaves."""

import json
import time

import msgspec

from tests.support.events import click
from whyso.events.codec import read
from whyso.events.stamps import DAY_MS, Stamped, stamp_of
from whyso.model.domain import parse_domain
from whyso.model.experiments import arm_results
from whyso.model.figures import figures_of
from whyso.model.recommendation_ids import new_id, subject_of
from whyso.model.sightings import Evidence, OrderLine
from whyso.settings import load_settings
from whyso.store import keys, reports
from whyso.store.connection import open_store
from whyso.store.round_trips import round_trip
from whyso.store.transaction import Transaction
from whyso.stream.records import route
from whyso_clicks.service import click_worker
from whyso_explain.snapshot.users import read_visitor

MINUTE = 60_000
MIDNIGHT = (int(time.time() * 1000) // DAY_MS - 20) * DAY_MS
START = MIDNIGHT + 600 * MINUTE
DOMAIN = 'currency = "GBP"\n[rates]\nEUR = 0.5\n[markets.de]\ncurrency = "EUR"\n'
EXPERIMENT = {"event": "experiment", "name": "test", "arms": {"whyso": 1, "none": 1}, "control": "none"}


class Till:
    def __init__(self, redis, domain=DOMAIN):
        redis.flushall()
        open_store(redis)
        self.redis = redis
        self.domain = parse_domain(domain)
        self.now = START
        self._key = redis.get(keys.SIGNING_KEY)
        self.restart()

    def restart(self):
        self._handlers = click_worker(self.redis, self.domain, load_settings()).handlers

    def stamped(self, event):
        """The event as the log takes it, a second after the last."""
        self.now += 1000
        return Stamped(read(json.loads(json.dumps(event))), stamp_of(self.now, 0, 0, 0))

    def apply(self, batch, is_killed=False):
        for topic, handler in self._handlers.items():
            if events := [each for each in batch if route(each.event)[0] == topic]:
                transaction = Transaction(self.redis, 400)
                self.applied = handler(events, transaction)
                self.refused = transaction.refused
                if not is_killed:
                    transaction.commit()

    def send(self, *events):
        self.apply(list(map(self.stamped, events)))

    def list_id(self, user_id, placement="home", arm=None, experiment="test"):
        return new_id(self._key, self.now, placement, arm, subject_of(experiment, user_id) if arm else 0)

    def chose(self, user_id, item_id, placement="home", **fields):
        return click(user_id, item_id, recommendation_id=self.list_id(user_id, placement), **fields)

    def joined(self, user_id, arm="whyso", experiment="test"):
        shown = self.list_id(user_id, arm=arm, experiment=experiment)
        return {"event": "impression", "user_id": user_id, "recommendation_id": shown}

    @property
    def exchange(self):
        return reports.read_exchange(self.redis, self.domain)

    def placements(self):
        sums = reports.read_placement_sums(self.redis, 0, 10**6)
        return {name: figures_of(days.values(), self.exchange) for name, days in sums.items()}

    def items(self):
        sums = reports.read_item_sums(self.redis, 0, 10**6)
        return {name: figures_of([figures], self.exchange) for name, figures in sums.items()}

    def earned(self, placement="home"):
        figures = self.placements().get(placement)
        return (figures.orders, figures.revenue) if figures else (0, 0)

    def arm_results(self, name="test"):
        run = reports.read_placements(self.redis).experiments[name]
        return arm_results(run.experiment, reports.read_arm_sums(self.redis, name), self.exchange)

    def arms(self, name="test"):
        return {
            each.arm: (each.visitors, each.buyers, each.revenue)
            for each in self.arm_results(name)
            if each.visitors
        }

    def visitor(self, user_id):
        return read_visitor(lambda commands: round_trip(self.redis, commands), user_id)[0]

    def bought(self, user_id):
        return [line.start for line in self.visitor(user_id).purchases]

    def trail(self, user_id):
        return [visit.start for visit in self.visitor(user_id).trail if visit.cause.name == "PURCHASE"]

    def taught(self):
        """Each order line that has taught, with the items that it was paired with."""
        entries = (fields[b"evidence"] for _, fields in self.redis.xrange(keys.EVIDENCE))
        evidence = (each for entry in entries for each in msgspec.msgpack.decode(entry, type=list[Evidence]))
        return [(each.item_id, each.others) for each in evidence if isinstance(each, OrderLine)]
