"""What a trained model of either task is: the whole way from a read document to its record."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import nn

from docgraph.graphs.builder import GraphBuilder, Reading
from docgraph.inference.calibration import Promise
from docgraph.reading.reader import Reader
from docgraph.records import Record


class Model(ABC):
    task: ClassVar[str]
    builder_type: ClassVar[type[GraphBuilder]]

    reader: Reader
    builder: GraphBuilder
    network: nn.Module

    @property
    @abstractmethod
    def promises(self) -> dict[str, Promise]:
        """By what they are about, the thresholds above which nothing needs review."""

    @abstractmethod
    def predict(self, reading: Reading) -> Record: ...

    @abstractmethod
    def save(self, folder: Path) -> dict[str, Any]:
        """Write any files particular to the task; return its part of the manifest."""

    @classmethod
    @abstractmethod
    def restore(
        cls, folder: Path, manifest: dict[str, Any], reader: Reader, builder: Any, trust_code: bool
    ) -> Self:
        """Undo `save`. The network's weights are loaded afterwards."""

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def move_to(self, device: torch.device) -> None:
        self.network.to(device)
        self.builder.move_encoders(device)
