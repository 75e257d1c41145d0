"""The sweep file: a base config, variants or a grid, and seeds."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from docgraph.configs import SHIPPED
from docgraph.errors import ConfigError

MAX_RUNS = 10_000
# The sweep gives each run these itself.
RESERVED = ("seed_everything", "run_dir")

Settings = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]
FindConfig = Callable[[str], Path]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class _SweepFile(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    base: Annotated[list[str], BeforeValidator(_listed)]
    settings: Settings = {}
    variants: dict[str, Settings] = {}
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1)] = [0]
    reference: str | None = None


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML would read a variant named `off` as False, and keep one of two that share a name."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value} is twice", key.start_mark)
                seen.add(key.value)
                key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


@dataclass(frozen=True)
class Variant:
    name: str
    arguments: list[str]
    # An earlier variant, whose model of the same seed this one is distilled from.
    teacher: str | None = None


@dataclass(frozen=True)
class Sweep:
    """`base` and each variant's `arguments` are parts of a `docgraph fit` command line."""

    name: str
    base: list[str]
    variants: list[Variant]
    seeds: list[int]
    reference: str


def read_sweep(path: Path, seeds: Sequence[int] | None = None) -> Sweep:
    """`seeds` take the place of the file's."""
    file, find = _parse(path, seeds), partial(_find_for, path)
    if not file.variants and not file.grid:
        raise ConfigError(f"{path} has nothing to compare. Give it `variants:` or `grid:`.")
    count = max(len(file.variants), 1) * math.prod(map(len, file.grid.values())) * len(file.seeds)
    if count > MAX_RUNS:
        raise ConfigError(f"{path} asks for {count:,} runs, over the limit of {MAX_RUNS:,}.")
    variants: list[Variant] = []
    for name, settings in (file.variants or {"": {}}).items():
        teacher = settings.pop("teacher", None)
        if teacher is not None and (file.grid or teacher not in [each.name for each in variants]):
            raise ConfigError(
                f"{path}: {name}'s teacher must be a variant before it, in a file with no grid."
            )
        for values in product(*file.grid.values()):
            point = dict(zip(file.grid, values, strict=True))
            parts = [name, *(f"{key}={_typed(value)}" for key, value in point.items())]
            arguments = _arguments(settings, find) + _arguments(point, find)
            variants.append(Variant(", ".join(filter(None, parts)), arguments, teacher))
    names = [variant.name for variant in variants]
    if len(set(names)) < len(names) or len(set(file.seeds)) < len(file.seeds):
        raise ConfigError(f"{path}: a seed or a value of the grid is there twice. Remove one.")
    if (reference := file.reference or names[0]) not in names:
        raise ConfigError(f"{path}: the reference {reference!r} is none of: {'; '.join(names)}.")
    base = _arguments({"config": file.base}, find) + _arguments(file.settings, find)
    return Sweep(path.stem, base, variants, file.seeds, reference)


def _find_for(sweep_file: Path, name: str) -> Path:
    """As on a command line, and also beside the sweep file, which may have its base's name."""
    beside = [] if sweep_file.is_relative_to(SHIPPED) else [sweep_file.parent / name]
    for path in (Path(name), *beside, SHIPPED / name):
        if path.is_file() and not path.samefile(sweep_file):
            return path
    raise ConfigError(
        f"{sweep_file} names the config {name}, which is not in the working folder, beside that "
        "file, or among the shipped ones."
    )


def _parse(path: Path, seeds: Sequence[int] | None) -> _SweepFile:
    try:
        with path.open("rb") as stream:
            content = yaml.load(stream, _Loader)
    except yaml.YAMLError as error:
        raise ConfigError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict) or "base" not in content:
        raise ConfigError(
            f"{path} is no sweep file: it has no `base:`. The first --config names the sweep, such "
            "as ablations/kie.yaml, and any others are overlays for all its runs."
        )
    try:
        return _SweepFile.model_validate(content | ({} if seeds is None else {"seeds": seeds}))
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
        keys = ", ".join(_SweepFile.model_fields)
        raise ConfigError(f"{path}: {'; '.join(problems)}. A sweep file has {keys}.") from error


def _arguments(settings: dict[str, Any], find: FindConfig) -> list[str]:
    """Overlays come first, so that the settings beside them win."""
    if reserved := [key for key in RESERVED if key in settings]:
        raise ConfigError(f"The sweep gives each run its {reserved[0]}. Remove that setting.")
    overlays = [f"--config={find(str(name))}" for name in _listed(settings.get("config") or [])]
    flags = [f"--{key}={_typed(value)}" for key, value in settings.items() if key != "config"]
    return overlays + flags


def _typed(value: Any) -> str:
    """A setting as one would type it after its flag."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
