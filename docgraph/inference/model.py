"""What a trained model of either task is: the whole way from a read document to its record."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, ClassVar

from docgraph.document import Document
from docgraph.inference.calibration import Promise
from docgraph.reading.files import Source
from docgraph.reading.looks import Look
from docgraph.reading.options import ReadOptions
from docgraph.reading.reader import Reader
from docgraph.records import Record
from docgraph.storage.cache import cache_key

Manifest = dict[str, Any]


@dataclass(frozen=True)
class Reading:
    """A document that was read with a model's `looks`, or that has its image features."""

    source: Source
    document: Document
    options: ReadOptions = field(default_factory=ReadOptions)
    # Training meets each document again in every fit; prediction seldom does.
    keep_features: bool = False
    # A tensor, in training.
    image_features: Any = None

    def features_key(self, *parts: object) -> str | None:
        keep = self.keep_features and self.options.cache and not self.document.encrypted
        return cache_key(self.document.key, *parts) if keep else None


class Model(ABC):
    """Each task's subclass has all but the network. That runs in ONNX Runtime, or in torch."""

    task: ClassVar[str]

    reader: Reader
    # The settings of its arrays: LineFeatures or RegionFeatures.
    features: Any
    # Where its network runs, as a model's records may differ a little from one to another.
    back_end = "onnx"

    @property
    @abstractmethod
    def promises(self) -> dict[str, Promise]:
        """By what they are about, the thresholds above which nothing needs review."""

    @property
    def looks(self) -> list[Look]:
        """What a document must be read with."""
        return []

    def turn(self, spare_cores: int) -> AbstractContextManager[object]:
        """What a thread must hold while it predicts."""
        return nullcontext()

    @abstractmethod
    def predict(self, reading: Reading) -> Record: ...

    @abstractmethod
    def manifest(self) -> Manifest:
        """What the task adds to a model folder's manifest."""

    @abstractmethod
    def restore(self, manifest: Manifest) -> None:
        """Take from a manifest what was learned after the network."""
