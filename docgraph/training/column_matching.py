"""Which of a trained network's columns of tags each field and cell should start as."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from docgraph.datasets.tables.grid import column_key
from docgraph.fields.schema import Schema
from docgraph.graphs.line_graph import LineGraph
from docgraph.inference.marks import start_chances, tag_chances
from docgraph.nn.spans import SpanScores
from docgraph.nn.tagger import Tagger
from docgraph.training.extraction_item import ExtractionItem

# A value that is less likely than this, in log odds, is simply missed.
_LEAST_LOG_SHARE = -12.0


def column_names(schema: Schema) -> list[tuple[str, ...]]:
    """A group's lead has the name of no cell."""
    names: list[tuple[str, ...]] = [(each.name,) for each in schema.fields]
    for group in schema.groups:
        names += [(group.name, name) for name in (*(cell.name for cell in group.cells), "")]
    return [tuple(map(column_key, name)) for name in names]


def by_name(schema: Schema, source: Schema) -> dict[int, int]:
    theirs = {name: column for column, name in enumerate(column_names(source))}
    return {own: theirs[name] for own, name in enumerate(column_names(schema)) if name in theirs}


@torch.no_grad()
def by_labels(
    schema: Schema, source: Tagger, samples: Sequence[tuple[ExtractionItem, LineGraph]]
) -> dict[int, int]:
    """For each labelled column, the one that best finds its labels already, whatever its name.

    Even one that looks in the wrong place knows where such a value begins and ends.
    """
    merits: dict[int, np.ndarray] = {}
    # A text encoder that it shares with the fit's network may be on a GPU already.
    source.to(device := next(source.parameters()).device)
    for item, graph in samples:
        emissions = source(graph.to(device)).scores[0].cpu()
        found = _field_merits(item, emissions[: source.fields]) if source.fields else {}
        if schema.groups and len(emissions) > source.fields:
            found |= _cell_merits(schema, item, emissions[source.fields :])
        for column, merit in found.items():
            merits[column] = merits.get(column, 0) + merit
    return {
        column: int(merit.argmax()) + source.fields * (column >= len(schema.fields))
        for column, merit in merits.items()
    }


def _field_merits(item: ExtractionItem, emissions: Tensor) -> dict[int, np.ndarray]:
    """By field, the log share of each of the source's odds that falls on its values."""
    spans, merits = SpanScores(emissions[None]), {}
    log_total, heads = spans.log_total()[0], torch.arange(len(emissions))[:, None]
    places = torch.tensor(item.targets.occurrences, dtype=torch.long).reshape(-1, 4)
    for field in places[:, 0].unique().tolist():
        _, _, starts, stops = places[places[:, 0] == field].T
        shares = spans.of(0, heads, starts, stops).logsumexp(1) - log_total
        # Past the floor a little still counts, so that the least wrong one is taken.
        merits[field] = (shares.clamp(min=_LEAST_LOG_SHARE) + 0.01 * shares).numpy()
    return merits


def _cell_merits(schema: Schema, item: ExtractionItem, emissions: Tensor) -> dict[int, np.ndarray]:
    """By column of the rows, the F1 with which each of the source's finds where its cells start."""
    chances, merits = start_chances(tag_chances(emissions.numpy())), {}
    for columns, table in zip(schema.row_columns, item.rows.groups, strict=True):
        rows = [row.columns for row in table.rows] if table else []
        for column, cells in zip(columns, zip(*rows, strict=True), strict=False):
            starts = [[place[0].start for place in cell] for cell in set(cells) if cell]
            hits = sum(chances[:, each].max(1) for each in starts)
            merits[len(schema.fields) + column] = hits / (chances.sum(1) + len(starts) + 1e-9)
    return merits
