"""Amounts of money: reading one, and finding their numbers in a text."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from docgraph.fields.text import RAISED, plain
from docgraph.fields.values.currencies import MASK, Currency, Mention, find_currencies, masked
from docgraph.fields.values.numerals import (
    CARDINAL,
    CHINESE_DIGIT,
    CHINESE_NUMERAL,
    CHINESE_OR_MORE,
    CHINESE_UNIT,
    DECIMAL_MARKS,
    DIGITS,
    SPACED_DIGITS,
    DecimalMark,
    chinese_digits,
    marks_shown,
    number_value,
    shortest,
)

_LONGEST = 200
LONGEST_NUMBER = 48  # characters

SCALE_WORDS = {
    word: power
    for power, words in {
        3: "thousand thousands tsd tausend milliers migliaia tys тыс тис ribu 천",
        4: "만",
        5: "lakh lakhs lac lacs",
        6: "million millions millionen millones milhões milioni miljoen mio mln mn млн juta 백만",
        7: "crore crores 천만",
        8: "억",
        9: "billion billions milliard milliards milliarden miliardi miljard miliar mrd mld bn млрд",
        12: "trillion",
    }.items()
    for word in words.split()
}
# These are lengths and tax codes too.
SCALE_LETTERS = {"k": 3, "m": 6, "mm": 6}
_SCALES = SCALE_WORDS | SCALE_LETTERS
_SCALE = rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b(?:\.(?= ?{MASK}|$))?)?"
_UNIT = rf"{CHINESE_OR_MORE}? ?{CHINESE_UNIT}"
_CHINESE = (
    rf"(?:(?:{DIGITS}|{SPACED_DIGITS}){_UNIT}|{CHINESE_NUMERAL})"
    rf"(?:{CHINESE_OR_MORE}? ?{CHINESE_NUMERAL}|点{CHINESE_DIGIT}"
    rf"|{DIGITS}(?={_UNIT}| ?{MASK})){{0,40}}"
)
_CHINESE_CENTS = (
    rf"(?:{MASK}(?=.{{1,2}}[角分])零?(?:(?P<jiao>{CHINESE_DIGIT})角)?"
    rf"零?(?:(?P<fen>{CHINESE_DIGIT})分)?)?"
)
# Two raised digits after a whole number are its cents. Any others mark a footnote.
_RAISED_CENTS = rf"(?:(?<![.,]\d\d?)[.,]? ?(?P<cents>{RAISED}{{2}})(?!{RAISED}))?"
_BODIES = (
    rf"(?P<number>{_CHINESE}){_CHINESE_CENTS}",
    rf"(?P<number>{DIGITS}){_RAISED_CENTS}{_SCALE}",
    rf"(?P<number>{SPACED_DIGITS}){_RAISED_CENTS}{_SCALE}",
    rf"(?P<number>{CARDINAL})(?: (?:{MASK}+ )?and (?P<cents>\d\d)/100)?",
)
_CURRENCIES = rf"{MASK}++(?: {MASK}++)?"  # as in USD $5
_MINUS = r"(?P<minus>[-负△▲])"
_FOOTNOTE = rf"(?: ?⁽?{RAISED}++[⁾)]??)?"
_INSIDE_NUMBER = regex.compile(rf"(?<=\d[.,'’]|\s\.|(?<!{MASK}){MASK}\.)\d")
_BESIDE_CURRENCY = regex.compile(rf"(?<={MASK}[ (-]?)|[^{MASK}]{{0,40}}?[km] ?{MASK}")
_THREE_PLACES = regex.compile(r"[.,] ?\d{3}")
_CHINESE_UNIT = regex.compile(CHINESE_UNIT)
_INVISIBLE = regex.compile(r"\p{Cf}")  # such as marks of direction
_CENTS = regex.compile(r"[.,]\d\d$")
# The sign stands for the decimal mark.
EUROS_AND_CENTS = regex.compile(r"(?<![\d.,])(\d{1,3}(?:\.\d{3})+|\d++)€(\d\d)(?![.,]?\d|€)")


@cache
def _whole() -> regex.Pattern[str]:
    return regex.compile(
        rf"(?P<open>\( ?)?(?:\+ ?|{_MINUS} ?)?(?:(?P<before>{_CURRENCIES}):? ?)?"
        rf"(?(open)|(?P<open>\( ?)?)(?(minus)|(?:\+|{_MINUS} ?)?)"
        rf"(?P<body>{'|'.join(_BODIES)})(?:[.,]--?|/[-=])?{_FOOTNOTE}"
        rf"(?(minus)|{_MINUS}?)(?(open)(?P<close> ?\))?)"
        rf"(?: ?(?P<after>{_CURRENCIES}))?(?:[整正]| only)?"
        rf"(?(minus)|(?:(?P<minus> ?-| ?dr\.?)|\+| ?cr\.?)?)(?(open)(?(close)| ?\))){_FOOTNOTE}"
    )


@cache
def _searches() -> list[regex.Pattern[str]]:
    return [
        regex.compile(rf"(?<!{CHINESE_NUMERAL}点?|\d[.,]?){_BODIES[0]}"),
        regex.compile(rf"(?<!\d){_BODIES[1]}(?!{_UNIT}(?![瓦米克吨]))(?![.,'’]?\d)"),
        regex.compile(rf"(?<!\d[.,'’]?){_BODIES[2]}(?!{_UNIT})(?![.,'’]?\d)"),
        regex.compile(rf"\b{_BODIES[3]}"),
    ]


class Amount(NamedTuple):
    value: Decimal
    currency_before: bool
    currency_after: bool
    # By how they are printed.
    currencies: dict[str, Currency]
    # Its digits, or its numerals.
    number: str
    # Whether it names a multiple, such as million, 万 or ¢.
    scaled: bool


@lru_cache(maxsize=1024)
def parse_amount(text: str, decimal_mark: DecimalMark = ".") -> Amount | None:
    """Read a text that is an amount and nothing else."""
    if len(text) > _LONGEST:
        return None
    text = EUROS_AND_CENTS.sub(r"\1,\2€", " ".join(_INVISIBLE.sub("", text).split()))
    simple = plain(text)
    mentions = [each for each in find_currencies(text, simple) if _is_money(each, simple)]
    match = _whole().fullmatch(masked(simple, mentions))
    if not match or (value := _value(match, decimal_mark)) is None:
        return None
    has_currency = bool(match["before"] or match["after"])
    is_sum = has_currency or match["body"] != match["number"]
    if not is_sum and not regex.search(r"[\d万萬亿億]|illion|thousand", match["number"]):
        return None  # "one" and 一 are more often words than sums
    if not _scale_is_meant(match, has_currency):
        return None
    if power := sum(each.currency.scale for each in mentions):
        value = scaled(value, power)
    multiple = power or match["scale"] or regex.search(CHINESE_NUMERAL, match["number"])
    return Amount(
        -value if match["minus"] or match["open"] else value,
        bool(match["before"]),
        bool(match["after"]),
        {text[start:stop]: currency for start, stop, currency in mentions},
        match["number"],
        bool(multiple),
    )


def _is_money(mention: Mention, simple: str) -> bool:
    """After a number, a letter is a tax code, and after a whole one, KM or CUP is a measure."""
    if mention.currency.only_as in (None, "Ft", "TL"):
        return True
    before = simple[: mention.start].strip()
    is_letter = mention.stop - mention.start == 1
    return not (before.isdecimal() or (is_letter and before[-1:].isdecimal()))


def amount_readings(text: str) -> dict[str, str]:
    """The text's value under each decimal mark that could have printed it."""
    amounts = {mark: parse_amount(text, mark) for mark in DECIMAL_MARKS}
    values: dict[str, str] = {mark: f"{each.value:f}" for mark, each in amounts.items() if each}
    if len(set(values.values())) == 1 and (shown := set(marks_shown(plain(text)))):
        return {mark: value for mark, value in values.items() if mark in shown} or values
    return values


