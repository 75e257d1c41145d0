"""Words into segments."""

import itertools
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence

import regex

from docgraph.document import Box, Segment, Word

Lines = tuple[tuple[Segment, ...], ...]
# Puts segments in the order of reading.
Arrange = Callable[[Iterable[Segment]], Lines]

# Characters of scripts that put no space between words, and their punctuation.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fc\uff01-\uff60"
_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")
# A word never mixes wide and narrow characters, so that places inside it can be interpolated.
WORD = regex.compile(rf"[{UNSPACED}]+|[^\s{UNSPACED}]+")

# In heights of the text: a wider gap between two words ends a segment.
WIDE_GAP = 1.3


def is_unspaced(character: str) -> bool:
    return _UNSPACED_CHARACTER.match(character) is not None


def clamp(left: float, top: float, right: float, bottom: float) -> Box:
    """The part of a box that is on the page."""
    if left >= 0.0 and top >= 0.0 and left <= right <= 1.0 and top <= bottom <= 1.0:
        return Box(left, top, right, bottom)
    left, right = sorted(min(max(x, 0.0), 1.0) for x in (left, right))
    top, bottom = sorted(min(max(y, 0.0), 1.0) for y in (top, bottom))
    return Box(left, top, right, bottom)


def segment_from_text(text: str, box: Box) -> Segment:
    """A segment whose words share its box in proportion to their lengths."""
    text = " ".join(text.split())
    widths = (1 if character.isascii() else 1 + is_unspaced(character) for character in text)
    edges = list(itertools.accumulate(widths, initial=0))

    def place(offset: int) -> float:
        return min(box.left + box.width * edges[offset] / edges[-1], box.right)

    words = tuple(
        Word(match[0], Box(place(match.start()), box.top, place(match.end()), box.bottom))
        for match in WORD.finditer(text)
    )
    return Segment(text, box, words)


def split_at_gaps(words: Sequence[Word], aspect: float) -> Iterator[Segment]:
    """Cut one OCR line into segments. `aspect` is the page's width over its height."""
    if not words:
        return
    # The median, because OCR boxes hug the ink: a hyphen's has hardly any height.
    height = statistics.median_high(word.box.height for word in words) / aspect
    run, text = [words[0]], words[0].text
    for before, word in itertools.pairwise(words):
        gap = max(word.box.left - before.box.right, before.box.left - word.box.right)
        if gap > 1.5 * WIDE_GAP * height:
            yield Segment(text, Box.around(word.box for word in run), tuple(run))
            run, text = [], ""
        elif not (is_unspaced(before.text[-1]) and is_unspaced(word.text[0])):
            text += " "
        run.append(word)
        text += word.text
    yield Segment(text, Box.around(word.box for word in run), tuple(run))
