"""The Lightning module for classification."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from lightning.fabric.utilities.seed import reset_seed
from torch import Tensor
from torch.nn import functional

from docgraph.datasets.data_set import CLASSIFICATION_READER
from docgraph.encoders.base import ImageEncoder, TextEncoder
from docgraph.encoders.page_transformer import PageTransformer
from docgraph.errors import ConfigError
from docgraph.features.regions import EdgeRule
from docgraph.features.tfidf import TfidfSettings
from docgraph.features.word2vec import Word2VecSettings
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.inference.calibration import Verdict
from docgraph.inference.classifier import PRIOR, Opinion
from docgraph.nn.baselines import Baseline
from docgraph.nn.linear_readout import class_weights
from docgraph.nn.models import TorchClassifier, TorchModel, opinions
from docgraph.nn.sorter import Scores, SorterSettings
from docgraph.nn.syllabus import Syllabus
from docgraph.records import Classification
from docgraph.storage.shelf import Mapped, chunks, spread
from docgraph.training.batches import Batch, Item
from docgraph.training.classification_confidence import (
    BY_HEIGHT,
    learn_confidence,
    learn_familiarity,
)
from docgraph.training.classification_data import ClassificationData
from docgraph.training.classification_start import Earlier, content_of
from docgraph.training.distillation import Distillation
from docgraph.training.metrics import ClassScores, Reviewed
from docgraph.training.module import DocumentModule
from docgraph.training.packets import fold_of, learn_to_cut
from docgraph.training.run_folder import RunFolder
from docgraph.training.words_alone import words_suffice

log = logging.getLogger(__name__)

FOLDS = 10


class ClassificationModule(DocumentModule[Item]):
    main_figure = "accuracy"
    builder: RegionGraphBuilder
    model: TorchClassifier
    earlier: Earlier | None = None

    def __init__(
        self,
        word2vec: Word2VecSettings | None = Word2VecSettings(),
        tfidf: TfidfSettings | None = TfidfSettings(),
        image_encoder: ImageEncoder | None = PageTransformer(),
        spare_images: bool = True,
        edges: EdgeRule = "nearest",
        page_node: bool = True,
        network: SorterSettings = SorterSettings(),
        baseline: Baseline | None = None,
        regions: bool = True,
        text_encoder: TextEncoder | None = None,
        word_order: bool = False,
        distillation: Distillation = Distillation(),
        **kwargs: Any,
    ) -> None:
        """A region graph, then a graph network.

        Args:
            word2vec: Each region's mean word vector; null leaves it out.
            tfidf: The TF-IDF of the document and its regions; null leaves it out.
            image_encoder: Encodes each region's image; null leaves images out.
            spare_images: Leave the default image encoder out, where the documents are no scans
                and their words alone sort them.
            edges: Which regions of a page are joined.
            page_node: Give each page a node of its own, joined to all its regions.
            network: The network's parts and sizes.
            baseline: Another network, in that one's place.
            regions: Give each region a node. Otherwise only pages have one.
            text_encoder: For the baseline TransformerHead.
            word_order: Keep the words in order, for the baseline WordLstm.
            distillation: Learning from a trained classifier.
        """
        super().__init__(**kwargs)
        self.builder = RegionGraphBuilder(
            image_encoder,
            text_encoder,
            word2vec=word2vec,
            tfidf=tfidf,
            edges=edges,
            page_node=page_node,
            regions=regions,
            word_order=word_order,
        )
        self.settings, self.distillation = baseline or network, distillation
        reads_terms = not baseline and (network.pooling == "attention" or network.linear_share > 0)
        self.spare_images = spare_images and reads_terms and image_encoder == PageTransformer()
        if text_encoder and not baseline:
            raise ConfigError(
                "The graph network reads no model.text_encoder: see baselines/bert.yaml."
            )

    def take_up(self, data: ClassificationData) -> None:
        if self.init_from is not None:
            self._take_up_model(Earlier.load(self.init_from, self.trust_code), data)
        elif self.spare_images and (tfidf := self.builder.tfidf) and words_suffice(data, tfidf):
            log.info("The words suffice for these documents, so the model will draw no page.")
            self.builder = replace(self.builder, image_encoder=None)

    def _take_up_model(self, earlier: Earlier, data: ClassificationData) -> None:
        self.earlier = earlier
        self.builder = earlier.builder_for(self.builder, ClassificationModule().builder)
        self.settings = earlier.settings_for(self.settings)
        data.earlier_vocabularies = earlier.model.vocabularies
        if data.reader == CLASSIFICATION_READER:
            data.reader = earlier.model.reader

    def start(self, data: ClassificationData) -> None:
        reset_seed()
        classes = self.earlier.classes_with(data.classes) if self.earlier else data.classes
        if len(classes) == 1:
            log.warning("With a single class, the model can split files, but not sort them.")
        self.adopt(
            TorchClassifier(data.reader, self.builder, self.settings, classes, data.vocabularies)
        )
        items = data.items["train"]
        labels = self._labels(items)
        if self.earlier:
            self._go_on(self.earlier, items + data.items["val"])
        self.model.network.initialise(_in_batches(items), labels.tolist())
        self.class_weights, self.taught = class_weights(labels), labels.unique()
        if self.distillation.teacher:
            data.items["train"] = self.distillation.transfer_set(
                self.model, data, self.trainer.strategy.root_device, self.trust_code
            )
            reset_seed()

    def _go_on(self, earlier: Earlier, items: Sequence[Item]) -> None:
        """Take the earlier weights, and as many of the epochs as the new documents' share."""
        earlier.hand_over(self.model, items)
        new = sum(not earlier.has_learned(item) for item in items)
        share = new / (len(items) + earlier.missing.sum())
        if (most := self.trainer.max_epochs or 0) > 0:
            self.trainer.fit_loop.max_epochs = max(math.ceil(most * share), 1)
        log.info("Going on from %s: %d of the documents are new.", self.init_from, new)

    def finish(self, data: ClassificationData) -> None:
        items = [item for item in data.items["train"] + data.items["val"] if item.scored]
        model, labels = self.model, self._labels(items).tolist()
        model.network.cpu().eval()
        validated = [(item, model.opinion_of(item.graph)) for item in data.items["val"]]
        folds = [fold_of(item.reading.document, FOLDS) for item in items]
        trials = model.network.finish(_in_batches(items), labels, folds)
        held = [(items[place], Opinion(each, each)) for place, each in trials.held_out.items()]
        held = held or validated
        model.syllabus = Syllabus.of(list(map(content_of, items)), labels, trials.centres)
        learn_familiarity(model, items)
        relied_on = self.earlier if self.earlier and self.earlier.is_relied_on else None
        fair = [trial for trial in held if not (relied_on and relied_on.has_seen(trial[0]))]
        prior = BY_HEIGHT if trials.held_out else PRIOR
        learn_confidence(model, prior, fair, self.wanted_precision)
        if relied_on:
            relied_on.bequeath(model, items, len(fair))
        if model.cutter is None:
            readings = Mapped(lambda item: item.reading, spread(items))
            model.cutter, figures = learn_to_cut(model, readings, self.wanted_precision)
            self.figures |= figures
            if figures:
                log.info("Splitting held-out packets, cut_f1: %.1f", 100 * figures["cut_f1"])
        self.rated = [each for trial in fair or held for each in self.reviewed(*trial)]

    def prepare_test(self, data: ClassificationData, run: RunFolder) -> None:
        data.choose_test_documents(run, self.model.classes)
        data.load_test(self.model.builder, self.model.vocabularies)

    def adopt(self, model: TorchModel) -> None:
        super().adopt(model)
        self.scores = ClassScores(self.model.classes)

    def _labels(self, items: list[Item]) -> Tensor:
        classes = self.model.classes
        labels = [classes.index(str(item.example.label)) for item in items]
        return torch.tensor(labels, device=self.device)

    def loss(self, batch: Batch[Item], output: Scores) -> Tensor:
        scores, labels = output.choice, self._labels(batch.items)
        if not self.training:
            return functional.cross_entropy(scores, labels)
        # An earlier model's class that has no document here is not to be unlearned.
        taught = self.taught.to(self.device)
        losses = functional.cross_entropy(
            scores[:, taught],
            torch.searchsorted(taught, labels),
            reduction="none",
            label_smoothing=0.1,
        )
        loss = (losses * self.class_weights.to(self.device)[labels]).mean()
        if self.distillation.teacher:
            loss = loss + self.distillation.loss(scores, batch.items)
        return loss

    def outcomes(self, batch: Batch[Item], output: Scores) -> list[Opinion]:
        return opinions(output)

    def judge(self, item: Item, outcome: Opinion) -> list[Verdict]:
        return []

    def calibrate(self, verdicts: Sequence[Verdict]) -> None:
        """No label rests on confidence, so it is left to `finish`."""

    def reviewed(self, item: Item, outcome: Opinion) -> list[Reviewed]:
        record = self.model.record(item.reading, outcome)
        return [Reviewed(record.confidence, record.label == item.example.label, record.review)]

    def count(self, item: Item, outcome: Opinion) -> None:
        self.scores.update(
            torch.tensor(outcome.scores[None], device=self.device), self._labels([item])
        )

    def record(self, item: Item, outcome: Opinion) -> Classification:
        return self.model.record(item.reading, outcome)

    def conclude(self, split: str) -> dict[str, Tensor]:
        self.scores.miss([str(example.label) for example in self.unread(split)])
        figures = self.scores.compute()
        self.scores.reset()
        self.tables = {
            "classes": self.model.classes,
            "confusion": figures.pop("confusion").tolist(),
        }
        return figures


def _in_batches(items: Sequence[Item]) -> Sequence[RegionGraph]:
    return Mapped(lambda some: RegionGraph.batch([item.graph for item in some]), chunks(items))
