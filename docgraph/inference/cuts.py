"""Finding the documents in a file that holds several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy

from docgraph.document import Page
from docgraph.features.pages.ends import Ends
from docgraph.features.pages.fillers import is_blank, is_separator, is_wordless
from docgraph.features.pages.gaps import gap_evidence
from docgraph.features.pages.profile import Profile
from docgraph.inference.calibration import Evidence, Promise, Regression
from docgraph.inference.model import Manifest
from docgraph.inference.reasons import shortfall
from docgraph.records import Classification, Reason

ENDS = "page_ends.safetensors"


class Part(NamedTuple):
    """One document of a file. Pages count from the file's first, which is 1."""

    first: int
    last: int
    # That of the least sure gap at its ends or inside it
    confidence: float
    # Whether such a gap is doubtful. The record then has a reason with the code `cut`.
    review: bool
    record: Classification


class Gap(NamedTuple):
    """The place before a page, and the chance that a new document starts there."""

    page: int
    chance: float

    @property
    def is_cut(self) -> bool:
        return self.chance > 0.5

    @property
    def confidence(self) -> float:
        return round(max(self.chance, 1 - self.chance), 4)


class Piece(NamedTuple):
    """A Part before it has a class."""

    first: int
    last: int
    # Its pages without blank ones and separators, unless it has no others
    content: list[int]
    confidence: float
    reasons: list[Reason]


def runs(gaps: Sequence[Gap], pages: int) -> Iterator[tuple[int, int, Sequence[Gap]]]:
    """Each document's first and last page, with the gaps at its ends and inside it."""
    first, start = 1, 0
    for place, gap in enumerate(gaps):
        if gap.is_cut:
            yield first, gap.page - 1, gaps[start : place + 1]
            first, start = gap.page, place
    yield first, pages, gaps[start:]


def cut_evidence(before: Profile, after: Profile, ends: Ends | None) -> Evidence:
    return gap_evidence(before, after) | (ends.evidence(before, after) if ends else {})


def least_confidence(gaps: Sequence[Gap]) -> float:
    return min((gap.confidence for gap in gaps), default=1.0)


@dataclass(frozen=True)
class Cutter:
    regression: Regression
    # None where too few training documents have a second page.
    ends: Ends | None
    promise: Promise
    # Whether training documents begin with pages that have no text, as photographs do.
    opens_wordless: bool

    def pieces(self, pages: Sequence[Page], images: Sequence[np.ndarray]) -> list[Piece]:
        """`images` has each whole page's features, or is empty.

        Blank pages and separators go with the document before them, or else with the first.
        """
        separators = {number for number, page in enumerate(pages, 1) if is_separator(page)}
        marked = [
            number
            for number, page in enumerate(pages, 1)
            if number not in separators and not is_blank(page)
        ]
        content = [n for n in marked if self.opens_wordless or not is_wordless(pages[n - 1])]
        profiles = (Profile.of(pages[n - 1], images[n - 1] if images else None) for n in content)
        gaps = [
            Gap(page, self.chance(*pair) if separators.isdisjoint(range(last, page)) else 1)
            for (last, page), pair in zip(pairwise(content), pairwise(profiles), strict=True)
        ]
        pieces, wanted, mute = [], set(content), set(marked).difference(content)
        for first, last, own in runs(gaps, len(pages)):
            numbers = range(first, last + 1)
            kept = [number for number in numbers if number in wanted] or list(numbers)
            strays = [_stray(number) for number in numbers if number in mute and content]
            reasons = self._reasons(own) + strays
            pieces.append(Piece(first, last, kept, least_confidence(own), reasons))
        return pieces

    def chance(self, before: Profile, after: Profile) -> float:
        chance = self.regression.confidence(cut_evidence(before, after, self.ends))
        # Only a separator sheet is certain.
        return min(max(chance, 0.0001), 0.9999)

    def _reasons(self, gaps: Sequence[Gap]) -> list[Reason]:
        doubtful = [
            gap for gap in gaps if gap.confidence < 1 and self.promise.needs_review(gap.confidence)
        ]
        if doubtful and self.promise.threshold is None:
            doubtful = [min(doubtful, key=lambda gap: gap.confidence)]
        return [Reason(code="cut", page=gap.page, message=self._doubt(gap)) for gap in doubtful]

    def _doubt(self, gap: Gap) -> str:
        claim = "starts a new document" if gap.is_cut else "goes on from the page before"
        return shortfall(f"That page {gap.page} {claim}", gap.confidence, self.promise)

    def manifest(self) -> Manifest:
        return {
            "regression": self.regression.model_dump(),
            "ends": self.ends is not None,
            "promise": self.promise.model_dump(),
            "opens_wordless": self.opens_wordless,
        }

    def save(self, folder: Path) -> None:
        if self.ends:
            safetensors.numpy.save_file(self.ends._asdict(), folder / ENDS)

    @classmethod
    def load(cls, folder: Path, manifest: Manifest) -> Self | None:
        if not (own := manifest["cuts"]):
            return None
        ends = Ends(**safetensors.numpy.load_file(folder / ENDS)) if own["ends"] else None
        regression, promise = Regression(**own["regression"]), Promise(**own["promise"])
        return cls(regression, ends, promise, own["opens_wordless"])


def _stray(page: int) -> Reason:
    message = f"Page {page} has marks but no text, and may not belong to this document."
    return Reason(code="cut", page=page, message=message)
