"""Numbers in digits, in English words and in Chinese numerals. All take text in plain form."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

import regex

DecimalMark = Literal[".", ","]
DECIMAL_MARKS: tuple[DecimalMark, ...] = (".", ",")

# Decimal's arithmetic is exact up to 28 digits.
_MOST_DIGITS = 24

DIGITS = r"(?:\d++(?:[.,'’]\d++){0,8}|(?<![\w.])\.\d++)"
# Thousands set off by spaces, or OCR's stray space beside a mark.
SPACED_DIGITS = (
    r"(?:\d{1,3}(?: \d{3}){1,6}(?:[.,]\d++)?|\d++(?:[.,]\d++| ?[.,] ?\d{2,3}(?!\d)){1,8})(?!\d)"
)
# A number that can be read in one way only.
TELLING_NUMBER = regex.compile(
    r"(?<![\d.,])(?:\d{1,3}(?P<group>[.,])\d{3}(?:(?P=group)\d{3})+"
    r"|(?:\d++|\d{1,3}(?:[.,]\d{2,3}){1,8})(?P<mark>[.,])(?P<places>\d\d?))(?![.,]?\d)"
    r"(?<!(?P=mark)\d+(?P=mark)\d+)"
)
_SEPARATOR = regex.compile(r" ?([.,'’ ]) ?")

_CHINESE_DIGITS = {
    character: value
    for value, characters in enumerate(
        "零〇○ 一壹 二两兩贰貳 三叁參 四肆 五伍 六陆陸 七柒 八捌 九玖".split()  # noqa: SIM905
    )
    for character in characters
}
_CHINESE_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_CHINESE_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
CHINESE_DIGIT = f"[{''.join(_CHINESE_DIGITS)}]"
CHINESE_UNIT = f"[{''.join([*_CHINESE_UNITS, *_CHINESE_MYRIADS])}]"
CHINESE_NUMERAL = f"[{CHINESE_DIGIT[1:-1]}{CHINESE_UNIT[1:-1]}]"
# "And more", which may stand between a number and its unit: 5,000余万元 is over fifty million.
CHINESE_OR_MORE = rf"(?: ?[余餘多](?= ?[{''.join(_CHINESE_MYRIADS)}]))"
_OR_MORE = regex.compile(CHINESE_OR_MORE)
_CHINESE_PIECE = regex.compile(
    rf"(?P<digits>{SPACED_DIGITS}|{DIGITS})|(?P<digit>{CHINESE_DIGIT})?点(?P<places>{CHINESE_DIGIT}+)|\S"
)

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy
    eighty ninety"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
    thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"""
_ENGLISH = {
    word: value
    for words in (_CARDINALS, _ORDINALS)
    for word, value in zip(words.split(), [*range(20), *range(20, 100, 10)], strict=True)
}
_ENGLISH_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
NUMBER_WORDS = (*_CARDINALS.split(), "hundred", *_ENGLISH_SCALES)
_WORD = rf"(?:{'|'.join(NUMBER_WORDS)})\b"
CARDINAL = rf"(?:{_WORD}(?:(?:,? |- ?| and ){_WORD}){{0,24}})"
ORDINAL = rf"(?:(?:(?:twenty|thirty)(?: |- ?))?(?:{'|'.join(_ORDINALS.split())})\b)"


def digits_value(text: str, decimal_mark: DecimalMark = ".") -> Decimal | None:
    """Read digits with their separators. `decimal_mark` settles only forms such as 45.000."""
    pieces = _SEPARATOR.split(text)
    groups, marks = pieces[::2], pieces[1::2]
    places = ""
    if marks and _ends_in_decimals(groups, marks, decimal_mark):
        places = groups.pop()
        marks.pop()
    if marks:
        sizes = [len(group) for group in groups[1:]]
        # India groups by two, after the first three.
        regular = sizes[-1] == 3 and set(sizes[:-1]) in (set(), {2}, {3})
        if not regular or len(set(marks)) > 1 or groups[0][:1] in ("", "0"):
            return None
    whole = "".join(groups) or "0"
    if len(whole + places) > _MOST_DIGITS or not (whole + places).isdecimal():
        return None
    return Decimal(f"{whole}.{places}")


