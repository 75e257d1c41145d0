"""The `data` settings of each task, and reading what they name. `check` and `fit` share it."""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakSet

from docgraph.datasets.classification import load_classification
from docgraph.datasets.examples import Example, Splits, listing
from docgraph.datasets.extraction import load_extraction
from docgraph.datasets.splitting import SplitSettings, Trained
from docgraph.datasets.tables.grid import FILE_COLUMNS, column_key
from docgraph.datasets.tables.table_set import RowSettings
from docgraph.datasets.training_names import respelled
from docgraph.document import Document, Page
from docgraph.errors import ConfigError, DocumentError
from docgraph.fields.alignment.labels import align
from docgraph.fields.infer import infer_schema
from docgraph.fields.rules.learn import RuleSettings, with_rules
from docgraph.fields.schema import Field, FieldSetting, Labels, Schema
from docgraph.fields.tokens import Tokens
from docgraph.progress import track
from docgraph.reading.files import Source
from docgraph.reading.layout.tesseract_blocks import TesseractBlocks
from docgraph.reading.ocr.base import WHOLLY_OTHER_SCRIPT
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.options import Limits, ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.records import Failure
from docgraph.storage.shelf import Kept, Mapped, Shelf, spread

log = logging.getLogger(__name__)

SPLITS = ("train", "val", "test")
# Each word is an object, with a box.
_BYTES_A_CHARACTER = 50
CLASSIFICATION_READER = Reader(Tesseract(enlarge_to=1250, halve=True), TesseractBlocks())
_FOREIGN = (
    "A page is handwritten, or in letters that OCR cannot read (%d). If it is printed, set "
    "data.reader.language to its own:%s"
)

Result = TypeVar("Result")


class Read(NamedTuple, Generic[Result]):
    """An example's place in its split, the example, and what reading it gave."""

    position: int
    example: Example
    result: Kept[Result]


class DataSet(ABC):
    # The most tokens in a batch.
    batch_budget: float = math.inf

    def __init__(
        self,
        root: str | None = None,
        reader: Reader = Reader(),
        val_share: float = 0.15,
        test_share: float = 0.15,
        split_seed: int = 0,
        train_size: int | None = None,
        batch_size: int = 8,
        epoch_steps: int = 40,
        workers: int | None = None,
        limits: Limits = Limits(),
    ) -> None:
        """Labelled documents.

        Args:
            root: The folder of documents and labels.
            reader: How files are read. The model keeps these settings.
            val_share: Share of the training documents to validate on, if there is no val folder.
            test_share: Share of the documents to test on, if there is no train folder.
            split_seed: Seeds those splits.
            train_size: Use only this many training documents, validation included.
            batch_size: The most documents in a batch.
            epoch_steps: The fewest steps in an epoch. A small data set is repeated to fill them.
            workers: Reading processes. By default one a core.
            limits: The largest files to accept.
        """
        super().__init__()
        if root is None:
            raise ConfigError("Say where the documents are, with --data.root DIR.")
        if batch_size < 1 or epoch_steps < 1:
            raise ConfigError("data.batch_size and data.epoch_steps must be at least 1.")
        self.root, self.reader = Path(root), reader
        self.split = SplitSettings(val_share, test_share, split_seed, train_size)
        self.batch_size, self.epoch_steps = batch_size, epoch_steps
        self.options = ReadOptions(limits=limits, workers=workers)
        self._shelves = WeakSet[Shelf[Any]]()
        self._results = self.shelf(self.weigh)
        # By split, and by place in the split: the files that could not be read.
        self.failures: dict[str, dict[int, Failure]] = {"train": {}, "val": {}, "test": {}}

    @abstractmethod
    def load_examples(self, split: SplitSettings | Trained, missing: list[str] | None) -> Splits:
        """Read the labels. Those without a file are an error, unless `missing` collects them."""

    def find_examples(self, missing: list[str] | None = None) -> Splits:
        return self.load_examples(self.split, missing)

    @cached_property
    def splits(self) -> Splits:
        return announced(self.find_examples())

    def read(self, split: str, chosen: slice = slice(None)) -> list[Read[Any]]:
        """Read a split's files, and note those that fail."""
        examples = list(enumerate(getattr(self.splits, split)))[chosen]
        return self.read_examples(examples, f"Reading {split}", self.failures[split])

    def read_examples(
        self, examples: Sequence[tuple[int, Example]], title: str, failures: dict[int, Failure]
    ) -> list[Read[Any]]:
        done, foreign = [], []
        with ReadingPool(self.reader, self.options) as pool:
            results = self.read_with(pool, (example.source for _, example in examples))
            shown = track(results, title, len(examples))
            for (position, example), (source, result) in zip(examples, shown, strict=True):
                if isinstance(result, DocumentError):
                    failures[position] = Failure(file=source.name, error=str(result))
                else:
                    done.append(Read(position, example, self._results.put(result)))
                    if any(each.doubt == WHOLLY_OTHER_SCRIPT for each in self.pages_of(result)):
                        foreign.append(source.name)
        if foreign:
            log.warning(_FOREIGN, len(foreign), listing(foreign))
        return done

    def read_with(
        self, pool: ReadingPool, sources: Iterable[Source]
    ) -> Iterator[tuple[Source, Any]]:
        """Each source with its error, or with what is to be kept of it: here its Document."""
        return pool.read(sources)

    @staticmethod
    def pages_of(result: Any) -> Sequence[Page]:
        return result.pages

    @staticmethod
    def weigh(result: Any) -> int:
        return _BYTES_A_CHARACTER * sum(len(segment.text) for segment in result.segments)

    def shelf(self, weigh: Callable[[Any], int] = lambda value: 0, **options: Any) -> Shelf[Any]:
        """A place for something of each document, until `close`."""
        self._shelves.add(shelf := Shelf(weigh, **options))
        return shelf

    def close(self) -> None:
        for shelf in self._shelves:
            shelf.close()

    def left_out(self, *splits: str) -> list[str]:
        failures = (failure for split in splits for failure in self.failures[split].values())
        return [f"{failure.file}: {failure.error}" for failure in failures]


