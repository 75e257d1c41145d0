"""Learning where to cut, from packets that are made of whole training documents.

Every gap is judged as a new one would be: by a model of first and last pages that has not seen its
documents.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docgraph.document import Document
from docgraph.features.pages.ends import Ends
from docgraph.features.pages.fillers import is_blank, is_separator, is_wordless
from docgraph.features.pages.profile import TERM_COLUMNS, Profile
from docgraph.inference.calibration import Evidence, Promise, Rated, Regression
from docgraph.inference.classifier import Classifier
from docgraph.inference.cuts import Cutter, Gap, cut_evidence, least_confidence, runs
from docgraph.inference.model import Reading
from docgraph.nn.ridge import gram_of, ridge
from docgraph.training.cut_prior import PRIOR

_FOLDS = 5
# A long document gives only its first pages and its last.
_OPENING, _CLOSING = 8, 4
_MOST_PAGES, _ENOUGH_SINGLES = 2000, 200
_LEAST_LONG_DOCUMENTS = 4
_PENALTY = 0.3
_RARE = 0.02
# The documents that each is put in front of, beside the one most like it.
_PARTNERS = 3
# Cuts weigh at most this many times as much as the gaps inside documents.
_MOST_IMBALANCE = 3
# Of a gap, against the prior.
_IMPORTANCE = 5.0


class Whole(NamedTuple):
    """A training document."""

    pages: list[Profile]
    # Each pair of its pages that follow each other
    gaps: list[tuple[Profile, Profile]]
    fold: int
    opens_wordless: bool


class Example(NamedTuple):
    evidence: Evidence
    is_cut: bool
    fold: int


def fold_of(document: Document, folds: int) -> int:
    """A document's key is a hash of its content, so copies of a file share a fold."""
    return zlib.crc32(document.key.encode()) % folds


def learn_to_cut(
    model: Classifier, readings: Sequence[Reading], precision: float
) -> tuple[Cutter, dict[str, float]]:
    """Also its figures on packets of held-out documents."""
    documents = _sample(model, readings)
    examples, packets, ends_without = [], [], _ends_solver(documents)
    for fold in sorted({each.fold for each in documents}):
        own = [each for each in documents if each.fold == fold]
        ends = ends_without(fold)
        packets.append(packet := _packet(own, ends))
        examples += packet + _other_cuts(own, ends)
    rated, wanted, right_gaps = list[Rated](), 0, list[bool]()
    for packet in filter(None, packets):
        regression = _fitted([each for each in examples if each.fold != packet[0].fold])
        gaps = [Gap(n, regression.confidence(each.evidence)) for n, each in enumerate(packet, 2)]
        truth = [Gap(n, each.is_cut) for n, each in enumerate(packet, 2)]
        spans = {(first, last) for first, last, _ in runs(truth, len(packet) + 1)}
        found = runs(gaps, len(packet) + 1)
        rated += [Rated(least_confidence(own), (a, b) in spans) for a, b, own in found]
        right_gaps += [ours.is_cut == each.is_cut for ours, each in zip(gaps, packet, strict=True)]
        wanted += len(spans)
    wordless = sum(each.opens_wordless for each in documents) > _RARE * len(documents)
    promise = Promise.kept_by(precision, rated)
    cutter = Cutter(_fitted(examples), ends_without(None), promise, wordless)
    # With no document of two pages, to cut everywhere is always right.
    if not (rated and any(each.gaps for each in documents)):
        return cutter, {}
    f1 = 2 * sum(each.right for each in rated) / (len(rated) + wanted)
    return cutter, {"cut_accuracy": float(np.mean(right_gaps)), "cut_f1": f1}


def _sample(model: Classifier, readings: Sequence[Reading]) -> list[Whole]:
    """In an order by chance, and with no copies."""
    long = sum(len(reading.document.pages) > 1 for reading in readings)
    documents, seen, pages = list[Whole](), set(), 0
    singles_left = max(_ENOUGH_SINGLES, _MOST_IMBALANCE * long)
    for index in Random(0).sample(range(len(readings)), len(readings)):
        document = (reading := readings[index]).document
        if document.key in seen or (len(document.pages) == 1 and not singles_left):
            continue
        seen.add(document.key)
        singles_left -= len(document.pages) == 1
        if whole := _whole(model, reading):
            if (pages := pages + len(whole.pages)) > _MOST_PAGES:
                break
            documents.append(whole)
    return documents


