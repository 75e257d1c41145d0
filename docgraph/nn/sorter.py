"""The classification network: a graph network on the regions, with a linear readout beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from docgraph.errors import ConfigError
from docgraph.features.regions import LAYOUT_WIDTH
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.nn.dgcnn import Dgcnn
from docgraph.nn.exemplars import Exemplars
from docgraph.nn.linear_readout import Legacy, LinearReadout, Problem
from docgraph.nn.region_network import RegionNetwork

# The linear readout's scores run from 0 to 1, which is about this many log odds.
MARGIN_TO_ODDS = 8.0
# The weights that have a row for each term, and the axes that have a place for each class.
_TABLES = ("linear.weights", "regions.table")
_CLASS_AXES = {
    **dict.fromkeys([*_TABLES, "regions.own.weight", "regions.whole.weight"], 1),
    **dict.fromkeys(["linear.bias", "regions.bias", "regions.head.weight", "regions.head.bias"], 0),
    **dict.fromkeys(["dgcnn.head.8.weight", "dgcnn.head.8.bias", "exemplars.rows"], 0),
}


@dataclass(frozen=True)
class SorterSettings:
    """The classification network's parts and sizes.

    Args:
        pooling: `sort` is the paper's DGCNN. With `attention`, regions also have their terms.
        channels: Width of each graph convolution.
        layers: Graph convolutions. DGCNN adds one of a single channel, to sort the nodes by.
        k: Nodes that DGCNN's SortPooling keeps.
        dense: Width of DGCNN's dense layer.
        dropout: Dropout rate before the last layer.
        input_dropout: Dropout rate on the nodes' text and image features.
        linear_share: The linear readout's share of the scores; with 0 the graph network decides.
        exemplars: Documents of each class whose look is kept, to tell pages of no known class.
    """

    pooling: Literal["attention", "sort"] = "attention"
    channels: int = 64
    layers: int = 3
    k: int = 16
    dense: int = 128
    dropout: float = 0.5
    input_dropout: float = 0.2
    linear_share: float = 0.5
    exemplars: int = 100

    def __post_init__(self) -> None:
        if (
            min(self.channels, self.layers, self.dense, self.exemplars + 1) < 1
            or self.k < Dgcnn.LEAST_K
        ):
            raise ConfigError(
                f"model.network needs sizes above 0, and k of {Dgcnn.LEAST_K} or more."
            )
        if not all(0 <= rate < 1 for rate in (self.dropout, self.input_dropout, self.linear_share)):
            raise ConfigError("model.network's dropouts and linear_share go from 0 to below 1.")

    @property
    def shape(self) -> tuple[object, ...]:
        """All that two networks must agree in, for one to take the other's weights."""
        return self.pooling, self.channels, self.layers, self.k, self.dense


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


class Trials(NamedTuple):
    """What a network can tell of its training documents without being trained again."""

    # By their place, the support that documents would have had if left out
    held_out: dict[int, np.ndarray]
    # Each class's mean features in the linear readout
    centres: np.ndarray | None


class ClassNetwork(nn.Module):
    """Gives each document of a RegionGraph its `Scores`."""

    def initialise(self, batches: Sequence[RegionGraph], labels: Sequence[int]) -> None:
        """Set all that is solved and not learned, from every training document."""

    def finish(
        self, batches: Sequence[RegionGraph], labels: Sequence[int], folds: Sequence[int]
    ) -> Trials:
        """Once training is over, make use of the training and validation documents."""
        return Trials({}, None)


