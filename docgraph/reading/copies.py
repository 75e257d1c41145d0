"""Bytes, open files and archives' members as temporary files, which is how they reach workers."""

import io
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from docgraph.errors import ConfigError, DocumentError
from docgraph.formats.limits import Limits
from docgraph.reading.files import Source

Input = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

_CHUNK_BYTES = 1 << 20
_LONGEST_NAME_BYTES = 255


def as_inputs(given: Input | Iterable[Input]) -> Iterable[Input]:
    alone = isinstance(given, str | os.PathLike | bytes | bytearray | memoryview)
    return [given] if alone or hasattr(given, "read") else given  # type: ignore[list-item, return-value]


class Copies:
    """The copies of one call. Each is made when its turn nears, and goes with its record."""

    def __init__(self, new_folder: Callable[[], Path], limits: Limits) -> None:
        self._new_folder, self._limits = new_folder, limits
        self._sources: dict[Path, Source] = {}

    def paths(self, inputs: Iterable[Input]) -> Iterator[str]:
        for number, given in enumerate(inputs, 1):
            if isinstance(given, str | os.PathLike):
                yield os.fspath(given)
            else:
                yield str(self._copy(given, number).path)

    def add(self, name: str, chunks: Iterable[bytes], size: int = 0) -> Source:
        """A DocumentError in `chunks`, or a `size` past the limit, becomes the copy's fault."""
        path = self._new_folder() / _file_name(name)
        self._sources[path] = Source(path, name=name)
        try:
            self._limits.check_bytes(size)
            with path.open("wb") as copy:
                copy.writelines(chunks)
        except DocumentError as error:
            self._sources[path] = Source(path, name=name, fault=str(error))
        return self._sources[path]

    def named(self, source: Source) -> Source:
        """A copy, under the name of what it was made from."""
        copy = self._sources.get(source.path)
        return replace(source, name=copy.name, fault=copy.fault or source.fault) if copy else source

    def remove(self, path: Path) -> None:
        if self._sources.pop(path, None):
            shutil.rmtree(path.parent, ignore_errors=True)

    def close(self) -> None:
        for path in list(self._sources):
            self.remove(path)

    def _copy(self, given: Any, number: int) -> Source:
        file = io.BytesIO(given) if isinstance(given, bytes | bytearray | memoryview) else given
        if not hasattr(file, "read"):
            raise ConfigError(
                f"Input {number} is a {type(given).__name__}; give a path, bytes or an open file."
            )
        if getattr(file, "closed", False):
            raise ConfigError(f"Input {number} is closed; keep it open until you have its record.")
        return self.add(_name_of(file) or f"<input {number}>", self._chunks(file, number))

    def _chunks(self, file: Any, number: int) -> Iterator[bytes]:
        size = 0
        try:
            # A document is a whole file, wherever it was last read or written.
            if hasattr(file, "seekable") and file.seekable():
                file.seek(0)
            while isinstance(chunk := file.read(_CHUNK_BYTES), bytes) and chunk:
                size += len(chunk)
                self._limits.check_bytes(size, so_far=True)
                yield chunk
        except (io.UnsupportedOperation, UnicodeDecodeError):
            chunk = None
        except OSError as error:
            raise DocumentError(f"The file cannot be read: {error.strerror or error}.") from error
        if not isinstance(chunk, bytes):
            raise ConfigError(f'Input {number} does not give bytes; open it with mode "rb".')


def _name_of(file: object) -> str | None:
    # An upload's `name` is that of its form's field.
    names = (getattr(file, attribute, None) for attribute in ("filename", "name"))
    return next((os.fsdecode(n) for n in names if n and isinstance(n, str | os.PathLike)), None)


def _file_name(name: str) -> str:
    """Its suffix tells plain text, and its stem which words file goes with it."""
    last = re.split(r"[/\\\0]", name)[-1].encode(errors="replace")[-_LONGEST_NAME_BYTES:]
    return last.decode(errors="ignore") if last.strip(b".") else "document"
