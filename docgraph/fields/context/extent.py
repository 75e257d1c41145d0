"""Where a number starts and ends, so that no value holds only a part of one."""

import regex

from docgraph.fields.context.clues import Clues
from docgraph.fields.text import CJK, RAISED
from docgraph.fields.values.amounts import EUROS_AND_CENTS, LONGEST_NUMBER, find_numbers
from docgraph.fields.values.currencies import MASK
from docgraph.fields.values.numerals import CHINESE_NUMERAL, CHINESE_OR_MORE, digits_value

Stretch = tuple[int, int]  # offsets into a document's text

# A comma after a date or a time parts it from the next number.
_DIGIT_RUN = regex.compile(
    r"(?<![\d.,])(?P<when>\d{1,4}(?P<mark>[-/.])\d\d?(?P=mark)\d{2,4}(?!\.?\d)"
    r"|\d\d?(?::\d\d)+(?!\.?\d))"
    r"|\d++(?:[.,'’]\d++(?![:/]\d))*"
)
_MAY_GO_ON = regex.compile(r"(?<=\d[.,'’]?)[.,'’]?\d")
_PARTED = regex.compile(r"\d,? \d|\d \.\d")
_CERTAINLY_GROUPED = regex.compile(r"\d 0\d\d(?!\d)|\d \d{3} \d{3}|\d \d{3},\d\d?$")
_OPENS_A_SUM = regex.compile(rf"(?<=(?:(?<!\d ?{MASK}*){MASK}++|:) ?[-(]?)")
_ENDS_A_SUM = regex.compile(rf" ?{MASK}++(?! ?\d)")
_FOOTNOTE = regex.compile(rf"(?r) ?⁽?{RAISED}+⁾?$")
_HAS_CJK = regex.compile(f"[{CJK}]")


def whole_digits(clues: Clues, stretch: Stretch, dates_too: bool = False) -> Stretch:
    """Widen a stretch that starts or ends inside digits joined by marks, but not in a list."""
    start, stop = stretch
    text = clues.simple
    if not dates_too and not any(_MAY_GO_ON.match(text, at) for at in stretch):
        return stretch
    for edge in stretch:
        for run in _DIGIT_RUN.finditer(text, max(edge - LONGEST_NUMBER, 0), edge + LONGEST_NUMBER):
            if not run.start() < edge < run.end():
                continue
            is_list = "," in run[0] and digits_value(run[0]) is None
            if not is_list and (dates_too or not run["when"] or run["mark"] == "."):
                start, stop = min(start, run.start()), max(stop, run.end())
    return start, stop


def whole_amount(clues: Clues, stretch: Stretch, spaces_group: bool) -> Stretch:
    """Widen a stretch to the whole of each number that it touches, with its multiplier."""
    start, stop = whole_digits(clues, stretch, dates_too=True)
    near = max(start - LONGEST_NUMBER, 0), stop + LONGEST_NUMBER
    for price in EUROS_AND_CENTS.finditer(clues.simple, *near):
        if price.start() < stop and start < price.end():
            start, stop = min(start, price.start()), max(stop, price.end())
    text = clues.masked
    for first, last, _ in find_numbers(text, stretch):
        if start <= first and last <= stop:
            continue
        if _is_one_number(clues, (first, last), stretch, spaces_group):
            start, stop = min(start, first), max(stop, last)
    # TEUR and ¢ are multipliers too.
    for mention in clues.currencies_at(start, stop):
        wider = min(start, mention.start), max(stop, mention.stop)
        if mention.currency.scale and "\n" not in clues.text[slice(*wider)]:
            start, stop = wider
    return start, stop


def _is_one_number(clues: Clues, number: Stretch, tagged: Stretch, spaces_group: bool) -> bool:
    text, printed = clues.masked[slice(*number)], clues.text[slice(*number)]
    # The characters that would be taken in, with the one that they join.
    gained = [clues.text[number[0] : tagged[0] + 1], clues.text[tagged[1] - 1 : number[1]]]
    if any("\n" in part for part in gained):
        # Chinese wraps anywhere, but a unit belongs to the digits before it.
        wraps = regex.search(rf"\n{CHINESE_OR_MORE}?{CHINESE_NUMERAL}|[.,]\n\d|\d\n[.,]", printed)
        return bool(wraps and _HAS_CJK.search(text) and not regex.search(r"\d\n\d", printed))
    if _DIGIT_RUN.match(clues.simple, number[0]) and _cuts_a_date(clues, number):
        return False
    if not any(_PARTED.search(part) for part in gained):
        return True
    if regex.search(r"\d, \d|\d \.\d", text):
        return False
    # "2 209.00" is more often a quantity and a price than one sum.
    grouped = _CERTAINLY_GROUPED.search(text) and not regex.search(r"\d \d{3} [1-9]\d\d\.", text)
    bounded = _OPENS_A_SUM.match(clues.masked, number[0]) or (
        "." not in text and _ENDS_A_SUM.match(clues.masked, number[1])
    )
    return bool(grouped or bounded or (spaces_group and "." not in text))


def _cuts_a_date(clues: Clues, number: Stretch) -> bool:
    return whole_digits(clues, number, dates_too=True) != number


def without_footnote(clues: Clues, stretch: Stretch) -> Stretch:
    mark = _FOOTNOTE.search(clues.simple, *stretch)
    return (stretch[0], mark.start()) if mark and mark.start() > stretch[0] else stretch
