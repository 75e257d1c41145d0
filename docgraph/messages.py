"""Showing the log as plain lines on standard error, in a process that is docgraph's own."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# What could move the cursor, restyle a terminal or reorder its text.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Show control characters as JSON escapes, so that no document can drive a terminal."""
    return CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class _PlainLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def show_log() -> None:
    log = logging.getLogger("docgraph")
    log.handlers, log.propagate = [_PlainLines()], False
    log.setLevel(logging.INFO)


@contextmanager
def each_warning_once() -> Iterator[None]:
    """For a command that reads the same files again and again."""
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        known = record.levelno == logging.WARNING and record.getMessage() in said
        said.add(record.getMessage())
        return not known

    handlers = list(logging.getLogger("docgraph").handlers)
    for handler in handlers:
        handler.addFilter(is_new)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(is_new)
