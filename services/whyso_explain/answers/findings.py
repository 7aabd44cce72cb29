"""Turns a comparison of an answer's items into their pros, cons and counts, with words and quotes."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple

from whyso.model.cases import Polarity
from whyso.model.periods import first_day
from whyso_explain.opinions.findings import BETTER, CON, COUNT, PRO, Findings, Row
from whyso_explain.retrieval.rules import Rival
from whyso_explain.schema.answers import CardQuote, Con, ExplainedItem, Finding, Pro
from whyso_explain.snapshot.quotes import Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording import claims
from whyso_explain.wording.language import KEPT_TEXTS, Language


class _Worded(NamedTuple):
    """All of a finding that is the same for every user."""

    aspect: str
    label: str
    sentiment: float
    since: date | None
    text: str
    claim: claims.Claim | None
    """What a summary would say of a pro or a con."""


class FindingWriter:
    """Words findings in one language, for the owner or for browsers, until the snapshot is patched."""

    def __init__(self, snapshot: Snapshot, language: Language, is_owner: bool) -> None:
        self._snapshot = snapshot
        self._language = language
        self._cons_shown = snapshot.cons_shown(is_owner)
        self._worded = lru_cache(KEPT_TEXTS)(self._word)

    def add_findings(
        self, items: list[ExplainedItem], findings: Findings, rival: Rival | None, is_brief: bool
    ) -> list[str]:
        """Adds their findings to an answer's items. Returns what each item's summary says of them."""
        if not any(findings.by_item):
            return [""] * len(items)
        item_ids = [item.item_id for item in items]
        alternatives = None if is_brief else [item_ids[place] for place in findings.alternatives]
        verdicts = [
            self._add_to(item, rows, findings.importance, len(items) - 1, alternatives, rival)
            for item, rows in zip(items, findings.by_item, strict=True)
        ]
        if is_brief:
            self._add_best_quotes(items)
        else:
            self._add_all_quotes(items)
        return verdicts

    def _add_to(
        self,
        item: ExplainedItem,
        rows: list[Row],
        importance: list[float],
        others: int,
        alternatives: list[str] | None,
        rival: Rival | None,
    ) -> str:
        """Adds one item's findings, and returns its first plain count and its verdict as sentences."""
        first_pro = None
        first_con = None
        for kind, number, positive, negative, reviews, month, is_compelling, first, last in rows:
            beaten = last - first
            aspect, label, sentiment, since, text, claim = self._worded(
                kind, number, positive, negative, reviews, month, beaten, others
            )
            votes = aspect, label, importance[number], sentiment, positive, negative, since
            if kind == PRO:
                first_pro = first_pro or claim
                item.pros.append(Pro(*votes, text, beaten / others, is_compelling))
                if alternatives:
                    item.pros[-1].alternatives = alternatives[first:last]
            elif kind == CON:
                first_con = first_con or claim
                item.cons.append(Con(*votes, text, beaten / others, is_compelling))
                if alternatives:
                    item.cons[-1].alternatives = alternatives[first:last]
            elif kind == COUNT:
                item.counts.append(Finding(*votes, text))
            elif rival:
                item.better_at = Finding(*votes, self._better_text(rival, share=text))
        count = self._language.fill("sentence", text=item.counts[0].text) if item.counts else ""
        verdict = claims.verdict(self._language, first_pro, first_con)
        return f"{count} {verdict}" if count and verdict else count or verdict

    def _word(
        self,
        kind: int,
        number: int,
        positive: int,
        negative: int,
        reviews: int,
        month: int,
        beaten: int,
        others: int,
    ) -> _Worded:
        language = self._language
        aspect = self._snapshot.cases.aspects[number]
        since = first_day(month) if month else None
        claim = None
        if kind == COUNT:
            one_vote = self._snapshot.settings.opinions.one_vote
            text = claims.count_text(language, aspect, positive, negative, reviews, since, one_vote)
        elif kind == BETTER:
            text = claims.share_text(language, positive, negative, since)
        else:
            claim = claims.Claim(
                aspect, beaten, others, claims.share_text(language, positive, negative, since)
            )
            text = claims.claim_text(language, kind == PRO, beaten, others, claim.share)
        sentiment = positive / (positive + negative)
        return _Worded(aspect, language.aspects[aspect].label, sentiment, since, text, claim)

    def _better_text(self, rival: Rival, share: str) -> str:
        snapshot = self._snapshot
        positive, negative, *_ = snapshot.cases.recent_votes[rival.node, rival.aspect].tolist()
        theirs = None if self._cons_shown == "hidden" else (positive, negative)
        aspect = snapshot.cases.aspects[rival.aspect]
        return claims.better_text(
            self._language,
            aspect,
            snapshot.index.label_in_sentence(rival.node, self._language),
            share,
            theirs,
        )

    def _add_all_quotes(self, items: list[ExplainedItem]) -> None:
        quoted = []
        subjects = []
        for item in items:
            for finding in _findings_of(item):
                finding.quotes = []
                if subject := self._subject(item, finding):
                    quoted.append(finding)
                    subjects.append(subject)
        for finding, quotes in zip(quoted, self._snapshot.quotes.quotes(subjects), strict=True):
            finding.quotes = quotes

    def _add_best_quotes(self, items: list[ExplainedItem]) -> None:
        """Gives each item the first quote of its first finding that has one.

        Quotes that are not in memory are read from Redis, so it asks for all the items at once, in rounds.
        """
        waiting = [(item, iter(_findings_of(item))) for item in items]
        while waiting:
            asked = []
            subjects = []
            for item, findings in waiting:
                for finding in findings:
                    if subject := self._subject(item, finding):
                        asked.append((item, findings))
                        subjects.append(subject)
                        break
            waiting = []
            found = self._snapshot.quotes.quotes(subjects)
            for (item, findings), subject, quotes in zip(asked, subjects, found, strict=True):
                if quotes:
                    item.quote = CardQuote.of(quotes[0], subject.aspect)
                else:
                    waiting.append((item, findings))

    def _subject(self, item: ExplainedItem, finding: Finding | Pro | Con) -> Subject | None:
        """What a finding quotes, or None if that is a complaint which the caller may not see."""
        is_count = type(finding) is Finding and finding is not item.better_at
        is_complaint = type(finding) is Con or (is_count and finding.negative > finding.positive)
        if is_complaint and self._cons_shown != "quotes":
            return None
        side: Polarity = "negative" if is_complaint else "positive"
        language = self._language.iso_code
        return Subject(item.item_id, finding.aspect, side, not is_count, finding.since, language)


def _findings_of(item: ExplainedItem) -> list[Finding | Pro | Con]:
    """An item's findings, with those first whose quotes say best why to choose it."""
    findings: list[Finding | Pro | Con] = [*item.pros, *item.counts, *item.cons]
    return [item.better_at, *findings] if item.better_at else findings
