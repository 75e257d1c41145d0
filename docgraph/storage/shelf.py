"""Lists that need no more memory as they grow."""

import copyreg
import io
import math
import os
import pickle
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, Generic, TypeVar

Value = TypeVar("Value")
Source = TypeVar("Source")

# A data set within both stays in memory. Past the first, statistics are taken from a sample.
FEW_DOCUMENTS = 1000
FEW_BYTES = 256 * 2**20


class _List(Sequence[Value]):
    def _get(self, index: int) -> Value:
        raise NotImplementedError

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return Mapped(self._get, chosen) if isinstance(index, slice) else self._get(chosen)

    def __iter__(self) -> Iterator[Value]:
        return map(self._get, range(len(self)))


class Mapped(_List[Value]):
    """A function's result for each source, worked out whenever it is asked for."""

    def __init__(self, function: Callable[[Source], Value], sources: Sequence[Source]) -> None:
        self._function, self._sources = function, sources

    def __len__(self) -> int:
        return len(self._sources)

    def _get(self, index: int) -> Value:
        return self._function(self._sources[index])


class Shelf(_List[Value]):
    """Keeps its first values in memory, and the rest in a temporary file.

    That file has no name, so no other program can open it, and it goes even with a killed process.
    """

    def __init__(
        self,
        weigh: Callable[[Value], int] = lambda value: 0,
        most_bytes: float = math.inf,
        reducers: Mapping[type, Callable[[Any], Any]] | None = None,
    ) -> None:
        """`weigh` guesses a value's bytes. `reducers` are pickle's, for where it is slow."""
        self._weigh, self._bytes_left = weigh, min(most_bytes, FEW_BYTES)
        self._reducers = copyreg.dispatch_table | dict(reducers or {})
        self._held: list[Value] = []
        self._file: IO[bytes] | None = None
        self._offsets = array("q", [0])
        # One value is often asked for many times in a row.
        self._latest: tuple[int, Value] | None = None

    def __len__(self) -> int:
        return len(self._held) + len(self._offsets) - 1

    def put(self, value: Value) -> "Kept[Value]":
        self._bytes_left -= self._weigh(value)
        if len(self) < FEW_DOCUMENTS and self._bytes_left >= 0:
            self._held.append(value)
        else:
            pickler = pickle.Pickler(packed := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
            pickler.dispatch_table = self._reducers
            pickler.dump(value)
            self._write(packed.getbuffer())
            self._latest = len(self) - 1, value
        return Kept(self, len(self) - 1)

    def close(self) -> None:
        """Remove the file now, and not only when the shelf is collected."""
        if self._file:
            self._file.close()

    def _write(self, data: memoryview) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise OSError(
                f"Cannot keep the documents in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from error
        self._offsets.append(self._offsets[-1] + len(data))

    def _get(self, index: int) -> Value:
        if (place := index - len(self._held)) < 0:
            return self._held[index]
        if (latest := self._latest) is None or latest[0] != index:
            assert self._file is not None
            start, stop = self._offsets[place : place + 2]
            packed = os.pread(self._file.fileno(), stop - start, start)
            latest = self._latest = index, pickle.loads(packed)
        return latest[1]


@dataclass(frozen=True, slots=True)
class Kept(Generic[Value]):
    shelf: Shelf[Value]
    index: int

    def get(self) -> Value:
        return self.shelf[self.index]


def spread(values: Sequence[Value]) -> Sequence[Value]:
    """All the values if they are few, or else an even sample of them, in order."""
    if len(values) <= (most := FEW_DOCUMENTS):
        return values
    return Mapped(values.__getitem__, [place * len(values) // most for place in range(most)])


def in_spread(place: int, count: int) -> bool:
    """Whether a place is in an even sample of `count` places, for values that are not at hand."""
    return place % math.ceil(count / FEW_DOCUMENTS) == 0


def chunks(values: Sequence[Value]) -> list[Sequence[Value]]:
    return [values[start : start + FEW_DOCUMENTS] for start in range(0, len(values), FEW_DOCUMENTS)]


def held(value: Value) -> Kept[Value]:
    """A value that is kept in memory, for as long as the result is."""
    return Shelf[Value]().put(value)
