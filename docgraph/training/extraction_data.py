"""The data module for extraction: documents and a table of values, as line graphs with targets."""

import logging
import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from docgraph.datasets.examples import Splits
from docgraph.datasets.extraction import load_extraction
from docgraph.datasets.splitting import SplitSettings, Trained
from docgraph.errors import ConfigError, DataError
from docgraph.fields.infer import infer_schema
from docgraph.fields.schema import FieldSetting, Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.training.batches import Item
from docgraph.training.data import DocumentData, Read
from docgraph.training.run_folder import content_name
from docgraph.training.targets import Targets, find_targets

log = logging.getLogger(__name__)

_MOST_FOLDS = 3


@dataclass(frozen=True)
class ExtractionItem(Item):
    tokens: Tokens
    targets: Targets


class ExtractionData(DocumentData[ExtractionItem]):
    def __init__(
        self,
        fields: dict[str, FieldSetting] | None = None,
        words: str | None = None,
        supplied_words: bool = True,
        calibrate_on_ocr: bool = True,
        batch_tokens: int = 8192,
        held_out: int = 250,
        **kwargs: Any,
    ) -> None:
        """Documents with a table of their values.

        Args:
            fields: By field: its type, whether it repeats, and so on. The rest is inferred.
            words: A folder of your own OCR files, to use in place of running OCR.
            supplied_words: Use the text that comes with a published data set, if any does.
            calibrate_on_ocr: Where validation documents come with words, read them by OCR too,
                so that confidence also holds for files that come without.
            batch_tokens: The most tokens in a batch. A longer document trains in parts.
            held_out: The documents to calibrate on. Where fewer validate, training documents are
                added by cross-validation, which trains up to three more networks.
        """
        super().__init__(**kwargs)
        if batch_tokens < 64:
            raise ConfigError("data.batch_tokens must be at least 64.")
        self.field_settings = fields or {}
        self.words = None if words is None else Path(words)
        self.supplied_words, self.batch_budget = supplied_words, batch_tokens
        self.calibrate_on_ocr, self.held_out = calibrate_on_ocr, held_out
        # The training documents before long ones are cut, and second readings of those in a fold.
        self.whole: list[ExtractionItem] = []
        self.whole_by_ocr: list[ExtractionItem] = []

    def load_examples(self, split: SplitSettings | Trained, missing: list[str] | None) -> Splits:
        return load_extraction(self.root, split, self.words, self.supplied_words, missing=missing)

    def load_training(self, builder: LineGraphBuilder) -> Schema:
        """Build the graphs to train and validate on; return the fields that the labels describe."""
        self.builder = builder
        train, val = self.read_some("train"), self.read_some("val")
        tokens = {position: Tokens(reading.document) for position, _, reading in train}
        labels = [example.values for _, example, _ in train]
        schema = infer_schema(labels, list(tokens.values()), self.field_settings)
        self.build("train", train, lambda read: _item(read, tokens[read[0]], builder, schema))
        self._report(schema)
        self.whole = self.items["train"]
        self.items["train"] = [part for item in self.whole for part in self.parts(item)]
        self.load("val", builder, schema, val)

        def by_ocr(split: str) -> list[ExtractionItem]:
            reads = self._read_by_ocr(split)
            items = (_item(read, Tokens(read[2].document), builder, schema) for read in reads)
            return [replace(item, scored=False) for item in items]

        self.items["val"] += by_ocr("val")
        self.whole_by_ocr = by_ocr("train")
        return schema

    @cached_property
    def folds(self) -> list[list[int]]:
        """Places in the training split. Copies of a file have one digest, and so share a fold."""
        train = self.splits.train
        wanted = min(self.held_out - len(self.splits.val), len(train))
        if wanted < 1 or len(train) < _MOST_FOLDS:
            return []
        digests = [content_name(each.source.path) or "" for each in train]
        chosen = sorted(set(digests))[:wanted]
        count = math.ceil(_MOST_FOLDS * wanted / len(train))
        folds = [set(chosen[number::count]) for number in range(count)]
        return [
            [place for place, each in enumerate(digests) if each in fold] for fold in folds if fold
        ]

    def second_readings(self, chosen: slice = slice(None)) -> list[Read]:
        return self._read_by_ocr("val", chosen) + self._read_by_ocr("train", chosen)

    def _read_by_ocr(self, split: str, chosen: slice = slice(None)) -> list[Read]:
        in_folds = set().union(*self.folds)
        examples = [
            (position, replace(each, source=replace(each.source, words=None)))
            for position, each in list(enumerate(getattr(self.splits, split)))[chosen]
            if each.source.words
            and self.calibrate_on_ocr
            and (split == "val" or position in in_folds)
        ]
        return self.read_examples(examples, f"Reading {split} by OCR", {}) if examples else []

    def load(
        self, split: str, builder: LineGraphBuilder, schema: Schema, read: list[Read] | None = None
    ) -> None:
        self.builder = builder
        self.build(
            split,
            read or self.read_some(split),
            lambda each: _item(each, Tokens(each[2].document), builder, schema),
        )

    def parts(self, item: ExtractionItem) -> list[ExtractionItem]:
        """Cut a document that is over the budget into even parts, never inside a value."""
        if item.size <= self.batch_budget:
            return [item]
        count = math.ceil(item.size / self.batch_budget)
        inside = np.zeros(item.size + 1, bool)
        for *_, start, stop in item.targets.occurrences:
            inside[start + 1 : stop] = True
        free = np.flatnonzero(~inside)
        cuts = np.unique(free[np.searchsorted(free, np.linspace(0, item.size, count + 1))])
        return [
            replace(
                item,
                graph=item.graph.part(start, stop),
                targets=item.targets.part(start, stop),
                size=stop - start,
            )
            for start, stop in pairwise(cuts.tolist())
        ]

    def _report(self, schema: Schema) -> None:
        labelled, found, used = Counter[str](), Counter[str](), Counter[str]()
        for item in self.items["train"]:
            for name, values in item.example.values.items():
                labelled[name] += len(values)
                found[name] += len(values) - len(item.targets.missed.get(name, ()))
                used[name] += 0 if name in item.targets.missed else len(values)
        width = max(len(field.name) for field in schema.fields)
        lines = [f"Fields, from {len(self.items['train'])} training documents:"]
        for field in schema.fields:
            kind = f"{field.type}, repeats" if field.repeats else field.type
            hits, total = found[field.name], labelled[field.name]
            share = f"{hits} of {total} values found ({hits / total:.0%})" if total else "no values"
            if unused := hits - used[field.name]:
                share += f"; {unused} of them unused, being beside one that was not found"
            lines.append(f"  {field.name:{width}}  {kind:17}  {share}")
        log.info("\n".join(lines))
        if not used.total():
            raise DataError(
                f"No document in {self.root} has a field whose values were all found in its text. "
                "Run `docgraph check` with the same options to see what was read."
            )


def _item(read: Read, tokens: Tokens, builder: LineGraphBuilder, schema: Schema) -> ExtractionItem:
    position, example, reading = read
    targets = find_targets(schema, example.values, tokens)
    graph = builder.build(reading, tokens)
    return ExtractionItem(position, example, reading, graph, len(tokens), tokens, targets)
