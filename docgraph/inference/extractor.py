"""A model that extracts fields and rows."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from docgraph.document import Box
from docgraph.features.lines import LineFeatures
from docgraph.fields.in_context import InContext
from docgraph.fields.schema import Schema
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.arithmetic import follow_rules, likely_values
from docgraph.inference.calibration import Promise
from docgraph.inference.decoding import Decoded, decode
from docgraph.inference.evidence import weigh
from docgraph.inference.judgement import Answer, Answers, Findings, Judge, Review
from docgraph.inference.marks import Marks, Scored, find_marks
from docgraph.inference.model import Manifest, Model, Reading
from docgraph.inference.row_choice import choose_rows
from docgraph.inference.row_evidence import Table, weigh_rows
from docgraph.inference.row_judgement import GivenRow
from docgraph.inference.rows import Link, propose_rows
from docgraph.inference.spans import Chain, Window
from docgraph.reading.reader import Reader
from docgraph.records import Extraction, Place, Row, Value


class Extractor(Model):
    task = "extraction"
    features: LineFeatures
    # The network's linker, if it has one.
    link: Link | None = None

    def __init__(self, reader: Reader, features: LineFeatures, schema: Schema) -> None:
        self.reader, self.features, self.schema = reader, features, schema
        self.judge = Judge()

    @property
    @abstractmethod
    def chains(self) -> list[Chain]:
        """Each field's CRF, if the network has them."""

    @abstractmethod
    def scores(self, reading: Reading, tokens: Tokens) -> Iterator[Scored]:
        """The network's output for each of the document's windows."""

    @property
    def promises(self) -> dict[str, Promise]:
        rows = {"rows": self.judge.rows.promise} if self.schema.groups else {}
        values = {"values": self.judge.values} if self.schema.fields else {}
        return values | rows | {"records": self.judge.documents}

    def predict(self, reading: Reading) -> Extraction:
        tokens = Tokens(reading.document)
        findings = self.decode(self.scores(reading, tokens), tokens)
        return self.record(reading, tokens, self.judge.answers(self.schema, findings, tokens))

    def decode(self, scores: Iterable[Scored], tokens: Tokens) -> Findings:
        fields, marks = len(self.schema.fields), list[list[Marks]]()

        def of_fields() -> Iterator[tuple[np.ndarray, Window]]:
            """One window's scores are held at a time, so its marks are taken as it goes by."""
            for scored in scores:
                if self.schema.groups:
                    marks.append(find_marks(scored, range(fields, len(scored.emissions))))
                yield scored.emissions[:fields], scored.window

        decoded = decode(of_fields(), tokens, self.schema, self.chains)
        tables = self._tables(list(map(Marks.joined, zip(*marks, strict=True))), decoded, tokens)
        rows = {name: table.figures for name, table in tables.items()}
        decoded = follow_rules(decoded, self.schema, tokens, rows)
        judge, is_new = self.judge, self.judge.layouts.lack(tokens.document)
        decoded = {
            field.name: judge.spellings.mend(field, decoded[field.name], tokens, judge.known_values)
            for field in self.schema.fields
        }
        found = weigh(decoded, tokens, judge.known_values, is_new, judge.usual)
        return Findings(found, tables, is_new)

    def _tables(
        self, marks: list[Marks], decoded: dict[str, Decoded], tokens: Tokens
    ) -> dict[str, Table]:
        tables, values = {}, likely_values(decoded)
        for group, columns in zip(self.schema.groups, self.schema.row_columns, strict=True):
            own = marks[columns.start : columns.stop]
            proposals = propose_rows(group, columns.start, own, tokens, self.link) if own else []
            rows, sums = choose_rows(self.schema, group, proposals, values, tokens)
            tables[group.name] = weigh_rows(group, rows, sums, tokens, self.judge.known_values)
        return tables

    def record(self, reading: Reading, tokens: Tokens, answers: Answers) -> Extraction:
        review, fields = self.judge.review(reading.document, answers), answers.fields
        return Extraction(
            file=reading.source.name,
            pages=len(reading.document.pages),
            fields={name: _values(tokens, answer, review) for name, answer in fields.items()},
            rows={
                name: [
                    self._row(tokens, *pair)
                    for pair in zip(answer.values, review.of_rows(answer), strict=True)
                ]
                for name, answer in answers.groups.items()
            },
            absent={
                name: each.confidence for name, each in answers.every.items() if not each.values
            },
            review=bool(review.reasons),
            reasons=review.reasons,
        )

    def _row(self, tokens: Tokens, given: GivenRow, review: bool) -> Row:
        cells: dict[str, Value | None] = dict.fromkeys(given.row.cells)
        for name, (read, pieces, *_) in given.row.cells.items():
            if read:
                # No cell of a right row is wrong.
                own = self.judge.rows.cell.confidence(given.row.cell_evidence[name])
                cells[name] = _value(tokens, read, pieces, max(own, given.confidence), review)
        return Row(cells=cells, confidence=given.confidence, review=review)

    def manifest(self) -> Manifest:
        return {**self.schema.model_dump(mode="json"), "judge": self.judge.model_dump(mode="json")}

    def restore(self, manifest: Manifest) -> None:
        self.judge = Judge(**manifest["judge"])


def _values(tokens: Tokens, answer: Answer, review: Review) -> list[Value]:
    return [
        _value(tokens, candidate.read, [candidate.read.span], confidence, doubted)
        for (candidate, confidence), doubted in zip(
            answer.values, review.of_values(answer), strict=True
        )
    ]


def _value(
    tokens: Tokens, read: InContext, pieces: Sequence[Span], confidence: float, review: bool
) -> Value:
    by_page: dict[int, list[Box]] = {}
    for page, boxes in (pair for piece in pieces for pair in tokens.boxes(piece).items()):
        by_page.setdefault(page, []).extend(Box(*(round(at, 4) for at in box)) for box in boxes)
    (page, boxes), *rest = by_page.items()
    return Value(
        text=read.text,
        value=read.value,
        currency=read.currency,
        currency_code=read.currency_code,
        confidence=confidence,
        review=review,
        page=page,
        boxes=boxes,
        continued=[Place(page=page, boxes=boxes) for page, boxes in rest] or None,
    )
