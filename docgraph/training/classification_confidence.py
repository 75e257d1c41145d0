"""Teaching a trained classifier when to ask for review."""

from collections.abc import Sequence

import numpy as np

from docgraph.inference.calibration import Promise, Rated, Regression
from docgraph.inference.classifier import PRIOR, Classifier, Opinion
from docgraph.inference.familiarity import Familiarity, vocabulary
from docgraph.reading.ocr.base import WHOLLY_OTHER_SCRIPT
from docgraph.storage.shelf import spread
from docgraph.training.batches import Item

# For a linear readout's scores. A page of no known class may be far nearer to one than to the
# others, which gives it good odds, and yet not be near.
BY_HEIGHT = Regression(weights={"height": 1.2, "constant": 0})
# Support is too little well below that of this share of the labels that were right.
_QUANTILE, _MARGIN, _LEAST_TRIALS = 0.02, 0.9, 10


def learn_familiarity(model: Classifier, items: Sequence[Item]) -> None:
    model.often_illegible = []
    for name in model.classes:
        own = spread([each for each in items if each.example.label == name])
        words, doubted = [], 0
        for document in (each.reading.document for each in own):
            words.append(vocabulary(document))
            doubted += any(page.doubt not in (None, WHOLLY_OTHER_SCRIPT) for page in document.pages)
        model.familiarity[name] = Familiarity.of(words)
        if doubted >= max(len(own) / 10, 2):
            model.often_illegible.append(name)


def learn_confidence(
    model: Classifier,
    prior: Regression,
    held_out: Sequence[tuple[Item, Opinion]],
    precision: float,
) -> None:
    """It rests on the evidence that `prior` gives weight to."""
    if len(model.classes) == 1:
        model.calibration, model.promise = PRIOR, Promise(precision=precision, threshold=0.5)
        return
    right = [model.classes[opinion.best] == item.example.label for item, opinion in held_out]
    evidence = [{name: each.evidence[name] for name in prior.weights} for _, each in held_out]
    model.calibration = prior.fitted(evidence, right)
    confidences = map(model.calibration.confidence, evidence)
    model.promise = Promise.kept_by(precision, list(map(Rated, confidences, right)))
    heights = [opinion.height for (_, opinion), good in zip(held_out, right, strict=True) if good]
    if len(heights) >= _LEAST_TRIALS and (low := float(np.quantile(heights, _QUANTILE))) > 0:
        # A few documents say little about how low the next may fall.
        model.least_support = round(low * (_MARGIN - 1 / len(heights)), 3)
