"""The two models with their networks in ONNX Runtime, which needs no torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from docgraph.features.lines import LineFeatures
from docgraph.features.regions import RegionFeatures
from docgraph.fields.schema import Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.classifier import Classifier, Opinion
from docgraph.inference.cuts import Cutter
from docgraph.inference.extractor import Extractor
from docgraph.inference.marks import Scored
from docgraph.inference.model import Manifest, Reading
from docgraph.inference.spans import Chain, windows
from docgraph.onnx_runtime import Session
from docgraph.reading.looks import Look, Square
from docgraph.reading.pool import usable_cores
from docgraph.reading.reader import Reader
from docgraph.storage.shelf import Shelf

NETWORK, IMAGE_ENCODER, CHAINS = "network.onnx", "image_encoder.onnx", "crf.safetensors"
LINKER = "linker.onnx"
# A page's few hundred patches are too little work for more.
_MOST_THREADS = 4
_MOST_HELD_BYTES = 16 * 2**20


class ExportedExtractor(Extractor):
    def __init__(
        self, folder: Path, manifest: Manifest, reader: Reader, features: LineFeatures
    ) -> None:
        super().__init__(reader, features, Schema.of_manifest(manifest))
        self._network = Session(folder / NETWORK)
        self._chains = []
        settings = manifest["network"]["settings"]
        if settings["links"] and self.schema.groups:
            linker = Session(folder / LINKER)
            self.link = lambda inputs: linker.run(inputs)[0]
        if settings["crf"] and self.schema.fields:
            parts = safetensors.numpy.load_file(folder / CHAINS)
            self._chains = list(map(Chain, *(parts[name] for name in Chain._fields)))

    @property
    def chains(self) -> list[Chain]:
        return self._chains

    def scores(self, reading: Reading, tokens: Tokens) -> Iterator[Scored]:
        arrays = self.features.arrays(reading.document, tokens)
        for window in windows(len(tokens)):
            emissions, *states = self._network.run(arrays.part(*window.seen)._asdict())
            yield Scored(emissions, states[0] if states else None, window)


class ExportedClassifier(Classifier):
    def __init__(
        self, folder: Path, manifest: Manifest, reader: Reader, features: RegionFeatures
    ) -> None:
        super().__init__(reader, features, manifest["classes"], features.load_vocabularies(folder))
        self._network = Session(folder / NETWORK)
        self.cutter = Cutter.load(folder, manifest)
        self._encoder = None
        if encoder := manifest["encoders"].get("image_encoder"):
            self._encoder = Session(folder / IMAGE_ENCODER, min(usable_cores(), _MOST_THREADS))
            self._width = self._network.width_of("images")
            self._look = Square(encoder["settings"]["page_size"], encoder["settings"]["side"])

    @property
    def looks(self) -> list[Look]:
        return [self._look] if self._encoder else []

    def opinion_with(self, reading: Reading, images: Sequence[np.ndarray]) -> Opinion:
        arrays = self.features.arrays(reading.document, self.vocabularies, images)
        return Opinion(*(each[0] for each in self._network.run(arrays._asdict())))

    def images(self, reading: Reading) -> Sequence[np.ndarray]:
        if self._encoder is None:
            return []
        pages = reading.document.pages
        boxes = [[node.box for node in self.features.nodes(page)] for page in pages]
        if pages[0].origin == "plain text":
            return [np.zeros((len(each), self._width), np.float16) for each in boxes]
        squares = reading.document.sights[self._look]
        features = Shelf[np.ndarray](lambda each: each.nbytes, _MOST_HELD_BYTES)
        for square, on_page in zip(squares, boxes, strict=True):
            inputs = {"square": np.asarray(square), "boxes": np.array(on_page, np.float32)}
            # Halved, as they were in training.
            features.put(self._encoder.run(inputs)[0].astype(np.float16))
        return features
