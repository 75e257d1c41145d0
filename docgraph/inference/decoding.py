"""From a network's scores to each field's candidate values."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from docgraph.fields.in_context import InContext
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.sifting import worthwhile_readings
from docgraph.inference.spans import Chain, Shortlist, Window, WindowScores

# Below these log odds against "no value", no calibration makes a value worth giving.
LEAST_ODDS = -6.0
# What stands for the log odds of a value that is nowhere in sight.
NO_ODDS = -20.0
# Each takes 7 MB in a full window.
_FIELDS_AT_A_TIME = 8


@dataclass(frozen=True)
class Candidate:
    """A value, at its best occurrence, with the log odds that speak for it."""

    read: InContext
    # Whether the tagged path of a repeating field holds it.
    on_path: bool
    occurrences: int
    # Against "no value".
    odds: float
    # Against "no value" and the other readings of the same place.
    local_odds: float
    # Against "no value" and every other span of the document.
    global_odds: float
    # What the schema's rules say of it.
    by_rules: Mapping[str, float] = field(default_factory=dict, compare=False)


class Decoded(NamedTuple):
    candidates: list[Candidate]
    # For a field with one value, the best other one that stands elsewhere.
    rival: Candidate | None
    # The log odds of the best value that is no candidate.
    next_odds: float


@dataclass
class _Pool:
    """The occurrences of one value, best first."""

    read: InContext
    spans: list[Span] = field(default_factory=list)
    score: float = -math.inf

    @property
    def covered(self) -> set[int]:
        return {token for span in self.spans for token in range(*span)}


def decode(
    scores: Iterable[tuple[np.ndarray, Window]],
    tokens: Tokens,
    schema: Schema,
    chains: Sequence[Chain],
) -> dict[str, Decoded]:
    """`scores` has each window's emissions as (field, token, tag). With no CRF, no `chains`."""
    lists, repeats = [Shortlist() for _ in schema.fields], [each.repeats for each in schema.fields]
    for emissions, window in scores:
        for first in range(0, len(lists), _FIELDS_AT_A_TIME):
            some = slice(first, first + _FIELDS_AT_A_TIME)
            WindowScores(emissions[some], window).add_to(lists[some], chains[some], repeats[some])
    return {
        each.name: _candidates(each, tokens, shortlist)
        for each, shortlist in zip(schema.fields, lists, strict=True)
    }


def _pool(each: Field, tokens: Tokens, scored: dict[Span, float]) -> list[_Pool]:
    """Add up the odds of spans that give the same value."""
    pools: dict[str, _Pool] = {}
    places: set[Span] = set()
    for span, read in worthwhile_readings(each, tokens, scored):
        # A piece of a number stands for the whole, but is no second vote for it.
        if read.span in places and read.span != span:
            continue
        places.add(read.span)
        if read.key not in pools:
            pools[read.key] = _Pool(read)
        pools[read.key].spans.append(span)
    for pool in pools.values():
        pool.score = _log_sum([scored[span] for span in pool.spans])
    return sorted(pools.values(), key=lambda pool: pool.score, reverse=True)


def _candidates(each: Field, tokens: Tokens, shortlist: Shortlist) -> Decoded:
    """The best value and, if the field repeats, the best at each other place."""
    scored, log_total = shortlist.best | shortlist.tagged, shortlist.log_total
    pools = _pool(each, tokens, scored)
    spans_over: dict[int, list[Span]] = defaultdict(list)
    for span in scored:
        for token in range(*span):
            spans_over[token].append(span)
    found: list[Candidate] = []
    taken: set[int] = set()
    next_odds = NO_ODDS
    for pool in _readable_first(pools):
        if not taken.isdisjoint(range(*pool.spans[0])):
            continue
        on_path = not shortlist.tagged.keys().isdisjoint(pool.spans)
        if pool.score < LEAST_ODDS and not on_path:
            next_odds = max(next_odds, pool.score)
            continue
        own, covered = set(pool.spans), pool.covered
        rivals = {span for token in covered for span in spans_over[token]} - own
        share = min(math.exp(pool.score - log_total), 1 - 1e-9)
        candidate = Candidate(
            read=pool.read,
            on_path=on_path,
            occurrences=len(own),
            odds=pool.score,
            local_odds=pool.score - _log_sum([0.0, *sorted(map(scored.__getitem__, rivals))]),
            global_odds=pool.score - log_total - math.log1p(-share),
        )
        if found and not each.repeats:
            return Decoded(found, candidate, pool.score)
        found.append(candidate)
        taken |= covered
    return Decoded(found, None, next_odds)


def _readable_first(pools: list[_Pool]) -> list[_Pool]:
    """Drop text that is not of the field's type where a reading of the same place is."""
    readable = set().union(*(pool.covered for pool in pools if pool.read.value))
    return [pool for pool in pools if pool.read.value or readable.isdisjoint(range(*pool.spans[0]))]


def _log_sum(scores: list[float]) -> float:
    highest = max(scores)
    return highest + math.log(sum(math.exp(score - highest) for score in scores))
