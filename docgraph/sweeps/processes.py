"""Calling a function in a process of its own, which cannot take the sweep down with it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Generic, TypeVar

from docgraph.environment import library_environment
from docgraph.errors import DocgraphError

# Processes are forked from a server that has imported these once, which saves each some ten
# seconds. Importing them must leave CUDA alone: it does not survive a fork.
PRELOADED = [
    "docgraph.training.fitting",
    "docgraph.training.testing",
    "torch._dynamo",
    "wandb",
    "gensim.models",
]

Result = TypeVar("Result")


class ProcessDied(DocgraphError):
    """It ended without a result: killed, or with a traceback in its output."""

    exit_status = 1


class Process(Generic[Result]):
    def __init__(
        self, function: Callable[..., Result], *arguments: Any, output: Path | None = None
    ) -> None:
        """Start `function`, which must be importable. What it prints is appended to `output`."""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        self._results, sender = context.Pipe(duplex=False)
        self._process = context.Process(
            target=_serve, args=(function, arguments, dict(os.environ), output, sender)
        )
        # Should a library look for a GPU while the server imports it, torch won't start CUDA.
        with sender, library_environment(PYTORCH_NVML_BASED_CUDA_CHECK="1"):
            self._process.start()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def result(self) -> Result:
        """Wait for the function's result. A DocgraphError that it raised is raised here."""
        try:
            with self._results:
                outcome = self._results.recv()
        except EOFError:
            self._process.join()
            raise ProcessDied(_cause(self._process.exitcode or 0)) from None
        except BaseException:
            self._process.terminate()
            raise
        finally:
            self._process.join()
        if isinstance(outcome, DocgraphError):
            raise outcome
        return outcome


def _cause(exit_code: int) -> str:
    if exit_code >= 0:
        return f"The process ended with status {exit_code}."
    hint = " Is there enough memory?" if -exit_code == signal.SIGKILL else ""
    return f"The process was ended by a signal ({signal.strsignal(-exit_code)}).{hint}"


def _serve(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    environment: dict[str, str],
    output: Path | None,
    sender: Connection,
) -> None:
    # The server's environment is as old as the server.
    os.environ.clear()
    os.environ.update(environment)
    # Programs that the run starts must not keep the pipe open after its death.
    os.set_inheritable(sender.fileno(), False)
    if output:
        with output.open("ab") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        sender.send(function(*arguments))
    except DocgraphError as error:
        sender.send(error)


def _stop_with_parent() -> None:
    """The run of a killed sweep would otherwise hold its folder against the next call."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
