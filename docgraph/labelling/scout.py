"""Reading ahead of the person who labels, and offering them the next document."""

import itertools
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from random import Random
from statistics import fmean

from docgraph.errors import DocgraphError, DocumentError
from docgraph.labelling.library import Adviser, Library
from docgraph.labelling.order import most_teaching

log = logging.getLogger(__name__)

# Choosing compares each with every other. As some are labelled, others take their place.
_MOST_CANDIDATES = 1000
# With so many to choose from, the cores are left to a fit that is running.
_ENOUGH_BESIDE_A_FIT = 30
_SECONDS_IDLE = 0.5


class Scout:
    def __init__(self, library: Library, names: list[str], is_done: Callable[[str], bool]) -> None:
        self._library, self._names, self._is_done = library, names, is_done
        # By chance, as a folder is often sorted by sender or by date.
        self._queue = Random(0).sample(range(len(names)), len(names))
        self._offered: set[int] = set()
        self._lock = threading.Lock()

    def offer(self) -> int | None:
        """Each only once, so that one may be skipped and two tabs get different ones."""
        with self._lock:
            if not (open_ := self._open(self._offered)):
                self._offered.clear()
                open_ = self._open(self._offered)
            if not open_:
                return None
            self._offered.add(best := self._best(open_))
            return best

    def _open(self, passed: set[int]) -> list[int]:
        notes = self._library.notes
        found = (
            number
            for number in self._queue
            if number not in passed
            and not self._is_done(self._names[number])
            and not (number in notes and notes[number].error)
        )
        return list(itertools.islice(found, _MOST_CANDIDATES))

    def _best(self, open_: list[int]) -> int:
        """Of those that have been read, so that nobody waits for the rest."""
        notes, learned = dict(self._library.notes), self._library.adviser.learned
        layouts = {number: note.layout for number, note in notes.items() if note.layout is not None}
        if not (read := [number for number in open_ if number in layouts]):
            return open_[0]
        doubts = [notes[number].doubt for number in read]
        usual = fmean([doubt for doubt in doubts if doubt is not None] or [1])
        done = {
            self._names[n]: each for n, each in layouts.items() if self._is_done(self._names[n])
        }
        best = most_teaching(
            [layouts[number] for number in read],
            [usual if doubt is None else doubt for doubt in doubts],
            [layout for name, layout in done.items() if name in learned],
            [layout for name, layout in done.items() if name not in learned],
        )
        return read[best]

    def run(self, is_fitting: Callable[[], bool], stop: threading.Event) -> None:
        """One at a time, which leaves a worker free for the document that a person opens."""
        while not stop.wait(_SECONDS_IDLE):
            adviser = self._library.adviser
            current = sum(
                note.round == adviser.round for note in list(self._library.notes.values())
            )
            try:
                for done, number in enumerate(self._to_examine(adviser), current):
                    is_over = stop.is_set() or self._library.adviser is not adviser
                    if is_over or (done >= _ENOUGH_BESIDE_A_FIT and is_fitting()):
                        break
                    with suppress(DocumentError):  # Its note says why.
                        self._library.examine(number, adviser)
            except (DocgraphError, OSError) as error:
                if not stop.is_set():
                    log.warning("Reading ahead has stopped: %s", error)
                while self._library.adviser is adviser and not stop.wait(_SECONDS_IDLE):
                    pass

    def _to_examine(self, adviser: Adviser) -> list[int]:
        """In turn, one that an earlier model has seen and one that is unread."""
        notes, open_ = self._library.notes, self._open(set())
        unread = [number for number in open_ if number not in notes]
        stale = [n for n in open_ if n in notes and notes[n].round != adviser.round]
        # What the last model doubted would be offered first, and this one may not doubt it.
        stale.sort(key=lambda number: -(notes[number].doubt or 0))
        return [n for pair in itertools.zip_longest(stale, unread) for n in pair if n is not None]
