"""Telling a document of another kind by its words. A confidence holds only for the trained kind."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from docgraph.document import Document
from docgraph.features.terms import hashed, terms

_COMMONEST = 1500
# A document is unfamiliar well below this share of the training documents.
_QUANTILE, _MARGIN = 0.01, 0.85
# The opening of a long document tells its kind.
_PAGES = 20


def vocabulary(document: Document) -> set[int]:
    text = " ".join(part.text for page in document.pages[:_PAGES] for part in page.segments)
    return set(map(hashed, set(terms(text))))


class Familiarity(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # By a word's hash, the share of the training documents that have it.
    shares: dict[int, float] = {}
    least: float = 0.0

    @classmethod
    def of(cls, documents: Sequence[set[int]], others: Sequence[set[int]] = ()) -> Self:
        """`others` are documents that must count as familiar too, such as second readings."""
        holders = Counter(word for words in documents for word in sorted(words))
        common = {word: n for word, n in holders.most_common(_COMMONEST) if n > 1}
        if not common:
            return cls()
        learned = cls(shares={word: round(n / len(documents), 3) for word, n in common.items()})
        # Each document is measured as a new one would be: without its own part in the counts.
        without_one = cls(
            shares={word: (n - 1) / (len(documents) - 1) for word, n in common.items()}
        )
        lows = [
            float(np.quantile([measure.likeness(words) for words in some], _QUANTILE))
            for measure, some in ((without_one, documents), (learned, others))
            if some
        ]
        # A few documents say little about how far the next may stray.
        least = min(lows) * (_MARGIN - 1 / len(documents))
        return cls(shares=learned.shares, least=round(least, 4))

    def admitting(self, documents: Iterable[set[int]]) -> Self:
        """One to which these are familiar too."""
        lows = (round(_MARGIN * self.likeness(words), 4) for words in documents)
        return self.model_copy(update={"least": min([self.least, *lows])})

    def likeness(self, words: Collection[int]) -> float:
        """In proportion to the cosine between the words and the average training document's."""
        return sum(self.shares.get(word, 0) for word in words) / math.sqrt(len(words) or 1)

    def knows(self, document: Document) -> bool:
        return not self.least or self.likeness(vocabulary(document)) >= self.least
