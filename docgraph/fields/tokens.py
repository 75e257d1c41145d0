"""A document as one sequence of tokens, the unit that values are aligned to and tagged on."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import regex

from docgraph.document import Box, Document, Segment, Word
from docgraph.fields.text import CJK, UNSPACED

_TOKEN = regex.compile(
    rf"[{CJK}]\p{{M}}*|(?:[\p{{L}}--[{CJK}]]\p{{M}}*)+|\d+|\S", flags=regex.VERSION1
)
_UNSPACED_BREAK = regex.compile(rf"(?<=[{UNSPACED}])\n|\n(?=[{UNSPACED}])")

Result = TypeVar("Result")


class Span(NamedTuple):
    """Token indices; `stop` is exclusive."""

    start: int
    stop: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.stop and other.start < self.stop


class Tokens:
    """All pages' tokens in reading order.

    A token is a run of letters, a run of digits, one CJK character, or one other character that
    is no space. `text` has a line break after every segment but the last.
    """

    def __init__(self, document: Document) -> None:
        self.document, self._segments = document, document.segments
        self._pages = [
            number for number, page in enumerate(document.pages, 1) for _ in page.segments
        ]
        self._offsets: list[int] = []
        self.text = "\n".join(segment.text for segment in self._segments)
        rows: list[tuple[int, int, int]] = []
        offset = 0
        for index, segment in enumerate(self._segments):
            # A blank segment gets an empty token, so that every node of the graph has one.
            places = [match.span() for match in _TOKEN.finditer(segment.text)] or [(0, 0)]
            rows += [(offset + start, offset + stop, index) for start, stop in places]
            self._offsets.append(offset)
            offset += len(segment.text) + 1
        self.words = [self.text[start:stop] for start, stop, _ in rows]
        columns = np.array(rows, dtype=np.int64).reshape(-1, 3).T.copy()
        self.starts, self.stops, self.segments = columns

    def __len__(self) -> int:
        return len(self.words)

    def printed(self, span: Span) -> str:
        """The span's text on one line: a break becomes a space, or nothing beside CJK text."""
        return _on_one_line(self._text_of(span))

    def printed_in_turn(self, pieces: Iterable[Span]) -> str:
        """The text of a cell whose lines have other text between them."""
        return _on_one_line("\n".join(map(self._text_of, pieces)))

    def _text_of(self, span: Span) -> str:
        return self.text[self.starts[span.start] : self.stops[span.stop - 1]]

    def span_at(self, start: int, stop: int) -> Span | None:
        """The span that is exactly `text[start:stop]`, if both ends are ends of tokens."""
        first = int(self.starts.searchsorted(start))
        last = int(self.stops.searchsorted(stop))
        if first <= last < len(self) and self.starts[first] == start and self.stops[last] == stop:
            return Span(first, last + 1)
        return None

    def boxes(self, span: Span) -> dict[int, list[Box]]:
        """By page number from 1, one box for each segment that the span touches."""
        found: dict[int, list[Box]] = {}
        for index, words in self._words_under(span):
            box = Box.around(word.box for word in words) if words else self._segments[index].box
            found.setdefault(self._pages[index], []).append(box)
        return found

    def confidences(self, span: Span) -> list[float]:
        """How sure OCR was of each word that it read in the span."""
        words = (word for _, words in self._words_under(span) for word in words)
        return [word.confidence for word in words if word.confidence is not None]

    def other_texts(self, span: Span) -> list[str]:
        """The span's text with one word as OCR also read it, the likeliest first."""
        text, position = self.printed(span), 0
        found: list[tuple[int, str]] = []
        for word in (word for _, words in self._words_under(span) for word in words):
            if (at := text.find(word.text, position)) >= 0:
                position = at + len(word.text)
                found += enumerate(text[:at] + other + text[position:] for other in word.others)
        return [other for _, other in sorted(found, key=lambda pair: pair[0])]

    def _words_under(self, span: Span) -> Iterator[tuple[int, list[Word]]]:
        start, stop = int(self.starts[span.start]), int(self.stops[span.stop - 1])
        for index in range(self.segments[span.start], self.segments[span.stop - 1] + 1):
            offset = self._offsets[index]
            yield index, _clipped_words(self._segments[index], start - offset, stop - offset)


def once_a_document(work: Callable[[Tokens], Result]) -> Callable[[Tokens], Result]:
    """Keep the result for as long as the tokens are kept. It must not refer to them."""
    results: WeakKeyDictionary[Tokens, Result] = WeakKeyDictionary()

    @wraps(work)
    def kept(tokens: Tokens) -> Result:
        found = results.get(tokens)
        return results.setdefault(tokens, work(tokens)) if found is None else found

    return kept


def _on_one_line(text: str) -> str:
    return _UNSPACED_BREAK.sub("", text).replace("\n", " ") if "\n" in text else text


def _clipped_words(segment: Segment, start: int, stop: int) -> list[Word]:
    """The words of `segment.text[start:stop]`. A word's characters share its width equally."""
    parts = []
    position = 0
    for text, box, confidence, others in segment.words or [Word(segment.text, segment.box)]:
        at = segment.text.find(text, position)
        if at < 0 or not text:
            continue
        position = at + len(text)
        skipped, left_over = max(start - at, 0), max(position - stop, 0)
        if skipped + left_over < len(text):
            step = box.width / len(text)
            box = Box(box.left + skipped * step, box.top, box.right - left_over * step, box.bottom)
            before, after = text[:skipped], text[len(text) - left_over :]
            # Only a reading that agrees on what is cut off shows where to cut it.
            others = others and tuple(
                other[skipped : len(other) - left_over]
                for other in others
                if other.startswith(before) and other[skipped:].endswith(after)
            )
            parts.append(Word(text[skipped : len(text) - left_over], box, confidence, others))
    return parts
