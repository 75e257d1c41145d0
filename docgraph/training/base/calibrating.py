"""Fitting the confidence of `builtin:invoices` to real documents, which it never learns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from docgraph.datasets.splitting import Trained
from docgraph.inference.familiarity import Familiarity, vocabulary
from docgraph.inference.judgement import Findings, Judge
from docgraph.nn.models import TorchExtractor
from docgraph.samples.varied.generate import generate
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.judging import Trial, fit_judge

# A few dozen documents cannot show a higher precision.
PRECISIONS = 0.97, 0.9
_MEASURED = {
    *("selection", "calibration", "absence", "absences", "rival_odds"),
    *("values", "documents", "rows", "tried_on"),
}
# The generated documents whose words make an invoice familiar.
_KINDS, _SEEDS = ("receipt", "invoice"), range(600)


def real_trials(model: TorchExtractor, root: Path) -> list[Trial]:
    schema, data = model.schema, ExtractionData(root=str(root))
    cells = {group.name: [cell.name for cell in group.cells] for group in schema.groups}
    names = [field.name for field in schema.fields]
    data.splits = data.load_examples(Trained(names, frozenset(), cells), None)
    data.load_test(model.builder, schema)
    found = ((item, model.findings(item.graph, item.tokens)) for item in data.items["test"])
    return [_with_one_name(model, Trial(item, _anonymous(each))) for item, each in found]


def _anonymous(findings: Findings) -> Findings:
    """Without the evidence that would keep those documents' words."""
    for finding in findings.fields.values():
        for at, (_, evidence) in enumerate(finding.candidates):
            kept = {name: each for name, each in evidence.items() if not name.startswith("known")}
            finding.candidates[at] = finding.candidates[at]._replace(evidence=kept)
    return findings


def _with_one_name(model: TorchExtractor, trial: Trial) -> Trial:
    """Where labels list several right answers for a field of one value, the nearest is meant."""
    item, findings = trial
    values = dict(item.example.values)
    for field in (each for each in model.schema.fields if not each.repeats and each.name in values):
        found = {each.read.key for each, _ in findings.fields[field.name].candidates}
        ranked = sorted(values[field.name], key=lambda label: field.label_key(label) not in found)
        values[field.name] = tuple(ranked[:1])
    return Trial(replace(item, example=replace(item.example, values=values)), findings)


def judge_of(model: TorchExtractor, trials: Sequence[Trial]) -> Judge:
    judge = fit_judge(model.schema, [item for item, _ in trials], trials, *PRECISIONS)
    real = [vocabulary(item.reading.document) for item, _ in trials]
    # Nothing of the real documents is kept but weights, counts and thresholds.
    measured = judge.model_dump(include=_MEASURED)
    return Judge(**measured, familiarity=Familiarity.of(_generated_words(), real))


@cache
def _generated_words() -> list[set[int]]:
    return [vocabulary(each.document) for each in map(generate, _SEEDS) if each.kind in _KINDS]
