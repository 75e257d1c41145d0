"""The word lists in words/: those of each language, those for all, and those of countries.

Long ones go on in files such as `en.contracts.toml`.

A list's entries are parted by `|` or a line break. An entry is a template: `<a;b>` is either,
`~` a digit, `^` a letter, `¤` a hex digit, `¶` a new line, `{1-9}` a number in that range, `{name}`
a value of the document or a draw from another list, `{Name}` that with a capital, and `{@name}` a
caption.
"""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

WORDS = Path(__file__).with_name("words")
Lists = dict[str, list[str]]


@dataclass(frozen=True)
class Country:
    code: str
    weight: float
    language: str
    # Faker's name for it.
    locale: str
    # Tax rates in per cent, the commonest first.
    rates: list[float]
    # The python-stdnum module that checks its tax ids.
    checked_by: str = ""
    # What costs one euro costs about so much.
    prices: float = 1
    # Whether tills add the tax to the prices shown.
    adds_tax: bool = False
    # Whether a till's receipt is a tax invoice, with the company's name and numbers at its head.
    tax_invoices: bool = False
    # The smallest coin, if tills round their totals to it.
    coin: float = 0
    # For these kinds of document, its weight counts so many times.
    kinds: dict[str, float] = field(default_factory=dict)


@cache
def _file(name: str) -> dict[str, Any]:
    paths = sorted(WORDS.glob(f"{name}.*toml"))
    return tomllib.loads("".join(path.read_text(encoding="utf-8") for path in paths))


@cache
def countries() -> list[Country]:
    return [
        Country(code, **{key: value for key, value in entry.items() if key != "words"})
        for code, entry in _file("countries").items()
    ]


def has_list(language: str, key: str) -> bool:
    return key in _file(language)


@cache
def word_lists(language: str, country: str = "") -> Lists:
    """A country's lists stand in for its language's, and those for the English ones."""
    own = _file("countries")[country]["words"] if country else {}
    lists = _file("common") | _file("en") | _file(language) | own
    return {
        key: given if isinstance(given, list) else re.split(r"[|\n]", given.strip("\n"))
        for key, given in lists.items()
    }
