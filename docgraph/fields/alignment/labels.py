"""Where a label's value stands in a document. Labels have no positions, so we look for them."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from docgraph.fields.alignment.search import TextIndex
from docgraph.fields.alignment.typed import align_by_value, align_duration
from docgraph.fields.context.clues import clues_of
from docgraph.fields.context.extent import whole_digits
from docgraph.fields.in_context import stretch_of
from docgraph.fields.schema import Field
from docgraph.fields.text import BRACKETS, CJK, fold, skeleton, tidy
from docgraph.fields.tokens import Span, Tokens

LEAST_LIKENESS = 0.8
# A shorter value is too like other words for a near match to mean anything.
SHORTEST_NEAR = 7
# Up to this length, another digit makes another value: "Lot 12" is no misreading of "Lot 13".
_LONGEST_IDENTIFIER = 20


def align(field: Field, value: str, tokens: Tokens, near: bool = True) -> list[Span]:
    """Every occurrence of a label's value, in reading order. None of them overlap.

    `near` lets a text that is not there be found misspelled, which takes a slow search.
    """
    if field.type == "text":
        return _apart(_align_text(field, value, tokens, near))
    if field.read_label(value) is None:
        return _apart(_index(tokens, fold).exact(fold(value)))
    if field.type == "duration":
        return _apart(align_duration(field, value, tokens))
    return _apart(align_by_value(field, value, tokens)[0])


def label_key(field: Field, value: str, tokens: Tokens | None) -> str:
    """The key that `read_value` gives a right occurrence of the label in this document."""
    if tokens and field.type in ("date", "amount") and field.read_label(value) is not None:
        return align_by_value(field, value, tokens)[1]
    return field.label_key(value)


def nearest_text(value: str, tokens: Tokens) -> str:
    """The printed text most like a value that was not found, or "" if nothing is like it."""
    matches = _index(tokens, fold).near(fold(value), least=0.5)
    best = max(matches, key=lambda match: match[2], default=None)
    return tokens.printed(best[0]) if best else ""


@lru_cache(maxsize=4)
def _index(tokens: Tokens, simplify: Callable[[str], str]) -> TextIndex:
    return TextIndex(tokens.words, simplify)


def _align_text(field: Field, value: str, tokens: Tokens, near: bool) -> list[Span]:
    label, bare = fold(tidy(value)), skeleton(value)
    exact = list(_index(tokens, fold).exact(label))
    alike = [_with_punctuation(span, label, tokens) for span in _alike(bare, tokens)]
    key = field.label_key(value)
    right = [span for span in alike if field.text_key(tokens.printed(span)) == key]
    whole = [span for span in exact + right if not _cuts_a_number(span, tokens)]
    return whole or alike or (_near(label, bare, tokens) if near else [])


def _cuts_a_number(span: Span, tokens: Tokens) -> bool:
    stretch = stretch_of(tokens, span)
    return whole_digits(clues_of(tokens), stretch) != stretch


def _alike(bare: str, tokens: Tokens) -> Iterable[Span]:
    """Occurrences that may differ in punctuation, which is too much to ask of "12" or "A-1"."""
    if _weight(bare) < (6 if bare.isdecimal() else 4):
        return []
    return _index(tokens, skeleton).exact(bare)


def _near(label: str, bare: str, tokens: Tokens) -> list[Span]:
    if _weight(bare) < SHORTEST_NEAR:
        return []
    matches = [
        (span, likeness)
        for span, found, likeness in _index(tokens, skeleton).near(bare, LEAST_LIKENESS)
        if _weight(bare) > _LONGEST_IDENTIFIER or not _has_other_digits(bare, found)
    ]
    best = max((likeness for _, likeness in matches), default=1.0)
    return [_with_punctuation(span, label, tokens) for span, like in matches if like == best]


def _weight(text: str) -> int:
    """The text's length, in which a CJK character tells as much as two letters."""
    return len(text) + len(regex.findall(f"[{CJK}]", text))


def _has_other_digits(wanted: str, found: str) -> bool:
    return any(
        edit.tag == "replace" and (wanted[edit.src_pos] + found[edit.dest_pos]).isdecimal()
        for edit in Levenshtein.editops(wanted, found)
    )


def _with_punctuation(span: Span, label: str, tokens: Tokens) -> Span:
    """Take in the punctuation that the label starts or ends with, and close open brackets."""
    start, stop = span
    marks = regex.fullmatch(r"(\W*+).*?(\W*)", label)
    leading, trailing = marks.groups() if marks else ("", "")
    for mark in reversed(leading):
        start -= start > 0 and fold(tokens.words[start - 1]) == mark
    for mark in trailing:
        stop += stop < len(tokens) and fold(tokens.words[stop]) == mark
    inside = fold(tokens.printed(Span(start, stop)))
    for opening, closing in BRACKETS.items():
        unclosed = inside.count(opening) - inside.count(closing)
        if unclosed > label.count(opening) - label.count(closing):
            stop += stop < len(tokens) and fold(tokens.words[stop]) == closing
        elif unclosed < label.count(opening) - label.count(closing):
            start -= start > 0 and fold(tokens.words[start - 1]) == opening
    # The last full stop of "L.P." belongs to it, though the label says "LP".
    if regex.search(r"\p{L}\.\p{L}$", inside) and not trailing and not label.endswith(inside[-3:]):
        stop += tokens.words[stop : stop + 1] == ["."]
    return Span(start, stop)


def _apart(spans: Iterable[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
        if not kept or span.start >= kept[-1].stop:
            kept.append(span)
    return kept
