"""What a fit costs: its memory as the documents grow, and its time beside a busy process.

python benchmarks/training.py memory        # 20,000 documents against 2,000, for both tasks
python benchmarks/training.py contention    # on a quiet machine
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from reportlab.pdfgen.canvas import Canvas

from docgraph.samples.contracts import write_contracts

QUIET = ["--wandb.mode=disabled", "--trainer.accelerator=cpu", "--model.image_encoder=null"]
FEW_STEPS = ["--trainer.max_epochs=1", "--trainer.limit_train_batches=5", "--data.test_share=0"]
TINY = {
    "kie.yaml": ["--model.network={members: 1, width: 16, graph_width: 16}", "--data.held_out=0"],
    "classify.yaml": ["--model.word2vec={width: 8, epochs: 1}", "--model.network.channels=8"],
}
CLASSES, LINES, WORDS_A_LINE = 4, 8, 6


def _fit(config: str, root: Path, *flags: str) -> dict[str, Any]:
    """The `run.json` of a fit in a process of its own, with the data's own cache."""
    with tempfile.TemporaryDirectory() as run:
        line = ["fit", "-c", config, f"--data.root={root}", f"--run_dir={run}", *QUIET, *flags]
        environment = os.environ | {"DOCGRAPH_CACHE": f"{root}-cache"}
        subprocess.run([sys.executable, "-m", "docgraph", *line], env=environment, check=True)
        return json.loads(Path(run, "run.json").read_bytes())


@cache
def _language() -> tuple[list[str], list[float]]:
    """Words with Zipf's frequencies, so that new ones keep coming as in real text."""
    chance = random.Random(0)
    # A text layer of words that no one could pronounce would be sent to OCR.
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(200_000)]
    return words, list(accumulate(1 / rank for rank in range(1, len(words) + 1)))


def _write_page(path: Path, lines: list[str]) -> None:
    if path.suffix == ".txt":
        path.write_text("\n".join(lines))
        return
    canvas = Canvas(str(path))
    text = canvas.beginText(50, 780)
    text.textLines(lines)
    canvas.drawText(text)
    canvas.save()


def _write_notes(root: Path, count: int, in_classes: bool) -> None:
    chance, (words, weights), rows = random.Random(count), _language(), []
    for number in range(count):
        kind = words[number % CLASSES]
        values = {"buyer": chance.choice(words).title(), "total": f"{chance.random() * 900:.2f}"}
        lines = [kind.upper(), f"Buyer: {values['buyer']}", f"Total: {values['total']}"]
        for _ in range(LINES):
            lines.append(" ".join(chance.choices(words, cum_weights=weights, k=WORDS_A_LINE)))
        path = root / (f"{kind}/{number}.txt" if in_classes else f"{number}.pdf")
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_page(path, lines)
        rows.append(json.dumps({"file": path.name} | values))
    if not in_classes:
        (root / "labels.jsonl").write_text("\n".join(rows))


def peak_memory_mb(config: str, count: int) -> int:
    """Of a few steps of a tiny network on that many one-page documents."""
    with tempfile.TemporaryDirectory() as folder:
        _write_notes(root := Path(folder, "data"), count, config == "classify.yaml")
        return _fit(config, root, *FEW_STEPS, *TINY[config])["peak_memory_mb"]


def memory(few: int = 2_000, many: int = 20_000) -> dict[str, dict[str, float]]:
    figures = {}
    for config in TINY:
        small, large = peak_memory_mb(config, few), peak_memory_mb(config, many)
        figures[config] = {"few_mb": small, "many_mb": large, "ratio": round(large / small, 2)}
    return figures


@contextmanager
def _busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def contention(steps: int = 100) -> dict[str, float]:
    """Seconds of the default extractor's steps. OMP_NUM_THREADS must not be 1."""
    flags = ["--trainer.max_epochs=1", f"--data.epoch_steps={steps}", "--data.held_out=0"]
    with tempfile.TemporaryDirectory() as folder:
        write_contracts(root := Path(folder, "data"), count=24, scans=0)
        alone = _fit("kie.yaml", root, *flags)["train_seconds"]
        with _busy_process():
            beside = _fit("kie.yaml", root, *flags)["train_seconds"]
    return {"alone_seconds": alone, "beside_seconds": beside, "ratio": round(beside / alone, 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["memory", "contention"])
    measure = memory if parser.parse_args().measure == "memory" else contention
    print(json.dumps(measure(), indent=2))
