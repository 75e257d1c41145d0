import random

from docgraph.fields.text import fold
from docgraph.samples.varied.generate import generate
from docgraph.samples.varied.schema import SCHEMA
from docgraph.training.relaying.layout import relaid
from docgraph.training.relaying.material import table_material
from docgraph.training.row_targets import group_targets


def test_a_table_that_is_laid_out_anew_keeps_its_rows():
    [group], chance, tables, layouts = SCHEMA.groups, random.Random(0), 0, set()

    def cells(row, tokens):
        texts = (tokens.printed_in_turn(cell[0]) if cell else "" for cell in row.cells)
        # A date may be written another way.
        pairs = zip(group.cells, texts, strict=True)
        return tuple(bool(text) if cell.type == "date" else fold(text) for cell, text in pairs)

    for made in map(generate, range(50)):
        targets = group_targets(group, made.rows["lines"], made.tokens)
        if material := table_material(group, targets, made.tokens):
            tables += 1
            for _ in range(5):
                tokens, new = relaid(group, material, chance)
                layouts.add(tokens.text)
                assert new.rows and all(row.lead for row in new.rows)
                assert {cells(row, tokens) for row in new.rows} <= {
                    cells(row, made.tokens) for row in targets.rows
                }
    assert tables > 10 and len(layouts) == 5 * tables
