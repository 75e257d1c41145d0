"""Start-up, and how time and memory follow the size of the job."""

import csv
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
from processes import command, peak_megabytes
from reportlab.pdfgen.canvas import Canvas

import docgraph
from docgraph.document import Box, Document, Page
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Tokens
from docgraph.formats.segments import segment_from_text
from docgraph.inference.decoding import decode
from docgraph.inference.evidence import weigh
from docgraph.inference.spans import OUTSIDE, SINGLE, TAGS, windows
from docgraph.reading.pool import usable_cores
from timed.features import records
from timed.materials import ONE_EPOCH, Materials
from timed.table import compare, compare_memory, seconds, usual_seconds

_IMPORTS = "import numpy, onnxruntime, pypdfium2"
_FIELDS = 60


def start(materials: Materials) -> None:
    line = "predict", materials.extractor_folder(), materials.short_pdf(), "--no_cache"

    def imports() -> None:
        quiet = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
        subprocess.run([sys.executable, "-c", _IMPORTS], env=quiet, check=True)

    turns = [(seconds(command, *line), seconds(imports)) for _ in range(materials.size(8, 2))]
    ours, theirs = map(statistics.median, zip(*turns[1:], strict=True))
    compare("`predict` on one text PDF", ours, f"`{_IMPORTS}`", theirs)


def cores(materials: Materials) -> None:
    if usable_cores() < 2:
        sys.exit("This needs two cores.")
    pages = materials.size(40, 2)
    line = "predict", materials.extractor_folder(), materials.long_scan(pages), "--no_cache"
    usable, times = sorted(os.sched_getaffinity(0)), []
    for count in (2, 1):
        os.sched_setaffinity(0, usable[:count])
        times.append(seconds(command, *line))
    compare(f"A {pages}-page scan on two cores", times[0], "On one", times[1])


def growth(materials: Materials) -> None:
    """In this process, since starting Python would hide the growth."""
    few = materials.size(50, 2)
    sizes = {
        "pages": ([materials.long_pdf(10 * few)], [materials.long_pdf(few)]),
        "documents": ([materials.short_pdf()] * 10 * few, [materials.short_pdf()] * few),
    }
    with docgraph.load(materials.extractor_folder(), cache=False) as predictor:
        for unit, (large, small) in sizes.items():
            short, long = (
                usual_seconds(records, predictor, small),
                seconds(records, predictor, large),
            )
            compare(f"{10 * few} {unit}", long, f"{few} {unit}", short)


def memory(materials: Materials) -> None:
    brief = *ONE_EPOCH, "--data.epoch_steps=20"
    model = materials.fitted(
        "forms", _forms(materials.runs / "forms-data"), "--config=kie.yaml", *brief
    )
    many = materials.size(2000, 20)
    for what, paths_of in {
        f"{{}} pages and {_FIELDS} fields": lambda count: [materials.long_pdf(count)],
        "{} documents": lambda count: [materials.short_pdf()] * count,
    }.items():
        large, small = (
            peak_megabytes("predict", model, *paths_of(count), "--no_cache")
            for count in (many, many // 10)
        )
        this = f"`predict`'s memory, {what.format(many)}"
        compare_memory(this, large, what.format(many // 10), small)


def _forms(folder: Path) -> Path:
    """A few labelled forms with many fields."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, names = random.Random(0), [f"item_{number}" for number in range(_FIELDS)]
    with (folder / "labels.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", *names])
        for number in range(12):
            values = [f"K{rng.randrange(10**6):06}" for _ in names]
            table.writerow([f"{number}.pdf", *values])
            page = Canvas(str(folder / f"{number}.pdf"), invariant=True)
            for line, (name, value) in enumerate(zip(names, values, strict=True)):
                page.drawString(60, 800 - 13 * line, f"{name}: {value}")
            page.save()
    return folder


def decoding(materials: Materials) -> None:
    """From scores that mark every line's number as a value, to the weighed candidates."""
    schema = Schema(fields=[Field(name="number", repeats=True)])
    with docgraph.load(materials.extractor_folder()) as predictor:
        chains = predictor.model.chains[:1]

    def time_for(count: int) -> float:
        tokens = Tokens(_numbered_lines(count))
        emissions = np.full((1, len(tokens), len(TAGS)), -20, np.float32)
        emissions[..., OUTSIDE] = 0
        emissions[:, 1::2, SINGLE] = 10
        scores = [(emissions[:, slice(*each.seen)], each) for each in windows(len(tokens))]
        if (found := len(decode(scores, tokens, schema, chains)["number"].candidates)) != count:
            sys.exit(f"{found} of {count} values were decoded.")
        return usual_seconds(lambda: weigh(decode(scores, tokens, schema, chains), tokens, set()))

    few = materials.size(500, 50)
    compare(f"Decoding {10 * few} values", time_for(10 * few), f"{few} values", time_for(few))


def _numbered_lines(count: int) -> Document:
    def line(number: int) -> tuple:
        top = number % 50 / 50
        return (segment_from_text(f"Order {10_000 + number}", Box(0.1, top, 0.4, top + 0.015)),)

    pages = (tuple(map(line, range(first, first + 50))) for first in range(0, count, 50))
    return Document("", tuple(Page(600, 800, lines) for lines in pages))
