"""What CLDR knows of months, currencies and notations.

Babel takes seconds to open all its locales, so scripts/make_locale_table.py copies what we need.
"""

import json
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import regex

TABLE = Path(__file__).with_name("locales.json")

_NOT_OF_A_NAME = regex.compile(r"[\u0300-\u036f]|[^\p{L}\p{M}]")
_WITHOUT_STROKES = str.maketrans("ıłøđ", "ilod")


class Locale(NamedTuple):
    """A row of the table of languages."""

    date_order: str
    decimal_mark: str
    # The codes of the places where it is official, parted by spaces.
    currencies: str


def table(name: str) -> dict[str, Any]:
    return _tables()[name]


@cache
def _tables() -> dict[str, dict[str, Any]]:
    return json.loads(TABLE.read_bytes())


def month_key(name: str) -> str:
    """A month's name without its case, accents, spaces or marks, which printers often drop."""
    name = unicodedata.normalize("NFKD", name.casefold())
    return _NOT_OF_A_NAME.sub("", name).translate(_WITHOUT_STROKES)


def months_named(name: str, language: str | None) -> list[int]:
    """The months that a name may mean, the likeliest first: listopad is 11, but 10 in Croatian."""
    key = month_key(name)
    # Hebrew joins "in" to the name.
    found = table("months").get(key) or table("months").get(key.removeprefix("ב"))
    if not isinstance(found, list):
        return [found] if found else []
    own = [month for month, languages, _ in found if language in languages]
    return own or [month for month, _, likely in found if likely]
