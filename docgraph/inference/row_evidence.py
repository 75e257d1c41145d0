"""What the confidence of a row, of its cells and of a whole table is worked out from."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import chain
from typing import NamedTuple

from docgraph.features.columns import heading_of
from docgraph.fields.rules.rule import Figures, Outcome
from docgraph.fields.schema import Group
from docgraph.fields.text import fold
from docgraph.fields.tokens import Tokens
from docgraph.inference.arithmetic import PRIOR_WEIGHTS, rule_evidence
from docgraph.inference.calibration import Evidence, Regression, squash
from docgraph.inference.evidence import ocr_evidence, value_hash
from docgraph.inference.reasons import misreading
from docgraph.inference.row_choice import ChosenRow, figures_of
from docgraph.inference.row_shapes import shape_of
from docgraph.inference.rows import Cell
from docgraph.records import Reason

# The weights until held-out predictions move them.
_OF_TABLE = {"strange": -2.0} | {f"sum_{name}": each for name, each in PRIOR_WEIGHTS.items()}
PRIOR_CELL = Regression(weights={"odds": 0.5, "unreadable": -3, "ocr_doubt": -1})
PRIOR_ROW = Regression(weights=PRIOR_CELL.weights | PRIOR_WEIGHTS | _OF_TABLE)
PRIOR_WHOLE = Regression(weights={"left_out_odds": -0.4} | _OF_TABLE)


class WeighedRow(NamedTuple):
    cells: dict[str, Cell]
    evidence: Evidence
    cell_evidence: dict[str, Evidence]
    # What is wrong with it, whatever its confidence.
    objections: list[Reason]

    @property
    def key(self) -> dict[str, str]:
        return {name: cell.key for name, cell in self.cells.items()}


class Table(NamedTuple):
    """All that a document has to say about one group."""

    rows: list[WeighedRow]
    # For "no row was missed".
    evidence: Evidence

    @property
    def figures(self) -> list[Figures]:
        return [figures_of(row.cells) for row in self.rows]


def heading_hash(group: str, cell: str, tokens: Tokens, start: int) -> int:
    """Of a cell with the word above its column. Those of a layout recur in its documents."""
    heading = heading_of(tokens, start)
    return value_hash(
        f"{group}.{cell} under", "" if heading is None else fold(tokens.words[heading])
    )


def weigh_rows(
    group: Group,
    chosen: Sequence[ChosenRow],
    sums: Sequence[Outcome],
    tokens: Tokens,
    known: Set[int],
) -> Table:
    given = [each for each in chosen if each.given]
    shapes = Counter(_shape(each.cells) for each in given)
    strange = [
        heading_hash(group.name, name, tokens, cell.pieces[0].start) not in known
        for row in given
        for name, cell in row.cells.items()
        if cell.read
    ]
    of_table = {
        # The share of its cells that stand under a heading that labelled ones never did.
        "strange": sum(strange) / max(len(strange), 1),
        "constant": 1.0,
        f"group/{group.name}": 1.0,
        # Where the network hesitates over some rows, it is on strange ground for all.
        "usual_odds": _odds(sum(map(_chance, given)) / len(given)) / 2 if given else 0,
        "left_out_odds": _odds(max([0.01, *(row.chance for row in chosen if not row.given)])),
        **{f"sum_{name}": each for name, each in rule_evidence(sums).items()},
    }
    rows = []
    for number, row in enumerate(given, 1):
        odd_shape = {"odd_shape": 1 - shapes[_shape(row.cells)] / len(given)}
        filled = {name: cell for name, cell in row.cells.items() if cell.read}
        ocr = {
            name: [sure for span in cell.pieces for sure in tokens.confidences(span)]
            for name, cell in filled.items()
        }
        of_row = _row_evidence(group.name, row) | ocr_evidence(group.name, [*chain(*ocr.values())])
        of_cells = {
            name: _cell_evidence(f"{group.name}/{name}", cell, row.chance, ocr[name])
            for name, cell in filled.items()
        }
        objections = list(_objections(group, number, row))
        rows.append(WeighedRow(row.cells, of_table | odd_shape | of_row, of_cells, objections))
    return Table(rows, of_table | {"no_rows": not rows, "log_rows": math.log1p(len(rows))})


def _row_evidence(group: str, row: ChosenRow) -> dict[str, float]:
    cells = row.cells.values()
    return {
        "odds": _odds(_chance(row)),
        "lead_odds": _odds(row.chance) / 2,
        "link_odds": _odds(min(cell.link for cell in cells)) / 2,
        "start_odds": _odds(min(cell.start for cell in cells)) / 2,
        "extent_odds": _odds(min(cell.extent for cell in cells)) / 2,
        "unreadable": None in figures_of(row.cells).values(),
        "wraps": any(cell.pieces[1:] for cell in cells),
        "out_of_line": 1 - row.in_line,
        "chosen_by_rule": row.by_rule,
        **{f"empty/{group}/{name}": 1.0 for name, cell in row.cells.items() if not cell.read},
        **rule_evidence(row.outcomes),
    }


def _odds(chance: float) -> float:
    chance = min(max(chance, 1e-5), 1 - 1e-5)
    return squash(math.log(chance / (1 - chance)))


def _chance(row: ChosenRow) -> float:
    return row.chance * math.prod(cell.chance for cell in row.cells.values())


def _shape(cells: dict[str, Cell]) -> str:
    return shape_of(cell.read for cell in cells.values())


def _cell_evidence(name: str, cell: Cell, lead: float, ocr: list[float]) -> Evidence:
    return {
        "constant": 1.0,
        f"cell/{name}": 1.0,
        "odds": _odds(cell.chance * lead),
        "start_odds": _odds(cell.start) / 2,
        "extent_odds": _odds(cell.extent) / 2,
        "unreadable": cell.read is not None and cell.read.value is None,
        **ocr_evidence(name, ocr),
    }


def _objections(group: Group, number: int, row: ChosenRow) -> Iterator[Reason]:
    for cell in group.cells:
        if read := row.cells[cell.name].read:
            yield from misreading(cell, read, group.name, number)
    yield from (each.reason(number) for each in row.outcomes if each.objects)
