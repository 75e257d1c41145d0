"""Telling a garbled text layer from a sound one. A false alarm costs only the page's OCR."""

import regex

# Control, private-use and unassigned characters, less white space and PDFium's hyphen marks.
_UNDECODED = regex.compile(r"(?![\s\x02\ufffe])[\p{Cc}\p{Co}\p{Cn}\ufffd]")
_UNDECODED_RUN = regex.compile(r"[\x00\x01\x03-\x08\x0e-\x1b\ue000-\uf8ff\ufffd]{3,}")
# Rules and dot leaders say nothing either way.
_FILLER = regex.compile(r"\s+|([^\p{L}\p{N}])(?:\s*\1){2,}")
_ALPHANUMERIC = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_LATIN_WORD = regex.compile(r"\b[A-Za-z]{4,}\b")
_IMPOSSIBLE = regex.compile(
    r"^[^aeiouyAEIOUY]+$|[^aeiouyAEIOUY]{6}|[a-z][A-Z]+[a-z]+[A-Z]|[qQ][^uU]"
)
_ACCENTED = regex.compile(r"[\u00a1-\u00ff]")
_ENOUGH = 1500


def is_garbled(text: str) -> bool:
    """Whether a page's text looks like glyph numbers and not like writing."""
    middle = len(text) // 2
    text = text[max(middle - _ENOUGH // 2, 0) : middle + _ENOUGH // 2]
    visible = "".join(text.split())
    if len(_UNDECODED.findall(visible)) > 0.1 * len(visible):
        return True
    marks = _FILLER.sub("", text)
    if len(marks) >= 4 and sum(map(len, _ALPHANUMERIC.findall(marks))) < 0.45 * len(marks):
        return True
    if len(_ACCENTED.findall(marks)) > max(0.5 * len(marks), 4):
        return True
    # A font whose letters are shuffled gives words that no language could pronounce.
    words = set(_LATIN_WORD.findall(text))
    impossible = sum(_IMPOSSIBLE.search(word) is not None for word in words)
    return impossible >= 4 and impossible > 0.25 * len(words) and len(words) > len(marks) / 50


def has_lost_words(text: str) -> bool:
    """Whether sound text has a word or so in a font that cannot be decoded, unlike a bullet."""
    return any(len(set(run)) >= 3 for run in _UNDECODED_RUN.findall(text))
