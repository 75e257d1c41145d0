"""The extraction network: tokens, then segments in a graph, then a score for each token's tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from docgraph.errors import ConfigError
from docgraph.features.columns import WORD_GEOMETRY_WIDTH
from docgraph.features.geometry import GEOMETRY_WIDTH, stops_short
from docgraph.graphs.line_graph import LineGraph, LineGraphBuilder
from docgraph.inference.spans import END, IMPOSSIBLE, INSIDE, TAGS
from docgraph.nn.columns import ColumnGraph
from docgraph.nn.crf import FieldCrfs
from docgraph.nn.graph_attention import GraphAttentionStack
from docgraph.nn.linker import STATE_WIDTH, Linker
from docgraph.nn.message_passing import group_mean
from docgraph.nn.sequence import BiLstm, DilatedConvolutions, quick_dropout
from docgraph.nn.spans import Occurrences, SpanScores, span_loss
from docgraph.nn.spelling import Spelling

IMAGE_DROPOUT = 0.5


@dataclass(frozen=True)
class TaggerSettings:
    """The extraction network's parts and sizes.

    Args:
        members: Networks that are trained side by side, and whose scores are averaged.
        spelling: Embed each token's character n-grams and shape, trained from scratch.
        geometry: Tell tokens, nodes and edges where they are on the page.
        context: What mixes tokens along the reading order, before and after the graph.
        same_word: Let each token hear the other occurrences of its word in the document.
        width: Size of a token's state.
        graph_layers: Graph attention layers; 0 leaves the graph out, with its column edges.
        graph_width: Size of a node's state: half text, half image.
        heads: Attention heads in each layer.
        crf: Train a CRF beside the span loss, and decode repeating fields with it.
        links: Learn which cells make a row. Otherwise a row is the cells of one line.
        break_cost: Log odds that a predicted value loses for each break in it, unless the text
            only wraps there. Networks tend to take in one line too many.
        dropout: Dropout rate.
        word_dropout: How often training hides the spelling of the commonest words.
        rare_word_dropout: How often it hides that of the rarest.
        hash_buckets: Rows in the table of character n-grams.
    """

    members: int = 2
    spelling: bool = True
    geometry: bool = True
    context: Literal["convolutions", "lstm", "none"] = "convolutions"
    same_word: bool = True
    width: int = 128
    graph_layers: int = 3
    graph_width: int = 128
    heads: int = 4
    crf: bool = True
    links: bool = True
    break_cost: float = 2.5
    dropout: float = 0.2
    word_dropout: float = 0.15
    rare_word_dropout: float = 0.75
    hash_buckets: int = 16384

    def __post_init__(self) -> None:
        if min(self.width, self.graph_width) < 2 or self.width % 2 or self.graph_width % 2:
            raise ConfigError("model.network.width and graph_width must be even and positive.")
        if min(self.heads, self.members) < 1 or self.graph_layers < 0 or self.hash_buckets < 2:
            raise ConfigError(
                "model.network needs heads and members >= 1, graph_layers >= 0, hash_buckets >= 2."
            )
        if not all(0 <= rate < 1 for rate in (self.dropout, *self.word_dropouts)):
            raise ConfigError("model.network's dropouts must be from 0 to below 1.")

    @property
    def word_dropouts(self) -> tuple[float, float]:
        return self.word_dropout, self.rare_word_dropout

    def check(self, builder: LineGraphBuilder) -> None:
        if not self.spelling and builder.text_encoder is None:
            raise ConfigError("With model.network.spelling off, name a model.text_encoder.")
        if builder.image_encoder and not self.graph_layers:
            raise ConfigError("Images enter through the graph: set model.image_encoder to null.")


class Tagged(NamedTuple):
    scores: Tensor
    # What the linker goes by, if there are rows.
    states: Tensor | None


class SegmentGraph(nn.Module):
    """Joins each node's text and image, and runs graph attention over them."""

    def __init__(self, settings: TaggerSettings, image_width: int | None) -> None:
        super().__init__()
        width = settings.graph_width
        self.text = nn.Sequential(
            nn.LayerNorm(settings.width),
            nn.Linear(settings.width, width // 2 if image_width else width),
        )
        self.image = (
            nn.Sequential(
                nn.LayerNorm(image_width),
                nn.Dropout(settings.dropout),
                nn.Linear(image_width, width // 2),
            )
            if image_width
            else None
        )
        self.attention = GraphAttentionStack(
            width, settings.heads, settings.graph_layers, settings.dropout, settings.geometry
        )
        self.to_token = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, settings.width))

    def forward(self, graph: LineGraph, tokens: Tensor, summaries: Tensor | None) -> Tensor:
        if summaries is None:
            summaries = group_mean(tokens, graph.token_documents, len(graph.token_counts))
        nodes = group_mean(tokens, graph.token_nodes, graph.geometry.shape[0])
        nodes = self.text(nodes.index_copy(0, graph.topology.first_nodes, summaries.float()))
        if self.image is not None and graph.images is not None:
            # Whole crops are dropped, or the network would know each vendor by its look.
            seen = functional.dropout1d(
                self.image(graph.images.float()), IMAGE_DROPOUT, self.training
            )
            nodes = torch.cat([nodes, seen], dim=1)
        nodes = self.attention(graph.topology, nodes.float(), graph.geometry[:, :4])
        return self.to_token(nodes).index_select(0, graph.token_nodes)


