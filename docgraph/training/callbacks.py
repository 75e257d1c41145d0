"""The callbacks of every fit: checkpoints, stopping, weight averaging, and a line an epoch."""

import logging
import signal
import time
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint, WeightAveraging
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch import Tensor
from torch.optim.swa_utils import get_ema_multi_avg_fn

from docgraph.errors import ModelError
from docgraph.storage.atomic import atomic_write
from docgraph.training.module import RANKING, DocumentModule
from docgraph.training.run_folder import RunFolder

log = logging.getLogger(__name__)


class WholeCheckpoints(TorchCheckpointIO):
    """Lightning copies a checkpoint from the temporary folder, and a kill can cut that short."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as temporary:
                torch.save(checkpoint, temporary)
        except (OSError, RuntimeError) as error:
            raise ModelError(
                f"Cannot write {path}: {error}. Is the disk full? The last checkpoint is whole, "
                "and the same command with the same --run_dir goes on from it."
            ) from error


class BestCheckpoint(ModelCheckpoint):
    """A class of its own, since Lightning keeps one state for each class of checkpoint callback."""

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        # Lightning forgets the best score if the folder has moved, and would overwrite the best.
        path = str(Path(str(self.dirpath), "best.ckpt"))
        if state_dict["best_model_score"] is not None:
            scores = {path: state_dict["best_model_score"]}
            moved = {"best_model_path": path, "kth_best_model_path": path, "best_k_models": scores}
            super().load_state_dict(state_dict | moved | {"dirpath": self.dirpath})


class LastCheckpoint(ModelCheckpoint):
    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """It has nothing to remember, and must not delete the file of a run it was copied from."""


class LastingEarlyStopping(EarlyStopping):
    """Lightning would train a resumed fit for one more epoch, though it had stopped."""

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        trainer.should_stop = self.wait_count >= self.patience


class MovingAverage(WeightAveraging):
    def __init__(self, decay: float) -> None:
        def move(averages: list[Tensor], currents: list[Tensor], steps: Tensor) -> None:
            # Forgets quickly at first, so that a short fit doesn't keep its random start.
            keep = min(decay, (1 + int(steps)) / (10 + int(steps)))
            if averages[0].is_floating_point():
                get_ema_multi_avg_fn(keep)(averages, currents, steps)

        super().__init__(multi_avg_fn=move)

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        # The average is made where the module is, and Lightning has not moved that yet.
        pl_module.to(trainer.strategy.root_device)
        super().setup(trainer, pl_module, stage)


class StopAllRanks(Callback):
    """Stops at once on SIGTERM, where there are several ranks. The last checkpoint is whole.

    Lightning's handler starts a broadcast in the middle of whatever the ranks are exchanging, which
    hangs or aborts them. It sets its handler before these hooks, and restores the old one itself.
    """

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        def stop(number: int, frame: object) -> None:
            signal.signal(number, signal.SIG_IGN)  # A second one must not cut the stopping short.
            raise SIGTERMException

        if trainer.world_size > 1:
            signal.signal(signal.SIGTERM, stop)

    on_validation_start = on_test_start = on_train_start


class EpochLog(Callback):
    """Writes a plain line for each epoch, and keeps the time spent, across resumptions too."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._started = 0.0

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._started = time.monotonic()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        assert isinstance(module, DocumentModule)
        took = time.monotonic() - self._started
        self.seconds += took
        if module.figures:
            name, figures = module.main_figure, module.figures
            rows = f", row_f1 {100 * figures['row_f1']:.1f}" if "row_f1" in figures else ""
            log.info(
                "Epoch %d: validation %s %.1f%s, loss %.3f (%.1f s)",
                *(
                    trainer.current_epoch + 1,
                    name,
                    100 * figures[name],
                    rows,
                    figures["loss"],
                    took,
                ),
            )

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.seconds = state_dict["seconds"]


def fit_callbacks(run: RunFolder, module: DocumentModule[Any]) -> list[Callback]:
    schedule = module.schedule
    saving: dict[str, Any] = {
        "dirpath": run.checkpoints,
        "enable_version_counter": False,
        "save_on_train_epoch_end": True,
    }
    return [
        *([MovingAverage(schedule.averaging)] if schedule.averaging else []),
        EpochLog(),
        LastingEarlyStopping(
            f"val/{module.main_figure}",
            mode="max",
            patience=schedule.patience,
            check_on_train_epoch_end=False,
        ),
        BestCheckpoint(filename="best", monitor=RANKING, mode="max", **saving),
        LastCheckpoint(filename="last", **saving),
    ]
