"""From made-up scores to rows, with cells grouped by line in the linker's place."""

import numpy as np
import pytest

from docgraph.fields.rules.rule import Rule, Term
from docgraph.fields.schema import Field, Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.marks import LONGEST, Scored, find_marks
from docgraph.inference.row_choice import choose_rows, figures_of
from docgraph.inference.rows import propose_rows
from docgraph.inference.spans import BEGIN, END, INSIDE, OUTSIDE, SINGLE, windows
from docgraph.training.row_judging import right_rows
from tests.drawing import page_of_lines, reading_of

GROUP = Group(name="lines", cells=(Field(name="name"), Field(name="amount", type="amount")))
TOTAL = Field(name="total", type="amount")


def given(lines, names, amounts, leads, total=None, terms=(), shapes=None):
    """`leads` has the log odds of some amounts. With a total, rows are known to add up to it."""
    tokens = Tokens(reading_of(page_of_lines(*lines)).document)
    emissions = np.full((3, len(tokens), 5), -12.0, np.float32)
    emissions[..., OUTSIDE] = 0

    def span(text):
        return tokens.span_at(start := tokens.text.index(text), start + len(text))

    for own, texts in zip(emissions, (names, amounts), strict=False):
        for start, stop in map(span, texts):
            tags = [BEGIN, *[INSIDE] * (stop - start - 2), END] if stop - start > 1 else [SINGLE]
            own[range(start, stop), tags] = 6
    for start, stop in map(span, names):
        # A name may also be its first word alone.
        emissions[0, start, SINGLE] = 6 if stop - start == 1 else 2
    for text, odds in leads.items():
        emissions[2, span(text).start, SINGLE] = odds
    marks = find_marks(
        Scored(emissions, np.zeros((len(tokens), 1)), *windows(len(tokens))), range(3)
    )
    terms = Term(names=("amount",), summed_over="lines"), *terms
    rule = Rule(terms=terms, results=(Term(names=("total",)),))
    schema = Schema(fields=(TOTAL,), groups=(GROUP,), rules=(rule,) if total else ())
    proposals = propose_rows(GROUP, 0, marks, tokens, None)
    group = GROUP.model_copy(update={"shapes": shapes or {}})
    rows, _ = choose_rows(schema, group, proposals, {"total": [total]}, tokens)
    return [tuple(figures_of(row.cells).values()) for row in rows if row.given]


def test_a_lead_that_is_split_over_a_line_makes_one_row():
    leads = {"1.50": -0.7, "3.00": -0.7}
    assert given(["Green tea 1.50 3.00"], ["Green tea"], ["3.00"], leads) == [("Green tea", "3.00")]


@pytest.mark.parametrize(
    ("odds", "total", "count"),
    [(-1, None, 1), (-1, "7.00", 2), (1, "3.00", 1), (-1, "8.00", 1), (8, "3.00", 2)],
)
def test_a_sum_settles_a_doubtful_row_but_overturns_no_sure_one(odds, total, count):
    lines, leads = ["Tea 3.00", "Bun 4.00"], {"3.00": 8, "4.00": odds}
    rows = given(lines, ["Tea", "Bun"], ["3.00", "4.00"], leads, total)
    assert rows == [("Tea", "3.00"), ("Bun", "4.00")][:count]


def test_each_labelled_row_makes_one_given_row_right():
    tea, bun = {"name": "tea", "amount": "3"}, {"name": "bun", "amount": ""}
    assert right_rows([bun, tea, tea, tea], [tea, {"name": "bun"}, tea]) == [1, 0, 2, None]


def test_a_sum_may_settle_several_rows_at_once():
    names, amounts = ["Tea", "Bun", "Jam"], ["3.00", "4.10", "5.30"]
    lines = list(map(" ".join, zip(names, amounts, strict=True)))
    leads = dict(zip(amounts, (8, 1, 1), strict=True))
    assert given(lines, names, amounts, leads, "3.00") == [("Tea", "3.00")]


def test_a_sum_with_another_group_changes_no_row():
    fees = Term(names=("fee",), summed_over="fees", optional=True)
    lines, leads = ["Tea 3.00", "Bun 4.00"], {"3.00": 8, "4.00": -1}
    rows = given(lines, ["Tea", "Bun"], ["3.00", "4.00"], leads, "7.00", [fees])
    assert rows == [("Tea", "3.00")]


def test_a_cell_that_few_labelled_rows_have_is_still_given():
    rows = given(["Tea 3.00"], ["Tea"], ["3.00"], {"3.00": 8}, shapes={"01": 2000, "11": 15})
    assert rows == [("Tea", "3.00")]


@pytest.mark.parametrize(("length", "likely"), [(LONGEST - 5, True), (LONGEST + 5, False)])
def test_a_piece_past_the_longest_has_no_likely_end(length, likely):
    emissions = np.full((1, length + 9, 5), -20.0, np.float32)
    emissions[0, range(length + 9), [BEGIN, *[INSIDE] * (length - 2), END, *[OUTSIDE] * 9]] = 0
    [marks] = find_marks(Scored(emissions, np.zeros((length + 9, 1)), *windows(length + 9)), [0])
    assert (marks.stop_chances[0, 0] > 0.9) == (marks.stops[0, 0] == length) == likely


def test_a_text_ends_where_the_other_rows_show_the_next_column_to_begin():
    """All names are as long, so that the next word stands at one edge."""
    lines = [
        f"{name} 7a {number}.00" for number, name in enumerate(["Tea", "Bun", "Jam", "Egg"], 1)
    ]
    amounts = [line.split()[-1] for line in lines]
    rows = given(lines, ["Tea", "Bun", "Jam", "Egg 7a"], amounts, dict.fromkeys(amounts, 8))
    assert [name for name, _ in rows] == ["Tea", "Bun", "Jam", "Egg"]
