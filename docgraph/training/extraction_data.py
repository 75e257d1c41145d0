"""The data module for extraction: documents and a table of values, as line graphs with targets."""

import logging
import math
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from random import Random

import numpy as np
import torch

from docgraph.datasets.checks.found import FoundRows, FoundValues
from docgraph.datasets.data_set import ExtractionSet, Read
from docgraph.fields.places import places_of
from docgraph.fields.rules.learn import describe_rules
from docgraph.fields.schema import Group, RowLabels, Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.model import Reading
from docgraph.storage.shelf import Kept, Shelf, spread
from docgraph.training.data import DocumentData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.relaying.material import Material, table_material
from docgraph.training.row_habits import with_habits
from docgraph.training.row_targets import RowTargets, group_targets
from docgraph.training.run_folder import content_name
from docgraph.training.targets import find_targets

log = logging.getLogger(__name__)

_MOST_FOLDS = 3


class ExtractionData(ExtractionSet, DocumentData[ExtractionItem]):
    builder: LineGraphBuilder
    schema: Schema
    # The training documents before long ones are cut, and second readings of those in a fold.
    whole: list[ExtractionItem]
    whole_by_ocr: list[ExtractionItem]

    def load_training(self, builder: LineGraphBuilder) -> None:
        self.builder = builder
        if builder.text_encoder and not builder.text_encoder.frozen:
            self.held_out = 0  # Tuning it again for each fold would take hours.
        train, val = self.read_some("train"), self.read_some("val")
        tokens = {each.position: self.tokens_of(each.result.get().document) for each in train}
        self.schema = self.schema_of(train, list(tokens.values()))
        self.builder = replace(builder, columns=bool(self.schema.groups))
        self.build("train", train, lambda read: self._item(read, tokens[read.position]))
        self._report()
        self.schema = self.schema.model_copy(update={"groups": self._learned_groups()})
        self.whole = list(map(self._with_tables, self.items["train"]))
        self.items["train"] = [part for item in self.whole for part in self.parts(item)]
        self.build("val", val, self._item)

        def by_ocr(split: str) -> list[ExtractionItem]:
            return [replace(self._item(read), scored=False) for read in self._read_by_ocr(split)]

        self.items["val"] += by_ocr("val")
        self.whole_by_ocr = by_ocr("train")

    def load_test(self, builder: LineGraphBuilder, schema: Schema) -> None:
        self.builder, self.schema = builder, schema
        self.build("test", self.read_some("test"), self._item)

    def _item(self, read: Read[Reading], tokens: Kept[Tokens] | None = None) -> ExtractionItem:
        reading = read.result.get()
        tokens = tokens or self.tokens_of(reading.document)
        targets = find_targets(self.schema, read.example.values, tokens.get())
        graph = self.graphs.put(self.builder.build(reading, tokens.get()))
        rows = self._row_targets(read.example.rows, tokens.get()) if self.schema.groups else None
        return ExtractionItem(*read, graph, len(tokens.get()), tokens, targets, rows)

    def _row_targets(self, labels: RowLabels, tokens: Tokens) -> Kept[RowTargets]:
        groups = tuple(
            group_targets(group, labels[group.name], tokens) if group.name in labels else None
            for group in self.schema.groups
        )
        return self._rows.put(RowTargets(groups, places_of(tokens)))

    def _learned_groups(self) -> tuple[Group, ...]:
        items = spread(self.items["train"])
        return tuple(
            with_habits(group, ((item.rows.groups[number], item.rows.places) for item in items))
            for number, group in enumerate(self.schema.groups)
        )

    def _with_tables(self, item: ExtractionItem) -> ExtractionItem:
        # A made-up page has no picture, and encoding its text would cost more than the step.
        if not (self.relaid_tables and self.schema.groups) or self.builder.encoders:
            return item
        tables = {
            self.schema.groups.index(group): material
            for group, targets in item.labelled_groups(self.schema)
            if (material := table_material(group, targets, item.tokens))
        }
        return replace(item, tables=self._tables.put(tables)) if tables else item

    def varied(self, items: list[ExtractionItem]) -> list[ExtractionItem]:
        if not (sources := [item for item in items if item.tables]):
            return items
        chance = Random(int(torch.randint(1 << 30, ())))
        chosen = chance.choices(sources, k=self.relaid_tables)
        return items + [item.relaid(self.schema, self.builder, chance) for item in chosen]

    @cached_property
    def _tables(self) -> Shelf[dict[int, Material]]:
        return self.shelf()

    @cached_property
    def _rows(self) -> Shelf[RowTargets]:
        return self.shelf(lambda rows: sum(each.nbytes for each in rows.places))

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

    def second_readings(self, chosen: slice = slice(None)) -> list[Read[Reading]]:
        return self._read_by_ocr("val", chosen) + self._read_by_ocr("train", chosen)

    def _read_by_ocr(self, split: str, chosen: slice = slice(None)) -> list[Read[Reading]]:
        in_folds = set().union(*self.folds)
        examples = [
            (position, replace(each, source=replace(each.source, words=None)))
            for position, each in list(enumerate(getattr(self.splits, split)))[chosen]
            if each.source.words
            and self.calibrate_on_ocr
            and (split == "val" or position in in_folds)
        ]
        return self.read_examples(examples, f"Reading {split} by OCR", {}) if examples else []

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
        whole = item.graph
        return [
            replace(
                item,
                kept_graph=self.graphs.put(whole.part(start, stop)),
                targets=item.targets.part(start, stop),
                kept_rows=item.kept_rows and self._rows.put(item.rows.part(start, stop)),
                size=stop - start,
            )
            for start, stop in pairwise(cuts.tolist())
        ]

    def _report(self) -> None:
        values, rows = FoundValues(), FoundRows()
        for item in self.items["train"]:
            values.add(item.example.values, item.targets.missed)
            for group, targets in item.labelled_groups(self.schema):
                rows.add(group, item.example.rows[group.name], targets.found)
        cells = rows.table(self.schema.groups)
        names = [*(each.name for each in self.schema.fields), *(at[0] for at in cells)]
        width = max(map(len, names), default=0)
        lines = [f"Fields, from {len(self.items['train'])} training documents:"]
        for field in self.schema.fields:
            kind = f"{field.type}, repeats" if field.repeats else field.type
            hits, total = values.found[field.name], values.labelled[field.name]
            share = f"{hits} of {total} values found ({hits / total:.0%})" if total else "no values"
            if unused := hits - values.usable[field.name]:
                share += f"; {unused} of them unused, being beside one that was not found"
            lines.append(f"  {field.name:{width}}  {kind:17}  {share}")
        lines += [f"  {name:{width}}  {kind:17}  {share}" for name, kind, share in cells]
        log.info("\n".join(lines + describe_rules(self.schema.rules)))
        values.require_some(rows)
