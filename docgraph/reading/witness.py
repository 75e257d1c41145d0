"""Telling whether a file is still the one whose digest we took."""

from pathlib import Path

from docgraph.storage.cache import file_digest


class Witness:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = _stamp(path)
        self.digest = file_digest(path)

    def changed(self) -> bool:
        """The stamp sees a change that was undone; the digest, one within a tick of the clock."""
        return _stamp(self.path) != self._stamp or file_digest(self.path) != self.digest


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
