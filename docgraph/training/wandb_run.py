"""A run in Weights & Biases that records only what it is given."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal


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

    @contextmanager
    def run(self, folder: Path, **more: Any) -> Iterator[Any]:
        """A run that is kept in `folder`. One that the caller has open is left alone."""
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
        alone = wandb.run is None
        run = wandb.init(
            mode=self.mode,
            project=self.project,
            entity=self.entity,
            group=self.group,
            name=self.name or folder.resolve().name,
            dir=str(folder),
            settings=private,
            reinit="default" if alone else "create_new",
            **more,
        )
        failed = True
        try:
            yield run
            failed = False
        finally:
            # A scheduler's SIGTERM reaches W&B's own process too, which saves the run and leaves.
            excused = (Exception,) if failed else ()
            with suppress(*excused):
                run.finish(exit_code=int(failed))
            if alone:
                with suppress(*excused):
                    wandb.teardown()
