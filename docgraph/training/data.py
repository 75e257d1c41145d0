"""What the two data modules share: keeping a data set's graphs, and serving them in batches."""

import logging
import os
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic

import numpy as np
import torch
from lightning import LightningDataModule, Trainer
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from docgraph.datasets.data_set import DataSet, Read, announced
from docgraph.datasets.examples import listing
from docgraph.datasets.splitting import Trained
from docgraph.document import Page
from docgraph.errors import ConfigError, DataError, DocumentError
from docgraph.fields.schema import Group
from docgraph.graphs.builder import GraphBuilder
from docgraph.graphs.topology import Topology
from docgraph.inference.model import Reading
from docgraph.progress import track
from docgraph.reading.files import Source
from docgraph.reading.pool import ReadingPool
from docgraph.records import Failure
from docgraph.training.batches import AnyItem, Batch, EvaluationBatches, TrainingBatches
from docgraph.training.run_folder import RunFolder, data_fingerprint

log = logging.getLogger(__name__)

# torch's and DGL's own ways take ten times as long, and store all of a view's tensor.
_REDUCERS: dict[type, Any] = {
    Tensor: lambda tensor: (torch.from_numpy, (tensor.numpy(force=True),)),
    Topology: lambda topology: (
        Topology.from_edges,
        (np.column_stack([topology.sources, topology.targets]), int(topology.node_counts)),
    ),
}

Varied = Callable[[list[AnyItem]], list[AnyItem]]


class _Batches(Dataset[Batch[AnyItem]]):
    def __init__(self, items: Sequence[AnyItem], varied: Varied[AnyItem]) -> None:
        self.items, self.varied = items, varied

    def __getitem__(self, plan: tuple[list[int], bool]) -> Batch[AnyItem]:
        indices, counted = plan
        items = self.varied([self.items[index] for index in indices])
        graphs = [item.graph for item in items]
        return Batch(type(graphs[0]).batch(graphs), items, counted)


class DocumentData(DataSet, LightningDataModule, Generic[AnyItem]):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # Its image encoder sees the pages as they are read.
        self.builder: Any = GraphBuilder()
        self.items: dict[str, list[AnyItem]] = {}
        self.graphs = self.shelf(_graph_bytes, reducers=_REDUCERS)

    @abstractmethod
    def load_training(self, builder: Any) -> None:
        """Learn what the graphs rest on, and build those to train and validate on."""

    def choose_test_documents(
        self, run: RunFolder, names: Sequence[str], groups: Sequence[Group] = ()
    ) -> None:
        """The run's own test split; or in another folder, all that the run did not learn from."""
        # A folder of documents to test on need not be fit for training.
        with suppress(DataError, ConfigError):
            splits = self.find_examples()
            if data_fingerprint(splits.train, splits.val) == run.facts["data"]:
                self.splits = announced(splits)
                return
        cells = {group.name: [cell.name for cell in group.cells] for group in groups}
        self.splits = announced(self.load_examples(Trained(names, run.seen, cells), None))

    def read_with(
        self, pool: ReadingPool, sources: Iterable[Source]
    ) -> Iterator[tuple[Source, Reading | DocumentError]]:
        # A reading may go to disk, where the password must not.
        options = replace(self.options, password=None)
        for source, result in self.builder.read(pool, sources):
            failed = isinstance(result, DocumentError)
            yield source, result if failed else replace(result, options=options)

    @staticmethod
    def pages_of(result: Reading) -> Sequence[Page]:
        return result.document.pages

    @staticmethod
    def weigh(result: Reading) -> int:
        features = result.image_features
        return DataSet.weigh(result.document) + (0 if features is None else features.nbytes)

    def second_readings(self, chosen: slice = slice(None)) -> list[Read[Reading]]:
        """Validation documents read another way, for calibration."""
        return []

    def read_some(self, split: str) -> list[Read[Reading]]:
        """As `read`, for a split that cannot be done without."""
        if not getattr(self.splits, split):
            raise DataError(
                f"{self.root} has no {split} documents. Add them as {self.root / split}."
            )
        done = self.read(split)
        if not done:
            causes = listing(self.left_out(split))
            raise DataError(f"No {split} document in {self.root} can be read:{causes}")
        return done

    def build(
        self, split: str, read: Sequence[Read[Reading]], make: Callable[[Read[Reading]], AnyItem]
    ) -> None:
        self.items[split] = []
        for each in track(read, f"Building {split} graphs"):
            try:
                self.items[split].append(make(each))
            except DocumentError as error:
                position, example, _ = each
                self.failures[split][position] = Failure(file=example.source.name, error=str(error))

    def train_dataloader(self) -> DataLoader[Any]:
        items, seed = self.items["train"], int(os.environ.get("PL_GLOBAL_SEED", 0))
        sizes = [item.size for item in items]
        plan = TrainingBatches(
            sizes, self.batch_size, self.batch_budget, self.epoch_steps, self._trainer, seed
        )
        return _loader(items, plan, self.varied)

    def varied(self, items: list[AnyItem]) -> list[AnyItem]:
        """A training batch, with whatever is made up to go with it."""
        return items

    def val_dataloader(self) -> DataLoader[Any]:
        return self._evaluation_loader(self.items["val"])

    def test_dataloader(self) -> DataLoader[Any]:
        return self._evaluation_loader(self.items["test"])

    def _evaluation_loader(self, items: Sequence[AnyItem]) -> DataLoader[Any]:
        sizes = [item.size for item in items]
        return _loader(
            items, EvaluationBatches(sizes, self.batch_size, self.batch_budget, self._trainer)
        )

    @property
    def _trainer(self) -> Trainer:
        assert self.trainer is not None, "Lightning attaches the trainer before it asks for data."
        return self.trainer


def _graph_bytes(graph: Any) -> int:
    parts = [*vars(graph).values(), *getattr(graph, "text_states", ())]
    return sum(part.nbytes for part in parts if isinstance(part, Tensor))


def _loader(
    items: Sequence[AnyItem], plan: Iterable[Any], varied: Varied[AnyItem] = list
) -> DataLoader[Any]:
    # The graphs are built, and quick to fetch and join, so worker processes would only add cost.
    return DataLoader(
        _Batches(items, varied), sampler=plan, batch_size=None, collate_fn=lambda batch: batch
    )
