"""Telling whether two documents have one layout, by which words stand where on the first page."""

import re
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from docgraph.document import Document

_WORD = re.compile(r"[^\W\d_]{2,}")
_LINES, _STEPS, _LETTERS = 60, 8, 16
# So many texts share each hash that a model's layouts do not give their words away.
_MARK = np.dtype("<u2")
# The cosines from which two documents have one layout, and one can stand for the other.
_ALIKE, _TWINS = 0.45, 0.7
_MOST_EXAMPLES = 1000


def layout_marks(document: Document) -> np.ndarray:
    """A hash of each segment's first two words, with how far across the page it begins."""
    lines = next((page.lines for page in document.pages if page.lines), ())
    segments = [segment for line in lines[:_LINES] for segment in line]
    left = min((each.box.left for each in segments), default=0)
    width = max(max((each.box.right for each in segments), default=0) - left, 1e-4)
    marks = set()
    for segment in segments:
        if words := " ".join(_WORD.findall(segment.text[:80].casefold())[:2])[:_LETTERS]:
            step, spelled = _STEPS * (segment.box.left - left) / width, words.encode()
            # Two grids, so that a place on the border of one's steps is whole in the other.
            marks |= {zlib.crc32(spelled, at) & 0xFFFF for at in (int(step), 99 + round(step))}
    return np.array(sorted(marks), _MARK)


class _Examples:
    def __init__(self, examples: Sequence[np.ndarray]) -> None:
        self._sizes = np.array(list(map(len, examples)), int)
        self._marks = np.concatenate([np.zeros(0, _MARK), *examples])
        self._owners = np.arange(len(examples)).repeat(self._sizes)

    def likeness(self, marks: np.ndarray) -> np.ndarray:
        shared = self._owners[np.isin(self._marks, marks, kind="table")]
        return np.bincount(shared, None, len(self._sizes)) / np.sqrt(
            self._sizes * len(marks) + 1e-9
        )


def _examples(documents: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Enough of the documents to stand for all."""
    chosen, index = list[np.ndarray](), _Examples([])
    for marks in documents:
        if len(chosen) < _MOST_EXAMPLES and index.likeness(marks).max(initial=0) < _TWINS:
            chosen.append(marks)
            index = _Examples(chosen)
    return chosen


def group_by_layout(documents: Sequence[np.ndarray]) -> list[int]:
    """For each document's marks, a number that those of the same layout share."""
    from scipy.sparse.csgraph import connected_components

    if not (examples := _examples(documents)):
        return []
    index = _Examples(examples)
    groups = connected_components(np.array(list(map(index.likeness, examples))) >= _ALIKE)[1]
    return [
        int(groups[each.argmax()]) if each.max() >= _ALIKE else len(examples) + place
        for place, each in enumerate(map(index.likeness, documents))
    ]


class Layouts(BaseModel):
    """The layouts that a model was trained on."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The marks of some documents, in hexadecimal.
    examples: tuple[str, ...] = ()

    @classmethod
    def of(cls, documents: Sequence[np.ndarray]) -> Self:
        return cls(examples=tuple(each.tobytes().hex() for each in _examples(documents)))

    @property
    def marks(self) -> list[np.ndarray]:
        return [np.frombuffer(bytes.fromhex(each), _MARK) for each in self.examples]

    @cached_property
    def _index(self) -> _Examples:
        return _Examples(self.marks)

    def lack(self, document: Document) -> bool:
        """False if none are known, as in a model of format 1."""
        return bool(self.examples) and self._index.likeness(layout_marks(document)).max() < _ALIKE
