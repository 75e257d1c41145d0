"""The made-up documents that go with a batch of real ones."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from random import Random

import torch

from docgraph.features.lines import LineFeatures
from docgraph.fields.places import places_of
from docgraph.fields.schema import Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraph
from docgraph.storage.shelf import Mapped, held, spread
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.relaying.forms import relaid_form
from docgraph.training.relaying.layout import relaid
from docgraph.training.relaying.pairs import (
    LEAST_DOCUMENTS,
    form_of,
    printed_words,
    with_meant_marks,
)
from docgraph.training.relaying.wording import Wording
from docgraph.training.row_targets import GroupTargets, RowTargets
from docgraph.training.targets import Targets

# With so many layouts, the real documents have all the variety that captions can be given.
_ENOUGH_LAYOUTS = 40


@dataclass(frozen=True)
class Relaying:
    """How many tables and forms a batch gets, and what they must be made for."""

    schema: Schema
    features: LineFeatures
    tables: int
    forms: int


class MadeUp:
    """Knows only the documents that it is given, so that a fold's stay unseen."""

    def __init__(
        self, relaying: Relaying, items: Sequence[ExtractionItem], layouts: Sequence[Hashable]
    ) -> None:
        self._relaying, self._schema = relaying, relaying.schema
        sizes = Counter(layouts)
        wanted = relaying.forms and self._schema.fields and len(sizes) < _ENOUGH_LAYOUTS
        # One or two documents do not show which words belong to the blank form.
        usable = [
            at for at, each in enumerate(layouts) if wanted and sizes[each] >= LEAST_DOCUMENTS
        ]
        items, layouts = (
            [items[at] for at in spread(usable)],
            [layouts[at] for at in spread(usable)],
        )
        printed = printed_words(Mapped(lambda item: item.tokens, items), layouts)
        forms = [
            form_of(item.tokens, item.targets, printed[layout])
            for item, layout in zip(items, layouts, strict=True)
        ]
        self._forms = [
            form for form in with_meant_marks(forms, layouts) if any(p.marks for p in form.pairs)
        ]
        self._wording = Wording(self._schema.fields, self._forms)

    def beside(self, batch: list[ExtractionItem]) -> list[ExtractionItem]:
        chance = Random(int(torch.randint(1 << 30, ())))
        sources = [item for item in batch if item.tables]
        made = [
            self._table(chance.choice(sources), chance)
            for _ in range(self._relaying.tables)
            if sources
        ]
        for _ in range(self._relaying.forms if self._forms else 0):
            tokens, targets = relaid_form(chance.choice(self._forms), self._wording, chance)
            made.append(self._item(batch[0], tokens, targets, {}))
        return batch + made

    def _table(self, item: ExtractionItem, chance: Random) -> ExtractionItem:
        assert item.tables is not None
        number, material = chance.choice(list(item.tables.get().items()))
        tokens, table = relaid(self._schema.groups[number], material, chance)
        unknown = Targets((False,) * len(self._schema.fields), (), {})
        return self._item(item, tokens, unknown, {number: table})

    def _item(
        self,
        like: ExtractionItem,
        tokens: Tokens,
        targets: Targets,
        tables: dict[int, GroupTargets],
    ) -> ExtractionItem:
        groups = tuple(map(tables.get, range(len(self._schema.groups))))
        return replace(
            like,
            kept_graph=held(LineGraph.of(self._relaying.features.arrays(tokens.document, tokens))),
            size=len(tokens),
            kept_tokens=held(tokens),
            targets=targets,
            kept_rows=held(RowTargets(groups, places_of(tokens))) if groups else None,
            made_up=True,
        )
