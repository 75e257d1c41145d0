"""From a network's scores to each field's candidate values."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from docgraph.fields.in_context import InContext, read_value
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Span, Tokens
from docgraph.nn.crf import FieldCrfs
from docgraph.nn.spans import IMPOSSIBLE, SpanScores

# The best spans that are read and pooled. What the CRF tags is added, however much that is.
SHORTLIST = 48
# Spans this far below the best, in log odds, are too weak to change the outcome.
NEGLIGIBLE = 9.0
# Below these log odds against "no value", no calibration makes a value worth giving.
LEAST_ODDS = -6.0
# What stands for the log odds of a value that is nowhere in sight.
NO_ODDS = -20.0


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

    def overlaps(self, span: Span) -> bool:
        return any(own.start < span.stop and span.start < own.stop for own in self.spans)


def decode(
    emissions: Tensor, documents: list[Tokens], schema: Schema, crf: FieldCrfs | None
) -> list[dict[str, Decoded]]:
    spans = SpanScores(emissions)
    log_totals = spans.log_total().tolist()
    scores, starts, stops = (part.tolist() for part in spans.best(SHORTLIST))
    decoded = []
    for row, tokens in enumerate(documents):
        values = {}
        for column, each in enumerate(schema.fields):
            places = map(Span, starts[row][column], stops[row][column])
            best = scores[row][column]
            floor = max(min(best[0], 0) - NEGLIGIBLE, IMPOSSIBLE / 2)
            scored = {span: s for span, s in zip(places, best, strict=True) if s > floor}
            tagged: list[Span] = []
            if each.repeats and len(tokens):
                own = emissions[row, column, : len(tokens)]
                tagged = crf.decode(column, own, spans, row) if crf else _likelier_than_none(own)
            if tagged:
                bounds = torch.tensor(tagged, device=emissions.device).T
                scored.update(zip(tagged, spans.of(row, column, *bounds).tolist(), strict=True))
            pools = _pool(each, tokens, scored)
            log_total = log_totals[row][column]
            values[each.name] = _candidates(each, pools, scored, set(tagged), log_total)
        decoded.append(values)
    return decoded


def _likelier_than_none(emissions: Tensor) -> list[Span]:
    """Without a CRF: every span that scores above "no value"."""
    scores, starts, stops = SpanScores(emissions[None, None]).best(3 * len(emissions))
    return list(map(Span, starts[scores > 0].tolist(), stops[scores > 0].tolist()))


def _pool(each: Field, tokens: Tokens, scored: dict[Span, float]) -> list[_Pool]:
    """Add up the odds of spans that give the same value."""
    pools: dict[str, _Pool] = {}
    for span in sorted(scored, key=scored.__getitem__, reverse=True):
        read = read_value(each, tokens, span)
        if read.key not in pools:
            pools[read.key] = _Pool(read)
        pools[read.key].spans.append(span)
    for pool in pools.values():
        pool.score = _log_sum([scored[span] for span in pool.spans])
    return sorted(pools.values(), key=lambda pool: pool.score, reverse=True)


def _candidates(
    each: Field, pools: list[_Pool], scored: dict[Span, float], tagged: set[Span], log_total: float
) -> Decoded:
    """The best value and, if the field repeats, the best at each other place."""
    found: list[Candidate] = []
    taken: list[_Pool] = []
    next_odds = NO_ODDS
    for pool in _readable_first(pools):
        if any(other.overlaps(pool.spans[0]) for other in taken):
            continue
        on_path = not tagged.isdisjoint(pool.spans)
        if pool.score < LEAST_ODDS and not on_path:
            next_odds = max(next_odds, pool.score)
            continue
        own = set(pool.spans)
        rivals = [s for span, s in scored.items() if span not in own and pool.overlaps(span)]
        share = min(math.exp(pool.score - log_total), 1 - 1e-9)
        candidate = Candidate(
            read=pool.read,
            on_path=on_path,
            occurrences=len(own),
            odds=pool.score,
            local_odds=pool.score - _log_sum([0.0, *rivals]),
            global_odds=pool.score - log_total - math.log1p(-share),
        )
        if found and not each.repeats:
            return Decoded(found, candidate, pool.score)
        found.append(candidate)
        taken.append(pool)
    return Decoded(found, None, next_odds)


def _readable_first(pools: list[_Pool]) -> list[_Pool]:
    """Drop text that is not of the field's type where a reading of the same place is."""
    readable = [pool for pool in pools if pool.read.value]
    return [
        pool
        for pool in pools
        if pool.read.value or not any(other.overlaps(pool.spans[0]) for other in readable)
    ]


def _log_sum(scores: list[float]) -> float:
    highest = max(scores)
    return highest + math.log(sum(math.exp(score - highest) for score in scores))
