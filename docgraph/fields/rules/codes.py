"""Where a code with a checksum starts and ends, however the page spaces it."""

from collections.abc import Iterator

from docgraph.fields.in_context import InContext, read_value
from docgraph.fields.rules.checksums import LONGEST_CODE, Checksum
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Span, Tokens


def whole_code(checksum: Checksum, field: Field, tokens: Tokens, read: InContext) -> InContext:
    """The one code that a reading holds, or is a part of; failing that, the reading."""
    if checksum.passes(read.text) or checksum.is_whole(read.text):
        return read
    texts = {span: tokens.printed(span) for span in _runs(checksum, tokens, read.span)}
    spans = [span for span, text in texts.items() if checksum.passes(text)]
    # Digits with no prefix have a code's form too easily.
    if not spans and not checksum.country:
        spans = [span for span, text in texts.items() if checksum.is_whole(text)]
    return read_value(field, tokens, spans[0]) if len(spans) == 1 else read


def _runs(checksum: Checksum, tokens: Tokens, tagged: Span) -> Iterator[Span]:
    """Runs of whole words that overlap a span, and are short enough."""
    words = tokens.words
    # Among ids of other kinds, the ID or CA before one is a caption, and no country's prefix.
    reach = 0 if checksum.mixed and checksum.kind == "vat" else LONGEST_CODE
    for start in range(max(tagged.start - reach, 0), tagged.stop):
        has_prefix = len(words[start]) == 2 and words[start].isupper()
        may_start = has_prefix or start == tagged.start or checksum.country
        if not (may_start and words[start].isalnum()) or _goes_on(tokens, start):
            continue
        length = 0
        for stop in range(start + 1, len(words) + 1):
            if (length := length + len(words[stop - 1])) > LONGEST_CODE:
                break
            if stop > tagged.start and words[stop - 1].isalnum() and not _goes_on(tokens, stop):
                yield Span(start, stop)


def _goes_on(tokens: Tokens, at: int) -> bool:
    """Whether a token is joined to the one before it, as the digits in DE89 are."""
    if not 0 < at < len(tokens) or tokens.stops[at - 1] != tokens.starts[at]:
        return False
    return (pair := "".join(tokens.words[at - 1 : at + 1])).isascii() and pair.isalnum()
