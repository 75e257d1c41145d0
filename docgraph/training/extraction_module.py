"""The Lightning module for extraction."""

import logging
import math
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from lightning.fabric.utilities.seed import reset_seed
from torch import Tensor

from docgraph.encoders.base import ImageEncoder, TextEncoder
from docgraph.errors import ConfigError
from docgraph.fields.tokens import Tokens
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.calibration import Verdict
from docgraph.inference.judgement import Answers, Findings, Judge
from docgraph.inference.model import Reading
from docgraph.nn.models import TorchExtractor, TorchModel
from docgraph.nn.tagger import Tagged, TaggerSettings
from docgraph.records import Extraction
from docgraph.storage.shelf import Mapped
from docgraph.training.batches import Batch, graphs_of
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.extraction_loss import extraction_loss
from docgraph.training.folds import fold_trials
from docgraph.training.judging import (
    Trial,
    all_right,
    calibrated,
    fit_judge,
    known_values,
    label_keys,
    rows_right,
    value_verdicts,
)
from docgraph.training.metrics import Reviewed, RowScores, ValueScores
from docgraph.training.module import DocumentModule
from docgraph.training.row_targets import row_keys
from docgraph.training.run_folder import RunFolder

log = logging.getLogger(__name__)


class ExtractionModule(DocumentModule[ExtractionItem]):
    main_figure = "f1"
    builder: LineGraphBuilder
    model: TorchExtractor

    def __init__(
        self,
        text_encoder: TextEncoder | None = None,
        image_encoder: ImageEncoder | None = None,
        global_node: bool = True,
        network: TaggerSettings = TaggerSettings(),
        document_precision: float = 0.9,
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

    def start(self, data: ExtractionData) -> None:
        reset_seed()
        self.adopt(TorchExtractor(data.reader, data.builder, self.settings, data.schema))
        self.model.judge = Judge(known_values=known_values(self.model.schema, data.whole))
        self.model.network.count_words(graphs_of(data.items["train"]))

    def prepare_test(self, data: ExtractionData, run: RunFolder) -> None:
        names = [field.name for field in self.model.schema.fields]
        data.choose_test_documents(run, names, self.model.schema.groups)
        data.load_test(self.model.builder, self.model.schema)

    def warm_cache(self, reading: Reading) -> None:
        self.builder.build(reading, Tokens(reading.document))

    def adopt(self, model: TorchModel) -> None:
        super().adopt(model)
        self.scores = ValueScores([field.name for field in self.model.schema.fields])
        self.row_scores = RowScores(self.model.schema.groups)

    def finish(self, data: ExtractionData) -> None:
        model, val = self.model, data.items["val"]
        model.move_to(self.trainer.strategy.root_device)
        model.network.eval()
        shelf = data.shelf()
        kept = [(item, shelf.put(model.findings(item.graph, item.tokens))) for item in val]
        # Fewer steps, and fewer still where rows make them dear. A weak stand-in errs to review.
        steps = self.trainer.global_step * self.trainer.world_size
        steps = math.ceil(steps / (3 if model.schema.groups else 2))
        for number, fold in enumerate(data.folds, 1):
            log.info("Cross-validating for confidence: fold %d of %d", number, len(data.folds))
            tried = fold_trials(model, data, self.schedule, steps, fold)
            kept += [(item, shelf.put(findings)) for item, findings in tried]
        trials = Mapped(lambda pair: Trial(pair[0], pair[1].get()), kept)
        labelled = data.whole + [item for item in val if item.scored]
        precisions = self.wanted_precision, self.document_precision
        model.judge = fit_judge(model.schema, labelled, trials, *precisions)
        self.rated = [each for trial in trials for each in self.reviewed(*trial)]
        if model.judge.values.threshold is None and not all(item.scored for item in val):
            log.warning(
                "The precision is also asked of the held-out documents read by OCR. If yours will "
                "always come with their words, fit with --data.calibrate_on_ocr=false."
            )

    def loss(self, batch: Batch[ExtractionItem], tagged: Tagged) -> Tensor:
        return extraction_loss(self.model, tagged, batch.graph, batch.items)

    def outcomes(self, batch: Batch[ExtractionItem], tagged: Tagged) -> list[Findings]:
        return self.model.batch_findings(tagged, [item.tokens for item in batch.items])

    def judge(self, item: ExtractionItem, outcome: Findings) -> list[Verdict]:
        return value_verdicts(self.model.schema, Trial(item, outcome))

    def calibrate(self, verdicts: Sequence[Verdict]) -> None:
        self.model.judge = calibrated(self.model.judge, verdicts)

    def _answers(self, item: ExtractionItem, outcome: Findings) -> Answers:
        return self.model.judge.answers(self.model.schema, outcome, item.tokens)

    def count(self, item: ExtractionItem, outcome: Findings) -> None:
        schema, answers = self.model.schema, self._answers(item, outcome)
        given = {name: set(answer.keys) for name, answer in answers.fields.items()}
        self.scores.update(given, label_keys(schema, item.example.values, item.tokens))
        for name, rows in item.row_keys(schema).items():
            self.row_scores.update(name, [row.key for row in outcome.tables[name].rows], rows)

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
            self.scores.update({}, label_keys(self.model.schema, example.values))
            for group in (each for each in self.model.schema.groups if each.name in example.rows):
                self.row_scores.update(
                    group.name, [], row_keys(group, example.rows[group.name], None)
                )
        # Marks the metrics as updated on a rank that was dealt no document.
        self.scores.update({}, {})
        self.row_scores.update("", [], [])
        figures = self.scores.compute() | self.row_scores.compute()
        self.scores.reset()
        self.row_scores.reset()
        if not self.model.schema.fields and "row_f1" in figures:
            figures["f1"] = figures["row_f1"]
        return figures

    @property
    def ranking(self) -> float:
        return (self.figures["f1"] + self.figures.get("row_f1", self.figures["f1"])) / 2
