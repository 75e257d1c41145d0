"""Time every feature by every way in, and each speed ratio side by side in this one run.

    python benchmarks/speed.py [--sroie DIR] [--pages DIR] [--pdfs DIR] [--only NAME...] [--quick]

Generated documents stand in for any data that is not named, and small models are fitted for any
that is not. Each part runs in a process of its own, so one that fails loses no other.
"""

import argparse
import importlib
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timed.materials import Materials
from timed.table import FEATURES_HEAD, RATIOS_HEAD

from docgraph.reading.pool import usable_cores

# Each part is the function of its name, in this module of timed/.
PARTS = {
    **dict.fromkeys(["read", "predict", "check", "report", "export", "fit"], "features"),
    **dict.fromkeys(["start", "cores", "growth", "memory", "decoding"], "scaling"),
    "rows": "line_items",
    "pipeline": "inbox",
    "busy_server": "serving",
    **dict.fromkeys(["words", "classes", "steps"], "peers"),
    **dict.fromkeys(["training", "contention", "ocr", "install"], "scripts"),
}
OWN_OUTPUT = "ocr", "install"


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sroie", type=Path, help="SROIE, with train/ and test/")
    add("--pages", type=Path, help="scanned pages, in a folder a class under test/")
    add("--pdfs", type=Path, help="PDFs with a text layer")
    add("--extractor", type=Path, help="a default extractor's model folder")
    add("--invoices", type=Path, help="invoices labelled with rows, in train/ and test/")
    add("--rows", type=Path, help="the model folder of a default extractor of those rows")
    add("--classifier", type=Path, help="a default classifier's model folder")
    add("--runs", type=Path, default=Path("runs/bench"), help="keeps the models that are fitted")
    add("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="NAME", help="%(choices)s")
    add("--quick", action="store_true", help="tiny inputs: to see that it runs, not to measure")
    add("--part", help=argparse.SUPPRESS)
    return parser


def main() -> int:
    given = vars(parser().parse_args())
    chosen, part = given.pop("only"), given.pop("part")
    if part:
        getattr(importlib.import_module(f"timed.{PARTS[part]}"), part)(Materials(**given))
        return 0
    print(f"{_processor()}, {usable_cores()} cores, Python {platform.python_version()}")
    started, failed, last_head = time.monotonic(), [], None
    for name in filter(chosen.__contains__, PARTS):
        head = FEATURES_HEAD if PARTS[name] == "features" else RATIOS_HEAD
        head = "" if name in OWN_OUTPUT else head
        if head != last_head or not head:
            print(f"\n{head}", end="", flush=True)
        last_head = head
        if not _ran(name):
            failed.append(name)
    print(f"\nIt took {(time.monotonic() - started) / 60:.1f} minutes.")
    if failed:
        print(f"These failed: {' '.join(failed)}")
    return int(bool(failed))


def _ran(name: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"TMPDIR": scratch, "DOCGRAPH_CACHE": f"{scratch}/cache"}
        # Start-up is timed with bytecode cached.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        line = [sys.executable, *sys.argv, f"--part={name}"]
        return subprocess.run(line, env=environment).returncode == 0


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


if __name__ == "__main__":
    sys.exit(main())
