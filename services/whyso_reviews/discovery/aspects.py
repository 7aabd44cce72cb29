"""Scores a sample of reviews on every aspect of the catalogue, and gives those that suit the site."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from whyso.errors import InvalidError
from whyso.events import Review
from whyso.model.cases import NEGATIVE, POSITIVE
from whyso.model.domain import SHOP, Aspect, Domain, load_domain
from whyso.settings import Opinions
from whyso_reviews.discovery.catalogue import load_catalogue
from whyso_reviews.discovery.choosing import MIN_REVIEWS, SURE, Judgements, choose
from whyso_reviews.discovery.sample import Sample
from whyso_reviews.miners import Miner, miner_for
from whyso_reviews.miners.model.loading import load_encoder
from whyso_reviews.miners.model.sentences import sentences_of
from whyso_reviews.text import text_of

if TYPE_CHECKING:
    from whyso_reviews.miners.model.encoder import Encoder

FEWEST_REVIEWS = 20
MOST_SENTENCES = 10_000
_SENTENCES_A_REVIEW = 12
"""So that a few long reviews cannot fill the sample."""
_BUILT_IN_SHARE = 0.25
"""The share of reviews that must speak of hotels, restaurants or films for the site to be no shop."""
_SELDOM = 0.01
"""The share of reviews that must judge an aspect of a built-in domain for it to be kept."""
_POINTED_AT = 0.08
"""The share of a part's mentions that follow "this" where the part is the item."""
_CATALOGUE, _SIGNS, _GIVEN = "catalogue", "signs", "given"
"""Where a candidate aspect is from."""


class TooFewReviewsError(InvalidError):
    """The reviews do not say enough to choose aspects from."""


@dataclass(frozen=True)
class Found:
    base: str
    """The built-in domain of this sort of site."""
    aspects: dict[str, Aspect]
    """The most judged first."""
    votes: dict[str, tuple[int, int]]
    """How many of the reviews read praise each, and how many fault it."""
    read: int
    suggested: list[str]
    """The labels of aspects that the reviews judge and the given ones do not cover."""


def find_aspects(
    sample: Sample,
    settings: Opinions,
    categories: Mapping[str, Sequence[str]] = {},
    like: str | None = None,
    given: Mapping[str, Aspect] = {},
) -> Found:
    """Chooses aspects, or only counts the `given` ones. `categories` are those of each item id."""
    if len(sample.reviews) < FEWEST_REVIEWS:
        raise TooFewReviewsError(
            f"choosing aspects takes at least {FEWEST_REVIEWS} different reviews with text, and the file has "
            f"{len(sample.reviews)} among its {sample.total:,}"
        )
    # Reviews of items that are gone would pass for those of items without a category.
    reviews = [review for review in sample.reviews if review.item_id in categories]
    if len(reviews) < FEWEST_REVIEWS:
        reviews, categories = sample.reviews, {}
    category_of = _narrowest(categories)
    encoder = load_encoder(settings.encoder).remembering()  # the votes are counted in the same sentences
    scored = _Scored(reviews, category_of, given, encoder)
    base = like or _sort_of_site(scored)
    domain, suggested = load_domain(base), []
    if base == SHOP:
        domain.aspects = _for_a_shop(scored)
        suggested = [a.label for name, a in domain.aspects.items() if given and scored.is_new(name, given)]
    domain.aspects = dict(given) or domain.aspects
    miner = miner_for(domain, settings.model_copy(update={"miner": "clauses"}), lambda: encoder)
    votes = _votes(domain, scored.read, category_of, miner)
    least = 0 if base == SHOP else _SELDOM * len(scored.read)
    names = sorted((n for n in votes if given or sum(votes[n]) > least), key=lambda n: -sum(votes[n]))
    if not names:
        raise TooFewReviewsError('too few of the reviews judge an aspect, as "the fabric is thin" would')
    return Found(base, {name: domain.aspects[name] for name in names}, votes, len(scored.read), suggested)


def _votes(
    domain: Domain, reviews: list[Review], category_of: Mapping[str, str], miner: Miner
) -> dict[str, tuple[int, int]]:
    """The reviews that praise each aspect and those that fault it."""
    counts: Counter[tuple[str, str]] = Counter()
    for review, mined in zip(reviews, miner.mine(reviews), strict=True):
        for name, polarity in {(opinion.aspect, opinion.polarity) for opinion in mined.opinions}:
            limit = domain.aspects[name].categories if category_of else []
            counts[name, polarity] += not limit or category_of.get(review.item_id, "") in limit
    return {name: (counts[name, "positive"], counts[name, "negative"]) for name in domain.aspects}


