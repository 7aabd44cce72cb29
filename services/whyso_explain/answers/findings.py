"""Turns a comparison of an answer's items into their pros, cons and counts, with words and quotes."""

from msgspec import UNSET

from whyso.model.cases import Polarity
from whyso.model.periods import first_day
from whyso_explain.opinions.findings import BETTER, CON, COUNT, PRO, Findings, Row
from whyso_explain.retrieval.rules import Rival
from whyso_explain.schema.answers import CardQuote, Con, ExplainedItem, Finding, Pro
from whyso_explain.snapshot.quotes import Subject
from whyso_explain.snapshot.snapshot import Snapshot
from whyso_explain.wording import claims
from whyso_explain.wording.language import Language

BRIEF_PROS = 3
BRIEF_CONS = 2


class FindingWriter:
    """Adds findings to the items of one answer."""

    def __init__(
        self, snapshot: Snapshot, language: Language, is_owner: bool, is_brief: bool, rival: Rival | None
    ) -> None:
        self._snapshot = snapshot
        self._language = language
        self._is_brief = is_brief
        self._rival = rival
        self._cons_shown = snapshot.cons_shown(is_owner)

    def add_findings(self, items: list[ExplainedItem], findings: Findings) -> list[str]:
        """Returns what each item's summary says of its reviews."""
        if not any(findings.by_item):
            return [""] * len(items)
        verdicts = [
            self._add_to(item, rows, findings, items)
            for item, rows in zip(items, findings.by_item, strict=True)
        ]
        if self._is_brief:
            self._add_best_quotes(items)
        else:
            self._add_all_quotes(items)
        return verdicts

    def _add_to(
        self, item: ExplainedItem, rows: list[Row], findings: Findings, items: list[ExplainedItem]
    ) -> str:
        """Adds one item's findings, and returns its first plain count and its verdict as sentences."""
        language = self._language
        others = len(items) - 1
        first_claims: dict[int, claims.Claim] = {}
        for kind, aspect, positive, negative, reviews, month, is_compelling, first, last in rows:
            if self._is_brief and (
                (kind == PRO and len(item.pros) == BRIEF_PROS)
                or (kind == CON and len(item.cons) == BRIEF_CONS)
            ):
                continue
            name = self._snapshot.cases.aspects[aspect]
            since = first_day(month) if month else None
            sentiment = positive / (positive + negative)
            label = language.aspects[name].label
            votes = name, label, findings.importance[aspect], sentiment, positive, negative, since
            if kind == COUNT:
                one_vote = self._snapshot.settings.opinions.one_vote
                text = claims.count_text(language, name, positive, negative, reviews, since, one_vote)
                item.counts.append(Finding(*votes, text))
                continue
            share = claims.share_text(language, positive, negative, since)
            if kind == BETTER:
                item.better_at = Finding(*votes, self._better_text(aspect, share))
                continue
            beaten = last - first
            if kind not in first_claims:
                first_claims[kind] = claims.Claim(name, beaten, others, share)
            text = claims.claim_text(language, kind == PRO, beaten, others, share)
            alternatives = (
                UNSET if self._is_brief else [items[n].item_id for n in findings.alternatives[first:last]]
            )
            if kind == PRO:
                item.pros.append(Pro(*votes, text, beaten / others, is_compelling, alternatives))
            else:
                item.cons.append(Con(*votes, text, beaten / others, is_compelling, alternatives))
        count = language.fill("sentence", text=item.counts[0].text) if item.counts else ""
        verdict = claims.verdict(language, first_claims.get(PRO), first_claims.get(CON))
        return f"{count} {verdict}" if count and verdict else count or verdict

    def _better_text(self, aspect: int, share: str) -> str:
        assert self._rival is not None
        snapshot = self._snapshot
        positive, negative, *_ = snapshot.cases.recent_votes[self._rival.node, aspect].tolist()
        theirs = None if self._cons_shown == "hidden" else (positive, negative)
        rival = snapshot.index.label(self._rival.node)
        return claims.better_text(self._language, snapshot.cases.aspects[aspect], rival, share, theirs)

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
