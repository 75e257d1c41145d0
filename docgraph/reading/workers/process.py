"""A process that does risky work for its parent, so that a hang or a crash costs one file.

multiprocessing does not fit: forking is unsafe once torch or a server has threads, and spawning
runs the user's script again unless it has a `__main__` guard.
"""

import logging
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from docgraph.errors import BugError, ConfigError, DocumentError
from docgraph.reading.workers.scratch import Scratch

log = logging.getLogger(__name__)

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from docgraph.reading.workers.main import serve; serve(int(sys.argv[1]))"
)
# One process a core is quicker than one process on all cores.
_ONE_THREAD = dict.fromkeys(
    [
        "OMP_NUM_THREADS",
        "OMP_THREAD_LIMIT",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ],
    "1",
)
_SECONDS_TO_START = 600
_SECONDS_BETWEEN_CHECKS = 0.1

Message = tuple[str, Any]


class Worker:
    """Fulfils one order at a time. After a crash or a hang it is closed, and of no more use."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._lock = threading.Lock()
        self.is_closed = False
        self._start()

    def wait_until_ready(self) -> None:
        with suppress(DocumentError):
            self._ready = self._receive(_SECONDS_TO_START, lambda: None)[0] == "ready"

    def run(self, order: object, seconds: float, check: Callable[[], None]) -> Iterator[Any]:
        """Yield the replies, waiting at most `seconds` for each. `check` ends it by raising."""
        # Imported here, as it is not needed to start a worker. Unlike pickle, it carries an
        # engine that is defined in the user's script or notebook.
        import cloudpickle

        job, kind = cloudpickle.dumps(order), ""
        try:
            self._revive()
            assert self._process.stdin is not None
            with suppress(BrokenPipeError):
                send(self._process.stdin, job)
            kind = "ended"
            if self._ready:
                # Importing the order's modules is not the file's time.
                kind, value = self._receive(_SECONDS_TO_START, check)
            if kind == "ended":
                check()
                raise ConfigError(
                    "A reading process ended as it started. Its own message, if any, is above."
                )
            while kind in ("started", "item"):
                kind, value = self._receive(seconds, check)
                if kind == "item":
                    yield value
        finally:
            if kind not in ("done", "error"):
                self.close()
        if kind == "ended":
            check()
            raise DocumentError(
                "The file crashed the program that reads it, or used up the memory; "
                "it may be damaged. Save it again."
            )
        if kind == "error":
            if isinstance(value, BugError):
                log.error("A bug in reading:\n%s", *value.__notes__)
            raise value

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            self._stop()

    def _start(self) -> None:
        # Tesseract is given pages as files, which must go even if the worker is killed.
        self._folder = self._scratch.new_folder()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"TMPDIR": str(self._folder)},
            # Its own group: Ctrl-C is for the parent, and one signal ends Tesseract too.
            process_group=0,
        )
        self._ready = False
        self._messages: queue.Queue[Message] = queue.Queue()
        listener = (self._process.stdout, self._messages)
        threading.Thread(target=_listen, args=listener, daemon=True).start()

    def _revive(self) -> None:
        """A process that was killed as it sat idle is no file's fault."""
        with self._lock:
            if self.is_closed or not self._ready or self._process.poll() is None:
                return
            self._stop()
            self._start()
        self.wait_until_ready()

    def _stop(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _receive(self, seconds: float, check: Callable[[], None]) -> Message:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                return self._messages.get(timeout=min(left, _SECONDS_BETWEEN_CHECKS))
            check()
        raise DocumentError(
            f"Reading a page took over the limit of {seconds:g} seconds; the file may be "
            "damaged. Save it again, or raise seconds_per_page."
        )


def send(pipe: IO[bytes], value: object) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _listen(pipe: IO[bytes], messages: queue.Queue[Message]) -> None:
    try:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
    finally:
        messages.put(("ended", None))
