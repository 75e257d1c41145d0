"""Reading many pages at once, in processes that no file can take the run down with."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import Self

from docgraph.document import Document
from docgraph.errors import DocumentError
from docgraph.reading.files import Source
from docgraph.reading.looks import Look
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.reader import Reader
from docgraph.reading.slot import Slot
from docgraph.reading.workers.crew import Call, Crew, usable_cores
from docgraph.reading.workers.head_start import crew_of
from docgraph.reading.workers.task import FileTask, Request

__all__ = ["ReadingPool", "usable_cores"]

Results = Generator[tuple[Source, Document | DocumentError], None, None]

_FILES_AHEAD_A_WORKER = 8


class ReadingPool:
    """Workers start when pages need them, and serve until `close`. Threads may share a pool."""

    def __init__(self, reader: Reader, options: ReadOptions = DEFAULT_OPTIONS) -> None:
        self.reader, self.options = reader, options
        self._crew = crew_of(options.workers)
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> None:
        """Keep every worker ready, as a service must if a small call is never to wait."""
        crew = self._own_crew()
        crew.start(crew.size + 1)

    def close(self) -> None:
        """End the workers. Reading again starts new ones."""
        with self._lock:
            crew, self._crew = self._crew, Crew(self.options.workers)
        if crew.pid == os.getpid():
            crew.close()

    def spare_cores(self) -> int:
        """The cores on which no worker is reading right now."""
        return max(usable_cores() - self._crew.running, 0)

    def new_folder(self) -> Path:
        """A temporary folder that goes when the workers do, even if this process is killed."""
        return self._own_crew().scratch.new_folder()

    def read(
        self,
        sources: Iterable[Source],
        looks: Sequence[Look] = (),
        needs_looks: Callable[[Document], bool] | None = None,
        stop: threading.Event | None = None,
        reader: Reader | None = None,
    ) -> Results:
        """Each source with its document or its error, in order. A ConfigError is raised.

        Args:
            sources: The files.
            looks: What to take from each page's picture, for `Document.sights`.
            needs_looks: Whether a document that is in the cache must be drawn.
            stop: Another thread sets it to end the call with an error, and free its workers.
            reader: In place of the pool's own.
        """
        reader = reader or self.reader
        request = Request(reader, reader.fingerprint(), self.options, looks, needs_looks)
        yield from self._finished((FileTask(source, request) for source in sources), stop)

    def key_of(self, source: Source) -> str | None:
        """The key that its document would have now, without reading it. None if it has none."""
        try:
            return Slot(source, self.reader.fingerprint(), self.options).key
        except DocumentError:
            return None

    def _finished(self, tasks: Iterable[FileTask], stop: threading.Event | None = None) -> Results:
        crew, call = self._own_crew(), Call(stop)
        try:
            for task in tasks:
                crew.add(call, task)
                while len(call.tasks) > _FILES_AHEAD_A_WORKER * crew.size or call.is_full():
                    yield _result(crew.finish_first(call))
            while call.tasks:
                yield _result(crew.finish_first(call))
        finally:
            crew.drop(call)

    def _own_crew(self) -> Crew:
        with self._lock:
            if self._crew.pid != os.getpid():  # A fork has none of its parent's threads.
                self._crew = Crew(self.options.workers)
            return self._crew


def _result(task: FileTask) -> tuple[Source, Document | DocumentError]:
    try:
        return task.source, task.result()
    except DocumentError as error:
        return task.source, error
