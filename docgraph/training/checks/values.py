"""Checks of an extractor's data: the fields, and whether their values are in the text."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from docgraph.datasets.examples import Example
from docgraph.fields.alignment.labels import align, nearest_text
from docgraph.fields.infer import infer_schema
from docgraph.fields.schema import Field, FieldSetting, Schema
from docgraph.fields.tokens import Tokens
from docgraph.progress import track
from docgraph.training.checks.findings import Checkup
from docgraph.training.data import Read

_FEW = 5
# One or two values may be missed by chance; a whole row points to the wrong file.
_WHOLE_ROW = 3


@dataclass
class _Tally:
    # By field and split
    labelled: Counter[tuple[str, str]] = field(default_factory=Counter)
    found: Counter[tuple[str, str]] = field(default_factory=Counter)
    # By field
    missed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    inexact: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    lost_rows: list[str] = field(default_factory=list)
    # Whether some training document holds all its values of some field
    can_train: bool = False

    def add(self, split: str, example: Example, tokens: Tokens, schema: Schema) -> None:
        where = f"{example.source.name} ({example.origin})"
        hits: list[bool] = []
        for each in schema.fields:
            values = example.values.get(each.name, ())
            own = [self._look_for(value, each, tokens, split, where) for value in values]
            self.can_train |= split == "train" and bool(own) and all(own)
            hits += own
        if len(hits) >= _WHOLE_ROW and len(tokens) and not any(hits):
            self.lost_rows.append(where)

    def _look_for(self, value: str, field: Field, tokens: Tokens, split: str, where: str) -> bool:
        printed = [tokens.printed(span) for span in align(field, value, tokens)]
        self.labelled[field.name, split] += 1
        self.found[field.name, split] += bool(printed)
        if not printed:
            nearest = nearest_text(value, tokens)
            beside = f"the nearest text is {nearest!r}" if nearest else "no text is like it"
            self.missed[field.name].append(f"{where}: {value!r}; {beside}")
        elif field.label_key(value) not in map(field.text_key, printed):
            self.inexact[field.name].append(f"{where}: {value!r}; the page has {printed[0]!r}")
        return bool(printed)

    def share(self, name: str, split: str) -> str:
        found, labelled = self.found[name, split], self.labelled[name, split]
        # Rounded down, so that 100% means all.
        return f"{found} of {labelled} ({100 * found // labelled}%)" if labelled else "no values"


def check_values(
    read: dict[str, list[Read]], settings: Mapping[str, FieldSetting], checkup: Checkup
) -> None:
    training = [Tokens(reading.document) for _, _, reading in read["train"]]
    schema = infer_schema([example.values for _, example, _ in read["train"]], training, settings)
    tally = _Tally()
    for split, done in read.items():
        for index, (_, example, reading) in enumerate(track(done, f"Finding {split} values")):
            tokens = training[index] if split == "train" else Tokens(reading.document)
            tally.add(split, example, tokens, schema)

    rows = [["Field", "Type", *(f"Found in {split}" for split in read)]]
    for each in schema.fields:
        kind = f"{each.type}, repeats" if each.repeats else each.type
        rows.append([each.name, kind, *(tally.share(each.name, split) for split in read)])
    checkup.add_table(rows)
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
    found = {name: tally.found[name, "train"] for name in names}
    if not tally.can_train:
        checkup.refuse(
            "No training document holds all its values of any field. See whether the rows name "
            "the right files, and whether data.reader.language is the documents' language."
        )
        return
    checkup.list_cases(
        f"Fields with fewer than {_FEW} values found in training",
        "They may be learned poorly or not at all. Label more documents, or remove the column:",
        [f"{name}: {count}" for name, count in found.items() if count < _FEW],
    )
