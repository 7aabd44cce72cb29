"""The loaded sites that benchmarks start from. Each is loaded once, kept in the user's cache, and copied."""

import fcntl
import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from random import Random

from tests.support.site import WHYSO
from tools.benchmarks import data, release
from tools.benchmarks.rig import CACHE, ROOT, Machine, post, until, until_settled
from whyso.graph.graph import Graph
from whyso.model.domain import load_domain
from whyso.settings import Opinions, Spreading
from whyso_reviews.processor import ReviewProcessor

TRAIL = 20
_HOTELS = ROOT / "shared/whyso/model/domains/hotels.toml"
_SITE_STOP = {"event": "site_feedback", "stop": {"node": "tag:Tag 59"}}


@dataclass(frozen=True)
class Recipe:
    name: str
    items: int
    reviews: int
    users: int
    """Each has four clicks, which teach, and one in five has an order."""
    visitors: int
    """`visitor-0` and so on, each with a trail of twenty clicks that teach nothing."""
    real: Path | None = None
    """A folder whose hotels, and a sample of whose reviews, take the place of the generated ones."""

    tags: int = 5
    """Of each item."""

    @property
    def domain(self):
        return "hotels" if self.real else str(data.SHOP)

    @cached_property
    def catalogue(self):
        """The items' events and the reviews'."""
        if self.real:
            items, reviews = data.real(self.real)
            return items, Random(0).sample(reviews, min(self.reviews, len(reviews)))
        items = list(data.products(self.items, self.tags))
        return items, list(data.reviews([event["id"] for event in items], self.reviews))

    @cached_property
    def item_ids(self):
        return [event["id"] for event in (self.catalogue[0] if self.real else data.products(self.items))]

    @property
    def visitor_ids(self):
        return [f"visitor-{n}" for n in range(self.visitors)]

    def events(self):
        items, reviews = self.catalogue
        clicks = data.clicks(self.item_ids, self.users, 4)
        visits = data.trails(self.item_ids, self.visitors, TRAIL, "visitor-")
        orders = data.orders(self.item_ids, self.users // 5)
        return chain(items, [_SITE_STOP], reviews, clicks, orders, visits)


class Bench:
    """What every benchmark is given: a scratch folder, the size of the run, and the sites."""

    def __init__(self, folder, size, real):
        self.folder, self.size, self.real = folder, size, real
        scaled, visitors = self.scaled, self.scaled(3_000, at_least=300)
        self.small = Recipe("small", 500, scaled(20_000, at_least=2_000), scaled(10_000), visitors, real)
        self.large = Recipe("large", *[scaled(100_000, at_least=2_000)] * 3, visitors)
        self.tenth = Recipe("tenth", *[self.large.items // 10] * 3, visitors)
        self.huge = Recipe("huge", 10 * self.large.items, self.large.reviews, 10 * self.large.users, visitors)
        self.tagged = Recipe(
            "tagged", self.tenth.items, self.tenth.reviews, self.tenth.users, visitors, tags=100
        )

    def scaled(self, number, at_least=1):
        return max(round(number * self.size), at_least)

    def site(self, recipe, program=WHYSO, **variables):
        """A Whyso on a copy of the loaded data, not yet started."""
        site = Machine(
            self.folder / _label(recipe, program), program=program, domain=recipe.domain, **variables
        )
        shutil.copytree(loaded(recipe, program), site.data)
        return site

    def site_with_market(self, recipe, **variables):
        """As `site`, with a second market in its domain."""
        site = self.site(recipe, **variables)
        site.command[site.command.index("--domain") + 1] = self.domain_with_market(recipe)
        return site

    def domain_with_market(self, recipe):
        """Writes the recipe's domain with a second market `de`, and returns the file's path."""
        source = _HOTELS if recipe.real else data.SHOP
        domain = self.folder / "with-a-market.toml"
        domain.write_text(f'{source.read_text()}\n[markets.de]\ncurrency = "EUR"\nlanguage = "de"\n')
        return str(domain)


def loaded(recipe, program=WHYSO):
    """The data folder in the cache. Start Whyso only on a copy of it."""
    folder = CACHE / f"{_label(recipe, program)}-{_digest(recipe, program)}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            print(f"Loading {recipe.items:,} items into {folder}", file=sys.stderr)
            shutil.rmtree(folder / "data", ignore_errors=True)
            with Machine(folder, program=program, domain=recipe.domain, WHYSO_WEB_PROCESSES="1") as site:
                post(site, recipe.events())
                until_settled(site)
                _rewrite_file(site.redis)
            (folder / ".complete").touch()
    return folder / "data"


def _rewrite_file(redis):
    """As Whyso has Redis do daily. Otherwise a start would replay however much of the load came last."""

    def is_idle():
        return not redis.info("persistence")["aof_rewrite_in_progress"]

    until(is_idle)
    redis.bgrewriteaof()
    until(is_idle)


def _label(recipe, program):
    return f"{recipe.name}-{'today' if program == WHYSO else 'release'}"


def _digest(recipe, program):
    """Changes with what is loaded, the miner, the runs, the release, and the stored format's fixture."""
    sizes = recipe.items, recipe.reviews, recipe.users, recipe.visitors, recipe.tags
    source = recipe.real and recipe.real.resolve()
    miniature = list(Recipe("miniature", 50, 50, 50, 5).events())
    fixtures = sorted((ROOT / "tests/cli/runtime/backups").glob("format-*.zip")) if program == WHYSO else []
    miner = [ReviewProcessor(load_domain(recipe.domain), Opinions()).fingerprint] if program == WHYSO else []
    runs = [Graph(load_domain(recipe.domain), Spreading()).seed] if program == WHYSO else []
    commit = [] if program == WHYSO else [release.COMMIT]
    described = repr(
        (sizes, source, miniature, [file.read_bytes() for file in fixtures] + miner + runs + commit)
    )
    return blake2b(described.encode(), digest_size=6).hexdigest()
