"""The Lightning module for extraction."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, TypeVar

import torch
from lightning.fabric.utilities.seed import reset_seed
from torch import Tensor

from docgraph.encoders.base import ImageEncoder, TextEncoder
from docgraph.errors import ConfigError
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.builtin import BASE, INVOICES
from docgraph.inference.calibration import DOCUMENT_PRECISION, Verdict
from docgraph.inference.judgement import Answers, Findings
from docgraph.inference.model import Reading
from docgraph.nn.models import TorchExtractor, TorchModel
from docgraph.nn.tagger import Tagged, TaggerSettings
from docgraph.nn.transfer import REMEDY, differing
from docgraph.reading.reader import Reader
from docgraph.records import Extraction
from docgraph.training.batches import Batch
from docgraph.training.course import started
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.extraction_loss import ExtractionLoss
from docgraph.training.extraction_scores import ExtractionScores
from docgraph.training.finishing import Finishing
from docgraph.training.judging import (
    Trial,
    all_right,
    calibrated,
    label_keys,
    rows_right,
    value_verdicts,
)
from docgraph.training.learned import Learned
from docgraph.training.metrics import Reviewed
from docgraph.training.module import DocumentModule, from_all_ranks
from docgraph.training.run_folder import RunFolder
from docgraph.training.start import Start

log = logging.getLogger(__name__)

Part = TypeVar("Part", TaggerSettings, LineGraphBuilder)


def _over(theirs: Part, own: Part, default: Part) -> Part:
    given = {name: each for name, each in vars(own).items() if each != getattr(default, name)}
    return replace(theirs, **given)


class ExtractionModule(DocumentModule[ExtractionItem]):
    main_figure = "f1"
    builder: LineGraphBuilder
    model: TorchExtractor
    _loss: ExtractionLoss
    _new_layouts = 0
    _trained_groups: set[str | None]

    def __init__(
        self,
        text_encoder: TextEncoder | None = None,
        image_encoder: ImageEncoder | None = None,
        global_node: bool = True,
        network: TaggerSettings = TaggerSettings(),
        document_precision: float = DOCUMENT_PRECISION,
        **kwargs: Any,
    ) -> None:
        """Graph attention with a global node, then a CRF.

        Args:
            text_encoder: A pretrained text encoder, beside or in place of network.spelling.
            image_encoder: Encodes each segment's crop and the page.
            global_node: Join a node for the whole document to every segment.
            network: The network's parts and sizes.
            document_precision: The share of records with no review that should be wholly right.
        """
        super().__init__(**kwargs)
        self.builder = LineGraphBuilder(image_encoder, text_encoder, global_node=global_node)
        if not 0 < document_precision < 1:
            raise ConfigError("model.document_precision is a share such as 0.9.")
        network.check(self.builder)
        self.settings, self.document_precision = network, document_precision

    def take_up(self, data: ExtractionData) -> None:
        if self.init_from is None:
            return
        examples = data.splits.train + data.splits.val
        names = {name for each in examples for name in (*each.names, *each.skipped)}
        start = Start.named(self.init_from, names, self.trust_code)
        source = start.model
        if start.goes_on:
            data.spell_as(source.schema)
        if start.goes_on or self.init_from not in (BASE, INVOICES):
            # What the config leaves at its default stays as the model has it.
            self.settings = _over(source.network.settings, self.settings, TaggerSettings())
            self.builder = self._builder_over(source.builder)
            if data.reader == Reader():
                data.reader = source.reader
        if (setting := differing(self.settings, source.network.settings)) is None:
            data.start = start
        elif self.init_from == BASE:
            log.info("Training from nothing: the base has another model.network.%s.", setting)
        else:
            raise ConfigError(f"{self.init_from} has another model.network.{setting}, {REMEDY}")

    def _builder_over(self, theirs: LineGraphBuilder) -> LineGraphBuilder:
        for name, own in self.builder.encoders.items():
            # The model's copy of an encoder has another name, and if it was tuned, other weights.
            kept = theirs.encoders.get(name, own)
            if getattr(kept, "frozen", True) and kept.fingerprint != own.fingerprint:
                raise ConfigError(f"{self.init_from} has another model.{name}, {REMEDY}")
        return replace(_over(theirs, self.builder, LineGraphBuilder()), **theirs.encoders)  # type: ignore[arg-type]

    def start(self, data: ExtractionData) -> None:
        reset_seed()
        loss = started(data, self.settings, data.whole + data.known)
        self.adopt(loss.model)
        self._loss, self.start_weights = loss, loss.start
        if data.start:
            self.schedule = self.schedule.from_a_start(sum(item.size for item in data.whole))

    def prepare_test(self, data: ExtractionData, run: RunFolder) -> None:
        names = [field.name for field in self.model.schema.fields]
        data.choose_test_documents(run, names, self.model.schema.groups)
        data.spell_as(self.model.schema)
        data.spare_learned(Learned(self.model.learned), run)
        self._trained_groups = {each.group for each in data.splits.train + data.splits.val}
        data.load_test(self.model.builder, self.model.schema)

    def warm_cache(self, reading: Reading) -> None:
        self.builder.build(reading, Tokens(reading.document))

    def adopt(self, model: TorchModel) -> None:
        super().adopt(model)
        self._loss = ExtractionLoss(self.model)
        self.scores = ExtractionScores(self.model.schema)
        self.new_layout_scores = ExtractionScores(self.model.schema)

    def finish(self, data: ExtractionData) -> None:
        model = self.model
        model.move_to(self.trainer.strategy.root_device)
        model.network.eval()
        steps = self.trainer.global_step * self.trainer.world_size
        finishing = Finishing(self._loss, data, self.schedule, steps)
        trials, of_new_layouts = finishing.trials()
        model.judge = finishing.judge(trials, self.wanted_precision, self.document_precision)
        self.rated = [each for trial in trials for each in self.reviewed(*trial)]
        if data.measures_anew:
            self.figures |= self._estimate(of_new_layouts)
        if model.judge.values.threshold is None and not all(e.scored for e in data.whole_val):
            log.warning(
                "The precision is also asked of the held-out documents read by OCR. If yours will "
                "always come with their words, fit with --data.calibrate_on_ocr=false."
            )
        finishing.learn_validation()

    def _estimate(self, trials: Sequence[Trial]) -> dict[str, float]:
        scores = ExtractionScores(self.model.schema, sync_on_compute=False)
        for item, findings in trials:
            scores.count(item, self._answers(item, findings))
        return scores.conclude_new_layouts(len(trials))

    def loss(self, batch: Batch[ExtractionItem], tagged: Tagged) -> Tensor:
        return self._loss(tagged, batch.graph, batch.items)

    def outcomes(self, batch: Batch[ExtractionItem], tagged: Tagged) -> list[Findings]:
        return self.model.batch_findings(tagged, [item.tokens for item in batch.items])

    def judge(self, item: ExtractionItem, outcome: Findings) -> list[Verdict]:
        return value_verdicts(self.model.schema, Trial(item, outcome))

    def calibrate(self, verdicts: Sequence[Verdict]) -> None:
        self.model.judge = calibrated(self.model.judge, verdicts)

    def _answers(self, item: ExtractionItem, outcome: Findings) -> Answers:
        return self.model.judge.answers(self.model.schema, outcome, item.tokens)

    def count(self, item: ExtractionItem, outcome: Findings) -> None:
        self.scores.count(item, answers := self._answers(item, outcome))
        if self.trainer.testing and self._is_new(item, outcome):
            self.new_layout_scores.count(item, answers)
            self._new_layouts += 1

    def _is_new(self, item: ExtractionItem, outcome: Findings) -> bool:
        if item.example.group is None:
            return outcome.new_layout
        return item.example.group not in self._trained_groups

    def record(self, item: ExtractionItem, outcome: Findings) -> Extraction:
        return self.model.record(item.reading, item.tokens, self._answers(item, outcome))

    def reviewed(self, item: ExtractionItem, outcome: Findings) -> list[Reviewed]:
        schema, answers = self.model.schema, self._answers(item, outcome)
        review, rated = self.model.judge.review(item.reading.document, answers), list[Reviewed]()
        for name, keys in label_keys(schema, item.example.values, item.tokens).items():
            values = answers.fields[name]
            right = (key in keys for key in values.keys)
            confidences = (each.confidence for each in values.values)
            rated += map(Reviewed, confidences, right, review.of_values(values))
        for name, wanted in item.row_keys(schema).items():
            rows = answers.groups[name]
            confidences = (each.confidence for each in rows.values)
            marks = review.of_rows(rows)
            rated += map(Reviewed, confidences, rows_right(rows, wanted), marks, repeat(True))
        return [*rated, Reviewed(None, all_right(schema, item, answers), bool(review.reasons))]

    def conclude(self, split: str) -> dict[str, Tensor]:
        for example in self.unread(split):
            self.scores.miss(example)
        figures = self.scores.conclude()
        if split == "test":
            documents = sum(from_all_ranks([self._new_layouts]))
            of_new = self.new_layout_scores.conclude_new_layouts(documents)
            figures |= {name: torch.tensor(value) for name, value in of_new.items()}
        return figures

    @property
    def ranking(self) -> float:
        return (self.figures["f1"] + self.figures.get("row_f1", self.figures["f1"])) / 2