class ExtractionSet(DataSet):
    def __init__(
        self,
        fields: dict[str, FieldSetting] | None = None,
        rows: dict[str, list[str]] | None = None,
        rules: RuleSettings = RuleSettings(),
        words: str | None = None,
        supplied_words: bool = True,
        calibrate_on_ocr: bool = True,
        batch_tokens: int = 8192,
        held_out: int = 250,
        group_by: str | None = None,
        relaid_tables: int = 6,
        relaid_forms: int = 6,
        **kwargs: Any,
    ) -> None:
        """Documents with a table of their values.

        Args:
            fields: By field: its type, whether it repeats, and so on. The rest is inferred.
                A cell of a group of rows is named like `lines.amount`.
            rows: For a flat export, with a line a row: by group, the columns that are its cells.
            rules: Sums and checksums to add to those that are learned, or to drop.
            words: A folder of your own OCR files, to use in place of running OCR.
            supplied_words: Use the text that comes with a published data set, if any does.
            calibrate_on_ocr: Where validation documents come with words, read them by OCR too,
                so that confidence also holds for files that come without.
            batch_tokens: The most tokens in a batch. A longer document trains in parts.
            held_out: The documents to calibrate on. Where fewer validate, training documents are
                added by cross-validation, which trains up to three more networks.
            group_by: A column, such as the vendor, whose values are held out whole. By default
                documents are split one by one, and the folds hold out whole layouts.
            relaid_tables: Where there are rows, each batch also gets so many of its own tables,
                laid out anew by chance. They teach what holds on other layouts.
            relaid_forms: Likewise, so many documents' captions with their values.
        """
        super().__init__(**kwargs)
        if batch_tokens < 64:
            raise ConfigError("data.batch_tokens must be at least 64.")
        self.field_settings, self.rule_settings = fields or {}, rules
        repeating = [name for name, setting in self.field_settings.items() if setting.repeats]
        self.row_settings = RowSettings(_checked_groups(rows or {}), repeating=repeating)
        self.words = None if words is None else Path(words)
        self.supplied_words, self.batch_budget = supplied_words, batch_tokens
        self.calibrate_on_ocr, self.held_out = calibrate_on_ocr, held_out
        self.relaid_tables, self.relaid_forms = max(relaid_tables, 0), max(relaid_forms, 0)
        self.group_by = group_by
        self._tokens = self.shelf(lambda tokens: _BYTES_A_CHARACTER * len(tokens.text))

    def load_examples(self, split: SplitSettings | Trained, missing: list[str] | None) -> Splits:
        return load_extraction(
            self.root,
            split,
            self.words,
            self.supplied_words,
            missing=missing,
            rows=self.row_settings,
            group_by=self.group_by,
        )

    def tokens_of(self, document: Document) -> Kept[Tokens]:
        return self._tokens.put(Tokens(document))

    def spell_as(self, schema: Schema) -> None:
        """Give the labels and the settings a model's spelling of the names that it has."""
        names = {column_key(field.name): field.name for field in schema.fields}
        for group in schema.groups:
            names[column_key(group.name)] = group.name
            names |= {f"{column_key(group.name)}.{column_key(c.name)}": c.name for c in group.cells}
        parts = {
            split: [respelled(each, names) for each in getattr(self.splits, split)]
            for split in SPLITS
        }
        self.splits = replace(self.splits, **parts)  # type: ignore[arg-type]
        whole = {column_key(name): name for name in schema.named_fields}
        self.field_settings = {
            whole.get(column_key(name), name): each for name, each in self.field_settings.items()
        }

    def schema_of(
        self,
        train: Sequence[Read[Any]],
        tokens: Sequence[Kept[Tokens]],
        kept: Mapping[str, FieldSetting] | None = None,
    ) -> Schema:
        """`kept` are the settings of an earlier model's fields, which the labels need not have."""
        labels = [each.example.values for each in train]
        rows = [each.example.rows for each in train]
        documents, kept = Mapped(Kept.get, tokens), kept or {}
        if self.group_by and column_key(self.group_by) not in map(column_key, kept):
            labels = _without_unprinted(self.group_by, labels, documents)
        absent = kept.keys() - set().union(*(each.example.names for each in train))
        settings = {n: s for n, s in {**self.field_settings, **kept}.items() if n not in absent}
        schema = infer_schema(labels, documents, settings, rows)
        return with_rules(schema, labels, rows, self.rule_settings)


