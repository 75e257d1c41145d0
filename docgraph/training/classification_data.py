"""The data module for classification: one folder a class, as region graphs."""

import logging
from collections import Counter

from docgraph.datasets.data_set import ClassificationSet, Read
from docgraph.errors import DataError
from docgraph.features.regions import Vocabularies
from docgraph.graphs.region_graph import RegionGraphBuilder
from docgraph.inference.model import Reading
from docgraph.storage.shelf import Mapped
from docgraph.training.batches import Item
from docgraph.training.data import DocumentData

log = logging.getLogger(__name__)


class ClassificationData(ClassificationSet, DocumentData[Item]):
    builder: RegionGraphBuilder
    classes: list[str]
    vocabularies: Vocabularies
    # Those of the model that the fit goes on from.
    earlier_vocabularies: Vocabularies | None = None

    def load_training(self, builder: RegionGraphBuilder) -> None:
        self.builder = builder
        train, val = self.read_some("train"), self.read_some("val")
        documents = Mapped(lambda each: each.result.get().document, train)
        self.vocabularies = builder.learn(documents, self.earlier_vocabularies)
        self.build("train", train, self._item)
        self.build("val", val, self._item)
        counts = Counter(item.example.label for item in self.items["train"])
        self.classes = sorted({str(example.label) for example in self.splits.train})
        for name in self.classes:
            if not counts[name]:
                raise DataError(f"No training file of the class {name} in {self.root} can be read.")
        log.info("Classes: %s", ", ".join(f"{name} ({counts[name]})" for name in self.classes))

    def load_test(self, builder: RegionGraphBuilder, vocabularies: Vocabularies) -> None:
        self.builder, self.vocabularies = builder, vocabularies
        self.build("test", self.read_some("test"), self._item)

    def _item(self, read: Read[Reading]) -> Item:
        graph = self.builder.build(read.result.get(), self.vocabularies)
        return Item(*read, self.graphs.put(graph), 1)
