"""Telling whether a file is still the one whose digest we took."""

from pathlib import Path

from docgraph.storage.cache import file_digest


class Witness:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = _stamp(path)
        self.digest = file_digest(path)

    def touched(self) -> bool:
        """A quick look, which also sees a file that was changed and then changed back."""
        return _stamp(self.path) != self._stamp

    def changed(self) -> bool:
        """Also sees a change within one tick of the file system's clock, which may be seconds."""
        return self.touched() or file_digest(self.path) != self.digest


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
