"""What the two data modules share: reading a data set, and serving its graphs in batches."""

import logging
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

from lightning import LightningDataModule, Trainer
from torch.utils.data import DataLoader, Dataset

from docgraph.datasets.examples import Example, Splits, listing
from docgraph.datasets.splitting import SplitSettings, Trained
from docgraph.errors import ConfigError, DataError, DocumentError
from docgraph.formats.limits import Limits
from docgraph.graphs.builder import GraphBuilder
from docgraph.inference.model import Reading
from docgraph.progress import track
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.records import Failure
from docgraph.training.batches import AnyItem, Batch, EvaluationBatches, TrainingBatches
from docgraph.training.run_folder import RunFolder, data_fingerprint

log = logging.getLogger(__name__)

# An example's place in its split, the example, and what reading it gave.
Read = tuple[int, Example, Reading]


class _Batches(Dataset[Batch[AnyItem]]):
    def __init__(self, items: Sequence[AnyItem]) -> None:
        self.items = items

    def __getitem__(self, plan: tuple[list[int], bool]) -> Batch[AnyItem]:
        indices, counted = plan
        items = [self.items[index] for index in indices]
        graphs = [item.graph for item in items]
        return Batch(type(graphs[0]).batch(graphs), items, counted)


class DocumentData(LightningDataModule, ABC, Generic[AnyItem]):
    def __init__(
        self,
        root: str | None = None,
        reader: Reader = Reader(),
        val_share: float = 0.15,
        test_share: float = 0.15,
        split_seed: int = 0,
        train_size: int | None = None,
        batch_size: int = 8,
        epoch_steps: int = 40,
        workers: int | None = None,
        limits: Limits = Limits(),
    ) -> None:
        """Labelled documents.

        Args:
            root: The folder of documents and labels.
            reader: How files are read. The model keeps these settings.
            val_share: Share of the training documents to validate on, if there is no val folder.
            test_share: Share of the documents to test on, if there is no train folder.
            split_seed: Seeds those splits.
            train_size: Use only this many training documents, validation included.
            batch_size: The most documents in a batch.
            epoch_steps: The fewest steps in an epoch. A small data set is repeated to fill them.
            workers: Reading processes. By default one a core.
            limits: The largest files to accept.
        """
        super().__init__()
        if root is None:
            raise ConfigError("Say where the documents are, with --data.root DIR.")
        if batch_size < 1 or epoch_steps < 1:
            raise ConfigError("data.batch_size and data.epoch_steps must be at least 1.")
        self.root, self.reader = Path(root), reader
        self.split = SplitSettings(val_share, test_share, split_seed, train_size)
        self.batch_size, self.epoch_steps = batch_size, epoch_steps
        self.batch_budget: float = math.inf
        self.options = ReadOptions(limits=limits, workers=workers)
        # Its image encoder sees the pages as they are read.
        self.builder = GraphBuilder()
        self.items: dict[str, list[AnyItem]] = {}
        # By split, and by place in the split: the files that could not be read.
        self.failures: dict[str, dict[int, Failure]] = {"train": {}, "val": {}, "test": {}}

    @abstractmethod
    def load_examples(self, split: SplitSettings | Trained, missing: list[str] | None) -> Splits:
        """Read the labels. Those without a file are an error, unless `missing` collects them."""

    def find_examples(self, missing: list[str] | None = None) -> Splits:
        return self.load_examples(self.split, missing)

    @cached_property
    def splits(self) -> Splits:
        return _announced(self.find_examples())

    def choose_test_documents(self, run: RunFolder, names: Sequence[str]) -> None:
        """The run's own test split; or in another folder, all that the run did not learn from."""
        # A folder of documents to test on need not be fit for training.
        with suppress(DataError, ConfigError):
            splits = self.find_examples()
            if data_fingerprint(splits.train, splits.val) == run.facts["data"]:
                self.splits = _announced(splits)
                return
        self.splits = _announced(self.load_examples(Trained(names, run.seen), None))

    def read(self, split: str, chosen: slice = slice(None)) -> list[Read]:
        """Read a split's files, and note those that fail."""
        examples = list(enumerate(getattr(self.splits, split)))[chosen]
        return self.read_examples(examples, f"Reading {split}", self.failures[split])

    def read_examples(
        self, examples: Sequence[tuple[int, Example]], title: str, failures: dict[int, Failure]
    ) -> list[Read]:
        done = []
        with ReadingPool(self.reader, self.options) as pool:
            results = self.builder.read(pool, (example.source for _, example in examples))
            shown = track(results, title, len(examples))
            for (position, example), (source, result) in zip(examples, shown, strict=True):
                if isinstance(result, DocumentError):
                    failures[position] = Failure(file=source.name, error=str(result))
                else:
                    done.append((position, example, result))
        return done

    def second_readings(self, chosen: slice = slice(None)) -> list[Read]:
        """Validation documents read another way, for calibration."""
        return []

    def read_some(self, split: str) -> list[Read]:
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

    def build(self, split: str, read: Sequence[Read], make: Callable[[Read], AnyItem]) -> None:
        self.items[split] = []
        for each in track(read, f"Building {split} graphs"):
            try:
                self.items[split].append(make(each))
            except DocumentError as error:
                position, example, _ = each
                self.failures[split][position] = Failure(file=example.source.name, error=str(error))

    def left_out(self, *splits: str) -> list[str]:
        failures = (failure for split in splits for failure in self.failures[split].values())
        return [f"{failure.file}: {failure.error}" for failure in failures]

    def train_dataloader(self) -> DataLoader[Any]:
        items, seed = self.items["train"], int(os.environ.get("PL_GLOBAL_SEED", 0))
        sizes = [item.size for item in items]
        plan = TrainingBatches(
            sizes, self.batch_size, self.batch_budget, self.epoch_steps, self._trainer, seed
        )
        return _loader(items, plan)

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


def _announced(splits: Splits) -> Splits:
    for note in splits.notes:
        log.warning(note)
    if unlabelled := [str(path) for path in splits.unlabelled]:
        log.warning("Left out, as they have no label (%d):%s", len(unlabelled), listing(unlabelled))
    return splits


def _loader(items: Sequence[AnyItem], plan: Iterable[Any]) -> DataLoader[Any]:
    # The graphs are in memory and quick to join, so worker processes would only add cost.
    return DataLoader(
        _Batches(items), sampler=plan, batch_size=None, collate_fn=lambda batch: batch
    )
