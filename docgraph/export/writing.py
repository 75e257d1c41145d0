"""Writing records to a file, one at a time, in the format that its name asks for."""

import csv
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from docgraph.export.columns import Cell, Columns
from docgraph.export.destination import replacing
from docgraph.export.json_lines import escaped, json_line
from docgraph.records import Record
from docgraph.spreadsheets import guarded

SUFFIXES = (".jsonl", ".csv", ".xlsx")


def write_records(records: Iterable[Record], out: Path, columns: Columns, scratch: Path) -> None:
    """Until all is written, `out` stays as it was. `scratch` is a folder on the same disk."""
    with replacing(out, scratch) as partial:
        match out.suffix.lower():
            case ".jsonl":
                with partial.open("w", encoding="utf-8") as file:
                    file.writelines(f"{json_line(record)}\n" for record in records)
            case ".csv":
                # Without the byte order mark, Excel takes UTF-8 for its local code page.
                with partial.open("w", encoding="utf-8-sig", newline="") as file:
                    writer = csv.writer(file)
                    writer.writerow(map(_csv_cell, columns.header()))
                    writer.writerows(map(_csv_cell, columns.row(record)) for record in records)
            case _:
                from docgraph.export.workbook import write_workbook  # slow to import

                with TemporaryDirectory(dir=scratch) as parts:
                    write_workbook(partial, columns.header(), map(columns.row, records), parts)


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return guarded(escaped(cell))
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"{cell:f}" if isinstance(cell, Decimal) else cell
