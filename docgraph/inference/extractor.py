"""A model that extracts fields."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from docgraph.document import Box
from docgraph.features.lines import LineFeatures
from docgraph.fields.schema import Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.arithmetic import follow_rules
from docgraph.inference.calibration import Promise
from docgraph.inference.decoding import decode
from docgraph.inference.evidence import weigh
from docgraph.inference.judgement import Answer, Findings, Given, Judge
from docgraph.inference.model import Manifest, Model, Reading
from docgraph.inference.spans import Chain, Window
from docgraph.reading.reader import Reader
from docgraph.records import Extraction, Place, Value


class Extractor(Model):
    task = "extraction"
    features: LineFeatures

    def __init__(self, reader: Reader, features: LineFeatures, schema: Schema) -> None:
        self.reader, self.features, self.schema = reader, features, schema
        self.judge = Judge()

    @property
    @abstractmethod
    def chains(self) -> list[Chain]:
        """Each field's CRF, if the network has them."""

    @abstractmethod
    def scores(self, reading: Reading, tokens: Tokens) -> Iterator[tuple[np.ndarray, Window]]:
        """The network's emissions as (field, token, tag), for each of the document's windows."""

    @property
    def promises(self) -> dict[str, Promise]:
        return {"values": self.judge.values, "records": self.judge.documents}

    def predict(self, reading: Reading) -> Extraction:
        tokens = Tokens(reading.document)
        findings = self.decode(self.scores(reading, tokens), tokens)
        return self.record(reading, tokens, self.judge.answers(self.schema, findings, tokens))

    def decode(self, scores: Iterable[tuple[np.ndarray, Window]], tokens: Tokens) -> Findings:
        decoded = decode(scores, tokens, self.schema, self.chains)
        return weigh(follow_rules(decoded, self.schema, tokens), tokens, self.judge.known_values)

    def record(self, reading: Reading, tokens: Tokens, answers: dict[str, Answer]) -> Extraction:
        reasons = self.judge.reasons(reading.document, answers)
        codes = [reason.code for reason in reasons]
        # A confidence holds only for one document, of the kind that it was measured on.
        all_doubted = "unfamiliar" in codes or codes.count("rival") > 1

        def doubted(answer: Answer, given: Given) -> bool:
            unsure = self.judge.values.needs_review(given.confidence) or bool(answer.objections)
            return unsure or all_doubted

        return Extraction(
            file=reading.source.name,
            pages=len(reading.document.pages),
            fields={
                name: [
                    self._value(tokens, each, bool(reasons) and doubted(answer, each))
                    for each in answer.values
                ]
                for name, answer in answers.items()
            },
            absent={name: each.confidence for name, each in answers.items() if not each.values},
            review=bool(reasons),
            reasons=reasons,
        )

    def _value(self, tokens: Tokens, given: Given, review: bool) -> Value:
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
            review=review,
            page=first.page,
            boxes=first.boxes,
            continued=rest or None,
        )

    def manifest(self) -> Manifest:
        return {**self.schema.model_dump(mode="json"), "judge": self.judge.model_dump(mode="json")}

    def restore(self, manifest: Manifest) -> None:
        self.judge = Judge(**manifest["judge"])
