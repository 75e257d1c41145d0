"""From the scores of tokens' tags to the likeliest spans, a window of a document at a time.

Each field has tags of its own, so a value may lie inside another field's. A span's score is the
sum of its tags' scores, with Outside fixed at 0: the log odds of the span against no value at all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from docgraph.fields.tokens import Span

TAGS = OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
IMPOSSIBLE = -1e4

# The best spans that are read and pooled. What the CRF tags is added, however much that is.
SHORTLIST = 48
# Spans this far below the best, in log odds, are too weak to change the outcome.
NEGLIGIBLE = 9.0
# A token whose best span scores under this is taken as Outside without asking the CRF.
HOPELESS = -6.0
# The tokens that a network is given at once, and how many more it sees on either side of them.
WINDOW, MARGIN = 32_768, 512


class Window(NamedTuple):
    """The tokens that are scored together. A span belongs to the window that owns its start."""

    seen: Span
    owned: Span


def windows(tokens: int) -> Iterator[Window]:
    for start in range(0, tokens, WINDOW):
        stop = min(start + WINDOW, tokens)
        yield Window(Span(max(start - MARGIN, 0), min(stop + MARGIN, tokens)), Span(start, stop))


class Chain(NamedTuple):
    """A field's CRF: the scores of the first tag, of each tag after each other, and of the last."""

    start: np.ndarray
    steps: np.ndarray
    end: np.ndarray

    def best_path(self, emissions: np.ndarray) -> list[int]:
        """Viterbi's tags, for emissions of (token, tag)."""
        scores, sources = self.start + emissions[0], []
        for emitted in emissions[1:]:
            moves = scores[:, None] + self.steps
            sources.append(moves.argmax(0))
            scores = moves.max(0) + emitted
        tags = [int((scores + self.end).argmax())]
        for before in reversed(sources):
            tags.append(int(before[tags[-1]]))
        return tags[::-1]


@dataclass
class Shortlist:
    """One field's spans that are worth reading, with their scores."""

    best: dict[Span, float] = field(default_factory=dict)
    # Those on the tagged path of a field that repeats.
    tagged: dict[Span, float] = field(default_factory=dict)
    # The log of the summed odds of every span, and of none.
    log_total: float = 0.0

    def add(self, spans: dict[Span, float]) -> None:
        ranked = sorted((self.best | spans).items(), key=lambda pair: -pair[1])[:SHORTLIST]
        floor = min(ranked[0][1], 0) - NEGLIGIBLE if ranked else 0
        self.best = {span: score for span, score in ranked if score > floor}


class WindowScores:
    """All spans of a window, in time linear in its length. Emissions are (field, token, tag).

    A span of several tokens scores `opening[start] + closing[stop - 1]`.
    """

    def __init__(self, emissions: np.ndarray, window: Window) -> None:
        self.emissions, self.offset = emissions, window.seen.start
        self.owned = range(*window.owned)
        # Running sums over a long document lose too many digits in single precision.
        begin, inside, end, self.single = np.moveaxis(emissions[..., BEGIN:], -1, 0).astype(float)
        running = inside.cumsum(-1)
        self.opening, self.closing = begin - running, end + running - inside
        first, stop = (place - self.offset for place in window.owned)
        for starts in (self.opening, self.single):
            starts[:, :first] = starts[:, stop:] = -np.inf

    def add_to(
        self, lists: Sequence[Shortlist], chains: Sequence[Chain], repeats: Sequence[bool]
    ) -> None:
        several = np.logaddexp.accumulate(self.opening, -1)[:, :-1] + self.closing[:, 1:]
        every = np.concatenate([several, self.single], -1)
        peak = every.max(-1)
        log_totals = peak + np.log(np.exp(every - peak[:, None]).sum(-1))
        scores, starts, stops = self._contenders()
        kept = min(SHORTLIST, scores.shape[1])
        tops = np.argpartition(-scores, kept - 1)[:, :kept]
        for column, (shortlist, top) in enumerate(zip(lists, tops, strict=True)):
            top = top[scores[column, top] > IMPOSSIBLE / 2]
            shortlist.log_total = float(np.logaddexp(shortlist.log_total, log_totals[column]))
            shortlist.add(self._scored(column, starts[column, top], stops[column, top]))
            if not repeats[column]:
                continue
            if chains:
                shortlist.tagged |= self._scored(column, *self._tagged(column, chains[column]))
            else:
                likely = scores[column] > 0
                shortlist.tagged |= self._scored(
                    column, starts[column, likely], stops[column, likely]
                )

    def _contenders(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Scores, starts and stops of single tokens, and of the best span to and from each."""
        length = self.single.shape[-1]
        places = np.broadcast_to(np.arange(length), self.single.shape)
        opening, best_starts = _running_best(self.opening)
        closing, from_end = (part[:, ::-1] for part in _running_best(self.closing[:, ::-1]))
        scores = (
            self.single,
            opening[:, :-1] + self.closing[:, 1:],
            self.opening[:, :-1] + closing[:, 1:],
        )
        starts = places, best_starts[:, :-1], places[:, :-1]
        stops = places + 1, places[:, 1:] + 1, length - from_end[:, 1:]
        return np.hstack(scores), np.hstack(starts), np.hstack(stops)

    def _tagged(self, column: int, chain: Chain) -> tuple[np.ndarray, np.ndarray]:
        """Viterbi walks token by token, so only stretches that could hold a value are decoded."""
        # No span that covers a token scores more than this.
        bound = np.maximum.accumulate(self.opening[column])
        bound += np.maximum.accumulate(self.closing[column, ::-1])[::-1]
        hopeful = np.pad(np.maximum(bound, self.single[column]) > HOPELESS, 1)
        near = hopeful[:-2] | hopeful[1:-1] | hopeful[2:]
        tags = np.full(len(near), OUTSIDE)
        for start, stop in np.flatnonzero(np.diff(near, prepend=0, append=0)).reshape(-1, 2):
            tags[start:stop] = chain.best_path(self.emissions[column, start:stop])
        starts = np.flatnonzero((tags == BEGIN) | (tags == SINGLE))
        return starts, np.flatnonzero((tags == END) | (tags == SINGLE)) + 1

    def _scored(self, column: int, starts: np.ndarray, stops: np.ndarray) -> dict[Span, float]:
        several = self.opening[column, starts] + self.closing[column, stops - 1]
        scores = np.where(stops - starts == 1, self.single[column, starts], several)
        spans = map(Span, (starts + self.offset).tolist(), (stops + self.offset).tolist())
        pairs = zip(spans, scores.tolist(), strict=True)
        return {span: score for span, score in pairs if span.start in self.owned}


def _running_best(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The highest score up to each place, and where it stands."""
    best = np.maximum.accumulate(scores, -1)
    return best, np.maximum.accumulate((scores == best) * np.arange(scores.shape[-1]), -1)