def _placing(geometry_width: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(geometry_width, width), nn.ReLU(), nn.Linear(width, width))


class TokenScorer(nn.Module):
    """One member of the Tagger."""

    def __init__(
        self, settings: TaggerSettings, builder: LineGraphBuilder, fields: int, row_columns: int
    ) -> None:
        super().__init__()
        self.settings, self.columns = settings, fields + row_columns
        text, image, width = builder.text_encoder, builder.image_encoder, settings.width
        self.spelling = (
            Spelling(width, settings.hash_buckets, *settings.word_dropouts)
            if settings.spelling
            else None
        )
        self.from_pretrained = nn.Linear(text.width, width) if text else None
        self.place = _placing(GEOMETRY_WIDTH, width) if settings.geometry else None
        self.before_graph = self._context((1, 2, 4, 8))
        self.graph = (
            SegmentGraph(settings, image.width if image else None)
            if settings.graph_layers
            else None
        )
        self.same_word = (
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
            if settings.same_word
            else None
        )
        self.after_graph = self._context((1, 2, 1))
        emit = nn.Linear(width, self.columns * (len(TAGS) - 1))
        # Few tokens are part of a value, and training is steadier when it starts from that.
        nn.init.constant_(emit.bias, -3.0)
        nn.init.constant_(emit.bias[fields * (len(TAGS) - 1) :], -5.0)
        self.emit = nn.Sequential(nn.LayerNorm(width), emit)
        placed, joined = (
            builder.columns and on for on in (settings.geometry, settings.graph_layers)
        )
        self.word_place = _placing(WORD_GEOMETRY_WIDTH, width) if placed else None
        self.column_graph = ColumnGraph(width, settings.dropout) if joined else None
        self.state = nn.Linear(width, STATE_WIDTH) if row_columns else None
        linked = row_columns and settings.links
        self.linker = Linker(2 * row_columns, settings.dropout) if linked else None

    def _context(self, dilations: tuple[int, ...]) -> nn.Module | None:
        width, dropout = self.settings.width, self.settings.dropout
        if self.settings.context == "convolutions":
            return DilatedConvolutions(width, dilations, dropout)
        return BiLstm(width, dropout) if self.settings.context == "lstm" else None

    def forward(self, graph: LineGraph, text_states: Sequence[Tensor]) -> Tagged:
        """Scores as (token, column, tag), without the tag Outside, and each token's state."""
        counts = graph.token_counts
        tokens, summaries = self._embed(graph, text_states)
        if self.before_graph is not None:
            tokens = self.before_graph(tokens, counts)
        if self.graph is not None:
            tokens = tokens + self.graph(graph, tokens, summaries)
        if self.column_graph is not None and graph.word_neighbours is not None:
            tokens = tokens + self.column_graph(graph, tokens)
        if self.same_word is not None:
            means = group_mean(tokens, graph.words, graph.word_count)
            tokens = tokens + self.same_word(means).index_select(0, graph.words)
        if self.after_graph is not None:
            tokens = self.after_graph(tokens, counts)
        with torch.autocast(tokens.device.type, enabled=False):
            norm, emit = self.emit
            tokens = norm(tokens.float())
            scores = emit(tokens).reshape(-1, self.columns, len(TAGS) - 1)
            return Tagged(scores, self.state(tokens) if self.state else None)

    def _embed(self, graph: LineGraph, states: Sequence[Tensor]) -> tuple[Tensor, Tensor | None]:
        """Each token's first state, and each document's [CLS] state if there is a text encoder."""
        summaries = None
        if self.spelling is not None:
            tokens = self.spelling(graph)
        else:
            tokens = graph.geometry.new_zeros(len(graph.token_nodes), self.settings.width)
        if self.from_pretrained is not None:
            summaries = self.from_pretrained(torch.stack([each[0] for each in states]))
            read = torch.cat([each[1:] for each in states])
            read = quick_dropout(read, self.settings.dropout, self.training)
            tokens = tokens + self.from_pretrained(read)
        if self.place is not None:
            tokens = tokens + self.place(graph.geometry).index_select(0, graph.token_nodes)
        if self.word_place is not None and graph.word_geometry is not None:
            tokens = tokens + self.word_place(graph.word_geometry).index_select(
                0, graph.token_words
            )
        return quick_dropout(tokens, self.settings.dropout, self.training), summaries


