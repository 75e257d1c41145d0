"""More held-out predictions, from further networks that each train without a fold of the data."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from docgraph.graphs.line_graph import LineGraph
from docgraph.inference.judgement import Judge
from docgraph.nn.models import TorchExtractor
from docgraph.training.batches import graphs_of, shuffled_batches
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.extraction_loss import extraction_loss
from docgraph.training.judging import Trial, known_values
from docgraph.training.optimiser import Schedule, make_optimiser


def fold_trials(
    model: TorchExtractor,
    data: ExtractionData,
    schedule: Schedule,
    steps: int,
    fold: Sequence[int],
) -> Iterator[Trial]:
    """Train a stand-in for `model` without these training documents, and try it on them.

    It has one member, which halves the cost, and the validation documents make up for the fold.
    """
    held_out = set(fold)
    others = [item for item in data.whole if item.position not in held_out]
    others += [item for item in data.items["val"] if item.scored]
    torch.manual_seed(min(fold))
    settings = replace(model.network.settings, members=1)
    stand_in = TorchExtractor(model.reader, model.builder, settings, model.schema)
    stand_in.judge = Judge(known_values=known_values(model.schema, others))
    stand_in.network.to(model.device)
    _train(stand_in, [part for item in others for part in data.parts(item)], data, schedule, steps)
    items = [item for item in data.whole + data.whole_by_ocr if item.position in held_out]
    return (Trial(item, stand_in.findings(item.graph, item.tokens)) for item in items)


def _train(
    model: TorchExtractor,
    items: Sequence[ExtractionItem],
    data: ExtractionData,
    schedule: Schedule,
    steps: int,
) -> None:
    # Not a second Lightning Trainer: it would join the process group that only one rank is left in.
    network, sizes, chance = model.network, [item.size for item in items], random.Random(0)
    network.count_words(graphs_of(items))
    passes = (
        shuffled_batches(sizes, data.batch_size, data.batch_budget, chance)
        for _ in itertools.count()
    )
    optimiser, scheduler = make_optimiser(network, schedule, steps, fused=True)
    network.train()
    for indices in itertools.islice(itertools.chain.from_iterable(passes), steps):
        batch = data.varied([items[index] for index in indices])
        graph = LineGraph.batch([item.graph for item in batch]).to(model.device)
        optimiser.zero_grad()
        extraction_loss(model, network(graph), graph, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        scheduler.step()
    network.eval()
