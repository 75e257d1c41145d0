"""What follows an extractor's epochs: trials, confidence, and learning the validation documents."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from docgraph.inference.judgement import Findings, Judge
from docgraph.storage.shelf import Kept, Mapped
from docgraph.training.course import mixed_batches, train_steps
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.extraction_loss import ExtractionLoss
from docgraph.training.folds import fold_trials
from docgraph.training.judging import Trial, fit_judge
from docgraph.training.learned import Learned
from docgraph.training.optimiser import Schedule
from docgraph.training.rejudging import (
    carried_judge,
    falls_short,
    seldom_labelled,
    with_own_promises,
    without_promises,
)
from docgraph.training.remembering import with_memory_of

log = logging.getLogger(__name__)

# The last steps have this share of the fit's learning rate, and at most this of its steps.
_LAST_RATE, _LAST_STEPS = 0.4, 0.5
# A pass over very few documents counts as so many steps.
_LEAST_PASS = 4


@dataclass(frozen=True)
class Finishing:
    loss: ExtractionLoss
    data: ExtractionData
    schedule: Schedule
    # Those that the epochs took, on all ranks.
    steps: int

    def trials(self) -> tuple[Sequence[Trial], Sequence[Trial]]:
        """Predictions on held-out documents; and those of them that had a new layout."""
        model, data = self.loss.model, self.data
        shelf, seen = data.shelf(), set(map(data.layout_of, data.whole + data.known))
        kept: list[tuple[ExtractionItem, Kept[Findings], bool]] = []
        for item in data.whole_val:
            findings = shelf.put(model.findings(item.graph, item.tokens))
            kept.append((item, findings, data.layout_of(item) not in seen))
        # Fewer steps, and fewer still where rows make them dear, or a trained start needless.
        # A weak stand-in errs to review.
        steps = math.ceil(self.steps / (2 + bool(data.schema.groups) + 1.5 * bool(data.start)))
        for number, fold in enumerate(folds := data.folds(), 1):
            log.info("Cross-validating for confidence: fold %d of %d", number, len(folds))
            tried = fold_trials(model, data, self.schedule, steps, fold)
            kept += [(item, shelf.put(found), is_new) for (item, found), is_new in tried]
        if data.measures_anew and data.start:
            kept = [each for each in kept if not data.start.learned.has_seen(each[0].example)]
        new = [each for each in kept if each[0].scored and each[2] and each[0].size]
        if data.start and data.start.goes_on:
            # The model may know a layout from documents that are not here.
            new = [each for each in new if each[1].get().new_layout]
        return Mapped(_trial, kept), Mapped(_trial, new)

    def judge(self, trials: Sequence[Trial], precision: float, document_precision: float) -> Judge:
        data, start = self.data, self.data.start
        labelled = [item for item in data.whole + data.whole_val + data.known if item.scored]
        judge = fit_judge(data.schema, labelled, trials, precision, document_precision)
        if not (start and start.goes_on):
            return judge
        before, schema = start.model.judge, data.schema
        if data.measures_anew:
            judge, untried = with_memory_of(before, judge), seldom_labelled(schema, trials)
            return with_own_promises(judge, schema, untried, trials, precision)
        judge = carried_judge(before, start.model.schema, judge, schema, trials)
        precisions = precision, document_precision
        if falls_short(before, *precisions) or not start.has_the_parts_of(self.loss.model):
            log.warning("The model's confidence holds for another network or a lower precision.")
            return without_promises(judge, *precisions)
        log.info("The new documents are few, so the model's confidence is carried over.")
        return judge

    def learn_validation(self) -> None:
        """A label teaches wherever the split put it."""
        data, passes = self.data, self.schedule.validation_passes
        learned, val = data.whole + data.known, data.whole_val
        if val and passes:
            log.info("Learning the validation documents too")
            # They fill half of each batch.
            batches = len(val) / data.batch_size, sum(each.size for each in val) / data.batch_budget
            steps = min(passes * max(2 * max(batches), _LEAST_PASS), _LAST_STEPS * self.steps)
            rate = _LAST_RATE * self.schedule.learning_rate
            schedule = replace(self.schedule, learning_rate=rate, decay=True, pull=0)
            mixed = mixed_batches(data, val, learned)
            learned = learned + val
            train_steps(self.loss, mixed, data.made_up(learned), schedule, math.ceil(steps))
        before = data.start.learned if data.start else Learned(None)
        self.loss.model.learned = before.and_also([e.example for e in learned if e.scored])


def _trial(kept: tuple[ExtractionItem, Kept[Findings], bool]) -> Trial:
    return Trial(kept[0], kept[1].get())
