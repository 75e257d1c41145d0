"""Whose fault an exception in reading is: the file's, the machine's, or our own."""

import errno
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docgraph.errors import BugError, ConfigError, DocgraphError, DocumentError
from docgraph.installation import not_installed

# The libraries that take a file's bytes apart. A damaged file can make them raise anything.
_DECODERS = frozenset({"PIL", "pillow_heif", "pypdfium2", "bs4", "html", "xml", "lxml", "csv"})
_MISUSE = (TypeError, AttributeError, NameError)
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def file_errors(*paths: Path | None) -> Iterator[None]:
    """Turn the system's refusal to give us one of these files into that document's error."""
    try:
        yield
    except OSError as error:
        named = error.filename in [os.fspath(path) for path in paths if path]
        # A failed read names no file.
        if not (named or error.errno in (errno.EIO, errno.ESTALE)):
            raise
        if isinstance(error, FileNotFoundError):
            raise DocumentError("There is no such file; check the path.") from error
        raise DocumentError(f"The file cannot be read: {error.strerror}.") from error


def explain(error: Exception) -> DocgraphError:
    """What to tell the user of an exception that ended a worker's job."""
    if isinstance(error, DocgraphError):
        return error
    if isinstance(error, ModuleNotFoundError) and error.name in ("torch", "transformers"):
        return not_installed("This model's reader", error)
    if isinstance(error, ImportError):
        return ConfigError(f"Reading needs a package that fails to import: {error}")
    if isinstance(error, OSError) and error.errno in _NO_SPACE:
        return ConfigError(
            f"Reading needs room in the temporary folder: {error.strerror}. "
            "Free some, or set TMPDIR to another folder."
        )
    if isinstance(error, MemoryError):
        return DocumentError("Reading the file used up the memory; it may be damaged.")
    cause = f"{type(error).__name__}: {error}"
    if _came_from_a_decoder(error):
        return DocumentError(f"The file cannot be read ({cause}); it may be damaged.")
    bug = BugError(
        f"A bug in docgraph, or in a part that it runs, stopped the reading ({cause}). "
        "Please report it, with the traceback that went to standard error."
    )
    bug.add_note("".join(traceback.format_exception(error)))
    return bug


def _came_from_a_decoder(error: Exception) -> bool:
    """Whether the last call that we made was to a decoder, and was not plainly a wrong call."""
    frames = traceback.walk_tb(error.__traceback__)
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in frames]
    beyond_ours = packages[::-1][: packages[::-1].index("docgraph")]
    return not isinstance(error, _MISUSE) and not _DECODERS.isdisjoint(beyond_ours)
