"""An extractor's loss on a batch: that of its fields, and that of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from docgraph.graphs.line_graph import LineGraph
from docgraph.nn.models import TorchExtractor
from docgraph.nn.tagger import Tagged
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.keeping import Keeping
from docgraph.training.row_loss import rows_loss
from docgraph.training.targets import batch_targets


@dataclass(frozen=True)
class ExtractionLoss:
    model: TorchExtractor
    keeping: Keeping | None = None
    # The weights that the network took from a trained one.
    start: Sequence[Tensor] = ()

    def __call__(self, tagged: Tagged, graph: LineGraph, items: Sequence[ExtractionItem]) -> Tensor:
        """The mean over the batch's documents and fields, plus the documents' mean for rows."""
        network, (emissions, states), counts = self.model.network, tagged, graph.token_counts
        of_fields, of_rows = emissions.tensor_split([network.fields], 1)
        with torch.autocast(emissions.device.type, enabled=False):
            losses = list(self._of_fields(of_fields, counts, items)) if network.fields else []
            if states is not None:
                losses += self._of_rows(of_rows, states.split(counts.tolist()), items)
            if self.keeping and network.training:
                losses.append(self.keeping.loss(emissions, graph, items))
        return torch.stack(losses).sum()

    def _of_fields(
        self, emissions: Tensor, counts: Tensor, items: Sequence[ExtractionItem]
    ) -> Iterator[Tensor]:
        network, by_member = self.model.network, emissions.unflatten(0, (-1, len(items)))
        labelled = [at for at, item in enumerate(items) if any(item.targets.known)]
        # Made-up documents are short, and would cost as much as real ones if padded to those.
        real = [at for at in labelled if not items[at].made_up] or [0]
        for chosen in filter(None, (real, [at for at in labelled if items[at].made_up])):
            own = by_member[:, chosen, :, : max(items[at].size for at in chosen) + 1].flatten(0, 1)
            targets = batch_targets([items[at].targets for at in chosen], emissions.device)
            yield (
                network.loss(own, counts[chosen], *targets) / max(len(labelled), 1) / network.fields
            )

    def _of_rows(
        self, emissions: Tensor, states: Sequence[Tensor], items: Sequence[ExtractionItem]
    ) -> Iterator[Tensor]:
        rows = [item.rows for item in items]
        labelled = max(sum(any(each.groups) for each in rows), 1) * len(emissions) // len(items)
        for number, own in enumerate(emissions.unbind()):
            member, document = divmod(number, len(items))
            its_states, linker = states[document][:, member], self.model.network.linkers[member]
            scores = own[:, : len(its_states)]
            yield (
                rows_loss(self.model.schema, rows[document], scores, its_states, linker) / labelled
            )
