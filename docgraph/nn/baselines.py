"""The classification paper's baselines. The extraction paper's are settings of the Tagger."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn import functional

from docgraph.components import Component
from docgraph.encoders.base import TextEncoder
from docgraph.errors import ConfigError
from docgraph.features.regions import Vocabularies
from docgraph.features.word2vec import WordVectors
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.nn.sorter import ClassNetwork, Scores, Standardise


class Baseline(Component, ABC):
    """A network that takes the place of the graph network."""

    @abstractmethod
    def network(
        self, builder: RegionGraphBuilder, vocabularies: Vocabularies, classes: int
    ) -> ClassNetwork: ...


@dataclass(frozen=True)
class PageHead(Baseline):
    """A dense layer on the frozen image features of the whole page.

    Args:
        width: Width of the dense layer.
        dropout: Dropout rate before and after it.
    """

    width: int = 512
    dropout: float = 0.5

    def network(
        self, builder: RegionGraphBuilder, vocabularies: Vocabularies, classes: int
    ) -> ClassNetwork:
        if builder.image_encoder is None or not builder.page_node:
            raise ConfigError("PageHead needs model.image_encoder and model.page_node.")
        return _PageHead(self, builder.image_encoder.width, classes)


class _PageHead(ClassNetwork):
    def __init__(self, settings: PageHead, inputs: int, classes: int) -> None:
        super().__init__()
        self.scale = Standardise(inputs)
        self.head = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(inputs, settings.width),
            nn.ReLU(),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.width, classes),
        )

    def initialise(self, batches: Sequence[RegionGraph], labels: Sequence[int]) -> None:
        self.scale.measure(graph.page_images for graph in batches)

    def forward(self, graph: RegionGraph) -> Scores:
        return Scores.both(self.head(self.scale(graph.page_images)))


@dataclass(frozen=True)
class TransformerHead(Baseline):
    """A linear layer on a tuned text encoder's states, averaged over the whole document.

    Args:
        dropout: Dropout rate before it.
    """

    dropout: float = 0.1

    def network(
        self, builder: RegionGraphBuilder, vocabularies: Vocabularies, classes: int
    ) -> ClassNetwork:
        if builder.text_encoder is None or builder.text_encoder.frozen:
            raise ConfigError("TransformerHead needs a model.text_encoder with frozen: false.")
        return _TransformerHead(self, builder.text_encoder, classes)


class _TransformerHead(ClassNetwork):
    def __init__(self, settings: TransformerHead, encoder: TextEncoder, classes: int) -> None:
        super().__init__()
        self.encoder, self.pretrained = encoder, encoder.module.train()
        self.head = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(encoder.width, classes))

    def forward(self, graph: RegionGraph) -> Scores:
        documents = [
            self.encoder.encode(pieces, torch.zeros(len(pieces.tokens.unique()), 4)).mean(0)
            for pieces in graph.pieces
        ]
        return Scores.both(self.head(torch.stack(documents)))


@dataclass(frozen=True)
class WordLstm(Baseline):
    """DocBERT's student: a one-layer BiLSTM over the words, max-pooled.

    Its word vectors start as word2vec's, and are tuned.

    Args:
        width: Size of each direction's state.
        dropout: Dropout rate on the word vectors and on the pooled state.
    """

    width: int = 128
    dropout: float = 0.3

    def network(
        self, builder: RegionGraphBuilder, vocabularies: Vocabularies, classes: int
    ) -> ClassNetwork:
        if vocabularies.word_vectors is None or not builder.word_order:
            raise ConfigError("WordLstm needs model.word2vec and model.word_order.")
        return _WordLstm(self, vocabularies.word_vectors, classes)


class _WordLstm(ClassNetwork):
    def __init__(self, settings: WordLstm, words: WordVectors, classes: int) -> None:
        super().__init__()
        # The last row is for unknown words.
        vectors = functional.pad(torch.tensor(words.vectors), (0, 0, 0, 1))
        self.words = nn.Embedding.from_pretrained(vectors, freeze=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(vectors.shape[1], settings.width, bidirectional=True)
        self.head = nn.Linear(2 * settings.width, classes)

    def forward(self, graph: RegionGraph) -> Scores:
        lengths = [len(rows) for rows in graph.word_rows]
        words = self.dropout(self.words(torch.cat(graph.word_rows).to(self.head.weight.device)))
        # One document at a time: on a CPU, torch has a fast kernel only for unpacked input.
        pooled = [self.lstm(document)[0].amax(0) for document in words.split(lengths)]
        return Scores.both(self.head(self.dropout(torch.stack(pooled))))
