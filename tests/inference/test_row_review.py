"""When a record with rows may pass."""

from types import SimpleNamespace

import pytest

from docgraph.fields.in_context import read_value
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.schema import Field, Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.calibration import Promise, Regression
from docgraph.inference.judgement import Findings, Judge
from docgraph.inference.row_choice import ChosenRow
from docgraph.inference.row_evidence import weigh_rows
from docgraph.inference.row_judgement import RowJudge
from docgraph.inference.rows import Cell
from docgraph.training.judging import Trial, _rated_document
from tests.drawing import page_of_lines, reading_of

AMOUNT = Field(name="amount", type="amount")
SCHEMA = Schema(fields=(), groups=[Group(name=name, cells=(AMOUNT,)) for name in ("paid", "due")])
SURE, ANY = Regression(weights={"constant": 9}), Promise(precision=0.9, threshold=0.5)
JUDGE = Judge(documents=ANY, rows=RowJudge(row=SURE, whole=SURE, promise=ANY))
READING = reading_of(page_of_lines("Paid 3", "Due 4"))
TOKENS = Tokens(READING.document)


def findings(**amounts):
    def table(group):
        starts = map(TOKENS.text.index, amounts.get(group.name, ()))
        reads = (read_value(AMOUNT, TOKENS, TOKENS.span_at(at, at + 1)) for at in starts)
        rows = [ChosenRow(1, {"amount": Cell(read, (read.span,), 1)}, True) for read in reads]
        return weigh_rows(group, rows, [], TOKENS, set())

    return Findings({}, {group.name: table(group) for group in SCHEMA.groups})


def reasons(judge, schema, found):
    review = judge.review(READING.document, judge.answers(schema, found, TOKENS))
    return [(each.code, each.field) for each in review.reasons]


@pytest.mark.parametrize(("lacking", "expected"), [(0, [("missing", "due")]), (20, [])])
def test_a_missing_table_passes_only_where_labelled_documents_lack_one(lacking, expected):
    judge = JUDGE.model_copy(update={"absences": {"due": lacking}})
    assert reasons(judge, SCHEMA, findings(paid=["3"])) == expected


def test_a_broken_sum_between_two_groups_asks_for_review():
    rule = parse_rule("sum(paid.amount) = sum(due.amount)", SCHEMA).but(strict=True)
    schema = SCHEMA.model_copy(update={"rules": (rule,)})
    assert not reasons(JUDGE, schema, findings(paid=["3"], due=["3"]))
    assert reasons(JUDGE, schema, findings(paid=["3"], due=["4"])) == [("inconsistent", "paid")]


@pytest.mark.parametrize("labelled", [["paid"], ["paid", "due"]])
def test_only_a_document_with_all_its_rows_labelled_vouches_for_records(labelled):
    rows = {name: [{"amount": "3"}] for name in labelled}
    example = SimpleNamespace(values={}, rows=rows)
    item = SimpleNamespace(
        example=example, reading=READING, tokens=TOKENS, scored=True, row_keys=lambda _: rows
    )
    rated = _rated_document(JUDGE, SCHEMA, Trial(item, findings(paid=["3"], due=["3"])))
    assert rated.right == ("due" in labelled)
