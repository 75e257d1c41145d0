"""The data module for extraction: documents and a table of values, as line graphs with targets."""

import logging
import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import torch

from docgraph.datasets.checks.found import FoundRows, FoundValues
from docgraph.datasets.data_set import ExtractionSet, Read
from docgraph.datasets.examples import Example
from docgraph.fields.places import places_of
from docgraph.fields.rules.learn import describe_rules
from docgraph.fields.schema import Group, RowLabels, Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.layouts import group_by_layout, layout_marks
from docgraph.inference.model import Reading
from docgraph.storage.shelf import Kept, Shelf, spread
from docgraph.training.data import DocumentData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.holding_out import MOST_FOLDS, Fold, chance_folds, with_layouts
from docgraph.training.learned import Learned
from docgraph.training.relaying.made_up import MadeUp, Relaying
from docgraph.training.relaying.material import Material, table_material
from docgraph.training.row_habits import with_habits
from docgraph.training.row_targets import RowTargets, group_targets
from docgraph.training.run_folder import RunFolder, content_name
from docgraph.training.start import Start
from docgraph.training.targets import find_targets

log = logging.getLogger(__name__)

# Of the documents that the start has learned, so many are gone over again, and so many validate.
_REVISED, _REVISED_VAL = 150, 8
# With fewer of them beside each new one, a quirk of its labels becomes a habit.
_REVISED_TO_ONE = 6
# What is left of an epoch's least steps when a fit goes on: with further fields, and without.
_ADDING, _CORRECTING = 0.4, 0.1
# Fewer documents could promise nothing for an added field, so they are not cross-validated.
_LEAST_TRIED = 40
# Fewer never replace a model's confidence, however few it was measured on.
_LEAST_MEASURED = 10


