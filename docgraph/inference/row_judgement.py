"""The confidence of a document's rows, and the reasons to doubt them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from docgraph.inference.calibration import LEAST_IN_RECORD, Promise, Regression
from docgraph.inference.reasons import shortfall
from docgraph.inference.row_evidence import PRIOR_CELL, PRIOR_ROW, PRIOR_WHOLE, Table, WeighedRow
from docgraph.records import Reason


class GivenRow(NamedTuple):
    row: WeighedRow
    confidence: float


class RowsAnswer(NamedTuple):
    """One group's rows, in page order."""

    values: list[GivenRow]
    # The chance that the document has no other.
    complete: float
    # What is wrong with its rows, whatever the confidence.
    objections: list[Reason]

    @property
    def confidence(self) -> float:
        return math.prod(each.confidence for each in self.values) * self.complete


class RowJudge(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # The chances that a cell is right, that a whole row is, and that no row was missed.
    cell: Regression = PRIOR_CELL
    row: Regression = PRIOR_ROW
    whole: Regression = PRIOR_WHOLE
    promise: Promise = Promise()
    # Past this share of cells under new headings, a table is unlike those that it was tried on.
    strangest: float = 1.0

    def knows(self, table: Table) -> bool:
        return table.evidence["strange"] <= self.strangest

    def answer(self, name: str, table: Table) -> RowsAnswer:
        rows = [GivenRow(row, self.row.confidence(row.evidence)) for row in table.rows]
        objections = [each for row in table.rows for each in row.objections]
        if not self.knows(table):
            message = f"The table of {name} has other headings than those that the model learned."
            objections.append(Reason(code="unfamiliar", field=name, message=message))
        return RowsAnswer(rows, self.whole.confidence(table.evidence), objections)

    def needs_review(self, given: GivenRow) -> bool:
        return self.promise.needs_review(given.confidence) or bool(given.row.objections)

    def doubts(self, name: str, answer: RowsAnswer) -> Iterator[Reason]:
        """One reason stands for all the doubtful rows, as each has its own mark."""
        unsure = [
            (confidence, number)
            for number, (_, confidence) in enumerate(answer.values, 1)
            if self.promise.needs_review(confidence) or confidence < LEAST_IN_RECORD
        ]
        if unsure:
            least, number = min(unsure)
            message = shortfall(f"Row {number} of {name}", least, self.promise)
            if unsure[1:]:
                message += f" In all, {len(unsure)} of its rows are doubtful."
            yield Reason(code="doubtful", field=name, row=number, message=message)
        if answer.complete < LEAST_IN_RECORD:
            more = f"There may be more rows of {name}."
            message = more if answer.values else f"No row of {name} was found."
            yield Reason(code="missing", field=name, message=message)
