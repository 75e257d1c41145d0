"""Reading and picturing a folder's documents on demand, and asking the latest model about them."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from docgraph.document import Document
from docgraph.errors import DocumentError
from docgraph.fields.tokens import Tokens
from docgraph.inference.layouts import layout_marks
from docgraph.inference.model import Model, Reading
from docgraph.labelling.folder import Folder
from docgraph.labelling.order import doubt_of, layout_vector
from docgraph.reading.looks import Look
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.records import Classification, Record
from docgraph.review.report_pictures import LONGEST_SIDE, OnePicture

_KEPT = 4


@dataclass(frozen=True, eq=False)
class Adviser:
    """A model, if there is one yet, with the names of the documents that it has learned."""

    model: Model | None = None
    learned: frozenset[str] = frozenset()
    round: int = 0


class Note(NamedTuple):
    """The little that is kept of each document that was read."""

    round: int
    layout: np.ndarray | None = None
    doubt: float | None = None
    label: str | None = None
    error: str | None = None


class Library:
    def __init__(self, folder: Folder, options: ReadOptions, adviser: Adviser) -> None:
        self.adviser, self.notes = adviser, dict[int, Note]()
        self._folder, self._options, self._reader = folder, options, Reader()
        self._pool, self._stop = ReadingPool(self._reader, options), threading.Event()
        self._tokens = lru_cache(_KEPT)(lambda number: Tokens(self._read(number, self.adviser)))

    def examine(self, number: int, adviser: Adviser) -> tuple[Document, Record | None]:
        """Raises DocumentError."""
        model, record = adviser.model, None
        try:
            document = self._read(number, adviser, model.looks if model else ())
            if model:
                with model.turn(self._pool.spare_cores()):
                    source = self._folder.documents[number]
                    record = model.predict(Reading(source, document, self._options))
        except DocumentError as error:
            self.notes[number] = Note(adviser.round, error=str(error))
            raise
        self.notes[number] = Note(
            adviser.round,
            layout_vector(layout_marks(document)),
            doubt_of(record) if record else None,
            record.label if isinstance(record, Classification) else None,
        )
        return document, record

    def tokens(self, number: int) -> Tokens:
        return self._tokens(number)

    def picture(self, number: int, index: int) -> bytes:
        """Raises DocumentError, or LookupError if there is no such page."""
        look = OnePicture(LONGEST_SIDE, index)
        return self._read(number, self.adviser, [look]).sights[look][index]

    def _read(self, number: int, adviser: Adviser, looks: Sequence[Look] = ()) -> Document:
        source = self._folder.documents[number]
        if not self._folder.holds(source):
            raise DocumentError("It is a link that leads out of the folder.")
        reader = adviser.model.reader if adviser.model else self._reader
        [(_, result)] = self._pool.read([source], looks, stop=self._stop, reader=reader)
        if isinstance(result, DocumentError):
            raise result
        return result

    def close(self) -> None:
        self._stop.set()
        self._pool.close()
