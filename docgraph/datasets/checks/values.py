"""Checks of an extractor's data: the fields, and whether their values are in the text."""

from collections import defaultdict
from dataclasses import dataclass, field

from docgraph.datasets.checks.findings import Checkup
from docgraph.datasets.checks.found import FoundValues
from docgraph.datasets.data_set import ExtractionSet, Read
from docgraph.datasets.examples import Example
from docgraph.document import Document
from docgraph.fields.alignment.labels import align, label_key, nearest_text
from docgraph.fields.in_context import read_value
from docgraph.fields.rules.learn import describe_rules
from docgraph.fields.schema import Field, Schema
from docgraph.fields.tokens import Tokens
from docgraph.progress import track

_FEW = 5
# One or two values may be missed by chance; a whole row points to the wrong file.
_WHOLE_ROW = 3


@dataclass
class _Tally:
    splits: dict[str, FoundValues] = field(default_factory=lambda: defaultdict(FoundValues))
    # By field
    missed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    inexact: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    lost_rows: list[str] = field(default_factory=list)

    def add(self, split: str, example: Example, tokens: Tokens, schema: Schema) -> None:
        where = f"{example.source.name} ({example.origin})"
        labels = {each.name: example.values.get(each.name, ()) for each in schema.fields}
        missed = {
            each.name: [
                value
                for value in labels[each.name]
                if not self._look_for(value, each, tokens, where)
            ]
            for each in schema.fields
        }
        self.splits[split].add(labels, missed)
        lost, labelled = (sum(map(len, each.values())) for each in (missed, labels))
        if len(tokens) and lost == labelled >= _WHOLE_ROW:
            self.lost_rows.append(where)

    def _look_for(self, value: str, field: Field, tokens: Tokens, where: str) -> bool:
        found = [read_value(field, tokens, span) for span in align(field, value, tokens)]
        if not found:
            nearest = nearest_text(value, tokens)
            beside = f"the nearest text is {nearest!r}" if nearest else "no text is like it"
            self.missed[field.name].append(f"{where}: {value!r}; {beside}")
        elif label_key(field, value, tokens) not in (each.key for each in found):
            self.inexact[field.name].append(f"{where}: {value!r}; the page has {found[0].text!r}")
        return bool(found)


def check_values(
    data: ExtractionSet, read: dict[str, list[Read[Document]]], checkup: Checkup
) -> None:
    training = [data.tokens_of(each.result.get()) for each in read["train"]]
    schema = data.schema_of(read["train"], training)
    tally = _Tally()
    for split, done in read.items():
        for index, (_, example, document) in enumerate(track(done, f"Finding {split} values")):
            tokens = training[index].get() if split == "train" else Tokens(document.get())
            tally.add(split, example, tokens, schema)

    rows = [["Field", "Type", *(f"Found in {split}" for split in read)]]
    for each in schema.fields:
        kind = f"{each.type}, repeats" if each.repeats else each.type
        rows.append([each.name, kind, *(tally.splits[split].share(each.name) for split in read)])
    checkup.add_table(rows)
    if schema.rules:
        checkup.summary += [*describe_rules(schema.rules), ""]
    _report(tally, [each.name for each in schema.fields], checkup)


def _report(tally: _Tally, names: list[str], checkup: Checkup) -> None:
    for name in names:
        checkup.list_cases(
            f"Values of {name} that are not in the text",
            "They teach nothing. Correct the label; if it is right, the page was misread, "
            "and a better scan helps:",
            tally.missed[name],
        )
        checkup.list_cases(
            f"Values of {name} that differ from the text",
            "The model learns to give the page's text. Correct those that are typing mistakes:",
            tally.inexact[name],
        )
    checkup.list_cases(
        "Documents that hold none of their values",
        "See whether the row belongs to another file:",
        tally.lost_rows,
    )
    tally.splits["train"].require_some()
    found = tally.splits["train"].found
    checkup.list_cases(
        f"Fields with fewer than {_FEW} values found in training",
        "They may be learned poorly or not at all. Label more documents, or remove the column:",
        [f"{name}: {found[name]}" for name in names if found[name] < _FEW],
    )
