"""The Judge of a fit that goes on from a model. What that model learned by heart is no trial."""

from collections.abc import Sequence

from docgraph.fields.schema import Schema
from docgraph.inference.calibration import Promise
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
    precision, had = fresh.values.precision or 0, {field.name for field in old.fields}
    added = {
        name: Promise.kept_by(
            precision,
            [each for trial in trials for each in rated_values(judge, schema, trial, name)],
        )
        for name in (field.name for field in schema.fields if field.name not in had)
    }
    judge = judge.model_copy(update={"added": before.added | added})
    if _cells(schema) == _cells(old):
        return judge
    # A row with a further cell is another row, and nothing is known of such records.
    unknown = Promise(precision=fresh.documents.precision)
    return judge.model_copy(update={"rows": fresh.rows, "documents": unknown})


def _cells(schema: Schema) -> set[tuple[str, str]]:
    return {(group.name, cell.name) for group in schema.groups for cell in group.cells}


def _wider(before: Familiarity, further: Familiarity) -> Familiarity:
    shares = {
        word: max(round(share * _FURTHER_WORDS, 3), before.shares.get(word, 0))
        for word, share in further.shares.items()
    }
    return before.model_copy(update={"shares": before.shares | shares}) if before.least else before
