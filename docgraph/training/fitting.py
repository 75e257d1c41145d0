"""A fit, from its settings to its model folder."""

import logging
import time
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any

import torch
from lightning import Trainer
from lightning.pytorch.utilities.exceptions import SIGTERMException

from docgraph.configs import Call
from docgraph.nn.stored import save_model
from docgraph.training.callbacks import MovingAverage, fit_callbacks
from docgraph.training.ranks import other_ranks
from docgraph.training.results import announce_fit, record_fit
from docgraph.training.run_folder import RunFolder
from docgraph.training.settings import Settings
from docgraph.training.tracking import tracking
from docgraph.training.trainer import lightning_session, make_trainer

log = logging.getLogger(__name__)


@lightning_session()
def fit(call: Call) -> RunFolder:
    settings = Settings(call)
    run = RunFolder.choose(settings.setting("run_dir"), settings.task)
    if flags := run.flags_of_its_release():
        settings = Settings(replace(call, arguments=[*call.arguments, *flags]))
    module, data, config = settings.model, settings.datamodule, settings.saved_config()
    # Made now, so that a wrong setting shows before any document is read.
    trainer = make_trainer(settings, run, fit_callbacks(run, module))
    first_rank, splits = trainer.is_global_zero, data.splits

    with closing(data), run.own() if first_rank else nullcontext():
        run.check_free_for(config, splits)
        if run.model.exists():
            log.info("This fit is already done. The model is in %s", run.model)
            return run

        with run.first_rank_first():
            started = time.monotonic()
            module.trainer = trainer
            module.take_up(data)
            module.builder.move_encoders(trainer.strategy.root_device)
            data.load_training(module.builder)
            module.start(data)
        if first_rank:
            run.begin(config, splits, prepare_seconds=time.monotonic() - started)

        with other_ranks(trainer, fit, call, run), tracking(trainer, run, settings):
            _train(trainer, settings, run)
            epochs = trainer.current_epoch
            _take_best_weights(trainer, run)
            trainer.validate(module, datamodule=data, verbose=False)
            if first_rank:
                module.finish(data)
                figures = record_fit(trainer, module, data, run, epochs)
                save_model(module.model, run.model)
                announce_fit(module, data, run, figures)
    return run


def _train(trainer: Trainer, settings: Settings, run: RunFolder) -> None:
    options = {name: settings.setting(name) for name in ("ckpt_path", "weights_only")}
    if run.last_checkpoint.exists():
        log.info("Going on from %s", run.last_checkpoint)
        options["ckpt_path"] = run.last_checkpoint
    try:
        trainer.fit(settings.model, datamodule=settings.datamodule, **options)
    except Exception as error:
        # Lightning finishes the step first, and may log it to a W&B that has stopped already.
        if trainer.received_sigterm:
            raise SIGTERMException from error
        raise


def _take_best_weights(trainer: Trainer, run: RunFolder) -> None:
    trainer.strategy.barrier()
    if run.best_checkpoint.exists():
        best = torch.load(run.best_checkpoint, map_location="cpu", weights_only=True)
        trainer.lightning_module.load_state_dict(best["state_dict"])
    # It would swap the last average in for the best.
    callbacks: list[Any] = trainer.callbacks  # type: ignore[attr-defined]
    callbacks[:] = [callback for callback in callbacks if not isinstance(callback, MovingAverage)]
