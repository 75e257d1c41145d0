"""Fitting an extractor's Judge to its predictions on documents that it did not train on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from docgraph.fields.alignment.labels import label_key
from docgraph.fields.schema import Field, Labels, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.calibration import Promise, Rated, Verdict
from docgraph.inference.captions import learn_captions, phrases, phrases_before
from docgraph.inference.evidence import (
    PRIOR_ABSENCE,
    PRIOR_CALIBRATION,
    PRIOR_SELECTION,
    about_place,
    absence_evidence,
)
from docgraph.inference.familiarity import Familiarity, vocabulary
from docgraph.inference.judgement import Answers, Findings, Judge
from docgraph.inference.reasons import document_reasons
from docgraph.inference.row_judgement import RowsAnswer
from docgraph.storage.shelf import Mapped, spread
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.remembering import untried_judge
from docgraph.training.row_judging import (
    RowVerdicts,
    fitted_row_judge,
    right_rows,
    row_verdicts,
)
from docgraph.training.row_targets import RowKey

_GROUPS = 10


class Trial(NamedTuple):
    item: ExtractionItem
    findings: Findings


def label_keys(schema: Schema, labels: Labels, tokens: Tokens | None = None) -> dict[str, set[str]]:
    return {
        field.name: {label_key(field, value, tokens) for value in labels[field.name]}
        for field in schema.fields
        if field.name in labels
    }


def rows_right(answer: RowsAnswer, wanted: Sequence[RowKey]) -> list[bool]:
    matches = right_rows([each.row.key for each in answer.values], wanted)
    return [match is not None for match in matches]


def all_right(schema: Schema, item: ExtractionItem, answers: Answers) -> bool:
    values = label_keys(schema, item.example.values, item.tokens)
    return all(set(answers.fields[name].keys) == keys for name, keys in values.items()) and all(
        rows_right(answers.groups[name], rows) == [True] * len(rows)
        for name, rows in item.row_keys(schema).items()
    )


def value_verdicts(schema: Schema, trial: Trial) -> list[Verdict]:
    item, findings = trial
    keys, targets = label_keys(schema, item.example.values, item.tokens), item.targets
    places = {(column, *span) for column, _, *span in targets.occurrences}
    verdicts = []
    for column, field in enumerate(schema.fields):
        for candidate, evidence in (
            findings.fields[field.name].candidates if field.name in keys else ()
        ):
            right = candidate.read.key in keys[field.name]
            in_place = right or (column, *candidate.read.span) in places
            known = targets.known[column]
            verdicts.append(Verdict(evidence, right, in_place if known else None, not item.scored))
    return verdicts


def calibrated(judge: Judge, verdicts: Sequence[Verdict]) -> Judge:
    """With the two regressions that decide which values are given, and how surely."""
    known = [each for each in verdicts if each.in_place is not None]
    selection = PRIOR_SELECTION.fitted(
        [about_place(each.evidence) for each in known], [bool(each.in_place) for each in known]
    )
    calibration = PRIOR_CALIBRATION.fitted(
        [each.evidence for each in verdicts], [each.right for each in verdicts]
    )
    return judge.model_copy(update={"selection": selection, "calibration": calibration})


def fit_judge(
    schema: Schema,
    labelled: Sequence[ExtractionItem],
    trials: Sequence[Trial],
    precision: float,
    document_precision: float,
) -> Judge:
    """`labelled` are all the documents of the fit, and `trials` the held-out predictions."""
    # The few weights and counts need only a sample. The promises gain from every trial.
    sample = spread(trials)
    absences = {
        field.name: sum(item.example.values.get(field.name) == () for item in labelled)
        for field in schema.fields
    } | {
        group.name: sum(item.example.rows.get(group.name) == () for item in labelled)
        for group in schema.groups
    }
    learned = {
        "tried_on": sum(item.scored for item, _ in trials),
        "absences": absences,
        "captions": _captions(schema, labelled),
        "rival_odds": {field.name: _rival_odds(field, sample) for field in schema.fields},
        "familiarity": Familiarity.of(
            [vocabulary(item.reading.document) for item in spread(labelled)],
            [vocabulary(item.reading.document) for item, _ in sample if not item.scored],
        ),
    }
    judge = untried_judge(schema, labelled).model_copy(update=learned)
    verdicts = [(_group(trial), value_verdicts(schema, trial)) for trial in sample]
    tables = [(_group(trial), _row_verdicts(schema, trial)) for trial in sample]

    def without(group: int | None) -> Judge:
        def others(judged: list[tuple[int, list[Any]]]) -> list[Any]:
            return [each for own, some in judged if own != group for each in some]

        rows = {"rows": fitted_row_judge(others(tables))} if schema.groups else {}
        return calibrated(judge, others(verdicts)).model_copy(update=rows)

    judge = _with_absence(without(None), schema, sample)
    # Weights flatter the trials that they were fitted to, so each is rated by the others'.
    raters = [without(group) for group in range(_GROUPS)]
    rated = [
        (trial.findings.new_layout, each)
        for trial in trials
        for each in rated_values(raters[_group(trial)], schema, trial)
    ]
    values = Promise.kept_by(precision, [each for _, each in rated])
    documents = [_rated_document(raters[_group(trial)], schema, trial) for trial in trials]
    rows = [each for trial in trials for each in _rated_rows(raters[_group(trial)], schema, trial)]
    promises = {
        "rows": judge.rows.model_copy(update={"promise": Promise.kept_by(precision, rows)}),
        "values": values,
        "new_layouts": values.also_kept_by([each for is_new, each in rated if is_new]),
        "documents": Promise.kept_by(document_precision, documents),
    }
    return judge.model_copy(update=promises)


def _group(trial: Trial) -> int:
    """Both readings of a document share one."""
    return trial.item.position % _GROUPS


def _captions(schema: Schema, labelled: Sequence[ExtractionItem]) -> dict[str, list[int]]:
    captions = {}
    for column, field in enumerate(schema.fields):
        lacking = [each for each in labelled if each.example.values.get(field.name) == ()]
        if lacking:
            having = [
                (item, starts)
                for item in labelled
                if (starts := [at for own, _, at, _ in item.targets.occurrences if own == column])
            ]
            announcing = [
                set().union(*(phrases_before(item.tokens, start) for start in starts))
                for item, starts in spread(having)
            ]
            strays = Mapped(lambda item: phrases(item.tokens.words), spread(lacking))
            captions[field.name] = learn_captions(announcing, strays)
    return captions


def _rival_odds(field: Field, trials: Sequence[Trial]) -> float:
    """Above what runners-up reach beside a right value, but never above what those usually have."""
    pairs = [
        (best.odds, finding.next_odds)
        for item, findings in trials
        for finding in [findings.fields[field.name]]
        for best, _ in finding.candidates[:1]
        if any(
            best.read.key == label_key(field, value, item.tokens)
            for value in item.example.values.get(field.name, ())
        )
    ]
    if not pairs:
        return 0
    values, runners_up = np.array(pairs).T
    return round(max(min(np.quantile(runners_up, 0.98), np.quantile(values, 0.1)), 0), 2)


def _with_absence(judge: Judge, schema: Schema, trials: Sequence[Trial]) -> Judge:
    evidence, nothing_missed = [], []
    for item, findings in trials:
        answers = judge.answers(schema, findings, item.tokens).fields
        for name, keys in label_keys(schema, item.example.values, item.tokens).items():
            if answers[name].complete is not None:
                given = [each.candidate for each in answers[name].values]
                evidence.append(absence_evidence(name, findings.fields[name], given))
                # A wrong value in a right one's stead already counts in that value's confidence.
                nothing_missed.append(len(keys) <= len(given))
    return judge.model_copy(update={"absence": PRIOR_ABSENCE.fitted(evidence, nothing_missed)})


def rated_values(judge: Judge, schema: Schema, trial: Trial, only: str = "") -> list[Rated]:
    """Those that nothing but their confidence would send to review."""
    item, findings = trial
    answers = judge.answers(schema, findings, item.tokens).fields
    if not judge.familiarity.knows(item.reading.document):
        return []
    return [
        Rated(confidence, candidate.read.key in keys, not item.scored)
        for name, keys in label_keys(schema, item.example.values, item.tokens).items()
        if not answers[name].objections and only in (name, "")
        for candidate, confidence in answers[name].values
    ]


def _row_verdicts(schema: Schema, trial: Trial) -> list[RowVerdicts]:
    item, findings = trial
    return [
        row_verdicts(findings.tables[name], rows, not item.scored, findings.new_layout)
        for name, rows in item.row_keys(schema).items()
    ]


def _rated_rows(judge: Judge, schema: Schema, trial: Trial) -> list[Rated]:
    item, findings = trial
    if not schema.groups or not judge.familiarity.knows(item.reading.document):
        return []
    return [
        Rated(confidence, right, not item.scored)
        for name, rows in item.row_keys(schema).items()
        for answer in [judge.rows.answer(name, findings.tables[name])]
        for (row, confidence), right in zip(answer.values, rows_right(answer, rows), strict=True)
        if judge.rows.knows(findings.tables[name]) and not row.objections
    ]


def _rated_document(judge: Judge, schema: Schema, trial: Trial) -> Rated:
    item, findings = trial
    answers = judge.answers(schema, findings, item.tokens)
    doubted = document_reasons(item.reading.document, judge.familiarity) or answers.objections
    labelled = answers.every.keys() & {*item.example.values, *item.example.rows}
    # A doubted document ranks last, as does one whose rows may be wrong for all that its labels
    # say. It still shows that its way of reading was tried.
    if doubted or not labelled or answers.groups.keys() - labelled:
        return Rated(0, False, not item.scored)
    return Rated(answers.confidence, all_right(schema, item, answers), not item.scored)
