"""A document that has been invented and set, but not yet read or drawn."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from docgraph.fields.schema import Labels, RowLabels
from docgraph.fields.text import fold, tidy
from docgraph.samples.varied.blocks import Leaf
from docgraph.samples.varied.kinds import (
    announcements,
    bills,
    contracts,
    forms,
    receipts,
    sheets,
    statements,
)
from docgraph.samples.varied.lexicon import countries, has_list
from docgraph.samples.varied.marks import Mark, bare, pieces
from docgraph.samples.varied.schema import CELLS, FIELDS, LINES
from docgraph.samples.varied.writer import Writer

# Each kind's share, and the list that a language must have for it.
KINDS: dict[str, tuple[float, str, Callable[[Writer], list[Leaf]]]] = {
    "receipt": (49, "receipt", receipts.receipt),
    "invoice": (26.5, "invoice", bills.invoice),
    "credit note": (1.5, "credit_note", bills.credit_note),
    "order": (2, "order", bills.order),
    "order sheet": (8, "order_sheet", sheets.order_sheet),
    "statement": (2, "statement", statements.statement),
    "form": (1.5, "form", forms.form),
    "contract": (4.5, "preamble", contracts.contract),
    "announcement": (5, "award_opening", announcements.announcement),
}
# The share of the documents from elsewhere that are written in English.
_IN_ENGLISH = 0.08
_WITHOUT_SPACES = {"seller_tax_id", "buyer_tax_id", "iban"}


@dataclass(frozen=True)
class Draft:
    kind: str
    language: str
    leaves: list[Leaf]
    marks: list[Mark]
    # Of each row, the number of each cell's mark.
    row_marks: list[dict[str, int]]

    @cached_property
    def values(self) -> dict[int, str]:
        """The value of each mark that is on a page."""
        printed: dict[int, list[str]] = {}
        for run in (run for leaf in self.leaves for run in leaf.runs):
            text = bare(run.text)
            for number, start, stop in pieces(run.text):
                spaced = start == 0 or text[start - 1] == " "
                printed.setdefault(number, []).append(" " * spaced + text[start:stop])
        return {
            number: self.marks[number].value or tidy("".join(words))
            for number, words in printed.items()
        }

    def labels(self) -> Labels:
        """A name or an address that is printed in several ways has each as a value."""
        found: dict[str, dict[str, str]] = {name: {} for name in FIELDS}
        for number, value in self.values.items():
            if field := self.marks[number].field:
                value = value.replace(" ", "") if field in _WITHOUT_SPACES else value
                found[field].setdefault(fold(value), value)
        return {name: tuple(values.values()) for name, values in found.items()}

    def rows(self) -> RowLabels:
        rows = (
            {cell: self.values.get(row.get(cell, -1), "") for cell in CELLS}
            for row in self.row_marks
        )
        return {LINES: tuple(rows)}


def draft(
    rng: random.Random,
    kinds: Sequence[str] = tuple(KINDS),
    languages: Sequence[str] = (),
    to_print: bool = False,
) -> Draft:
    """Invent a document of one of these kinds, from a country of one of these languages, or any."""
    [kind] = rng.choices(kinds, [KINDS[kind][0] for kind in kinds])
    _, needed, write = KINDS[kind]
    places = [country for country in countries() if has_list(country.language, needed)]
    if languages:
        places = [country for country in places if country.language in languages]
    [country] = rng.choices(places, [each.weight * each.kinds.get(kind, 1) for each in places])
    in_english = rng.random() < _IN_ENGLISH and country.language != "zh"
    w = Writer(rng, country, "en" if in_english else country.language, to_print)
    leaves = write(w)
    row_marks = [{cell: next(pieces(text))[0] for cell, text in row.items()} for row in w.rows]
    return Draft(kind, w.language, leaves, w.marks, row_marks)
