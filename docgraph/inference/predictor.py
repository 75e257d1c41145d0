"""Running a model or a pipeline on files."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import NamedTuple, Self

from docgraph.document import Document
from docgraph.errors import DocumentError
from docgraph.inference.model import Model, Reading
from docgraph.inference.pipeline import Pipeline
from docgraph.reading.copies import Copies, Input, as_inputs
from docgraph.reading.files import Source
from docgraph.reading.inputs import find_inputs
from docgraph.reading.looks import Look
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.reading.unpacking import read_unpacked
from docgraph.records import Failure, Record


class Outcome(NamedTuple):
    source: Source
    # The whole file's, also where the record is of a part.
    document: Document | None
    record: Record
    # What a Failure was made from.
    error: DocumentError | None = None


class Predictor:
    """Keeps its reading processes between calls; `close` it, or use it in a `with` block."""

    def __init__(self, model: Model | Pipeline, options: ReadOptions = DEFAULT_OPTIONS) -> None:
        self.model, self.options = model, options
        self.pool = ReadingPool(model.reader, options)

    def predict(
        self, paths: Input | Iterable[Input], words: str | Path | None = None
    ) -> Iterator[Record]:
        """Yield a record for each document, in order.

        Args:
            paths: Files, folders to walk, bytes and open binary files; one, or any number.
            words: A folder of your own OCR files.
        """
        copies = Copies(self.pool.new_folder, self.options.limits)
        sources = find_inputs(copies.paths(as_inputs(paths)), words)
        with closing(self.examine_files(sources, copies=copies)) as files:
            for outcomes in files:
                copies.remove(outcomes[0].source.path)
                yield from (outcome.record for outcome in outcomes)

    def examine(
        self, sources: Iterable[Source], looks: Sequence[Look] = (), stop: Event | None = None
    ) -> Generator[Outcome, None, None]:
        """As `predict`, with the document that each record was made from, and these sights."""
        with closing(self.examine_files(sources, looks, stop)) as files:
            for outcomes in files:
                yield from outcomes

    def examine_files(
        self,
        sources: Iterable[Source],
        looks: Sequence[Look] = (),
        stop: Event | None = None,
        wanted: Callable[[Source], bool] | None = None,
        copies: Copies | None = None,
    ) -> Generator[list[Outcome], None, None]:
        """As `examine`, with each file's outcomes together. The arguments are `read_unpacked`'s."""
        looks = [*self.model.looks, *looks]
        with closing(read_unpacked(self.pool, sources, looks, stop, wanted, copies)) as readings:
            for source, document in readings:
                yield self._outcomes(source, document, stop)

    def key_of(self, source: Source) -> str | None:
        """The key that the file's document would have now, if any, without reading it."""
        return self.pool.key_of(source)

    def _outcomes(
        self, source: Source, document: Document | DocumentError, stop: Event | None
    ) -> list[Outcome]:
        if isinstance(document, DocumentError):
            return [Outcome(source, None, Failure(file=source.name, error=str(document)), document)]
        reading = Reading(source, document, self.options)
        try:
            if isinstance(self.model, Pipeline):
                records = self.model.records(reading, self.pool, stop)
            else:
                with self.model.turn(self.pool.spare_cores()):
                    records = [self.model.predict(reading)]
        except DocumentError as error:
            return self._outcomes(source, error, stop)
        return [Outcome(source, document, record) for record in records]

    def close(self) -> None:
        self.pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
