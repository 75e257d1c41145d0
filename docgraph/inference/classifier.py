"""A model that sorts documents into classes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docgraph.errors import ModelError
from docgraph.features.regions import RegionFeatures, Vocabularies
from docgraph.inference.calibration import SOFT_LIMIT, Evidence, Promise, Regression, squash
from docgraph.inference.cuts import Cutter, Part, Piece
from docgraph.inference.familiarity import Familiarity
from docgraph.inference.model import Manifest, Model, Reading
from docgraph.inference.reasons import document_reasons, shortfall
from docgraph.reading.ocr.base import WHOLLY_OTHER_SCRIPT
from docgraph.reading.reader import Reader
from docgraph.records import Classification, Reason

PRIOR = Regression(weights={"odds": 1, "constant": 0})
_HALF_SUPPORT = 4.0


class Opinion(NamedTuple):
    """One document's class scores: those that choose its label, and those behind its confidence."""

    scores: np.ndarray
    support: np.ndarray

    @property
    def best(self) -> int:
        return int(self.scores.argmax())

    @property
    def height(self) -> float:
        return float(self.support[self.best])

    @property
    def evidence(self) -> Evidence:
        """The log odds of the label against the other classes together, and its own support."""
        if len(self.support) == 1:
            return {"odds": SOFT_LIMIT, "constant": 1}
        others = np.logaddexp.reduce(np.delete(self.support, self.best))
        odds = squash(self.height - float(others))
        return {"odds": odds, "height": squash(self.height - _HALF_SUPPORT), "constant": 1}

    @property
    def other_shares(self) -> list[float]:
        """How the other classes share the chance that the label is wrong."""
        if len(self.scores) == 1:
            return [0.0]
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
        # A label with less support is none that the model knows.
        self.least_support: float | None = None
        self.cutter: Cutter | None = None

    @property
    def promises(self) -> dict[str, Promise]:
        return {"labels": self.promise}

    def predict(self, reading: Reading) -> Classification:
        return self.record(reading, self.opinion(reading))

    def opinion(self, reading: Reading) -> Opinion:
        return self.opinion_with(reading, self.images(reading))

    @abstractmethod
    def images(self, reading: Reading) -> Sequence[np.ndarray]:
        """For each page, the image features of its nodes. Empty if the model sees no images."""

    @abstractmethod
    def opinion_with(self, reading: Reading, images: Sequence[np.ndarray]) -> Opinion: ...

    def require_cutter(self) -> Cutter:
        if self.cutter is None:
            raise ModelError(
                "This classifier was trained by a docgraph that could not split files. "
                "Fit it again on the same documents."
            )
        return self.cutter

    def parts(self, reading: Reading) -> list[Part]:
        """The documents that a file holds, in order."""
        cutter, images = self.require_cutter(), self.images(reading)
        pieces = cutter.pieces(reading.document.pages, self.features.whole_pages(images))
        return [self._part(reading, images, piece) for piece in pieces]

    def _part(self, reading: Reading, images: Sequence[np.ndarray], piece: Piece) -> Part:
        pages = tuple(reading.document.pages[number - 1] for number in piece.content)
        own = replace(reading, document=replace(reading.document, pages=pages, sights={}))
        seen = [images[number - 1] for number in piece.content] if images else []
        record = self.record(own, self.opinion_with(own, seen), piece.content)
        reasons = record.reasons + piece.reasons
        changes = {"pages": piece.last - piece.first + 1, "reasons": reasons}
        record = record.model_copy(update=changes | {"review": bool(reasons)})
        return Part(piece.first, piece.last, piece.confidence, bool(piece.reasons), record)

    def record(
        self, reading: Reading, opinion: Opinion, numbers: Sequence[int] = ()
    ) -> Classification:
        """`numbers` are those of the reading's pages, if they are only some of their file's."""
        others, best = opinion.other_shares, opinion.best
        measured = self.calibration.confidence(opinion.evidence)
        # No other class may pass the label.
        confidence = max(measured, round(max(others) / (1 + max(others)) + 1e-4, 4))
        label = self.classes[best]
        reasons = document_reasons(reading.document, self.familiarity[label], numbers)
        if label in self.often_illegible:
            reasons = [
                reason
                for reason in reasons
                if reason.code != "illegible" or reason.message.endswith(WHOLLY_OTHER_SCRIPT)
            ]
        known = self.least_support is None or opinion.support.max() >= self.least_support
        if not known and all(reason.code != "unfamiliar" for reason in reasons):
            reasons.append(Reason(code="unfamiliar", message="No known class fits the document."))
        if self.promise.needs_review(measured):
            message = shortfall(f"The class {label}", confidence, self.promise)
            reasons.append(Reason(code="doubtful", message=message))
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

    def save_arrays(self, folder: Path) -> None:
        self.vocabularies.save(folder)
        if self.cutter:
            self.cutter.save(folder)

    def manifest(self) -> Manifest:
        return {
            "classes": self.classes,
            "calibration": self.calibration.model_dump(),
            "cuts": self.cutter and self.cutter.manifest(),
            "least_support": self.least_support,
            "often_illegible": self.often_illegible,
            "promise": self.promise.model_dump(),
            "familiarity": {name: each.model_dump() for name, each in self.familiarity.items()},
        }

    def restore(self, manifest: Manifest) -> None:
        self.calibration = Regression(**manifest["calibration"])
        self.promise = Promise(**manifest["promise"])
        self.often_illegible = manifest["often_illegible"]
        self.least_support = manifest["least_support"]
        for name, each in manifest["familiarity"].items():
            self.familiarity[name] = Familiarity(**each)
