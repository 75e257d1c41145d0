"""Turning a network's evidence into the chance of being right, and deciding what needs review."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

# What a fit promises by default, of predictions and of whole records that need no review.
PRECISION, DOCUMENT_PRECISION = 0.98, 0.9
# Past this, more log odds say nothing more: an overfitted network reaches any size.
SOFT_LIMIT = 8.0
# However good the others are, a prediction needs review if it errs this many times as often as
# the precision allows, or half the time.
MOST_EXCESS = 5
# How sure held-out predictions must make us that a threshold keeps its precision.
CERTAINTY = 0.8
# No record passes with a value, a row or an absence that is less sure than this.
LEAST_IN_RECORD = 0.9
# Evidence that fewer predictions have gets no weight, and so is not stored.
LEAST_ROWS = 3
# So many predictions of one kind show that a promise for all holds for that kind too.
_LEAST_OF_A_KIND = 30

# By name, so that a stored model gives no weight to evidence that was added after it.
Evidence = Mapping[str, float]


def squash(log_odds: float) -> float:
    return SOFT_LIMIT * math.asinh(log_odds / SOFT_LIMIT)


class Verdict(NamedTuple):
    """One value, absence or label: what its confidence rests on, and whether it was right."""

    evidence: Evidence
    right: bool
    # Whether a value stands where its label was found, however it is spelled. None if unknown.
    in_place: bool | None = None
    # Whether it comes from a second reading of a document.
    repeated: bool = False


class Rated(NamedTuple):
    confidence: float
    right: bool
    repeated: bool = False


class Regression(BaseModel):
    """A logistic regression from evidence to "was right", fitted on held-out predictions."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    weights: dict[str, float]

    def confidence(self, evidence: Evidence) -> float:
        odds = sum(self.weights.get(name, 0) * value for name, value in evidence.items())
        return round((1 + math.tanh(odds / 2)) / 2, 4)

    def fitted(
        self,
        evidence: Sequence[Evidence],
        right: Sequence[bool],
        importance: np.ndarray | float = 1,
    ) -> Self:
        """Fit to judged predictions. Where they are few, the present weights act as a prior."""
        from scipy.optimize import minimize
        from scipy.special import expit

        counts = Counter(name for row in evidence for name in row)
        names = sorted({*self.weights, *(name for name, n in counts.items() if n >= LEAST_ROWS)})
        prior = np.array([self.weights.get(name, 0) for name in names], float)
        rows = np.reshape(
            [[row.get(name, 0) for name in names] for row in evidence], (-1, len(names))
        )
        outcomes = np.array(right, float)

        def penalised_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds, moved = rows @ weights, weights - prior
            loss = (importance * (np.logaddexp(0, odds) - outcomes * odds)).sum() + moved @ moved
            return loss, rows.T @ (importance * (expit(odds) - outcomes)) + 2 * moved

        weights = minimize(penalised_loss, prior, jac=True, method="L-BFGS-B").x.tolist()
        return self.model_copy(update={"weights": dict(zip(names, weights, strict=True))})


class Promise(BaseModel):
    """`threshold` is the least confidence that needs no review, or None if everything does."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    precision: float | None = None
    threshold: float | None = None

    @classmethod
    def kept_by(cls, precision: float, predictions: Sequence[Rated]) -> Self:
        # Each way of reading must keep the promise by itself: clean words would hide OCR's errors.
        needed = [
            _threshold([each for each in predictions if each.repeated == way], precision)
            for way in {each.repeated for each in predictions}
        ]
        least = None if None in needed else max(filter(None, needed), default=None)
        return cls(precision=precision, threshold=least)

    def also_kept_by(self, some: Sequence[Rated]) -> Self | None:
        """A stricter promise, if these of its predictions fall short of it or are too few."""
        if self.threshold is None or self.precision is None:
            return None
        ranked = sorted((each for each in some if each.confidence >= self.threshold), reverse=True)
        counts = np.arange(1, len(ranked) + 1)
        kept = np.cumsum([each.right for each in ranked]) >= self.precision * counts
        if not (kept := kept & (counts >= _LEAST_OF_A_KIND)).any():
            return self.model_copy(update={"threshold": None})
        least = ranked[np.flatnonzero(kept)[-1]].confidence
        return None if kept[-1] else self.model_copy(update={"threshold": least})

    def needs_review(self, confidence: float) -> bool:
        return self.threshold is None or confidence < self.threshold


def _threshold(predictions: Sequence[Rated], precision: float) -> float | None:
    """The lowest confidence above which the Clopper-Pearson bound keeps `precision`."""
    from scipy.special import betaincinv

    ranked = sorted(predictions, reverse=True)
    confidences = np.array([each.confidence for each in ranked])
    right = np.cumsum([each.right for each in ranked])
    wrong = np.arange(1, len(ranked) + 1) - right
    last_of_tie = np.diff(confidences, append=-1) < 0
    kept = last_of_tie & (betaincinv(right, wrong + 1, 1 - CERTAINTY) >= precision)
    least = round(max(1 - MOST_EXCESS * (1 - precision), 0.5), 4)
    return max(float(confidences[kept][-1]), least) if kept.any() else None
