"""The usual layout: documents, and a table that names them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from docgraph.datasets.examples import Example, Findings
from docgraph.datasets.folders import entries
from docgraph.datasets.matching import FileIndex, could_be_one_file
from docgraph.datasets.tables.table import Row, Table
from docgraph.reading.files import Source

# Each search for near names looks at every file, so their number is bounded.
SUGGESTIONS = 200


def join_rows(table: Table, sources: Iterable[Source], findings: Findings) -> list[Example]:
    """One example for each document that has rows, in the order of `sources`."""
    sources = list(sources)
    index = FileIndex(table.path.parent, sources)
    beside = {path.name for path in entries(table.path.parent) if path.is_file()}
    rows: dict[Path, list[Row]] = defaultdict(list)
    for row in table.rows:
        found = index.find(row.file)
        where = f"{table.path} {table.unit} {row.number}"
        if not found and row.file in beside:
            findings.missing.append(f"{where}: {row.file!r} is no PDF or image. Save it as one.")
        elif not found:
            near = index.nearest(row.file) if len(findings.missing) < SUGGESTIONS else []
            hint = f" Nearest: {', '.join(map(repr, near))}." if near else ""
            findings.missing.append(f"{where}: there is no document {row.file!r}.{hint}")
        elif len(found) > 1:
            findings.missing.append(
                f"{where}: {row.file!r} is ambiguous, as it fits {found[0].path} and "
                f"{found[1].path}. Write the name in full, with its folder and extension."
            )
        elif (earlier := rows[found[0].path]) and not could_be_one_file(earlier[0].file, row.file):
            findings.missing.append(
                f"{where}: {row.file!r} and {earlier[0].file!r} ({table.unit} {earlier[0].number}) "
                f"are in different folders, but only {found[0].path} fits them."
            )
        else:
            earlier.append(row)

    findings.notes += table.notes
    findings.unlabelled += [source.path for source in sources if source.path not in rows]
    return [_example(table, source, rows[source.path]) for source in sources if source.path in rows]


def _example(table: Table, source: Source, rows: list[Row]) -> Example:
    values = {
        column: tuple(dict.fromkeys(value for row in rows for value in row.values.get(column, ())))
        for column in table.columns
    }
    numbers = ", ".join(str(row.number) for row in rows)
    unit = table.unit + "s" * (len(rows) > 1)
    groups = {
        group: tuple(each for row in rows for each in row.groups.get(group, ()))
        for group in table.groups
        if any(group in row.groups for row in rows)
    }
    return Example(source, values, origin=f"{table.path.name} {unit} {numbers}", rows=groups)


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
