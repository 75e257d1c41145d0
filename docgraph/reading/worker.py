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
import tempfile
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

import cloudpickle

from docgraph.errors import BugError, ConfigError, DocumentError
from docgraph.reading.faults import explain

log = logging.getLogger(__name__)

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from docgraph.reading.worker import serve; serve(int(sys.argv[1]))"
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
    """Runs one generator function at a time. It starts on first use, and again after a failure."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._stop: Callable[[], object] = lambda: None
        # Called now and then while a job runs. It ends the job by raising.
        self.check: Callable[[], None] | None = None

    def run(
        self, function: Callable[..., Iterator[Any]], *arguments: object, seconds: float
    ) -> Iterator[Any]:
        """Yield what `function(*arguments)` yields, waiting at most `seconds` for each item."""
        if self._process is None or self._process.poll() is not None:
            self._start()
        assert self._process is not None and self._process.stdin is not None
        # cloudpickle also carries an engine that is defined in the user's script or notebook.
        job = cloudpickle.dumps((function, arguments))
        with suppress(BrokenPipeError):
            _send(self._process.stdin, job)
        kind = ""
        try:
            # Importing the job's modules is not the file's time.
            kind, value = self._receive(_SECONDS_TO_START)
            if kind == "ended":
                raise ConfigError(
                    "A reading process ended as it started. Its own message, if any, is above."
                )
            while kind in ("started", "item"):
                kind, value = self._receive(seconds)
                if kind == "item":
                    yield value
        finally:
            if kind not in ("done", "error"):
                self.close()
        if kind == "ended":
            raise DocumentError(
                "The file crashed the program that reads it, or used up the memory; "
                "it may be damaged. Save it again."
            )
        if kind == "error":
            if isinstance(value, BugError):
                log.error("A bug in reading:\n%s", *value.__notes__)
            raise value

    def close(self) -> None:
        self._stop()

    def _start(self) -> None:
        self.close()
        # pytesseract passes pages through files, which must go even if the worker is killed.
        scratch = tempfile.mkdtemp(prefix="docgraph-")
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"TMPDIR": scratch},
            # Its own group: Ctrl-C is for the parent, and one signal ends Tesseract too.
            process_group=0,
        )
        self._stop = weakref.finalize(self, _stop, self._process, scratch, os.getpid())
        self._messages: queue.Queue[Message] = queue.Queue()
        listener = (self._process.stdout, self._messages)
        threading.Thread(target=_listen, args=listener, daemon=True).start()

    def _receive(self, seconds: float) -> Message:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if self.check:
                self.check()
            with suppress(queue.Empty):
                return self._messages.get(timeout=min(left, _SECONDS_BETWEEN_CHECKS))
        raise DocumentError(
            f"Reading a page took over the limit of {seconds:g} seconds; the file may be "
            "damaged. Save it again, or raise seconds_per_page."
        )


def _send(pipe: IO[bytes], value: object) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _listen(pipe: IO[bytes], messages: queue.Queue[Message]) -> None:
    try:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
    finally:
        messages.put(("ended", None))


def _stop(process: subprocess.Popen[bytes], scratch: str, owner: int) -> None:
    if os.getpid() != owner:  # A forked copy of the parent, such as a DataLoader worker.
        return
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert process.stdin is not None
    with suppress(BrokenPipeError):
        process.stdin.close()
    shutil.rmtree(scratch, ignore_errors=True)


def serve(parent: int) -> None:
    """The worker's side."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not reach the replies or the user's results.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    # A cluster's scheduler signals every process, and the pages in TMPDIR must go.
    signal.signal(signal.SIGTERM, lambda *_: _leave())
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()
    try:
        with suppress(EOFError, BrokenPipeError):
            while True:
                for message in _work(pickle.load(sys.stdin.buffer)):
                    _send(replies, message)
    except BaseException:
        traceback.print_exc()
    _leave()


def _work(job: bytes) -> Iterator[Message]:
    try:
        function, arguments = pickle.loads(job)
        yield "started", None
        for item in function(*arguments):
            yield "item", item
        yield "done", None
    except Exception as error:
        yield "error", explain(error)


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    _leave()


def _leave() -> None:
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
