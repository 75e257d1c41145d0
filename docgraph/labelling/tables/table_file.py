"""What each format can do to a table's file. All that is not named stays as it was."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from docgraph.datasets.tables.cells import cell_values
from docgraph.spreadsheets import unguarded

# A file's name, or the values of a field or a cell. JSON Lines also takes a list of rows, or None
# to drop the key.
Cell = str | tuple[str, ...] | list[dict[str, tuple[str, ...]]] | None
Cells = Mapping[str, Cell]


class TableFile(ABC):
    """Lines have the numbers that reading gave them, whatever is added or removed before them.

    `sheet` is as `Table` has it, and any of the names for `file` stands for the table's own.
    """

    @abstractmethod
    def add_column(self, sheet: str, name: str) -> None: ...

    @abstractmethod
    def set(self, sheet: str, number: int, cells: Cells) -> None: ...

    @abstractmethod
    def add(self, sheet: str, after: int | None, cells: Cells) -> None:
        """Below that line if the format allows it, and else at the end."""

    @abstractmethod
    def remove(self, sheet: str, number: int) -> None: ...

    @abstractmethod
    def content(self) -> bytes: ...


def spelled(values: Sequence[str]) -> str | list[str] | None:
    """One text where that is read as it stands, and else a list."""
    if not values:
        return None
    try:
        alone = cell_values(unguarded(values[0])) == tuple(values)
    except ValueError:
        alone = False
    return values[0] if alone else list(values)


def grid_text(cell: Cell) -> str:
    assert isinstance(cell, str | tuple), "Only JSON Lines lists rows."
    value = cell if isinstance(cell, str) else spelled(cell)
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value or ""
