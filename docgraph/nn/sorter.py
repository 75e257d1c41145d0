"""The classification network: DGCNN on the region graph, with a linear readout beside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from docgraph.errors import ConfigError
from docgraph.features.regions import LAYOUT_WIDTH
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.nn.dgcnn import Dgcnn
from docgraph.nn.linear_readout import LinearReadout

# The linear readout's scores run from 0 to 1, which is about this many log odds.
MARGIN_TO_ODDS = 8.0


@dataclass(frozen=True)
class SorterSettings:
    """The classification network's parts and sizes.

    Args:
        channels: Width of each graph convolution.
        layers: Graph convolutions, before the one-channel layer that nodes are sorted by.
        k: Nodes that SortPooling keeps.
        dense: Width of the dense layer.
        dropout: Dropout rate after the dense layer.
        input_dropout: Dropout rate on the nodes' text and image features.
        linear_share: The linear readout's share of the scores; 0 leaves it out.
    """

    channels: int = 64
    layers: int = 3
    k: int = 16
    dense: int = 128
    dropout: float = 0.5
    input_dropout: float = 0.2
    linear_share: float = 0.8

    def __post_init__(self) -> None:
        if min(self.channels, self.layers, self.dense) < 1 or self.k < Dgcnn.LEAST_K:
            raise ConfigError(
                f"model.network needs sizes above 0, and k of {Dgcnn.LEAST_K} or more."
            )
        if not all(0 <= rate < 1 for rate in (self.dropout, self.input_dropout, self.linear_share)):
            raise ConfigError("model.network's dropouts and linear_share go from 0 to below 1.")


class Standardise(nn.Module):
    """Gives each feature the mean 0 and spread 1 that it has in the training data.

    A row of zeros stands for nothing to see, such as a text file's image, and stays one.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(width))
        self.spread = nn.Buffer(torch.ones(width))

    def measure(self, batches: Iterable[Tensor | None]) -> None:
        counts, moments = [], []
        for batch in batches:
            if batch is not None and len(rows := batch[batch.any(1)]):
                counts.append([len(rows)])
                moments.append(torch.stack(torch.std_mean(rows.float(), dim=0, correction=0)))
        if not counts:
            return
        spreads, means = torch.stack(moments, dim=1).double()
        shares = functional.normalize(means.new_tensor(counts), p=1, dim=0)
        mean = (shares * means).sum(0)
        spread = (shares * (spreads**2 + (means - mean) ** 2)).sum(0).sqrt().float()
        self.mean.copy_(mean)
        # A feature that hardly varied in training must not explode when it does.
        self.spread.copy_(spread.clamp(min=0.1 * float(spread.mean()) or 1))

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.spread * (rows != 0).any(1, keepdim=True)


class Scores(NamedTuple):
    """By document and class: the scores that choose the label, and those behind its confidence."""

    choice: Tensor
    support: Tensor

    @classmethod
    def both(cls, scores: Tensor) -> "Scores":
        return cls(scores.float(), scores.float())


class ClassNetwork(nn.Module):
    """Gives each document of a RegionGraph its `Scores`."""

    def initialise(self, batches: Sequence[RegionGraph], labels: Sequence[int]) -> None:
        """Set all that is solved and not learned, from every training document."""

    def finish(
        self, batches: Sequence[RegionGraph], labels: Sequence[int], folds: Sequence[int]
    ) -> dict[int, Tensor]:
        """Once training is over, make use of the training and validation documents.

        Return, by their place, the support that documents would have had if left out.
        """
        return {}


class Sorter(ClassNetwork):
    def __init__(
        self, settings: SorterSettings, builder: RegionGraphBuilder, terms: int, classes: int
    ) -> None:
        super().__init__()
        self.settings = settings
        image_width = builder.image_encoder.width if builder.image_encoder else 0
        widths = {
            "words": builder.word2vec.width if builder.word2vec else 0,
            "images": image_width,
            "page_images": image_width * builder.page_node,
        }
        self.scales = nn.ModuleDict({name: Standardise(n) for name, n in widths.items() if n})
        self.input_dropout = nn.Dropout(settings.input_dropout)
        self.dgcnn = Dgcnn(
            LAYOUT_WIDTH + widths["words"] + image_width,
            classes,
            *(settings.channels, settings.layers, settings.k, settings.dense, settings.dropout),
        )
        wanted = settings.linear_share and (terms or widths["page_images"])
        self.linear = LinearReadout(terms, widths["page_images"], classes) if wanted else None

    def _scaled(self, graph: RegionGraph, name: str) -> Tensor | None:
        return self.scales[name](getattr(graph, name)) if name in self.scales else None

    def initialise(self, batches: Sequence[RegionGraph], labels: Sequence[int]) -> None:
        for name, scale in self.scales.items():
            assert isinstance(scale, Standardise)
            scale.measure(getattr(graph, name) for graph in batches)
        if self.linear is not None:
            self.linear.solve(self.linear.rows(self._with_images(batches)), labels)

    def finish(
        self, batches: Sequence[RegionGraph], labels: Sequence[int], folds: Sequence[int]
    ) -> dict[int, Tensor]:
        if self.linear is None:
            return {}
        self.linear.solve(rows := self.linear.rows(self._with_images(batches)), labels)
        margins = self.linear.held_out(rows, labels, folds)
        return {place: MARGIN_TO_ODDS * each for place, each in margins.items()}

    def _with_images(
        self, batches: Sequence[RegionGraph]
    ) -> Iterator[tuple[RegionGraph, Tensor | None]]:
        return ((graph, self._scaled(graph, "page_images")) for graph in batches)

    def forward(self, graph: RegionGraph) -> Scores:
        """Each document's scores. In training they are the graph network's alone.

        The linear readout already fits the training documents, and would leave it nothing to learn.
        """
        features = (self._scaled(graph, name) for name in ("words", "images"))
        nodes = [self.input_dropout(part) for part in features if part is not None]
        scores = self.dgcnn(graph.topology, torch.cat([graph.layout, *nodes], dim=1)).float()
        if self.linear is None or self.training:
            return Scores.both(scores)
        # Confidence rests on it, as it is quick to cross-validate: all documents calibrate it.
        linear = MARGIN_TO_ODDS * self.linear(graph, self._scaled(graph, "page_images"))
        return Scores(torch.lerp(scores, linear, self.settings.linear_share), linear)
