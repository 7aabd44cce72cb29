"""Proposes a domain file from a survey of a catalogue, and says what would link its items."""

import math
import statistics
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import tomlkit

from whyso.events import Item
from whyso.graph.semantics import values_of
from whyso.graph.words import is_word, opening_of, tokens_of
from whyso.model.attribute_names import attribute_name
from whyso.model.domain import BUILT_IN, KIND_OF, SHOP, VIEWED_TOGETHER, Domain, built_in_names
from whyso_import.report import printable
from whyso_import.survey import AttributeStats, Survey
from whyso_import.vocabulary import VOCABULARY, pattern

_HEADING = """\
# Proposed by `whyso init`, for you to edit. Run it with `whyso up --domain THIS_FILE`.
# Each [relations.NAME] links the items that share a value, and shows that value to every visitor.
# `singular` words the link: "ITEM is made by VALUE". A higher `weight` makes it count more."""
_BANDS = 6
_OF_ANY_SHOP = ("quality", "value", "delivery", "support")


def propose(survey: Survey, like: str | None, aspects: str = "", language: str = "en") -> str:
    """The text of a domain file like a built-in one, or the closest. `aspects` stands in for its tables."""
    summaries = survey.attributes
    built_in = {name: _tables(name) for name in sorted(built_in_names(), key=SHOP.__ne__)}
    like = like or max(
        built_in, key=lambda name: len(built_in[name].get("relations", {}).keys() & summaries.keys())
    )
    base = built_in[like]
    usual = {
        n: table for each in [*built_in.values(), base] for n, table in each.get("relations", {}).items()
    }
    links = []
    offers = []
    private = []
    for name, stats in summaries.items():
        table = {key: value for key, value in usual.get(name, {}).items() if key != "bands"}
        table.setdefault(
            "singular", VOCABULARY["wordings"].get(name, f"has the {attribute_name(name).replace('_', ' ')}")
        )
        bands = _bands(stats.numbers) if stats.is_number else []
        if _stays_private(name) or not (bands or (stats.is_name and (name in usual or stats.groups_items))):
            private.append(name)
            continue
        text = tomlkit.dumps({"relations": {name: table | ({"bands": bands} if bands else {})}}).strip()
        # A number may be anything from a size to a margin, so only the owner can make it public.
        if bands and name not in usual:
            offers.append(f"# {_examples(stats)}\n{textwrap.indent(text, '# ')}")
        else:
            links.append(f"# {_examples(stats)}\n{text}")
    top = {key: base[key] for key in ("reviewers", "text") if key in base}
    top |= {"language": language} if language != Domain().language else {}
    top |= {"currency": survey.currency} if survey.currency else {}
    parts = [_HEADING, tomlkit.dumps(top).strip(), *links]
    if offers:
        parts += ["# These numbers stay private. To link by one, take the # from its table.", *offers]
    if private:
        parts.append(_comment(f"These stay private too: {_listed(private)}."))
    if aspects:
        parts.append(aspects.strip())
    elif like == SHOP:
        parts.append("# What any shop's reviews talk about. Once you have some, run `whyso init --reviews`.")
        parts.append(
            tomlkit.dumps({"aspects": {n: base["aspects"][n].unwrap() for n in _OF_ANY_SHOP}}).strip()
        )
    else:
        parts.append(f"# What reviews talk about, from the built-in `{like}` domain.")
        parts.append(tomlkit.dumps({"aspects": base["aspects"]}).strip())
    return "\n\n".join(parts) + "\n"


def what_links(items: list[Item], domain: Domain) -> Iterator[str]:
    """Says what would link these items before anyone has clicked, and warns if most would have no link."""
    shares = {}
    linked: set[int] = set()
    for name in domain.relations:
        sharing = _sharing([set(values_of(item.attributes.get(name))) for item in items])
        if not domain.relations[name].bands:  # a like price alone makes no two items alike
            shares[name] = len(sharing) / len(items)
            linked |= sharing
    for name in domain.text:
        tokens = (tokens_of(opening_of(item.attributes.get(name, ""))) for item in items)
        sharing = _sharing([set(filter(is_word, of_item)) for of_item in tokens])
        shares[f"the words of {name}"] = len(sharing) / len(items)
        linked |= sharing
    listed = _listed(f"{name} ({share:.0%} of items)" for name, share in shares.items() if share)
    yield f"What links items from the first day: {listed or 'nothing'}."
    if (unlinked := 1 - len(linked) / len(items)) > 0.5:
        yield (
            f"Warning: that is little. {unlinked:.0%} of items have no link until clicks or orders teach "
            "some. Export names, descriptions, categories, brands or tags too, or import past orders."
        )


def _sharing(values: list[set[str]]) -> set[int]:
    """The places of the items that share a value with another, but not with nearly all."""
    counts = Counter(value for of_item in values for value in of_item)
    telling = {value for value, count in counts.items() if 1 < count < 0.9 * len(values)}
    return {place for place, of_item in enumerate(values) if of_item & telling}


def _tables(built_in: str) -> Any:
    return tomlkit.parse((BUILT_IN / f"{built_in}.toml").read_text(encoding="utf-8"))


def _stays_private(name: str) -> bool:
    is_reserved = name in (KIND_OF, VIEWED_TOGETHER) or not name.isprintable()
    return is_reserved or bool(pattern("private").search(attribute_name(name)))


def _bands(numbers: list[float]) -> list[float]:
    """Round boundaries that put about as many items in each band."""
    numbers = [number for number in numbers if abs(number) < 1e15]
    if len(set(numbers)) < 2:
        return []
    cuts = statistics.quantiles(numbers, n=min(_BANDS, max(2, len(numbers) // 3)), method="inclusive")
    spread = (cuts[-1] - cuts[0]) or max(numbers) - min(numbers)
    # Two digits suit prices; years, which differ only in their last digits, need more.
    places = (1 - math.floor(math.log10(min(abs(cut) or spread, spread))) for cut in cuts)
    is_whole = all(number == int(number) for number in numbers)
    rounded = {round(cut, min(n, 0) if is_whole else n) for cut, n in zip(cuts, places, strict=True)}
    bands = sorted(cut for cut in rounded if cut > min(numbers)) or [max(numbers)]
    return [int(cut) if cut == int(cut) else cut for cut in bands]


def _examples(stats: AttributeStats) -> str:
    if stats.is_number:
        return f"From {min(stats.numbers):g} to {max(stats.numbers):g}"
    values = +stats.values
    commonest = _listed(value for value, _ in values.most_common(3))
    return commonest + (f" and {len(values) - 3:,} more" if len(values) > 3 else "")


def _listed(names: Iterable[str]) -> str:
    return printable(", ".join(names))


def _comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ")
