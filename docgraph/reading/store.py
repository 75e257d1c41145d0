"""Readings in the cache: what names one, and how its pages are packed."""

import os
import stat
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from docgraph.document import Document, Page
from docgraph.errors import DocumentError, FileChangedError
from docgraph.reading.faults import file_errors
from docgraph.reading.files import Kind, Source, kind_of
from docgraph.reading.options import ReadOptions
from docgraph.reading.witness import Witness
from docgraph.storage.cache import Cache, cache_key

# Raise a number when files of that kind come to be read differently.
_REVISIONS: dict[Kind, int] = {"pdf": 5, "image": 2, "text": 3}
_WORDS_REVISION = 3

_PAGE = TypeAdapter(Page)
_CACHE = Cache("documents")
_TRIES = 3


class Packed(NamedTuple):
    """One page, as it passes from a worker to the cache. An entry has a page on each line."""

    json: bytes
    encrypted: bool


def pack(page: Page) -> bytes:
    return _PAGE.dump_json(page)


class Slot:
    """One source's place in the cache. Making it refuses a file that is missing or too large."""

    def __init__(self, source: Source, settings: object, options: ReadOptions) -> None:
        self._settings, self._options = settings, options
        self.source = source = source.absolute()
        with file_errors(source.path, source.words):
            status = source.path.stat()
            if stat.S_ISDIR(status.st_mode):
                os.scandir(source.path).close()  # Raises why its files were not found.
            if not stat.S_ISREG(status.st_mode):
                raise DocumentError("This is not a regular file; save the document as one.")
            kind = kind_of(source.path)
            options.limits.check_bytes(status.st_size)
            self._witnesses = [Witness(source.path)]
            words = None
            if source.words and kind != "text":
                self._witnesses.append(self._words_witness(source.words))
                words = _WORDS_REVISION, self._witnesses[1].digest
        self.digest = self._witnesses[0].digest
        self.key = cache_key(kind, _REVISIONS[kind], self.digest, words, settings)

    def fetch(self) -> "Filled | None":
        packed = _CACHE.get(self.key) if self._options.cache else None
        return None if packed is None else Filled(self, zlib.decompress(packed), encrypted=False)

    def fill(self, read: Callable[[], Iterable[Packed]]) -> "Filled":
        """Read the file, and cache it. If it has changed since, it goes to its new slot."""
        slot = self
        for _ in range(_TRIES):
            if filled := slot._fill_if_unchanged(read):
                return filled
            slot = Slot(self.source, self._settings, self._options)
        raise FileChangedError

    def _fill_if_unchanged(self, read: Callable[[], Iterable[Packed]]) -> "Filled | None":
        if self._any_file(Witness.touched):
            return None
        try:
            pages = list(read())
        except DocumentError:
            if self._any_file(Witness.changed):  # It may have been half written.
                return None
            raise
        if self._any_file(Witness.changed):
            return None
        packed = b"\n".join(page.json for page in pages)
        encrypted = any(page.encrypted for page in pages)
        if self._options.cache and not encrypted:
            _CACHE.put(self.key, zlib.compress(packed, level=1))
        return Filled(self, packed, encrypted)

    def unpack(self, packed: bytes, encrypted: bool) -> Document:
        pages = tuple(map(_PAGE.validate_json, packed.split(b"\n")))
        self._options.limits.check_pages(len(pages))
        return Document(self.key, pages, self.digest, encrypted)

    def _any_file(self, test: Callable[[Witness], bool]) -> bool:
        with file_errors(self.source.path, self.source.words):
            return any(map(test, self._witnesses))

    def _words_witness(self, words: Path) -> Witness:
        if self.source.words_fault:
            raise DocumentError(self.source.words_fault)
        if not words.is_file():
            raise DocumentError(
                f"There is no words file named {words.stem} in {words.parent}; "
                "add one, or leave out --words to use OCR."
            )
        self._options.limits.check_bytes(words.stat().st_size)
        return Witness(words)


class Filled(NamedTuple):
    """A reading that is done. It waits packed, which takes far less memory."""

    slot: Slot
    packed: bytes
    encrypted: bool

    def document(self) -> Document:
        return self.slot.unpack(self.packed, self.encrypted)
