import random

import pytest

from docgraph.fields.alignment import rows as alignment
from docgraph.fields.alignment.rows import align_rows
from docgraph.fields.places import places_of
from docgraph.fields.schema import Field, Group
from docgraph.samples.varied.generate import generate
from docgraph.samples.varied.schema import SCHEMA
from docgraph.training.row_targets import group_targets

TYPES = {"description": "text", "quantity": "amount", "amount": "amount"}
GROUP = Group(name="lines", cells=tuple(Field(name=n, type=t) for n, t in TYPES.items()))


def labels(*rows):
    return [dict(zip(TYPES, row, strict=True)) for row in rows]


@pytest.fixture
def lines_of(tokens_of):
    """For each row and cell, the lines of the pieces of its likeliest place."""

    def aligned(text, *rows):
        tokens = tokens_of(text)
        line = places_of(tokens).line
        return [
            {name: [line[span.start] for span in places[0]] for name, places in row.items()}
            for row in align_rows(GROUP, labels(*rows), tokens)
        ]

    return aligned


def test_equal_rows_take_a_line_each_and_leave_the_total(lines_of):
    text = "Tea   1   2.00   2.00\nTea   1   2.00   2.00\nBun   1   4.00   4.00\nTeas   4.00"
    found = lines_of(text, ("Bun", "1", "4.00"), ("Tea", "1", "2.00"), ("Tea", "1", "2.00"))
    assert found == [{name: [line] for name in TYPES} for line in (2, 0, 1)]


def test_a_cell_that_is_printed_once_serves_its_group(lines_of):
    text = "Morning\n   2   5.00\n   3   5.00\n   4   5.00\nEvening\n   4   5.00"
    rows = [("Evening", "4", "5.00"), *(("Morning", count, "5.00") for count in "234")]
    found = [(row["description"], row["amount"]) for row in lines_of(text, *rows)]
    assert found == [([4], [5]), ([0], [1]), ([0], [2]), ([0], [3])]


def test_a_description_is_followed_down_its_column(lines_of):
    text = "Desk lamp with   1   9.00\nlong arm\nDesk lamp        2   8.00"
    found = lines_of(text, ("Desk lamp with long arm", "1", "9.00"), ("Desk lamp", "2", "8.00"))
    assert [row["description"] for row in found] == [[0, 1], [2]]


def test_an_unprinted_one_is_not_taken_from_another_row_or_a_name(lines_of):
    found = lines_of(
        "Milk 1 L       2.00\nBun        1   4.00", ("Milk 1 L", "1", "2.00"), ("Bun", "1", "4.00")
    )
    assert found == [{"description": [0], "amount": [0]}, {name: [1] for name in TYPES}]


def test_other_rows_show_which_of_two_equal_numbers_is_the_amount(tokens_of):
    rows = [(f"Item {name}", "2", f"{n}0.00") for n, name in enumerate("ABCDEF", 1)]
    printed = [
        f"{name}   2   {n * 5:5}.00   {amount}" for n, (name, _, amount) in enumerate(rows, 1)
    ]
    tokens = tokens_of("\n".join([*printed, "Item G   1      77.00   77.00"]))
    *_, last = align_rows(GROUP, labels(*rows, ("Item G", "1", "77.00")), tokens)
    assert last["amount"][0][-1].stop == len(tokens)


def test_a_cell_that_is_not_found_is_unknown_and_costs_no_other(tokens_of):
    tokens = tokens_of("Tea   3   6.00\nBun       4.00")
    rows = labels(("Something else", "3", "6.00"), ("Bun", "1", "4.00"), ("Gone", "7", "7.77"))
    targets = group_targets(GROUP, rows, tokens)
    assert targets.found == [{"quantity", "amount"}, {"description", "amount"}, set()]
    first, second = targets.rows
    assert first.cells[0] is None and first.lead and second.cells[1] == ()
    assert [key["quantity"] for key in targets.keys] == ["3", "", "7"]


def test_a_part_keeps_its_whole_cells_and_does_not_deny_a_cut_one(tokens_of):
    tokens = tokens_of("Tea   3   6.00\nHot bun   2   4.00")
    targets = group_targets(GROUP, labels(("Tea", "3", "6.00"), ("Hot bun", "2", "4.00")), tokens)
    part = targets.part(cut := tokens.words.index("bun"), len(tokens))
    [row] = part.rows
    assert row.cells[0] is None and (0, 0, 1) in part.unknown
    assert tokens.words[cut + row.lead[0][0].start] == "4"


def test_generated_rows_are_found_where_they_were_printed():
    [group], right, cells = SCHEMA.groups, 0, 0
    for made in (generate(seed, scanned=False) for seed in range(60)):
        found = align_rows(group, made.rows["lines"], made.tokens)
        for name in ("description", "amount"):
            offered = {at[0].stop for row in found for at in row.get(name, ())}
            printed = [row[name][0].stop for row in made.row_marks["lines"] if name in row]
            right, cells = right + sum(stop in offered for stop in printed), cells + len(printed)
    assert cells > 200 and right > 0.9 * cells


def test_a_long_list_of_like_charges_is_aligned_from_few_options(lines_of, monkeypatch):
    chance, tried, weigh = random.Random(0), [], alignment._Options._weigh
    rows = [(chance.choice(["Home", "Work", "Mum"]), str(20 + n), "0.10") for n in range(40)]
    monkeypatch.setattr(alignment, "_MOST_OPTIONS", 1000)
    monkeypatch.setattr(alignment._Options, "_weigh", lambda own: tried.append(own) or weigh(own))
    found = lines_of("\n".join(map("   ".join, rows)), *rows)
    assert found == [{name: [line] for name in TYPES} for line in range(40)]
    assert len(tried[0].lead) < 10 * len(rows)


def test_a_long_amount_is_found_where_the_table_rounded_it(lines_of):
    text = "Land   2   123,456,789.40\nShip   3   123,456,791.20"
    found = lines_of(text, ("Ship", "3", "123456791"), ("Land", "2", "123456789"))
    assert [row["amount"] for row in found] == [[1], [0]]


def test_rows_that_are_lost_may_be_on_any_line_without_a_cell(tokens_of):
    tokens = tokens_of("Tea   3   6.00\nSmudge")
    rows = labels(("Tea", "3", "6.00"), ("Gone", "", "7.77"), ("", "", "8.88"))
    smudge = len(tokens) - 1, len(tokens)
    assert group_targets(GROUP, rows, tokens).unknown == tuple((n, *smudge) for n in (0, 2, 3))


def test_a_slight_preference_for_a_line_does_not_rule_out_the_other(tokens_of):
    """Each order is delivered once, but for the last, which shows that deliveries are the rows."""
    orders = [(f"Tea {name}", "2", f"{n}.00") for n, name in enumerate("ABCDEFGHIJKL", 3)]
    lines = [
        f"{name}   2   {sum_}\nSent {name}      2                     {sum_}"
        for name, _, sum_ in orders
    ]
    tokens = tokens_of("\n".join([*lines, lines[-1].partition("\n")[2]]))
    line = places_of(tokens).line
    first, *_ = align_rows(GROUP, labels(*orders, orders[-1]), tokens)
    assert {line[place[0].start] for place in first["amount"]} == {0, 1}