class _Scored:
    """The sample's sentences, scored in one pass on every candidate."""

    def __init__(
        self,
        reviews: list[Review],
        category_of: Mapping[str, str],
        given: Mapping[str, Aspect],
        encoder: "Encoder",
    ) -> None:
        taken = list(_in_turn(reviews, category_of))
        self.read = [review for review, _ in taken]
        self.texts = [text for _, texts in taken for text in texts]
        self.reviews = np.repeat(np.arange(len(taken)), [len(texts) for _, texts in taken])
        self.categories = np.array([category_of.get(r.item_id, "") for r in self.read])[self.reviews]
        """Of each sentence's item; empty where it has none."""
        candidates = _candidates(given)
        self._columns = {key: column for column, key in enumerate(candidates)}
        self._encoder, self._queries = encoder, encoder.queries(candidates.values())
        # Most candidates will not be chosen, so none may take a word from another.
        self._scores = encoder.score(self.texts, self._queries, compete=False)

    def judged(self, source: str, name: str) -> NDArray[np.float32]:
        sides = self._scores.confidence[:, self._columns[source, name], [POSITIVE, NEGATIVE]]
        return np.asarray(sides.max(axis=1))

    def mentioned(self, source: str, name: str) -> NDArray[np.bool_]:
        return np.asarray(self._scores.confidence[:, self._columns[source, name]].sum(axis=1) >= SURE)

    def count(self, sentences: NDArray[np.bool_]) -> int:
        return len(np.unique(self.reviews[sentences]))

    def is_new(self, name: str, given: Mapping[str, Aspect]) -> bool:
        """Whether most sentences that judge an aspect of the catalogue judge none of the given ones."""
        covered = np.any([self.judged(_GIVEN, other) >= SURE for other in given], axis=0)
        return name not in given and bool(covered[self.judged(_CATALOGUE, name) >= SURE].mean() < 0.5)

    def parts_named_by(self, category: str) -> set[str]:
        """The parts that a category's name means, in any language: the camera, for "Kameras"."""
        presence = self._encoder.score([category], self._queries, compete=False).confidence[0].sum(axis=1)
        return {part for part in load_catalogue().parts if presence[self._columns[_CATALOGUE, part]] >= SURE}

    def is_pointed_at(self, part: str, sentences: NDArray[np.bool_]) -> bool:
        """Whether reviews call a part "this camera" or "this little camera", as they call the item."""
        places = self._scores.places[:, self._columns[_CATALOGUE, part]]
        mentions = np.flatnonzero(sentences & self.mentioned(_CATALOGUE, part))
        before = (self.texts[n][: places[n] + 1].lower().split()[-3:-1] for n in mentions)
        this = set(load_catalogue().demonstratives)
        pointed = sum(not this.isdisjoint(words) for words in before)
        return pointed >= max(MIN_REVIEWS, _POINTED_AT * len(mentions))


def _candidates(given: Mapping[str, Aspect]) -> dict[tuple[str, str], Aspect]:
    catalogue = load_catalogue()
    signs = {base: Aspect(words[0], words) for base, words in catalogue.built_in.items()}
    sources = {_CATALOGUE: catalogue.aspects, _SIGNS: signs, _GIVEN: given}
    return {(source, name): aspect for source, aspects in sources.items() for name, aspect in aspects.items()}


def _narrowest(categories: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each item's category with the fewest items, which says most about it: "Boots" before "Footwear"."""
    sizes = Counter(name for names in categories.values() for name in names)
    return {item: min(names, key=lambda n: (sizes[n], n)) for item, names in categories.items() if names}


def _in_turn(reviews: list[Review], category_of: Mapping[str, str]) -> Iterator[tuple[Review, list[str]]]:
    """The reviews to read, with their first sentences. Categories take turns, so that each is heard."""
    by_category: defaultdict[str, list[Review]] = defaultdict(list)
    for review in reviews:
        by_category[category_of.get(review.item_id, "")].append(review)
    count = 0
    for review in filter(None, chain.from_iterable(zip_longest(*by_category.values()))):
        texts = (sentence.text for sentence in sentences_of(text_of(review)))
        first = list(islice(texts, _SENTENCES_A_REVIEW))
        yield review, first
        count += len(first)
        if count >= MOST_SENTENCES:
            return


def _sort_of_site(scored: _Scored) -> str:
    counts = {base: scored.count(scored.mentioned(_SIGNS, base)) for base in load_catalogue().built_in}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] > _BUILT_IN_SHARE * len(scored.read) else SHOP


def _for_a_shop(scored: _Scored) -> dict[str, Aspect]:
    catalogue = load_catalogue()
    judged = Judgements({name: scored.judged(_CATALOGUE, name) for name in catalogue.aspects}, scored.reviews)
    by_category, items_themselves = {}, {}
    for category in sorted(set(scored.categories.tolist())):
        sentences = scored.categories == category
        by_category[category] = judged.within(sentences)
        items_themselves[category] = scored.parts_named_by(category) | {
            part for part in catalogue.parts if scored.is_pointed_at(part, sentences)
        }
    return {
        name: replace(catalogue.aspects[name], categories=homes if len(homes) < len(by_category) else [])
        for name, homes in choose(by_category, items_themselves, catalogue).items()
    }
