"""What a look took from a file's pages, kept until it is used."""

import pickle
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator
from typing import IO, Any

from docgraph.errors import DocumentError

_MOST_HELD_BYTES = 16_000_000


class Sights:
    """By page, from 0. A long file's go to a temporary file that has no name."""

    def __init__(self) -> None:
        self.held_bytes = 0
        # Why drawing stopped short.
        self.fault: DocumentError | None = None
        self._held: dict[int, bytes] = {}
        self._places: dict[int, tuple[int, int]] = {}
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def put(self, index: int, pickled: bytes) -> None:
        with self._lock:
            if self.held_bytes + len(pickled) <= _MOST_HELD_BYTES:
                self._held[index] = pickled
                self.held_bytes += len(pickled)
                return
        packed = zlib.compress(pickled, level=1)
        with self._lock:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as we do
                weakref.finalize(self, self._file.close)
            self._places[index] = self._file.seek(0, 2), self._file.write(packed)
            self._file.flush()

    def __getitem__(self, index: int) -> Any:
        """Raises DocumentError for a page that could not be drawn."""
        if index in self._held:
            return pickle.loads(self._held[index])
        if self._file is None or index not in self._places:
            raise self.fault or IndexError(index)
        start, length = self._places[index]
        with self._lock:
            self._file.seek(start)
            packed = self._file.read(length)
        return pickle.loads(zlib.decompress(packed))

    def __iter__(self) -> Iterator[Any]:
        if self.fault:
            raise self.fault
        return map(self.__getitem__, sorted([*self._held, *self._places]))
