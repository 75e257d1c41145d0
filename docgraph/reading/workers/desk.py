"""The worker's side of reading: some pages of a file, which stays open for the next."""

import pickle
import time
from collections.abc import Iterator
from pathlib import Path

from docgraph.document import Page
from docgraph.errors import FileChangedError
from docgraph.formats.kinds import kind_of
from docgraph.formats.page_file import PageFile, open_pages
from docgraph.formats.pdf.file import PdfFile
from docgraph.formats.plain_text import read_plain_text
from docgraph.formats.words.supplied import SuppliedPage
from docgraph.reading.canvas import Canvas
from docgraph.reading.faults import file_errors
from docgraph.reading.packing import pack, unpack
from docgraph.reading.page_reading import read_page
from docgraph.reading.workers.orders import Opened, Order, PageDone, PageRead, Reply

# An order is left unfinished after this long, so that other callers get their turn.
_SECONDS_A_TURN = 0.05
_MOST_OPEN = 3


class _OpenFile:
    def __init__(self, order: Order) -> None:
        self.file: PageFile | None = None
        self._typed: list[Page] = []
        self._words: list[SuppliedPage] = []
        if kind_of(order.path) == "text":
            self._typed = list(read_plain_text(order.path, order.options.limits))
        else:
            self.file = open_pages(order.path, order.options.limits, order.options.password)
        encrypted = isinstance(self.file, PdfFile) and self.file.encrypted
        self._count = len(self._typed if self.file is None else self.file)
        self.opened = Opened(len(order.chosen) if order.chosen else self._count, encrypted)

    def work(self, order: Order, index: int) -> Iterator[Reply]:
        own = order.chosen[index] if order.chosen else index
        if own >= self._count:
            raise FileChangedError
        if self.file is None:
            yield from (PageRead(index, pack(self._typed[own])), PageDone(index, {}))
            return
        canvas = Canvas(self.file, own, order.reader.dpi)
        if packed := order.pages[index]:
            page = unpack(packed)
        else:
            page = read_page(order.reader, canvas, self._supplied(self.file, order.words, own))
            yield PageRead(index, pack(page))
        sights = {
            place: pickle.dumps(look.take(canvas.upright(page, look.side_for(page)), page))
            for place, look in enumerate(order.looks)
            if look.wants(index)
        }
        yield PageDone(index, sights)

    def _supplied(self, file: PageFile, words: Path | None, index: int) -> SuppliedPage | None:
        if words is None:
            return None
        # Imported here, since few runs need its parsers.
        from docgraph.formats.words.file import read_words

        self._words = self._words or read_words(words, file)
        return self._words[index]

    def close(self) -> None:
        if self.file is not None:
            self.file.close()


class Desk:
    """The files that one process has open, the latest last."""

    def __init__(self) -> None:
        self._files: dict[int, _OpenFile] = {}

    def fulfil(self, order: Order) -> Iterator[Reply]:
        """Do the order's first page, and more while its turn lasts."""
        deadline = time.monotonic() + _SECONDS_A_TURN
        with file_errors(order.path, order.words):
            file = self._files.pop(order.token) if order.token in self._files else _OpenFile(order)
            self._files[order.token] = file
            self.close(keep=_MOST_OPEN)
            yield file.opened
            for index in order.pages:
                yield from file.work(order, index)
                if time.monotonic() > deadline:
                    break
        if file.opened.pages == 1:
            self._files.pop(order.token).close()

    def close(self, keep: int = 0) -> None:
        while len(self._files) > keep:
            self._files.pop(next(iter(self._files))).close()