class ExtractionData(ExtractionSet, DocumentData[ExtractionItem]):
    builder: LineGraphBuilder
    schema: Schema
    start: Start | None = None
    # Before long documents are cut, and with any second readings: those to learn in the training
    # split and in the validation split, and those of either that the start has learned.
    whole: list[ExtractionItem]
    whole_val: list[ExtractionItem]
    known: list[ExtractionItem]

    def load_training(self, builder: LineGraphBuilder) -> None:
        self.builder = builder
        if builder.text_encoder and not builder.text_encoder.frozen:
            self.held_out = 0  # Tuning it again for each fold would take hours.
        train, val = self._read_needed("train", _REVISED), self._read_needed("val", _REVISED_VAL)
        self._learn_schema(train, val)
        self.build("val", val, self._item)
        by_ocr = {
            split: [replace(self._item(read), scored=False) for read in self._read_by_ocr(split)]
            for split in ("val", "train")
        }
        train_items = list(map(self._with_tables, self.items["train"]))
        val_items = list(map(self._with_tables, self.items["val"]))
        self.known = [item for item in train_items + val_items if self._is_known(item.example)]
        self.whole, self.whole_val = (
            [item for item in items if not self._is_known(item.example)]
            for items in (train_items + by_ocr["train"], val_items + by_ocr["val"])
        )
        self._layouts = self._layouts_of(train_items + val_items)
        self.items["train"] = [
            part for item in self.whole or self.known for part in self.parts(item)
        ]
        self.items["val"] += by_ocr["val"]
        self._made_up = self.made_up(self.whole + self.known)

    def _read_needed(self, split: str, most_known: int) -> list[Read[Reading]]:
        examples = list(enumerate(getattr(self.splits, split)))
        known = [place for place, example in examples if self._is_known(example)]
        if len(known) <= most_known:
            return self.read_some(split)
        skipped = set(known) - set(Random(0).sample(known, most_known))
        needed = [pair for pair in examples if pair[0] not in skipped]
        return self.read_examples(needed, f"Reading {split}", self.failures[split])

    def _is_known(self, example: Example) -> bool:
        return self.start is not None and self.start.learned.knows(example)

    def _learn_schema(self, train: list[Read[Reading]], val: list[Read[Reading]]) -> None:
        """And build the training graphs, from which the rows' habits are learned."""
        names = set().union(*(each.example.names for each in train))
        # A field that was only just added may be labelled in none but a validation document.
        sources = train + [each for each in val if not each.example.names <= names]
        tokens = [self.tokens_of(each.result.get().document) for each in sources]
        if not (self.start and self.start.goes_on):
            self.schema = self.schema_of(sources, tokens)
        else:
            merging = self.start.merging([each.example for each in sources], self.field_settings)
            self.schema = merging.merged(self.schema_of(sources, tokens, merging.settings()))
            share = _ADDING if self.start.adds_to(self.schema) else _CORRECTING
            self.epoch_steps = math.ceil(share * self.epoch_steps)
        self.builder = replace(self.builder, columns=bool(self.schema.groups))
        by_place = {read.position: each for read, each in zip(train, tokens, strict=False)}
        self.build("train", train, lambda read: self._item(read, by_place[read.position]))
        self._report()
        self.schema = self.schema.model_copy(update={"groups": self._learned_groups()})

    def spare_learned(self, learned: Learned, run: RunFolder) -> None:
        """Test on no document that the run's model has learned from the one it went on from."""
        test, own = self.splits.test, run.seen
        self.splits.test = [
            each
            for each in test
            if not learned.has_seen(each) or content_name(each.source.path) in own
        ]
        if count := len(test) - len(self.splits.test):
            log.warning("An earlier fit learned from %d of these documents: not scored.", count)

    def load_test(self, builder: LineGraphBuilder, schema: Schema) -> None:
        self.builder, self.schema = builder, schema
        self.build("test", self.read_some("test"), self._item)

    def _item(self, read: Read[Reading], tokens: Kept[Tokens] | None = None) -> ExtractionItem:
        reading = read.result.get()
        tokens = tokens or self.tokens_of(reading.document)
        targets = find_targets(self.schema, read.example.values, tokens.get())
        graph = self.graphs.put(self.builder.build(reading, tokens.get()))
        rows = self._row_targets(read.example.rows, tokens.get()) if self.schema.groups else None
        marks = layout_marks(reading.document)
        return ExtractionItem(*read, graph, len(tokens.get()), tokens, targets, marks, rows)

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

    def _layouts_of(self, items: Sequence[ExtractionItem]) -> dict[Path, Hashable]:
        looks = group_by_layout([item.layout_marks for item in items])
        return {
            item.example.source.path: item.example.group or look
            for item, look in zip(items, looks, strict=True)
        }

    def layout_of(self, item: ExtractionItem) -> Hashable:
        """Or its group, with `group_by`."""
        return self._layouts.get(item.example.source.path)

    def made_up(self, items: Sequence[ExtractionItem]) -> MadeUp:
        forms = 0 if self.builder.encoders else self.relaid_forms
        relaying = Relaying(self.schema, self.builder, self.relaid_tables, forms)
        items = [item for item in items if item.scored]
        return MadeUp(relaying, items, list(map(self.layout_of, items)))

    def varied(self, items: list[ExtractionItem]) -> list[ExtractionItem]:
        if self.whole and self.known:
            chance = Random(int(torch.randint(1 << 30, ())))
            revised = chance.choices(self.known, k=_REVISED_TO_ONE * len(items))
            parts = [chance.choice(self.parts(item)) for item in revised]
            within = np.cumsum([part.size for part in parts]).searchsorted(self.batch_budget)
            items = items + parts[: max(int(within), len(items))]
        return self._made_up.beside(items)

    @cached_property
    def _tables(self) -> Shelf[dict[int, Material]]:
        return self.shelf()

    @cached_property
    def _rows(self) -> Shelf[RowTargets]:
        return self.shelf(lambda rows: sum(each.nbytes for each in rows.places))

    @cached_property
    def _chance_folds(self) -> list[Fold]:
        """Known before anything is read, since their documents are also read by OCR."""
        train = enumerate(self.splits.train)
        digests = {
            at: content_name(e.source.path) or "" for at, e in train if not self._is_known(e)
        }
        return chance_folds(digests, self.held_out - self._unseen(self.splits.val))

    def _unseen(self, examples: Sequence[Example]) -> int:
        return sum(not (self.start and self.start.learned.has_seen(each)) for each in examples)

    @property
    def measures_anew(self) -> bool:
        """Whether confidence is learned from these documents, and not carried over."""
        if not (self.start and self.start.goes_on):
            return True
        tried_on = self.start.model.judge.tried_on
        unseen = self._unseen(self.splits.train + self.splits.val)
        return tried_on is not None and unseen >= max(tried_on, _LEAST_MEASURED)

    def folds(self) -> list[Fold]:
        train, val = ([each for each in own if each.scored] for own in (self.whole, self.whole_val))
        adds = self.start and self.start.adds_to(self.schema) and len(train) >= _LEAST_TRIED
        if not self.held_out or len(train) < MOST_FOLDS or not (self.measures_anew or adds):
            return []
        layouts = {item.position: self.layout_of(item) for item in train}
        return with_layouts(self._chance_folds, layouts, list(map(self.layout_of, val)))

    def second_readings(self, chosen: slice = slice(None)) -> list[Read[Reading]]:
        return self._read_by_ocr("val", chosen) + self._read_by_ocr("train", chosen)

    def _read_by_ocr(self, split: str, chosen: slice = slice(None)) -> list[Read[Reading]]:
        if not (self.calibrate_on_ocr and self.measures_anew):
            return []
        in_folds = set().union(*(fold.places for fold in self._chance_folds))
        examples = [
            (position, replace(each, source=replace(each.source, words=None)))
            for position, each in list(enumerate(getattr(self.splits, split)))[chosen]
            if each.source.words
            and not self._is_known(each)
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