class Sorter(ClassNetwork):
    def __init__(
        self, settings: SorterSettings, builder: RegionGraphBuilder, terms: int, classes: int
    ) -> None:
        super().__init__()
        self.settings, self.terms, self.classes = settings, terms, classes
        image_width = builder.image_encoder.width if builder.image_encoder else 0
        page_width = image_width * builder.page_node
        widths = {
            "words": builder.word2vec.width if builder.word2vec else 0,
            "images": image_width,
            "page_images": page_width,
        }
        self.scales = nn.ModuleDict({name: Standardise(n) for name, n in widths.items() if n})
        self.input_dropout = nn.Dropout(settings.input_dropout)
        inputs = LAYOUT_WIDTH + widths["words"] + image_width
        sizes = settings.channels, settings.layers
        self.dgcnn = self.regions = None
        if settings.pooling == "sort":
            self.dgcnn = Dgcnn(
                inputs, classes, *sizes, settings.k, settings.dense, settings.dropout
            )
        else:
            self.regions = RegionNetwork(
                inputs, terms, page_width, classes, *sizes, settings.dropout
            )
        wanted = (settings.linear_share or self.regions) and (terms or page_width)
        self.linear = LinearReadout(terms, page_width, classes) if wanted else None
        wanted = wanted and settings.exemplars and page_width
        self.exemplars = Exemplars(classes, settings.exemplars, page_width) if wanted else None
        self.is_measured = False
        self.legacy: Legacy | None = None

    def _scaled(self, graph: RegionGraph, name: str) -> Tensor | None:
        return self.scales[name](getattr(graph, name)) if name in self.scales else None

    @torch.no_grad()
    def take_over(self, earlier: "Sorter", places: Sequence[int]) -> None:
        """Start from a trained network, whose classes have these places among ours."""
        own = self.state_dict()
        for name, weights in earlier.state_dict().items():
            if name in _TABLES:
                weights = self.with_new_terms(weights, earlier)
            if name not in own:
                continue
            if (axis := _CLASS_AXES.get(name)) is None:
                own[name].copy_(weights)
            else:
                own[name].zero_().index_copy_(axis, torch.tensor(places), weights)
        self.is_measured = True

    def with_new_terms(self, table: Tensor, earlier: "Sorter") -> Tensor:
        """One of the earlier network's tables, with zeros for the terms that it lacked."""
        added = table.new_zeros(self.terms - earlier.terms, table.shape[1])
        return torch.cat([table[: earlier.terms], added, table[earlier.terms :]])

    def initialise(self, batches: Sequence[RegionGraph], labels: Sequence[int]) -> None:
        for name, scale in () if self.is_measured else self.scales.items():
            assert isinstance(scale, Standardise)
            scale.measure(getattr(graph, name) for graph in batches)
        self._solve(batches, labels)

    def finish(
        self, batches: Sequence[RegionGraph], labels: Sequence[int], folds: Sequence[int]
    ) -> Trials:
        if (problem := self._solve(batches, labels)) is None:
            return super().finish(batches, labels, folds)
        margins = problem.held_out(folds)
        if self.exemplars:
            images = torch.cat([self.scales["page_images"](each.page_images) for each in batches])
            places = self.exemplars.learn(images, labels, keep=self.legacy is not None)
            their_folds = torch.tensor([*folds, -1])[places]
            for fold in {folds[place] for place in margins}:
                held = [place for place in margins if folds[place] == fold]
                gains = self.exemplars(images[held], their_folds == fold).numpy()
                margins |= {at: margins[at] + each for at, each in zip(held, gains, strict=True)}
        supports = {place: MARGIN_TO_ODDS * each for place, each in margins.items()}
        return Trials(supports, problem.centres())

    def _solve(self, batches: Sequence[RegionGraph], labels: Sequence[int]) -> Problem | None:
        """Whatever the linear readout learns, the graph network is taught."""
        if self.linear is None:
            return None
        rows = self.linear.rows((graph, self._scaled(graph, "page_images")) for graph in batches)
        moved = self.linear.solve(problem := Problem(rows, labels, self.classes, self.legacy))
        if self.regions:
            self.regions.take_in(*moved)
        return problem

    def forward(self, graph: RegionGraph) -> Scores:
        """Each document's scores. In training they are the graph network's alone.

        The linear readout already fits the training documents, and would leave it nothing to learn.
        """
        pages = self._scaled(graph, "page_images")
        parts = (self._scaled(graph, "words"), self._scaled(graph, "images"), pages)
        words, images, seen = (each if each is None else self.input_dropout(each) for each in parts)
        if self.dgcnn:
            nodes = [each for each in (graph.layout, words, images) if each is not None]
            scores = self.dgcnn(graph.topology, torch.cat(nodes, dim=1)).float()
        else:
            assert self.regions is not None
            scores = self.regions(graph, words, images, seen).float()
        if self.linear is None or self.training:
            return Scores.both(scores)
        # Confidence rests on it, as it is quick to cross-validate: all documents calibrate it.
        linear = MARGIN_TO_ODDS * self.linear(graph, pages)
        support = linear + MARGIN_TO_ODDS * self.exemplars(pages) if self.exemplars else linear
        return Scores(torch.lerp(scores, linear, self.settings.linear_share), support)
