"""What the two Lightning modules share: the optimiser, and evaluation over any number of ranks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic

import torch
from lightning import LightningModule
from lightning.fabric.utilities.seed import reset_seed
from torch import Tensor, distributed

from docgraph.datasets.examples import Example
from docgraph.errors import ConfigError
from docgraph.graphs.builder import GraphBuilder
from docgraph.inference.calibration import PRECISION, Verdict
from docgraph.inference.model import Reading
from docgraph.nn.models import TorchModel
from docgraph.records import Record
from docgraph.storage.shelf import Kept, Mapped, in_spread
from docgraph.training.batches import AnyItem, Batch
from docgraph.training.data import DocumentData
from docgraph.training.metrics import Reviewed
from docgraph.training.optimiser import Schedule, make_optimiser
from docgraph.training.run_folder import RunFolder

# What checkpoints are ranked by: the task's main figure, with ties going to the later epoch.
RANKING = "val/ranking"


class DocumentModule(LightningModule, ABC, Generic[AnyItem]):
    """The network is built by `start`, since its size depends on the labels."""

    main_figure: ClassVar[str]
    builder: GraphBuilder
    model: TorchModel
    # Whether a model that it learns from may name classes of other packages.
    trust_code = False
    # The model whose weights it starts from.
    init_from: str | None = None
    start_weights: Sequence[Tensor] = ()

    def __init__(self, schedule: Schedule = Schedule(), precision: float = PRECISION) -> None:
        """Training settings.

        Args:
            schedule: How the weights are trained.
            precision: The share of predictions not marked for review that should be right.
        """
        super().__init__()
        if not 0 < precision < 1:
            raise ConfigError(f"model.precision is a share such as 0.98, not {precision}.")
        self.schedule, self.wanted_precision = schedule, precision
        self.figures: dict[str, float] = {}
        # Results that are no single number, such as a confusion matrix.
        self.tables: dict[str, Any] = {}
        # Of the held-out documents or the test. A test's records are by place in the split.
        self.rated: list[Reviewed] = []
        self.records: dict[int, Record] = {}
        self._outcomes: list[tuple[AnyItem, Kept[Any]]] = []
        self._losses: list[tuple[float, int]] = []

    def take_up(self, data: Any) -> None:
        """Settle how documents are read and encoded, as by the model that `init_from` names."""

    @abstractmethod
    def start(self, data: Any) -> None:
        """`adopt` an untrained model that fits the loaded training data."""

    @abstractmethod
    def prepare_test(self, data: Any, run: RunFolder) -> None:
        """Load the test data for the adopted model, which is that run's."""

    def warm_cache(self, reading: Reading) -> None:
        """Compute, ahead of a fit, the frozen features that reading has not cached already."""

    @abstractmethod
    def loss(self, batch: Batch[AnyItem], output: Any, /) -> Tensor:
        """The batch's mean loss."""

    @abstractmethod
    def outcomes(self, batch: Batch[AnyItem], output: Any, /) -> Sequence[Any]:
        """For each document, what its record is made from once the model is calibrated."""

    @abstractmethod
    def judge(self, item: AnyItem, outcome: Any) -> list[Verdict]: ...

    @abstractmethod
    def calibrate(self, verdicts: Sequence[Verdict]) -> None:
        """Fit the model's confidence to one validation."""

    @abstractmethod
    def count(self, item: AnyItem, outcome: Any) -> None:
        """Count the document in the metrics."""

    @abstractmethod
    def record(self, item: AnyItem, outcome: Any) -> Record: ...

    @abstractmethod
    def reviewed(self, item: AnyItem, outcome: Any) -> list[Reviewed]:
        """Each prediction of the document's record, with whether it is right."""

    @abstractmethod
    def conclude(self, split: str) -> dict[str, Tensor]:
        """Compute and reset the metrics."""

    @abstractmethod
    def finish(self, data: Any) -> None:
        """Once validation has chosen the weights, decide what needs review, and set `rated`."""

    def adopt(self, model: TorchModel) -> None:
        self.model, self.network = model, model.network
        # Training must not depend on how many random numbers preparation happened to draw.
        reset_seed()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["has_start"] = bool(self.start_weights)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # Weights that began from nothing would be ruined by a pull towards the base's.
        if not checkpoint.get("has_start"):
            self.start_weights = ()

    def training_step(self, batch: Batch[AnyItem], index: int) -> Tensor:
        loss = self.loss(batch, self.network(batch.graph))
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch.items))
        return loss

    def validation_step(self, batch: Batch[AnyItem], index: int) -> None:
        if not batch.counted:
            return
        # In full precision, as `predict` runs.
        with torch.autocast(self.device.type, enabled=False):
            scores = self.network(batch.graph)
            self._losses.append((float(self.loss(batch, scores)), len(batch.items)))
            kept = map(self._shelf.put, self.outcomes(batch, scores))
            self._outcomes += zip(batch.items, kept, strict=True)

    test_step = validation_step

    def on_validation_epoch_start(self) -> None:
        self._outcomes, self._losses, self._shelf = [], [], self._data.shelf()

    on_test_epoch_start = on_validation_epoch_start

    @property
    def ranking(self) -> float:
        return self.figures[self.main_figure]

    def on_validation_epoch_end(self) -> None:
        self._finish("val")
        tie_break = 1e-6 * self.current_epoch
        self.log(RANKING, self.ranking + tie_break, logger=False, sync_dist=True)

    def on_test_epoch_end(self) -> None:
        self._finish("test")

    def _finish(self, split: str) -> None:
        outcomes = Mapped(lambda pair: (pair[0], pair[1].get()), self._outcomes)
        if split == "val":
            # Confidence decides which values are given, so each epoch is scored with its own.
            count = len(self._data.splits.val)
            own = [
                verdict
                for item, outcome in self._outcomes
                if in_spread(item.position, count)
                for verdict in self.judge(item, outcome.get())
            ]
            self.calibrate(sorted(from_all_ranks(own), key=repr))
        else:
            rated = [each for pair in outcomes for each in self.reviewed(*pair)]
            records = [(item.position, self.record(item, outcome)) for item, outcome in outcomes]
            self.rated, self.records = from_all_ranks(rated), dict(from_all_ranks(records))
        for item, outcome in outcomes:
            if item.scored:
                self.count(item, outcome)
        losses = from_all_ranks(self._losses)
        self.figures = {name: float(value) for name, value in self.conclude(split).items()}
        self.figures["loss"] = sum(loss * n for loss, n in losses) / sum(n for _, n in losses)
        for name, value in self.figures.items():
            self.log(f"{split}/{name}", value, prog_bar=name == self.main_figure, sync_dist=True)

    def unread(self, split: str) -> list[Example]:
        """Test documents that could not be read. They count as wrong, and on one rank only."""
        if split != "test" or not self.trainer.is_global_zero:
            return []
        return [self._data.splits.test[position] for position in self._data.failures[split]]

    @property
    def _data(self) -> DocumentData[AnyItem]:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def configure_optimizers(self) -> Any:
        # In mixed precision, Lightning refuses to clip the gradients of a fused optimiser.
        fused = "mixed" not in self.trainer.precision
        steps = self.trainer.estimated_stepping_batches
        optimiser, scheduler = make_optimiser(
            self.network, self.schedule, steps, fused, self.start_weights
        )
        return [optimiser], [{"scheduler": scheduler, "interval": "step"}]


def from_all_ranks(own: list[Any]) -> list[Any]:
    if not distributed.is_initialized():
        return own
    parts: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(parts, own)
    return [item for part in parts for item in part]
