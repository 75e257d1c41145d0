"""What reading a file gives: text with its place on the page, and no labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Box(NamedTuple):
    """A rectangle in fractions of the upright page, with the origin at the top left."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


WHOLE_PAGE = Box(0.0, 0.0, 1.0, 1.0)

RegionKind = Literal["text", "title", "list", "table", "figure", "other"]


class Word(NamedTuple):
    text: str
    box: Box
    # How sure OCR was of it, from 0 to 1, where it says.
    confidence: float | None = None
    # What else OCR took it for, the likeliest first.
    others: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Segment:
    """A run of text on one line. `text` holds its words in order, spaced as printed."""

    text: str
    box: Box
    words: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Region:
    """A block of the layout, such as a paragraph or a figure, with the text inside it."""

    text: str
    box: Box
    kind: RegionKind = "text"


@dataclass(frozen=True, slots=True)
class Page:
    """One upright page. Lines run from top to bottom, and their segments from left to right."""

    width: float
    height: float
    lines: tuple[tuple[Segment, ...], ...]
    regions: tuple[Region, ...] = ()
    origin: Literal["text layer", "ocr", "words", "plain text"] = "text layer"
    # Degrees anticlockwise that the stored page was turned to make its text upright.
    turn: float = 0.0
    # Why some of its text may be missing or wrong, as a sentence that quotes none of it.
    doubt: str | None = None
    # Whether it is known that OCR was given nothing of it, so that no engine could change it.
    without_ocr: bool = field(default=False, compare=False)

    @property
    def segments(self) -> list[Segment]:
        return [segment for line in self.lines for segment in line]


@dataclass(frozen=True, slots=True)
class Document:
    """A file's pages. `key` names the content and every setting that shaped the reading."""

    key: str
    pages: tuple[Page, ...]
    # Of the bytes that were read, to tell whether the file still holds them.
    digest: str = ""
    # If the file is, nothing that comes of its content may be cached.
    encrypted: bool = False
    # For each look that reading was given, what it took from each page. Plain text has none.
    sights: Mapping[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def segments(self) -> list[Segment]:
        return [segment for page in self.pages for segment in page.segments]
