"""Lengths of time: reading one, and finding them in a text."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import regex

from docgraph.fields.text import plain
from docgraph.fields.values.numerals import (
    CARDINAL,
    CHINESE_NUMERAL,
    ORDINAL,
    DecimalMark,
    number_value,
    shortest,
)

_LONGEST = 80
_MOST_YEARS = 999  # 2018年 is a date
_UNITS = {
    spelling: unit
    for unit, spellings in {
        "year": "years|year|yrs|yr|周年|年",
        "month": "months|month|mos|个月|個月",
        "week": "weeks|week|wks|个星期|星期|周|週",
        "business day": "business days|business day|working days|working day|个工作日|工作日",
        "day": "days|day|个日历天|个日历日|个自然日|日历天|日历日|天|日",
        "hour": "hours|hour|hrs|个小时|小时",
    }.items()
    for spelling in spellings.split("|")
}
_IN_SMALLER_UNIT = {"year": (12, "month"), "week": (7, "day")}

_DIGITS = r"\d+(?:[.,]\d+)?"
_GAP = r" ?-? ?"
_COUNT = rf"(?P<count>{_DIGITS}|{CARDINAL}|{CHINESE_NUMERAL}{{1,8}})"
# Contracts say it twice: "two (2) years", "2 (two) years".
_AGAIN = rf"(?: ?[(\[] ?(?:{_DIGITS}(?: ?(?:st|nd|rd|th))?|{CARDINAL}) ?[)\]])?"
_UNIT = rf"(?:(?:calendar|full|consecutive) )?(?P<unit>{'|'.join(_UNITS)})(?![a-z])"
_FORMS = (
    rf"{_COUNT}(?P<half>(?: and (?:a|one)[ -]half)?){_AGAIN}{_GAP}{_UNIT}(?P<more>半?)",
    rf"(?P<count>{ORDINAL}|\d+(?= ?[snrt][tdh]))(?: ?(?:st|nd|rd|th))?{_AGAIN}"
    rf"(?: (?:year|annual))? anniversary",
    rf"\((?P<count>{_DIGITS})\){_GAP}{_UNIT}",
    r"(?P<count>an?) (?P<unit>year|month|week|hour)\b",
    rf"(?:{_COUNT}个)?(?P<half>半)个?(?P<unit>年|月)",
)
_WHOLE = [regex.compile(rf"(?:{form})(?: anniversary)?") for form in _FORMS]
_START = rf"(?<![a-z\d]|\d[.,]|{CHINESE_NUMERAL}|\d ?月 ?)"
_SEARCHES = [regex.compile(rf"{_START}(?:{form})(?!(?<=年) ?\d+ ?月)") for form in _FORMS]


class Duration(NamedTuple):
    number: Decimal
    unit: str

    def __str__(self) -> str:
        return f"{shortest(self.number)} {self.unit}{'' if self.number == 1 else 's'}"

    def in_smaller_unit(self) -> "Duration":
        """Years as months and weeks as days, so that equal lengths compare equal."""
        factor, unit = _IN_SMALLER_UNIT.get(self.unit, (1, self.unit))
        return Duration(self.number * factor, unit)


def parse_duration(text: str, decimal_mark: DecimalMark = ".") -> Duration | None:
    """Read a text that is a length of time and nothing else."""
    text = " ".join(plain(text).replace("_", " ").split()) if len(text) <= _LONGEST else ""
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _WHOLE)), None)
    return _value(match, decimal_mark) if match else None


def find_durations(text: str, decimal_mark: DecimalMark) -> Iterator[tuple[int, int, Duration]]:
    """Start, stop and value of each length of time in a plain text, but not of their pieces."""
    matches = [match for search in _SEARCHES for match in search.finditer(text)]
    covered = 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if match.start() >= covered and (value := _value(match, decimal_mark)):
            covered = match.end()
            yield match.start(), match.end(), value


def _value(match: regex.Match[str], decimal_mark: DecimalMark) -> Duration | None:
    parts = match.groupdict("")
    count = {"a": "1", "an": "1", "": "0"}.get(parts["count"], parts["count"])
    number = number_value(count, decimal_mark)
    spelling = parts.get("unit", "year")
    unit = "month" if spelling == "月" else _UNITS[spelling]
    if number is None or (unit == "year" and number > _MOST_YEARS):
        return None
    half = Decimal("0.5") if parts.get("half") or parts.get("more") else 0
    return Duration(number + half, unit)
