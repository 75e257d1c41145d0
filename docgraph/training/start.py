"""The trained model that an extraction fit starts from: the base, or one of the user's."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from docgraph.datasets.examples import Example
from docgraph.datasets.tables.grid import column_key
from docgraph.errors import ConfigError
from docgraph.fields.merging import Merging
from docgraph.fields.schema import FieldSetting, Schema
from docgraph.graphs.line_graph import LineGraph
from docgraph.inference.builtin import BASE, INVOICES
from docgraph.nn.base_model import load_base
from docgraph.nn.models import TorchExtractor
from docgraph.nn.stored import load_torch_model
from docgraph.nn.transfer import take_weights
from docgraph.training.column_matching import by_labels, by_name, column_names
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.learned import Learned

log = logging.getLogger(__name__)

# So many documents, or their first parts, show which heads suit the labels.
_SAMPLE, _SAMPLE_TOKENS = 24, 30_000
# Fewer new documents do not change what a model has learned of its fields' notation and rules.
_OUTWEIGHING = 50
# Nor do they for a field that fewer of them have a value of.
_LEAST_FILLED = 10


@dataclass(frozen=True)
class Start:
    model: TorchExtractor
    # Whether the fit goes on with the model's own fields, or only borrows its weights.
    goes_on: bool = False

    @classmethod
    def named(cls, name: str, names: Collection[str], trust_code: bool) -> Self:
        """`names` are the labels' fields and groups."""
        if name == BASE:
            return cls(load_base())
        model = load_torch_model(Path(name), trust_code)
        if not isinstance(model, TorchExtractor):
            raise ConfigError(f"init_from names a classifier, {name}, and this fit extracts.")
        own = {each[0] for each in column_names(model.schema)}
        if not own.isdisjoint(map(column_key, names)):
            return cls(model, goes_on=True)
        log.info("%s has none of the labels' fields, so only its weights are taken.", name)
        return cls(load_base() if name == INVOICES else model)

    @cached_property
    def learned(self) -> Learned:
        return Learned(self.model.learned if self.goes_on else None)

    def merging(self, examples: Sequence[Example], given: Mapping[str, FieldSetting]) -> Merging:
        """For a fit that goes on. `examples` are those that the schema is learned from."""
        new = [each for each in examples if not self.learned.knows(each)]
        if len(new) < max(self.model.judge.tried_on or 0, _OUTWEIGHING):
            return Merging(self.model.schema, given)
        filled = Counter(name for each in new for name in _filled(each))
        shown = {name for name, count in filled.items() if count >= _LEAST_FILLED}
        return Merging(self.model.schema, given, shown)

    def kept_columns(self, schema: Schema) -> dict[int, int]:
        return by_name(schema, self.model.schema) if self.goes_on else {}

    def adds_to(self, schema: Schema) -> bool:
        return len(self.kept_columns(schema)) < len(column_names(schema))

    def has_the_parts_of(self, model: TorchExtractor) -> bool:
        def parts(each: TorchExtractor) -> tuple[object, ...]:
            own = each.network.settings
            return own.geometry, own.same_word, own.graph_layers, each.builder.encoders.keys()

        return parts(self.model) == parts(model)

    def give_weights(self, model: TorchExtractor, items: Sequence[ExtractionItem]) -> None:
        columns = self.kept_columns(model.schema)
        if self.adds_to(model.schema):
            samples = [(item, self._graph(item)) for item in _sample(items)]
            columns = by_labels(model.schema, self.model.network, samples) | columns
        take_weights(model.network, self.model.network, columns)

    def _graph(self, item: ExtractionItem) -> LineGraph:
        graph = item.graph
        return graph if self.model.builder.encoders else replace(graph, text_states=(), pieces=())


def _filled(example: Example) -> set[str]:
    rows = ((group, row) for group, each in example.rows.items() for row in each)
    cells = {f"{group}.{name}" for group, row in rows for name in row if row[name]}
    return cells | {name for name, values in example.values.items() if values}


def _sample(items: Sequence[ExtractionItem]) -> list[ExtractionItem]:
    """Those with the most kinds of label first, so that a new field is among them."""
    ranked = sorted(items, key=lambda item: -len({each[0] for each in item.targets.occurrences}))
    best = ranked[: max(len(ranked) // 2, _SAMPLE)]
    chosen, tokens = [], 0
    for item in best[:: max(len(best) // _SAMPLE, 1)][:_SAMPLE]:
        if tokens < _SAMPLE_TOKENS:
            chosen.append(item)
            tokens += item.size
    return chosen
