"""Going on from a trained classifier.

Where its documents are still at hand, all that is solved is solved anew. Where they are not, the
earlier model is relied on: its readout is only moved, and it keeps what it knows of its classes.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import torch

from docgraph.datasets.matching import fold
from docgraph.errors import ConfigError, DataError
from docgraph.features.terms import hashed
from docgraph.graphs.region_graph import RegionGraphBuilder
from docgraph.inference.builtin import PREFIX
from docgraph.inference.familiarity import vocabulary
from docgraph.nn.baselines import Baseline
from docgraph.nn.linear_readout import Legacy
from docgraph.nn.models import TorchClassifier
from docgraph.nn.sorter import Sorter, SorterSettings
from docgraph.nn.stored import load_torch_model
from docgraph.nn.syllabus import Syllabus
from docgraph.nn.transfer import REMEDY
from docgraph.training.batches import Item

log = logging.getLogger(__name__)

# Of any one class. A few may have been taken out, or have fallen to the test split.
_MOST_MISSING = 0.2
# With fewer held-out documents no precision can be shown, however good the model.
_ENOUGH_TRIALS = 80


def content_of(item: Item) -> int:
    return hashed(item.reading.document.digest)


class Earlier:
    def __init__(self, name: str, model: TorchClassifier, network: Sorter) -> None:
        self.name, self.model, self.network = name, model, network
        self.syllabus = syllabus = model.syllabus or Syllabus.of([], [], None)
        names = (fold(model.classes[label]) for label in syllabus.labels)
        self._labels = dict(zip(syllabus.contents.tolist(), names, strict=True))
        # By its own classes: their places in the new model, and how many documents are gone.
        self.places: list[int] = []
        self.missing = np.zeros(len(model.classes), int)
        self.is_relied_on = False
        self._gone = np.zeros(len(syllabus.labels), bool)

    @classmethod
    def load(cls, name: str, trust_code: bool) -> Self:
        model = None if name.startswith(PREFIX) else load_torch_model(Path(name), trust_code)
        if not isinstance(model, TorchClassifier):
            raise ConfigError(f"{name} extracts fields, so a classifier cannot go on from it.")
        if not isinstance(model.network, Sorter):
            raise ConfigError(f"{name} is a baseline. Only the graph network can be gone on from.")
        return cls(name, model, model.network)

    def builder_for(
        self, wanted: RegionGraphBuilder, default: RegionGraphBuilder
    ) -> RegionGraphBuilder:
        """Its own, unless the config asks for another."""
        own = self.model.builder
        for name, value in vars(wanted).items():
            theirs = getattr(own, name)
            if value in (theirs, getattr(default, name)):
                continue
            # The model's copy of an encoder has another name, and a vocabulary may grow.
            if not (value and theirs and name in ("image_encoder", "tfidf")) or (
                name == "image_encoder" and value.fingerprint != theirs.fingerprint
            ):
                raise ConfigError(f"{self.name} has another model.{name}, {REMEDY}")
        return own

    def settings_for(self, wanted: SorterSettings | Baseline) -> SorterSettings:
        own = self.network.settings
        if wanted == SorterSettings():
            return own
        if not isinstance(wanted, SorterSettings) or wanted.shape != own.shape:
            raise ConfigError(f"{self.name} has another model.network, {REMEDY}")
        return replace(wanted, exemplars=wanted.exemplars and own.exemplars)

    def classes_with(self, others: Sequence[str]) -> list[str]:
        """A class that both have is spelled as the data spells it."""
        return sorted({fold(name): name for name in (*self.model.classes, *others)}.values())

    def has_seen(self, item: Item) -> bool:
        """A model of format 1 does not say, and so may have."""
        return not self._labels or content_of(item) in self._labels

    def has_learned(self, item: Item) -> bool:
        return self._labels.get(content_of(item)) == fold(str(item.example.label))

    def hand_over(self, model: TorchClassifier, items: Sequence[Item]) -> None:
        network, keys = model.network, list(map(fold, model.classes))
        assert isinstance(network, Sorter)
        self.places = [keys.index(fold(name)) for name in self.model.classes]
        network.take_over(self.network, self.places)
        labels, count = self.syllabus.labels, len(self.places)
        self._gone = ~np.isin(self.syllabus.contents, list(map(content_of, items)))
        self.missing = np.bincount(labels[self._gone], minlength=count)
        whole = np.bincount(labels, minlength=count)
        self.is_relied_on = not self._labels or bool((self.missing > _MOST_MISSING * whole).any())
        present = {fold(str(item.example.label)) for item in items}
        absent = [name for name in self.model.classes if fold(name) not in present]
        if absent and not self.syllabus.centres.size:
            raise DataError(
                f"{self.name} would forget {', '.join(absent)}: it keeps too little of them. "
                "Add some documents of each."
            )
        if self.is_relied_on and network.linear:
            network.legacy = self._legacy(network)
            log.info("Not all documents of %s are here, so it is only amended.", self.name)

    def _legacy(self, network: Sorter) -> Legacy:
        assert network.linear is not None
        weights, bias = (each.numpy().copy() for each in network.linear.parameters())
        centres, counts = np.zeros(weights.T.shape, np.float32), np.zeros(len(bias))
        if self.syllabus.centres.size:
            table = torch.tensor(self.syllabus.centres.T)
            centres[self.places] = network.with_new_terms(table, self.network).T
            counts[self.places] = self.missing
        return Legacy(weights, bias, centres, counts)

    def bequeath(self, model: TorchClassifier, items: Sequence[Item], trials: int) -> None:
        """Give the new model what the documents at hand could not teach it."""
        earlier = self.model
        for name, place in zip(earlier.classes, self.places, strict=True):
            now, known = model.classes[place], earlier.familiarity[name]
            own = (vocabulary(each.reading.document) for each in items if each.example.label == now)
            if known.least:
                model.familiarity[now] = known.admitting(own)
            if name in earlier.often_illegible and now not in model.often_illegible:
                model.often_illegible.append(now)
        if trials < _ENOUGH_TRIALS and len(earlier.classes) > 1:
            model.least_support = earlier.least_support
            # Nothing has shown that a new class keeps it, nor that it holds at another precision.
            same = len(model.classes) == len(earlier.classes)
            if same and model.promise.precision == earlier.promise.precision:
                model.calibration, model.promise = earlier.calibration, earlier.promise
        model.cutter = earlier.cutter
        model.syllabus = self._joined(model)

    def _joined(self, model: TorchClassifier) -> Syllabus | None:
        """The new syllabus, with the documents that are gone."""
        new, network = model.syllabus, model.network
        if not (new and isinstance(network, Sorter) and network.legacy and self._labels):
            return None
        gone = network.legacy.counts[:, None]
        here = np.bincount(new.labels, minlength=len(gone))[:, None]
        return Syllabus.of(
            [*new.contents, *self.syllabus.contents[self._gone]],
            [*new.labels, *np.take(self.places, self.syllabus.labels[self._gone])],
            (here * new.centres + gone * network.legacy.centres) / (here + gone),
        )
