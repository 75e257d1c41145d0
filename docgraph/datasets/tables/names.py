"""The names of a table's columns, or of a group's cells, and the values under them."""

import re
from collections.abc import Mapping
from functools import cache

from docgraph.datasets.tables.cells import cell_values, tidy
from docgraph.datasets.tables.grid import column_key
from docgraph.errors import DataError
from docgraph.fields.schema import Labels

_DATE_COLUMN = re.compile(r"(.*_)?date|date_of_.*|.*日期")
_DAY_COUNT = re.compile(r"[345]\d{4}(\.0)?")  # how a spreadsheet stores the years 1982 to 2064


class Names:
    def __init__(self) -> None:
        self.spelled: dict[str, str] = {}  # a column's key -> its first spelling
        self._key = cache(column_key)

    def keyed(self, where: str, record: Mapping[str, object]) -> dict[str, object]:
        """A record's cells by their columns' keys. Its names are noted."""
        cells = {self._key(name): cell for name, cell in record.items()}
        if len(cells) < len(record) or "" in cells:
            raise DataError(
                f"{where} has an empty key, or one key in two spellings. Give each field one name."
            )
        for name, key in zip(record, cells, strict=True):
            if key not in self.spelled:
                self.spelled[key] = tidy(name)
        return cells

    def values(self, where: str, cells: Mapping[str, object]) -> Labels:
        """The keyed cells that hold something, by name."""
        values = {}
        for key, cell in cells.items():
            try:
                if found := cell_values(cell):
                    values[self.spelled[key]] = found
                day_count = len(found) == 1 and _DAY_COUNT.fullmatch(found[0])
                if day_count and _DATE_COLUMN.fullmatch(key):
                    raise ValueError(
                        f"{found[0]} looks like a spreadsheet's count of days. "
                        "Format the column as dates, or write them like 2018-12-25"
                    )
            except ValueError as error:
                raise DataError(f"{where}, {self.spelled[key]!r}: {error}.") from None
        return values
