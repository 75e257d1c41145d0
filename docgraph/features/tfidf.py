"""TF-IDF of a document, in several views of its text that count equally however long each is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import regex
import safetensors.numpy

from docgraph.errors import ConfigError
from docgraph.features.terms import CommonTerms, hashed, terms

GRAM = 4
END_WORDS = 30
SHORT_LINE = 4
# What each view adds to the vector's squared length.
LINE_SHARES = {"leads": 0.15, "captions": 0.08}
SHARES = {
    **{"words": 0.2, "pairs": 0.2, "grams": 0.2, "shapes": 0.25, "opening": 0.1, "closing": 0.05},
    **LINE_SHARES,
}
_SHAPE = regex.compile(r"(?P<Aa>\p{Lu}\p{Ll}+)|(?P<A>\p{Lu}+)|(?P<a>\p{L}+)|(?P<d>\d+)")


@dataclass(frozen=True)
class TfidfSettings:
    """Weighted counts over the whole document.

    Args:
        vocabulary: The most frequent features to keep, in each view of the text.
        lines: Also count the words that open lines, and those of short lines.
    """

    vocabulary: int = 15000
    lines: bool = True

    def __post_init__(self) -> None:
        if self.vocabulary < 1:
            raise ConfigError("model.tfidf.vocabulary must be at least 1.")


@lru_cache(maxsize=1 << 15)
def _grams(word: str) -> list[str]:
    """Character n-grams survive an OCR error that spoils the word."""
    marked = f"<{word}>"
    return [marked[i : i + GRAM] for i in range(len(marked) - GRAM + 1)]


@lru_cache(maxsize=1 << 15)
def _shape(word: str) -> str:
    return _SHAPE.sub(lambda match: match.lastgroup or "", word)


def line_shapes(line: str) -> list[str]:
    """`Date: 3/4/98` has the shapes `Aa:` and `d/d/d`, which mark a form whatever its subject."""
    shapes = ["^", *map(_shape, line.split()), "$"]
    return [*shapes, *map(" ".join, pairwise(shapes)), f"length {min(len(line) // 8, 15)}"]


def _lead(line: str) -> str:
    """`To:` at the start of a line marks a memo, as `to` does not."""
    first = line.split(maxsplit=1)[0]
    return "".join(terms(first)[:1]) + ":" * (":" in line[: len(first) + 2])


def _views(texts: Sequence[str]) -> Iterator[tuple[int, str, Iterable[str]]]:
    """The features of a document's texts, with the index of the text and the name of the view."""
    words: list[str] = []
    for index, text in enumerate(texts):
        own, start = terms(text), len(words)
        words += own
        lines = list(filter(None, map(str.strip, text.splitlines())))
        short = " ".join(line for line in lines if len(line.split()) <= SHORT_LINE)
        yield index, "words", own
        yield index, "pairs", map(" ".join, pairwise(words[max(start - 1, 0) :]))
        yield index, "grams", (gram for word in own for gram in _grams(word))
        yield index, "shapes", (shape for line in lines for shape in line_shapes(line))
        yield index, "opening", words[start:END_WORDS]
        yield index, "leads", map(_lead, lines)
        yield index, "captions", terms(short)
    yield max(len(texts) - 1, 0), "closing", words[-END_WORDS:]


class Tfidf:
    def __init__(self, features: np.ndarray, rarity: np.ndarray) -> None:
        """A column a feature: its hash, and its inverse document frequency."""
        self.features, self.rarity = features, rarity
        self._columns = {feature: column for column, feature in enumerate(features.tolist())}

    def __len__(self) -> int:
        return len(self.rarity)

    @classmethod
    def of(cls, rarity: dict[str, dict[str, float]]) -> Self:
        """From the inverse document frequency of each feature of each view."""
        features = [_name(view, feature) for view, each in rarity.items() for feature in each]
        weights = [weight for each in rarity.values() for weight in each.values()]
        return cls(np.array(features, np.int64), np.array(weights, np.float32))

    @classmethod
    def train(cls, settings: TfidfSettings, texts: Sequence[str]) -> Self:
        views = [view for view in SHARES if settings.lines or view not in LINE_SHARES]
        holders = {view: CommonTerms() for view in views}
        for text in texts:
            for _, view, found in _views([text]):
                if view in holders:
                    holders[view].add(dict.fromkeys(found).keys(), settings.vocabulary)
        return cls.of(
            {
                view: {
                    feature: round(1 + float(np.log(len(texts) / count)), 3)
                    for feature, count in counts.most_common(settings.vocabulary)
                    if count > 1
                }
                for view, counts in holders.items()
            }
        )

    def extended(self, other: "Tfidf") -> "Tfidf":
        """Its own columns, and after them those that only the other has."""
        new = ~np.isin(other.features, self.features)
        return Tfidf(
            np.append(self.features, other.features[new]), np.append(self.rarity, other.rarity[new])
        )

    def vector(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns that are not zero, their values, and the text that each first occurs in."""
        counts = {view: Counter[str]() for view in SHARES}
        firsts: dict[str, list[int]] = {view: [] for view in SHARES}
        for index, view, found in _views(texts):
            counts[view].update(found)
            firsts[view] += [index] * (len(counts[view]) - len(firsts[view]))
        columns, values, places = [], [], []
        for view, own in counts.items():
            every = np.array([self._columns.get(_name(view, each), -1) for each in own], np.int32)
            columns.append(every[known := every >= 0])
            places.append(np.array(firsts[view], np.int32)[known])
            weighted = (1 + np.log(list(own.values())))[known] * self.rarity[columns[-1]]
            values.append(weighted * SHARES[view] ** 0.5 / (np.linalg.norm(weighted) or 1))
        joined = np.concatenate(values, dtype=np.float32)
        return np.concatenate(columns), joined, np.concatenate(places)

    def save(self, folder: Path) -> None:
        arrays = {"features": self.features, "rarity": self.rarity}
        safetensors.numpy.save_file(arrays, folder / "tfidf.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**safetensors.numpy.load_file(folder / "tfidf.safetensors"))


def _name(view: str, feature: str) -> int:
    return hashed(f"{view} {feature}")
