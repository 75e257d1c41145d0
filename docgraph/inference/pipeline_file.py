"""What a pipeline's YAML file says, with the line of each entry for messages."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn

import yaml

from docgraph.errors import ConfigError, DocumentError
from docgraph.formats.plain_text import read_text
from docgraph.inference.builtin import PREFIX

_KEYS = ("classify", "split", "extract")
_NULL = "tag:yaml.org,2002:null"
_FORM = (
    "A pipeline has `classify: RUN/model`, and may have `split: false`, and `extract:` with an "
    "indented line like `invoice: RUN/model` for each class."
)


class Entry(NamedTuple):
    """A model's name, as `model_path` takes it."""

    model: str | Path
    where: str


@dataclass(frozen=True)
class PipelineFile:
    classify: Entry
    split: bool
    # By class, as it is typed.
    extract: dict[str, Entry]


def read_pipeline_file(path: Path) -> PipelineFile:
    """Nodes are read, not values: they know their lines, and a class called `no` stays text."""
    nodes = {}
    for key, line, node in _entries(path, _composed(path)):
        if key not in _KEYS:
            _refuse(path, line, f"{key!r} is none of {', '.join(_KEYS)}. {_FORM}")
        nodes[key] = line, node
    if "classify" not in nodes:
        raise ConfigError(f"{path} names no classifier. {_FORM}")
    extract = _entries(path, nodes["extract"][1]) if "extract" in nodes else ()
    return PipelineFile(
        _model(path, *nodes["classify"]),
        "split" not in nodes or _truth(path, *nodes["split"]),
        {name: _model(path, line, node) for name, line, node in extract},
    )


def _composed(path: Path) -> yaml.Node | None:
    try:
        # Text that is copied from a web page is indented with no-break spaces.
        text = read_text(path).replace("\xa0", " ").expandtabs(2)
        return yaml.compose(text, yaml.SafeLoader)
    except OSError as error:
        raise ConfigError(f"Cannot read the pipeline {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        _refuse(path, line, f"This is not YAML ({error.problem}). {_FORM}")
    except (yaml.YAMLError, DocumentError, RecursionError):
        raise ConfigError(f"{path} is not YAML text. {_FORM}") from None


def _entries(path: Path, node: yaml.Node | None) -> Iterator[tuple[str, int, yaml.Node]]:
    if node is None or node.tag == _NULL:
        return
    if not isinstance(node, yaml.MappingNode):
        _refuse(path, node.start_mark.line + 1, f"Lines like `name: value` belong here. {_FORM}")
    lines: dict[str, int] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            _refuse(path, line, "Give each name a line of its own.")
        if key.value in lines:
            _refuse(path, line, f"{key.value!r} is in line {lines[key.value]} too; keep one.")
        lines[key.value] = line
        yield key.value, line, value


def _model(path: Path, line: int, node: yaml.Node) -> Entry:
    if not isinstance(node, yaml.ScalarNode) or node.tag == _NULL or not node.value.strip():
        _refuse(path, line, "Name one model folder here, such as RUN/model, or remove the line.")
    name: str = node.value.strip()
    # Path.expanduser raises on an unknown user.
    folder = path.parent / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111
    return Entry(name if name.startswith(PREFIX) else folder, f"{path}, line {line}")


def _truth(path: Path, line: int, node: yaml.Node) -> bool:
    truth = yaml.SafeLoader.bool_values.get(str(node.value).lower())
    if truth is None:
        _refuse(path, line, "`split` is true or false.")
    return truth


def _refuse(path: Path, line: int, problem: str) -> NoReturn:
    raise ConfigError(f"{path}, line {line}: {problem}") from None