def scaled(value: Decimal, power: int) -> Decimal:
    return value.scaleb(power) if power < 0 else Decimal(shortest(value.scaleb(power)))


def _scale_is_meant(match: regex.Match[str], has_currency: bool) -> bool:
    """$10 mm and 1.5m are millions; 10 mm is a length, and "RM 9.00 K" has a tax code."""
    letters = match.groupdict().get("scale")
    if letters not in SCALE_LETTERS:
        return True
    if match.start("scale") == match.end("number"):
        return has_currency or letters != "mm"
    return has_currency and (letters == "mm" or not _CENTS.search(match["number"]))


def _value(match: regex.Match[str], decimal_mark: DecimalMark) -> Decimal | None:
    parts = match.groupdict("")
    cents = parts.get("cents", "").translate(str.maketrans(RAISED[1:-1], "0123456789"))
    if cents and parts["number"][0].isdecimal():
        decimal_mark = "." if "," in parts["number"] else ","  # what is left groups thousands
    value = number_value(parts["number"], decimal_mark)
    if value is None:
        return None
    if cents:
        value += Decimal(f"0.{cents}")
    if parts.get("scale") or _CHINESE_UNIT.search(parts["number"]):
        value = scaled(value, _SCALES.get(parts.get("scale", ""), 0))
    if parts.get("jiao") or parts.get("fen"):
        return value + Decimal(chinese_digits(f"0.{parts['jiao'] or 0}{parts['fen'] or 0}"))
    return value


class Number(NamedTuple):
    start: int
    stop: int
    # Under each decimal mark.
    values: frozenset[Decimal]


def find_numbers(text: str, touching: tuple[int, int] | None = None) -> Iterator[Number]:
    """Each number in a plain, masked text, with its multiplier but no sign.

    Where spaces leave it open, as in "1 209.00", every reading is given.
    """
    first, last = touching or (0, len(text))
    start, stop = max(first - LONGEST_NUMBER, 0), last + LONGEST_NUMBER
    for search, overlapped in zip(_searches(), (True, False, True, False), strict=True):
        for match in search.finditer(text, start, stop, overlapped=overlapped):
            if match.start() >= last:
                break
            if match.end() <= first or _INSIDE_NUMBER.match(text, match.start()):
                continue
            has_letter = match.groupdict().get("scale") in SCALE_LETTERS
            if has_letter and not _scale_is_meant(
                match, bool(_BESIDE_CURRENCY.match(text, match.start()))
            ):
                match = search.match(text, match.start(), match.start("scale")) or match
            marks = DECIMAL_MARKS if _THREE_PLACES.search(match[0]) else DECIMAL_MARKS[:1]
            values = (_value(match, mark) for mark in marks)
            if found := frozenset(value for value in values if value is not None):
                yield Number(match.start(), match.end(), found)
