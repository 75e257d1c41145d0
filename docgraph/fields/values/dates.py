"""Dates: reading one, and finding them in a text. Nothing is ever taken from today's date."""

import datetime
from collections.abc import Iterator
from functools import cache
from typing import Literal

import regex

from docgraph.fields.text import plain
from docgraph.fields.values.locales import months_named
from docgraph.fields.values.numerals import (
    CHINESE_DIGIT,
    CHINESE_NUMERAL,
    ORDINAL,
    chinese_digits,
    number_value,
)

DateOrder = Literal["DMY", "MDY", "YMD"]
_ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY", "YMD")

_LONGEST = 80
YEARS = range(1800, 2200)
FIRST_TWO_DIGIT_YEAR = 1969  # as in POSIX
_BUDDHIST_YEARS = range(2443, 2743)
_BUDDHIST_OFFSET = 543
# The year before each era's first. Japan's are also written by their initials.
_ERAS = {
    name: year
    for year, names in {
        1867: "明治",
        1911: "大正 民國 民国 中華民國 中华民国",
        1925: "昭和 s",
        1988: "平成 h",
        2018: "令和 r",
    }.items()
    for name in names.split()
}
ERA_NAMES = "|".join(_ERAS)

# A day's suffix, as in 3rd, 1er and 1º, must not take the start of "October" or "stycznia".
_DAY = rf"(?P<day>\d\d?(?!\d)|{ORDINAL})(?: ?(?:st(?!y)|nd|rd|th|(?:er|o)(?![a-z])))?"
# A raised "th" can come out of a PDF after the rest of its line.
_RAISED = r"(?:(?:st|nd|rd|th) )?"
_WORD = r"\p{L}[\p{L}\p{M}]{0,24}+"
# Outside the Latin script a name may have two words, or full stops inside.
_MONTH = rf"(?P<name>{_WORD}(?:(?:[-'’]|(?<!\p{{Latin}})\.? ?){_WORD}){{0,2}}?)[.׳]?"
_LONG_MONTH = rf"(?P<name>{_WORD}(?:[-'’. ]{_WORD}){{0,3}}?)[.׳]?"
_OF = r" of | del? | d['’]"
_YEAR = r"(?:[พค]\.ศ\. ?)?(?P<year>\d{4}|['’]?\d\d(?!:\d))"
_GAP = r" ?[-/.,]? ?"
_MARK = r" ?[-/.] ?"
_ERA = rf"(?P<era>{ERA_NAMES})\.? ?(?P<year>\d{{1,3}}|元|{CHINESE_NUMERAL}{{1,5}})"
_CHINESE_SMALL = rf"\d\d?|[二三]?十{CHINESE_DIGIT}?|[贰叁壹零]{{0,2}}拾?{CHINESE_DIGIT}?"
_CHINESE_YEAR = rf"(?:{_ERA}|(?P<year>(?:\d|{CHINESE_DIGIT}){{4}}|1?\d\d)) ?[年년] ?"
_FORMS = (
    rf"(?P<first>\d\d?){_MARK}(?P<second>\d\d?){_MARK}(?P<third>\d{{4}}|\d\d)",
    r"(?P<first>\d\d?) (?P<second>\d\d?) (?P<third>\d{4})",
    rf"(?:{_ERA}|(?P<year>\d{{4}}|1[01]\d(?=/\d\d/\d\d)))"
    rf"{_MARK}(?P<month>\d\d?){_MARK}(?P<day>\d\d?)",
    r"(?P<compact>\d{8})",
    rf"[«\"]?{_DAY}[»\"]?(?: ?day)?(?:{_OF}|{_GAP}){_RAISED}{_LONG_MONTH}(?:{_OF}|{_GAP}){_YEAR}",
    r"(?:ngày )?(?P<day>\d\d?) (?:tháng|thg) (?P<month>\d\d?)(?: năm|,)? (?P<year>\d{4})",
    rf"{_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR}",
    rf"(?P<year>\d{{4}}){_GAP}(?:m\. |gada )?{_MONTH}{_GAP}{_DAY}",
    rf"(?P<year>\d{{4}})\. gada {_DAY}{_GAP}{_MONTH}",
    rf"{_CHINESE_YEAR}(?P<month>{_CHINESE_SMALL}) ?[月월] ?(?P<day>{_CHINESE_SMALL}) ?[日号號일]",
)
_MONTH_FORMS = (
    rf"{_MONTH}(?:{_OF}|{_GAP})(?P<year>\d{{4}})",
    rf"(?P<month>\d\d?){_MARK}(?P<year>\d{{4}})",
    rf"(?P<year>\d{{4}}){_MARK}(?P<month>\d\d?)",
    rf"{_CHINESE_YEAR}(?P<month>{_CHINESE_SMALL}) ?[月월]",
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?[.,]* )"
# The word for "year" or "day", or the full stop of an ordinal.
_ENDING = r"(?: ?(?:[гржrgd]\.?|года|року|roku|godine|година)|(?<=\..*)\.| ?\([月火水木金土日]\))"
_TIME = r"(?:(?:t|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|z|[+-]\d\d:?\d\d)?)"
# Only the text around these is searched, which saves most of the time on a long contract.
_POSSIBLE_YEARS = regex.compile(rf"(?:\d\d|[年년]|\d\.\d)(?:.{{0,{_LONGEST}}}(?:\d\d|[年년]))*+")
_BLANKS = regex.compile(r"[\s_]+")  # a date written into a form keeps some of the rule


