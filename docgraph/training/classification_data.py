"""The data module for classification: one folder a class, as region graphs."""

import logging
from collections import Counter
from typing import Any

from docgraph.datasets.classification import load_classification
from docgraph.datasets.examples import Splits
from docgraph.datasets.splitting import SplitSettings, Trained
from docgraph.errors import ConfigError, DataError
from docgraph.features.regions import Vocabularies
from docgraph.graphs.region_graph import RegionGraphBuilder
from docgraph.reading.layout.tesseract_blocks import TesseractBlocks
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.reader import Reader
from docgraph.training.batches import Item
from docgraph.training.data import DocumentData, Read

log = logging.getLogger(__name__)


class ClassificationData(DocumentData[Item]):
    def __init__(
        self,
        reader: Reader = Reader(ocr=Tesseract(enlarge_to=1250), layout=TesseractBlocks()),
        batch_size: int = 32,
        epoch_steps: int = 10,
        **kwargs: Any,
    ) -> None:
        """Documents sorted into one folder a class, or listed in a table with their labels.

        Args:
            reader: How files are read. The model keeps these settings.
            batch_size: The most documents in a batch.
            epoch_steps: The fewest steps in an epoch. A small data set is repeated to fill them.
        """
        super().__init__(reader=reader, batch_size=batch_size, epoch_steps=epoch_steps, **kwargs)
        if reader.layout is None:
            raise ConfigError(
                "Classification needs regions: name a detector in data.reader.layout."
            )

    def load_examples(self, split: SplitSettings | Trained, missing: list[str] | None) -> Splits:
        return load_classification(self.root, split, missing=missing)

    def load_training(self, builder: RegionGraphBuilder) -> tuple[list[str], Vocabularies]:
        """Build the graphs to train and validate on; return the classes and the vocabularies."""
        self.builder = builder
        train, val = self.read_some("train"), self.read_some("val")
        vocabularies = builder.learn([reading.document for _, _, reading in train])
        self._build("train", train, builder, vocabularies)
        self._build("val", val, builder, vocabularies)
        counts = Counter(item.example.label for item in self.items["train"])
        classes = sorted({str(example.label) for example in self.splits.train})
        for name in classes:
            if not counts[name]:
                raise DataError(f"No training file of the class {name} in {self.root} can be read.")
        log.info("Classes: %s", ", ".join(f"{name} ({counts[name]})" for name in classes))
        return classes, vocabularies

    def load_test(self, builder: RegionGraphBuilder, vocabularies: Vocabularies) -> None:
        self.builder = builder
        self._build("test", self.read_some("test"), builder, vocabularies)

    def _build(
        self, split: str, read: list[Read], builder: RegionGraphBuilder, vocabularies: Vocabularies
    ) -> None:
        self.build(split, read, lambda each: Item(*each, builder.build(each[2], vocabularies), 1))
