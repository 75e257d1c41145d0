"""Rows that a line of JSON lists as objects, and what any row's cells must be."""

import json
from collections.abc import Iterable

from docgraph.datasets.tables.names import Names
from docgraph.datasets.tables.text import MAX_COLUMNS, MAX_ROWS, too_large
from docgraph.errors import DataError
from docgraph.fields.schema import Labels, RowLabel

_EXAMPLE = '[{"description": "Pen", "amount": "9.00"}]'


def lists_rows(cell: object) -> bool:
    return isinstance(cell, list) and any(isinstance(item, dict) for item in cell)


def as_row(where: str, values: Labels, cells: Iterable[str]) -> RowLabel | None:
    """Every one of the cells, empty or not. If all are empty, that is no row."""
    row = {}
    for name in cells:
        row[name], *others = values.get(name, ("",))
        if others:
            raise DataError(
                f"{where}, {name!r}: it holds a list, but a row's cell has one value. "
                "Join the values, or give each a row of its own."
            )
    return row if any(row.values()) else None


class ListedRows:
    """One group's rows. All are added before any is taken, as a later one may have more cells."""

    def __init__(self) -> None:
        self._names = Names()
        self._lists: dict[int, tuple[str, list[Labels]]] = {}
        self._count = 0

    @property
    def cells(self) -> tuple[str, ...]:
        return tuple(self._names.spelled.values())

    def add(self, where: str, number: int, items: object) -> None:
        if not isinstance(items, list):
            raise DataError(
                f"{where}: it holds {_shown(items)}, where a list of rows belongs. "
                f"Write it like {_EXAMPLE}, or [] if there are none."
            )
        rows = []
        for place, item in enumerate(items, 1):
            if not isinstance(item, dict | None):
                kind = "lists" if isinstance(item, list) else "strings"
                raise DataError(
                    f"{where}: item {place} is {_shown(item)}, so this mixes objects and {kind}. "
                    f"Write each row as an object, like {_EXAMPLE}."
                )
            within = f"{where}, item {place}"
            rows.append(self._names.values(within, self._names.keyed(within, item or {})))
        self._lists[number] = where, rows
        self._count += len(rows)
        if self._count > MAX_ROWS or len(self._names.spelled) > MAX_COLUMNS:
            raise too_large(where, f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns")

    def take(self, number: int) -> tuple[RowLabel, ...] | None:
        """A line's rows, or None if it says nothing of them."""
        if number not in self._lists:
            return None
        (where, items), cells = self._lists.pop(number), self.cells
        rows = (as_row(f"{where}, item {n}", item, cells) for n, item in enumerate(items, 1))
        return tuple(filter(None, rows))


def _shown(item: object) -> str:
    return json.dumps(item, ensure_ascii=False)[:80].encode(errors="backslashreplace").decode()
