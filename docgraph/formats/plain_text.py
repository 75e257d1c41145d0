"""Plain text files as documents, set as if typed on a page."""

import itertools
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from docgraph.document import Box, Page, Region, Segment
from docgraph.errors import DocumentError
from docgraph.formats.limits import Limits
from docgraph.formats.segments import segment_from_text

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_LETTER_PAGE = 612.0, 792.0
_COLUMNS, _ROWS = 80, 60
# A terminal's colour codes, control characters other than spaces, and zero-width marks.
INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)


def read_text(path: Path) -> str:
    """The text of a table, a text file or a words file, with its line ends as they are."""
    return str(decoded(path.read_bytes(), path.name))


def decoded(data: bytes, name: str) -> "CharsetMatch":
    # Imported here, since most runs read no such file.
    import charset_normalizer

    readings = charset_normalizer.from_bytes(
        data,
        # Given every encoding to choose from, it gets short texts wrong.
        cp_isolation=["utf_8", "utf_16", "cp1252", "gb18030"],
        steps=64,
        chunk_size=1024,
        threshold=math.inf,  # Codes and sums look like a mess to it, and are none.
        preemptive_behaviour=False,  # A text that mentions a charset need not be in it.
    )
    if not readings:
        raise DocumentError(
            f"{name} is not text in UTF-8, UTF-16, Windows-1252 or GBK. Save it as UTF-8."
        )
    # What is valid UTF-8 is meant so, though the library ranks â‚¬86.40 above €86.40.
    return min(readings, key=lambda reading: reading.encoding != "utf_8")


def read_plain_text(path: Path, limits: Limits) -> list[Page]:
    """One page, or one for each form feed. Paragraphs are regions."""
    limits.check_pages(path.stat().st_size // (_COLUMNS * _ROWS))
    sheets = read_sheets(path)
    limits.check_pages(len(sheets))
    return [_page(sheet) for sheet in sheets]


def read_sheets(path: Path) -> list[str]:
    return INVISIBLE.sub("", read_text(path)).rstrip().split("\f")


def _page(text: str) -> Page:
    rows = [row.expandtabs().rstrip() for row in text.splitlines()]
    columns = max([_COLUMNS, *map(len, rows)])
    height = max(_ROWS, len(rows))
    lines: list[Segment] = []
    regions = []
    for filled, numbered in itertools.groupby(enumerate(rows), lambda item: bool(item[1])):
        if not filled:
            continue
        paragraph = []
        for number, row in numbered:
            indent = len(row) - len(row.lstrip())
            box = Box(indent / columns, number / height, len(row) / columns, (number + 1) / height)
            paragraph.append(segment_from_text(row, box))
        lines += paragraph
        around = Box.around(line.box for line in paragraph)
        regions.append(Region("\n".join(line.text for line in paragraph), around))
    return Page(*_LETTER_PAGE, tuple((line,) for line in lines), tuple(regions), "plain text")
