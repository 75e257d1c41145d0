import pytest

from docgraph.document import Box, Page, Region
from docgraph.features.regions import Vocabularies
from docgraph.graphs.region_graph import RegionGraphBuilder
from tests.drawing import edges_of, reading_of


def column(*tops):
    return Page(600, 800, (), tuple(Region("text", Box(0.1, top, 0.9, top + 0.01)) for top in tops))


def joined(*pages, **settings):
    graph = RegionGraphBuilder(**settings).build(reading_of(*pages), Vocabularies(None, None))
    edges = edges_of(graph.topology)
    assert edges == sorted((b, a) for a, b in edges)
    return [(a, b) for a, b in edges if a < b]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("reading_order", [(0, 1), (1, 2)]), ("complete", [(0, 1), (0, 2), (1, 2)])],
)
def test_edge_rules(rule, expected):
    assert joined(column(0.1, 0.2, 0.3), edges=rule, page_node=False) == expected


def test_nearest_neighbours_leave_distant_groups_apart():
    page = column(0.1, 0.12, 0.14, 0.16, 0.8, 0.82, 0.84, 0.86)
    edges = joined(page, edges="nearest", page_node=False)
    assert len(edges) == 12
    assert all((a < 4) == (b < 4) for a, b in edges)


def test_page_nodes_join_their_regions_and_the_next_page():
    edges = joined(column(0.1, 0.2), column(0.5), edges="reading_order")
    assert edges == [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4)]


def test_a_blank_page_has_a_node_even_without_page_nodes():
    assert joined(column(), column(0.5), page_node=False) == [(0, 1)]