def mark_of(telling: regex.Match[str]) -> str:
    return telling["mark"] or ("," if telling["group"] == "." else ".")


def marks_shown(text: str) -> Iterator[str]:
    return map(mark_of, TELLING_NUMBER.finditer(text))


def _ends_in_decimals(groups: list[str], marks: list[str], decimal_mark: DecimalMark) -> bool:
    if marks[-1] not in ".,":
        return False
    if len(groups[-1]) < 3:
        return True
    if len(marks) > 1:
        return marks[-1] != marks[-2]
    if marks[0] == decimal_mark or groups[0] in ("", "0"):
        return True
    return marks[0] == "." and (len(groups[0]) > 3 or len(groups[1]) > 3)


def chinese_value(text: str, decimal_mark: DecimalMark = ".") -> Decimal | None:
    """Read 二十五, 壹佰贰拾万, 一点五亿, or numerals mixed with digits, as in 1亿2,500万."""
    # Each term is a value with the unit that closed it; a larger unit multiplies smaller terms.
    terms: list[tuple[Decimal, int]] = []
    pending: Decimal | None = None
    after_zero = False
    for piece in _CHINESE_PIECE.finditer(_OR_MORE.sub("", text)):
        if unit := _CHINESE_UNITS.get(piece[0]) or _CHINESE_MYRIADS.get(piece[0]):
            parts = [] if pending is None else [pending]
            while terms and terms[-1][1] < unit:
                parts.append(terms.pop()[0])
            if (not parts and unit != 10) or (terms and terms[-1][1] == unit):
                return None
            terms.append((sum(parts or [Decimal(1)], Decimal(0)) * unit, unit))
            pending, after_zero = None, False
        elif pending is not None:
            return None
        elif terms and _CHINESE_DIGITS.get(piece[0]) == 0:
            after_zero = True
        elif (pending := _chinese_piece_value(piece, decimal_mark)) is None:
            return None
    if pending is None and not terms:
        return None
    if pending and terms and not after_zero and text[-1] in _CHINESE_DIGITS and "点" not in text:
        pending *= terms[-1][1] // 10  # 三万五 is 35,000; 30,005 is 三万零五
    return sum((value for value, _ in terms), pending or Decimal(0))


def _chinese_piece_value(piece: regex.Match[str], decimal_mark: DecimalMark) -> Decimal | None:
    if piece["digits"]:
        return digits_value(piece["digits"], decimal_mark)
    if piece["places"]:
        return Decimal(chinese_digits(f"{piece['digit'] or 0}.{piece['places']}"))
    return Decimal(_CHINESE_DIGITS[piece[0]]) if piece[0] in _CHINESE_DIGITS else None


def chinese_digits(text: str) -> str:
    """Numerals read out one by one, as years are: 二〇一八 gives 2018."""
    return "".join(str(_CHINESE_DIGITS.get(character, character)) for character in text)


def english_value(text: str) -> Decimal | None:
    """Read "twenty-four", "thirty-first" or "one million two hundred thousand"."""
    total = group = 0
    room = 100  # what the next word must be below
    for word in regex.findall(r"[a-z]+", text):
        if word in _ENGLISH and _ENGLISH[word] < room:
            group += _ENGLISH[word]
            room = 10 if _ENGLISH[word] >= 20 else 0
        elif word == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif word in _ENGLISH_SCALES and group:
            total, group, room = total + group * _ENGLISH_SCALES[word], 0, 100
        elif word != "and" or room != 100:
            return None
    return Decimal(total + group)


def number_value(text: str, decimal_mark: DecimalMark = ".") -> Decimal | None:
    """Read a number in any of the three scripts."""
    if not text.isascii() and regex.search(CHINESE_NUMERAL, text):
        return chinese_value(text, decimal_mark)
    return english_value(text) if text[0].isalpha() else digits_value(text, decimal_mark)


def shortest(number: Decimal) -> str:
    """The number with no exponent and no trailing zeros."""
    return f"{number.normalize():f}"
