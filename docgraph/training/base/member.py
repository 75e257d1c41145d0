"""Training one member of the base model, on one core."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from docgraph.graphs.line_graph import LineGraph, LineGraphBuilder
from docgraph.nn.tagger import Tagger, TaggerSettings, TokenScorer
from docgraph.samples.varied.schema import CELLS, FIELDS
from docgraph.storage.atomic import atomic_write
from docgraph.training.base.lessons import Lesson, lesson_batches, read_lessons
from docgraph.training.base.loss import fields_loss, rows_loss
from docgraph.training.base.muon import Muon

log = logging.getLogger(__name__)

# With documents to spare, little needs hiding. A caption of a small language is a rare word too.
_SETTINGS = TaggerSettings(members=1, dropout=0.08, word_dropout=0.08, rare_word_dropout=0.25)
_RATE, _WORDS_RATE, _WEIGHT_DECAY = 4e-3, 1e-2, 0.05
# In shares of the training: when the rate is at its peak, and when it begins to fall.
_WARM, _FALLING = 0.02, 0.4
# Fits without rows have no graph of words, so some batches go without.
_WITHOUT_COLUMNS = 0.25


def write_member(folder: Path, files: Sequence[Path], passes: int, seed: int) -> Path:
    """The file of its weights. One that an interrupted run left is not made again."""
    path = folder / f"member-{seed}.safetensors"
    if not path.exists():
        weights = _trained(files, passes, seed)
        with atomic_write(path) as temporary:
            safetensors.torch.save_file(weights, temporary)
    return path


def _trained(files: Sequence[Path], passes: int, seed: int) -> dict[str, Tensor]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    network = Tagger(_SETTINGS, LineGraphBuilder(columns=True), len(FIELDS), len(CELLS) + 1)
    network.count_words([each.graph for path in files[:4] for each in read_lessons(path)])
    [member], chance = network.members, Random(seed)
    assert isinstance(member, TokenScorer)
    done, total, losses = 0, passes * len(files) * len(read_lessons(files[0])), list[float]()

    def share_of_peak(_: int) -> float:
        return min((done + 16) / total / _WARM, 1, (1.01 - done / total) / (1 - _FALLING))

    optimisers = _optimisers(member)
    schedulers = [LambdaLR(each, share_of_peak) for each in optimisers]
    for batch in (batch for _ in range(passes) for batch in lesson_batches(files, chance)):
        member.zero_grad()
        (loss := _loss(member, batch, chance)).backward()
        nn.utils.clip_grad_norm_(member.parameters(), 1.0)
        done += len(batch)
        for optimiser, scheduler in zip(optimisers, schedulers, strict=True):
            optimiser.step()
            scheduler.step()
        losses.append(loss.item())
        if 20 * done // total > 20 * (done - len(batch)) // total:
            log.info("Member %d: %d of %d documents, loss %.3f", seed, done, total, fmean(losses))
            losses.clear()
    return member.state_dict()


def _optimisers(member: TokenScorer) -> list[Optimizer]:
    assert member.spelling is not None
    layers = (each for each in member.modules() if isinstance(each, nn.Linear | nn.Conv2d))
    matrices = [
        each.weight
        for each in layers
        if each is not member.emit[1] and min(each.weight.shape[:2]) >= 64
    ]
    words = [member.spelling.grams.weight]
    taken = set(map(id, matrices + words))
    rest = [each for each in member.parameters() if id(each) not in taken]
    groups = [{"params": rest, "weight_decay": 0.0}, {"params": words, "lr": _WORDS_RATE}]
    return [
        AdamW(groups, _RATE, weight_decay=_WEIGHT_DECAY, fused=True),
        Muon(matrices, _RATE, _WEIGHT_DECAY),
    ]


def _loss(member: TokenScorer, lessons: list[Lesson], chance: Random) -> Tensor:
    graph = LineGraph.batch([each.graph for each in lessons])
    if fields_alone := chance.random() < _WITHOUT_COLUMNS:
        graph = replace(graph, word_geometry=None, word_neighbours=None)
    scores, states = member(graph, ())
    of_fields, of_rows = scores.split([len(FIELDS), len(CELLS) + 1], 1)
    loss = fields_loss(of_fields, lessons, chance)
    if fields_alone:
        return loss
    assert member.linker is not None
    return loss + rows_loss(of_rows, states, member.linker, lessons, chance)
