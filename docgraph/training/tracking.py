"""Logging to W&B and to CSV. Nothing from a document is logged unless the user asks."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lightning.pytorch.loggers import CSVLogger, Logger, WandbLogger

from docgraph.export.json_lines import json_line
from docgraph.records import Record
from docgraph.training.run_folder import RunFolder


@dataclass(frozen=True)
class WandbSettings:
    """Weights & Biases.

    Args:
        mode: `offline` writes to the run folder only; `online` also sends to your W&B account.
        project: The W&B project.
        entity: The W&B user or team.
        group: Groups runs, as a sweep does.
        name: The run's name; by default its folder's.
        log_predictions: Log the test predictions, with their file names and document text.
    """

    mode: Literal["offline", "online", "disabled"] = "offline"
    project: str = "docgraph"
    entity: str | None = None
    group: str | None = None
    name: str | None = None
    log_predictions: bool = False

    def init_arguments(self, folder: Path) -> dict[str, Any]:
        """What to pass to `wandb.init` for a run that is kept in `folder`."""
        # W&B reports its own errors to its makers, even offline.
        os.environ["WANDB_ERROR_REPORTING"] = "false"
        import wandb

        # By default it would record the console and the command line, which name files and values.
        private = wandb.Settings(
            console="off",
            silent=self.mode != "online",
            disable_git=True,
            disable_code=True,
            x_disable_meta=True,
            x_save_requirements=False,
        )
        return {
            "mode": self.mode,
            "project": self.project,
            "entity": self.entity,
            "group": self.group,
            "name": self.name or folder.resolve().name,
            "dir": str(folder),
            "settings": private,
        }


def make_loggers(settings: WandbSettings, run: RunFolder, run_id: str, job: str) -> list[Logger]:
    # An agent of a W&B sweep names the run that it expects to hear from.
    if job == "fit" and "WANDB_SWEEP_ID" in os.environ:
        run_id = os.environ.get("WANDB_RUN_ID", run_id)
    wandb = WandbLogger(
        id=run_id,
        job_type=job,
        resume="allow" if settings.mode == "online" else None,
        save_dir=run.path,
        **settings.init_arguments(run.path),
    )
    # Lightning always passes this retired setting, and W&B warns about it.
    wandb._wandb_init.pop("anonymous", None)
    # Each start gets the next version, since a CSV logger empties the file that it is given.
    return [wandb, CSVLogger(run.path / "logs", name=job)]


def finish_tracking() -> None:
    """Close the W&B run, which Lightning leaves open, as failed if an error is on its way up."""
    if wandb := sys.modules.get("wandb"):
        failed = sys.exception() is not None
        # A scheduler's SIGTERM reaches W&B's own process too, which saves the run and leaves.
        excused = (Exception,) if failed else ()
        with suppress(*excused):
            wandb.finish(exit_code=int(failed))
        with suppress(*excused):
            wandb.teardown()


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
