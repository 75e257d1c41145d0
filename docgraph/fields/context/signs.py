"""The sign beside an amount, told from the dashes and brackets that are only punctuation."""

from typing import NamedTuple

import regex

from docgraph.fields.context.clues import Clues
from docgraph.fields.context.extent import Stretch
from docgraph.fields.text import CJK
from docgraph.fields.values.currencies import MASK
from docgraph.fields.values.numerals import CHINESE_NUMERAL

_REACH = 60
_CURRENCY = rf"(?:{MASK}++(?: {MASK}++)?)"
# All are matched in plain, masked text that has its line breaks.
_DASH_BEFORE = regex.compile(rf"(?r)(?P<dash>[-△▲负])(?P<gap> ?)(?:{_CURRENCY}\s?)?\Z")
_DASH_AFTER = regex.compile(rf"(?: ?{_CURRENCY})?-(?![-\w{MASK}.]| {MASK}* ?\d)")
_LONE_DASH_AFTER = regex.compile(rf"(?: ?{_CURRENCY})? -(?=\n|\Z)")
_ENDS_IN_CENTS = regex.compile(rf"(?r)[.,]\d\d(?: ?{_CURRENCY})?\Z")
_DEBIT = regex.compile(rf"(?: ?{_CURRENCY})?(?: ?dr\b|\ndr\.?(?=\n|\Z))")
_MINUS_IN_WORDS = regex.compile(
    rf"(?r)\b(?:minus|negative|moins|menos|meno|минус) (?:{_CURRENCY} ?)?\Z"
)
_DEBIT_IN_WORDS = regex.compile(rf"(?: ?{_CURRENCY})? ?(?:db|dbt|debit)\b(?! \p{{L}})")
_ANGLE_OPENING = regex.compile(rf"(?r)< ?(?:{_CURRENCY} ?)?\Z")
_ANGLE_CLOSING = regex.compile(rf"(?: ?{_CURRENCY})? ?>")
_NAME = regex.compile(r"\.? \p{Lu}\p{L}")  # Dr Pepper
_OPENING = regex.compile(rf"(?r)\( ?(?:{_CURRENCY}\s?)?\Z")
_CLOSING = regex.compile(rf"(?: ?{_CURRENCY})? ?\)")
# A rule, a leader, a range or a code.
_NO_MINUS_AFTER = regex.compile(
    rf"(?r)(?:[-_=] ?|\. ?\. ?|… ?|[\d%](?: ?{MASK}+)?|[\p{{L}}--[{CJK}]])\Z", flags=regex.VERSION1
)
_STARTS_A_VALUE = regex.compile(rf"(?r)(?:^|\n|[:=] |(?<![\d{MASK}] ?){MASK}++ ?)\Z")
_SAID_IN_WORDS = regex.compile(
    rf"(?r)(?:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen"
    rf"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion)|/100"
    rf"|{CHINESE_NUMERAL}[{MASK}角分整正]+)"
    rf"(?:\s(?:{MASK}+|only|even|exactly))*\s?\Z"
)
_AFTER_A_SUM = regex.compile(rf"(?r)(?:{MASK}|{MASK} ?[\d.,]+|[整正])(?: only)? ?\Z")
_PROSE_BEFORE = regex.compile(r"(?r)\p{L}(?<!\b(?:of|is|was|to|by|at|be)) \Z")
_PROSE_AFTER = regex.compile(r"[,;.]| ?\p{L}{2}")
_LONG_PROSE = regex.compile(r"(?r)(?:\p{L}+,? ){7}\Z")
_IN_CJK_PROSE = regex.compile(rf"(?r)[{CJK}]\Z")


class Signed(NamedTuple):
    stretch: Stretch
    # Whether the mark that was taken in may as well be punctuation.
    unsure: bool = False


def with_sign(clues: Clues, stretch: Stretch, generous: bool = False) -> Signed:
    """Widen an unsigned amount to what makes it negative; if `generous`, to whatever might."""
    (start, stop), (before, after) = stretch, _around(clues, stretch)
    if dash := _DASH_BEFORE.search(before):
        at = start - len(dash[0])
        sure = _is_minus(clues.text[at], bool(dash["gap"]), before[: dash.start()])
        if sure is not False or generous:
            return Signed((at, stop), unsure=not sure)
    if mark := _DASH_AFTER.match(after):
        return Signed((start, stop + mark.end()))
    if (mark := _LONE_DASH_AFTER.match(after)) and _ENDS_IN_CENTS.search(clues.masked, *stretch):
        return Signed((start, stop + mark.end()), unsure=True)
    if (mark := _DEBIT.match(after)) and (
        generous or not _NAME.match(clues.text, stop + mark.end())
    ):
        return Signed((start, stop + mark.end()))
    if (opening := _OPENING.search(before)) and (closing := _CLOSING.match(after)):
        inside = opening[0] + clues.masked[start:stop] + closing[0]
        sure = _are_negative(inside, before[: opening.start()], after[closing.end() :])
        if sure is not False or generous:
            return Signed((start - len(opening[0]), stop + closing.end()), unsure=not sure)
    return Signed(stretch)


def may_be_negative(clues: Clues, stretch: Stretch) -> bool:
    """Whether it has a mark that is a sign in some ledgers, and elsewhere a word or a bracket."""
    before, after = _around(clues, stretch)
    in_angles = _ANGLE_OPENING.search(before) and _ANGLE_CLOSING.match(after)
    return bool(in_angles or _MINUS_IN_WORDS.search(before) or _DEBIT_IN_WORDS.match(after))


def restates(clues: Clues, start: int) -> bool:
    """Whether a bracket here gives the same sum again, as in "ten dollars ($10)"."""
    return bool(_SAID_IN_WORDS.search(clues.masked, max(start - _REACH, 0), start))


def _around(clues: Clues, stretch: Stretch) -> tuple[str, str]:
    start, stop = stretch
    text = clues.masked_with_breaks
    return text[max(start - _REACH, 0) : start], text[stop : stop + _REACH]


def _is_minus(dash: str, spaced: bool, before: str) -> bool | None:
    """None where a person could not tell either."""
    if dash in "−△▲负":
        return True
    if _NO_MINUS_AFTER.search(before):
        return False
    if spaced:
        if not _STARTS_A_VALUE.search(before):
            return False  # Total - 9.00
        return True if before.rstrip(" ")[-1:] in (MASK, ":", "=") else None
    # ":-" ends a caption in India, and Chinese has no spaces to show what a dash belongs to.
    return None if dash == "—" or before.endswith(":") or _IN_CJK_PROSE.search(before) else True


def _are_negative(inside: str, before: str, after: str) -> bool | None:
    if _SAID_IN_WORDS.search(before) or _IN_CJK_PROSE.search(before):
        return False
    if before.endswith("\n") and after.startswith("。"):  # a sentence that wrapped
        return False
    if MASK not in inside:
        if before.rstrip(" ").endswith(MASK):
            return True
        if regex.fullmatch(r"\(\d\d?\)", inside):  # a count, or an item of a list
            return False if _PROSE_AFTER.match(after) else None
    elif _AFTER_A_SUM.search(before):
        # The same sum in figures or in another currency, unless it is the next cell of a row.
        return None if before.rstrip()[-1].isdecimal() else False
    if not _PROSE_BEFORE.search(before):
        return True
    if _PROSE_AFTER.match(after) or _LONG_PROSE.search(before):
        return False  # the deposit ($500) is due
    return None if MASK in inside else True
