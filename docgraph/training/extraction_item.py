"""A labelled document as an extractor trains on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Self

from docgraph.features.lines import LineFeatures
from docgraph.fields.places import places_of
from docgraph.fields.schema import Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraph
from docgraph.storage.shelf import Kept, held
from docgraph.training.batches import Item
from docgraph.training.relaying.layout import relaid
from docgraph.training.relaying.material import Material
from docgraph.training.row_targets import GroupTargets, RowKey, RowTargets
from docgraph.training.targets import Targets


@dataclass(frozen=True)
class ExtractionItem(Item):
    kept_tokens: Kept[Tokens]
    targets: Targets
    # None if the schema has no groups.
    kept_rows: Kept[RowTargets] | None = None
    # Of a training document: by the number of their group, the tables that can be laid out anew.
    tables: Kept[dict[int, Material]] | None = None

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

    def relaid(self, schema: Schema, features: LineFeatures, chance: Random) -> Self:
        """One of its tables, laid out anew, as a document whose fields are unknown."""
        assert self.tables is not None
        number, material = chance.choice(list(self.tables.get().items()))
        tokens, targets = relaid(schema.groups[number], material, chance)
        groups = tuple(targets if at == number else None for at in range(len(schema.groups)))
        return replace(
            self,
            kept_graph=held(LineGraph.of(features.arrays(tokens.document, tokens))),
            size=len(tokens),
            kept_tokens=held(tokens),
            targets=Targets((False,) * len(schema.fields), (), {}),
            kept_rows=held(RowTargets(groups, places_of(tokens))),
        )
