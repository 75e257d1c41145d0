"""Fitting in the background, whenever the labels have enough that is new."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from docgraph.errors import DocgraphError
from docgraph.inference.model import Model
from docgraph.labelling.label_run import LabelRun
from docgraph.labelling.lesson import LEAST_DOCUMENTS, Lesson
from docgraph.labelling.library import Adviser, Library

log = logging.getLogger(__name__)

# A fit begins when the checked documents have grown by this share, or the labels have rested.
_GROWTH, _SECONDS_OF_REST = 0.2, 10
_SECONDS_BETWEEN_LOOKS = 0.25


class Learner:
    def __init__(
        self, run: LabelRun, documents: Path, library: Library, load: Callable[[Path], Model]
    ) -> None:
        self.run, self._documents, self._library, self._load = run, documents, library, load
        # The number of documents in the fit that is running, and why the last one failed.
        self.learning = 0
        self.problem: str | None = None
        self.learned: Lesson | None = None

    def take_up(self, lesson: Lesson) -> None:
        """The run's model, which has learned this."""
        model, before = self._load(self.run.model), self._library.adviser
        self._library.adviser = Adviser(model, frozenset(lesson.lines), before.round + 1)
        self.learned = lesson

    def work(self, current: Callable[[], tuple[Lesson, int]], stop: threading.Event) -> None:
        """`current` gives the labels, and how many documents are checked."""
        tried, tried_on = self.learned, 0
        seen, since = tried, time.monotonic()
        while not stop.wait(_SECONDS_BETWEEN_LOOKS):
            lesson, checked = current()
            if lesson != seen:
                seen, since = lesson, time.monotonic()
            grown = checked >= max((1 + _GROWTH) * tried_on, tried_on + 2, LEAST_DOCUMENTS)
            rested = time.monotonic() - since > _SECONDS_OF_REST
            if lesson.lines and lesson != tried and (grown or rested):
                tried, tried_on = lesson, checked
                self._learn(lesson, stop)

    def _learn(self, lesson: Lesson, stop: threading.Event) -> None:
        self.learning = len(lesson.lines)
        try:
            if self.run.fit(lesson, self._documents, stop):
                self.take_up(lesson)
                self.problem = None
                log.info("%s has learned %d documents.", self.run.model, len(lesson.lines))
        except (DocgraphError, OSError) as error:
            self.problem = f"Learning failed, and will be tried with the next labels: {error}"
            # Ctrl-C reaches the fit first.
            if not stop.wait(1):
                log.warning("%s", self.problem)
        finally:
            self.learning = 0
