"""Labelled documents, as every loader returns them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from docgraph.fields.schema import Labels, RowLabels
from docgraph.reading.files import Source

SHOWN = 10


@dataclass(frozen=True)
class Example:
    """A document with its field values (extraction) or its class (classification)."""

    source: Source
    values: Labels = field(default_factory=dict, hash=False)
    label: str | None = None
    origin: str = ""  # where the label was written, such as "labels.csv row 7"
    rows: RowLabels = field(default_factory=dict, hash=False)
    group: str | None = None  # its value in the column that `data.group_by` names
    skipped: tuple[str, ...] = ()  # the fields that it has `?` for

    @property
    def names(self) -> set[str]:
        """The fields, groups and cells that it has labels for."""
        cells = (
            f"{name}.{cell}" for name, rows in self.rows.items() for row in rows for cell in row
        )
        return {*self.values, *self.rows, *cells}

    def sorted_rows(self) -> dict[str, list[list[tuple[str, str]]]]:
        """For comparing them, as their order in a table means nothing."""
        return {
            name: sorted(sorted(cell for cell in row.items() if cell[1]) for row in rows)
            for name, rows in self.rows.items()
        }


@dataclass
class Splits:
    train: list[Example] = field(default_factory=list)
    val: list[Example] = field(default_factory=list)
    test: list[Example] = field(default_factory=list)
    unlabelled: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # warnings for the user


@dataclass
class Findings:
    """What a loader meets on its way, besides examples."""

    unlabelled: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # labels that name no one file


def listing(items: Sequence[str]) -> str:
    """The first few items as indented lines, and a count of the rest."""
    lines = [*items[:SHOWN], *([f"and {len(items) - SHOWN} more"] if items[SHOWN:] else [])]
    return "".join(f"\n  {line}" for line in lines)
