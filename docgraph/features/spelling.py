"""What the text encoder that is trained from scratch sees of a token: its spelling and its shape.

Character n-grams are hashed, so there is no vocabulary, and a word misread by OCR keeps most of
its n-grams.
"""

import re
import unicodedata
import zlib
from collections import Counter
from functools import lru_cache

import numpy as np

from docgraph.fields.tokens import Tokens

GRAMS_A_TOKEN = 10
# The columns of `shapes`, each of which takes values below SHAPE_VALUES.
SHAPE_COLUMNS = (
    *("form", "case", "gap before", "gap after", "number rank", "same number", "repeats"),
    *("pair from here", "pair to here", "phrase from here", "phrase to here"),
)
SHAPE_VALUES = 32
# The form of a token in a script without letter case, such as one Chinese character.
UNCASED = 23

GROUPED_NUMBER = re.compile(r"(?<![\d.,])(\d{1,9}(?:[.,]\d{3}){0,5})(?:[.,](\d{1,2}))?(?![\d])")


@lru_cache(maxsize=1 << 16)
def _describe(word: str) -> tuple[int, ...]:
    """Hashes of the word and of its trigrams, padded with 0, then its form and its case."""
    folded = unicodedata.normalize("NFKC", word).casefold()
    marked = f"<{folded}>"
    trigrams = [marked[i : i + 3] for i in range(len(folded))] if len(folded) > 1 else []
    if len(trigrams) >= GRAMS_A_TOKEN:
        trigrams = [
            trigrams[round(i)] for i in np.linspace(0, len(trigrams) - 1, GRAMS_A_TOKEN - 1)
        ]
    hashes = [zlib.crc32(gram.encode(errors="replace")) >> 1 or 1 for gram in [marked, *trigrams]]
    if word.isdigit():
        form = min(len(word), 12)
    elif word.isalpha() and word.lower() != word.upper():
        form = 12 + min(len(word), 10)
    else:
        form = UNCASED if word.isalpha() else UNCASED + 1
    case = 0 if word == word.upper() else 1 if word == word.lower() else 2 if word.istitle() else 3
    return (*hashes, *[0] * (GRAMS_A_TOKEN - len(hashes)), form, case)


def spell(tokens: Tokens, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each token's n-gram hashes, its shapes, and a number shared by tokens of one word.

    `lines` numbers the line of each segment.
    """
    index: dict[str, int] = {}
    spellings = np.array([index.setdefault(word, len(index)) for word in tokens.words], np.int64)
    described = np.array([_describe(word) for word in index], np.int32)
    described = described.reshape(-1, GRAMS_A_TOKEN + 2)[spellings]
    grams = described[:, :GRAMS_A_TOKEN]
    singles = grams[:, 0].astype(np.int64)
    pairs = _joined(singles, 1)
    phrases = _joined(pairs, 2)
    # One Chinese character is too little to be a word, so it takes in its neighbours.
    alone = (described[:, GRAMS_A_TOKEN] == UNCASED) & (grams[:, 1] == 0)
    grams[alone, 1], grams[alone, 2] = pairs[alone], _joined(np.roll(pairs, 1), 0)[alone]
    in_context = np.where(alone, _joined(np.roll(pairs, 1), 1), singles)
    words = np.unique(in_context, return_inverse=True)[1]
    gaps = np.full(len(tokens) + 1, 4)
    gaps[1:-1] = np.select(
        [
            np.diff(lines[tokens.segments]) > 0,
            np.diff(tokens.segments) > 0,
            tokens.starts[1:] > tokens.stops[:-1],
        ],
        [3, 2, 1],
    )
    # A name that the document repeats shows its ends where the repeats of its phrases fall off.
    once, two, four = map(_repeats, (singles, pairs, phrases))
    repeats = [once, two, np.roll(two, 1), four, np.roll(four, 3)]
    shapes = np.column_stack(
        [described[:, GRAMS_A_TOKEN:], gaps[:-1], gaps[1:], _number_standing(tokens), *repeats]
    )
    return grams, shapes.astype(np.uint8), words


def _joined(hashes: np.ndarray, distance: int) -> np.ndarray:
    """A hash of each item with the one at that distance after it. It is never 0."""
    return (hashes * 1_000_003 + np.roll(hashes, -distance)) % (2**31 - 1) + 1


def _repeats(hashes: np.ndarray) -> np.ndarray:
    _, numbers, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return np.minimum(np.log2(counts[numbers]) * 1.5, 8)


def size_of(number: re.Match[str]) -> float:
    return float(f"{number[1].replace(',', '').replace('.', '')}.{number[2] or 0}")


def _number_standing(tokens: Tokens) -> np.ndarray:
    """For numbers with a separator: their rank by size in the document, and how often they occur.

    A network that reads digits one run at a time cannot work out either.
    """
    matches = GROUPED_NUMBER.finditer(tokens.text)
    numbers = [(match, size_of(match)) for match in matches if not match[0].isdigit()]
    counts = Counter(size for _, size in numbers)
    ranks = {size: rank for rank, size in enumerate(sorted(counts, reverse=True), 1)}
    standing = np.zeros((len(tokens), 2), np.int64)
    for match, size in numbers:
        first, stop = np.searchsorted(tokens.starts, match.span())
        standing[first:stop] = min(ranks[size], 6), min(counts[size], 5)
    return standing
