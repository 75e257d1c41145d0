"""What runs in a worker process."""

import gc
import os
import pickle
import select
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from docgraph.reading.faults import explain
from docgraph.reading.workers.process import Message, send

if TYPE_CHECKING:
    from docgraph.reading.workers.desk import Desk

# With no order for this long, it closes the user's files.
_SECONDS_IDLE = 0.25
# A signal that ends the parent too, before it can tidy up, has done so by then.
_SECONDS_TO_FOLLOW = 0.1


def serve(parent: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not reach the replies or the user's results.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    # A cluster's scheduler signals every process, and the pages in TMPDIR must go.
    signal.signal(signal.SIGTERM, lambda *_: _leave(parent))
    threading.Thread(target=_watch, args=(parent,), daemon=True).start()
    try:
        with suppress(EOFError, BrokenPipeError):
            # Imported here, where what it prints does no harm, and ahead of the first order.
            from docgraph.reading.workers.desk import Desk

            gc.freeze()  # Or each page's many tuples would set off walks over every module.
            desk = Desk()
            send(replies, ("ready", None))
            while True:
                if not select.select([sys.stdin], [], [], _SECONDS_IDLE)[0]:
                    desk.close()
                for message in _work(desk, pickle.load(sys.stdin.buffer)):
                    send(replies, message)
    except BaseException:
        traceback.print_exc()
    _leave(parent)


def _work(desk: "Desk", job: bytes) -> Iterator[Message]:
    try:
        order = pickle.loads(job)
        yield "started", None
        for reply in desk.fulfil(order):
            yield "item", reply
        yield "done", None
    except Exception as error:
        yield "error", explain(error)


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    _leave(parent)


def _leave(parent: int) -> None:
    own = Path(os.environ["TMPDIR"])
    shutil.rmtree(own, ignore_errors=True)
    time.sleep(_SECONDS_TO_FOLLOW)
    if os.getppid() != parent:
        shutil.rmtree(own.parent, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
