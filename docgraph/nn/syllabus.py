"""What a classifier was trained on, as far as a fit that goes on from it needs to know."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy

SYLLABUS = "syllabus.safetensors"


class Syllabus(NamedTuple):
    # For each document, a hash of its content and the place of its class
    contents: np.ndarray
    labels: np.ndarray
    # A row a class: its mean features in the linear readout. Empty if there is none.
    centres: np.ndarray

    @classmethod
    def of(cls, contents: Sequence[int], labels: Sequence[int], centres: np.ndarray | None) -> Self:
        halved = np.ascontiguousarray([] if centres is None else centres, np.float16)
        return cls(np.array(contents, np.int64), np.array(labels, np.int32), halved)

    def save(self, folder: Path) -> None:
        safetensors.numpy.save_file(self._asdict(), folder / SYLLABUS)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """A model of format 1 has none."""
        path = folder / SYLLABUS
        return cls(**safetensors.numpy.load_file(path)) if path.exists() else None
