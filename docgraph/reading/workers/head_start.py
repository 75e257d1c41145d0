"""A worker that starts while its parent is still importing, or loading a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from docgraph.reading.workers.crew import Crew

_unclaimed: ContextVar[Crew | None] = ContextVar("unclaimed", default=None)


@contextmanager
def head_start() -> Iterator[None]:
    """Start a worker now, for the first pool that is made in this block."""
    try:
        if _unclaimed.get() is None:
            _unclaimed.set(crew := Crew())
            crew.start(1)
        yield
    finally:
        if left := _take():
            left.close()


def crew_of(size: int | None) -> Crew:
    crew = Crew(size)
    if started := _take():
        started.size = crew.size
    return started or crew


def _take() -> Crew | None:
    crew = _unclaimed.get()
    _unclaimed.set(None)
    return crew
