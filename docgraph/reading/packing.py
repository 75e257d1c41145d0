"""A page as one line of JSON, in which form it leaves a worker, waits, and lies in the cache.

pydantic's own way takes longer to import than a short file takes to read, and shares nothing.
"""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from pydantic_core import from_json, to_json

from docgraph.document import Box, Page, Region, Segment, Word

_FIELDS = {kind: [field.name for field in fields(kind)] for kind in (Page, Region, Segment)}
_make = tuple.__new__


def pack(page: Page) -> bytes:
    lines = [list(map(_packed_segment, line)) for line in page.lines]
    size = {"width": float(page.width), "height": float(page.height), "turn": float(page.turn)}
    regions = [_plain(region) | {"box": list(map(float, region.box))} for region in page.regions]
    return to_json(_plain(page) | size | {"lines": lines, "regions": regions}, fallback=float)


def unpack(packed: bytes) -> Page:
    page = from_json(packed)
    lines = tuple(tuple(map(_segment, line)) for line in page["lines"])
    regions = tuple(Region(**each | {"box": Box(*each["box"])}) for each in page["regions"])
    return Page(**page | {"lines": lines, "regions": regions})


def _plain(part: Page | Region | Segment) -> dict[str, Any]:
    return {name: getattr(part, name) for name in _FIELDS[type(part)]}


def _packed_segment(segment: Segment) -> dict[str, Any]:
    words = [(text, tuple(box), sure, *others) for text, box, sure, others in segment.words]
    return _plain(segment) | {"box": list(map(float, segment.box)), "words": words}


def _segment(data: dict[str, Any]) -> Segment:
    data["box"] = Box(*data["box"])
    data["words"] = tuple(_words(data["words"], data["box"]))
    return Segment(**data)


def _words(rows: list[Any], line: Box) -> Iterator[Word]:
    """A long file has a million. Most share their line's top and bottom, and so its two floats."""
    _, high, _, low = line
    for text, (left, top, right, bottom), confidence, *others in rows:
        sides = left, high if top == high else top, right, low if bottom == low else bottom
        yield _make(Word, (text, _make(Box, sides), confidence, tuple(others)))
