"""The losses on rows: on the tags of their cells, and on the links between those."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from docgraph.fields.alignment.wrapped import Place
from docgraph.fields.places import Places
from docgraph.fields.schema import Group, Schema
from docgraph.fields.tokens import Span
from docgraph.inference.links import NO_CHOICE, Questions, Starts, ask, link_kind
from docgraph.inference.marks import LEAST_CHANCE, start_chances, tag_chances
from docgraph.nn.linker import Linker
from docgraph.nn.spans import SpanScores, pooled
from docgraph.training.row_targets import Cell, GroupTargets, RowTargets

# A mark that the labels have counts as at least this likely, so that links are learned early.
_LEAST_LABELLED = 0.5


def rows_loss(
    schema: Schema, targets: RowTargets, emissions: Tensor, states: Tensor, linker: Linker | None
) -> Tensor:
    """Of one document. `emissions` are (column, token, tag), for the groups' columns alone."""
    # DDP wants a gradient for every weight, whatever rows the batch has.
    loss = 0 * sum(each.sum() for each in (states, *(linker.parameters() if linker else ())))
    for group, columns, own in zip(schema.groups, schema.row_columns, targets.groups, strict=True):
        scores = emissions[columns.start : columns.stop]
        if own is not None and len(states):
            total = _tag_loss(scores, own)
            if linker and own.rows:
                where = group, columns.start, own, targets.places, scores
                total = total + links_loss(linker, states, *where)
            # A long table is worth more than a short one, but says the same many times.
            loss = loss + total / len(scores) / math.sqrt(len(own.rows) + 1)
    return loss + 0 * emissions.sum()


def _tag_loss(scores: Tensor, targets: GroupTargets) -> Tensor:
    """The negative log chance that each cell, and nothing else, is tagged at one of its places."""
    known, used = np.ones(scores.shape[:2], bool), np.zeros(scores.shape[:2], bool)
    for column, start, stop in targets.unknown:
        known[column, start:stop] = False
    pieces: list[tuple[int, int, int, int]] = []
    cells: list[int] = []
    for row in targets.rows:
        for column, cell in enumerate(row.columns):
            # A token counts once, though rows share its cell, or the loss would have no floor.
            if not cell or any(used[column, slice(*span)].any() for span in cell[0]):
                continue
            number = cells[-1] + 1 if cells else 0
            free = [each for each in cell if not any(used[column, slice(*at)].any() for at in each)]
            for place in free:
                pieces += [(len(cells), column, *span) for span in place]
                cells.append(number)
                for span in place:
                    used[column, slice(*span)] = True
    counted = torch.from_numpy(known | used).to(scores.device)
    loss = (scores.logsumexp(-1) * counted).sum()
    if not cells:
        return loss
    owners, columns, starts, stops = torch.tensor(pieces, device=scores.device).T
    of_pieces = SpanScores(scores[None]).of(0, columns, starts, stops)
    of_places = of_pieces.new_zeros(len(cells)).index_add(0, owners, of_pieces)
    return loss - pooled(of_places, owners.new_tensor(cells), cells[-1] + 1).sum().float()


def _questions(
    group: Group, first: int, targets: GroupTargets, places: Places, scores: Tensor
) -> Iterator[tuple[Questions, np.ndarray]]:
    """As prediction would ask them of the true leads and pieces, each with its right choices."""
    chances = start_chances(tag_chances(scores.numpy(force=True)))
    columns = list(zip(*(row.columns for row in targets.rows), strict=True))
    best: list[list[Place]] = [
        [max(cell, key=lambda place: own[place[0].start]) if cell else () for cell in cells]
        for cells, own in zip(columns, chances, strict=True)
    ]
    labelled = [[span.start for place in each for span in place] for each in best]
    *starts, leads = map(_starts, chances, labelled)
    led = [number for number, place in enumerate(best[-1]) if place]
    sources = np.array([best[-1][number][0].start for number in led], np.int64)
    for column, cell in enumerate(group.cells):
        kind = link_kind(first + column, False)
        questions = ask(places, kind, sources, starts[column], leads)
        wanted = [columns[column][number] for number in led]
        yield questions, _right_cells(questions, wanted, labelled[column])
        if cell.type == "text":
            following = {
                span.start: after.start
                for place in best[column]
                for span, after in zip(place, (*place[1:], Span(-1, -1)), strict=False)
            }
            these, those = np.array(list(following.items()), int).reshape(-1, 2).T
            questions = ask(places, link_kind(first + column, True), these, starts[column], leads)
            yield questions, np.column_stack([questions.targets == those[:, None], those < 0])


def _starts(chances: np.ndarray, labelled: list[int]) -> Starts:
    chances = chances.copy()
    chances[labelled] = np.maximum(chances[labelled], _LEAST_LABELLED)
    # An untrained network would crowd the labelled marks out.
    likeliest = np.argsort(-chances, kind="stable")[: 2 * len(labelled) + 8]
    tokens = np.sort(likeliest[chances[likeliest] > LEAST_CHANCE])
    return Starts(tokens, chances[tokens])


def _right_cells(questions: Questions, cells: Sequence[Cell], labelled: list[int]) -> np.ndarray:
    """A cell that was not found may be anything, or nothing, but not another row's."""
    free = ~np.isin(questions.targets, labelled)
    right = np.column_stack([free, np.ones(len(cells), bool)])
    for own, offered, cell in zip(right, questions.targets.tolist(), cells, strict=True):
        if cell is not None:
            starts = {place[0].start for place in cell}
            own[:] = [*(token in starts for token in offered), not cell]
    return right


def links_loss(
    linker: Linker,
    states: Tensor,
    group: Group,
    first: int,
    table: GroupTargets,
    places: Places,
    emissions: Tensor,
) -> Tensor:
    """Of one table, whose columns begin at `first` among those of all groups."""
    asked, answers = zip(*_questions(group, first, table, places, emissions), strict=True)
    questions = Questions.joined(asked)
    right = np.concatenate(answers) & (questions.priors > NO_CHOICE)
    within_reach = right.any(1)
    kinds, sources, targets, pairs, priors, wanted = (
        torch.from_numpy(each[within_reach]).to(states.device) for each in (*questions, right)
    )
    source_states, target_states = (functional.embedding(at, states) for at in (sources, targets))
    scores = linker(kinds, source_states, target_states, pairs) + priors
    return (scores.logsumexp(1) - scores.masked_fill(~wanted, NO_CHOICE).logsumexp(1)).sum()
