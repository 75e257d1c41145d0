"""A call for a fit or the like, and the config files that it names, before any parser sees it."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from docgraph.errors import ConfigError

_PACKAGE = Path(__file__).parent
# Inside the package in a wheel, and beside it in a checkout.
SHIPPED = _PACKAGE / "lightning_configs"
if not SHIPPED.is_dir():
    SHIPPED = _PACKAGE.parent / "lightning_configs"
CONFIG_FLAGS = ("--config", "-c")
TASKS = ("extraction", "classification")


def find_config(name: str) -> Path:
    """Look in the working folder, then among the shipped configs."""
    for path in (Path(name), SHIPPED / name):
        if path.is_file():
            return path
    shipped = ", ".join(sorted(str(path.relative_to(SHIPPED)) for path in SHIPPED.rglob("*.yaml")))
    raise ConfigError(f"There is no config {name} here, nor among the shipped ones: {shipped}.")


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise ConfigError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(config, dict):
        raise ConfigError(f"{path} must hold settings, such as `data:` and `model:`.")
    return config


def plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings given in Python, as a config would hold them."""

    def as_text(value: object) -> str:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        raise ConfigError(
            f"A {type(value).__name__} cannot be saved in a run's config. Give settings as YAML "
            'holds them, and a class as {"class_path": ..., "init_args": {...}}.'
        )

    return json.loads(json.dumps(settings, default=as_text))


@dataclass(frozen=True)
class Call:
    """A command with its arguments. `overrides` are shaped as in YAML, and win over those."""

    command: str
    arguments: Sequence[str]
    overrides: dict[str, Any] = field(default_factory=dict)

    @property
    def configs(self) -> list[Path]:
        return [find_config(name) for _, name in self._values(*CONFIG_FLAGS)]

    @property
    def located(self) -> list[str]:
        """The arguments, with each config's path in place of its name, and then the overrides."""
        found = list(self.arguments)
        for index, name in self._values(*CONFIG_FLAGS):
            found[index] = found[index].removesuffix(name) + str(find_config(name))
        # A parser takes a config as its text too.
        return found + ([f"--config={yaml.safe_dump(self.overrides)}"] if self.overrides else [])

    @property
    def task(self) -> str:
        """It decides which flags there are, so it has to be known before they are parsed."""
        task = TASKS[0]
        flags = [{"task": value} for _, value in self._values("--task")]
        for settings in (*map(read_config, self.configs), *flags, self.overrides):
            task = settings.get("task", task)
        if task not in TASKS:
            raise ConfigError(f"task is {' or '.join(TASKS)}, not {task!r}.")
        return task

    def _values(self, *flags: str) -> Iterator[tuple[int, str]]:
        """The value of each use of the flags, with the index of the argument that holds it."""
        for index, argument in enumerate(self.arguments):
            flag, equals, value = argument.partition("=")
            if flag in flags and equals:
                yield index, value
            elif flag in flags and index + 1 < len(self.arguments):
                yield index + 1, self.arguments[index + 1]
