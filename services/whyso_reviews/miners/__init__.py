"""Opinion mining: from a review's words to (aspect, polarity, quote), by the miner that reads it best."""

from collections.abc import Sequence
from functools import partial
from statistics import median

from whyso.events import Review
from whyso.model.domain import Domain
from whyso.settings import Opinions
from whyso_reviews.miners.model.loading import load_encoder
from whyso_reviews.miners.model.miner import LoadEncoder, ModelMiner
from whyso_reviews.miners.opinion import Mined, Miner, Opinion, fingerprint_of

__all__ = ["LoadEncoder", "Mined", "Miner", "Opinion", "fingerprint_of", "miner_for"]

_RICH = 10
"""The phrases that a typical aspect needs, beyond its names, for the rules to read English best."""


def miner_for(domain: Domain, settings: Opinions, loader: LoadEncoder | None = None) -> Miner:
    """The paper's miner if the settings ask for it, else the model, with the rules if the domain is rich.

    Without a `loader`, the first review that needs the encoder waits for it to be fetched.
    """
    if settings.miner == "paper":
        from whyso_reviews.miners.paper import PaperMiner  # spaCy takes seconds to import

        return PaperMiner(domain, settings)
    loader = loader or partial(load_encoder, settings.encoder)
    if not _is_rich(domain):
        return ModelMiner(domain, loader)
    from whyso_reviews.miners.rules.miner import RuleMiner

    return _ByLanguage(RuleMiner(domain, settings), ModelMiner(domain, loader, beside_rules=True))


def _is_rich(domain: Domain) -> bool:
    """Whether a domain spells out how its aspects are praised and faulted, as the rules need."""
    sizes = [len([*a.hints, *a.praise, *a.complaints, *a.good, *a.bad]) for a in domain.aspects.values()]
    return bool(sizes) and median(sizes) >= _RICH


class _ByLanguage:
    """The rules read English, and the model reads what they leave."""

    def __init__(self, rules: Miner, model: Miner) -> None:
        self._rules = rules
        self._model = model
        self.fingerprint = fingerprint_of(rules.fingerprint, model.fingerprint)

    def mine(self, reviews: Sequence[Review]) -> list[Mined]:
        answers = self._rules.mine(reviews)
        foreign = [review for review, mined in zip(reviews, answers, strict=True) if mined.foreign]
        others = iter(self._model.mine(foreign))
        return [_joined(mined, next(others)) if mined.foreign else mined for mined in answers]


def _joined(by_rules: Mined, by_model: Mined) -> Mined:
    return Mined(by_rules.opinions + by_model.opinions, foreign=True, unread=by_model.unread)
