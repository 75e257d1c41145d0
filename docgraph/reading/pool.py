"""Reading many files at once, in order, each in a process that it cannot take the run down with."""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterable
from typing import Self

from docgraph.document import Document
from docgraph.errors import DocumentError
from docgraph.reading.crew import Crew, Job
from docgraph.reading.files import Source
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.reader import Reader
from docgraph.reading.store import Filled, Slot
from docgraph.reading.worker import Worker

_Begun = Filled | Job[Filled] | DocumentError

# Enough files in flight for each worker that one long file seldom leaves the others idle.
_LOOK_AHEAD = 8


def usable_cores() -> int:
    """The cores that this process may run on, which on a cluster are not all the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class ReadingPool:
    """Workers start when a file needs one, and serve until `close`. Threads may share a pool."""

    def __init__(self, reader: Reader, options: ReadOptions = DEFAULT_OPTIONS) -> None:
        self.reader = reader
        self.options = options
        self._size = options.workers or usable_cores()
        self._crew: Crew | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers. Reading again starts new ones."""
        with self._lock:
            crew, self._crew = self._crew, None
        if crew:
            crew.close()

    def spare_cores(self) -> int:
        """The cores on which no worker is reading right now."""
        crew = self._crew
        return max(usable_cores() - (crew.busy() if crew else 0), 0)

    def read(
        self, sources: Iterable[Source]
    ) -> Generator[tuple[Source, Document | DocumentError], None, None]:
        """Each source with its document or its error, in order. A ConfigError is raised."""
        settings = self.reader.fingerprint()
        pending: deque[tuple[Source, _Begun]] = deque()

        def finish_first() -> tuple[Source, Document | DocumentError]:
            # It leaves only once it is done, so that an interrupt drops it too.
            result = _finish(pending[0][1])
            return pending.popleft()[0], result

        try:
            for source in sources:
                pending.append((source, self._begin(source, settings)))
                if len(pending) > _LOOK_AHEAD * self._size:
                    yield finish_first()
            while pending:
                yield finish_first()
        finally:
            for _, begun in pending:
                if isinstance(begun, Job):
                    begun.dropped = True

    def key_of(self, source: Source) -> str | None:
        """The key that its document would have now, without reading it. None if it has none."""
        try:
            return Slot(source, self.reader.fingerprint(), self.options).key
        except DocumentError:
            return None

    def _begin(self, source: Source, settings: object) -> _Begun:
        # The job must not refer to the pool, or a pool that is let go would keep its workers.
        stream, options = self.reader.stream, self.options
        try:
            slot = Slot(source, settings, options)
        except DocumentError as error:
            return error

        def read(worker: Worker) -> Filled:
            seconds = options.limits.seconds_per_page
            return slot.fill(lambda: worker.run(stream, slot.source, options, seconds=seconds))

        if filled := slot.fetch():
            return filled
        with self._lock:
            self._crew = self._crew or Crew(self._size, owner=self)
            return self._crew.submit(read)


def _finish(begun: _Begun) -> Document | DocumentError:
    if isinstance(begun, DocumentError):
        return begun
    try:
        return (begun.outcome.result() if isinstance(begun, Job) else begun).document()
    except DocumentError as error:
        return error
