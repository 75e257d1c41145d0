"""From a document's candidates to the values that are given, and the reasons to doubt them."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from docgraph.document import Document
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.arithmetic import check_fields, check_rows
from docgraph.inference.calibration import LEAST_IN_RECORD, Promise, Regression
from docgraph.inference.captions import phrases
from docgraph.inference.decoding import Candidate
from docgraph.inference.evidence import (
    PRIOR_ABSENCE,
    PRIOR_CALIBRATION,
    PRIOR_SELECTION,
    Evidence,
    Finding,
    absence_evidence,
)
from docgraph.inference.familiarity import Familiarity
from docgraph.inference.layouts import Layouts
from docgraph.inference.reasons import document_reasons, misreading, shortfall
from docgraph.inference.row_evidence import Table
from docgraph.inference.row_judgement import RowJudge, RowsAnswer
from docgraph.inference.spellings import Spellings
from docgraph.records import Reason, ReasonCode

# The least chance at which a value is given. The best is half the F1, which is 0.7 on hard data.
LEAST_CHANCE = 0.35


class Findings(NamedTuple):
    """What the network makes of one document, before it is calibrated."""

    fields: dict[str, Finding]
    tables: dict[str, Table]
    new_layout: bool = False


class Given(NamedTuple):
    candidate: Candidate
    confidence: float


class Answer(NamedTuple):
    """One field's values, the most confident first."""

    values: list[Given]
    # The chance that the document has no other. None for a single value, which that can't befall.
    complete: float | None
    # What is wrong with the values, whatever their confidence.
    objections: list[Reason]

    @property
    def keys(self) -> list[str]:
        return [each.candidate.read.key for each in self.values]

    @property
    def confidence(self) -> float:
        values = math.prod(each.confidence for each in self.values)
        return values if self.complete is None else values * self.complete


class Answers(NamedTuple):
    fields: dict[str, Answer]
    groups: dict[str, RowsAnswer]

    @property
    def every(self) -> dict[str, Answer | RowsAnswer]:
        return {**self.fields, **self.groups}

    @property
    def objections(self) -> list[Reason]:
        # All the fields of a broken rule share one.
        return list(dict.fromkeys(each for one in self.every.values() for each in one.objections))

    @property
    def confidence(self) -> float:
        """The chance that all is right; but 0 if one part is too unsure to be carried."""
        answers = self.every.values()
        parts = [each.confidence for answer in answers for each in answer.values]
        parts += [answer.complete for answer in answers if answer.complete is not None]
        return round(math.prod(parts), 4) if min(parts, default=1) >= LEAST_IN_RECORD else 0


class Review(NamedTuple):
    """Why a record needs review, and so which of its values and rows do."""

    judge: "Judge"
    reasons: list[Reason]

    @property
    def _all_doubted(self) -> bool:
        """A confidence holds only for one document, of the kind that it was measured on."""
        codes = [reason.code for reason in self.reasons]
        return "unfamiliar" in codes or codes.count("rival") > 1

    def of_values(self, answer: Answer) -> list[bool]:
        doubted = self._all_doubted or bool(answer.objections)
        unsure = (self.judge.values.needs_review(each.confidence) for each in answer.values)
        return [bool(self.reasons) and (doubted or each) for each in unsure]

    def of_rows(self, answer: RowsAnswer) -> list[bool]:
        doubted, unsure = self._all_doubted, map(self.judge.rows.needs_review, answer.values)
        return [bool(self.reasons) and (doubted or each) for each in unsure]


