import pytest
import torch

from docgraph.document import Box, Page, Region
from docgraph.features.tfidf import TfidfSettings
from docgraph.features.word2vec import Word2VecSettings
from docgraph.graphs.line_graph import LineGraph, LineGraphBuilder
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.graphs.topology import Topology
from docgraph.inference.spans import BEGIN, INSIDE
from docgraph.nn.dgcnn import sort_pool
from docgraph.nn.sorter import Sorter, SorterSettings, Standardise
from docgraph.nn.tagger import Tagger, TaggerSettings
from tests.drawing import line_graph, page_of, page_of_lines, reading_of


def test_sort_pooling_matches_a_case_worked_by_hand():
    first = [[1.0, 9.0, 0.2], [8.0, 2.0, 0.9], [3.0, 7.0, -0.5], [6.0, 4.0, 0.4]]
    second = [[5.0, 0.0, -0.7], [0.0, 5.0, 1.0]]
    pooled = sort_pool(torch.tensor(first + second), torch.tensor([4, 2]), k=3)
    expected = [[first[1], first[3], first[0]], [second[1], second[0], [0.0, 0.0, 0.0]]]
    assert torch.equal(pooled, torch.tensor(expected))


@pytest.mark.parametrize("context", ["convolutions", "lstm"])
def test_a_documents_tags_do_not_depend_on_its_batch(context):
    torch.manual_seed(0)
    network = Tagger(TaggerSettings(context=context), LineGraphBuilder(), fields=2).eval()
    graphs = [
        line_graph(page_of_lines("Total 9.00", "Cash 10.00")),
        line_graph(page_of()),
        line_graph(page_of_lines("Total")),
        line_graph(page_of_lines(*["Total of a much longer page"] * 9)),
    ]
    together = network(LineGraph.batch(graphs)).scores
    for graph, emissions in zip(graphs, together, strict=True):
        [alone] = network(graph).scores
        torch.testing.assert_close(emissions[:, : alone.shape[1]], alone)


def test_only_the_global_node_carries_the_last_line_to_the_first():
    torch.manual_seed(0)
    network = Tagger(TaggerSettings(), LineGraphBuilder(), fields=1).eval()
    filler = [" ".join(letter * size for size in range(1, 7)) for letter in "abcdefghijkl"]

    def first_token_changes(global_node):
        pages = [page_of_lines("Title", *filler, last) for last in ("paid", "void")]
        one, other = (network(line_graph(page, global_node=global_node)).scores for page in pages)
        return not torch.allclose(one[0, 0, 0], other[0, 0, 0], atol=1e-6, rtol=0)

    assert first_token_changes(global_node=True)
    assert not first_token_changes(global_node=False)


@pytest.mark.parametrize("pooling", ["attention", "sort"])
def test_a_documents_class_scores_do_not_depend_on_its_batch(pooling):
    torch.manual_seed(0)
    texts = [["dear sir", "yours truly"], [], ["invoice total", "dear sir"] * 15, ["invoice total"]]
    readings = [
        reading_of(
            Page(1, 1, (), tuple(Region(t, Box(0, i / 40, 1, i / 39)) for i, t in enumerate(page)))
        )
        for page in texts
    ]
    builder = RegionGraphBuilder(word2vec=Word2VecSettings(), tfidf=TfidfSettings())
    vocabularies = builder.learn([reading.document for reading in readings])
    graphs = [builder.build(reading, vocabularies) for reading in readings]
    network = Sorter(SorterSettings(pooling), builder, len(vocabularies.tfidf), classes=2).eval()
    network.initialise([RegionGraph.batch(graphs)], [0, 0, 1, 1])
    if network.regions:
        # It starts at zero, which would hide the regions.
        torch.nn.init.normal_(network.regions.head.weight, std=0.05)
    together = network(RegionGraph.batch(graphs)).choice
    torch.testing.assert_close(together, torch.cat([network(graph).choice for graph in graphs]))
    assert together.argmax(1).tolist() == [0, 0, 1, 1]


def test_the_whole_network_gives_the_same_on_the_edge_list(monkeypatch):
    torch.manual_seed(0)
    network = Tagger(TaggerSettings(), LineGraphBuilder(), fields=2).eval()
    graph = line_graph(page_of_lines("Shop", "Total 9.00", "Cash 10.00"))

    def output_and_gradients():
        scores = network(graph).scores[:, :, :-1]
        return scores, torch.autograd.grad(scores.sum(), list(network.members.parameters()))

    in_dgl = output_and_gradients()
    monkeypatch.setattr(Topology, "in_dgl", False)
    torch.testing.assert_close(output_and_gradients(), in_dgl, atol=1e-4, rtol=1e-4)


def test_members_learn_apart_and_predict_their_mean():
    settings = TaggerSettings(members=3, dropout=0, break_cost=0, spelling=False)
    network = Tagger(settings, LineGraphBuilder(), fields=1)
    graph = line_graph(page_of_lines("Total 9.00"))
    apart = network.train()(graph).scores
    assert len(apart) == 3 and not torch.allclose(apart[0], apart[1])
    torch.testing.assert_close(network.eval()(graph).scores, apart.mean(0, keepdim=True))


def test_a_value_pays_for_a_line_break_unless_the_line_was_full():
    graph = line_graph(
        page_of(
            ("full", 0.1, 0.1, 0.9, 0.12),
            ("short", 0.1, 0.2, 0.3, 0.22),
            ("last", 0.1, 0.3, 0.5, 0.32),
        )
    )

    def scores(cost):
        torch.manual_seed(0)
        return (
            Tagger(TaggerSettings(break_cost=cost), LineGraphBuilder(), 1)
            .eval()(graph)
            .scores[0, 0, :3]
        )

    paid = scores(0) - scores(2)
    assert paid[:, INSIDE].tolist() == pytest.approx([0, 0, 2], abs=1e-5)
    assert not paid[:, BEGIN].any()


def test_text_files_among_scans_do_not_shift_the_image_features():
    rows = torch.tensor([[1.0, 10.0], [3.0, 30.0], [0.0, 0.0]])
    scale = Standardise(2)
    scale.measure(rows.split(1))
    assert scale(rows).tolist() == [[-1, -1], [1, 1], [0, 0]]
