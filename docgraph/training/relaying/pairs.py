"""Taking labelled documents apart into captions with their values, and the text around them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from docgraph.fields.tokens import Span, Tokens
from docgraph.training.relaying.material import Line
from docgraph.training.targets import Targets

# A word is printed on the blank form if this share of a layout's documents have it, or of all.
_OF_LAYOUT, _OF_ALL, LEAST_DOCUMENTS = 0.75, 0.3, 3
# A caption is a field's if it has the value this often, and a decoy if it has it this seldom.
_MEANT, _BY_CHANCE = 0.8, 0.15
_PAGES, _LINES = 2, 70
_MOST_CAPTION_WORDS, _MOST_LETTERS = 5, 70
# In shares of the page's width: a caption so near beats one above, and one so far is none.
_NEAR, _FAR = 0.15, 0.6


class Mark(NamedTuple):
    """A field's value in a pair's text."""

    field: int
    start: int
    stop: int


class Pair(NamedTuple):
    caption: str
    text: str
    marks: tuple[Mark, ...] = ()


class Form(NamedTuple):
    """What one document gives to make others from."""

    pairs: list[Pair]
    # The fields that its pairs have, or that it is known to lack.
    known: tuple[bool, ...]
    # Texts that stand under each other with no caption, such as an address.
    blocks: list[list[str]]
    table: list[Line]


class _Piece(NamedTuple):
    """A segment, as a caption and the rest. Either may be empty."""

    caption: str
    value: Span
    left: float
    right: float

    @property
    def has_value(self) -> bool:
        return self.value.stop > self.value.start


def printed_words(
    documents: Sequence[Tokens], layouts: Sequence[Hashable]
) -> dict[Hashable, set[str]]:
    """By layout, the words that captions are made of."""
    holders: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for tokens, layout in zip(documents, layouts, strict=True):
        spans = (span for line in _lines(tokens) for span, _, _ in line)
        words = {word.casefold() for span in spans for word in tokens.words[slice(*span)]}
        holders[layout].update(filter(str.isalpha, words))
    sizes, everywhere = Counter(layouts), sum(holders.values(), Counter[str]())

    def common(counts: Counter[str], least: float) -> set[str]:
        return {word for word, count in counts.items() if count >= max(least, LEAST_DOCUMENTS)}

    shared = common(everywhere, _OF_ALL * len(layouts))
    return {each: shared | common(holders[each], _OF_LAYOUT * sizes[each]) for each in sizes}


def form_of(tokens: Tokens, targets: Targets, printed: Set[str]) -> Form:
    """With every pair that has a labelled value marked, even by chance. See `with_meant_marks`."""
    labelled = np.zeros(len(tokens) + 1, bool)
    for *_, start, stop in targets.occurrences:
        labelled[start:stop] = True
    lines = [[_piece(tokens, *each, labelled, printed) for each in line] for line in _lines(tokens)]
    pairs: dict[str, Pair] = {}
    blocks: dict[int, list[str]] = defaultdict(list)
    for number, line in enumerate(lines):
        for at, piece in enumerate(line):
            if not piece.has_value:
                continue
            caption, span = _caption(tokens, lines[max(number - 2, 0) : number], line, at)
            pair = _pair(tokens, targets, caption, span)
            if len(pair.text) > _MOST_LETTERS or not (pair.marks or _is_plausible(pair)):
                continue
            if caption and (caption not in pairs or (pair.marks and not pairs[caption].marks)):
                pairs[caption] = pair
            elif (
                not caption and len(line) < 5 < len(pair.text) and not labelled[slice(*span)].any()
            ):
                blocks[round(40 * piece.left)].append(pair.text)
    table = [
        [(left, tokens.printed(span)) for span, left, _ in line]
        for line in _lines(tokens)
        if len(line) > 4 and sum(tokens.printed(span)[-1:].isdigit() for span, *_ in line) > 2
    ]
    present = {field for field, *_ in targets.occurrences}
    absent = tuple(known and field not in present for field, known in enumerate(targets.known))
    return Form(list(pairs.values()), absent, list(blocks.values()), table[:12])


def _is_plausible(decoy: Pair) -> bool:
    """Not the halves of one text, such as "CO" and "-OP"."""
    return decoy.text[:1] not in "-,/:%" and len(decoy.caption) not in (1, 2)


def with_meant_marks(forms: Sequence[Form], layouts: Sequence[Hashable]) -> list[Form]:
    """Without the pairs that hold a field's value in some documents of a layout only."""
    seen, hits = Counter[tuple[Hashable, str]](), Counter[tuple[Hashable, str, int]]()
    for form, layout in zip(forms, layouts, strict=True):
        for caption, _, marks in form.pairs:
            seen[layout, caption] += 1
            hits.update({(layout, caption, mark.field) for mark in marks})

    def kept(form: Form, layout: Hashable) -> Form:
        pairs = []
        for pair in form.pairs:
            own = [hits[layout, pair.caption, field] for field in range(len(form.known))]
            meant = {
                at for at, each in enumerate(own) if each >= _MEANT * seen[layout, pair.caption]
            }
            fields = {mark.field for mark in pair.marks}
            if fields == meant and (fields or max(own) <= _BY_CHANCE * seen[layout, pair.caption]):
                pairs.append(pair)
        marked = {mark.field for pair in pairs for mark in pair.marks}
        known = tuple(absent or field in marked for field, absent in enumerate(form.known))
        return form._replace(pairs=pairs, known=known)

    return list(map(kept, forms, layouts))


