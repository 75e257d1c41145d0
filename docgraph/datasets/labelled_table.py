"""The usual layout: documents, and tables that name them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path

from docgraph.datasets.examples import Example, Findings
from docgraph.datasets.folders import entries
from docgraph.datasets.matching import FileIndex, could_be_one_file
from docgraph.datasets.tables.group_names import is_among
from docgraph.datasets.tables.table import NOT_LABELLED, Row, Table
from docgraph.datasets.tables.workbook import place_of
from docgraph.errors import DataError
from docgraph.fields.schema import Field, Labels, RowLabel, RowLabels
from docgraph.reading.files import Source

# Each search for near names looks at every file, so their number is bounded.
SUGGESTIONS = 200
_MOST_NUMBERS = 4
# 9.0 and 9.00 are one value. What is no number is compared as text.
_AS_NUMBER = Field(name="", type="amount")


def join_rows(
    tables: Sequence[Table],
    sources: Iterable[Source],
    findings: Findings,
    repeating: Collection[str] = (),
) -> list[Example]:
    """One example for each document that the tables name, in the order of `sources`.

    The tables lie in one folder. Only the `repeating` fields may vary within a flat export.
    """
    sources = list(sources)
    index = FileIndex(tables[0].path.parent, sources)
    joined = [(table, _by_document(table, index, findings)) for table in tables]
    findings.notes += [note for table in tables for note in table.notes]
    examples = []
    for source in sources:
        if found := [(table, rows[source.path]) for table, rows in joined if source.path in rows]:
            examples.append(_example(source, found, repeating))
        else:
            findings.unlabelled.append(source.path)
    return examples


def _by_document(table: Table, index: FileIndex, findings: Findings) -> dict[Path, list[Row]]:
    beside = {path.name for path in entries(table.path.parent) if path.is_file()}
    rows: dict[Path, list[Row]] = defaultdict(list)
    find, reported = cache(index.find), set()
    for row in table.rows:
        found = find(row.file)
        # A document may have thousands of rows, and its name is one mistake.
        if table.flat and row.file in reported:
            continue
        if len(found) != 1:
            near = not found and len(findings.missing) < SUGGESTIONS
            cause = _why_not(row.file, found, beside, index.nearest(row.file) if near else [])
        elif (earlier := rows[found[0].path]) and not could_be_one_file(earlier[0].file, row.file):
            cause = (
                f"{row.file!r} and {earlier[0].file!r} ({table.unit} {earlier[0].number}) "
                f"are in different folders, but only {found[0].path} fits them."
            )
        else:
            earlier.append(row)
            continue
        reported.add(row.file)
        findings.missing.append(f"{table.where(row)}: {cause}")
    return rows


def _why_not(name: str, found: list[Source], beside: set[str], near: list[str]) -> str:
    if found:
        return (
            f"{name!r} is ambiguous, as it fits {found[0].path} and {found[1].path}. "
            "Write the name in full, with its folder and extension."
        )
    if name in beside:
        return f"{name!r} is no PDF or image. Save it as one."
    hint = f" Nearest: {', '.join(map(repr, near))}." if near else ""
    return f"there is no document {name!r}.{hint}"


def _example(
    source: Source, found: list[tuple[Table, list[Row]]], repeating: Collection[str]
) -> Example:
    values: Labels = {}
    skipped = []
    groups: dict[str, list[RowLabel]] = defaultdict(list)
    for table, rows in found:
        for column in table.columns:
            given = (value for row in rows for value in row.values.get(column, ()))
            own = tuple(dict.fromkeys(given))
            if table.flat and own[1:] and not is_among(column, repeating):
                _check_agreement(table, rows, column)
            # Beside a `?` there may be further values, so the ones given are not all.
            if NOT_LABELLED.isdisjoint(own):
                values[column] = own
            else:
                skipped.append(column)
        _check_listed_once(table, rows)
        for row in rows:
            for name, listed in row.groups.items():
                groups[name] += listed
    origin = "; ".join(_origin(table, rows) for table, rows in found)
    return Example(source, values, origin=origin, rows=_labelled_rows(groups), skipped=(*skipped,))


def _labelled_rows(groups: dict[str, list[RowLabel]]) -> RowLabels:
    """Without the cells that are not labelled. A row of nothing else says that of its group."""
    known = {
        name: tuple({cell: v for cell, v in row.items() if v not in NOT_LABELLED} for row in rows)
        for name, rows in groups.items()
    }
    return {name: rows for name, rows in known.items() if all(any(r.values()) for r in rows)}


def _check_agreement(table: Table, rows: list[Row], column: str) -> None:
    """A column that varies is more likely a cell that `data.rows` forgot than a repeating field."""
    keys = cache(lambda values: frozenset(map(_AS_NUMBER.label_key, values)))
    first, *others = (row for row in rows if column in row.values)
    for row in others:
        if keys(row.values[column]) != keys(first.values[column]):
            one, other = (", ".join(each.values[column])[:80] for each in (row, first))
            raise DataError(
                f"{table.where(row)}, {column!r}: {row.file} has {one!r} here and {other!r} in "
                f"{table.unit} {first.number}. Correct one. If it is a cell of the rows, add it to "
                f"data.rows; if a document has several, set data.fields.{column}.repeats to true."
            )


def _check_listed_once(table: Table, rows: list[Row]) -> None:
    """Equal rows are separate rows, so a line that was pasted twice would double them."""
    seen: dict[tuple[str, str], Row] = {}
    for row in rows if rows[1:] else ():
        for name, listed in row.groups.items():
            if listed[1:] and (first := seen.setdefault((name, repr(listed)), row)) is not row:
                raise DataError(
                    f"{table.where(row)} lists the same {name!r} for {row.file} as {table.unit} "
                    f"{first.number}. Remove one, or put all the document's rows in one list."
                )


def _origin(table: Table, rows: list[Row]) -> str:
    numbers = [str(row.number) for row in rows]
    shown = f"{numbers[0]} to {numbers[-1]}" if len(rows) > _MOST_NUMBERS else ", ".join(numbers)
    return f"{place_of(table.path.name, table.sheet)} {table.unit}{'s' * (len(rows) > 1)} {shown}"


def share_out(
    examples: list[Example], folders: dict[str, Path], findings: Findings
) -> dict[str, list[Example]]:
    """Sort the examples of one table above the split folders into those folders."""
    parts = {
        split: [example for example in examples if example.source.path.is_relative_to(folder)]
        for split, folder in folders.items()
    }
    if outside := len(examples) - sum(map(len, parts.values())):
        findings.notes.append(
            f"Labelled documents outside train, val and test are not used ({outside}). "
            "Move them into one of those folders."
        )
    return parts
