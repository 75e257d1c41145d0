"""Spell every split's fields, groups and cells as training does, and say where they differ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from docgraph.datasets.examples import Example, Findings
from docgraph.datasets.splitting import Parts
from docgraph.datasets.tables.grid import column_key
from docgraph.errors import DataError
from docgraph.fields.schema import RowLabel, RowLabels, cell_names


def with_training_names(
    parts: Parts, fields: Iterable[str], groups: Mapping[str, Sequence[str]], findings: Findings
) -> Parts:
    fields = list(dict.fromkeys(fields))
    return parts | {
        split: _renamed(split, parts[split], fields, groups, findings)
        for split in ("val", "test")
        if parts.get(split)
    }


def _renamed(
    split: str,
    examples: list[Example],
    fields: Sequence[str],
    groups: Mapping[str, Sequence[str]],
    findings: Findings,
) -> list[Example]:
    own_fields = list(dict.fromkeys(name for example in examples for name in example.values))
    own_groups = list(dict.fromkeys(name for example in examples for name in example.rows))
    own_cells = cell_names(example.rows for example in examples)
    as_field, as_group = _spellings(own_fields, fields), _spellings(own_groups, groups)
    if (own_fields or own_groups) and not as_field and not as_group:
        raise DataError(
            f"The {split} labels have the fields {', '.join(own_fields + own_groups)}, and the "
            f"training labels {', '.join([*fields, *groups])}. Use the same column names in both."
        )
    extra = [name for name in own_fields if name not in as_field]
    extra += [name for name in own_groups if name not in as_group]
    lacking = [name for name in fields if name not in as_field.values()]
    lacking += [name for name in groups if name not in as_group.values()]
    as_cell: dict[str, dict[str, str]] = {}
    for own, group in as_group.items():
        if cells := own_cells.get(own):
            known = as_cell[own] = _spellings(cells, groups[group])
            if not known:
                raise DataError(
                    f"The {split} rows of {own} have the cells {', '.join(cells)}, and the "
                    f"training rows {', '.join(groups[group])}. Use the same names in both."
                )
            extra += [f"{own}.{name}" for name in cells if name not in known]
            lacking += [f"{group}.{name}" for name in groups[group] if name not in known.values()]
    if extra:
        findings.notes.append(
            f"The {split} labels have {', '.join(extra)}, which the training labels lack. "
            "No model learns that: add the column to the training table, or correct its name."
        )
    if lacking:
        findings.notes.append(
            f"The {split} labels have no column for {', '.join(lacking)}, "
            "which is therefore not scored there."
        )

    def rows_of(example: Example) -> RowLabels:
        renamed = {}
        for own in filter(example.rows.__contains__, as_group):
            rows = (
                {new: row[old] for old, new in as_cell[own].items() if old in row}
                for row in example.rows[own]
            )
            renamed[as_group[own]] = tuple(row for row in rows if any(row.values()))
        return renamed

    return [
        replace(
            example,
            values={as_field[name]: v for name, v in example.values.items() if name in as_field},
            rows=rows_of(example),
        )
        for example in examples
    ]


def respelled(example: Example, spellings: Mapping[str, str]) -> Example:
    """`spellings` are by the `column_key` of a field, a group or a `group.cell`."""

    def spelled(name: str) -> str:
        return spellings.get(column_key(name), name)

    def cells(group: str, row: RowLabel) -> RowLabel:
        keys = ((f"{column_key(group)}.{column_key(name)}", name) for name in row)
        return {spellings.get(key, name): row[name] for key, name in keys}

    return replace(
        example,
        values={spelled(name): values for name, values in example.values.items()},
        rows={
            spelled(name): tuple(cells(name, row) for row in rows)
            for name, rows in example.rows.items()
        },
    )


def _spellings(names: Iterable[str], training: Iterable[str]) -> dict[str, str]:
    """Training's spelling of each name that it has."""
    spelled = {column_key(name): name for name in training}
    return {name: spelled[key] for name in names if (key := column_key(name)) in spelled}
