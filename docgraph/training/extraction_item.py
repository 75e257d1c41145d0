"""A labelled document as an extractor trains on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docgraph.fields.schema import Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.storage.shelf import Kept
from docgraph.training.batches import Item
from docgraph.training.relaying.material import Material
from docgraph.training.row_targets import GroupTargets, RowKey, RowTargets
from docgraph.training.targets import Targets


@dataclass(frozen=True)
class ExtractionItem(Item):
    kept_tokens: Kept[Tokens]
    targets: Targets
    layout_marks: np.ndarray
    # None if the schema has no groups.
    kept_rows: Kept[RowTargets] | None = None
    # Of a training document: by the number of their group, the tables that can be laid out anew.
    tables: Kept[dict[int, Material]] | None = None
    # Whether it was laid out anew, and has only its `example` from a real document.
    made_up: bool = False

    @property
    def rows(self) -> RowTargets:
        assert self.kept_rows is not None
        return self.kept_rows.get()

    def labelled_groups(self, schema: Schema) -> list[tuple[Group, GroupTargets]]:
        pairs = zip(schema.groups, self.rows.groups if schema.groups else (), strict=True)
        return [(group, targets) for group, targets in pairs if targets]

    def row_keys(self, schema: Schema) -> dict[str, Sequence[RowKey]]:
        return {group.name: targets.keys for group, targets in self.labelled_groups(schema)}

    @property
    def tokens(self) -> Tokens:
        return self.kept_tokens.get()
