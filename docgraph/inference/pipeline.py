"""A classifier and extractors as one: split a file, sort its documents, and extract by class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from threading import Event
from typing import ClassVar

from docgraph.document import Page
from docgraph.errors import DocumentError, FileChangedError
from docgraph.features.pages.fillers import is_separator
from docgraph.fields.schema import Schema
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.given_cuts import GivenCuts, GivenDocument
from docgraph.inference.model import Model, Reading
from docgraph.inference.part_records import in_range, joined, labelled, moved
from docgraph.inference.shared_reading import leaves_for, shared_reader
from docgraph.reading.excerpts import excerpt
from docgraph.reading.looks import Look
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.records import Classification, Extraction, Record


@dataclass(frozen=True)
class Pipeline:
    task: ClassVar[str] = "pipeline"

    classifier: Classifier
    # By class. Several may share one.
    extractors: Mapping[str, Extractor] = field(default_factory=dict)
    split: bool = True
    given_cuts: GivenCuts = field(default_factory=GivenCuts)
    # Names all of the above.
    digest: str = ""

    @property
    def reader(self) -> Reader:
        readers = [extractor.reader for extractor in self.extractors.values()]
        return shared_reader(self.classifier.reader, readers)

    @property
    def looks(self) -> list[Look]:
        return list(dict.fromkeys(look for model in self._models for look in model.looks))

    @property
    def schemas(self) -> dict[str, Schema]:
        return {label: extractor.schema for label, extractor in self.extractors.items()}

    @property
    def back_end(self) -> str:
        return " ".join(model.back_end for model in self._models)

    @property
    def _models(self) -> list[Model]:
        return [self.classifier, *self.extractors.values()]

    def records(self, reading: Reading, pool: ReadingPool, stop: Event | None) -> list[Record]:
        """One for each document in a file that `pool` has read. Together they have every page."""
        with self.classifier.turn(pool.spare_cores()):
            classified = self._classified(reading)
        records: list[Record] = list(classified)
        places: dict[Extractor, list[int]] = {}
        for place, record in enumerate(classified):
            if extractor := self.extractors.get(record.label):
                places.setdefault(extractor, []).append(place)
        for extractor, own in places.items():
            extracted = _extracted(extractor, reading, [classified[at] for at in own], pool, stop)
            for place, extraction in zip(own, extracted, strict=True):
                records[place] = joined(classified[place], extraction)
        return records

    def _classified(self, reading: Reading) -> list[Classification]:
        if given := self.given_cuts.of(reading):
            return [self._as_given(reading, document) for document in given]
        if not self.split:
            return [in_range(self.classifier.predict(reading), 1, len(reading.document.pages))]
        return [
            in_range(part.record, part.first, part.last, part.confidence)
            for part in self.classifier.parts(reading)
        ]

    def _as_given(self, reading: Reading, given: GivenDocument) -> Classification:
        first, last = given.page_range
        document = excerpt([(reading.document, index) for index in range(first - 1, last)])
        record = moved(self.classifier.predict(replace(reading, document=document)), first - 1)
        return in_range(labelled(record, given.label) if given.label else record, first, last, 1.0)


def _extracted(
    extractor: Extractor,
    reading: Reading,
    classified: list[Classification],
    pool: ReadingPool,
    stop: Event | None,
) -> list[Extraction | DocumentError]:
    """What each would get as a file of its own, with its pages counted as this file's."""
    spans = [_own_pages(reading.document.pages, record) for record in classified]
    try:
        # For all at once, since each reading of a file takes its digest.
        leaves = leaves_for(extractor, reading, list(chain(*spans)), pool, stop)
    except DocumentError as error:
        if len(spans) == 1 or isinstance(error, FileChangedError):
            return [error] * len(spans)
        # By halves, so that a page that cannot be read costs only its own document.
        halves = classified[: len(spans) // 2], classified[len(spans) // 2 :]
        return [
            each for some in halves for each in _extracted(extractor, reading, some, pool, stop)
        ]

    def extract(span: range) -> Extraction | DocumentError:
        document = excerpt([leaves[index] for index in span])
        try:
            with extractor.turn(pool.spare_cores()):
                return moved(extractor.predict(replace(reading, document=document)), span.start)
        except DocumentError as error:
            return error

    return list(map(extract, spans))


def _own_pages(pages: Sequence[Page], record: Classification) -> range:
    """Their indices, without the separator sheets and empty pages that a stack has around it."""
    assert record.page_range is not None
    every = range(record.page_range[0] - 1, record.page_range[1])
    own = [i for i in every if (pages[i].lines or pages[i].doubt) and not is_separator(pages[i])]
    return range(own[0], own[-1] + 1) if own else every
