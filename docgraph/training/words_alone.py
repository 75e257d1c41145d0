"""Finding out, before any page is drawn, whether a classifier can do without images.

Drawing and encoding a page costs little beside OCR, but ten times as much as reading a text layer.
"""

import numpy as np
from scipy import sparse

from docgraph.datasets.data_set import DataSet
from docgraph.document import Document
from docgraph.features.regions import text_of
from docgraph.features.tfidf import Tfidf, TfidfSettings
from docgraph.nn.linear_readout import Problem
from docgraph.progress import track
from docgraph.reading.pool import ReadingPool
from docgraph.storage.shelf import Shelf, spread
from docgraph.training.packets import fold_of

_FOLDS = 5
# Fewer cannot show that errors are so rare.
_LEAST_DOCUMENTS, _MOST_ERRORS = 100, 0.01
_MOST_SCANS = 0.05
# Every shard of `prepare` makes the trial, so a start of mostly scans ends it.
_FIRST_SCANS = 4


def words_suffice(data: DataSet, settings: TfidfSettings) -> bool:
    """Whether the documents have text of their own, which sorts held-out ones all but perfectly."""
    examples = spread(data.splits.train)
    if len(examples) < _LEAST_DOCUMENTS:
        return False
    texts, names, folds, scans = data.shelf(len), [], [], 0
    with ReadingPool(data.reader, data.options) as pool:
        results = pool.read(example.source for example in examples)
        shown = track(results, "Trying the words alone", len(examples))
        for example, (_, document) in zip(examples, shown, strict=True):
            if not isinstance(document, Document):
                continue
            scans += 2 * sum(page.origin == "ocr" for page in document.pages) > len(document.pages)
            if scans > min(_MOST_SCANS * len(examples), len(texts) / 2 + _FIRST_SCANS):
                return False
            texts.put(text_of(document))
            names.append(str(example.label))
            folds.append(fold_of(document, _FOLDS))
    return len(set(folds)) > 1 and _error_rate(settings, texts, names, folds) <= _MOST_ERRORS


def _error_rate(
    settings: TfidfSettings, texts: Shelf[str], names: list[str], folds: list[int]
) -> float:
    """The mean of the classes' own, so that a large class does not hide a small one's errors."""
    tfidf = Tfidf.train(settings, texts)
    if not len(tfidf):
        return 1
    columns, values, _ = zip(*(tfidf.vector([text]) for text in texts), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    parts = np.concatenate(values), np.concatenate(columns), starts
    rows = sparse.csr_array(parts, shape=(len(texts), len(tfidf)), dtype=float)
    classes, labels = np.unique(names, return_inverse=True)
    scores = Problem([rows], labels.tolist(), len(classes), None).held_out(folds)
    wrong = [scores[place].argmax() != label for place, label in enumerate(labels)]
    return float(np.mean(np.bincount(labels, wrong) / np.bincount(labels)))
