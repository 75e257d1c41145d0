"""Lightning's Trainer: making it from the settings, and sharing a process with it."""

import logging
import random
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from lightning import Trainer
from lightning.pytorch.utilities.exceptions import MisconfigurationException, SIGTERMException

from docgraph.errors import ConfigError
from docgraph.training.callbacks import StopAllRanks, WholeCheckpoints
from docgraph.training.run_folder import RunFolder
from docgraph.training.settings import Settings, listed, quiet_lightning
from docgraph.training.threads import giving_way

log = logging.getLogger(__name__)
_OUR_LOG = logging.getLogger("docgraph")


@contextmanager
def lightning_session() -> Iterator[None]:
    """Quieten Lightning. Afterwards, put back what it and we changed for the whole process."""
    with ExitStack() as undo:
        undo.enter_context(quiet_lightning())
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        undo.callback(setattr, torch.backends.cudnn, "benchmark", torch.backends.cudnn.benchmark)
        undo.callback(torch.set_deterministic_debug_mode, torch.get_deterministic_debug_mode())
        undo.enter_context(giving_way())
        undo.callback(_OUR_LOG.setLevel, _OUR_LOG.level)
        try:
            yield
        except SIGTERMException:
            # Lightning would exit with 0, and a scheduler would take the job for done.
            log.warning("Stopped by SIGTERM. The same command with the same --run_dir goes on.")
            raise SystemExit(128 + signal.SIGTERM) from None
        except SystemExit as stop:
            # Lightning answers Ctrl-C by ending the interpreter.
            if isinstance(stop.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise


def make_trainer(
    settings: Settings, run: RunFolder, callbacks: Sequence[Any] = (), **overrides: Any
) -> Trainer:
    """Callbacks and plugins in a config are added to ours, and don't replace them."""
    given = settings.setting("trainer")
    own = {
        "callbacks": [*listed(given.callbacks), *callbacks, StopAllRanks()],
        "plugins": [*listed(given.plugins), WholeCheckpoints()],
        "logger": False,
        "default_root_dir": str(run.checkpoints),
        "enable_progress_bar": given.enable_progress_bar is not False and sys.stdout.isatty(),
    }
    if given.accelerator == "auto" and not torch.cuda.is_available():
        own["accelerator"] = "cpu"  # On Apple silicon, Lightning would choose MPS.
    try:
        trainer = settings.instantiate_trainer(**own | overrides)
    except (MisconfigurationException, ValueError, TypeError, RuntimeError) as error:
        raise ConfigError(f"A trainer setting is wrong: {error}") from error
    _check(trainer, settings.config.trainer.strategy)
    if not trainer.is_global_zero:
        _OUR_LOG.setLevel(logging.ERROR)
    return trainer


def _check(trainer: Trainer, strategy: Any) -> None:
    start = strategy if isinstance(strategy, str) else strategy.get("init_args.start_method", "")
    launcher = trainer.strategy.launcher
    if "spawn" in start or "fork" in start or (launcher and launcher.is_interactive_compatible):
        raise ConfigError(
            "Each rank must run the whole fit: use --trainer.strategy=ddp, outside a notebook."
        )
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
