"""Which files and sheets beside a label table are named for a group of rows."""

import re
from collections.abc import Collection

from docgraph.datasets.tables.grid import column_key

_NOTES = re.compile(
    r"(my_)?(notes?|remarks?|comments?|read_?me|to_?do|instructions|help|log|issues|problems"
    r"|questions|notizen|bemerkungen|anmerkungen|remarques|notas|备注|说明)"
)
# What spreadsheets call a new sheet, and what people call the one with the fields.
_MAIN = re.compile(
    r"labels?|fields|headers?|documents"
    r"|(sheet|tabelle|feuil|feuille|hoja|foglio|planilha|blad|ark|arkusz|лист|工作表|シート)?_?\d*"
)
_VERSION = re.compile(
    r"new|final|fixed|corrected|draft|tmp|temp|raw|all|sample|example|template|train|val|test"
    r"|[\d_.]+|copy_of_.*|.*\(\d+\)"
    r"|(.*[_.])?(old|bak|backup|copy|kopie|orig|original|v\d+|csv|tsv|xlsx?|ods|jsonl)[_.]?\d*"
)
_ROWS = re.compile(r"(line_?)?items|lines|rows|transactions")


def is_among(name: str, names: Collection[str]) -> bool:
    return column_key(name) in map(column_key, names)


def names_rows(name: str) -> bool:
    return bool(_ROWS.fullmatch(column_key(name)))


def names_notes(name: str) -> bool:
    return bool(_NOTES.fullmatch(column_key(name)))


def names_fields(name: str) -> bool:
    return bool(_MAIN.fullmatch(column_key(name)))


def names_version(name: str) -> bool:
    """Whether it is named as a copy of a table is: labels.old.csv, or `lines (2)`."""
    return bool(_VERSION.fullmatch(column_key(name)))
