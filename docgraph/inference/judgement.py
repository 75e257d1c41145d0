"""From a document's candidates to the values that are given, and the reasons to doubt them."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from docgraph.document import Document
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.arithmetic import check_fields
from docgraph.inference.calibration import Promise, Regression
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
from docgraph.inference.reasons import document_reasons, shortfall
from docgraph.records import Reason, ReasonCode

# The least chance at which a value is given. The best is half the F1, which is 0.7 on hard data.
LEAST_CHANCE = 0.35
# No record passes with a value, or an absence, that is less sure than this.
LEAST_IN_RECORD = 0.9

Findings = dict[str, Finding]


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


def given_values(answers: dict[str, Answer]) -> dict[str, list[str | None]]:
    return {
        name: [each.candidate.read.value for each in answer.values]
        for name, answer in answers.items()
    }


def record_confidence(answers: dict[str, Answer]) -> float:
    """The chance that all is right; but 0 if one part is too unsure for the others to carry it."""
    parts = [each.confidence for answer in answers.values() for each in answer.values]
    parts += [answer.complete for answer in answers.values() if answer.complete is not None]
    return round(math.prod(parts), 4) if min(parts, default=1) >= LEAST_IN_RECORD else 0


class Judge(BaseModel):
    """What an extractor learned from predictions on documents that it had not trained on."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The chance that a value is in the right place, however it is spelled.
    selection: Regression = PRIOR_SELECTION
    # The chance that it is right.
    calibration: Regression = PRIOR_CALIBRATION
    # The chance that no value was missed.
    absence: Regression = PRIOR_ABSENCE
    # By field, how many labelled documents lack it.
    absences: dict[str, int] = {}
    # By field, the hashed phrases that only documents with a value have.
    captions: dict[str, list[int]] = {}
    # By field, the log odds from which another value is more than the usual runner-up.
    rival_odds: dict[str, float] = {}
    # The hashes of the text values that several labelled documents have.
    known_values: frozenset[int] = frozenset()
    values: Promise = Promise()
    documents: Promise = Promise()
    familiarity: Familiarity = Familiarity()

    def gives(self, evidence: Evidence) -> bool:
        """Only its place counts: a misread value, marked for review, is more use than none."""
        return self.selection.confidence(evidence) >= LEAST_CHANCE

    def answers(self, schema: Schema, findings: Findings, tokens: Tokens) -> dict[str, Answer]:
        printed = cache(lambda: phrases(tokens.words))
        answers = {
            each.name: self._answer(each, findings[each.name], printed) for each in schema.fields
        }
        for broken in (
            each for each in check_fields(schema, given_values(answers)) if each.objects
        ):
            for name in broken.rule.fields:
                answers[name].objections.append(broken.reason())
        return answers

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
            complete = min(complete or 0, round((seen + 0.25) / (seen + 1), 4))
        rival = finding.rival if finding.next_odds >= self.rival_odds.get(field.name, 0) else None
        return Answer(values, complete, list(_objections(field, given, rival)))

    def reasons(self, document: Document, answers: dict[str, Answer]) -> list[Reason]:
        """None at all promises that every value is right, and that none is missing."""
        reasons = document_reasons(document, self.familiarity)
        # All the fields of a broken rule share one objection.
        reasons += dict.fromkeys(each for answer in answers.values() for each in answer.objections)
        confidence = record_confidence(answers)
        if not (reasons or self.documents.needs_review(confidence)):
            return []
        reasons += [each for pair in answers.items() for each in self._doubts(*pair)]
        if not reasons:
            weakest = min(answers, key=lambda name: answers[name].confidence)
            message = shortfall("The record as a whole", confidence, self.documents)
            code: ReasonCode = "doubtful" if answers[weakest].values else "missing"
            reasons.append(
                Reason(code=code, field=weakest, message=f"{message} Check {weakest} first.")
            )
        return reasons

    def _doubts(self, name: str, answer: Answer) -> Iterator[Reason]:
        least = answer.values[-1].confidence if answer.values else 1
        if answer.values and (self.values.needs_review(least) or least < LEAST_IN_RECORD):
            subject = f"A value of {name}" if answer.values[1:] else f"The {name}"
            yield Reason(
                code="doubtful", field=name, message=shortfall(subject, least, self.values)
            )
        if answer.complete is not None and answer.complete < LEAST_IN_RECORD:
            message = f"There may be another {name}." if answer.values else f"No {name} was found."
            yield Reason(code="missing", field=name, message=message)


def _objections(field: Field, given: list[Candidate], rival: Candidate | None) -> Iterator[Reason]:
    name = field.name
    for read in (candidate.read for candidate in given):
        if read.value is None:
            message = f'The {name} "{read.text}" is no {field.type}.'
            yield Reason(code="invalid", field=name, message=message)
        elif read.doubt:
            yield Reason(code="ambiguous", field=name, message=read.doubt)
    if given and rival:
        message = f'The {name} may be "{rival.read.text}" as well as "{given[0].read.text}".'
        yield Reason(code="rival", field=name, message=message)
