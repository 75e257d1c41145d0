"""Load a `docgraph serve` of its own on loopback, check every answer, and watch its memory.

    python benchmarks/serve_load.py RUN/model DOCUMENTS

Every tenth request is a bad file. Each answer must equal the record of `docgraph predict`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import numpy as np
import psutil
from processes import DOCGRAPH, megabytes, post, server

LIMIT_MEGABYTES = 20
# Of the server with its workers, from the second quarter of the requests to the last.
MOST_GROWTH = 0.05
WATCH_EVERY = 10


class Case(NamedTuple):
    path: Path
    status: int
    record: dict[str, Any] | None


class Answer(NamedTuple):
    status: int
    right: bool
    seconds: float
    health_seconds: float
    megabytes: float | None


def make_cases(model: str, documents: str, folder: Path, count: int) -> list[Case]:
    broken = {"empty.pdf": b"", "noise.png": b"no picture", "cut.pdf": b"%PDF-1.7\n1 0 obj\n<<"}
    for name, content in broken.items():
        (folder / name).write_bytes(content)
    command = [*DOCGRAPH, "predict", model, documents, str(folder), "--no_cache"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.splitlines()
    good: list[Case] = []
    bad: list[Case] = []
    for record in map(json.loads, lines):
        path, failed = Path(record["file"]), "error" in record
        case = Case(path, 422 if failed else 200, record | {"file": path.name})
        (bad if failed else good).append(case)
    if not good:
        sys.exit(f"docgraph predict gave no record for {documents}.")
    (folder / "huge.pdf").write_bytes(bytes((LIMIT_MEGABYTES + 1) * 10**6))
    bad.append(Case(folder / "huge.pdf", 413, None))
    return [bad[n // 10 % len(bad)] if n % 10 == 9 else good[n % len(good)] for n in range(count)]


def ask(client: httpx.Client, process: psutil.Process, number: int, case: Case) -> Answer:
    response = post(client, case.path)
    right = response.status_code == case.status and case.record in (None, response.json())
    health, memory = 0.0, None
    if number % WATCH_EVERY == 0:
        health = client.get("/health").raise_for_status().elapsed.total_seconds()
        memory = megabytes(process)
    return Answer(response.status_code, right, response.elapsed.total_seconds(), health, memory)


def measure(model: str, cases: list[Case], clients: int, scratch: Path) -> dict[str, Any]:
    limit = f"--limits.max_megabytes={LIMIT_MEGABYTES}"
    environment = {"TMPDIR": str(scratch), "DOCGRAPH_CACHE": str(scratch / "cache")}
    with (
        server(Path(model), limit, environment=environment) as (client, process),
        ThreadPoolExecutor(clients) as threads,
    ):
        started = time.monotonic()
        answers = list(threads.map(partial(ask, client, process), range(len(cases)), cases))
        seconds = time.monotonic() - started
        left = [path.name for path in scratch.rglob("*") if path.is_file()]
    sizes = [answer.megabytes for answer in answers if answer.megabytes]
    return {
        "requests": len(answers),
        "statuses": Counter(answer.status for answer in answers),
        "wrong": sum(not answer.right for answer in answers),
        "files_left": left,
        "seconds": round(seconds, 1),
        "median_seconds": round(statistics.median(answer.seconds for answer in answers), 2),
        "slowest_health_seconds": round(max(answer.health_seconds for answer in answers), 2),
        "megabytes_by_quarter": [
            round(statistics.median(part)) for part in np.array_split(sizes, 4)
        ],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("documents", help="a folder of files to send in turn")
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as bad_files, tempfile.TemporaryDirectory() as scratch:
        cases = make_cases(options.model, options.documents, Path(bad_files), options.requests)
        result = measure(options.model, cases, options.clients, Path(scratch))
    print(json.dumps(result))
    _, early, _, last = result["megabytes_by_quarter"]
    return int(bool(result["wrong"] or result["files_left"]) or last > early * (1 + MOST_GROWTH))


if __name__ == "__main__":
    sys.exit(main())
