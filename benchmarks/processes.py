"""Running docgraph's commands, and watching what they cost."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

DOCGRAPH = [sys.executable, "-m", "docgraph"]


def command(*arguments: object) -> None:
    """Its messages are shown only if it fails."""
    line = [*DOCGRAPH, *map(str, arguments)]
    ended = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if ended.returncode:
        sys.exit(f"{ended.stderr}docgraph {arguments[0]} ended with status {ended.returncode}.")


def megabytes(process: psutil.Process) -> float:
    """Resident, with its workers."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each in (process, *process.children()):
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
    return total / 1e6


def peak_megabytes(*arguments: object) -> float:
    peak, line = 0.0, [*DOCGRAPH, *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL) as process:
        while True:
            peak = max(peak, megabytes(process))
            with suppress(psutil.TimeoutExpired):
                if status := process.wait(0.02):
                    sys.exit(f"docgraph {arguments[0]} ended with status {status}.")
                return peak


@contextmanager
def server(
    model: Path, *options: str, environment: Mapping[str, str] | None = None
) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """A `docgraph serve` of our own, on loopback."""
    line = [*DOCGRAPH, "serve", str(model), "--port=0", *options]
    variables = os.environ | dict(environment or {})
    with psutil.Popen(line, stdout=subprocess.PIPE, text=True, env=variables) as process:
        try:
            if not (announced := process.stdout.readline()):
                sys.exit("docgraph serve did not start.")
            address = announced.split()[-1]
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield client, process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def post(client: httpx.Client, path: Path) -> httpx.Response:
    with path.open("rb") as file:
        return client.post("/predict", files={"file": (path.name, file)})
