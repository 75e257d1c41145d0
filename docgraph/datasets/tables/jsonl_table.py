"""Read JSON Lines: one object a line."""

import io
from collections.abc import Iterator
from pathlib import Path

from docgraph.datasets.tables.cells import parse_json
from docgraph.datasets.tables.grid import Record
from docgraph.datasets.tables.text import read_text
from docgraph.errors import DataError


def read_jsonl(path: Path) -> Iterator[Record]:
    # Not str.splitlines, which also breaks at characters that a JSON string may hold.
    for number, line in enumerate(io.StringIO(read_text(path)), 1):
        if not line.strip():
            continue
        try:
            record = parse_json(line.strip())
            if not isinstance(record, dict):
                raise ValueError("it is no JSON object")
        except ValueError as error:
            raise DataError(
                f"{path} line {number} cannot be read: {error}. Write one object on each line, "
                'like {"file": "a.pdf", "total": "9.00"}.'
            ) from None
        yield number, record
