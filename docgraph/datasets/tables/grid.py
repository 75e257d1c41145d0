"""What CSV files and sheets share: a header somewhere near the top, and rows below it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from docgraph.datasets.tables.cells import tidy
from docgraph.datasets.tables.text import MAX_COLUMNS, too_large
from docgraph.errors import DataError

Record = tuple[int, dict[str, object]]  # a row's number, and its cells by column name
FILE_COLUMNS = ("file", "filename", "file_name")
HEADER_WITHIN = 50  # rows


def column_key(name: str) -> str:
    """Equal for `Party A` and `party_a`."""
    return re.sub(r"[\s_-]+", "_", tidy(name).casefold())


def place_among(name: str, names: Sequence[str]) -> int:
    """The index of a column, however it is spelled. `file` is any of that column's names."""
    keys = list(map(column_key, names))
    wanted = FILE_COLUMNS if name == FILE_COLUMNS[0] else [column_key(name)]
    return next(at for at, key in enumerate(keys) if key in wanted)


def is_header(cells: Sequence[str]) -> bool:
    keys = [column_key(cell) for cell in cells if cell.strip()]
    return len(keys) > 1 and any(key in FILE_COLUMNS for key in keys)


def is_file_alone(cells: Sequence[str]) -> bool:
    """The header of a table with no fields, as may stand beside one of rows. Or a title."""
    keys = [column_key(cell) for cell in cells if cell.strip()]
    return len(keys) == 1 and keys[0] in FILE_COLUMNS


def no_header(path: Path) -> DataError:
    return DataError(
        f"{path} has no header in its first {HEADER_WITHIN} rows. Name one column `file`, "
        "for the documents' names, and each other column after its field."
    )


def grid_records(path: Path | str, rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Record]:
    """The records of numbered rows, of which the first is the header."""
    rows = iter(rows)
    number, cells = next(rows)
    header = [tidy(cell) for cell in cells]
    named = [name for name in header if name]
    if len(named) > MAX_COLUMNS:
        raise too_large(path, f"{MAX_COLUMNS:,} columns")
    keys = [column_key(name) for name in named]
    for name, key in zip(named, keys, strict=True):
        if keys.count(key) > 1:
            raise DataError(
                f"{path} row {number} has the column {name!r} twice. Keep one, and write several "
                'values as a list like ["one", "two"], or in several rows.'
            )
    yield number, dict.fromkeys(named)

    for number, cells in rows:
        filled = {index: cell for index, cell in enumerate(cells) if tidy(cell)}
        if len(filled) == len(keys) and list(map(column_key, filled.values())) == keys:
            continue  # the header again, where two tables were joined
        record: dict[str, object] = {}
        for index, cell in filled.items():
            if index < len(header) and header[index]:
                record[header[index]] = cell
            elif index > 0 or not cell.strip().isdigit():  # pandas numbers rows in such a column
                raise DataError(
                    f"{path} row {number} has {cell[:80]!r} in column {index + 1}, which has no "
                    "name. Name the column in the header, or clear the cell."
                )
        yield number, record
