"""Readings in the cache: what names one, and how its pages are packed."""

import os
import stat
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from pydantic import TypeAdapter

from docgraph.document import Document, Page
from docgraph.errors import DocumentError
from docgraph.reading.cache import Cache, cache_key, file_digest
from docgraph.reading.files import Kind, Source, kind_of
from docgraph.reading.options import ReadOptions

# Raise a number when files of that kind come to be read differently.
_REVISIONS: dict[Kind, int] = {"pdf": 4, "image": 2, "text": 3}
_WORDS_REVISION = 2

_PAGE = TypeAdapter(Page)
_CACHE = Cache("documents")


class Packed(NamedTuple):
    """One page, as it passes from a worker to the cache. An entry has a page on each line."""

    json: bytes
    took_password: bool


def pack(page: Page) -> bytes:
    return _PAGE.dump_json(page)


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise DocumentError("There is no such file; check the path.") from error
    except OSError as error:
        raise DocumentError(f"The file cannot be read: {error.strerror or error}.") from error


class Slot:
    """One source's place in the cache. Making it refuses a file that is missing or too large."""

    def __init__(self, source: Source, settings: object, options: ReadOptions) -> None:
        self._options = options
        with file_errors():
            status = source.path.stat()
            if stat.S_ISDIR(status.st_mode):
                os.scandir(source.path).close()  # Raises why its files were not found.
            if not stat.S_ISREG(status.st_mode):
                raise DocumentError("This is not a regular file; save the document as one.")
            options.limits.check_bytes(status.st_size)
            kind = kind_of(source.path)
            words = None if kind == "text" else self._words_digest(source)
            self.key = cache_key(kind, _REVISIONS[kind], file_digest(source.path), words, settings)
        # What took a password to read takes the same password to find again.
        self._locked_key = cache_key(self.key, options.password)

    def fetch(self) -> bytes | None:
        if not self._options.cache:
            return None
        packed = _CACHE.get(self.key)
        if packed is None and self._options.password:
            packed = _CACHE.get(self._locked_key)
        return None if packed is None else zlib.decompress(packed)

    def store(self, pages: Sequence[Packed]) -> bytes:
        packed = b"\n".join(page.json for page in pages)
        if self._options.cache:
            key = self._locked_key if pages[0].took_password else self.key
            _CACHE.put(key, zlib.compress(packed, level=1))
        return packed

    def unpack(self, packed: bytes) -> Document:
        pages = tuple(map(_PAGE.validate_json, packed.split(b"\n")))
        self._options.limits.check_pages(len(pages))
        return Document(self.key, pages)

    def _words_digest(self, source: Source) -> tuple[int, str] | None:
        if source.words is None:
            return None
        if source.words_fault:
            raise DocumentError(source.words_fault)
        if not source.words.is_file():
            raise DocumentError(
                f"There is no words file named {source.words.stem} in {source.words.parent}; "
                "add one, or leave out --words to use OCR."
            )
        self._options.limits.check_bytes(source.words.stat().st_size)
        return _WORDS_REVISION, file_digest(source.words)
