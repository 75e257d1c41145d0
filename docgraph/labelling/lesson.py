"""What one fit learns from: the labels at one moment, as a data folder of links."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from docgraph.datasets.matching import fold
from docgraph.labelling.tables.contents import NO_LABEL, UNKNOWN, Contents
from docgraph.labelling.tables.table_file import spelled

LEAST_DOCUMENTS = 3
# One to train on, and one to validate with.
LEAST_A_CLASS = 2
SETTINGS = "quick.yaml"
_TABLE = "train/labels.jsonl"
_LEAST_STEPS, _STEPS_A_DOCUMENT, _MOST_STEPS = 60, 3, 600
_EPOCHS, _CLASS_EPOCHS = 2, 4
# A fit that goes on from a model takes only a small share of `epoch_steps`.
_GOING_ON = 3
BATCHES = {"batch_size": 4, "batch_tokens": 4096}


def steps_for(documents: int) -> int:
    return min(max(_LEAST_STEPS, _STEPS_A_DOCUMENT * documents), _MOST_STEPS)


@dataclass(frozen=True)
class Lesson:
    sorts: bool
    # By document, its line of the table. It is empty while there is too little to learn from.
    lines: Mapping[str, dict[str, Any]]

    @classmethod
    def of_values(cls, contents: Contents, documents: list[str]) -> Self:
        lines, any_value = {}, False
        for document in documents:
            labels = {
                n: each for n, each in contents.labels.get(document, {}).items() if each.whole
            }
            if not labels:
                continue
            any_value |= any(label.rows for label in labels.values())
            lines[document] = {
                name: list(labels.get(name, NO_LABEL).values) for name in contents.fields
            } | {
                group: [
                    {cell: spelled([text]) for cell, text in zip(cells, row, strict=True)}
                    # A row of nothing names the cells, where no document has any.
                    for row in labels[group].rows or [("",) * len(cells)]
                ]
                if group in labels
                else [dict.fromkeys(cells, UNKNOWN)]
                for group, cells in contents.groups.items()
            }
        return cls(False, lines if any_value and len(lines) >= LEAST_DOCUMENTS else {})

    @classmethod
    def of_classes(cls, classes: Mapping[str, str]) -> Self:
        """A class with a single document would stop the fit, so it waits for a second."""
        counts = Counter(map(fold, classes.values()))
        ready = {name for name, count in counts.items() if count >= LEAST_A_CLASS}
        lines = {name: {"label": [each]} for name, each in classes.items() if fold(each) in ready}
        return cls(True, lines if len(ready) > 1 else {})

    @classmethod
    def read(cls, root: Path) -> Self:
        sorts = yaml.safe_load((root / SETTINGS).read_bytes())["task"] == "classification"
        lines = map(json.loads, (root / _TABLE).read_bytes().splitlines())
        return cls(sorts, {line.pop("file"): line for line in lines})

    def write(self, root: Path, documents: Path, goes_on: bool) -> None:
        table = root / _TABLE
        for name in self.lines:
            link = table.parent / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to((documents / name).absolute())
        lines = (json.dumps({"file": name, **line}) for name, line in self.lines.items())
        table.write_text("".join(f"{line}\n" for line in lines))
        (root / SETTINGS).write_text(yaml.safe_dump(self._settings(goes_on)))

    def _settings(self, goes_on: bool) -> dict[str, Any]:
        """For a quick fit: few steps, no cross-validation, and one network unless it `goes_on`."""
        if self.sorts:
            return {"task": "classification", "trainer": {"max_epochs": _CLASS_EPOCHS}}
        steps = steps_for(len(self.lines)) // _EPOCHS * (_GOING_ON if goes_on else 1)
        return {
            "task": "extraction",
            "data": BATCHES | {"epoch_steps": steps, "held_out": 0, "calibrate_on_ocr": False},
            "model": {} if goes_on else {"network": {"members": 1}},
            "trainer": {"max_epochs": _EPOCHS},
        }
