"""A unit that is printed away from its amounts: in a caption, a column's heading or a note."""

from bisect import bisect_left, bisect_right
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import regex

from docgraph.document import Box
from docgraph.fields.context.clues import Clues, clues_of
from docgraph.fields.context.extent import Stretch
from docgraph.fields.text import CJK
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.amounts import SCALE_LETTERS, SCALE_WORDS
from docgraph.fields.values.currencies import MASK
from docgraph.fields.values.numerals import CHINESE_NUMERAL

_POWERS = SCALE_WORDS | SCALE_LETTERS | {"miles": 3, "milhares": 3, "000": 3, "": 0}
_POWERS |= {"千": 3, "万": 4, "萬": 4, "百万": 6, "百萬": 6, "千万": 7, "亿": 8, "億": 8}
# Each means another multiple, or something else, in another language: "$5 mil" is millions.
_LOCAL_POWERS = {"mil millones": 9, "mil milhões": 9, "mill": 6, "milj": 6, "bin": 3}
_LOCAL_POWERS |= dict.fromkeys(("mil", "mille", "mila", "duizend", "tusen", "tusind"), 3)
_LOCAL_MULTIPLE = regex.compile(rf" ?({'|'.join(_LOCAL_POWERS)})\b")
# So many units above an amount are looked at: more than a table has columns.
_MOST_TRIED = 40
# More than a table has columns, or a heading lines.
_NEARBY = 24
_NOTE = regex.compile(
    rf"^\(?(?:in|en|em|в|w)\b|\b(?:amounts|figures|values|expressed|stated|angaben|beträge|montants"
    rf"|importes|cifras|importi)\b|[单單]位|단위|^\(?{MASK}{{4,}} in\b"
)
_EVERYWHERE = regex.compile(r"\b(?:all|alle|tous|todos|todas|tutti)\b")
_PROSE = regex.compile(rf"(?:\p{{L}}+[,.]? ){{9}}|[{CJK}][,。;].*[{CJK}]{{8}}|[{CJK}]{{4}}。")
_FIGURES = regex.compile(rf"[-+(){MASK}\d.,'’ %]+")
_YEAR = regex.compile(r"(?:19|20)\d\d")
_NOT_SCALED = regex.compile(r"\bper (?:share|unit)|\bje aktie|每股")
_LEADS_TO_AMOUNT = regex.compile(r"(?:[^\p{L}\d]*+\p{L}++){0,3}[^\p{L}\d]*+")
_RUPEES_CR = regex.compile(r"(?:₹|\b(?:rs\.?|inr)) ?(?P<figures>\d{1,3}(?:\.\d\d?)?) ?crs?\b")


class Unit(NamedTuple):
    power: int
    # Whether the amount may lie beyond the table that the unit is for.
    unsure: bool
    # Where it is printed.
    stretch: Stretch


@cache
def _marker() -> regex.Pattern[str]:
    words, letters = "|".join(SCALE_WORDS), "|".join(SCALE_LETTERS)
    free = rf"(?<![\d{MASK}][ .,]?|{CHINESE_NUMERAL} ?|[a-z]\b(?<=illion|thousand) )"
    return regex.compile(
        rf"(?:{free}{MASK}++ ?['’‘]?|(?<![\d.,])['’‘]|\()(?P<word>000)s?\b(?![.,]?\d)"
        rf"|\([x×] ?(?:{MASK}++ ?1[.,]?(?P<word>000)|1[.,]?(?P<word>000) ?{MASK}++)\)"
        rf"|(?:\b(?:in|en|em|в|w) |[,(] ?|단위 ?: ?|{free}{MASK}++ ?)"
        rf"(?P<word>{words}|(?<=en )miles|milhares)\b"
        rf"(?! (?:of|de|di|von) (?!{MASK}))"
        rf"|{free}{MASK}++ ?['’]?(?P<word>{letters})\b(?=\)| ?$)"
        rf"|(?<=[(/]|[单單]位:? ?|[单單]位:? ?{MASK}+ ?|\({MASK}+ ?)"
        r"(?P<word>[百千]?[万萬]|[千亿億]|)"
        rf" ?{MASK}"
        rf"(?<=[\p{{Han}}]{MASK}|[(:] ?{MASK})(?={MASK}*+(?:[ )/]|$))(?! ?\d)"
    )


