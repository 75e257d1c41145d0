"""The base model's loss. It is a fit's, made cheaper by knowing every mark of every field."""

import math
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from docgraph.inference.spans import IMPOSSIBLE, TAGS
from docgraph.nn.crf import span_tags
from docgraph.nn.linker import Linker
from docgraph.nn.spans import Occurrences, SpanScores, span_loss
from docgraph.samples.varied.schema import CELLS, FIELDS, INVOICE_CELLS, INVOICE_FIELDS, SCHEMA
from docgraph.training.base.lessons import Lesson
from docgraph.training.row_loss import links_loss

_SHIPPED = {number for number, name in enumerate(FIELDS) if name in INVOICE_FIELDS}
# Beside the fields of `builtin:invoices`, a document teaches so many that it lacks.
_ABSENT = 4
# What the other fields and cells weigh beside those.
_OTHERS = 0.5
_COLUMN_WEIGHTS = torch.tensor([*(1 if name in INVOICE_CELLS else _OTHERS for name in CELLS), 1])
# Links are learned quickly, and cost as much as the rest of the rows.
_LINKED = 0.35


def fields_loss(scores: Tensor, lessons: Sequence[Lesson], chance: Random) -> Tensor:
    """`scores` are (token, field, tag). Each pair of a document and a field is scored by itself."""
    pairs, places, first = list[tuple[int, int, int]](), list[tuple[int, ...]](), 0
    for lesson in lessons:
        size, marks = len(lesson.arrays.words), lesson.targets.occurrences
        taught = (
            _SHIPPED | {mark[0] for mark in marks} | {*chance.sample(range(len(FIELDS)), _ABSENT)}
        )
        known = sorted(field for field in taught if lesson.targets.known[field])
        for field, _, start, stop in marks:
            places.append((len(pairs) + known.index(field), 0, len(places), start, stop))
        pairs += [(first, size, field) for field in known]
        first += size
    firsts, sizes, fields = torch.tensor(pairs).T[..., None]
    steps = torch.arange(int(sizes.max()) + 1)
    rows = (firsts + steps).clamp(max=len(scores) - 1) * scores.shape[1] + fields
    chosen = scores.flatten(0, 1).index_select(0, rows.flatten()).view(len(rows), 1, len(steps), -1)
    chosen = chosen.masked_fill((steps >= sizes)[:, None, :, None], IMPOSSIBLE)
    weights = torch.tensor([[1 if field in _SHIPPED else _OTHERS] for *_, field in pairs])
    found = Occurrences(*torch.tensor(places, dtype=torch.long).reshape(-1, 5).T)
    loss = span_loss(SpanScores(functional.pad(chosen, (1, 0))), found, weights)
    return loss / len(_SHIPPED) / len(lessons)


def rows_loss(
    scores: Tensor, states: Tensor, linker: Linker, lessons: Sequence[Lesson], chance: Random
) -> Tensor:
    """`scores` are (token, column, tag), for the columns of the rows."""
    scores, sizes = functional.pad(scores, (1, 0)), [len(each.arrays.words) for each in lessons]
    tags, weights = np.zeros(scores.shape[:2], np.int64), np.zeros((len(scores), 1), np.float32)
    loss, first = scores.new_zeros(()), 0
    for lesson, own, own_states in zip(
        lessons, scores.detach().split(sizes), states.split(sizes), strict=True
    ):
        [table] = lesson.rows.groups
        assert table is not None
        weights[first : first + len(own)] = weight = 1 / math.sqrt(len(table.rows) + 1)
        for row in table.rows:
            for column, cell in enumerate(row.columns):
                for start, stop in cell[0] if cell else ():
                    tags[first + start : first + stop, column] = span_tags(stop - start)
        if table.rows and chance.random() < _LINKED:
            where = SCHEMA.groups[0], 0, table, lesson.rows.places, own.transpose(0, 1)
            loss = loss + weight * links_loss(linker, own_states, *where)
        first += len(own)
    each = functional.cross_entropy(
        scores.reshape(-1, len(TAGS)), torch.from_numpy(tags).flatten(), reduction="none"
    )
    loss = loss + (each.view(tags.shape) * torch.from_numpy(weights) * _COLUMN_WEIGHTS).sum()
    return loss / _COLUMN_WEIGHTS.sum() / len(lessons)
