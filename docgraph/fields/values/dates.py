"""Dates: reading one, and finding them in a text. Nothing is ever taken from today's date."""

import datetime
from collections.abc import Iterator
from functools import cache
from typing import Literal

import regex

from docgraph.fields.text import plain
from docgraph.fields.values.numerals import CHINESE_DIGIT, ORDINAL, chinese_digits, number_value

DateOrder = Literal["DMY", "MDY", "YMD"]

_LONGEST = 80
YEARS = range(1800, 2200)
FIRST_TWO_DIGIT_YEAR = 1969  # as in POSIX
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "id", "ms", "sv", "da", "pl", "ru", "tr")

# A day's suffix, as in 3rd, 1er and 1º, must not take the start of "October" or "stycznia".
_DAY = rf"(?P<day>\d\d?(?!\d)|{ORDINAL})(?: ?(?:st(?!y)|nd|rd|th|(?:er|o)(?![a-z])))?"
# A raised "th" can come out of a PDF after the rest of its line.
_RAISED = r"(?:(?:st|nd|rd|th) )?"
_MONTH = r"(?P<name>\p{L}{3,12}+)\.?"
_YEAR = r"(?P<year>\d{4}|['’]?\d\d(?!:\d))"
_GAP = r" ?[-/.,]? ?"
_MARK = r" ?[-/.] ?"
_CHINESE_YEAR = rf"(?P<year>(?:\d|{CHINESE_DIGIT}){{4}}|\d\d) ?[年년] ?"
_CHINESE_SMALL = rf"\d\d?|[二三]?十{CHINESE_DIGIT}?|[贰叁壹零]{{0,2}}拾?{CHINESE_DIGIT}?"
_FORMS = (
    rf"(?P<first>\d\d?){_MARK}(?P<second>\d\d?){_MARK}(?P<third>\d{{4}}|\d\d)",
    r"(?P<first>\d\d?) (?P<second>\d\d?) (?P<third>\d{4})",
    rf"(?P<year>\d{{4}}){_MARK}(?P<month>\d\d?){_MARK}(?P<day>\d\d?)",
    r"(?P<compact>\d{8})",
    rf"{_DAY}(?: ?day)?(?: of | de |{_GAP}){_RAISED}{_MONTH}(?: of | de |{_GAP}){_YEAR}",
    rf"{_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR}",
    rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
    rf"{_CHINESE_YEAR}(?P<month>{_CHINESE_SMALL}) ?[月월] ?(?P<day>{_CHINESE_SMALL}) ?[日号號일]",
)
_MONTH_FORMS = (
    rf"{_MONTH}(?: of | de |{_GAP})(?P<year>\d{{4}})",
    rf"(?P<month>\d\d?){_MARK}(?P<year>\d{{4}})",
    rf"(?P<year>\d{{4}}){_MARK}(?P<month>\d\d?)",
    rf"{_CHINESE_YEAR}(?P<month>{_CHINESE_SMALL}) ?[月월]",
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?[.,]* )"
_TIME = r"(?:(?:t|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|z|[+-]\d\d:?\d\d)?)"
# Only the text around these is searched, which saves most of the time on a long contract.
_POSSIBLE_YEARS = regex.compile(rf"(?:\d\d|[年년])(?:.{{0,{_LONGEST}}}(?:\d\d|[年년]))*+")
_BLANKS = regex.compile(r"[\s_]+")  # a date written into a form keeps some of the rule


@cache
def _patterns(months: bool, whole: bool) -> list[regex.Pattern[str]]:
    forms = _FORMS + _MONTH_FORMS if months else _FORMS
    if whole:
        return [regex.compile(rf"{_WEEKDAY}?(?:the |this )?(?:{form}){_TIME}?") for form in forms]
    start = r"(?:(?<!\d|\d[./])(?=\d)|(?<!\p{Latin})(?=\p{L}))"
    spaced = (form.replace(" ?", r"[\s_]{0,20}+").replace(" ", r"[\s_]{1,20}+") for form in forms)
    return [regex.compile(rf"{start}(?:{form})(?!(?<=\d)\d)") for form in spaced]


@cache
def _month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names  # slow, and most dates are all digits

    numbers = {"sept": 9}
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                numbers.setdefault(plain(name).rstrip("."), number)
    return numbers


def parse_date(text: str, order: DateOrder = "DMY", months: bool = False) -> str | None:
    """The ISO form of a text that is a date and nothing else.

    `order` settles only what could be read in several ways. With `months`, a date may lack its day.
    """
    text = _BLANKS.sub(" ", plain(text)).strip() if len(text) <= _LONGEST else ""
    for pattern in _patterns(months, whole=True):
        if (match := pattern.fullmatch(text)) and (value := _value(match, order)):
            return value
    return None


def find_dates(text: str, order: DateOrder, months: bool) -> Iterator[tuple[int, int, str]]:
    """Start, stop and ISO form of each date in a plain text."""
    for years in _POSSIBLE_YEARS.finditer(text):
        start, stop = max(years.start() - _LONGEST, 0), years.end() + _LONGEST // 2
        for pattern in _patterns(months, whole=False):
            for match in pattern.finditer(text, start, stop, overlapped=True):
                if value := _value(match, order):
                    yield match.start(), match.end(), value


def _value(match: regex.Match[str], order: DateOrder) -> str | None:
    parts = match.groupdict()
    if digits := parts.get("compact"):
        year_first = _iso(digits[:4], digits[4:6], digits[6:])
        return year_first or _in_order(digits[:2], digits[2:4], digits[4:], order)
    if "first" in parts:
        return _in_order(parts["first"], parts["second"], parts["third"], order)
    month = str(_month_numbers().get(parts["name"], "")) if "name" in parts else parts["month"]
    return _iso(chinese_digits(parts["year"].lstrip("'’")), month, parts.get("day"))


def _in_order(first: str, second: str, third: str, order: DateOrder) -> str | None:
    if order == "YMD" and len(first) == len(third) == 2 and (value := _iso(first, second, third)):
        return value
    day_first, month_first = _iso(third, second, first), _iso(third, first, second)
    return (day_first or month_first) if order == "DMY" else (month_first or day_first)


def _iso(year_text: str, month_text: str, day_text: str | None) -> str | None:
    if not month_text or day_text == "":
        return None
    year = int(year_text)
    if len(year_text) == 2:
        year = FIRST_TWO_DIGIT_YEAR + (year - FIRST_TWO_DIGIT_YEAR) % 100
    month, day = (number_value(text.lstrip("零") or "0") for text in (month_text, day_text or "1"))
    try:
        date = datetime.date(year, int(month or 0), int(day or 0))
    except ValueError:
        return None
    return date.isoformat()[: 10 if day_text else 7] if year in YEARS else None
