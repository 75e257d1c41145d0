"""hOCR, the HTML in which Tesseract and other engines write words, lines and blocks."""

import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from docgraph.document import Box, Region, RegionKind, Segment, Word
from docgraph.formats.orientation import AS_SHOWN, Orientation
from docgraph.formats.segments import segment_from_text, split_at_gaps

if TYPE_CHECKING:
    from bs4 import Tag

_LINE_CLASSES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"}
_BLOCK_KINDS: dict[str, RegionKind] = {
    "ocr_carea": "text",
    "ocrx_block": "text",
    "ocr_table": "table",
    "ocr_photo": "figure",
    "ocr_image": "figure",
}


@dataclass
class HocrPage:
    width: float
    height: float
    segments: list[Segment] = field(default_factory=list)
    blocks: list[Region] = field(default_factory=list)


def parse_hocr(markup: str, orientation: Orientation = AS_SHOWN) -> list[HocrPage]:
    """Raises ValueError if the markup is cut off or a box is missing or malformed."""
    from bs4 import BeautifulSoup

    if markup.count("<div") > markup.count("</div"):
        raise ValueError("it ends in the middle of a page")
    with warnings.catch_warnings(action="ignore"):  # That XHTML looks like XML.
        soup = BeautifulSoup(markup, "html.parser")
    return [_page(tag, orientation) for tag in soup.find_all(True) if _role(tag) == "ocr_page"]


def _page(root: "Tag", orientation: Orientation) -> HocrPage:
    _, _, width, height = _bbox(root)
    if not (width > 0 and height > 0):
        raise ValueError("a page has no size")
    page = HocrPage(*orientation.size((width, height)))

    def box(tag: "Tag") -> Box:
        return orientation.box(*_bbox(tag), (width, height))

    lines: dict[int, list[Word]] = {}
    for tag in root.find_all(True):
        role = _role(tag)
        if role == "ocrx_word" and (text := "".join(tag.get_text().split())):
            percent = _property(tag, "x_wconf")
            word = Word(text, box(tag), float(percent[0]) / 100 if percent else None)
            line = next((above for above in tag.parents if _role(above) in _LINE_CLASSES), tag)
            lines.setdefault(id(line), []).append(word)
        elif role in _LINE_CLASSES and not _has_parts(tag) and tag.get_text().strip():
            page.segments.append(segment_from_text(tag.get_text(), box(tag)))
        elif role in _BLOCK_KINDS and _property(tag, "bbox"):
            page.blocks.append(Region("", box(tag), _BLOCK_KINDS[role]))
    for words in lines.values():
        page.segments += split_at_gaps(words, page.width / page.height)
    return page


def _role(tag: "Tag") -> str:
    return next((name for name in tag.get("class") or () if name.startswith("ocr")), "")


def _has_parts(line: "Tag") -> bool:
    return any(_role(tag) in ("ocrx_word", *_LINE_CLASSES) for tag in line.find_all(True))


def _property(tag: "Tag", name: str) -> list[str]:
    parts = (part.split() for part in str(tag.get("title", "")).split(";"))
    return next((part[1:] for part in parts if part[:1] == [name]), [])


def _bbox(tag: "Tag") -> tuple[int, int, int, int]:
    numbers = _property(tag, "bbox")
    if len(numbers) != 4:
        raise ValueError(f"an {_role(tag)} has no bbox")
    left, top, right, bottom = map(int, numbers)
    return left, top, right, bottom
