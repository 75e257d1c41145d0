"""Writing records to a file, one at a time, in the format that its name asks for."""

import csv
from collections.abc import Iterable
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from docgraph.export.columns import Cell, Columns
from docgraph.export.destination import replacing
from docgraph.export.json_lines import escaped, json_line
from docgraph.export.table_names import TableNames
from docgraph.records import Record
from docgraph.spreadsheets import guarded

SUFFIXES = (".jsonl", ".csv", ".xlsx")
_GROUP_NAME_LENGTH = 60


def group_files(out: Path, columns: Columns) -> list[Path]:
    """The files that are written beside `out`: for CSV, one for each group of rows."""
    if out.suffix.lower() != ".csv":
        return []
    names = map(TableNames(_GROUP_NAME_LENGTH).take, (group.name for group in columns.groups))
    return [out.with_name(f"{out.stem}.{name}{out.suffix}") for name in names]


def write_records(records: Iterable[Record], out: Path, columns: Columns, scratch: Path) -> None:
    """Until all is written, every file stays as it was. `scratch` is a folder on `out`'s disk."""
    with replacing(out, scratch) as partial, ExitStack() as others:
        match out.suffix.lower():
            case ".jsonl":
                with partial.open("w", encoding="utf-8") as file:
                    file.writelines(f"{json_line(record)}\n" for record in records)
            case ".csv":
                partials = [partial]
                for path in group_files(out, columns):
                    # A link may lead to another disk.
                    beside = path.resolve().parent == out.resolve().parent
                    partials.append(
                        others.enter_context(replacing(path, scratch if beside else None))
                    )
                _write_csv(partials, columns, records)
            case _:
                from docgraph.export.workbook import write_workbook  # slow to import

                with TemporaryDirectory(dir=scratch) as parts:
                    write_workbook(partial, columns, records, parts)


def _write_csv(paths: list[Path], columns: Columns, records: Iterable[Record]) -> None:
    with ExitStack() as files:
        # Without the byte order mark, Excel takes UTF-8 for its local code page.
        writers = [
            csv.writer(files.enter_context(path.open("w", encoding="utf-8-sig", newline="")))
            for path in paths
        ]
        for writer, header in zip(writers, columns.headers(), strict=True):
            writer.writerow(map(_csv_cell, header))
        for record in records:
            for table, row in columns.rows(record):
                writers[table].writerow(map(_csv_cell, row))


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return guarded(escaped(cell))
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"{cell:f}" if isinstance(cell, Decimal) else cell
