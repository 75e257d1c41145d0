"""The report: one HTML file with every document, to review and correct in a browser."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from docgraph.datasets.matching import fold
from docgraph.export.destination import replacing
from docgraph.fields.schema import Schema
from docgraph.formats.kinds import archive_kind
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.pipeline import Pipeline
from docgraph.inference.predictor import Outcome, Predictor
from docgraph.progress import track
from docgraph.reading.files import Source
from docgraph.records import Extraction, Failure, Record
from docgraph.review.html import render
from docgraph.review.report_cuts import file_summary, pages_at_cuts
from docgraph.review.report_pages import describe_pages, pictures
from docgraph.review.report_pictures import LONGEST_SIDE, Picture
from docgraph.review.rules import RULES

# By default the documents share about so many pictures, which a browser opens in seconds.
_PICTURES = 1000
_LEAST_PICTURES = 2
_SCRIPTS = (
    *("notation", "guard", "rows", "cuts", "state", "remarks", "storage", "dialog", "labels"),
    *("csv", "jsonl", "loading", "pages", "selection", "giving", "editor", "panel", "classes"),
    *("grid", "list", "matrix", "standalone", "keys", "view", "main"),
)


class _Entry(NamedTuple):
    """The browser parses every summary at once, and a page only when it comes into view."""

    summary: dict[str, Any]
    pages: list[dict[str, Any]]


def write_report(
    predictor: Predictor,
    sources: Sequence[Source],
    roots: Sequence[str],
    out: Path,
    first_pictures: int | None = None,
) -> tuple[int, int]:
    """Write the report, and return how many files could not be read, and how many there were.

    `roots` are the paths that `sources` were found in, whose folders may name their classes.
    """
    # How many documents the e-mails and archives hold is not known beforehand.
    spare_pictures = _PICTURES if first_pictures is None else math.inf
    if first_pictures is None:
        first_pictures = max(_PICTURES // len(sources), _LEAST_PICTURES)
    model, failures, files = predictor.model, 0, 0
    # Which pages hold values or cuts is known only after reading, so then all are pictured.
    look = Picture(LONGEST_SIDE, first_pictures if isinstance(model, Classifier) else None)
    features = model.classifier.features if isinstance(model, Pipeline) else model.features
    cuts = {"classes": model.classifier.classes} if isinstance(model, Pipeline) else None
    schema = model.schema if isinstance(model, Extractor) else Schema(fields=())
    classes = model.classes if isinstance(model, Classifier) else []
    folders = {Path(root) for root in roots}

    def entry(outcomes: list[Outcome]) -> _Entry:
        nonlocal spare_pictures
        source, document, record, _ = outcomes[0]
        if document is None:
            return _Entry(record.model_dump(), [])
        records = [outcome.record for outcome in outcomes]
        summary = file_summary(records) if cuts else record.model_dump()
        first = range(len(document.pages))[:first_pictures]
        if spare_pictures <= 0:
            first = first[:_LEAST_PICTURES]
        spare_pictures -= len(first)
        wanted = {*first, *pages_at_cuts(records), *chain(*map(_pages_with_values, records))}
        pages = describe_pages(document, features)
        for index, picture in pictures(source.name, document, look, wanted):
            pages[index] |= picture
        summary["shapes"] = [round(page.height / page.width, 4) for page in document.pages]
        summary["folder"] = folder_class(Path(source.name), folders, classes)
        summary["digest"] = document.digest
        return _Entry(summary, pages)

    def entries() -> Iterator[_Entry]:
        nonlocal failures, files
        examined = predictor.examine_files(sources, [look])
        packed = any(archive_kind(source.path) for source in sources)
        for outcomes in track(examined, "Making the report", None if packed else len(sources)):
            files += 1
            failures += any(isinstance(outcome.record, Failure) for outcome in outcomes)
            yield entry(outcomes)

    about = {
        **schema.model_dump(include={"fields", "groups"}),
        "classes": classes,
        "cuts": cuts,
        "labelling": False,
        "rules": RULES,
        "global_node": getattr(features, "global_node", False),
    }
    scripts = [f"report/{name}.js" for name in _SCRIPTS]
    pieces = render(
        "docgraph.review",
        "report.html",
        ["report/report.css", *["report/cuts.css"] * bool(cuts)],
        scripts,
        about=about,
        entries=entries(),
    )
    with replacing(out) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(pieces)
    return failures, files


def _pages_with_values(record: Record) -> Iterator[int]:
    if not isinstance(record, Extraction):
        return
    cells = (row.cells.values() for rows in record.rows.values() for row in rows)
    for value in filter(None, chain(*record.fields.values(), *cells)):
        yield from (place.page - 1 for place in (value, *(value.continued or ())))


def folder_class(path: Path, roots: set[Path], classes: Sequence[str]) -> str | None:
    """The class that a file's folder names. Folders above the paths given say nothing."""
    root = next((parent for parent in path.parents if parent in roots), path.parent)
    by_name = {fold(name): name for name in classes}
    names = (*path.parent.relative_to(root).parts, root.absolute().name)
    return next((by_name[fold(name)] for name in names if fold(name) in by_name), None)