def _whole(model: Classifier, reading: Reading) -> Whole | None:
    pages, images = reading.document.pages, model.features.whole_pages(model.images(reading))
    content = [n for n, page in enumerate(pages) if not (is_blank(page) or is_separator(page))]
    kept = {
        place: Profile.of(pages[index], images[index] if images else None)
        for place, index in enumerate(content)
        if not _OPENING <= place < len(content) - _CLOSING
    }
    gaps = [(kept[one], kept[other]) for one, other in pairwise(kept) if other == one + 1]
    if not kept:
        return None
    fold = fold_of(reading.document, _FOLDS)
    return Whole(list(kept.values()), gaps, fold, is_wordless(pages[content[0]]))


def _ends_solver(documents: Sequence[Whole]) -> Callable[[int | None], Ends | None]:
    """It gives the model of first and last pages, solved without one fold or with all."""
    if sum(bool(each.gaps) for each in documents) < _LEAST_LONG_DOCUMENTS:
        return lambda fold: None
    owned = [(each, page) for each in documents for page in each.pages]
    pages = [page for _, page in owned]
    images = [page.image for page in pages if page.image is not None and page.image.any()]
    mean = spread = np.zeros(0, np.float32)
    if images:
        mean, spread = np.mean(images, 0), np.std(images, 0)
        spread = spread.clip(min=0.1 * spread.mean() or 1)
    look = Ends(mean, spread, np.zeros(0), np.zeros(0)).look
    rows = [sparse.hstack([_terms(pages), np.stack(list(map(look, pages)))], "csr", float)]
    is_end = np.array([(page is each.pages[0], page is each.pages[-1]) for each, page in owned])
    gram = gram_of(rows)

    def solve(fold: int | None) -> Ends | None:
        if not (used := np.array([each.fold != fold for each, _ in owned], float)).any():
            return None
        solution = ridge(rows, 2.0 * is_end - 1, used, _PENALTY, gram)
        return Ends(mean, spread, *(np.ascontiguousarray(each, np.float32) for each in solution))

    return solve


def _terms(pages: Sequence[Profile]) -> sparse.csr_array:
    weights = np.concatenate([page.weights for page in pages])
    columns = np.concatenate([page.columns for page in pages])
    starts = np.cumsum([0, *(len(page.columns) for page in pages)])
    return sparse.csr_array((weights, columns, starts), shape=(len(pages), TERM_COLUMNS))


def _example(before: Profile, after: Profile, ends: Ends | None, cut: bool, fold: int) -> Example:
    return Example(cut_evidence(before, after, ends), cut, fold)


def _packet(documents: Sequence[Whole], ends: Ends | None) -> list[Example]:
    """The gaps of the documents in a row."""
    gaps = []
    for place, each in enumerate(documents):
        if place:
            last = documents[place - 1].pages[-1]
            gaps.append(_example(last, each.pages[0], ends, True, each.fold))
        gaps += [_example(*pair, ends, False, each.fold) for pair in each.gaps]
    return gaps


def _other_cuts(documents: Sequence[Whole], ends: Ends | None) -> list[Example]:
    """Each document in front of some more, and of the one whose first page is most like its own."""
    firsts = _terms([each.pages[0] for each in documents])
    alike = (firsts @ firsts.T).toarray() - 2 * np.eye(len(documents))
    return [
        _example(each.pages[-1], documents[other].pages[0], ends, True, each.fold)
        for place, each in enumerate(documents)
        for other in [
            alike[place].argmax(),
            *((place + step) % len(documents) for step in range(2, _PARTNERS + 1)),
        ]
        if other != place
    ]


def _fitted(examples: Sequence[Example]) -> Regression:
    cuts = np.array([each.is_cut for each in examples], bool)
    documents, inside = cuts.sum() / (_PARTNERS + 1), int((~cuts).sum())
    # Where few documents have a second page, their share is all that can be learned.
    odds = float(np.clip(math.log((documents + 5) / (inside + 5)), 0, 1))
    start = Regression(weights=PRIOR | {"constant": PRIOR["constant"] + odds})
    if not (documents and inside):
        return start
    weight = min(documents, _MOST_IMBALANCE * inside) / cuts.sum()
    evidence = [each.evidence for each in examples]
    return start.fitted(evidence, cuts.tolist(), _IMPORTANCE * np.where(cuts, weight, 1))
