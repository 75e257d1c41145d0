"""CSV, TSV and JSON Lines. A line that does not change keeps its bytes."""

import codecs
import csv
import io
import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docgraph.datasets.tables.cells import tidy
from docgraph.datasets.tables.csv_table import find_header
from docgraph.datasets.tables.grid import column_key, place_among
from docgraph.formats.plain_text import decoded
from docgraph.labelling.tables.table_file import Cell, Cells, TableFile, grid_text, spelled
from docgraph.spreadsheets import guarded

# Without the byte order mark, Excel takes UTF-8 for its local code page.
NEW_CSV = "\ufefffile\r\n".encode()
_MARK = "\ufeff"


class _TextFile(TableFile):
    def __init__(self, data: bytes, name: str, in_unicode: bool) -> None:
        """With `in_unicode`, a file in a code page is saved as UTF-8."""
        encoding = decoded(data, name).encoding
        if encoding == "utf_16":
            encoding = "utf_16_be" if data.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
        text = data.decode(encoding)
        self._start = _MARK * text.startswith(_MARK)
        if in_unicode and not encoding.startswith("utf"):
            encoding, self._start = "utf_8", _MARK * isinstance(self, CsvFile)
        self._encoding = encoding
        lines = io.StringIO(text.removeprefix(_MARK), newline="").readlines()
        self._end = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
        self._lines = dict(enumerate(lines, 1))
        self._added: dict[int | None, list[str]] = defaultdict(list)

    @abstractmethod
    def _changed(self, line: str, cells: Cells) -> str:
        """Without a line end. A new line starts from an empty one."""

    def set(self, sheet: str, number: int, cells: Cells) -> None:
        self._lines[number] = self._changed(self._lines[number], cells) + self._end

    def add(self, sheet: str, after: int | None, cells: Cells) -> None:
        self._added[after].append(self._changed("", cells) + self._end)

    def remove(self, sheet: str, number: int) -> None:
        self._lines[number] = ""

    def content(self) -> bytes:
        lines = [
            each
            for number, line in [*self._lines.items(), (None, "")]
            for each in (line, *self._added.get(number, ()))
            if each
        ]
        ended = (line if line.endswith(("\r", "\n")) else line + self._end for line in lines)
        return (self._start + "".join(ended)).encode(self._encoding)


class CsvFile(_TextFile):
    def __init__(self, data: bytes, name: str, in_unicode: bool = False) -> None:
        super().__init__(data, name, in_unicode)
        lines = list(self._lines.values())
        self._top, self._separator = find_header(Path(name), io.StringIO("".join(lines), None))
        above, below = lines[: self._top - 1], lines[self._top - 1 :]
        self._lines = dict(enumerate([*above, *self._records(below)], 1))
        self._header = self._cells(self._lines[self._top])
        if len(self._header) == 1 and name.casefold().endswith(".tsv"):
            self._separator = "\t"
        quoted = self._separator.join(f'"{each}"' for each in self._header)
        self._quotes_all = below[0].strip() == quoted

    def _reader(self, lines: list[str]) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True)

    def _records(self, lines: list[str]) -> Iterator[str]:
        """A quoted cell may hold line breaks."""
        reader, start = self._reader(lines), 0
        for _ in reader:
            yield "".join(lines[start : reader.line_num])
            start = reader.line_num

    def _cells(self, line: str) -> list[str]:
        return next(self._reader([line]), [])

    def add_column(self, sheet: str, name: str) -> None:
        before = [column_key(cell) for cell in self._header if tidy(cell)]
        self._header = [*self._header, name]
        for number, line in self._lines.items():
            keys = [column_key(cell) for cell in self._cells(line) if tidy(cell)]
            if number >= self._top and keys:
                # The header comes again where two tables were joined.
                self.set(sheet, number, {name: (name,) * (keys == before)})

    def _changed(self, line: str, cells: Cells) -> str:
        texts = self._cells(line)
        texts += [""] * (len(self._header) - len(texts))
        for name, cell in cells.items():
            texts[place_among(name, self._header)] = guarded(grid_text(cell))
        out = io.StringIO()
        quoting: Any = csv.QUOTE_ALL if self._quotes_all else csv.QUOTE_MINIMAL
        csv.writer(out, delimiter=self._separator, quoting=quoting).writerow(texts)
        return out.getvalue().removesuffix("\r\n")


class _Number(str):
    """A JSON number, with the digits that were written."""


class JsonLinesFile(_TextFile):
    def add_column(self, sheet: str, name: str) -> None:
        """Each line names its own."""

    def add_cell(self, number: int, group: str, cell: str, value: str) -> None:
        """To each of the rows that the line lists."""
        record = _parsed(self._lines[number])
        for row in filter(None, record[list(record)[place_among(group, list(record))]]):
            row[cell] = value if any(row.values()) else None
        self._lines[number] = _dumped(record) + self._end

    def _changed(self, line: str, cells: Cells) -> str:
        record = _parsed(line or "{}")
        for name, cell in cells.items():
            keys = [*record, name if line else self._spelling(name)]
            key = keys[place_among(name, keys)]
            record[key] = _as_json(cell)
            if cell is None:
                del record[key]
        return _dumped(record)

    def _spelling(self, name: str) -> str:
        first = next((line for line in self._lines.values() if line.strip()), "{}")
        keys = [*_parsed(first), name]
        return keys[place_among(name, keys)]


def _as_json(cell: Cell) -> object:
    if isinstance(cell, list):
        return [{name: spelled(values) for name, values in row.items()} for row in cell]
    return cell if isinstance(cell, str) else spelled(cell or ())


def _parsed(line: str) -> dict[str, Any]:
    kept = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), _Number)
    return json.loads(line.strip(), strict=False, **kept)  # type: ignore[arg-type]


def _dumped(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{_dumped(key)}: {_dumped(each)}" for key, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_dumped, value))}]"
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
