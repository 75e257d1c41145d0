"""The changes to a folder's tables that give documents other labels, or the tables more names."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from docgraph.datasets.tables.table import Row, Table
from docgraph.errors import DataError
from docgraph.labelling.tables.contents import NO_LABEL, UNKNOWN, Contents, Label, Labelled, Texts
from docgraph.labelling.tables.table_file import Cell, Cells, TableFile
from docgraph.labelling.tables.text_files import NEW_CSV, CsvFile, JsonLinesFile
from docgraph.spreadsheets import unguarded


class Revision:
    """It writes nothing: `edited` has the files to write, and `files` says what they are for."""

    def __init__(
        self, folder: Path, before: Contents, known_groups: Collection[str], in_unicode: bool
    ) -> None:
        self.edited: dict[Path, TableFile] = {}
        self.files = before.files._replace(by_group=dict(before.files.by_group))
        self._folder, self._before = folder, before
        self._known_groups, self._in_unicode = known_groups, in_unicode

    def _file(self, path: Path) -> TableFile:
        if path not in self.edited:
            data, suffix = self._before.data.get(path, b""), path.suffix.casefold()
            if suffix == ".xlsx":
                # openpyxl is slow to import.
                from docgraph.labelling.tables.xlsx_file import XlsxFile

                self.edited[path] = XlsxFile(data, path, self._known_groups)
            elif suffix == ".jsonl":
                self.edited[path] = JsonLinesFile(data or b"\n", path.name, self._in_unicode)
            else:
                data = data if data.strip() else NEW_CSV
                self.edited[path] = CsvFile(data, path.name, self._in_unicode)
        return self.edited[path]

    def add_field(self, name: str, first_document: str, values: Mapping[str, str]) -> None:
        """Those that are listed get a `?`, as an empty cell would say that they lack it.

        `values` are by document, of some that are not listed.
        """
        path = self.files.main or self._folder / "labels.csv"
        self.files = self.files._replace(main=path)
        table = next((table for table in self._before.tables if table.path == path), None)
        sheet = table.sheet if table else ""
        self._file(path).add_column(sheet, name)
        for line in table.rows if table else ():
            self._file(path).set(sheet, line.number, {name: (UNKNOWN,)})
        for document, value in values.items():
            self._file(path).add(sheet, None, {"file": _file_cell(document), name: (value,)})
        if not (values or (table and table.rows)) and isinstance(self._file(path), JsonLinesFile):
            self._file(path).add(sheet, None, {"file": first_document, name: (UNKNOWN,)})

    def add_group(self, name: str, cells: Sequence[str], first_document: str) -> None:
        main = self.files.main
        if main and main.suffix.casefold() == ".jsonl":
            listed: Cells = {name: _listed(cells, NO_LABEL.rows_of(len(cells)))}
            if self._before.tables and self._before.tables[0].path == main:
                self._file(main).set("", self._before.tables[0].rows[0].number, listed)
            else:
                self._file(main).add("", None, {"file": first_document, **listed})
            return
        if main and main.suffix.casefold() == ".xlsx":
            path, sheet = main, name
            self._file(path).add_sheet(name)  # type: ignore[attr-defined]
        else:
            path, sheet = self._folder / f"labels.{name}{main.suffix if main else '.csv'}", ""
            self.files.by_group[name] = path
        for cell in cells:
            self._file(path).add_column(sheet, cell)

    def add_cell(self, group: str, name: str) -> None:
        table = next(table for table in self._before.tables if group in table.groups)
        file = self._file(table.path)
        file.add_column(table.sheet, name)
        for line in table.rows:
            if isinstance(file, JsonLinesFile) and not table.flat:
                if line.groups.get(group):
                    file.add_cell(line.number, group, name, UNKNOWN)
            elif line.groups.get(group):
                file.set(table.sheet, line.number, {name: (UNKNOWN,)})

    def relabel(self, document: str, changes: Labelled) -> None:
        before = self._before.labels.get(document, {})
        labels = {
            name: changes.get(name, before.get(name, NO_LABEL)) for name in {*before, *changes}
        }
        for table, lines in zip(self._before.tables, self._before.lines, strict=True):
            if not changes.keys().isdisjoint([*table.columns, *table.groups]):
                _Lines(self._file(table.path), table, document, lines.get(document, [])).take(
                    labels, changes.keys()
                )


class _Lines:
    """One document's lines in one table."""

    def __init__(self, file: TableFile, table: Table, document: str, lines: list[Row]) -> None:
        self._file, self._table, self._lines = file, table, lines
        self._name = lines[0].file if lines else _file_cell(document)

    def take(self, labels: Labelled, changed: Collection[str]) -> None:
        table = self._table
        own = {name: labels.get(name, NO_LABEL) for name in (*table.columns, *table.groups)}
        if all(label == NO_LABEL for label in own.values()) and not self._holds_the_names():
            for line in self._lines:
                self._file.remove(table.sheet, line.number)
            return
        cells: dict[str, Cell] = {name: own[name].values for name in table.columns}
        if not table.flat:
            cells |= {name: self._listed(name, own[name]) for name in table.groups}
        for name in cells.keys() & changed:
            self._set(name, cells[name])
        if table.flat:
            self._set_rows(own, cells)
        elif not self._lines:
            self._add(cells)

    def _holds_the_names(self) -> bool:
        """JSON Lines has no header, so its names go with the last line that has them."""
        if not isinstance(self._file, JsonLinesFile):
            return False
        listed = () if self._table.flat else self._table.groups
        is_last = len(self._lines) == len(self._table.rows)
        return is_last or not all(map(self._is_listed_elsewhere, listed))

    def _is_listed_elsewhere(self, group: str) -> bool:
        own = {line.number for line in self._lines}
        return any(line.groups.get(group) for line in self._table.rows if line.number not in own)

    def _listed(self, group: str, label: Label) -> Cell:
        cells = self._table.groups[group]
        if label.rows or not self._is_listed_elsewhere(group):
            return _listed(cells, label.rows_of(len(cells)) or [("",) * len(cells)])
        return [] if label.whole else None

    def _set(self, name: str, cell: Cell) -> None:
        """Where the lines repeat a value they repeat the new one. Else the first has all."""
        repeated = isinstance(cell, tuple) and len({e.values.get(name) for e in self._lines}) == 1
        for at, line in enumerate(self._lines):
            if at == 0 or repeated:
                self._file.set(self._table.sheet, line.number, {name: cell})
            elif name in line.values or name in line.groups:
                empty = () if isinstance(cell, tuple) else None
                self._file.set(self._table.sheet, line.number, {name: empty})

    def _set_rows(self, labels: Labelled, fields: Cells) -> None:
        """A line that is still right stays, and of the others only the cells that differ change."""
        if len(self._table.groups) > 1:
            raise DataError(f"{self._table.place} has several groups side by side. Part them.")
        [(group, names)] = self._table.groups.items()
        empty = ("",) * len(names)
        waiting, spare = labels[group].rows_of(len(names)) or [empty], []
        for line in self._lines:
            held = tuple(map(line.groups[group][0].get, names)) if line.groups[group] else empty
            if held in waiting:
                waiting.remove(held)  # type: ignore[arg-type]
            else:
                spare.append((line.number, _cells(names, held)))  # type: ignore[arg-type]
        for (number, old), row in zip(spare, waiting, strict=False):
            differing = dict(_cells(names, row).items() - old.items())
            self._file.set(self._table.sheet, number, differing)
        for number, _ in spare[len(waiting) :]:
            self._file.remove(self._table.sheet, number)
        for row in waiting[len(spare) :]:
            self._add({**fields, **_cells(names, row)})

    def _add(self, cells: Cells) -> None:
        after = self._lines[-1].number if self._lines else None
        self._file.add(self._table.sheet, after, {"file": self._name, **cells})


def _file_cell(document: str) -> str:
    """Reading would take an apostrophe before `=` for a spreadsheet's."""
    return document if unguarded(document) == document else f"./{document}"


def _cells(names: Sequence[str], row: Texts) -> dict[str, Texts]:
    return {name: (text,) if text else () for name, text in zip(names, row, strict=True)}


def _listed(names: Sequence[str], rows: Sequence[Texts]) -> Cell:
    return [_cells(names, row) for row in rows]


def revised(before: Mapping[str, Labelled], changes: Mapping[str, Labelled]) -> dict[str, Labelled]:
    """The labels that the tables must hold after these changes."""
    return {**before, **{name: {**before.get(name, {}), **own} for name, own in changes.items()}}