class ClassificationSet(DataSet):
    def __init__(
        self,
        reader: Reader = CLASSIFICATION_READER,
        batch_size: int = 32,
        epoch_steps: int = 10,
        **kwargs: Any,
    ) -> None:
        """Documents sorted into one folder a class, or listed in a table with their labels.

        Args:
            reader: How files are read. The model keeps these settings.
            batch_size: The most documents in a batch.
            epoch_steps: The fewest steps in an epoch. A small data set is repeated to fill them.
        """
        super().__init__(reader=reader, batch_size=batch_size, epoch_steps=epoch_steps, **kwargs)
        if reader.layout is None:
            raise ConfigError(
                "Classification needs regions: name a detector in data.reader.layout."
            )

    def load_examples(self, split: SplitSettings | Trained, missing: list[str] | None) -> Splits:
        return load_classification(self.root, split, missing=missing)


def _without_unprinted(column: str, labels: list[Labels], tokens: Sequence[Tokens]) -> list[Labels]:
    """A column to group by is a field too, unless it is only a note, such as a layout's name."""
    cells = [
        (name, value, place)
        for place, own in enumerate(labels)
        for name, values in own.items()
        for value in values
        if column_key(name) == column_key(column)
    ]
    found = [bool(align(Field(name=n), value, tokens[at])) for n, value, at in spread(cells)]
    if not cells or 2 * sum(found) >= len(found):
        return labels
    log.info("The column %s only groups the documents, since they seldom print it.", column)
    return [{name: own[name] for name in own if name != cells[0][0]} for own in labels]


def _checked_groups(groups: dict[str, list[str]]) -> dict[str, list[str]]:
    for name, cells in groups.items():
        keys = set(map(column_key, cells))
        if not name.strip() or not cells or len(keys) < len(cells) or FILE_COLUMNS[0] in keys:
            raise ConfigError(
                f"data.rows has {name}: {cells}. Name each of the group's columns once, without "
                "`file`, like {lines: [description, amount]}."
            )
    return groups


def announced(splits: Splits) -> Splits:
    for note in splits.notes:
        log.warning(note)
    if unlabelled := [str(path) for path in splits.unlabelled]:
        log.warning("Left out, as they have no label (%d):%s", len(unlabelled), listing(unlabelled))
    return splits
