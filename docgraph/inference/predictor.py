"""Running a model folder on files."""

import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import torch

from docgraph.document import Document
from docgraph.errors import ConfigError, DocumentError
from docgraph.graphs.builder import Reading
from docgraph.inference.model import Model
from docgraph.reading.copies import Copies, Input, as_inputs
from docgraph.reading.files import Source
from docgraph.reading.inputs import find_inputs
from docgraph.reading.looks import Look
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.records import Failure, Record


class Outcome(NamedTuple):
    source: Source
    document: Document | None
    record: Record


class Predictor:
    """Keeps its reading processes between calls; `close` it, or use it in a `with` block."""

    def __init__(
        self, model: Model, options: ReadOptions = DEFAULT_OPTIONS, device: str | None = None
    ) -> None:
        self.model, self.options = model, options
        model.move_to(_usable(device or ("cuda" if torch.cuda.is_available() else "cpu")))
        self.pool = ReadingPool(model.reader, options)
        # Threads read side by side, but take turns at the model: tokenizers are not thread-safe.
        self._turn = threading.Lock()

    def predict(
        self, paths: Input | Iterable[Input], words: str | Path | None = None
    ) -> Iterator[Record]:
        """Yield a record for each file, in order.

        Args:
            paths: Files, folders to walk, bytes and open binary files; one, or any number.
            words: A folder of your own OCR files.
        """
        with closing(Copies(self.pool.new_folder, self.options.limits)) as copies:
            sources = map(copies.named, find_inputs(copies.paths(as_inputs(paths)), words))
            with closing(self.examine(sources)) as outcomes:
                for source, _, record in outcomes:
                    copies.remove(source.path)
                    yield record

    def examine(
        self, sources: Iterable[Source], looks: Sequence[Look] = ()
    ) -> Generator[Outcome, None, None]:
        """As `predict`, with the document that each record was made from, and these sights."""
        with closing(self.pool.read(sources, [*self.model.builder.looks, *looks])) as readings:
            for source, document in readings:
                yield self._outcome(source, document)

    def key_of(self, source: Source) -> str | None:
        """The key that the file's document would have now, if any, without reading it."""
        return self.pool.key_of(source)

    def _outcome(self, source: Source, document: Document | DocumentError) -> Outcome:
        if isinstance(document, DocumentError):
            return Outcome(source, None, Failure(file=source.name, error=str(document)))
        try:
            with self._turn, _threads(self.pool.spare_cores()):
                record = self.model.predict(Reading(source, document, self.options))
        except DocumentError as error:
            return self._outcome(source, error)
        return Outcome(source, document, record)

    def close(self) -> None:
        self.pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@contextmanager
def _threads(most: int) -> Iterator[None]:
    """torch's threads spin as they wait for each other, which on busy cores costs tenfold."""
    usual = torch.get_num_threads()
    torch.set_num_threads(max(min(usual, most), 1))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def _usable(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    # torch raises AssertionError when it was built without the device.
    except (RuntimeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        raise ConfigError(f"Cannot use the device {name!r}: {cause}") from error
