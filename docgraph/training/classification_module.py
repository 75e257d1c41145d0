"""The Lightning module for classification."""

from collections.abc import Sequence
from typing import Any

import torch
from lightning.fabric.utilities.seed import reset_seed
from torch import Tensor
from torch.nn import functional

from docgraph.encoders.base import ImageEncoder, TextEncoder
from docgraph.encoders.page_transformer import PageTransformer
from docgraph.errors import ConfigError
from docgraph.features.regions import EdgeRule
from docgraph.features.tfidf import TfidfSettings
from docgraph.features.word2vec import Word2VecSettings
from docgraph.graphs.region_graph import RegionGraph, RegionGraphBuilder
from docgraph.inference.calibration import Promise, Rated, Verdict
from docgraph.inference.classifier import PRIOR, Opinion
from docgraph.inference.familiarity import Familiarity, vocabulary
from docgraph.nn.baselines import Baseline
from docgraph.nn.linear_readout import class_weights
from docgraph.nn.models import TorchClassifier, TorchModel, opinions
from docgraph.nn.sorter import Scores, SorterSettings
from docgraph.records import Classification
from docgraph.storage.shelf import Mapped, chunks, spread
from docgraph.training.batches import Batch, Item
from docgraph.training.classification_data import ClassificationData
from docgraph.training.distillation import Distillation
from docgraph.training.metrics import ClassScores, Reviewed
from docgraph.training.module import DocumentModule
from docgraph.training.packets import fold_of, learn_to_cut
from docgraph.training.run_folder import RunFolder

FOLDS = 10


class ClassificationModule(DocumentModule[Item]):
    main_figure = "accuracy"
    builder: RegionGraphBuilder
    model: TorchClassifier

    def __init__(
        self,
        word2vec: Word2VecSettings | None = Word2VecSettings(),
        tfidf: TfidfSettings | None = TfidfSettings(),
        image_encoder: ImageEncoder | None = PageTransformer(),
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
        """A region graph, then DGCNN.

        Args:
            word2vec: Each region's mean word vector; null leaves it out.
            tfidf: The document's TF-IDF, for the linear readout; null leaves it out.
            image_encoder: Encodes each region's image; null leaves images out.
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
        if text_encoder and not baseline:
            raise ConfigError(
                "The graph network reads no model.text_encoder: see baselines/bert.yaml."
            )

    def start(self, data: ClassificationData) -> None:
        reset_seed()
        self.adopt(
            TorchClassifier(
                data.reader, self.builder, self.settings, data.classes, data.vocabularies
            )
        )
        items = data.items["train"]
        labels = self._labels(items)
        self.model.network.initialise(_in_batches(items), labels.tolist())
        self.class_weights = class_weights(labels)
        if self.distillation.teacher:
            data.items["train"] = self.distillation.transfer_set(
                self.model, data, self.trainer.strategy.root_device, self.trust_code
            )
            reset_seed()

    def finish(self, data: ClassificationData) -> None:
        items = [item for item in data.items["train"] + data.items["val"] if item.scored]
        network, labels = self.model.network.cpu(), self._labels(items).tolist()
        network.eval()
        validated = [(item, self.model.opinion_of(item.graph)) for item in data.items["val"]]
        folds = [fold_of(item.reading.document, FOLDS) for item in items]
        supports = network.finish(_in_batches(items), labels, folds)
        trials = [
            (items[place], Opinion(each.numpy(), each.numpy())) for place, each in supports.items()
        ]
        trials, model = trials or validated, self.model
        by_class = {
            name: [each for each in items if each.example.label == name] for name in model.classes
        }
        model.familiarity = {
            name: Familiarity.of(
                [vocabulary(each.reading.document) for each in spread(by_class[name])]
            )
            for name in model.classes
        }
        model.often_illegible = [name for name, own in by_class.items() if _often_illegible(own)]
        verdicts = [verdict for trial in trials for verdict in self.judge(*trial)]
        self.calibrate(verdicts)
        rated = [
            Rated(model.calibration.confidence(each.evidence), each.right) for each in verdicts
        ]
        model.promise = Promise.kept_by(self.wanted_precision, rated)
        self.rated = [each for trial in trials for each in self.reviewed(*trial)]
        readings = Mapped(lambda item: item.reading, spread(items))
        model.cutter, figures = learn_to_cut(model, readings, self.wanted_precision)
        self.figures |= figures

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
        losses = functional.cross_entropy(scores, labels, reduction="none", label_smoothing=0.1)
        loss = (losses * self.class_weights.to(self.device)[labels]).mean()
        if self.distillation.teacher:
            loss = loss + self.distillation.loss(scores, batch.items)
        return loss

    def outcomes(self, batch: Batch[Item], output: Scores) -> list[Opinion]:
        return opinions(output)

    def judge(self, item: Item, outcome: Opinion) -> list[Verdict]:
        return [Verdict(outcome.evidence, self.model.classes[outcome.best] == item.example.label)]

    def calibrate(self, verdicts: Sequence[Verdict]) -> None:
        evidence, right = [each.evidence for each in verdicts], [each.right for each in verdicts]
        self.model.calibration = PRIOR.fitted(evidence, right)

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


def _often_illegible(items: Sequence[Item]) -> bool:
    doubted = [any(page.doubt for page in each.reading.document.pages) for each in spread(items)]
    return sum(doubted) >= max(len(doubted) / 10, 2)
