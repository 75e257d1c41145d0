"""Finding a text among a document's tokens: exactly, but for punctuation, or nearly."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Indel

from docgraph.fields.tokens import Span

# How far, in characters, a near match's ends may lie from where its bigrams put them.
_SLACK = 4


class TextIndex:
    """A document's tokens, each simplified in one way and joined with nothing between them."""

    def __init__(self, tokens: Sequence[str], simplify: Callable[[str], str]) -> None:
        words = list(map(simplify, tokens))
        self.text = "".join(words)
        sizes = np.fromiter(map(len, words), np.int64, len(words))
        # Tokens that simplify to nothing never begin or end a match.
        self._tokens = np.flatnonzero(sizes)
        self._edges = np.concatenate([[0], sizes[self._tokens].cumsum()])

    def exact(self, wanted: str) -> Iterator[Span]:
        """Each place that has the simplified text `wanted`, on token boundaries."""
        at = self.text.find(wanted) if wanted else -1
        while at >= 0:
            first, last = self._edges.searchsorted([at, at + len(wanted)])
            whole = self._edges[first] == at and self._edges[last] == at + len(wanted)
            if whole:
                yield self._span(first, last)
            at = self.text.find(wanted, at + (len(wanted) if whole else 1))

    def near(self, wanted: str, least: float) -> Iterator[tuple[Span, str, float]]:
        """Span, simplified text and likeness of each place at least that alike to `wanted`."""
        size = len(wanted)
        if size < 2 or len(self.text) < 2:
            return
        # Shared bigrams pick out the few places that are worth an edit distance.
        shared = np.concatenate([[0], np.isin(self._bigrams, _bigrams(wanted)).cumsum()])
        ends = np.minimum(np.arange(len(shared)) + size - 1, len(shared) - 1)
        counts = shared[ends] - shared
        enough = max((size - 1) * (2 * least - 1.1), 1)
        tried = np.zeros(len(counts), dtype=bool)
        places = np.flatnonzero(counts >= enough)
        for at in places[np.argsort(-counts[places], kind="stable")].tolist():
            if tried[at]:
                continue
            tried[max(at - size // 2, 0) : at + size // 2 + 1] = True
            first, last = self._best_ends(wanted, at)
            found = self.text[self._edges[first] : self._edges[last]]
            if (likeness := Indel.normalized_similarity(wanted, found)) >= least:
                yield self._span(first, last), found, likeness

    @cached_property
    def _bigrams(self) -> np.ndarray:
        return _bigrams(self.text)

    def _best_ends(self, wanted: str, at: int) -> tuple[int, int]:
        reach = _SLACK + len(wanted) // 2
        low, high = self._edges.searchsorted([at - reach, at + len(wanted) + reach])
        low = max(low - 1, 0)
        edges = self._edges[low : high + 1].tolist()

        def merit(first: int, last: int) -> tuple[float, int]:
            found = self.text[edges[first] : edges[last]]
            # Of two equally near texts, that with the label's own ends is the whole value.
            same_ends = (found[0] == wanted[0]) + (found[-1] == wanted[-1])
            return Indel.normalized_similarity(wanted, found), same_ends

        last = min(int(np.searchsorted(edges, at + len(wanted))), len(edges) - 1)
        first = 0
        for _ in range(2):
            first = max(range(last), key=lambda edge: merit(edge, last))
            last = max(range(first + 1, len(edges)), key=lambda edge: merit(first, edge))
        return low + first, low + last

    def _span(self, first: int, last: int) -> Span:
        return Span(int(self._tokens[first]), int(self._tokens[last - 1]) + 1)


def _bigrams(text: str) -> np.ndarray:
    codes = np.fromiter(map(ord, text), np.int64, len(text))
    return codes[:-1] << 21 | codes[1:]
