"""Where a code with a checksum starts and ends, however the page spaces it."""

from collections.abc import Iterator

from docgraph.fields.rules.checksums import LONGEST_CODE, Checksum
from docgraph.fields.tokens import Span, Tokens


def whole_codes(checksum: Checksum, tokens: Tokens, tagged: Span) -> Iterator[Span]:
    """The runs of whole words that overlap a span and pass the checksum."""
    words = tokens.words
    for start in range(max(tagged.start - LONGEST_CODE, 0), tagged.stop):
        has_prefix = len(words[start]) == 2 and words[start].isupper()
        may_start = has_prefix or start == tagged.start or checksum.country
        if not (may_start and words[start].isalnum()) or _goes_on(tokens, start):
            continue
        code = ""
        for stop in range(start + 1, len(words) + 1):
            if len(code := code + words[stop - 1]) > LONGEST_CODE:
                break
            ends = stop > tagged.start and words[stop - 1].isalnum() and not _goes_on(tokens, stop)
            if ends and checksum.passes(code):
                yield Span(start, stop)


def _goes_on(tokens: Tokens, at: int) -> bool:
    """Whether a token is joined to the one before it, as the digits in DE89 are."""
    if not 0 < at < len(tokens) or tokens.stops[at - 1] != tokens.starts[at]:
        return False
    return (pair := "".join(tokens.words[at - 1 : at + 1])).isascii() and pair.isalnum()