class Judge(BaseModel):
    """What an extractor learned from predictions on documents that it had not trained on."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The chance that a value is in the right place, however it is spelled.
    selection: Regression = PRIOR_SELECTION
    # The chance that it is right.
    calibration: Regression = PRIOR_CALIBRATION
    # The chance that no value was missed.
    absence: Regression = PRIOR_ABSENCE
    # By field or group, how many labelled documents lack it.
    absences: dict[str, int] = {}
    # By field, the hashed phrases that only documents with a value have.
    captions: dict[str, list[int]] = {}
    # By field, the log odds from which another value is more than the usual runner-up.
    rival_odds: dict[str, float] = {}
    # Hashes of the text values, and the cells' headings, that several labelled documents have.
    known_values: frozenset[int] = frozenset()
    spellings: Spellings = Spellings()
    values: Promise = Promise()
    documents: Promise = Promise()
    familiarity: Familiarity = Familiarity()
    rows: RowJudge = RowJudge()
    layouts: Layouts = Layouts()
    # The fields that nearly every labelled document has.
    usual: frozenset[str] = frozenset()
    # What values must reach besides, where `values` was not measured on their like: on a layout
    # that training lacked, and by name, in a field that a later fit added.
    new_layouts: Promise | None = None
    added: dict[str, Promise] = {}
    # How many held-out documents all this was learned from, if that is known.
    tried_on: int | None = None

    def gives(self, evidence: Evidence) -> bool:
        """Only its place counts: a misread value, marked for review, is more use than none."""
        return self.selection.confidence(evidence) >= LEAST_CHANCE

    def answers(self, schema: Schema, findings: Findings, tokens: Tokens) -> Answers:
        printed, found = cache(lambda: phrases(tokens.words)), findings.fields
        fields = {
            each.name: self._answer(each, found[each.name], printed) for each in schema.fields
        }
        for name, answer in fields.items():
            answer.objections.extend(self._untried(name, answer, findings.new_layout))
        groups = {name: self._rows_answer(name, table) for name, table in findings.tables.items()}
        values = {
            name: [each.candidate.read.value for each in answer.values]
            for name, answer in fields.items()
        }
        rows = {name: table.figures for name, table in findings.tables.items()}
        answers = Answers(fields, groups)
        for outcome in check_fields(schema, values) + check_rows(schema.rules, rows, values):
            owners = outcome.rule.fields or [group for group, _ in outcome.rule.columns]
            for name in owners if outcome.objects else ():
                answers.every[name].objections.append(outcome.reason())
        return answers

    def _untried(self, name: str, answer: Answer, new_layout: bool) -> Iterator[Reason]:
        if not answer.values:
            return
        least = answer.values[-1].confidence
        if name in self.added and self.added[name].needs_review(least):
            message = shortfall(f"The {name}", least, self.added[name])
            yield Reason(code="doubtful", field=name, message=message)
        elif new_layout and self.new_layouts and self.new_layouts.needs_review(least):
            message = shortfall(f"On this new layout, the {name}", least, self.new_layouts)
            yield Reason(code="doubtful", field=name, message=message)

    def _rows_answer(self, name: str, table: Table) -> RowsAnswer:
        answer = self.rows.answer(name, table)
        if answer.values:
            return answer
        # With no row, no heading is strange and no sum is broken, so nothing else shows a miss.
        usual = _chance_of_absence(self.absences.get(name, 0))
        return answer._replace(complete=min(answer.complete, usual))

    def _answer(self, field: Field, finding: Finding, printed: Callable[[], set[int]]) -> Answer:
        values = [
            Given(candidate, self.calibration.confidence(evidence))
            for candidate, evidence in finding.candidates
            if self.gives(evidence)
        ]
        values.sort(key=lambda each: -each.confidence)
        given = [each.candidate for each in values]
        complete = None
        if field.repeats or not given:
            complete = self.absence.confidence(absence_evidence(field.name, finding, given))
        if not given:
            # However sure the network is, a value was probably missed where its caption stands,
            # or where few documents lack one.
            captions, seen = self.captions.get(field.name), self.absences.get(field.name, 0)
            if captions and not printed().isdisjoint(captions):
                seen = 0
            complete = min(complete or 0, _chance_of_absence(seen))
        rival = finding.rival if finding.next_odds >= self.rival_odds.get(field.name, 0) else None
        return Answer(values, complete, list(_objections(field, given, rival)))

    def review(self, document: Document, answers: Answers) -> Review:
        """No reason at all promises that every value and row is right, and that none is missing."""
        reasons = document_reasons(document, self.familiarity) + answers.objections
        if not (reasons or self.documents.needs_review(answers.confidence)):
            return Review(self, [])
        reasons += [each for pair in answers.fields.items() for each in self._doubts(*pair)]
        reasons += [each for pair in answers.groups.items() for each in self.rows.doubts(*pair)]
        if not reasons:
            name, weakest = min(answers.every.items(), key=lambda pair: pair[1].confidence)
            message = shortfall("The record as a whole", answers.confidence, self.documents)
            code: ReasonCode = "doubtful" if weakest.values else "missing"
            reasons.append(Reason(code=code, field=name, message=f"{message} Check {name} first."))
        return Review(self, reasons)

    def _doubts(self, name: str, answer: Answer) -> Iterator[Reason]:
        least = answer.values[-1].confidence if answer.values else 1
        unsure = self.values.needs_review(least) or least < LEAST_IN_RECORD
        if answer.values and unsure and all(each.code != "doubtful" for each in answer.objections):
            subject = f"A value of {name}" if answer.values[1:] else f"The {name}"
            yield Reason(
                code="doubtful", field=name, message=shortfall(subject, least, self.values)
            )
        if answer.complete is not None and answer.complete < LEAST_IN_RECORD:
            message = f"There may be another {name}." if answer.values else f"No {name} was found."
            yield Reason(code="missing", field=name, message=message)


def _chance_of_absence(seen: int) -> float:
    """The most that it can be, if so many labelled documents lack the field or the rows."""
    return round((seen + 0.25) / (seen + 1), 4)


def _objections(field: Field, given: list[Candidate], rival: Candidate | None) -> Iterator[Reason]:
    name = field.name
    for candidate in given:
        yield from misreading(field, candidate.read, name)
    if given and rival:
        message = f'The {name} may be "{rival.read.text}" as well as "{given[0].read.text}".'
        yield Reason(code="rival", field=name, message=message)
