import os
import threading
import time

import psutil
import pytest
import torch

from docgraph.training import threads


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("It never came to pass.")


def leaders():
    return [each for each in threading.enumerate() if each.name.startswith("ThreadPoolExecutor")]


@pytest.mark.skipif(not psutil.LINUX, reason="Only GNU OpenMP is made to give way")
def test_idle_teams_exist_only_while_the_cores_are_busy(monkeypatch, request):
    cores, usual = os.sched_getaffinity(0), torch.get_num_threads()
    assert threads._seconds_used_by_others(cores) != 0
    request.addfinalizer(lambda: torch.set_num_threads(usual))
    torch.set_num_threads(2)
    taken = [len(cores)]
    monkeypatch.setattr(threads, "_seconds_used_by_others", lambda _: taken[0] * time.monotonic())
    before, running = leaders(), psutil.Process().num_threads()
    with threads.giving_way():
        # Beside the watcher, a leader and its team.
        wait_until(lambda: psutil.Process().num_threads() >= running + 3)
        assert torch.get_num_threads() == 2 and leaders() != before
        taken[0] = 0
        wait_until(lambda: leaders() == before)
