"""A model that extracts fields."""

from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from docgraph.components import describe, rebuild
from docgraph.document import Box
from docgraph.fields.schema import Schema
from docgraph.fields.tokens import Tokens
from docgraph.graphs.builder import Reading
from docgraph.graphs.line_graph import LineGraph, LineGraphBuilder
from docgraph.inference.calibration import Promise
from docgraph.inference.decoding import decode
from docgraph.inference.evidence import weigh
from docgraph.inference.judgement import Answer, Findings, Given, Judge
from docgraph.inference.model import Model
from docgraph.nn.tagger import Tagger, TaggerSettings
from docgraph.reading.reader import Reader
from docgraph.records import Extraction, Place, Value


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
        self.judge = Judge()

    @property
    def promises(self) -> dict[str, Promise]:
        return {"values": self.judge.values, "records": self.judge.documents}

    def predict(self, reading: Reading) -> Extraction:
        tokens = Tokens(reading.document)
        findings = self.findings(self.builder.build(reading, tokens), tokens)
        return self.record(reading, tokens, self.judge.answers(self.schema, findings, tokens))

    @torch.inference_mode()
    def findings(self, graph: LineGraph, tokens: Tokens) -> Findings:
        return self.decode(self.network(graph.to(self.device)), [tokens])[0]

    def decode(self, emissions: Tensor, documents: list[Tokens]) -> list[Findings]:
        decoded = decode(emissions, documents, self.schema, self.network.crf)
        return list(map(weigh, decoded, documents))

    def record(self, reading: Reading, tokens: Tokens, answers: dict[str, Answer]) -> Extraction:
        reasons = self.judge.reasons(reading.document, answers)
        # A confidence holds only for the kind of document that it was measured on.
        unfamiliar = any(reason.code == "unfamiliar" for reason in reasons)
        return Extraction(
            file=reading.source.name,
            pages=len(reading.document.pages),
            fields={
                name: [
                    self._value(tokens, each, unfamiliar or bool(answer.objections))
                    for each in answer.values
                ]
                for name, answer in answers.items()
            },
            absent={name: each.confidence for name, each in answers.items() if not each.values},
            review=bool(reasons),
            reasons=reasons,
        )

    def _value(self, tokens: Tokens, given: Given, doubted: bool) -> Value:
        read = given.candidate.read
        first, *rest = (
            Place(page=page, boxes=[Box(*(round(side, 4) for side in box)) for box in boxes])
            for page, boxes in tokens.boxes(read.span).items()
        )
        return Value(
            text=read.text,
            value=read.value,
            currency=read.currency,
            currency_code=read.currency_code,
            confidence=given.confidence,
            review=doubted or self.judge.values.needs_review(given.confidence),
            page=first.page,
            boxes=first.boxes,
            continued=rest or None,
        )

    def save(self, folder: Path) -> dict[str, Any]:
        return {
            "network": describe(self.network.settings),
            **self.schema.model_dump(mode="json"),
            "judge": self.judge.model_dump(),
        }

    @classmethod
    def restore(
        cls, folder: Path, manifest: dict[str, Any], reader: Reader, builder: Any, trust_code: bool
    ) -> Self:
        settings = rebuild(TaggerSettings, manifest["network"], trust_code)
        model = cls(reader, builder, settings, Schema(fields=manifest["fields"]))
        model.judge = Judge(**manifest["judge"])
        return model
