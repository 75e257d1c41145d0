"""Each feature by each way in, on a small input and a large one.

A command's time is from the start of Python. The other ways have the model loaded. Only `export`
uses the cache, so that reading does not hide it.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processes import command, post, server

import docgraph
from docgraph.document import Document
from docgraph.reading.files import Source
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool, usable_cores
from docgraph.reading.reader import Reader
from docgraph.records import Failure, Record
from docgraph.review.report import write_report
from timed.materials import ONE_EPOCH, Materials, scratch, spread
from timed.table import duration, row, seconds, usual_seconds

Paths = Sequence[Path]
Kinds = dict[str, Paths]


def records(predictor: "docgraph.Predictor", paths: Paths) -> list[Record]:
    """A file that fails would be timed as if it had been done."""
    found = list(predictor.predict(paths))
    if failures := [record for record in found if isinstance(record, Failure)]:
        raise SystemExit(f"{failures[0].file}: {failures[0].error}")
    return found


def _text_pdfs(materials: Materials) -> Kinds:
    return {"text PDF": spread(materials.contracts(count := materials.size(200, 8)), count)}


def _both_kinds(materials: Materials) -> Kinds:
    return _text_pdfs(materials) | {"scan": spread(materials.receipts(), materials.size(10, 2))}


def _time(work: str, way: str, kinds: Kinds, do: Callable[[Paths], object]) -> None:
    for kind, paths in kinds.items():
        one, many = usual_seconds(do, paths[:1], times=1), seconds(do, paths)
        row(work, way, f"1 {kind}", duration(one), f"{len(paths)} {kind}s", duration(many))


def read(materials: Materials) -> None:
    kinds = _both_kinds(materials)
    _time("read", "Command", kinds, lambda paths: command("read", *paths, "--no_cache"))
    with ReadingPool(Reader(), ReadOptions(cache=False)) as pool:

        def in_python(paths: Paths) -> None:
            for _, result in pool.read(map(Source, paths)):
                if not isinstance(result, Document):
                    raise result

        _time("read", "Python", kinds, in_python)


def predict(materials: Materials) -> None:
    model, kinds = materials.extractor_folder(), _both_kinds(materials)
    _time(
        "predict", "Command", kinds, lambda paths: command("predict", model, *paths, "--no_cache")
    )
    with docgraph.load(model, cache=False) as predictor:
        _time("predict", "Python", kinds, lambda paths: records(predictor, paths))
    with server(model) as (client, _), ThreadPoolExecutor(2 * usable_cores()) as clients:

        def by_http(paths: Paths) -> None:
            for response in clients.map(lambda path: post(client, path), paths):
                response.raise_for_status()

        _time("predict", "HTTP", kinds, by_http)


def report(materials: Materials) -> None:
    model, out = materials.extractor_folder(), scratch() / "report.html"
    kinds = {kind: paths[:50] for kind, paths in _text_pdfs(materials).items()}
    line = "report", model, "--no_cache", "--out", out
    _time("report", "Command", kinds, lambda paths: command(*line, *paths))
    with docgraph.load(model, cache=False) as predictor:

        def in_python(paths: Paths) -> None:
            write_report(predictor, list(map(Source, paths)), [], out)

        _time("report", "Python", kinds, in_python)


def export(materials: Materials) -> None:
    import pandas

    model, kinds = materials.extractor_folder(), _text_pdfs(materials)
    with docgraph.load(model) as predictor:

        def frame(paths: Paths) -> object:
            return pandas.json_normalize([each.model_dump() for each in records(predictor, paths)])

        frame(*kinds.values())
        _time("export, to pandas", "Python", kinds, frame)
    for suffix in ("jsonl", "csv", "xlsx"):

        def write(paths: Paths, suffix: str = suffix) -> None:
            command("predict", model, *paths, "--out", scratch() / f"results.{suffix}")

        _time(f"export, to .{suffix}", "Command", kinds, write)


def _time_on_labels(
    work: str, way: str, materials: Materials, do: Callable[[Path], object]
) -> None:
    cells = []
    for count in (materials.size(25, 6), materials.size(200, 8)):
        os.environ["DOCGRAPH_CACHE"] = str(scratch())
        cells += [f"{count} contracts", duration(seconds(do, materials.contracts(count)))]
    row(work, way, *cells)


def check(materials: Materials) -> None:
    def by_command(root: Path) -> None:
        command("check", "--config=kie.yaml", "--data.root", root)

    command("check", "--help")
    _time_on_labels("check", "Command", materials, by_command)


def fit(materials: Materials) -> None:
    flags = [*ONE_EPOCH, f"--data.epoch_steps={materials.size(20, 2)}"]

    def by_command(root: Path) -> None:
        command("fit", "--config=kie.yaml", *flags, "--data.root", root, "--run_dir", scratch())

    def in_python(root: Path) -> None:
        docgraph.fit("kie.yaml", flags=flags, data={"root": root}, run_dir=scratch())

    command("fit", "--help")
    _time_on_labels("fit, one short epoch", "Command", materials, by_command)
    import docgraph.training.fitting  # Or the small fit alone would pay for the imports.

    _time_on_labels("fit, one short epoch", "Python", materials, in_python)
