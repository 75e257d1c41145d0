"""The Lightning module for extraction."""

from typing import Any

from lightning.fabric.utilities.seed import reset_seed
from torch import Tensor

from docgraph.encoders.base import ImageEncoder, TextEncoder
from docgraph.encoders.timm_crops import TimmCrops
from docgraph.fields.alignment.labels import label_key
from docgraph.fields.schema import Labels
from docgraph.fields.tokens import Tokens
from docgraph.graphs.builder import Reading
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.calibration import Verdict
from docgraph.inference.extractor import Candidates, Extractor
from docgraph.inference.model import Model
from docgraph.inference.records import Extraction
from docgraph.nn.tagger import TaggerSettings
from docgraph.training.batches import Batch
from docgraph.training.extraction_data import ExtractionData, ExtractionItem
from docgraph.training.metrics import ValueScores
from docgraph.training.module import DocumentModule
from docgraph.training.run_folder import RunFolder
from docgraph.training.targets import batch_targets


class ExtractionModule(DocumentModule[ExtractionItem]):
    main_figure = "f1"
    builder: LineGraphBuilder
    model: Extractor

    def __init__(
        self,
        text_encoder: TextEncoder | None = None,
        image_encoder: ImageEncoder | None = TimmCrops(),
        global_node: bool = True,
        network: TaggerSettings = TaggerSettings(),
        **kwargs: Any,
    ) -> None:
        """Graph attention with a global node, then a CRF.

        Args:
            text_encoder: A pretrained text encoder, beside or in place of network.spelling.
            image_encoder: Encodes each segment's crop and the page; null leaves images out.
            global_node: Join a node for the whole document to every segment.
            network: The network's parts and sizes.
        """
        super().__init__(**kwargs)
        self.builder = LineGraphBuilder(image_encoder, text_encoder, global_node)
        self.settings = network

    def prepare(self, data: ExtractionData) -> None:
        self.settings.check(self.builder)
        schema = data.load_training(self.builder)
        reset_seed()
        self.adopt(Extractor(data.reader, self.builder, self.settings, schema))
        self.model.network.count_words([item.graph for item in data.items["train"]])

    def prepare_test(self, data: ExtractionData, run: RunFolder) -> None:
        data.choose_test_documents(run, [field.name for field in self.model.schema.fields])
        data.load("test", self.model.builder, self.model.schema)

    def warm_cache(self, reading: Reading) -> None:
        self.builder.build(reading, Tokens(reading.document))

    def adopt(self, model: Model) -> None:
        super().adopt(model)
        self.scores = ValueScores([field.name for field in self.model.schema.fields])

    def loss(self, batch: Batch[ExtractionItem], scores: Tensor) -> Tensor:
        found, known = batch_targets([item.targets for item in batch.items], self.device)
        loss = self.model.network.loss(scores, batch.graph.token_counts, found, known)
        return loss / known.numel()

    def outcomes(self, batch: Batch[ExtractionItem], scores: Tensor) -> list[Candidates]:
        return self.model.decode(scores, [item.tokens for item in batch.items])

    def judge(self, item: ExtractionItem, outcome: Candidates) -> list[Verdict]:
        keys, targets = self._keys(item.example.values, item.tokens), item.targets
        places = {(column, *span) for column, _, *span in targets.occurrences}
        verdicts = []
        for column, field in enumerate(self.model.schema.fields):
            for candidate, evidence in outcome[field.name] if field.name in keys else ():
                right = candidate.key in keys[field.name]
                in_place = right or (column, *candidate.span) in places
                known = targets.known[column]
                verdicts.append(
                    Verdict(evidence, right, in_place if known else None, not item.scored)
                )
        return verdicts

    def settle(self, item: ExtractionItem, outcome: Candidates) -> Extraction:
        chosen = self.model.choose(outcome)
        given = {name: {each.key for each, _ in found} for name, found in chosen.items()}
        self.scores.update(given, self._keys(item.example.values, item.tokens))
        return self.model.record(item.reading, item.tokens, chosen)

    def conclude(self, split: str) -> dict[str, Tensor]:
        for example in self.unread(split):
            self.scores.update({}, self._keys(example.values))
        # Marks the metric as updated on a rank that was dealt no document.
        self.scores.update({}, {})
        figures = self.scores.compute()
        self.scores.reset()
        return figures

    def _keys(self, labels: Labels, tokens: Tokens | None = None) -> dict[str, set[str]]:
        return {
            field.name: {label_key(field, value, tokens) for value in labels[field.name]}
            for field in self.model.schema.fields
            if field.name in labels
        }
