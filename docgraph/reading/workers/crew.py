"""Worker processes, and whose pages each does next."""

import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Generator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from docgraph.errors import DocgraphError
from docgraph.reading.workers.process import Worker
from docgraph.reading.workers.scratch import Scratch

if TYPE_CHECKING:
    from docgraph.reading.workers.orders import Order, Reply
    from docgraph.reading.workers.task import FileTask

# What a call may hold of the files that it has not come to yet.
_MOST_BYTES_AHEAD = 64_000_000
# A call that has had less of the workers' time counts as small.
_SECONDS_OF_A_SMALL_CALL = 0.5
# Less work than this is over before another worker could start on it.
_SECONDS_WORTH_A_WORKER = 0.5
_SECONDS_BETWEEN_CHECKS = 0.05


def usable_cores() -> int:
    """The cores that this process may run on, which on a cluster are not all the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Call:
    """One caller's files, in the order in which it will take them."""

    def __init__(self, stop: threading.Event | None = None) -> None:
        self.stop = stop or threading.Event()
        self.tasks: deque[FileTask] = deque()
        # Not so while its generator is suspended.
        self.waiting = False
        self.running = 0
        self.seconds = 0.0
        self.last_turn = time.monotonic()

    def is_full(self) -> bool:
        return sum(task.held_bytes for task in tuple(self.tasks)) > _MOST_BYTES_AHEAD

    def open_tasks(self) -> "list[FileTask]":
        tasks = tuple(self.tasks)
        return [task for task in (tasks[:1] if self.is_full() else tasks) if task.pages_left]


class Crew:
    """Calls take turns at `size` workers. One more lets a small call pass the long ones.

    It serves until it is closed or let go, or Python exits. It imports little, so that a worker
    can start before anything else is loaded. Its threads are daemons, or they would hold up exit.
    """

    def __init__(self, size: int | None = None) -> None:
        self.size = size or usable_cores()
        self.pid = os.getpid()
        self.running = 0
        self._calls: set[Call] = set()
        self._workers: set[Worker] = set()
        # Last in, first out: files that come one at a time all go to the one warm worker.
        self._idle: list[Worker] = []
        self._least = 0
        self._lock = threading.RLock()
        self.scratch = Scratch()
        self._dismiss = weakref.finalize(self, _dismiss, self._workers, self.scratch, self.pid)

    def start(self, count: int) -> None:
        """Keep so many workers ready from now on. It does not wait for them."""
        self._least = count
        self._dispatch()

    def close(self) -> None:
        with self._lock:
            self._dismiss()

    def add(self, call: Call, task: "FileTask") -> None:
        call.tasks.append(task)
        self._calls.add(call)
        if task.pages_left:
            self._dispatch()

    def finish_first(self, call: Call) -> "FileTask":
        call.waiting = True
        try:
            while not call.tasks[0].done.is_set():
                self._check_open()
                if call.stop.is_set():
                    raise DocgraphError("Reading was stopped before this file was done.")
                self._dispatch()
                call.tasks[0].done.wait(_SECONDS_BETWEEN_CHECKS)
        finally:
            call.waiting = False
        return call.tasks.popleft()

    def drop(self, call: Call) -> None:
        """It takes no lock, as the garbage collector may end a generator on any thread."""
        self._calls.discard(call)
        while call.tasks:
            call.tasks.pop().dropped = True

    def _check_open(self) -> None:
        if not self._dismiss.alive:
            raise DocgraphError("Reading was closed before this file was done.")

    def _dispatch(self) -> None:
        with self._lock:
            if not self._dismiss.alive:
                return
            while (turns := self._turns()) and self._idle:
                call, tasks = turns[0]
                # A file of its own saves a worker from opening one that another has open.
                task = min(tasks, key=lambda task: task.running > 0)
                if order := task.claim(len(self._workers)):
                    self.running += 1
                    call.running += 1
                    call.last_turn = time.monotonic()
                    job = self._idle.pop(), call, task, order
                    threading.Thread(target=self._work, args=job, daemon=True).start()
            useful = sum(_workers_for(task) for _, tasks in turns for task in tasks)
            most = self.size + (self.running >= self.size)
            while len(self._workers) < max(min(self.running + useful, most), self._least):
                worker = Worker(self.scratch)
                self._workers.add(worker)
                threading.Thread(target=self._welcome, args=(worker,), daemon=True).start()

    def _turns(self) -> "list[tuple[Call, list[FileTask]]]":
        """The calls that may have a worker now, with their files; the first has the best claim."""
        calls = tuple(self._calls)
        if self.running > self.size:
            return []
        if self.running == self.size:
            ahead = any(call.running and not call.waiting for call in calls)
            calls = tuple(
                call
                for call in calls
                if not call.running
                and (call.seconds < _SECONDS_OF_A_SMALL_CALL or (ahead and call.waiting))
            )
        ranked = sorted(calls, key=lambda call: (not call.waiting, call.running, call.last_turn))
        return [(call, tasks) for call in ranked if (tasks := call.open_tasks())]

    def _welcome(self, worker: Worker) -> None:
        """A worker gets no pages until it is ready, since another may be free sooner."""
        worker.wait_until_ready()
        with self._lock:
            self._idle.insert(0, worker)
        self._dispatch_quietly()

    def _work(self, worker: Worker, call: Call, task: "FileTask", order: "Order") -> None:
        def stop_if_unwanted() -> None:
            self._check_open()
            if not task.wants(order):
                raise DocgraphError("These pages are no longer wanted.")

        def replies() -> "Generator[Reply, None, None]":
            started = time.monotonic()
            try:
                yield from worker.run(
                    order, order.options.limits.seconds_per_page, stop_if_unwanted
                )
            finally:
                with self._lock:
                    self.running -= 1
                    call.running -= 1
                    call.seconds += time.monotonic() - started
                    if worker.is_closed:
                        self._workers.discard(worker)
                    else:
                        self._idle.append(worker)

        with closing(replies()) as stream:
            task.run(order, stream)
        self._dispatch_quietly()

    def _dispatch_quietly(self) -> None:
        # If no process can be started, whoever waits will try too, and get the error.
        with suppress(OSError, DocgraphError):
            self._dispatch()


def _workers_for(task: "FileTask") -> int:
    worth = min(int(task.seconds_left / _SECONDS_WORTH_A_WORKER), task.pages_left)
    return max(worth, not task.running)


def _dismiss(workers: set[Worker], scratch: Scratch, owner: int) -> None:
    if os.getpid() != owner:  # A forked copy of the parent, such as a DataLoader worker.
        return
    for worker in tuple(workers):
        worker.close()
    scratch.remove()
