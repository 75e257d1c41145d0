"""TF-IDF of a document, in several views of its text that count equally however long each is."""

from collections import Counter
from collections.abc import Sequence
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
# Each view's share of the vector's squared length.
SHARES = {"words": 0.2, "pairs": 0.2, "grams": 0.2, "shapes": 0.25, "opening": 0.1, "closing": 0.05}
_SHAPE = regex.compile(r"(?P<Aa>\p{Lu}\p{Ll}+)|(?P<A>\p{Lu}+)|(?P<a>\p{L}+)|(?P<d>\d+)")


@dataclass(frozen=True)
class TfidfSettings:
    """Weighted counts over the whole document.

    Args:
        vocabulary: The most frequent features to keep, in each of the six views.
    """

    vocabulary: int = 15000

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


def _views(text: str) -> dict[str, Counter[str]]:
    words = terms(text)
    lines = filter(None, map(str.strip, text.splitlines()))
    return {
        "words": Counter(words),
        "pairs": Counter(map(" ".join, pairwise(words))),
        "grams": Counter(gram for word in words for gram in _grams(word)),
        "shapes": Counter(shape for line in lines for shape in line_shapes(line)),
        "opening": Counter(words[:END_WORDS]),
        "closing": Counter(words[-END_WORDS:]),
    }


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
        holders = {view: CommonTerms() for view in SHARES}
        for text in texts:
            for view, counts in _views(text).items():
                holders[view].add(counts.keys(), settings.vocabulary)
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

    def vector(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The columns that are not zero, and their values."""
        columns, values = [], []
        for view, counts in _views(text).items():
            present = {
                column: count
                for feature, count in counts.items()
                if (column := self._columns.get(_name(view, feature))) is not None
            }
            columns.append(np.array(list(present), np.int32))
            weighted = (1 + np.log(list(present.values()))) * self.rarity[columns[-1]]
            values.append(weighted * SHARES[view] ** 0.5 / (np.linalg.norm(weighted) or 1))
        return np.concatenate(columns), np.concatenate(values, dtype=np.float32)

    def save(self, folder: Path) -> None:
        arrays = {"features": self.features, "rarity": self.rarity}
        safetensors.numpy.save_file(arrays, folder / "tfidf.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**safetensors.numpy.load_file(folder / "tfidf.safetensors"))


def _name(view: str, feature: str) -> int:
    return hashed(f"{view} {feature}")
