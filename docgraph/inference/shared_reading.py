"""One reading of a file for several models, whose readers may differ."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

from docgraph.document import Page
from docgraph.errors import DocumentError, FileChangedError
from docgraph.inference.model import Model, Reading
from docgraph.reading.excerpts import Leaf
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader


def shared_reader(sorting: Reader, extracting: Sequence[Reader]) -> Reader:
    """An extractor's text, with the classifier's regions.

    A value hangs on each letter, and a class hardly does, so it is the classifier that makes do.
    But it keeps its own reader if that knows a language, or a text layer, that theirs do not.
    """

    def serves(reader: Reader) -> bool:
        known = {"en", *reader.language.split("+")}  # Any engine copes with English.
        return known.issuperset(sorting.language.split("+")) and (
            reader.text_layer or not sorting.text_layer
        )

    fitting = [replace(reader, layout=sorting.layout) for reader in extracting if serves(reader)]
    return max(fitting, key=fitting.count, default=sorting)


def leaves_for(
    model: Model, reading: Reading, indices: Sequence[int], pool: ReadingPool, stop: Event | None
) -> dict[int, Leaf]:
    """These pages as `model` would get them. Those that it would read otherwise are read again."""
    document = reading.document
    leaves = {index: (document, index) for index in indices}
    others = [i for i in indices if not _read_alike(pool.reader, model.reader, document.pages[i])]
    if others:
        source = replace(reading.source, pages=tuple(others))
        [(_, again)] = pool.read([source], model.looks, stop=stop, reader=model.reader)
        if isinstance(again, DocumentError):
            raise again
        if again.digest != document.digest:
            raise FileChangedError
        leaves |= {index: (again, at) for at, index in enumerate(others)}
    return leaves


def _read_alike(reader: Reader, other: Reader, page: Page) -> bool:
    if page.origin in ("words", "plain text"):
        return True
    if page.without_ocr:
        other = replace(other, ocr=reader.ocr, language=reader.language)
    # A layout changes no page's text.
    return replace(other, layout=reader.layout) == reader
