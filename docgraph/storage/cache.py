"""The cache on disk: checksummed entries, named by content and settings, private to the user."""

import functools
import hashlib
import json
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from docgraph.storage.atomic import atomic_write

log = logging.getLogger(__name__)

_SUFFIX = ".entry"
_CHECKSUM_BYTES = 4


def cache_root() -> Path:
    moved = os.environ.get("DOCGRAPH_CACHE")
    return Path(moved).expanduser() if moved else platformdirs.user_cache_path("docgraph")


def cache_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Cache:
    """One section of the cache. Any number of jobs may share it."""

    def __init__(self, section: str) -> None:
        self.section = section

    def get(self, key: str) -> bytes | None:
        """The entry, or None if it is missing or damaged."""
        try:
            with self._path(key).open("rb") as file:
                checksum, data = file.read(_CHECKSUM_BYTES), file.read()
        except OSError:
            return None
        return data if checksum == _checksum(data) else None

    def put(self, key: str, data: bytes) -> None:
        """Store an entry. A full or read-only disk gives a warning, and the work goes on."""
        path = self._path(key)
        try:
            for folder in reversed(path.parents[:3]):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with atomic_write(path) as temporary:
                temporary.touch(mode=0o600)
                temporary.write_bytes(_checksum(data) + data)
        except OSError as error:
            _warn_once(cache_root(), error.strerror)

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def _path(self, key: str) -> Path:
        name = cache_key(key)
        return cache_root() / self.section / name[:2] / f"{name}{_SUFFIX}"


def cache_size() -> int:
    """The size of all entries, in bytes."""
    size = 0
    for entry in _entries():
        with suppress(FileNotFoundError):
            size += entry.stat().st_size
    return size


def clear_cache() -> None:
    """Delete all entries, and nothing else: DOCGRAPH_CACHE may name a folder with other files."""
    entries = list(_entries())
    for entry in entries:
        entry.unlink(missing_ok=True)
    folders = {folder for entry in entries for folder in entry.parents[:2]}
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _entries() -> Iterator[Path]:
    return cache_root().glob(f"*/[0-9a-f][0-9a-f]/*{_SUFFIX}")


def _checksum(data: bytes) -> bytes:
    # Starting from 1 keeps a file of zeros from passing as an empty entry.
    return zlib.crc32(data, 1).to_bytes(_CHECKSUM_BYTES)


@functools.cache
def _warn_once(root: Path, cause: str | None) -> None:
    log.warning(
        "Cannot write to the cache in %s (%s), so this work will be done again next time. "
        "Set DOCGRAPH_CACHE to another folder.",
        root,
        cause,
    )
