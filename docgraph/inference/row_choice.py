"""Which proposed rows are given, and with which cells. The schema's rules have their say."""

import math
from collections.abc import Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import combinations
from typing import NamedTuple

from docgraph.fields.rules.choice import MOST_COST, Option
from docgraph.fields.rules.rule import Figures, Outcome, column_sums
from docgraph.fields.schema import Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.arithmetic import check_rows, choose_cells
from docgraph.inference.row_columns import Columns
from docgraph.inference.row_shapes import in_usual_shape, usual_shapes
from docgraph.inference.rows import Cell, Proposal

# A row whose lead is less likely is left out.
LEAST_LEAD = 0.4
# So many of the cheapest changes are tried on a table that does not add up.
_CHANGES_TRIED, _CHANGES_AT_ONCE = 10, 3
# Rows that are less in line are left out, if the others then add up.
_STRAY = 0.5


class ChosenRow(NamedTuple):
    # That it is a row at all.
    chance: float
    cells: dict[str, Cell]
    given: bool
    # Of the rules within a row.
    outcomes: Sequence[Outcome] = ()
    by_rule: bool = False
    # How well its cells stand in their columns, from 0 to 1.
    in_line: float = 1.0


class _Change(NamedTuple):
    # The log odds against it.
    cost: float
    number: int
    row: ChosenRow


def figures_of(cells: Mapping[str, Cell]) -> Figures:
    return {name: cell.read.value for name, cell in cells.items() if cell.read}


def choose_rows(
    schema: Schema,
    group: Group,
    proposals: Sequence[Proposal],
    values: Mapping[str, Sequence[str | None]],
    tokens: Tokens,
) -> tuple[list[ChosenRow], list[Outcome]]:
    """Every proposal as a row, and whether those given add up to the fields' likely `values`."""
    shapes, columns = usual_shapes(group), Columns(proposals, tokens)
    proposals = [in_usual_shape(columns.lined_up(each), shapes) for each in proposals]
    rows = [
        _chosen(schema, group, each, tokens)._replace(in_line=columns.agreement(each.best))
        for each in proposals
    ]
    # Another group's rows are not at hand, and would count as none.
    rules = [each for each in schema.rules if {own for own, _ in each.columns} == {group.name}]
    summed = {key for rule in rules for key in rule.columns}
    changes = _changes(proposals, rows, {cell for _, cell in summed})
    doubtful = nsmallest(_CHANGES_TRIED, changes, lambda each: each.cost)
    strays = {at: row._replace(given=False) for at, row in enumerate(rows) if row.in_line < _STRAY}
    # The rows that no try changes are added up once.
    unsure = {at: rows[at] for at in (*strays, *(each.number for each in doubtful))}
    sure = [figures_of(row.cells) for at, row in enumerate(rows) if row.given and at not in unsure]
    totals = column_sums(summed, {group.name: sure})
    rest: Figures = {key[1]: total for key, total in totals.items()}

    def sums(changed: Mapping[int, ChosenRow]) -> list[Outcome]:
        table = [figures_of(row.cells) for row in {**unsure, **changed}.values() if row.given]
        return check_rows(rules, {group.name: [rest, *table] if rest else table}, values)

    outcomes = sums({})
    if all(each.held for each in outcomes):
        return rows, outcomes
    for changed in (strays, *_tries(doubtful)):
        mended = sums(changed)
        if len(mended) == len(outcomes) and all(each.held for each in mended):
            return [changed.get(at, row) for at, row in enumerate(rows)], mended
    return rows, outcomes


def _tries(changes: Sequence[_Change]) -> list[dict[int, ChosenRow]]:
    """The cheapest first. Each further change costs more, as more sums then hold by chance."""
    tries = [
        (sum(each.cost + 1 for each in some), some)
        for count in range(1, _CHANGES_AT_ONCE + 1)
        for some in combinations(changes, count)
    ]
    return [
        {each.number: each.row._replace(by_rule=True) for each in some}
        for cost, some in sorted(tries, key=lambda each: each[0])
        if cost <= 2 * MOST_COST + 1
    ]


def _chosen(schema: Schema, group: Group, proposal: Proposal, tokens: Tokens) -> ChosenRow:
    row = ChosenRow(proposal.chance, proposal.best, proposal.chance >= LEAST_LEAD)
    if not any(rule.group == group.name for rule in schema.rules):
        return row
    offers = {
        name: [Option(way.read, _log_ratio(way.link, ways[0].link)) for way in ways]
        for name, ways in proposal.cells.items()
    }
    options, changed, outcomes = choose_cells(schema, group, offers, tokens)
    for name, (read, _) in options.items():
        if read and read != row.cells[name].read:
            there = (way for way in proposal.cells[name] if way.read)
            way = next((way for way in there if way.pieces[0].overlaps(read.span)), row.cells[name])
            row.cells[name] = way._replace(read=read, pieces=(read.span,))
    return row._replace(outcomes=outcomes, by_rule=bool(changed))


def _changes(
    proposals: Sequence[Proposal], rows: Sequence[ChosenRow], summed: set[str]
) -> Iterator[_Change]:
    """Each row that the network was unsure of, as it might also be."""
    for number, (proposal, row) in enumerate(zip(proposals, rows, strict=True)):
        if (cost := abs(_log_ratio(row.chance, 1 - row.chance))) <= MOST_COST:
            yield _Change(cost, number, row._replace(given=not row.given))
        if row.given and not any(each.held for each in row.outcomes):
            for name in summed:
                best, *others = proposal.cells[name]
                for way in others:
                    if way.read and (cost := _log_ratio(best.link, way.link)) <= MOST_COST:
                        yield _Change(cost, number, row._replace(cells=row.cells | {name: way}))


def _log_ratio(chance: float, other: float) -> float:
    return math.log((chance + 1e-6) / (other + 1e-6))
