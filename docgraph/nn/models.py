"""The two models with their networks in torch: to train, for GPUs, and where ONNX cannot serve."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from docgraph.errors import ConfigError
from docgraph.features.regions import Vocabularies
from docgraph.fields.schema import Schema
from docgraph.fields.tokens import Span, Tokens
from docgraph.graphs.builder import GraphBuilder
from docgraph.graphs.line_graph import LineGraph, LineGraphBuilder
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.inference.classifier import Classifier, Opinion
from docgraph.inference.extractor import Extractor
from docgraph.inference.judgement import Findings
from docgraph.inference.marks import Scored
from docgraph.inference.model import Model, Reading
from docgraph.inference.spans import Chain, Window, windows
from docgraph.nn.baselines import Baseline
from docgraph.nn.sorter import ClassNetwork, Scores, Sorter, SorterSettings
from docgraph.nn.syllabus import Syllabus
from docgraph.nn.tagger import Tagged, Tagger, TaggerSettings
from docgraph.reading.looks import Look
from docgraph.reading.reader import Reader

# Tokenizers are not thread-safe.
_TURN = threading.Lock()


class TorchModel(Model):
    builder: GraphBuilder
    network: nn.Module
    settings: object
    # Hashes of the documents and labels that it has learned, for a fit that goes on from it.
    learned: np.ndarray | None = None

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @property
    def looks(self) -> list[Look]:
        return self.builder.looks

    @contextmanager
    def turn(self, spare_cores: int) -> Iterator[None]:
        with _TURN:
            # torch's threads spin as they wait for each other, which on busy cores costs tenfold.
            usual = torch.get_num_threads()
            torch.set_num_threads(max(min(usual, spare_cores), 1))
            try:
                yield
            finally:
                torch.set_num_threads(usual)

    def move_to(self, device: torch.device) -> None:
        self.network.to(device)
        self.builder.move_encoders(device)
        self.back_end = device.type


class TorchExtractor(Extractor, TorchModel):
    builder: LineGraphBuilder
    network: Tagger

    def __init__(
        self, reader: Reader, builder: LineGraphBuilder, settings: TaggerSettings, schema: Schema
    ) -> None:
        super().__init__(reader, builder.features, schema)
        self.builder, self.settings = builder, settings
        row_columns = sum(map(len, schema.row_columns))
        self.network = Tagger(settings, builder, len(schema.fields), row_columns)
        self.link = self._link if settings.links else None

    @property
    def chains(self) -> list[Chain]:
        return self.network.crf.as_arrays() if self.network.crf else []

    def scores(self, reading: Reading, tokens: Tokens) -> Iterator[Scored]:
        return self._window_scores(self.builder.build(reading, tokens))

    def findings(self, graph: LineGraph, tokens: Tokens) -> Findings:
        return self.decode(self._window_scores(graph), tokens)

    def batch_findings(self, tagged: Tagged, documents: Sequence[Tokens]) -> list[Findings]:
        """From the network's output for a batch of whole documents."""
        found, first = [], 0
        for own, tokens in zip(tagged.scores.numpy(force=True), documents, strict=True):
            whole, states = Span(0, len(tokens)), _array(tagged.states, first, first + len(tokens))
            scores = [Scored(own[:, : whole.stop], states, Window(whole, whole))]
            found.append(self.decode(scores if whole.stop else [], tokens))
            first += len(tokens)
        return found

    def _window_scores(self, graph: LineGraph) -> Iterator[Scored]:
        for window in windows(len(graph.words)):
            with torch.inference_mode():
                emissions, states = self.network(graph.part(*window.seen).to(self.device))
            yield Scored(emissions[0, :, :-1].numpy(force=True), _array(states), window)

    @torch.no_grad()
    def _link(self, inputs: dict[str, np.ndarray]) -> np.ndarray:
        tensors = {name: torch.from_numpy(each).to(self.device) for name, each in inputs.items()}
        return self.network.link(**tensors).numpy(force=True)


def _array(rows: Tensor | None, start: int = 0, stop: int | None = None) -> np.ndarray | None:
    return None if rows is None else rows[start:stop].numpy(force=True)


class TorchClassifier(Classifier, TorchModel):
    builder: RegionGraphBuilder
    network: ClassNetwork

    def __init__(
        self,
        reader: Reader,
        builder: RegionGraphBuilder,
        settings: SorterSettings | Baseline,
        classes: Sequence[str],
        vocabularies: Vocabularies,
    ) -> None:
        super().__init__(reader, builder.features, classes, vocabularies)
        self.builder, self.settings = builder, settings
        if isinstance(settings, Baseline):
            self.network = settings.network(builder, vocabularies, len(classes))
        else:
            self.network = Sorter(settings, builder, len(vocabularies.tfidf or ()), len(classes))
        # For a later fit that goes on from this one.
        self.syllabus: Syllabus | None = None

    def save_arrays(self, folder: Path) -> None:
        super().save_arrays(folder)
        if self.syllabus:
            self.syllabus.save(folder)

    def images(self, reading: Reading) -> list[np.ndarray]:
        return self.builder.images(reading)

    def opinion_with(self, reading: Reading, images: Sequence[np.ndarray]) -> Opinion:
        return self.opinion_of(self.builder.build(reading, self.vocabularies, images))

    @torch.no_grad()
    def opinion_of(self, graph: RegionGraph) -> Opinion:
        return opinions(self.network(graph.to(self.device)))[0]


def opinions(scores: Scores) -> list[Opinion]:
    return list(map(Opinion, *(each.numpy(force=True) for each in scores)))


def usable_device(name: str | None) -> torch.device:
    """By default a GPU if there is one."""
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        # Spans are scored in float64, which Apple's MPS lacks.
        return torch.empty(0, dtype=torch.float64, device=name).device
    # torch raises AssertionError when it was built without the device.
    except (RuntimeError, AssertionError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise ConfigError(f"Cannot use the device {name!r}: {cause}") from error
