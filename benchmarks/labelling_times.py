"""How long `label` keeps a person waiting, with an empty cache and 2,000 documents.

python benchmarks/labelling_times.py ROOT

ROOT's training documents are copied until there are so many, and its labels stand in for the
user, who takes no time. The calls are those that the page makes.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
import psutil

from docgraph.datasets.data_set import ExtractionSet
from docgraph.datasets.examples import Example

LABELS = 5


class Clock:
    """Wall time, and the CPU time of the server with all its processes."""

    def __init__(self, server: subprocess.Popen) -> None:
        self._server, self._wall, self._cpu = psutil.Process(server.pid), time.monotonic(), 0.0

    def lap(self, what: str) -> None:
        family = [self._server, *self._server.children(recursive=True)]
        wall, cpu = time.monotonic(), sum(sum(each.cpu_times()[:4]) for each in family)
        times = f"{wall - self._wall:.1f} s, {cpu - self._cpu:.1f} s of CPU"
        print(f"{what}: {times}, at a load of {os.getloadavg()[0]:.1f}", flush=True)
        self._wall, self._cpu = wall, cpu


def show_next(client: httpx.Client) -> int:
    number = client.post("next").json()["number"]
    page = client.get(f"documents/{number}").json()["pages"][0]
    client.get(page["picture"]).raise_for_status()
    return number


def save(client: httpx.Client, number: int, example: Example) -> None:
    changes = {
        name: {"rows": [[{"text": text}] for text in values], "whole": True, "known": [[], False]}
        for name, values in example.values.items()
    }
    client.post(f"documents/{number}", json={"changes": changes}).raise_for_status()


def sit(client: httpx.Client, clock: Clock, examples: list[Example]) -> None:
    client.get("").raise_for_status()
    number = show_next(client)
    clock.lap("From the command to the first picture")
    client.post("names", json={"fields": list(examples[0].values)}).raise_for_status()
    for _ in range(LABELS):
        save(client, last := number, examples[number])
        number = show_next(client)
    clock.lap(f"{LABELS} labels")
    waits = []
    while not (state := client.get("state").json())["round"]:
        if state["problem"]:
            raise SystemExit(state["problem"])
        started = time.monotonic()
        save(client, last, examples[last])
        client.get(f"documents/{last}").raise_for_status()
        waits.append(time.monotonic() - started)
        time.sleep(1)
    assert client.get(f"documents/{number}").json()["record"]["suggested"]
    clock.lap(f"From the last of them to suggestions, learned from {state['learned']}")
    print(f"Opening a document meanwhile: {median(waits):.2f} s, at most {max(waits):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("--documents", type=int, default=2000)
    options, flags = parser.parse_known_args()
    found = ExtractionSet(root=options.root).find_examples().train
    examples = [found[number % len(found)] for number in range(options.documents)]
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch, "data")).mkdir()
        for number, example in enumerate(examples):
            copy = shutil.copyfile(path := example.source.path, root / f"{number:06}{path.suffix}")
            with copy.open("ab") as file:
                file.write(b"\n" * (number // len(found)))  # Or the cache would know it.
        line = [sys.executable, "-m", "docgraph", "label", "data", "--no_browser", *flags]
        environment = os.environ | {"DOCGRAPH_CACHE": f"{scratch}/cache"}
        with subprocess.Popen(line, cwd=scratch, env=environment, stdout=subprocess.PIPE) as server:
            try:
                clock, address = Clock(server), server.stdout.readline().split()[-1].decode()
                with httpx.Client(base_url=address, trust_env=False, timeout=300) as client:
                    sit(client, clock, examples)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