def _lines(tokens: Tokens) -> Iterator[list[tuple[Span, float, float]]]:
    """Of the first pages and the last: each segment's tokens, and its edges."""
    pages, first = tokens.document.pages, 0
    starts = tokens.segments.searchsorted(np.arange(tokens.segments.max(initial=0) + 2)).tolist()
    for number, page in enumerate(pages):
        for place, line in enumerate(page.lines):
            if not _PAGES <= number < len(pages) - _PAGES and place < _LINES:
                yield [
                    (Span(starts[at], starts[at + 1]), segment.box.left, segment.box.right)
                    for at, segment in enumerate(line, first)
                ]
            first += len(line)


def _piece(
    tokens: Tokens, span: Span, left: float, right: float, labelled: np.ndarray, printed: Set[str]
) -> _Piece:
    words, end = tokens.words, span.start
    while end < span.stop and not labelled[end]:
        if words[end].casefold() not in printed and words[end] not in ":#./：":
            break
        end += 1
    count = sum(map(str.isalpha, words[span.start : end]))
    # A name may begin with a common word.
    runs_on = end < span.stop and words[end].isalpha() and not labelled[end]
    if not 0 < count <= _MOST_CAPTION_WORDS or (runs_on and words[end - 1] not in ":#："):
        return _Piece("", span, left, right)
    return _Piece(tokens.printed(Span(span.start, end)), Span(end, span.stop), left, right)


def _caption(
    tokens: Tokens, above: Sequence[list[_Piece]], line: list[_Piece], at: int
) -> tuple[str, Span]:
    """A value's caption, if it has one, and the value with any count that stands between them."""
    piece = line[at]
    if piece.caption:
        return piece.caption, piece.value
    first = at - (
        at > 1 and tokens.printed(line[at - 1].value).isdigit() and line[at - 1].has_value
    )
    before = line[first - 1] if first and not line[first - 1].has_value else None
    gap = line[first].left - before.right if before else 1
    over = _caption_over(piece, above)
    if before is None or gap > (_NEAR if over else _FAR):
        return over, piece.value
    # As in "Agency  Name:", where the nearer caption says little.
    heading = line[first - 2] if first > 1 and before.caption.endswith(":") else None
    joined = heading and not heading.has_value and before.left - heading.right < _NEAR / 2
    caption = f"{heading.caption} {before.caption}" if heading and joined else before.caption
    return caption, Span(line[first].value.start, piece.value.stop)


def _caption_over(piece: _Piece, above: Sequence[list[_Piece]]) -> str:
    for line in reversed(above):
        for at, other in enumerate(line):
            if other.left < piece.right and piece.left < other.right:
                beside = (each for each in line[at + 1 : at + 2] if not each.caption)
                taken = any(each.left - other.right < _NEAR for each in beside)
                return "" if other.has_value or taken else other.caption
    return ""


def _pair(tokens: Tokens, targets: Targets, caption: str, span: Span) -> Pair:
    offset = int(tokens.starts[span.start])
    text = tokens.text[offset : tokens.stops[span.stop - 1]].replace("\n", " ")
    marks = sorted(
        (
            Mark(field, int(tokens.starts[start]) - offset, int(tokens.stops[stop - 1]) - offset)
            for field, _, start, stop in targets.occurrences
            if span.start <= start and stop <= span.stop
        ),
        key=lambda mark: (mark.start, -mark.stop, mark.field),
    )
    return Pair(caption, text, tuple(marks))
