"""The number that a page gives itself."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from docgraph.document import Page

# Lines at the top and at the bottom, in which a number needs no caption.
_EDGE_LINES = 3
_SPELLED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_PAGE = (
    "page|pg|seite|blatt|p[aá]gina|p[aá]g|hoja|folha|blad|side|sida|sivu|strona|strana|stranica"
    "|stran|str|oldal|puslapis|sayfa|страница|стр"
)
_OF = r"(?:of|/|von|de|sur|di|van|av|af|z|ze|od|iš|из)"
_NUMBER = r"(?<![\w/.,:$-])(?P<number>\d{1,3})"
_TOTAL = r"(?P<total>\d{1,3})(?![\w/]|[.,]\d)"
_CAPTIONED = regex.compile(
    rf"\b(?:{_PAGE})\W{{0,4}}(?:(?:no|nr|number)\W{{0,3}})?"
    rf"(?P<number>\d{{1,3}}(?!\d)|(?:{'|'.join(_SPELLED)})\b)(?:\s*{_OF}\s*{_TOTAL}|\s*\({_TOTAL}\))?"
    rf"|(?:共\s*(?P<total>\d{{1,3}})\s*[页頁]\W*)?第\s*(?P<number>\d{{1,3}})\s*[页頁]"
    r"(?:\W*共\s*(?P<total>\d{1,3}))?"
)
_FRACTION = regex.compile(rf"{_NUMBER}\s*{_OF}\s*{_TOTAL}")
_ALONE = regex.compile(
    rf"(?:[a-z]\s?-\s?|\W{{0,3}})(?P<number>\d{{1,3}}|{'|'.join(_ROMAN)})\W{{0,3}}"
)


class PageNumber(NamedTuple):
    number: int
    total: int | None
    # Whether it is called a page's number. A bare one may be anything.
    captioned: bool


def page_numbers(page: Page) -> set[PageNumber]:
    """All that may be the page's number."""
    found = {each for each in _candidates(page) if 0 < each.number <= (each.total or each.number)}
    return {each for each in found if each.captioned} or found


def _candidates(page: Page) -> Iterator[PageNumber]:
    for index, line in enumerate(page.lines):
        at_edge = not _EDGE_LINES <= index < len(page.lines) - _EDGE_LINES
        texts = [unicodedata.normalize("NFKC", segment.text).casefold() for segment in line]
        for place, text in enumerate(texts):
            # In a sentence, it is another page that is spoken of.
            if at_edge or len(text.split()) <= 6:
                found = _CAPTIONED.finditer(" ".join(texts[place : place + 4]))
                yield from (_read(each, True) for each in found if each.start() < len(text))
            if match := _FRACTION.fullmatch(text):
                if at_edge or "/" not in text:
                    yield _read(match, "/" not in text)
            # One that opens a line numbers a paragraph.
            elif at_edge and (place or len(line) == 1) and (match := _ALONE.fullmatch(text)):
                yield _read(match, False)


def _read(match: regex.Match[str], captioned: bool) -> PageNumber:
    text, total = match["number"], match.groupdict().get("total")
    names = _SPELLED if text in _SPELLED else _ROMAN
    number = int(text) if text.isdecimal() else names.index(text) + 1
    return PageNumber(number, int(total) if total else None, captioned)
