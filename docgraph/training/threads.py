"""Keeping torch's threads from spinning while other programs want the cores.

They spin for milliseconds as they wait for each other. On free cores that is the quickest way, and
on busy ones it wastes most of the time. Fewer threads would change the results, and the wait policy
is fixed when torch is imported. But GNU OpenMP hardly spins while it has more threads than there
are cores: so for as long as those are busy, we give it some idle ones.
"""

import math
import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch

_TIMES = Path("/proc/stat")
_SECONDS_BETWEEN_LOOKS = 0.25
# The share of a core that others may take from us before spinning stops paying.
_TOLERATED = 0.4
# Enough for torch to share the work among its threads.
_PARALLEL_SIZE = 2**17


@contextmanager
def giving_way() -> Iterator[None]:
    if (threads := torch.get_num_threads()) == 1 or not _TIMES.exists():
        yield
        return
    over = threading.Event()
    watcher = threading.Thread(target=_watch, args=(threads, over), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def _watch(threads: int, over: threading.Event) -> None:
    cores = os.sched_getaffinity(0)
    spare, crowded = max(len(cores) - threads, 0), False
    then, used = time.monotonic(), _seconds_used_by_others(cores)
    with ExitStack() as crowd:
        while not over.wait(_SECONDS_BETWEEN_LOOKS):
            now, before, used = time.monotonic(), used, _seconds_used_by_others(cores)
            busy = (used - before) / (now - then) > spare + _TOLERATED
            if not busy:
                crowd.close()
            elif not crowded:
                # Each thread that has used OpenMP keeps a team of its own until it ends.
                for _ in range(math.ceil((spare + 1) / (threads - 1))):
                    leader = crowd.enter_context(ThreadPoolExecutor(1))
                    leader.submit(torch.ones, _PARALLEL_SIZE)
            then, crowded = now, busy


def _seconds_used_by_others(cores: set[int]) -> float:
    names = {f"cpu{core}" for core in cores}
    rows = (line.split() for line in _TIMES.read_text().splitlines())
    # As user, niced user and system.
    ticks = sum(int(each) for row in rows if row[0] in names for each in row[1:4])
    return ticks / os.sysconf("SC_CLK_TCK") - time.process_time()
