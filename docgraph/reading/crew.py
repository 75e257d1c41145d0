"""Worker processes that take jobs from one queue, with a thread to wait on each."""

import atexit
import queue
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from docgraph.errors import DocgraphError
from docgraph.reading.worker import Worker

Result = TypeVar("Result")


class Job(Generic[Result]):
    """Work for whichever worker is free next. Unlike a Future, it can be dropped as it runs."""

    def __init__(self, work: Callable[[Worker], Result]) -> None:
        self.work = work
        self.outcome: Future[Result] = Future()
        self.dropped = False


class Crew:
    """It serves until it is closed, its `owner` is let go, or Python exits.

    Its threads are daemons: a ThreadPoolExecutor would hold up that exit for every job.
    """

    def __init__(self, size: int, owner: object) -> None:
        self._jobs: queue.SimpleQueue[Job[Any] | None] = queue.SimpleQueue()
        # Last in, first out: jobs that come one at a time all go to the one warm worker.
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._dismissed = False
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(size)]
        for thread in self._threads:
            self._idle.put(Worker())
            thread.start()
        self._finalizer = weakref.finalize(owner, self._drop_all)
        # Registered last, so it runs before the finalizers that kill the workers under our threads.
        atexit.register(self.close)

    def busy(self) -> int:
        return len(self._threads) - self._idle.qsize()

    def submit(self, work: Callable[[Worker], Result]) -> Job[Result]:
        self._jobs.put(job := Job(work))
        return job

    def close(self) -> None:
        atexit.unregister(self.close)
        self._drop_all()
        self._finalizer.detach()
        for thread in self._threads:
            thread.join()

    def _drop_all(self) -> None:
        """It takes no lock and waits for nothing, as a finalizer may run on any thread."""
        self._dismissed = True
        for _ in self._threads:
            self._jobs.put(None)

    def _serve(self) -> None:
        while job := self._jobs.get():
            self._do(job)
        self._idle.get().close()

    def _do(self, job: Job[Any]) -> None:
        def stop_if_unwanted() -> None:
            if job.dropped or self._dismissed:
                raise DocgraphError("Reading was closed before this file was done.")

        try:
            stop_if_unwanted()
            worker = self._idle.get()
            worker.check = stop_if_unwanted
            try:
                result = job.work(worker)
            finally:
                worker.check = None
                self._idle.put(worker)
        except BaseException as error:
            job.outcome.set_exception(error)
        else:
            job.outcome.set_result(result)
