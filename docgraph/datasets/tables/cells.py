"""One cell to its values. A ValueError's text says what is wrong, and the caller adds where."""

import json
import re
import unicodedata
from decimal import Decimal
from typing import Any

from docgraph.formats.plain_text import INVISIBLE
from docgraph.spreadsheets import SPREADSHEET_ERROR

# How a list starts, or one that was meant to be. "[Draft] Supply" and "[1] Supply" are texts.
_LIST = re.compile(
    r"""\[\s*(["'“”‘’„{]|\]$|(-?(0|[1-9]\d*)(\.\d+)?|null|NaN|true|false)\s*(,.*)?\]$)""", re.S
)
_SCIENTIFIC = re.compile(r"-?\d[.,](?P<decimals>\d+)[Ee](?P<exponent>[+-]\d\d)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def tidy(text: str) -> str:
    """Composed Unicode and single spaces, without the invisible marks that pasting brings."""
    return " ".join(unicodedata.normalize("NFC", INVISIBLE.sub("", text)).split())


def parse_json(text: str) -> Any:
    """JSON with each number as the digits that were written, and NaN as pandas means it."""
    try:
        return json.loads(
            text,
            parse_int=str,
            parse_float=_plain_number,
            parse_constant=lambda name: None if name == "NaN" else name,
            object_pairs_hook=_without_repeats,
            strict=False,
        )
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error.msg}, at column {error.colno})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def cell_values(cell: object) -> tuple[str, ...]:
    """No value for an empty cell, several for a list, else one."""
    if isinstance(cell, str) and _LIST.match(cell.strip()):
        cell = _as_list(cell.strip())
    values = map(_value, cell if isinstance(cell, list) else [cell])
    return tuple(dict.fromkeys(filter(None, values)))


def _plain_number(text: str) -> str:
    exponent = text.lower().partition("e")[2]
    return format(Decimal(text), "f") if 0 < len(exponent.lstrip("+-")) < 3 else text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"it has {key!r} twice, where several values belong in one list")
    return found


def _as_list(text: str) -> object:
    try:
        return parse_json(text)
    except ValueError:
        raise ValueError(
            f'{text[:80]!r} is not a JSON list. Write it like ["one", "two"], with straight '
            "double quotes, or give each value a row of its own"
        ) from None


def _value(item: object) -> str:
    if item is None:
        return ""
    if isinstance(item, list | dict):
        raise ValueError("it holds an object or a nested list. Write a text, or a list of texts")
    text = tidy(str(item).lower() if isinstance(item, bool) else str(item))
    if SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(
            f"it holds the spreadsheet error {text}. Type the value, or leave it empty"
        )
    if number := _SCIENTIFIC.fullmatch(text):
        if int(number["exponent"]) > len(number["decimals"]):
            raise ValueError(
                f"{text} is a long number that a spreadsheet has rounded. "
                "Format the column as text and type it again"
            )
        plain = _plain_number(text.replace(",", "."))
        return plain.replace(".", ",") if "," in text else plain
    if _SURROGATE.search(text):
        raise ValueError(f"{text[:80]!r} has half of a character. Type it again")
    return text
