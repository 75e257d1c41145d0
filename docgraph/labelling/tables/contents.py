"""What a folder's tables hold at one moment, by document, as `fit` reads it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from docgraph.datasets.tables.table import NOT_LABELLED, Row, Table
from docgraph.datasets.tables.table_set import TableFiles

UNKNOWN = "?"
Texts = tuple[str, ...]


class Label(NamedTuple):
    """A document's class, field or group. A value is a row of one cell.

    Unless it is `whole` there may be more, and the table says so with a `?`: `fit` then ignores it.
    """

    rows: tuple[Texts, ...] = ()
    whole: bool = False

    def same_as(self, other: "Label") -> bool:
        return (sorted(self.rows), self.whole) == (sorted(other.rows), other.whole)

    @property
    def values(self) -> Texts:
        """A field's, as the table has them."""
        return (*(text for (text,) in self.rows), *(() if self.whole else (UNKNOWN,)))

    def rows_of(self, width: int) -> list[Texts]:
        """A group's, as the table has them."""
        return [*self.rows, *([] if self.whole else [(UNKNOWN,) * width])]


NO_LABEL = Label()
Labelled = Mapping[str, Label]  # by field or group; what is left out has no label


def is_row(texts: Iterable[str]) -> bool:
    return any(text and text not in NOT_LABELLED for text in texts)


@dataclass(frozen=True)
class Contents:
    files: TableFiles = field(default_factory=lambda: TableFiles(None, {}))
    data: Mapping[Path, bytes] = field(default_factory=dict)
    tables: tuple[Table, ...] = ()
    # From a `file` cell to its document's name. It leaves a cell that fits no one as it is.
    document_of: Callable[[str], str] = str

    @cached_property
    def fields(self) -> Texts:
        return tuple(name for table in self.tables for name in table.columns)

    @cached_property
    def groups(self) -> dict[str, Texts]:
        return {name: cells for table in self.tables for name, cells in table.groups.items()}

    @cached_property
    def lines(self) -> list[dict[str, list[Row]]]:
        """Of each table, by document."""
        found: list[dict[str, list[Row]]] = [defaultdict(list) for _ in self.tables]
        for own, table in zip(found, self.tables, strict=True):
            for row in table.rows:
                own[self.document_of(row.file)].append(row)
        return list(map(dict, found))

    @cached_property
    def labels(self) -> dict[str, Labelled]:
        found: dict[str, dict[str, Label]] = defaultdict(dict)
        for table, by_document in zip(self.tables, self.lines, strict=True):
            for document, lines in by_document.items():
                own = {name: _field_label(name, lines) for name in table.columns}
                own |= {name: _group_label(name, table, lines) for name in table.groups}
                found[document] |= {name: each for name, each in own.items() if each != NO_LABEL}
        return {document: own for document, own in found.items() if own}

    def label(self, document: str, name: str) -> Label:
        return self.labels.get(document, {}).get(name, NO_LABEL)


def _field_label(name: str, lines: list[Row]) -> Label:
    values = dict.fromkeys(value for line in lines for value in line.values.get(name, ()))
    known = tuple((value,) for value in values if value not in NOT_LABELLED)
    return Label(known, len(known) == len(values))


def _group_label(name: str, table: Table, lines: list[Row]) -> Label:
    listed = [line.groups[name] for line in lines if name in line.groups]
    rows = [tuple(row[cell] for cell in table.groups[name]) for each in listed for row in each]
    known = tuple(filter(is_row, rows))
    return Label(known, bool(listed) and len(known) == len(rows))
