import numpy as np
import pytest
import torch

from docgraph.features.columns import NEIGHBOURS, WORD_GEOMETRY_WIDTH, column_arrays
from docgraph.features.sums import ROLES
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraph, LineGraphBuilder
from docgraph.nn.tagger import Tagger, TaggerSettings
from docgraph.samples.varied.generate import generate
from tests.drawing import line_graph, page_of, reading_of

TABLE = [
    ("Item", "Count", "Price", "Sum"),
    ("Tea", "2", "1.50", "3.00"),
    ("Week from to", "", "", ""),
    ("Bun", "4", "2.25", "9.00"),
    ("All", "", "", "12.00"),
]


def table_page(rows=TABLE):
    return page_of(
        *(
            (text, 0.1 + 0.2 * across, 0.1 + 0.03 * down, 0.2 + 0.2 * across, 0.12 + 0.03 * down)
            for down, row in enumerate(rows)
            for across, text in enumerate(row)
            if text
        )
    )


def test_a_word_is_joined_along_its_line_and_column_and_to_its_heading():
    tokens = Tokens(reading_of(table_page()).document)
    _, _, neighbours = column_arrays(tokens)
    words = [None, *tokens.text.split()]

    def around(word):
        return dict(
            zip(NEIGHBOURS, map(words.__getitem__, neighbours[words.index(word)]), strict=True)
        )

    assert list(around("9.00").values()) == ["2.25", None, "3.00", "12.00", "Sum", "Sum"]
    # The sub-row's words are nearer, but the table's own heading fits the line.
    assert around("Bun")["nearest heading"] == "from" and around("Bun")["fittest heading"] == "Item"


def test_numbers_are_told_their_part_in_products_and_sums():
    tokens = Tokens(reading_of(table_page()).document)
    roles = dict(
        zip(
            tokens.text.split(),
            column_arrays(tokens)[1][1:, -6 - ROLES : -1 - ROLES].tolist(),
            strict=True,
        )
    )
    # Quantity, price, product, addend, total
    assert [roles[word].index(1) for word in ("4", "2.25", "9.00", "12.00")] == [0, 1, 2, 4]
    assert roles["3.00"][3] == roles["9.00"][3] == 1 and not roles["1.50"][3]


@pytest.mark.parametrize("seed", range(12))
def test_neighbours_lie_on_their_sides_in_any_document(seed):
    token_words, geometry, neighbours = column_arrays(generate(seed).tokens)
    own = np.arange(len(geometry))
    assert (
        geometry.shape == (token_words[-1] + 1, WORD_GEOMETRY_WIDTH) and np.isfinite(geometry).all()
    )
    for name, other in zip(NEIGHBOURS, neighbours.T, strict=True):
        later = name in ("after", "below")
        assert other[0] == 0 and ((other == 0) | (other > own if later else other < own)).all()


def test_a_tables_scores_do_not_depend_on_its_batch():
    torch.manual_seed(0)
    network = Tagger(TaggerSettings(), LineGraphBuilder(columns=True), 1, row_columns=3).eval()
    graphs = [line_graph(table_page(rows), columns=True) for rows in (TABLE[:2], [], TABLE)]
    together = network(LineGraph.batch(graphs))
    alone = network(graphs[-1])
    torch.testing.assert_close(together.scores[-1:], alone.scores)
    torch.testing.assert_close(together.states[-len(alone.states) :], alone.states)
