"""Text values: tidying them, and the simpler forms in which they are compared and searched."""

import unicodedata
from functools import lru_cache

import regex

CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"
# Characters of scripts that put no space between words, and their punctuation.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fc\uff01-\uff60"
RAISED = "[⁰¹²³⁴⁵⁶⁷⁸⁹]"
# As they are in folded text.
BRACKETS = {"(": ")", "[": "]", "“": "”", "《": "》", "【": "】", "「": "」"}

_INVISIBLE = regex.compile(r"\u00ad\s*|[\u200b\u2060\ufeff]")
_LIGATURE = regex.compile(r"[\ufb00-\ufb06]")
_SPACE_IN_UNSPACED = regex.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
# "Inter- national" was broken at the end of a line; "pre- and post-sale" was not.
_HYPHENATION = regex.compile(r"(?<=\p{L}\p{Ll})- (?!(?:and|or|to|und|oder|en|et)\b)(?=\p{Ll})")
_BREAK_AFTER_HYPHEN = regex.compile(r"(?<=\p{Ll}-) (?=\p{Lu})")
_SHORT_FORMS = {"incorporated": "Inc.", "limited": "Ltd.", "corporation": "Corp."}
_COMPANY_FORM = regex.compile(rf"(?ia)(?<![a-z])(?:{'|'.join(_SHORT_FORMS)})(?![a-z])")
_BLANK = regex.compile(r"[\s_]+")
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{N}]+")
# O for 0 and I or l for 1 inside a number, but not in a word that touches one, as in 01OCT.
_MISREAD_DIGITS = regex.compile(
    r"(?<![a-z])(?:o+(?=[.,/-]?\d)|[il]+(?=[.,/]\d)|(?<=\d[.,/-]?)(?:o+(?![a-z])|[il]+(?=\d)))"
)
_AS_DIGITS = str.maketrans("oil", "011")


def tidy(text: str) -> str:
    """Undo what typesetting did: runs of spaces, ligatures, words broken at the end of a line."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
        text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _SPACE_IN_UNSPACED.sub("", " ".join(text.split()))
    return _BREAK_AFTER_HYPHEN.sub("", _HYPHENATION.sub("", text)) if "- " in text else text


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """The text without letter case, character width or spaces."""
    return _BLANK.sub("", unicodedata.normalize("NFKC", text)).casefold()


@lru_cache(maxsize=1 << 16)
def skeleton(text: str) -> str:
    """The folded text without punctuation or accents, with "and" for "&" and "inc" for its word."""
    text = _COMPANY_FORM.sub(lambda word: _SHORT_FORMS[word[0].casefold()], text)
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", fold(text)).replace("&", "and"))


class _PlainCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        simpler = unicodedata.normalize("NFKC", character).lower()
        if character.isspace():
            simpler = " "
        elif character.isdecimal():
            simpler = str(int(character))
        elif character in "‐‑‒–—−":
            simpler = "-"
        elif character == "İ":
            simpler = "i"
        elif len(simpler) != 1 or simpler.isdecimal() or character in "⁽⁾":  # ² is no digit
            simpler = character
        self[code] = simpler
        return simpler


_PLAIN_CHARACTERS = _PlainCharacters()


def plain(text: str) -> str:
    """The form that dates and numbers are parsed in: lower case, narrow, OCR's slips mended.

    Each character keeps its place, so a match in the result has the same offsets in the text.
    """
    text = text.translate(_PLAIN_CHARACTERS)
    return _MISREAD_DIGITS.sub(lambda match: match[0].translate(_AS_DIGITS), text)
