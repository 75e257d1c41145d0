"""Learning how a field's pages and its labels write 03/04/2018 and 45.000, and how steadily."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from docgraph.fields.alignment.labels import align
from docgraph.fields.alignment.typed import is_copy, occurrences
from docgraph.fields.context.choice import Hint, best_fitting
from docgraph.fields.in_context import read_value, readings_at, signs_at
from docgraph.fields.schema import Field, FieldSetting
from docgraph.fields.tokens import Tokens

logger = logging.getLogger(__name__)

# So many labels settle a notation many times over.
_SAMPLE = 300
# A habit is steady if it fits this share of the documents. The rest are misread or stray.
_STEADY = 0.95
_AS_PRINTED = "as printed"

# How many documents fit each set of notations.
_Votes = Counter[frozenset[str]]


@dataclass
class Column:
    """A field while it is being learned, and each of its labels with that label's document."""

    field: Field
    setting: FieldSetting
    values: list[str]
    # Fetching a document may cost a read from disk.
    cells: Sequence[tuple[str, Tokens]]


@dataclass(frozen=True)
class _Notation:
    attribute: str  # of Field, for the pages; the table's has "label_" before it
    options: tuple[str, ...]  # the first is the default
    advice: str


_DATES = _Notation(
    "date_order", ("DMY", "MDY", "YMD"), "data.fields.{name}.day_first to true or false"
)
_AMOUNTS = _Notation("decimal_mark", (".", ","), 'data.fields.{name}.decimal_mark to "." or ","')


@dataclass
class _Cell:
    """A label, and the ways in which it could stand in its document."""

    written: dict[str, str]
    # By the table's notation, the pages' notations under which the label is found.
    found: dict[str, set[str]] = field(default_factory=dict)
    # The notations that the rest of the document leaves open, and its hints.
    possible: set[str] = field(default_factory=set)
    hints: list[Hint] = field(default_factory=list)

    def pages(self, table: str) -> frozenset[str]:
        found = self.found.get(table, set())
        return frozenset(found & self.possible or found)


def learn_notations(columns: Sequence[Column]) -> None:
    for kind, notation in (("date", _DATES), ("amount", _AMOUNTS)):
        _learn([column for column in columns if column.field.type == kind], notation)


def _setting(column: Column) -> str | None:
    if column.field.type == "amount":
        return column.setting.decimal_mark
    return {True: "DMY", False: "MDY", None: None}[column.setting.day_first]


def _learn(columns: Sequence[Column], notation: _Notation) -> None:
    looked = [
        [
            _look(column, notation, *cell)
            for cell in column.cells[:: len(column.cells) // _SAMPLE + 1]
        ]
        for column in columns
    ]
    tables = [_table_notations(cells, notation) for cells in looked]
    # Each document, with the notations that it fits under any of the table's that remain.
    judged = [
        [(cell, frozenset().union(*map(cell.pages, table))) for cell in cells]
        for cells, table in zip(looked, tables, strict=True)
    ]
    everyone = [pair for pairs in judged for pair in pairs]
    borrowed = _votes(everyone)
    borrowed.update(frozenset([setting]) for setting in map(_setting, columns) if setting)
    for column, cells, table, pairs in zip(columns, looked, tables, judged, strict=True):
        votes = _votes(pairs) or borrowed
        options = best_fitting(borrowed, best_fitting(votes, notation.options))
        hinted = Counter(frozenset([hint.option]) for cell in cells for hint in cell.hints)
        tied = [option for option in options if option != "YMD"] or options
        habit = _setting(column) or best_fitting(hinted, tied)[0]
        fitting = sum(count for fits, count in votes.items() if habit in fits)
        steady = "all" if fitting >= _STEADY * votes.total() else "some"
        labels = [way for way in table if way != _AS_PRINTED] or [habit]
        labels.sort(key=lambda way: (-sum(habit in c.pages(way) for c in cells), way != habit))
        column.field = column.field.model_copy(
            update={
                notation.attribute: habit,
                f"label_{notation.attribute}": labels[0],
                "labels_as_printed": _AS_PRINTED in table,
                "habit_from": "setting" if _setting(column) else steady if votes else "none",
                "misleading_hints": _misleading(everyone),
            }
        )
        if column.field.habit_from == "none":
            _warn_if_it_matters(column, notation)


def _look(column: Column, notation: _Notation, label: str, tokens: Tokens) -> _Cell:
    # With the year first as its habit, a field overlooks no reading.
    each = column.field.model_copy(update={"date_order": "YMD"})
    written = {way: each.key(value, label) for way, value in each.label_readings(label).items()}
    cell = _Cell(written, possible={*notation.options})
    seen = set()
    for read in occurrences(each, label, tokens):
        if read.text in seen:
            continue
        seen.add(read.text)
        readings = readings_at(each, tokens, read.span)
        keys = {way: each.key(value, label).lstrip("-") for way, value in readings.items()}
        for table, pages in product(notation.options, keys):
            wanted = [written[table]] if table in written else written.values()
            if keys[pages] in {key.lstrip("-") for key in wanted}:
                cell.found.setdefault(table, set()).add(pages)
        if is_copy(each, label, read):
            cell.found.setdefault(_AS_PRINTED, set()).update(keys)
        if len(seen) == 1 or len(set(keys.values())) > 1:
            signs = signs_at(each, tokens, read.span)
            cell.hints = signs.hints
            if len(set(keys.values())) > 1:
                cell.possible = {_setting(column) or way for way in best_fitting(signs.shown, keys)}
    return cell


def _table_notations(cells: list[_Cell], notation: _Notation) -> list[str]:
    """The ways of writing labels that find the most of them, then that the most labels show."""
    found: Counter[str] = Counter()
    shown: Counter[str] = Counter()
    for cell in cells:
        if len(set(cell.written.values())) > 1:
            found.update(way for way, pages in cell.found.items() if pages & cell.possible)
        if 0 < len(cell.written.keys() - {"YMD"}) < 2:
            shown.update([*cell.written, *cell.found.keys() & {_AS_PRINTED}])
    ways = [*notation.options, _AS_PRINTED]
    # A stray label must not outweigh what hundreds of unambiguous ones show.
    for counts in (found, shown):
        enough = 0.98 * max(counts[way] for way in ways)
        ways = [way for way in ways if counts[way] >= enough]
    return ways


def _tells(fits: frozenset[str]) -> bool:
    return len(fits - {"YMD"}) == 1 or fits == {"YMD"}


def _votes(pairs: list[tuple[_Cell, frozenset[str]]]) -> _Votes:
    return Counter(fits for _, fits in pairs if _tells(fits))


def _misleading(pairs: list[tuple[_Cell, frozenset[str]]]) -> tuple[str, ...]:
    """The hints that were clearly more often wrong than right, as a dollar sign is in Australia."""
    score: Counter[str] = Counter()
    for cell, fits in pairs:
        for hint in cell.hints if _tells(fits) else ():
            score[hint.name] += 1 if hint.option in fits else -1
    return tuple(sorted(name for name, count in score.items() if count <= -2))


def _warn_if_it_matters(column: Column, notation: _Notation) -> None:
    each = column.field
    for label, tokens in column.cells[:_SAMPLE]:
        for span in align(each, label, tokens):
            read = read_value(each, tokens, span)
            if read.doubt and len(set(readings_at(each, tokens, span).values())) > 1:
                logger.warning(
                    "Field %s: %s Nor does the training data, so such values are marked for "
                    "review. To choose, set %s.",
                    *(each.name, read.doubt, notation.advice.format(name=each.name)),
                )
                return
