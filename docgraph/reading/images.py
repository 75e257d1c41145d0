"""A document's pages as pictures, for image encoders and the report."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from PIL import Image

from docgraph.document import Document, Page
from docgraph.errors import FileChangedError
from docgraph.reading.faults import file_errors
from docgraph.reading.files import Source, kind_of
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.pages import open_pages, upright_image
from docgraph.reading.pictures import scaled
from docgraph.reading.witness import Witness
from docgraph.reading.worker import Worker

_PAGES_A_JOB = 8

# They live as long as this process. A forked copy of it starts its own.
_idle_workers: list[Worker] = []
os.register_at_fork(after_in_child=_idle_workers.clear)


def page_images(
    source: Source,
    document: Document,
    options: ReadOptions = DEFAULT_OPTIONS,
    longest_side: int = 1600,
    pages: Iterable[int] | None = None,
) -> Iterator[Image.Image]:
    """RGB pages, upright as the document's boxes are. `pages` are indices into document.pages.

    Raises DocumentError for a page that cannot be drawn, or if the file has since changed.
    """
    indices = range(len(document.pages)) if pages is None else pages
    if document.pages[0].origin == "plain text":
        for page in (document.pages[index] for index in indices):
            scale = min(longest_side / max(page.width, page.height), 1.0)
            yield Image.new("RGB", scaled((page.width, page.height), scale), "white")
        return
    wanted = ((index, replace(document.pages[index], lines=(), regions=())) for index in indices)
    with file_errors(source.path):
        witness = Witness(source.path)
        if witness.digest != document.digest:
            raise FileChangedError
        for image in _drawn(source.path, wanted, options, longest_side):
            if witness.touched():
                raise FileChangedError
            yield image


def _drawn(
    path: Path, wanted: Iterator[tuple[int, Page]], options: ReadOptions, longest_side: int
) -> Iterator[Image.Image]:
    if kind_of(path) != "pdf":
        yield from _render(path, wanted, options, longest_side)
        return
    # Reading a text layer draws nothing, so this may be where a PDF first hangs or crashes.
    while batch := list(itertools.islice(wanted, _PAGES_A_JOB)):
        job = path.absolute(), batch, options, longest_side
        with _borrowed_worker() as worker:
            images = list(worker.run(_render, *job, seconds=options.limits.seconds_per_page))
        yield from images


def _render(
    path: Path, pages: Iterable[tuple[int, Page]], options: ReadOptions, longest_side: int
) -> Iterator[Image.Image]:
    with file_errors(path), closing(open_pages(path, options)) as file:
        for index, page in pages:
            yield upright_image(file, index, page, longest_side)


@contextmanager
def _borrowed_worker() -> Iterator[Worker]:
    try:
        worker = _idle_workers.pop()
    except IndexError:
        worker = Worker()
    try:
        yield worker
    finally:
        _idle_workers.append(worker)
