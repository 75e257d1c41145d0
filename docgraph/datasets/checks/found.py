"""How many of the training labels are in the text, and whether that is enough to train."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from docgraph.errors import DataError
from docgraph.fields.schema import Group, Labels, RowLabel


def _share(found: int, labelled: int) -> str:
    # Rounded down, so that 100% means all.
    return f"{found} of {labelled} ({100 * found // labelled}%)" if labelled else "no values"


@dataclass
class FoundRows:
    """By group and cell. Under the cell "" are rows, which are found if all their cells are."""

    labelled: Counter[tuple[str, str]] = field(default_factory=Counter)
    found: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, group: Group, rows: Sequence[RowLabel], places: Sequence[Container[str]]) -> None:
        """Count one document's rows. `places` has the cells that were found of each."""
        for row, placed in zip(rows, places, strict=True):
            hits = {cell.name: cell.name in placed for cell in group.cells if row.get(cell.name)}
            for name, hit in (*hits.items(), ("", all(hits.values()))):
                self.labelled[group.name, name] += 1
                self.found[group.name, name] += hit

    def table(self, groups: Sequence[Group]) -> list[tuple[str, str, str]]:
        """The name, the type and the share that was found, of each group and then of its cells."""
        return [
            (f"{group.name}.{cell}" if cell else group.name, kind, self._share(group.name, cell))
            for group in groups
            for cell, kind in (("", "whole rows"), *((c.name, c.type) for c in group.cells))
        ]

    def _share(self, group: str, cell: str) -> str:
        return _share(self.found[group, cell], self.labelled[group, cell])


@dataclass
class FoundValues:
    """By field. A value is of use only if all of its document's values of that field are found."""

    labelled: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)
    usable: Counter[str] = field(default_factory=Counter)

    def add(self, labels: Labels, missed: Mapping[str, Sequence[str]]) -> None:
        """Count one document."""
        for name, values in labels.items():
            lost = len(missed.get(name, ()))
            self.labelled[name] += len(values)
            self.found[name] += len(values) - lost
            self.usable[name] += 0 if lost else len(values)

    def share(self, name: str) -> str:
        return _share(self.found[name], self.labelled[name])

    def require_some(self, rows: FoundRows | None = None) -> None:
        if not self.usable.total() and not (rows and rows.found.total()):
            raise DataError(
                "No training document holds all its values of any field, or a row's cell. See "
                "whether the labels name the right files, and whether data.reader.language is the "
                "documents' language. `docgraph check` lists each value that is not found."
            )
