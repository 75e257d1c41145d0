"""The temporary folder of one crew of workers, who remove it if their parent is killed."""

import shutil
import tempfile
import threading
from pathlib import Path


class Scratch:
    def __init__(self) -> None:
        self._root: Path | None = None
        self._lock = threading.Lock()

    def new_folder(self) -> Path:
        with self._lock:
            # A system's cleaner may have taken it from a service that has run for weeks.
            if self._root is None or not self._root.is_dir():
                self._root = Path(tempfile.mkdtemp(prefix="docgraph-"))
            return Path(tempfile.mkdtemp(dir=self._root))

    def remove(self) -> None:
        if self._root:
            shutil.rmtree(self._root, ignore_errors=True)
