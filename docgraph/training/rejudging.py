"""The Judge of a fit that goes on from a model. What that model learned by heart is no trial."""

from collections import Counter
from collections.abc import Iterable, Sequence

from docgraph.fields.schema import Schema
from docgraph.inference.calibration import DOCUMENT_PRECISION, PRECISION, Promise
from docgraph.inference.familiarity import Familiarity
from docgraph.inference.judgement import Judge
from docgraph.training.judging import Trial, rated_values
from docgraph.training.remembering import with_memory_of

# What the words of a few further documents count for, beside those of the many before.
_FURTHER_WORDS = 0.5


def carried_judge(
    before: Judge, old: Schema, fresh: Judge, schema: Schema, trials: Sequence[Trial]
) -> Judge:
    """Where the new documents are too few to measure anew. Only added fields go by `fresh`."""
    memory = with_memory_of(before, fresh)
    judge = before.model_copy(
        update={
            "known_values": memory.known_values,
            "spellings": memory.spellings,
            # If it kept no layouts, as in format 1, none can be told to be new.
            "layouts": memory.layouts if before.layouts.examples else before.layouts,
            "familiarity": _wider(before.familiarity, fresh.familiarity),
            "absences": fresh.absences | before.absences,
            "captions": fresh.captions | before.captions,
            "rival_odds": fresh.rival_odds | before.rival_odds,
        }
    )
    had = {(field.name, field.type) for field in old.fields}
    added = [field.name for field in schema.fields if (field.name, field.type) not in had]
    judge = with_own_promises(judge, schema, added, trials, fresh.values.precision or 0)
    # A row with a further cell is another row, and nothing is known of such records.
    if other_rows := _cells(schema) != _cells(old):
        judge = judge.model_copy(update={"rows": fresh.rows})
    if other_rows or before.documents == Promise():
        unknown = Promise(precision=fresh.documents.precision)
        judge = judge.model_copy(update={"documents": unknown})
    return judge


def with_own_promises(
    judge: Judge, schema: Schema, names: Iterable[str], trials: Sequence[Trial], precision: float
) -> Judge:
    """For fields on which the promise for all values was not measured."""
    added = {
        name: Promise.kept_by(
            precision,
            [each for trial in trials for each in rated_values(judge, schema, trial, name)],
        )
        for name in names
    }
    return judge.model_copy(update={"added": judge.added | added})


def seldom_labelled(schema: Schema, trials: Sequence[Trial]) -> list[str]:
    counts = Counter(name for trial in trials for name in trial.item.example.values)
    return [field.name for field in schema.fields if 2 * counts[field.name] < len(trials)]


def falls_short(judge: Judge, precision: float, document_precision: float) -> bool:
    """Whether the config asks for more than it promises. A default leaves that to the model."""
    return precision > max(judge.values.precision or 0, PRECISION) or document_precision > max(
        judge.documents.precision or 0, DOCUMENT_PRECISION
    )


def without_promises(judge: Judge, precision: float, document_precision: float) -> Judge:
    none = Promise(precision=precision)
    rows = judge.rows.model_copy(update={"promise": none})
    documents = Promise(precision=document_precision)
    return judge.model_copy(update={"values": none, "rows": rows, "documents": documents})


def _cells(schema: Schema) -> set[tuple[str, str, str]]:
    return {(group.name, cell.name, cell.type) for group in schema.groups for cell in group.cells}


def _wider(before: Familiarity, further: Familiarity) -> Familiarity:
    shares = {
        word: max(round(share * _FURTHER_WORDS, 3), before.shares.get(word, 0))
        for word, share in further.shares.items()
    }
    return before.model_copy(update={"shares": before.shares | shares}) if before.least else before
