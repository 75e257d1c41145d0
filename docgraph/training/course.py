"""What one extraction network is trained on, and from what start: the fit's own, or a stand-in."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random

import torch

from docgraph.graphs.line_graph import LineGraph
from docgraph.nn.models import TorchExtractor
from docgraph.nn.tagger import TaggerSettings
from docgraph.training.batches import graphs_of, shuffled_batches
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.extraction_loss import ExtractionLoss
from docgraph.training.keeping import Keeping
from docgraph.training.optimiser import Schedule, make_optimiser
from docgraph.training.relaying.made_up import MadeUp
from docgraph.training.remembering import untried_judge, with_memory_of


def started(
    data: ExtractionData, settings: TaggerSettings, items: Sequence[ExtractionItem]
) -> ExtractionLoss:
    """A new model that is to learn these whole documents, with its loss."""
    model = TorchExtractor(data.reader, data.builder, settings, data.schema)
    model.judge = untried_judge(data.schema, [item for item in items if item.scored])
    model.network.count_words(graphs_of(items))
    if (start := data.start) is None:
        return ExtractionLoss(model)
    start.give_weights(model, [part for item in items[:200] for part in data.parts(item)[:1]])
    first = [each.detach().clone() for each in model.network.parameters()]
    if not start.goes_on:
        return ExtractionLoss(model, None, first)
    model.judge = with_memory_of(start.model.judge, model.judge)
    keeping = Keeping(data.schema, start.model.network, start.kept_columns(data.schema))
    return ExtractionLoss(model, keeping, first)


def batches_of(
    data: ExtractionData, items: Sequence[ExtractionItem], share: float = 1
) -> Iterator[list[ExtractionItem]]:
    """Without end, and `share` times as large as the fit's."""
    parts = [part for item in items for part in data.parts(item)]
    sizes, chance = [part.size for part in parts], Random(0)
    most = max(round(share * data.batch_size), 1), share * data.batch_budget
    while True:
        for indices in shuffled_batches(sizes, *most, chance) or [[]]:
            yield [parts[index] for index in indices]


def mixed_batches(
    data: ExtractionData, new: Sequence[ExtractionItem], known: Sequence[ExtractionItem]
) -> Iterator[list[ExtractionItem]]:
    """Half of each batch is to be learned, and half is not to be forgotten."""
    if not (new and known):
        return batches_of(data, [*new, *known])
    return map(list.__add__, batches_of(data, new, 0.5), batches_of(data, known, 0.5))


def train_steps(
    loss: ExtractionLoss,
    batches: Iterator[list[ExtractionItem]],
    made_up: MadeUp,
    schedule: Schedule,
    steps: int,
) -> None:
    # Not a second Lightning Trainer: it would join the process group that only one rank is left in.
    network = loss.model.network.train()
    optimiser, scheduler = make_optimiser(network, schedule, steps, True, loss.start)
    for batch in map(made_up.beside, itertools.islice(batches, steps)):
        graph = LineGraph.batch([item.graph for item in batch]).to(loss.model.device)
        optimiser.zero_grad()
        loss(network(graph), graph, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        scheduler.step()
    network.eval()
