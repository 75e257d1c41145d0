"""Open a label file, within the limits."""

import stat
from pathlib import Path

from docgraph.errors import DataError, DocumentError
from docgraph.formats import plain_text

MAX_BYTES = 200 * 2**20  # of a file, and of a workbook's unpacked contents
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000


def too_large(path: Path | str, limit: str) -> DataError:
    return DataError(
        f"{path} is past the limit of {limit} for a label table. "
        "Keep only the file names and their values in it."
    )


def check_file(path: Path) -> None:
    try:
        status = path.stat()
    except OSError as error:
        raise DataError(f"{path} cannot be opened: {error.strerror}.") from None
    # Opening a pipe would wait for a writer, and a device may never end.
    if not stat.S_ISREG(status.st_mode):
        raise DataError(f"{path} is no ordinary file. Save the labels as a file of that name.")
    if status.st_size > MAX_BYTES:
        raise too_large(path, f"{MAX_BYTES // 2**20} MB")


def read_text(path: Path) -> str:
    """The file's text, with every kind of line end as a line feed."""
    check_file(path)
    try:
        return plain_text.read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    except DocumentError as error:
        raise DataError(f"In {path.parent}, {error}") from None
    except OSError as error:
        raise DataError(f"{path} cannot be opened: {error.strerror}.") from None
