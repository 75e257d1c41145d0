"""Passing messages between words: along lines and columns, and from headings."""

from torch import Tensor, nn

from docgraph.features.columns import NEIGHBOURS
from docgraph.graphs.line_graph import LineGraph
from docgraph.nn.message_passing import group_mean
from docgraph.nn.sequence import quick_dropout

_LAYERS = 2


class ColumnGraph(nn.Module):
    """A relational graph convolution. A word has one edge of each kind, with weights of its own."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout, said = dropout, width // 2
        self.says = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, said)) for _ in range(_LAYERS)
        )
        self.keeps = nn.ModuleList(nn.Linear(said, width) for _ in range(_LAYERS))
        self.hears = nn.ModuleList(nn.Linear(said * len(NEIGHBOURS), width) for _ in range(_LAYERS))

    def forward(self, graph: LineGraph, tokens: Tensor) -> Tensor:
        """What each token learns from its word's neighbours."""
        assert graph.token_words is not None and graph.word_neighbours is not None
        count, sources = graph.word_neighbours.shape[0], graph.word_neighbours.flatten()
        words = first = group_mean(tokens, graph.token_words, count)
        for says, keeps, hears in zip(self.says, self.keeps, self.hears, strict=True):
            said = says(words)
            heard = hears(said.index_select(0, sources).reshape(count, -1)) + keeps(said)
            words = words + quick_dropout(heard.relu(), self.dropout, self.training)
        return (words - first).index_select(0, graph.token_words)
