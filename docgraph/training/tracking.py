"""Logging to W&B and to CSV. Nothing from a document is logged unless the user asks."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from lightning import Trainer
from lightning.pytorch.loggers import CSVLogger, Logger, WandbLogger

from docgraph.export.json_lines import json_line
from docgraph.records import Record
from docgraph.training.run_folder import RunFolder
from docgraph.training.settings import Settings, listed
from docgraph.training.wandb_run import WandbSettings


@contextmanager
def tracking(trainer: Trainer, run: RunFolder, settings: Settings) -> Iterator[None]:
    """Give the trainer our loggers, and those of its config, for the length of the block."""
    given, job = settings.setting("trainer").logger, settings.call.command
    with ExitStack() as stack:
        if given is not False:
            wandb: WandbSettings = settings.setting("wandb")
            # Each start gets the next version, since a CSV logger empties the file it is given.
            loggers: list[Logger] = [CSVLogger(run.path / "logs", name=job), *listed(given)]
            if trainer.is_global_zero and wandb.mode != "disabled":
                loggers.insert(0, stack.enter_context(_wandb_logger(wandb, run, job)))
            trainer.loggers = loggers
            for logger in loggers:
                logger.log_hyperparams(shareable(settings.saved_config()))
        yield


@contextmanager
def _wandb_logger(settings: WandbSettings, run: RunFolder, job: str) -> Iterator[WandbLogger]:
    run_id = run.facts["id"] if job == "fit" else secrets.token_hex(6)
    # An agent of a W&B sweep names the run that it expects to hear from.
    if job == "fit" and "WANDB_SWEEP_ID" in os.environ:
        run_id = os.environ.get("WANDB_RUN_ID", run_id)
    resume = "allow" if settings.mode == "online" else None
    with settings.run(run.path, id=run_id, job_type=job, resume=resume) as started:
        started.define_metric("trainer/global_step")
        started.define_metric("*", step_metric="trainer/global_step", step_sync=True)
        yield WandbLogger(save_dir=run.path, experiment=started)


def shareable(config: dict[str, Any]) -> dict[str, Any]:
    """The settings without the paths of the user's data, which may name a client or a case."""
    data = {key: value for key, value in config["data"].items() if key not in ("root", "words")}
    model = dict(config["model"])
    if taught := model.get("distillation"):
        model["distillation"] = taught | {"teacher": bool(taught["teacher"])}
    kept = {key: value for key, value in config.items() if key != "run_dir"}
    return kept | {"data": data, "model": model}


def log_records(loggers: Sequence[Logger], records: Sequence[Record]) -> None:
    for logger in loggers:
        if isinstance(logger, WandbLogger):
            rows = [[record.file, json_line(record)] for record in records]
            logger.log_table("predictions", columns=["file", "record"], data=rows)