def _padded(scores: Sequence[Tensor], counts: Tensor) -> Tensor:
    documents = [part for each in scores for part in each.split(counts.tolist())]
    padded = pad_sequence(documents, True, IMPOSSIBLE)
    # One more token of padding gives even a blank document a path.
    padded = functional.pad(padded, (0, 0, 0, 0, 0, 1), value=IMPOSSIBLE)
    return functional.pad(padded, (1, 0)).transpose(1, 2)


class Tagger(nn.Module):
    """Members that start from different weights and learn apart. They share encoders and CRF."""

    def __init__(
        self, settings: TaggerSettings, builder: LineGraphBuilder, fields: int, row_columns: int = 0
    ) -> None:
        super().__init__()
        self.settings, self.text_encoder, self.fields = settings, builder.text_encoder, fields
        text = builder.text_encoder
        self.pretrained = text.module.train() if text and not text.frozen else None
        self.members = nn.ModuleList(
            TokenScorer(settings, builder, fields, row_columns) for _ in range(settings.members)
        )
        self.crf = FieldCrfs(fields) if settings.crf and fields else None

    def count_words(self, documents: Sequence[LineGraph]) -> None:
        for part in self.modules():
            if isinstance(part, Spelling):
                part.count_words(documents)

    @property
    def linkers(self) -> list[Any]:
        return [member.linker for member in self.members]

    def forward(self, graph: LineGraph) -> Tagged:
        """Emissions as (document, column, token, tag), and states as (token, member, channel).

        Padding can only be Outside. The emissions are the members' mean; but in training, each
        member's documents follow the last one's.
        """
        if self.training:
            return self.each_members(graph)
        scores, states = self.mean_scores(graph)
        return Tagged(_padded([scores], graph.token_counts), states)

    def each_members(self, graph: LineGraph) -> Tagged:
        scores, states = self._members_scores(graph)
        return Tagged(_padded(scores, graph.token_counts), states)

    def mean_scores(self, graph: LineGraph) -> Tagged:
        """What prediction goes by. Scores are (token, column, tag), without the tag Outside."""
        scores, states = self._members_scores(graph)
        return Tagged(self._mean(graph, scores), states)

    def link(self, kinds: Tensor, sources: Tensor, targets: Tensor, pairs: Tensor) -> Tensor:
        """The mean score of the members' linkers. States have an axis for the member."""
        scores = [
            linker(kinds, sources[:, member], targets[:, :, member], pairs)
            for member, linker in enumerate(self.linkers)
        ]
        return torch.stack(scores).mean(0)

    def _mean(self, graph: LineGraph, scores: list[Tensor]) -> Tensor:
        is_field = graph.geometry.new_tensor([at < self.fields for at in range(scores[0].shape[1])])
        return torch.stack(scores).mean(0) - self._break_costs(graph) * is_field[:, None]

    def _members_scores(self, graph: LineGraph) -> tuple[list[Tensor], Tensor | None]:
        text_states = self._text_states(graph)
        scores, states = zip(*(member(graph, text_states) for member in self.members), strict=True)
        return list(scores), None if states[0] is None else torch.stack(states, 1)

    def _break_costs(self, graph: LineGraph) -> Tensor:
        """As (token, 1, tag), without the tag Outside."""
        before = graph.token_nodes.roll(1, 0)
        after_break = (graph.token_nodes == before + 1) & stops_short(graph.geometry)[before]
        goes_on = graph.geometry.new_tensor([tag in (INSIDE, END) for tag in TAGS[1:]])
        return self.settings.break_cost * after_break[:, None, None] * goes_on

    def _text_states(self, graph: LineGraph) -> list[Tensor]:
        if self.text_encoder is not None and graph.pieces:
            boxes = graph.geometry[graph.token_nodes, :4].split(graph.token_counts.tolist())
            return list(map(self.text_encoder.encode, graph.pieces, boxes))
        return [each.to(graph.geometry.device).float() for each in graph.text_states]

    def loss(self, emissions: Tensor, counts: Tensor, found: Occurrences, known: Tensor) -> Tensor:
        """The summed loss of the batch's fields, averaged over the members."""
        losses = []
        with torch.autocast(emissions.device.type, enabled=False):
            for own in emissions.split(len(counts)):
                spans = SpanScores(own)
                loss = span_loss(spans, found, known)
                if self.crf is not None:
                    loss = loss + self.crf.loss(own, counts, spans, found, known)
                losses.append(loss)
        return torch.stack(losses).mean()