@cache
def _patterns(months: bool, whole: bool) -> list[regex.Pattern[str]]:
    forms = _FORMS + _MONTH_FORMS if months else _FORMS
    if whole:
        return [
            regex.compile(rf"{_WEEKDAY}?(?:the |this )?(?:{form}){_ENDING}?{_TIME}?")
            for form in forms
        ]
    start = r"(?:(?<!\d|\d[./])(?=\d)|(?<![\p{L}\p{M}])(?=[\p{L}«])|(?=\p{Han}))"
    spaced = (
        regex.sub(r" (?!\])(\??)", lambda gap: rf"[\s_]{{{0 if gap[1] else 1},20}}+", form)
        for form in forms
    )
    return [regex.compile(rf"{start}(?:{form})(?!(?<=\d)\d)") for form in spaced]


def date_readings(
    text: str, months: bool = False, language: str | None = None, other_month: bool = False
) -> dict[str, str]:
    """The ISO form of a text that is a date and nothing else, under each order that fits it.

    With `months`, a date may lack its day. With `other_month`, a name that means different months
    in different languages is taken in its less likely sense.
    """
    text = _BLANKS.sub(" ", plain(text)).strip() if len(text) <= _LONGEST else ""
    for pattern in _patterns(months, whole=True):
        match = pattern.fullmatch(text)
        if match and (readings := _readings(match, language, other_month)):
            return readings
    return {}


def parse_date(text: str, order: DateOrder = "DMY", months: bool = False) -> str | None:
    """A date's ISO form. `order` settles only what could be read in several ways."""
    readings = date_readings(text, months)
    return readings.get(order) or readings.get("MDY") or readings.get("DMY")


def find_dates(
    text: str, months: bool, language: str | None
) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Start, stop and readings of each date in a plain text."""
    for years in _POSSIBLE_YEARS.finditer(text):
        start, stop = max(years.start() - _LONGEST, 0), years.end() + _LONGEST // 2
        for pattern in _patterns(months, whole=False):
            for match in pattern.finditer(text, start, stop, overlapped=True):
                if readings := _readings(match, language):
                    yield match.start(), match.end(), readings


def _readings(
    match: regex.Match[str], language: str | None, other_month: bool = False
) -> dict[str, str]:
    parts = match.groupdict()
    if digits := parts.get("compact"):
        if digits[:2] <= "21" and (value := _iso(_year(digits[:4]), digits[4:6], digits[6:])):
            return dict.fromkeys(_ORDERS, value)
        return (
            _in_each_order(digits[:2], digits[2:4], digits[4:], None) if digits[4:] < "22" else {}
        )
    if "first" in parts:
        return _in_each_order(parts["first"], parts["second"], parts["third"], language)
    month = parts.get("month")
    if "name" in parts:
        if not (meanings := months_named(parts["name"], language)):
            return {}
        month = str(meanings[-1 if other_month else 0])
        language = "th" if regex.match(r"\p{Thai}", parts["name"]) else language
    if era := parts.get("era"):
        count = 1 if parts["year"] == "元" else number_value(parts["year"])
        year = _ERAS[era] + int(count) if count else 0
    else:
        year = _year(chinese_digits(parts["year"].lstrip("'’")), language)
    value = _iso(year, month, parts.get("day"))
    return dict.fromkeys(_ORDERS, value) if value else {}


def _in_each_order(first: str, second: str, third: str, language: str | None) -> dict[str, str]:
    year = _year(third, language)
    readings = {"DMY": _iso(year, second, first), "MDY": _iso(year, first, second)}
    if len(first) == len(third) == 2:
        readings["YMD"] = _iso(_year(first, language), second, third)
    return {order: value for order, value in readings.items() if value}


def _year(digits: str, language: str | None = None) -> int:
    year = int(digits)
    if len(digits) == 3:
        return year + _ERAS["民國"]
    if len(digits) == 2:
        if language != "th" or year < _BUDDHIST_YEARS.start % 100:
            return FIRST_TWO_DIGIT_YEAR + (year - FIRST_TWO_DIGIT_YEAR) % 100
        year += 2500
    return year - _BUDDHIST_OFFSET if year in _BUDDHIST_YEARS else year


def _iso(year: int, month_text: str | None, day_text: str | None) -> str | None:
    if not month_text or day_text == "" or year not in YEARS:
        return None
    month, day = (
        int(text) if text.isdecimal() else number_value(text.lstrip("零") or "0")
        for text in (month_text, day_text or "1")
    )
    try:
        date = datetime.date(year, int(month or 0), int(day or 0))
    except ValueError:
        return None
    return date.isoformat()[: 10 if day_text else 7]
