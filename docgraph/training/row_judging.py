"""Comparing given rows with labelled ones, and fitting a RowJudge to the outcome."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from docgraph.inference.calibration import Regression, Verdict
from docgraph.inference.row_evidence import PRIOR_CELL, PRIOR_ROW, PRIOR_WHOLE, Table
from docgraph.inference.row_judgement import RowJudge
from docgraph.training.row_targets import RowKey

# A wrong row is compared with so many of the labelled rows that are left, to find its wrong cells.
_MOST_COMPARED = 200
# A table is unfamiliar when it is this much stranger than this share of the held-out ones.
_MARGIN, _USUAL = 0.15, 0.95


class RowVerdicts(NamedTuple):
    cells: list[Verdict]
    rows: list[Verdict]
    whole: Verdict
    new_layout: bool


def right_rows(given: Sequence[RowKey], wanted: Sequence[RowKey]) -> list[int | None]:
    """For each given row, the labelled one that it is. Each of those serves once."""
    waiting: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = defaultdict(dict)
    for number, row in reversed(list(enumerate(wanted))):
        waiting[tuple(row)].setdefault(tuple(row.values()), []).append(number)

    def taken(row: RowKey) -> int | None:
        equal = (rows.get(tuple(row[name] for name in names)) for names, rows in waiting.items())
        return numbers.pop() if (numbers := next(filter(None, equal), None)) else None

    return list(map(taken, given))


def row_verdicts(
    table: Table, wanted: Sequence[RowKey], repeated: bool, new_layout: bool = False
) -> RowVerdicts:
    matches = right_rows([row.key for row in table.rows], wanted)
    matched = set(matches)
    left = [row for number, row in enumerate(wanted) if number not in matched][:_MOST_COMPARED]
    cells, rows = [], []
    for row, match in zip(table.rows, matches, strict=True):
        key, right = row.key, match is not None
        likest = (
            key if right else max(left, key=lambda at: len(at.items() & key.items()), default={})
        )
        rows.append(Verdict(row.evidence, right, repeated=repeated))
        cells += [
            Verdict(evidence, likest.get(name) == key[name])
            for name, evidence in row.cell_evidence.items()
        ]
    return RowVerdicts(cells, rows, Verdict(table.evidence, len(wanted) <= len(rows)), new_layout)


def fitted_row_judge(tables: Sequence[RowVerdicts]) -> RowJudge:
    def fitted(prior: Regression, verdicts: list[Verdict]) -> Regression:
        return prior.fitted([each.evidence for each in verdicts], [each.right for each in verdicts])

    # Where most layouts are new, as with receipts, those are the usual ones.
    known = [table for table in tables if not table.new_layout]
    usual = known if 3 * len(known) >= len(tables) else tables
    strange = [table.whole.evidence["strange"] for table in usual] or [1.0]
    return RowJudge(
        strangest=round(float(np.quantile(strange, _USUAL)) + _MARGIN, 3),
        cell=fitted(PRIOR_CELL, [each for table in tables for each in table.cells]),
        row=fitted(PRIOR_ROW, [each for table in tables for each in table.rows]),
        whole=fitted(PRIOR_WHOLE, [table.whole for table in tables]),
    )
