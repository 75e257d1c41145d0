"""A run's folder: who may write to it, and what it remembers of the run."""

import itertools
import json
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import yaml
from filelock import FileLock, Timeout

from docgraph.datasets.examples import Example, Splits
from docgraph.errors import ConfigError
from docgraph.storage.atomic import atomic_write
from docgraph.storage.cache import cache_key, file_digest

# Settings that say where or how a fit runs, and not what it makes.
INCIDENTAL = (
    "run_dir",
    "wandb",
    "trainer.enable_progress_bar",
    "trainer.precision",
    "data.root",
    "data.words",
)
# A setting of the first release, one that has since come beside it, and what that one was then.
_LATER_SETTINGS = (
    ("model.network.k", "model.network.pooling", "sort"),
    ("model.tfidf.vocabulary", "model.tfidf.lines", "false"),
    ("model.network.k", "model.network.exemplars", "0"),
    ("model.network.members", "init_from", "null"),
)


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def choose(cls, wanted: str | None, task: str) -> Self:
        """The folder asked for, or a new one whose name all ranks of a fit agree on."""
        if wanted:
            return cls(Path(wanted))
        if int(os.environ.get("SLURM_NTASKS", 1)) > 1 and "SLURM_STEP_ID" in os.environ:
            job, step = os.environ["SLURM_JOB_ID"], os.environ["SLURM_STEP_ID"]
            return cls(Path("runs", f"{task}-job-{job}.{step}"))
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise ConfigError("Ranks that are started separately need the same --run_dir.")
        name = f"{task}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        return cls(Path("runs", name))

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def model(self) -> Path:
        return self.path / "model"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def last_checkpoint(self) -> Path:
        return self.checkpoints / "last.ckpt"

    @property
    def best_checkpoint(self) -> Path:
        return self.checkpoints / "best.ckpt"

    @property
    def metrics(self) -> Path:
        return self.path / "metrics.json"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions.jsonl"

    @property
    def facts(self) -> dict[str, Any]:
        """`run.json`: the run's id, its data's fingerprint, and what the fit cost and reached."""
        path = self.path / "run.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    @property
    def seen(self) -> frozenset[str]:
        """The content hashes of the documents that the fit trained or validated on."""
        return frozenset((self.path / "seen.txt").read_text().split())

    def remember(self, **facts: Any) -> None:
        write_text(self.path / "run.json", json.dumps(self.facts | facts, indent=2) + "\n")

    def lock(self, name: str) -> FileLock:
        self.path.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / f".{name}.lock")

    @contextmanager
    def first_rank_first(self) -> Iterator[None]:
        """One rank does the block and fills the cache; those that waited then do it side by side.

        No process group exists yet, so none can time out however long the reading takes.
        """
        mark = self.path / ".reading.done"

        def latest() -> str:
            return mark.read_text() if mark.exists() else ""

        before = latest()
        with self.lock("reading"):
            if latest() == before:
                yield
                write_text(mark, secrets.token_hex(6))
                return
        yield

    def own(self) -> AbstractContextManager[object]:
        """Keep other fits out for the length of a `with` block."""
        try:
            return self.lock("fit").acquire(blocking=False)
        except Timeout:
            raise ConfigError(f"Another fit is running in {self.path}.") from None

    def check_free_for(self, config: dict[str, Any], splits: Splits) -> None:
        """Refuse a folder that holds anything but this same fit."""
        elsewhere = "For a new fit, give another --run_dir, or leave it out."
        if not self.config.exists():
            names = {path.name for path in self.path.glob("*")}
            if names & {"model", "checkpoints", "metrics.json", "predictions.jsonl"}:
                raise ConfigError(f"{self.path} holds another's work. {elsewhere}")
            return
        before, now = essential(yaml.safe_load(self.config.read_bytes())), essential(config)
        for key in sorted(before.keys() | now.keys()):
            if before.get(key) != now.get(key) and _was_known(key, before):
                raise ConfigError(
                    f"{self.path} holds a fit with other settings: {key} is {before.get(key)!r} "
                    f"there and {now.get(key)!r} here, perhaps as a default has changed. To go on "
                    f"with that fit, pass --config {self.config} as the only config. {elsewhere}"
                )
        if self.facts.get("data") != data_fingerprint(splits.train, splits.val):
            raise ConfigError(f"{self.path} holds a fit on other documents or labels. {elsewhere}")

    def flags_of_its_release(self) -> list[str]:
        """What its checkpoints need of the settings that came after it was begun."""
        stored = _flatten(yaml.safe_load(self.config.read_bytes())) if self.config.exists() else {}
        return [
            f"--{later}={value}"
            for beside, later, value in _LATER_SETTINGS
            if beside in stored and later not in stored
        ]

    def begin(self, config: dict[str, Any], splits: Splits, prepare_seconds: float) -> None:
        if not self.config.exists():
            self.remember(
                id=secrets.token_hex(6),
                data=data_fingerprint(splits.train, splits.val),
                prepare_seconds=round(prepare_seconds, 1),
            )
            digests = (content_name(each.source.path) for each in splits.train + splits.val)
            write_text(self.path / "seen.txt", "".join(f"{each}\n" for each in digests if each))
        # What a killed fit was writing can be as large as the model.
        for leftover in self.checkpoints.glob(".partial-*"):
            leftover.unlink()
        for leftover in self.path.glob(".partial-*/"):
            shutil.rmtree(leftover, ignore_errors=True)
        write_text(self.config, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as temporary:
        temporary.write_text(text, "utf-8")


def essential(config: dict[str, Any]) -> dict[str, Any]:
    """By dotted name, the settings that make a fit what it is."""
    return {key: value for key, value in _flatten(config).items() if not key.startswith(INCIDENTAL)}


def _was_known(key: str, stored: dict[str, Any]) -> bool:
    """Whether a stored config could have had this setting. Its release may have come before it."""
    groups = itertools.accumulate(key.split("."), lambda group, name: f"{group}.{name}")
    return key.startswith("data.fields") or any(group in stored for group in groups)


def data_fingerprint(*splits: Sequence[Example]) -> str:
    """Changes when a document, its words or its labels do, and not when the folder moves."""
    return cache_key(
        [
            [
                (
                    content_name(each.source.path),
                    content_name(each.source.words),
                    each.values,
                    each.label,
                    # A run that was begun on labels without rows keeps its fingerprint.
                    *([each.sorted_rows()] if each.rows else []),
                )
                for each in examples
            ]
            for examples in splits
        ]
    )


def content_name(path: Path | None) -> str | None:
    return file_digest(path) if path and path.is_file() and os.access(path, os.R_OK) else None


def _flatten(config: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(config, dict):
        return {prefix.rstrip("."): config}
    return {
        key: value
        for name, part in config.items()
        for key, value in _flatten(part, f"{prefix}{name}.").items()
    }
