"""One run of a sweep: its folder, which is named for its settings and data, and its result."""

import json
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

import docgraph
from docgraph.configs import Call
from docgraph.errors import DocgraphError
from docgraph.messages import show_log
from docgraph.storage.atomic import atomic_write
from docgraph.storage.cache import cache_key
from docgraph.sweeps.processes import Process, ProcessDied

log = logging.getLogger(__name__)

COSTS = (
    "parameters",
    "prepare_seconds",
    "train_seconds",
    "inference_ms",
    "peak_memory_mb",
    "peak_gpu_memory_mb",
)
LINES_OF_A_TRACEBACK = 3


class RunFailed(DocgraphError):
    exit_status = 1


@dataclass(frozen=True)
class Description:
    """What a variant's command line comes to. `identity` covers its settings and its data."""

    identity: str
    root: Path
    main_figure: str
    has_test_split: bool
    wandb: dict[str, Any]


class RunResult(BaseModel):
    split: Literal["test", "validation"]
    main_figure: str
    figures: dict[str, float]
    costs: dict[str, float]
    unread: int


@dataclass(frozen=True)
class Run:
    variant: str
    seed: int
    arguments: list[str]
    description: Description
    sweep_folder: Path
    teacher: "Run | None" = None

    @property
    def folder(self) -> Path:
        """Other settings or data give another folder, so finished work is never overwritten."""
        name = re.sub(r"\W+", "-", self.variant)[:50].strip("-") or "variant"
        taught_by = [self.teacher.folder.name] if self.teacher else []
        key = cache_key(self.variant, self.description.identity, *taught_by)[:10]
        return self.sweep_folder / f"{name}-seed{self.seed}-{key}"

    @property
    def output(self) -> Path:
        return self.folder / "output.log"

    @property
    def _result_file(self) -> Path:
        # A copy, since a later `docgraph test` on other data replaces metrics.json.
        return self.folder / "result.json"

    @property
    def result(self) -> RunResult | None:
        """None until the run is finished."""
        file = self._result_file
        return RunResult.model_validate_json(file.read_bytes()) if file.exists() else None

    def carry_out(self, group: str) -> RunResult:
        """Fit, or go on with the fit, then test."""
        self.folder.mkdir(parents=True, exist_ok=True)
        arguments = [
            *self.arguments,
            f"--seed_everything={self.seed}",
            f"--run_dir={self.folder}",
            f"--wandb.group={group}",
        ]
        if self.teacher:
            if not self.teacher.result:
                raise RunFailed(f"Its teacher, {self.teacher.variant}, has not finished.")
            arguments.append(f"--model.distillation.teacher={self.teacher.folder / 'model'}")
        self._call("fit", partial(docgraph.fit, flags=arguments))
        facts = json.loads((self.folder / "run.json").read_bytes())
        figures, unread = facts["validation"], len(facts["left_out"])
        if tested := self.description.has_test_split:
            self._call("test", partial(_test, arguments))
            figures = json.loads((self.folder / "metrics.json").read_bytes())
            unread += figures["unreadable"]
            facts["inference_ms"] = 1000 * figures["seconds"] / figures["documents"]
        result = RunResult(
            split="test" if tested else "validation",
            main_figure=self.description.main_figure,
            figures={name: each for name, each in figures.items() if isinstance(each, int | float)},
            costs={name: facts[name] for name in COSTS if name in facts},
            unread=unread,
        )
        with atomic_write(self._result_file) as temporary:
            temporary.write_text(result.model_dump_json(indent=2) + "\n", "utf-8")
        return result

    def _call(self, job: str, function: Callable[[], object]) -> None:
        start = self.output.stat().st_size if self.output.exists() else 0
        try:
            Process(_logged, function, output=self.output).result()
        except ProcessDied as error:
            said = self.output.read_bytes()[start:].decode(errors="replace").strip().splitlines()
            last = "".join(f"\n  {line}" for line in said[-LINES_OF_A_TRACEBACK:])
            raise RunFailed(f"The {job} failed. {error} The end of {self.output}:{last}") from None
        except DocgraphError as error:
            raise RunFailed(f"The {job} failed. {error}") from None


def _logged(function: Callable[[], object]) -> None:
    show_log()
    try:
        function()
    except DocgraphError as error:
        log.error("%s", error)
        raise


def _test(arguments: Sequence[str]) -> None:
    from docgraph.training.testing import test

    test(Call("test", arguments))


def describe(arguments: Sequence[str]) -> Description:
    from docgraph.training.run_folder import data_fingerprint, essential
    from docgraph.training.settings import Settings

    settings = Settings(Call("fit", arguments))
    splits = settings.datamodule.find_examples()
    data = data_fingerprint(splits.train, splits.val, splits.test)
    return Description(
        identity=cache_key(essential(settings.saved_config() | {"seed_everything": None}), data),
        root=settings.datamodule.root.resolve(),
        main_figure=settings.model.main_figure,
        has_test_split=bool(splits.test),
        wandb=asdict(settings.setting("wandb")),
    )
