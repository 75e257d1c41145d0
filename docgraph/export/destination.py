"""The file that `--out` names: refused before any work if it won't do, and replaced whole."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from docgraph.datasets.folders import is_label_table
from docgraph.errors import ConfigError
from docgraph.storage.atomic import atomic_write


def check_destination(
    out: Path, suffixes: Collection[str], inputs: Sequence[str], words: str | None
) -> None:
    if out.suffix.lower() not in suffixes:
        raise ConfigError(f"--out takes a name that ends in {' or '.join(suffixes)}, not {out}.")
    if out.exists() and (cause := _why_it_must_stay(out, inputs, words)):
        raise ConfigError(f"{out} {cause}, and is not overwritten. Give --out another name.")
    try:
        tempfile.TemporaryFile(dir=out.resolve().parent).close()
    except OSError as error:
        raise ConfigError(
            f"Cannot write to the folder {out.parent}: {error.strerror}. "
            "Give --out a path in a folder that exists and is yours to write to."
        ) from None


def _why_it_must_stay(out: Path, inputs: Sequence[str], words: str | None) -> str | None:
    if not out.is_file():
        return "is no ordinary file"
    # Path.exists raises on a name that is too long, which is for that file's record to report.
    if any(os.path.exists(path) and out.samefile(path) for path in inputs):  # noqa: PTH110
        return "is one of the inputs"
    if words and out.resolve().is_relative_to(Path(words).resolve()):
        return "is among the OCR files of --words"
    if is_label_table(out):
        return "is a label table"
    return None if os.access(out, os.W_OK) else "is read-only"


def own_outputs(*outs: Path | None) -> list[os.stat_result]:
    """The files that this run writes to: `outs`, and any that its streams were sent to."""
    found = []
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            found.append(os.fstat(stream.fileno()))
    found += [out.stat() for out in outs if out and out.exists()]
    return [status for status in found if stat.S_ISREG(status.st_mode)]


@contextmanager
def replacing(out: Path, folder: Path | None = None) -> Iterator[Path]:
    """Yield a path to write to. If the block ends well, that file takes the place of `out`."""
    target = out.resolve()
    with atomic_write(target, folder) as partial:
        partial.touch()
        if target.exists():
            shutil.copymode(target, partial)  # A file that was private stays so.
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
