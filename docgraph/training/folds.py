"""More held-out predictions, from further networks that each train without a fold of the data."""

from collections.abc import Iterator
from dataclasses import replace

import torch

from docgraph.nn.models import TorchExtractor
from docgraph.training.course import mixed_batches, started, train_steps
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.holding_out import Fold
from docgraph.training.judging import Trial
from docgraph.training.optimiser import Schedule


def fold_trials(
    model: TorchExtractor, data: ExtractionData, schedule: Schedule, steps: int, fold: Fold
) -> Iterator[tuple[Trial, bool]]:
    """Train a stand-in for `model` without the fold, and try it there. Say if a layout was new.

    It has one member, which halves the cost, and the validation documents make up for the fold.
    """
    tried: list[ExtractionItem] = []
    others: list[ExtractionItem] = []
    for places, items in ((fold.places, data.whole), (frozenset[int](), data.whole_val)):
        for item in items:
            held_out = item.position in places or data.layout_of(item) in fold.layouts
            (tried if held_out else others).append(item)
    torch.manual_seed(min(fold.places, default=0))
    loss = started(data, replace(model.network.settings, members=1), others + data.known)
    loss.model.network.to(model.device)
    train_steps(
        loss, mixed_batches(data, others, data.known), data.made_up(others), schedule, steps
    )
    seen = set(map(data.layout_of, others + data.known))
    for item in tried:
        findings = loss.model.findings(item.graph, item.tokens)
        yield Trial(item, findings), data.layout_of(item) not in seen
