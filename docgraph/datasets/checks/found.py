"""How many of the training labels are in the text, and whether that is enough to train."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from docgraph.errors import DataError
from docgraph.fields.schema import Labels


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
        found, labelled = self.found[name], self.labelled[name]
        # Rounded down, so that 100% means all.
        return f"{found} of {labelled} ({100 * found // labelled}%)" if labelled else "no values"

    def require_some(self) -> None:
        if not self.usable.total():
            raise DataError(
                "No training document holds all its values of any field. See whether the rows "
                "name the right files, and whether data.reader.language is the documents' "
                "language. `docgraph check` lists each value that is not found."
            )
