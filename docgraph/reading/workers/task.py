"""One file on its way through reading: which pages are left, and what the others gave."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from docgraph.document import Document
from docgraph.errors import DocumentError, FileChangedError
from docgraph.reading.faults import explain
from docgraph.reading.files import Source
from docgraph.reading.looks import Look
from docgraph.reading.options import ReadOptions
from docgraph.reading.packing import unpack
from docgraph.reading.sights import Sights
from docgraph.reading.slot import Slot
from docgraph.reading.workers.orders import Opened, Order, PageRead, Reply

if TYPE_CHECKING:
    from docgraph.reading.reader import Reader

_TRIES = 3
_MOST_PAGES_AN_ORDER = 8
_tokens = itertools.count()


@dataclass(frozen=True)
class Request:
    """What is wanted of each file in one call."""

    reader: "Reader"
    settings: object
    options: ReadOptions
    looks: Sequence[Look] = ()
    # Asked of a document from the cache, which without looks needs no worker.
    needs_looks: Callable[[Document], bool] | None = None


@dataclass
class _Attempt:
    """The reading of one content. It is thrown away if the file changes."""

    slot: Slot
    sights: dict[Look, Sights]
    # Until the file is open, only its first page is known to exist.
    todo: list[int] = field(default_factory=lambda: [0])
    count: int | None = None
    packed: dict[int, bytes] = field(default_factory=dict)
    packed_bytes: int = 0
    drawing_only: bool = False
    encrypted: bool = False
    # By page. The first is reported, as it would be by one worker alone.
    faults: dict[int, Exception] = field(default_factory=dict)
    token: int = field(default_factory=lambda: next(_tokens))
    started: float | None = None
    pages_done: int = 0


class FileTask:
    """Any number of threads may `claim` its pages and `run` them, until it is `done`."""

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self._request = source, request
        self.done = threading.Event()
        self.dropped = False
        self.running = 0
        self._lock = threading.Lock()
        self._tries = 0
        self._attempt: _Attempt | None = None
        self._error: Exception | None = None
        self._document: Document | None = None
        try:
            self._begin(source)
        except DocumentError as error:
            self._fail(error)

    @property
    def pages_left(self) -> int:
        attempt = self._attempt
        return len(attempt.todo) if attempt and not self.dropped else 0

    @property
    def seconds_left(self) -> float:
        """For one worker, at the pace so far."""
        attempt = self._attempt
        if attempt is None or attempt.started is None:
            return 0.0
        return (time.monotonic() - attempt.started) / (attempt.pages_done + 1) * self.pages_left

    @property
    def held_bytes(self) -> int:
        if (attempt := self._attempt) is None:
            return 0
        return attempt.packed_bytes + sum(each.held_bytes for each in attempt.sights.values())

    def claim(self, workers: int) -> Order | None:
        """The next few pages, of which enough are left to keep the other workers busy."""
        with self._lock:
            if not (self.pages_left and (attempt := self._attempt)):
                return None
            share = min(max(len(attempt.todo) // workers, 1), _MOST_PAGES_AN_ORDER)
            pages = {index: attempt.packed.get(index) for index in attempt.todo[:share]}
            del attempt.todo[:share]
            self.running += 1
            attempt.started = attempt.started or time.monotonic()
            looks = tuple(look for look, sights in attempt.sights.items() if not sights.fault)
        reader, options, source = self._request.reader, self._request.options, attempt.slot.source
        files = source.path, source.words
        return Order(attempt.token, reader, *files, options, looks, pages, source.pages)

    def wants(self, order: Order) -> bool:
        attempt, first = self._attempt, min(order.pages)
        return not self.dropped and bool(attempt and first <= min([first, *attempt.faults]))

    def run(self, order: Order, replies: Iterator[Reply]) -> None:
        """Take in the replies to a claimed order. Pages that it leaves are for the next."""
        attempt, left = self._attempt, list(order.pages)
        assert attempt is not None
        try:
            for reply in replies:
                self._take(attempt, order, reply, left)
        except Exception as error:
            with self._lock:
                if left:
                    self._note_fault(attempt, left.pop(0), error)
        with self._lock:
            self.running -= 1
            end = min(attempt.faults, default=None)
            attempt.todo = sorted(page for page in attempt.todo + left if end is None or page < end)
            if attempt.drawing_only and any(each.fault for each in attempt.sights.values()):
                attempt.todo = []
            last = not (self.running or attempt.todo)
        if last:
            try:
                self._conclude(attempt)
            except Exception as error:
                self._fail(error)

    def result(self) -> Document:
        """Once it is done, and only once: each page's bytes are let go as it is unpacked."""
        if self._error:
            raise self._error
        attempt = self._attempt
        assert attempt is not None
        document = self._document or _unpacked(attempt, attempt.packed.pop)
        return replace(document, sights=attempt.sights)

    def _begin(self, source: Source) -> None:
        request = self._request
        self._tries += 1
        slot = Slot(source, request.settings, request.options)
        looks = () if slot.kind == "text" else request.looks
        attempt, self._document = _Attempt(slot, {look: Sights() for look in looks}), None
        if cached := slot.fetch():
            attempt.packed, attempt.count = dict(enumerate(cached)), len(cached)
            attempt.packed_bytes = sum(map(len, cached))
            if looks and request.needs_looks:
                self._document = _unpacked(attempt, attempt.packed.__getitem__)
                if not request.needs_looks(self._document):
                    attempt.sights = {}
            attempt.drawing_only = True
            indices = range(len(cached))
            attempt.todo = [i for i in indices if any(look.wants(i) for look in attempt.sights)]
        idle, self._attempt = not attempt.todo, attempt
        if idle:
            self.done.set()

    def _take(self, attempt: _Attempt, order: Order, reply: Reply, left: list[int]) -> None:
        if isinstance(reply, Opened):
            with self._lock:
                if attempt.count is None:
                    attempt.count = reply.pages
                    attempt.encrypted = reply.encrypted or self.source.encrypted
                    attempt.todo = list(range(1, reply.pages))
        elif isinstance(reply, PageRead):
            with self._lock:
                attempt.packed[reply.page] = reply.packed
                attempt.packed_bytes += len(reply.packed)
        else:
            try:
                for place, pickled in reply.sights.items():
                    attempt.sights[order.looks[place]].put(reply.page, pickled)
            except OSError as error:
                raise explain(error) from error
            left.remove(reply.page)
            attempt.pages_done += 1

    def _note_fault(self, attempt: _Attempt, index: int, error: Exception) -> None:
        if index in attempt.packed and attempt.sights and isinstance(error, DocumentError):
            # Its text is read, and whoever asked for pictures may do without them.
            for sights in attempt.sights.values():
                sights.fault = sights.fault or error
        else:
            attempt.faults[index] = error

    def _conclude(self, attempt: _Attempt) -> None:
        # This comes before any fault, since the file may have been half written.
        if attempt.slot.changed():
            if self._tries == _TRIES:
                raise FileChangedError
            self._begin(attempt.slot.source)
            return
        if attempt.faults:
            raise attempt.faults[min(attempt.faults)]
        if not (attempt.drawing_only or attempt.encrypted):
            attempt.slot.fill([attempt.packed[index] for index in range(len(attempt.packed))])
        self.done.set()

    def _fail(self, error: Exception) -> None:
        self._attempt, self._error = None, error
        self.done.set()


def _unpacked(attempt: _Attempt, packed: Callable[[int], bytes]) -> Document:
    pages = tuple(unpack(packed(index)) for index in range(attempt.count or 0))
    return Document(attempt.slot.key, pages, attempt.slot.digest, attempt.encrypted)
