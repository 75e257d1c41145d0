"""A file's place in the cache, and whether the file is still what it was."""

import os
import stat
import zlib
from collections.abc import Sequence
from pathlib import Path

from docgraph.errors import DocumentError
from docgraph.formats.kinds import Kind, kind_of
from docgraph.reading.faults import file_errors
from docgraph.reading.files import Source
from docgraph.reading.options import ReadOptions
from docgraph.reading.witness import Witness
from docgraph.storage.cache import Cache, cache_key

# Raise a number when files of that kind come to be read differently.
_REVISIONS: dict[Kind, int] = {"pdf": 5, "image": 2, "text": 3}
_WORDS_REVISION = 3

_CACHE = Cache("documents")


class Slot:
    """One source's place in the cache. Making it refuses a file that is missing or too large."""

    def __init__(self, source: Source, settings: object, options: ReadOptions) -> None:
        if source.fault:
            raise DocumentError(source.fault)
        self._options = options
        self.source = source = source.absolute()
        with file_errors(source.path, source.words):
            status = source.path.stat()
            if stat.S_ISDIR(status.st_mode):
                os.scandir(source.path).close()  # Raises why its files were not found.
            if not stat.S_ISREG(status.st_mode):
                raise DocumentError("This is not a regular file; save the document as one.")
            self.kind = kind = kind_of(source.path)
            options.limits.check_bytes(status.st_size)
            self._witnesses = [Witness(source.path)]
            words = None
            if source.words and kind != "text":
                self._witnesses.append(self._words_witness(source.words))
                words = _WORDS_REVISION, self._witnesses[1].digest
        self.digest = self._witnesses[0].digest
        self.key = cache_key(kind, _REVISIONS[kind], self.digest, words, settings)
        if source.pages:
            self.key = cache_key(self.key, source.pages)

    def fetch(self) -> list[bytes] | None:
        """The packed pages, if they are in the cache."""
        entry = _CACHE.get(self.key) if self._options.cache else None
        if entry is None:
            return None
        pages = zlib.decompress(entry).split(b"\n")
        self._options.limits.check_pages(len(pages))
        return pages

    def fill(self, pages: Sequence[bytes]) -> None:
        if self._options.cache:
            _CACHE.put(self.key, zlib.compress(b"\n".join(pages), level=1))

    def changed(self) -> bool:
        with file_errors(self.source.path, self.source.words):
            return any(witness.changed() for witness in self._witnesses)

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
