"""Replacing several tables as one, though each takes a rename of its own.

A marker lists the finished drafts before the first rename. If the rest does not follow, as after
a kill, the next save or the next start does it. The caller holds the folder's lock throughout.

Until then each table is old or new. Neither teaches `fit` anything false, in any order, as a
table says nothing of a document that it does not list, nor of another table's names.
"""

import hashlib
import json
import logging
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, Field

from docgraph.datasets.examples import listing
from docgraph.datasets.folders import is_label_table

log = logging.getLogger(__name__)

_PREFIX = ".saving-"
_MARKER = f"{_PREFIX}labels.json"


class _Marker(BaseModel):
    token: str = Field(pattern="^[0-9a-f]+$")
    # By name, the digest of what each table held.
    tables: dict[str, str]
    documents: list[str]


def bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


@contextmanager
def drafted(
    folder: Path, data: Mapping[Path, bytes], before: Mapping[Path, bytes], documents: Sequence[str]
) -> Iterator[dict[Path, Path]]:
    """Yields each table's draft, to be checked. They replace the tables if the block ends well."""
    token, marker = secrets.token_hex(8), folder / _MARKER
    drafts = {path: _draft_of(path, token) for path in data}
    try:
        for path, draft in drafts.items():
            _write_durably(draft, data[path], like=path)
        yield drafts
        if len(drafts) > 1:
            tables = {path.name: _digest(before.get(path)) for path in drafts}
            # Not pydantic's JSON, as a file's name need not be UTF-8.
            text = json.dumps({"token": token, "tables": tables, "documents": documents})
            _write_durably(marker, text.encode(), like=next(iter(drafts)))
            _sync(folder)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    finally:
        if not (marker.exists() and _is_half_done(drafts)):
            _discard(folder, drafts)


def finish_last_save(folder: Path) -> None:
    """One that has replaced no table yet is dropped, with all else that a kill left behind."""
    drafts: dict[Path, Path] = {}
    if marker := _marker_in(folder):
        # A marker may have come with the folder, and so is trusted with no other file.
        tables = (path for path in folder.iterdir() if is_label_table(path))
        drafts = {p: _draft_of(p, marker.token) for p in tables if p.name in marker.tables}
        if _is_half_done(drafts):
            for path, draft in drafts.items():
                if draft.exists():
                    _finish(path, draft, marker)
    _discard(folder, drafts)
    for stray in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            stray.unlink()


def _finish(path: Path, draft: Path, marker: _Marker) -> None:
    if _digest(bytes_of(path)) == marker.tables[path.name]:
        draft.replace(path.resolve())
    else:
        log.warning(
            "A save was cut short before it reached %s, which has been changed since and stays as "
            "it is. Check the labels of:%s",
            path,
            listing(marker.documents),
        )


def _marker_in(folder: Path) -> _Marker | None:
    """None also for half of one, as no rename comes before it is whole."""
    try:
        return _Marker.model_validate(json.loads((folder / _MARKER).read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def _is_half_done(drafts: Mapping[Path, Path]) -> bool:
    return len({draft.exists() for draft in drafts.values()}) > 1


def _discard(folder: Path, drafts: Mapping[Path, Path]) -> None:
    """The marker first, or a draft that is gone would be taken for one that was renamed."""
    for path in filter(Path.exists, (folder / _MARKER, *drafts.values())):
        path.unlink()


def _draft_of(path: Path, token: str) -> Path:
    """Beside the real file, so that a table that is a link stays one."""
    return path.resolve().with_name(f"{_PREFIX}{token}-{path.name}")


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def _write_durably(path: Path, data: bytes, like: Path) -> None:
    with path.open("wb") as file:
        if like.exists():
            shutil.copymode(like, path)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    """So that a power cut cannot keep a rename and lose the marker."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some file systems cannot.
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
