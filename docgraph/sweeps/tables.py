"""A summary as Markdown, to read, and as CSV, to work with."""

import csv
import io
import re
from collections.abc import Sequence

from docgraph.spreadsheets import guarded
from docgraph.sweeps.summary import BY_PART, TITLES, Row, Spread, Summary

COST_COLUMNS = {
    "parameters": ("Parameters", ",.0f"),
    "prepare_seconds": ("Preparing (s)", ",.1f"),
    "train_seconds": ("Training (s)", ",.1f"),
    "inference_ms": ("Inference (ms a document)", ",.1f"),
    "peak_memory_mb": ("Memory (MB)", ",.0f"),
    "peak_gpu_memory_mb": ("GPU memory (MB)", ",.0f"),
}
NOTHING = "–"
# An underscore inside a word, as in party_a, is no markup.
MARKUP = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")

Cell = str | float | None


def markdown(summary: Summary) -> str:
    reference = _plain(summary.reference.variant)
    main, *others = summary.overall
    header = ["Variant", "Runs", TITLES[main], "Difference", *(TITLES[name] for name in others)]
    header += [COST_COLUMNS[name][0] for name in summary.costs]
    overall = [
        [
            _plain(summary.label(row)),
            str(len(row.results)) + f" of {summary.seeds}" * (len(row.results) < summary.seeds),
            _with_spread(row.figure(main)),
            _difference(summary, row, main) or NOTHING,
            *(_with_spread(row.figure(name)) for name in others),
            *(_cost(row, name) for name in summary.costs),
        ]
        for row in summary.rows
    ]
    parts = [_plain(name.removeprefix(BY_PART)) for name in summary.parts]
    by_part = [
        [_plain(summary.label(row)), *(_part(summary, row, name) for name in summary.parts)]
        for row in summary.rows
    ]
    notes = [
        f"Figures are on the **{' or '.join(summary.splits)}** documents, in percent: the mean "
        f"over seeds ± the standard deviation. Differences are in points from {reference}."
    ]
    if "validation" in summary.splits:
        notes.append(
            "The data has no test split. Validation also chose each run's best epoch, so its "
            "figures are a little high."
        )
    if summary.most_unread:
        notes.append(f"Files that could not be read: {summary.most_unread}. See output.log.")
    sections = [f"# {_plain(summary.name)}", "\n".join(notes), _table(header, overall)]
    sections += [f"## F1 by {summary.part_kind}", _table(["Variant", *parts], by_part)]
    return "\n\n".join(sections) + "\n"


def _plain(text: str) -> str:
    return MARKUP.sub(lambda match: f"\\{match[0]}", " ".join(text.split()))


def _with_spread(figure: Spread | None) -> str:
    if figure is None:
        return NOTHING
    return f"{figure.mean:.1f}" + ("" if figure.deviation is None else f" ± {figure.deviation:.1f}")


def _difference(summary: Summary, row: Row, name: str) -> str:
    points = summary.difference(row, name)
    return "" if points is None or row == summary.reference else f"{points:+z.1f}"


def _part(summary: Summary, row: Row, name: str) -> str:
    difference = _difference(summary, row, name)
    return _with_spread(row.figure(name)) + (difference and f" ({difference})")


def _cost(row: Row, name: str) -> str:
    return NOTHING if (cost := row.cost(name)) is None else format(cost, COST_COLUMNS[name][1])


def _table(header: list[str], rows: Sequence[list[str]]) -> str:
    """Padded, so that it reads well in a terminal too."""
    first, *rest = (max(3, *map(len, column)) for column in zip(header, *rows, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in rest)]
    return "\n".join(
        f"| {' | '.join([name.ljust(first), *map(str.rjust, cells, rest)])} |"
        for name, *cells in (header, rule, *rows)
    )


def records(summary: Summary) -> list[dict[str, Cell]]:
    """A record a variant. Figures are in percent, and costs are means."""
    return [_record(summary, row) for row in summary.rows]


def _record(summary: Summary, row: Row) -> dict[str, Cell]:
    numbers: dict[str, float | None] = {}
    for name in [*summary.overall, *summary.parts]:
        numbers[f"{name} mean"], numbers[f"{name} sd"] = row.figure(name) or (None, None)
        numbers[f"{name} difference"] = summary.difference(row, name)
    numbers |= {name: row.cost(name) for name in summary.costs}
    rounded = {name: number and round(number, 3) for name, number in numbers.items()}
    return {"variant": row.variant, "split": row.split, "runs": len(row.results), **rounded}


def csv_text(summary: Summary) -> str:
    rows, text = records(summary), io.StringIO()
    lines = [list(rows[0]), *(row.values() for row in rows)]
    csv.writer(text).writerows([_no_formula(cell) for cell in line] for line in lines)
    return text.getvalue()


def _no_formula(cell: Cell) -> Cell:
    return guarded(cell) if isinstance(cell, str) else cell
