"""`docgraph fit` and `docgraph test`: LightningCLI's own, with the run folder in our hands."""

import logging
import secrets
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer
from lightning.pytorch.strategies import DDPStrategy
from lightning.pytorch.utilities import rank_zero_only
from lightning.pytorch.utilities.exceptions import MisconfigurationException, SIGTERMException

from docgraph.cli.configs import config_files
from docgraph.cli.settings import Settings
from docgraph.errors import ConfigError
from docgraph.inference.model_folder import load_model
from docgraph.training.callbacks import StopAllRanks, WholeCheckpoints, fit_callbacks
from docgraph.training.results import finish_fit, finish_test
from docgraph.training.run_folder import RunFolder
from docgraph.training.tracking import finish_tracking, log_records, make_loggers, shareable

log = logging.getLogger(__name__)


class TrainingCommand(Settings):
    exit_status = 0

    @staticmethod
    def subcommands() -> dict[str, set[str]]:
        return {name: Settings.subcommands()[name] for name in ("fit", "test")}

    def after_instantiate_classes(self) -> None:
        """Build the trainer now, so that a wrong setting shows before any document is read."""
        if self.subcommand == "fit":
            self.folder = RunFolder.choose(self.setting("run_dir"), self.task)
            self.trainer = self._trainer(fit_callbacks(self.folder, self.model))
        else:
            self.folder = self._run_to_test()
            self.trainer = self._trainer(precision="32-true", enable_checkpointing=False)

    def fit(self, model: Any, datamodule: Any, ckpt_path: Any = None, **options: Any) -> None:
        run, config, splits = self.folder, self.saved_config(), datamodule.splits
        with run.own() if self.trainer.is_global_zero else nullcontext():
            run.check_free_for(config, splits)
            if run.model.exists():
                log.info("This fit is already done. The model is in %s", run.model)
            else:
                self._fit(config, ckpt_path, options)

    def _fit(self, config: dict[str, Any], ckpt_path: Any, options: dict[str, Any]) -> None:
        run, model, datamodule = self.folder, self.model, self.datamodule
        with run.first_rank_first():
            started = time.monotonic()
            model.builder.move_encoders(self.trainer.strategy.root_device)
            model.trainer, model.trust_code = self.trainer, self.setting("trust_code")
            model.prepare(datamodule)
        if self.trainer.is_global_zero:
            run.begin(config, datamodule.splits)
            run.remember(
                prepare_seconds=run.facts.get("prepare_seconds")
                or round(time.monotonic() - started, 1)
            )
        if run.last_checkpoint.exists():
            log.info("Going on from %s", run.last_checkpoint)
            ckpt_path = run.last_checkpoint
        self._track(run, run.facts.get("id", ""), config)
        try:
            self.trainer.fit(model, datamodule=datamodule, ckpt_path=ckpt_path, **options)
        except Exception as error:
            # Lightning finishes the step first, and may log it to a W&B that has stopped already.
            if self.trainer.received_sigterm:
                raise SIGTERMException from error
            raise
        finish_fit(self.trainer, model, datamodule, run)
        self._list_unread("train", "val")
        log.info("The model is in %s", run.model)

    def test(self, model: Any, datamodule: Any, verbose: bool = True, **options: Any) -> None:
        run = self.folder
        trained = load_model(run.model, self.setting("trust_code"))
        if trained.task != self.task:
            raise ConfigError(f"{run.path} is a run of {trained.task}. Add --config {run.config}")
        model.adopt(trained)
        datamodule.reader = model.model.reader
        with run.first_rank_first():
            model.model.builder.move_encoders(self.trainer.strategy.root_device)
            model.prepare_test(datamodule, run)
        self._track(run, secrets.token_hex(6), self.saved_config())
        started = time.monotonic()
        self.trainer.test(model, datamodule=datamodule, verbose=False, **options)
        if not self.trainer.is_global_zero:
            return
        records = finish_test(self.trainer, model, datamodule, run, time.monotonic() - started)
        if self.setting("wandb").log_predictions:
            log_records(self.trainer.loggers, records)
        if verbose:
            print(run.metrics.read_text("utf-8"), end="")
        self._list_unread("test")
        log.info("Wrote %s and %s", run.metrics, run.predictions)
        self.exit_status = 1 if datamodule.failures["test"] else 0

    def _run_to_test(self) -> RunFolder:
        beside = [
            path.parent
            for path in config_files(self.arguments)
            if (path.parent / "run.json").exists()
        ]
        if not (folder := self.setting("run_dir") or next(iter(beside), None)):
            raise ConfigError("Name the run to test: docgraph test --config RUN/config.yaml")
        run = RunFolder(Path(folder))
        if not run.model.exists():
            raise ConfigError(
                f"{run.path} has no model yet. Finish its fit, with the same --run_dir."
            )
        return run

    def _trainer(self, callbacks: Sequence[Any] = (), **overrides: Any) -> Trainer:
        """Callbacks, loggers and plugins in a config are added to ours, and don't replace them."""
        given = self.setting("trainer")
        own = {
            "callbacks": [*_listed(given.callbacks), *callbacks, StopAllRanks()],
            "plugins": [*_listed(given.plugins), WholeCheckpoints()],
            "logger": False,
            "default_root_dir": str(self.folder.checkpoints),
            "enable_progress_bar": given.enable_progress_bar is not False and sys.stdout.isatty(),
        }
        if given.accelerator == "auto" and not torch.cuda.is_available():
            own["accelerator"] = "cpu"  # On Apple silicon, Lightning would choose MPS.
        try:
            trainer = self.instantiate_trainer(**own | overrides)
        except (MisconfigurationException, ValueError, TypeError, RuntimeError) as error:
            raise ConfigError(f"A trainer setting is wrong: {error}") from error
        if isinstance(trainer.strategy, DDPStrategy) and trainer.strategy._start_method != "popen":
            raise ConfigError("Each rank must run the whole command: use --trainer.strategy=ddp.")
        if trainer.strategy.root_device.type == "mps":
            raise ConfigError("MPS has no float64, which we need: use --trainer.accelerator=cpu.")
        if trainer.precision not in ("32-true", "16-mixed", "bf16-mixed"):
            raise ConfigError("trainer.precision is 32-true, bf16-mixed or 16-mixed.")
        # To Lightning, 1.0 is the whole epoch and 1 is one batch.
        interval = trainer.val_check_interval
        every_epoch = trainer.check_val_every_n_epoch and interval == 1 and type(interval) is float
        if not (every_epoch and trainer.limit_val_batches and trainer.limit_test_batches):
            raise ConfigError(
                "Weights are chosen and calibrated by validation at the end of an epoch. Leave "
                "out trainer.val_check_interval, and don't limit validation or test batches to 0."
            )
        return trainer

    def _track(self, run: RunFolder, run_id: str, config: dict[str, Any]) -> None:
        if (given := self.setting("trainer").logger) is False:
            return
        ours = make_loggers(self.setting("wandb"), run, run_id, str(self.subcommand))
        self.trainer.loggers = [*ours, *_listed(given)]
        for logger in self.trainer.loggers:
            logger.log_hyperparams(shareable(config))

    def _list_unread(self, *splits: str) -> None:
        if lines := self.datamodule.left_out(*splits):
            log.warning("Could not be read (%d):\n  %s", len(lines), "\n  ".join(lines))


def _listed(setting: Any) -> list[Any]:
    if setting is None or isinstance(setting, bool):
        return []
    return list(setting) if isinstance(setting, list | tuple) else [setting]


def run(command: str, arguments: Sequence[str]) -> int:
    if getattr(rank_zero_only, "rank", 0):
        logging.getLogger("docgraph").setLevel(logging.ERROR)
    try:
        try:
            return TrainingCommand([command, *arguments], run=True).exit_status
        finally:
            finish_tracking()
    except SIGTERMException:
        # Lightning would exit with 0, and a scheduler would take the job for done.
        log.warning("Stopped by SIGTERM. The same command with the same --run_dir goes on.")
        return 128 + signal.SIGTERM
