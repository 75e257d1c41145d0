"""Keeping what a model knew of the fields and rows that a document has no labels for."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

import torch
from torch import Tensor
from torch.nn import functional

from docgraph.fields.schema import Schema
from docgraph.graphs.line_graph import LineGraph
from docgraph.inference.spans import IMPOSSIBLE
from docgraph.nn.tagger import Tagger
from docgraph.training.extraction_item import ExtractionItem


class Keeping:
    """The model that a fit goes on from stands in for those labels."""

    def __init__(self, schema: Schema, source: Tagger, columns: Mapping[int, int]) -> None:
        """`columns` says which of the source's each kept column of tags is."""
        self._schema, self._columns = schema, columns
        # The fit goes on tuning the source's own text encoder.
        self._source = (source if source.pretrained is None else deepcopy(source)).eval()

    def loss(self, emissions: Tensor, graph: LineGraph, items: Sequence[ExtractionItem]) -> Tensor:
        """`emissions` are as in training: each member's documents follow the last one's."""
        unlabelled = torch.tensor(list(map(self._unlabelled, items)), device=emissions.device)
        if not unlabelled.any():
            return emissions.new_zeros(())
        with torch.no_grad():
            theirs = self._source.to(emissions.device).each_members(graph).scores
        # Members take turns at the source's, as they did for their weights.
        documents = [at % len(theirs) for at in range(len(emissions))]
        first = theirs[documents][:, [self._columns.get(at, 0) for at in range(emissions.shape[1])]]
        chosen = unlabelled.repeat(len(emissions) // len(items), 1)
        own, first = emissions[chosen].float(), first[chosen].float()
        apart = functional.kl_div(own.log_softmax(-1), first.softmax(-1), reduction="sum") / len(
            own
        )
        # A span's score is a sum over tokens, so those of unlikely tags matter too.
        real = first[..., 1] > IMPOSSIBLE / 2
        return (
            apart
            + functional.smooth_l1_loss(own[real], first[real], reduction="sum")
            / real.sum().clamp(min=1)
            / 4
        )

    def _unlabelled(self, item: ExtractionItem) -> list[bool]:
        labelled = [field.name in item.example.values for field in self._schema.fields]
        for group in self._schema.groups:
            rows = item.example.rows.get(group.name)
            labelled += [
                rows is not None and all(cell.name in row for row in rows) for cell in group.cells
            ]
            labelled.append(rows is not None)
        return [
            column in self._columns and not known and not item.made_up
            for column, known in enumerate(labelled)
        ]
