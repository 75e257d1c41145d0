"""Starting this machine's other ranks.

Lightning would do it by running `sys.argv` again, which is a fit only when the command started it.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pkgutil import resolve_name

from lightning import Trainer
from lightning.pytorch.strategies import DDPStrategy
from torch import distributed

from docgraph.configs import Call
from docgraph.errors import DocgraphError
from docgraph.messages import show_log
from docgraph.training.run_folder import RunFolder

log = logging.getLogger(__name__)

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from docgraph.training.ranks import serve; serve(sys.argv[1])"
)
# How long the first rank has to notice by itself that another one is gone.
_GRACE_SECONDS = 30


@contextmanager
def other_ranks(
    trainer: Trainer, job: Callable[[Call], object], call: Call, run: RunFolder
) -> Iterator[None]:
    """Have each do `job(call)` beside the block, unless Slurm or torchrun has started them."""
    strategy = trainer.strategy
    cluster = strategy.cluster_environment if isinstance(strategy, DDPStrategy) else None
    if cluster is None or cluster.creates_processes_externally:
        yield
        return
    os.environ.update(
        MASTER_ADDR=cluster.main_address,
        MASTER_PORT=str(cluster.main_port),
        NODE_RANK=str(cluster.node_rank()),
        WORLD_SIZE=str(trainer.world_size),
        LOCAL_RANK="0",
    )
    command = [sys.executable, "-c", _START, f"{job.__module__}:{job.__name__}", *sys.path]
    # By standard input, since it may hold a password.
    told = json.dumps(asdict(call) | {"overrides": call.overrides | {"run_dir": str(run.path)}})
    ranks: list[subprocess.Popen[bytes]] = []
    over = threading.Event()
    try:
        for number in range(1, trainer.num_devices):
            environment = os.environ | {"LOCAL_RANK": str(number)}
            ranks.append(rank := subprocess.Popen(command, stdin=subprocess.PIPE, env=environment))
            assert rank.stdin is not None
            with rank.stdin:
                rank.stdin.write(told.encode())
        for rank in ranks:
            threading.Thread(target=_watch, args=(rank, ranks, over), daemon=True).start()
        yield
        if distributed.is_initialized():
            distributed.destroy_process_group()
        for rank in ranks:
            rank.wait()
    finally:
        over.set()
        for rank in ranks:
            rank.kill()
            rank.wait()
        if distributed.is_initialized():
            distributed.destroy_process_group()


def _watch(
    rank: subprocess.Popen[bytes], ranks: list[subprocess.Popen[bytes]], over: threading.Event
) -> None:
    """A rank that waits for a dead one cannot be interrupted, and would hold its GPU for hours."""
    if (status := rank.wait()) and not over.wait(_GRACE_SECONDS):
        log.error("Another rank ended with status %d, so this one stops too.", status)
        for each in ranks:
            each.kill()
        os._exit(1)


def serve(job: str) -> None:
    show_log()
    try:
        resolve_name(job)(Call(**json.load(sys.stdin)))
    except DocgraphError as error:
        log.error("%s", error)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        pass  # The first rank has it too.
