"""An extractor's loss on a batch: that of its fields, and that of its rows."""

from collections.abc import Sequence

import torch
from torch import Tensor

from docgraph.graphs.line_graph import LineGraph
from docgraph.nn.models import TorchExtractor
from docgraph.nn.tagger import Tagged
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.row_loss import rows_loss
from docgraph.training.targets import batch_targets


def extraction_loss(
    model: TorchExtractor, tagged: Tagged, graph: LineGraph, items: Sequence[ExtractionItem]
) -> Tensor:
    """The mean over the batch's documents and fields, plus the documents' mean for rows."""
    network, (emissions, states), counts = model.network, tagged, graph.token_counts
    losses = []
    if network.fields:
        found, known = batch_targets([item.targets for item in items], emissions.device)
        labelled = max(int(known.any(1).sum()), 1)
        losses.append(network.loss(emissions, counts, found, known) / labelled / network.fields)
    if states is not None:
        own_states, rows = states.split(counts.tolist()), [item.rows for item in items]
        with torch.autocast(emissions.device.type, enabled=False):
            for number, own in enumerate(emissions[:, network.fields :].unbind()):
                member, document = divmod(number, len(items))
                its_states, linker = own_states[document][:, member], network.linkers[member]
                scores = own[:, : len(its_states)]
                loss = rows_loss(model.schema, rows[document], scores, its_states, linker)
                losses.append(loss / len(emissions))
    return torch.stack(losses).sum()
