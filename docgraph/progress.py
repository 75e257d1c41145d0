"""Showing progress on standard error: a bar on a terminal, occasional plain lines in a log."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 30


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, and show how many are done. Quick work leaves no trace."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    show = _with_bar if sys.stderr.isatty() else _with_lines
    return show(items, description, total)


def _with_bar(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        # rich would send results to the bar's stream, which is right only on a shared terminal.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(description, total=total)
        for item in items:
            yield item
            bar.advance(task)


def _with_lines(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    started = shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - shown >= _SECONDS_BETWEEN_LINES or (done == total and shown > started):
            count = f"{done} of {total}" if total else str(done)
            print(f"{description}: {count} in {now - started:.0f} s", file=sys.stderr, flush=True)
            shown = now
