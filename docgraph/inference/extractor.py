"""A model that extracts fields."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from docgraph.components import describe, rebuild
from docgraph.document import Box
from docgraph.fields.in_context import read_value
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.builder import Reading
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.calibration import Calibration, Verdict
from docgraph.inference.decoding import Candidate, decode
from docgraph.inference.evidence import Weighed, prior_calibration, prior_selection, weigh
from docgraph.inference.model import Model
from docgraph.inference.records import Extraction, Place, Value
from docgraph.nn.tagger import Tagger, TaggerSettings
from docgraph.reading.reader import Reader

Candidates = dict[str, list[Weighed]]
# By field: values with their confidence.
Chosen = dict[str, list[tuple[Candidate, float]]]

# The least chance at which a value is given. The best is half the F1, which is 0.7 on hard data.
LEAST_CHANCE = 0.35


class Extractor(Model):
    task = "extraction"
    builder_type = LineGraphBuilder
    builder: LineGraphBuilder
    network: Tagger

    def __init__(
        self, reader: Reader, builder: LineGraphBuilder, settings: TaggerSettings, schema: Schema
    ) -> None:
        self.reader, self.builder, self.schema = reader, builder, schema
        self.network = Tagger(settings, builder, len(schema.fields))
        self.calibration = self.prior = prior_calibration(len(schema.fields))
        self.selection = prior_selection(len(schema.fields))

    def predict(self, reading: Reading) -> Extraction:
        tokens = Tokens(reading.document)
        with torch.inference_mode():
            emissions = self.network(self.builder.build(reading, tokens).to(self.device))
            [candidates] = self.decode(emissions, [tokens])
        return self.record(reading, tokens, self.choose(candidates))

    def decode(self, emissions: Tensor, documents: list[Tokens]) -> list[Candidates]:
        decoded = decode(emissions, documents, self.schema, self.network.crf)
        return list(map(weigh, decoded, documents))

    def calibrate(self, verdicts: Sequence[Verdict], precision: float) -> None:
        super().calibrate(verdicts, precision)
        known = [each for each in verdicts if each.in_place is not None]
        self.selection = prior_selection(len(self.schema.fields)).fitted(
            [each.evidence for each in known], [bool(each.in_place) for each in known]
        )

    def gives(self, evidence: Sequence[float]) -> bool:
        """Only its place counts: a misread value, marked for review, is more use than none."""
        return self.selection.confidence(evidence) >= LEAST_CHANCE

    def choose(self, candidates: Candidates) -> Chosen:
        """The values that are worth giving, each field's most confident first."""
        chosen = {}
        for name, found in candidates.items():
            rated = [
                (each, self.calibration.confidence(evidence))
                for each, evidence in found
                if self.gives(evidence)
            ]
            chosen[name] = sorted(rated, key=lambda pair: -pair[1])
        return chosen

    def record(self, reading: Reading, tokens: Tokens, chosen: Chosen) -> Extraction:
        fields = {
            field.name: [self._value(tokens, field, *pair) for pair in chosen[field.name]]
            for field in self.schema.fields
        }
        pages = len(reading.document.pages)
        return Extraction(file=reading.source.name, pages=pages, fields=fields)

    def _value(
        self, tokens: Tokens, field: Field, candidate: Candidate, confidence: float
    ) -> Value:
        read = read_value(field, tokens, candidate.span)
        first, *rest = (
            Place(page=page, boxes=[Box(*(round(side, 4) for side in box)) for box in boxes])
            for page, boxes in tokens.boxes(read.span).items()
        )
        return Value(
            text=read.text,
            value=read.value,
            currency=read.currency,
            currency_code=read.currency_code,
            confidence=confidence,
            review=not read.value or bool(read.doubt) or self.calibration.needs_review(confidence),
            page=first.page,
            boxes=first.boxes,
            continued=rest or None,
        )

    def save(self, folder: Path) -> dict[str, Any]:
        return {
            "network": describe(self.network.settings),
            **self.schema.model_dump(mode="json"),
            "selection": self.selection.weights,
        }

    @classmethod
    def restore(
        cls, folder: Path, manifest: dict[str, Any], reader: Reader, builder: Any, trust_code: bool
    ) -> Self:
        settings = rebuild(TaggerSettings, manifest["network"], trust_code)
        model = cls(reader, builder, settings, Schema(fields=manifest["fields"]))
        model.selection = Calibration(weights=manifest["selection"])
        return model