class _Units:
    """A document's units, and the segments that end a table."""

    def __init__(self, tokens: Tokens) -> None:
        clues = clues_of(tokens)
        self.text = clues.masked
        self.starts = [0, *(match.end() for match in regex.finditer("\n", clues.text))]
        self.starts.append(len(self.text) + 1)
        found = {
            (mention.start, mention.stop): mention.currency.scale
            for mention in clues.mentions
            if mention.currency.scale > 0 and not self._has_number(mention.start, mention.stop)
        }
        for segment in range(len(self.starts) - 1):
            at = self.starts[segment]
            for match in _marker().finditer(self.segment(segment)):
                # (元) ends the 万元 of an earlier table, but (EUR) may stand under "in thousands".
                currency = clues.text[at + match.end() - 1 : at + match.end() + 3]
                if match["word"] or regex.search("[元圆円]", currency):
                    found.setdefault((at + match.start(), at + match.end()), _POWERS[match["word"]])
        self.units = sorted(found.items()) if any(found.values()) else []
        self.unit_starts = [start for (start, _), _ in self.units]
        segments = range(len(self.starts) - 1) if self.units else ()
        self.prose = [index for index in segments if _PROSE.search(self.segment(index))]

    def _has_number(self, start: int, stop: int) -> bool:
        index = self.index(start)
        before = self.text[max(self.starts[index], start - 2) : start]
        after = self.text[stop : min(self.starts[index + 1] - 1, stop + 2)]
        return bool(regex.search(r"\d", before + after))

    def index(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def segment(self, index: int) -> str:
        return self.text[self.starts[index] : self.starts[index + 1] - 1]

    def has_prose(self, after: int, up_to: int) -> bool:
        return bisect_right(self.prose, after) < bisect_right(self.prose, up_to)


_UNITS: WeakKeyDictionary[Tokens, _Units] = WeakKeyDictionary()


def has_units(tokens: Tokens) -> bool:
    return bool(_units_of(tokens).units)


def may_be_crores(clues: Clues, stretch: Stretch) -> bool:
    start, stop = stretch
    nearby = _RUPEES_CR.finditer(clues.simple, max(start - 5, 0), stop + 5)
    return any(start <= match.start("figures") < stop for match in nearby)


def possible_power(clues: Clues, stretch: Stretch) -> int | None:
    """What the word after an amount would multiply it by, where that word is not certain."""
    stop = stretch[1]
    word = _LOCAL_MULTIPLE.match(clues.simple, stop)
    return _LOCAL_POWERS[word[1]] if word and clues.text[stop] != "\n" else None


def _units_of(tokens: Tokens) -> _Units:
    return _UNITS.get(tokens) or _UNITS.setdefault(tokens, _Units(tokens))


def unit_of(tokens: Tokens, stretch: Stretch) -> Unit | None:
    """The unit that applies to an amount which has none of its own."""
    known = _units_of(tokens)
    start, stop = stretch
    if not known.units or known.text[stop : stop + 2].lstrip().startswith("%"):
        return None
    own = known.index(start)
    place = bisect_left(known.unit_starts, start)
    for (first, last), power in known.units[place : place + 1]:
        follows = regex.fullmatch(rf" ?{MASK}* ?\(?(?<=\(|(?=\())", known.text[stop:first])
        if first >= stop and follows and known.index(first) == own:
            return Unit(power, False, (first, last))  # 11,073 (in thousands)
    row = _line(tokens, own)
    if _NOT_SCALED.search(known.text, known.starts[row[0]], start):
        return None
    for (first, last), power in reversed(known.units[max(place - _MOST_TRIED, 0) : place]):
        at = known.index(first)
        if at in row:
            between = (known.segment(index) for index in range(at + 1, own))
            rest = known.text[last : min(start, known.starts[at + 1])]
            if _LEADS_TO_AMOUNT.fullmatch(rest) and all(map(_FIGURES.fullmatch, between)):
                return Unit(power, False, (first, last))
        elif (sure := _reaches(tokens, known, at, own)) is not False:
            return Unit(power, not sure, (first, last))
    return None


def _reaches(tokens: Tokens, known: _Units, unit: int, amount: int) -> bool | None:
    """Whether the unit in one segment is for the amount in a lower one. None if it may be."""
    text, line = known.segment(unit), _line(tokens, unit)
    cells = [known.segment(index) for index in line if index > unit]
    figures = [cell for cell in cells if regex.search(r"\d", cell) and _FIGURES.fullmatch(cell)]
    own_figures = regex.findall(r"\d[\d.,]*", regex.sub(r"(?<![\d,.])000", "", text))
    is_caption = not all(map(_YEAR.fullmatch, figures + own_figures))
    if (is_caption and not _NOTE.search(text)) or known.has_prose(amount - 1, amount):
        return False
    (unit_page, _), (page, box) = _place(tokens, unit), _place(tokens, amount)
    bare = not regex.search(r"\p{L}{2}", _marker().sub("", text))
    in_corner = unit == line[0] and len(line) > 1 and (bare or bool(_NOTE.search(text)))
    is_note = _NOTE.search(text) and (len(line) == 1 or regex.search("[单單]位", text))
    if in_corner or (is_note and not _under_headings(tokens, known, unit)):
        if _EVERYWHERE.search(text):
            return True
        if known.has_prose(unit, amount):
            return False
    elif known.has_prose(unit, amount) or not _is_over(tokens, line, unit, box):
        # A unit alone over a table, as in "$'000", is for all its columns.
        alone = bare and len(line) == 1 and not _under_headings(tokens, known, unit)
        if not alone or known.has_prose(unit, amount):
            return False
    return True if page == unit_page else None if page == unit_page + 1 else False


def _under_headings(tokens: Tokens, known: _Units, index: int) -> bool:
    """Whether a segment is the second line of one heading among several."""
    if index == 0 or len(above := _line(tokens, index - 1)) < 2:
        return False
    box, upper = _place(tokens, index)[1], _place(tokens, above[0])[1]
    close = 0 <= box.top - upper.top < 2 * box.height and box.left > upper.right
    return close and not any(regex.search(r"\d", known.segment(each)) for each in above)


def _is_over(tokens: Tokens, line: range, index: int, amount: Box) -> bool:
    """Whether this heading, of those on its line, is the amount's."""

    def gap(each: int) -> float:
        box = _place(tokens, each)[1]
        return max(box.left, amount.left) - min(box.right, amount.right)

    # Figures are set to the right, and their heading often to the left.
    slack = _place(tokens, index)[1].width if len(line) > 1 else 0
    return min(line, key=gap) == index and gap(index) <= slack


def _place(tokens: Tokens, index: int) -> tuple[int, Box]:
    span = Span(*map(int, tokens.segments.searchsorted([index, index + 1])))
    [(page, [box])] = tokens.boxes(span).items()
    return page, box


def _line(tokens: Tokens, index: int) -> range:
    """The segments that are level with one."""
    page, box = _place(tokens, index)

    def extent(step: int) -> int:
        at = index
        while abs(at - index) < _NEARBY and 0 <= at + step <= tokens.segments[-1]:
            other_page, other = _place(tokens, at + step)
            shared = min(box.bottom, other.bottom) - max(box.top, other.top)
            if other_page != page or shared <= min(box.height, other.height) / 2:
                break
            at += step
        return at

    return range(extent(-1), extent(1) + 1)
