"""Amounts of money: reading one, finding them in a text, and their currency."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import regex

from docgraph.fields.text import plain
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.numerals import (
    CARDINAL,
    CHINESE_DIGIT,
    CHINESE_NUMERAL,
    CHINESE_UNIT,
    DIGITS,
    SPACED_DIGITS,
    DecimalMark,
    chinese_digits,
    number_value,
    shortest,
)

_LONGEST = 200

# Not all of ISO 4217: codes such as ALL, CUP, PEN and TOP are words on receipts.
_CURRENCY_WORDS = r"""aed ars aud bdt bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr
    ils inr jpy kes krw kwd lkr mxn myr ngn nok nzd php pkr pln qar rmb ron rub sar sek sgd thb try
    twd uah usd vnd zar rm rp\.? rs\.? kr\.? fr\.? zł kč lei tl (?:us|u\.s\.)\x20dollars? dollars?
    euros? pounds?(?:\x20sterling)? yuan yen rupees? rupiah ringgit francs? pesos? baht"""
_CURRENCY = (
    r"(?:(?:(?<![a-z])(?:us|u\.s\.|hk|nt|nz|au|ca|sg|[acsr]))?\$|\p{Sc}"
    rf"|(?<![a-z])(?:{'|'.join(_CURRENCY_WORDS.split())})(?![a-z])"
    r"|人民币|人民幣|[美欧歐日港澳加韩][元圆]|港币|港幣|美金|英镑|新台币|[元圆圓円원])"
)
_CURRENCIES = rf"{_CURRENCY}(?: ?{_CURRENCY})?"  # as in USD $5 and 5元人民币
_SCALES = {"thousand": 3, "k": 3, "lakh": 5, "lakhs": 5, "crore": 7, "crores": 7, "trillion": 12}
_SCALES |= dict.fromkeys(["million", "millions", "mio", "mn", "mm", "m"], 6)
_SCALES |= dict.fromkeys(["billion", "billions", "mrd", "bn"], 9)
_SCALE = rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
_CHINESE = (
    rf"(?:(?:{DIGITS}|{SPACED_DIGITS}) ?{CHINESE_UNIT}|{CHINESE_NUMERAL})"
    rf"(?: ?{CHINESE_NUMERAL}|点{CHINESE_DIGIT}|{DIGITS}(?= ?[{CHINESE_UNIT[1:-1]}元])){{0,40}}"
)
_CHINESE_CENTS = (
    rf"(?:[元圆](?=.{{1,2}}[角分])零?(?:(?P<jiao>{CHINESE_DIGIT})角)?"
    rf"零?(?:(?P<fen>{CHINESE_DIGIT})分)?)?"
)
_BODIES = (
    rf"(?P<number>{_CHINESE}){_CHINESE_CENTS}",
    rf"(?P<number>{DIGITS}){_SCALE}",
    rf"(?P<number>{SPACED_DIGITS}){_SCALE}",
    rf"(?P<number>{CARDINAL})(?: (?:dollars )?and (?P<cents>\d\d)/100)?",
)
_AMOUNT = regex.compile(
    rf"(?P<open>\( ?)?(?:\+|(?P<minus>-|负) ?)?(?:(?P<before>{_CURRENCIES}):? ?)?"
    rf"(?(minus)|(?P<minus>- ?)?)(?P<body>{'|'.join(_BODIES)})(?:[.,]--?)?"
    rf"(?: ?(?P<after>{_CURRENCIES}))?(?:[整正]| only)?(?(minus)|(?P<minus>-)?)(?(open) ?\))"
)
_SEARCHES = [
    regex.compile(rf"(?<!{CHINESE_NUMERAL}点?|\d[.,]?){_BODIES[0]}"),
    regex.compile(rf"(?<!\d){_BODIES[1]}(?! ?{CHINESE_UNIT}(?![瓦米克吨]))(?![.,'’]?\d)"),
    regex.compile(rf"(?<!\d[.,'’]?){_BODIES[2]}(?! ?{CHINESE_UNIT})(?![.,'’]?\d)"),
    regex.compile(rf"\b{_BODIES[3]}"),
]
_INSIDE_NUMBER = regex.compile(r"(?<=\d[.,'’]|[\s$]\.)\d")
_CURRENCY_BEFORE = regex.compile(rf"(?r)(?P<currency>{_CURRENCIES}):? ?-?$")
_CURRENCY_AFTER = regex.compile(rf" ?(?P<currency>{_CURRENCIES})")
_ANY_CURRENCY = regex.compile(_CURRENCY)
_BESIDE = 24  # characters


class Amount(NamedTuple):
    value: Decimal
    currency_before: bool
    currency_after: bool


def parse_amount(text: str, decimal_mark: DecimalMark = ".") -> Amount | None:
    """Read a text that is an amount and nothing else."""
    match = _AMOUNT.fullmatch(" ".join(plain(text).split())) if len(text) <= _LONGEST else None
    if not match or (value := _value(match, decimal_mark)) is None:
        return None
    has_currency = match["before"] or match["after"] or match["body"] != match["number"]
    if not has_currency and not regex.search(r"[\d万萬亿億]|illion|thousand", match["number"]):
        return None  # "one" and 一 are more often words than sums
    negative = match["minus"] or match["open"]
    return Amount(-value if negative else value, bool(match["before"]), bool(match["after"]))


def _value(match: regex.Match[str], decimal_mark: DecimalMark) -> Decimal | None:
    parts = match.groupdict("")
    value = number_value(parts["number"], decimal_mark)
    if value is None:
        return None
    if parts.get("scale"):
        value = value.scaleb(_SCALES[parts["scale"]])
    if parts.get("scale") or regex.search(CHINESE_UNIT, parts["number"]):
        value = Decimal(shortest(value))
    if parts.get("jiao") or parts.get("fen"):
        return value + Decimal(chinese_digits(f"0.{parts['jiao'] or 0}{parts['fen'] or 0}"))
    return value + Decimal(f"0.{parts['cents']}") if parts.get("cents") else value


def find_numbers(text: str, decimal_mark: DecimalMark) -> Iterator[tuple[int, int, Decimal]]:
    """Start, stop and value of each number in a plain text, with its multiplier but no sign.

    Where spaces leave it open, as in "1 209.00", every reading is given.
    """
    for search, overlapped in zip(_SEARCHES, (True, False, True, False), strict=True):
        for match in search.finditer(text, overlapped=overlapped):
            inside = _INSIDE_NUMBER.match(text, match.start())
            if not inside and (value := _value(match, decimal_mark)) is not None:
                yield match.start(), match.end(), value


def currency_extent(text: str, start: int, stop: int) -> tuple[int, int]:
    """Widen a stretch of plain text on each side that has a currency."""
    before = _CURRENCY_BEFORE.search(text[max(start - _BESIDE, 0) : start])
    after = _CURRENCY_AFTER.match(text, stop)
    return start - len(before[0]) if before else start, after.end() if after else stop


def currency(tokens: Tokens, span: Span) -> str | None:
    """The currency as it is printed in the span, or else right beside it."""
    start, stop = int(tokens.starts[span.start]), int(tokens.stops[span.stop - 1])
    offset = max(start - _BESIDE, 0)
    nearby = tokens.text[offset : stop + _BESIDE]
    text, start, stop = plain(nearby), start - offset, stop - offset
    left, right = currency_extent(text, start, stop)
    found = list(_ANY_CURRENCY.finditer(text, left, right))
    inside = [match for match in found if start <= match.start() < stop]
    # In "3 $9.00" the sign belongs to the next number.
    beside = [
        match
        for match in found
        if match.start() < start or not regex.match(r"(?<![元圆円])\d", text, pos=match.end())
    ]
    return next((nearby[slice(*match.span())] for match in inside or beside), None)
