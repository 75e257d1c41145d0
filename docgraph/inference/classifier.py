"""A model that sorts documents into classes."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docgraph.features.regions import RegionFeatures, Vocabularies
from docgraph.inference.calibration import Evidence, Promise, Regression, squash
from docgraph.inference.familiarity import Familiarity
from docgraph.inference.model import Manifest, Model, Reading
from docgraph.inference.reasons import document_reasons, shortfall
from docgraph.reading.reader import Reader
from docgraph.records import Classification, Reason

PRIOR = Regression(weights={"odds": 1})


class Opinion(NamedTuple):
    """One document's class scores: those that choose its label, and those behind its confidence."""

    scores: np.ndarray
    support: np.ndarray

    @property
    def best(self) -> int:
        return int(self.scores.argmax())

    @property
    def evidence(self) -> Evidence:
        """The log odds of the label against the other classes together."""
        others = np.logaddexp.reduce(np.delete(self.support, self.best))
        return {"odds": squash(float(self.support[self.best] - others)), "constant": 1}

    @property
    def other_shares(self) -> list[float]:
        """How the other classes share the chance that the label is wrong."""
        others = np.where(np.arange(len(self.scores)) == self.best, -np.inf, self.scores)
        return np.exp(others - np.logaddexp.reduce(others)).tolist()


class Classifier(Model):
    task = "classification"
    features: RegionFeatures

    def __init__(
        self,
        reader: Reader,
        features: RegionFeatures,
        classes: Sequence[str],
        vocabularies: Vocabularies,
    ) -> None:
        self.reader, self.features = reader, features
        self.classes, self.vocabularies = list(classes), vocabularies
        self.calibration, self.promise = PRIOR, Promise()
        self.familiarity = dict.fromkeys(self.classes, Familiarity())
        # Classes such as handwriting, whose confidence was measured on pages that read badly.
        self.often_illegible: list[str] = []

    @property
    def promises(self) -> dict[str, Promise]:
        return {"labels": self.promise}

    def predict(self, reading: Reading) -> Classification:
        return self.record(reading, self.opinion(reading))

    @abstractmethod
    def opinion(self, reading: Reading) -> Opinion: ...

    def record(self, reading: Reading, opinion: Opinion) -> Classification:
        others, best = opinion.other_shares, opinion.best
        confidence = self.calibration.confidence(opinion.evidence)
        label = self.classes[best]
        reasons = document_reasons(reading.document, self.familiarity[label])
        if label in self.often_illegible:
            reasons = [reason for reason in reasons if reason.code != "illegible"]
        if self.promise.needs_review(confidence):
            message = shortfall(f"The class {label}", confidence, self.promise)
            reasons.append(Reason(code="doubtful", message=message))
        # No other class may pass the label.
        confidence = max(confidence, round(max(others) / (1 + max(others)) + 1e-4, 4))
        chances = [round(chance * (1 - confidence), 4) for chance in others]
        chances[best] = confidence
        return Classification(
            file=reading.source.name,
            pages=len(reading.document.pages),
            label=label,
            confidence=confidence,
            review=bool(reasons),
            reasons=reasons,
            scores=dict(sorted(zip(self.classes, chances, strict=True), key=lambda pair: -pair[1])),
        )

    def manifest(self) -> Manifest:
        return {
            "classes": self.classes,
            "calibration": self.calibration.model_dump(),
            "often_illegible": self.often_illegible,
            "promise": self.promise.model_dump(),
            "familiarity": {name: each.model_dump() for name, each in self.familiarity.items()},
        }

    def restore(self, manifest: Manifest) -> None:
        self.calibration = Regression(**manifest["calibration"])
        self.promise = Promise(**manifest["promise"])
        self.often_illegible = manifest["often_illegible"]
        for name, each in manifest["familiarity"].items():
            self.familiarity[name] = Familiarity(**each)
