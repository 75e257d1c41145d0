import random

from docgraph.fields.schema import Field, Group
from docgraph.fields.text import fold
from docgraph.fields.tokens import Tokens
from docgraph.samples.varied.generate import generate
from docgraph.samples.varied.schema import SCHEMA
from docgraph.training.relaying.layout import relaid
from docgraph.training.relaying.material import table_material
from docgraph.training.row_targets import group_targets
from tests.drawing import page_of_lines, reading_of


def test_a_table_that_is_laid_out_anew_keeps_its_rows():
    [group], chance, tables, layouts = SCHEMA.groups, random.Random(0), 0, set()
    alike = []

    def cells(row, tokens):
        return [tokens.printed_in_turn(cell[0]) if cell else "" for cell in row.cells]

    def is_like(ours, theirs):
        """A date may be written another way, and a text may have gained words."""
        return all(
            bool(new) == bool(old)
            and (cell.type != "text" or fold(old) in fold(new))
            and (cell.type != "amount" or new == old)
            for cell, new, old in zip(group.cells, ours, theirs, strict=True)
        )

    for made in map(generate, range(50)):
        targets = group_targets(group, made.rows["lines"], made.tokens)
        if material := table_material(group, targets, made.tokens):
            tables += 1
            for _ in range(5):
                tokens, new = relaid(group, material, chance)
                layouts.add(tokens.text)
                assert new.rows and all(row.lead for row in new.rows)
                labelled = [cells(row, made.tokens) for row in targets.rows]
                # A text that heads its row may be taken from the row before.
                alike += [
                    any(is_like(cells(row, tokens), old) for old in labelled) for row in new.rows
                ]
    assert sum(alike) > 0.8 * len(alike)
    assert tables > 10 and len(layouts) == 5 * tables


def test_a_code_that_looks_like_a_sum_is_given_no_price():
    group = Group(name="lines", cells=(Field(name="clause"), Field(name="count", type="amount")))
    tokens = Tokens(reading_of(page_of_lines("1.2.10 for 25")).document)
    targets = group_targets(group, [{"clause": "1.2.10", "count": "25"}], tokens)
    material = table_material(group, targets, tokens)
    assert "1.2.10" in relaid(group, material, random.Random(0))[0].text
