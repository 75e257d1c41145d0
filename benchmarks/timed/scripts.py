"""The parts that are scripts of their own."""

import subprocess
import sys
from pathlib import Path

import training as fit_costs

from timed.materials import Materials
from timed.table import compare, compare_memory

_ROOT = Path(__file__).parents[2]


def training(materials: Materials) -> None:
    few = materials.size(2000, 12)
    for config, sizes in fit_costs.memory(few, 10 * few).items():
        this = f"`fit`'s memory with {config}, {10 * few} documents"
        compare_memory(this, sizes["many_mb"], f"{few} documents", sizes["few_mb"])


def contention(materials: Materials) -> None:
    times = fit_costs.contention(materials.size(60, 4))
    compare("A fit beside a busy process", times["beside_seconds"], "Alone", times["alone_seconds"])


def ocr(materials: Materials) -> None:
    line = [sys.executable, _ROOT / "benchmarks/ocr.py", materials.receipts()]
    line += [f"--count={materials.size(100, 2)}", f"--model={materials.extractor_folder()}"]
    line += [f"--labels={materials.sroie / 'test/entities'}"] if materials.sroie else []
    sys.exit(subprocess.run(line).returncode)


def install(materials: Materials) -> None:
    sys.exit(subprocess.run([_ROOT / "scripts/check-installs.sh", "--size"]).returncode)
