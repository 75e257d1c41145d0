"""Checks of an extractor's data: the fields and rows, and whether their values are in the text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from docgraph.datasets.checks.findings import Checkup
from docgraph.datasets.checks.found import FoundRows, FoundValues
from docgraph.datasets.data_set import ExtractionSet, Read
from docgraph.datasets.examples import Example
from docgraph.document import Document
from docgraph.fields.alignment.labels import align, label_key, nearest_text
from docgraph.fields.alignment.rows import RowPlaces, align_rows
from docgraph.fields.in_context import read_value
from docgraph.fields.rules.learn import describe_rules
from docgraph.fields.schema import Field, Group, RowLabel, Schema
from docgraph.fields.tokens import Tokens
from docgraph.progress import track

_FEW = 5
# One or two values may be missed by chance; a whole row points to the wrong file.
_WHOLE_ROW = 3
# Each search for the nearest text goes through the whole document.
_MOST_HINTS = 20


@dataclass
class _Tally:
    splits: dict[str, FoundValues] = field(default_factory=lambda: defaultdict(FoundValues))
    rows: dict[str, FoundRows] = field(default_factory=lambda: defaultdict(FoundRows))
    # By field, or by `group.cell`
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
        for group in schema.groups:
            if rows := example.rows.get(group.name):
                places = align_rows(group, rows, tokens)
                self.rows[split].add(group, rows, places)
                lost += self._note_cells(group, rows, places, tokens, where)
                labelled += sum(bool(value) for row in rows for value in row.values())
        if len(tokens) and lost == labelled >= _WHOLE_ROW:
            self.lost_rows.append(where)

    def _note_cells(
        self,
        group: Group,
        rows: Sequence[RowLabel],
        places: Sequence[RowPlaces],
        tokens: Tokens,
        where: str,
    ) -> int:
        """List the cells that were not found, equal ones together, and return their number."""
        missed = Counter(
            (name, value)
            for row, placed in zip(rows, places, strict=True)
            for name, value in row.items()
            if value and name not in placed
        )
        texts = {cell.name for cell in group.cells if cell.type == "text"}
        for number, ((name, value), count) in enumerate(missed.items()):
            times = f" in {count} rows" if count > 1 else ""
            # A number has many look-alikes in a table.
            hint = f"; {_hint(value, tokens)}" if name in texts and number < _MOST_HINTS else ""
            self.missed[f"{group.name}.{name}"].append(f"{where}: {value!r}{times}{hint}")
        return missed.total()

    def _look_for(self, value: str, field: Field, tokens: Tokens, where: str) -> bool:
        found = [read_value(field, tokens, span) for span in align(field, value, tokens)]
        if not found:
            self.missed[field.name].append(f"{where}: {value!r}; {_hint(value, tokens)}")
        elif label_key(field, value, tokens) not in (each.key for each in found):
            self.inexact[field.name].append(f"{where}: {value!r}; the page has {found[0].text!r}")
        return bool(found)


def _hint(value: str, tokens: Tokens) -> str:
    nearest = nearest_text(value, tokens)
    return f"the nearest text is {nearest!r}" if nearest else "no text is like it"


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
    for lines in zip(*(tally.rows[split].table(schema.groups) for split in read), strict=True):
        rows.append([*lines[0][:2], *(share for _, _, share in lines)])
    checkup.add_table(rows)
    if schema.rules:
        checkup.summary += [*describe_rules(schema.rules), ""]
    _report(tally, schema, checkup)


def _report(tally: _Tally, schema: Schema, checkup: Checkup) -> None:
    names = [each.name for each in schema.fields]
    cells = {
        f"{g.name}.{cell.name}": (g.name, cell.name) for g in schema.groups for cell in g.cells
    }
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
    for name in cells:
        checkup.list_cases(
            f"Cells of {name} that are not found in their rows",
            "The rows' other cells are still learned. Correct the label, unless the page leaves "
            "it out, as it may a quantity of 1:",
            tally.missed[name],
        )
    checkup.list_cases(
        "Documents that hold none of their values",
        "See whether the row belongs to another file:",
        tally.lost_rows,
    )
    tally.splits["train"].require_some(tally.rows["train"])
    found = {name: tally.splits["train"].found[name] for name in names}
    found |= {name: tally.rows["train"].found[key] for name, key in cells.items()}
    checkup.list_cases(
        f"Fields with fewer than {_FEW} values found in training",
        "They may be learned poorly or not at all. Label more documents, or remove the column:",
        [f"{name}: {count}" for name, count in found.items() if count < _FEW],
    )
