"""The fields of a model: each one's type, and how its values are written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise, starmap
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from docgraph.fields.conventions import Convention, apply_conventions
from docgraph.fields.rules.rule import Rule
from docgraph.fields.text import fold, tidy
from docgraph.fields.values.amounts import amount_readings, parse_amount
from docgraph.fields.values.dates import DateOrder, date_readings, parse_date
from docgraph.fields.values.durations import parse_duration
from docgraph.fields.values.numerals import DecimalMark, shortest

FieldType = Literal["text", "date", "amount", "duration"]

# Field name -> values. An empty tuple says that the field is absent; a missing key says nothing.
Labels = dict[str, tuple[str, ...]]
# Cell name -> value. "" says that the cell is empty; a missing key says nothing.
RowLabel = dict[str, str]
# Group name -> rows. An empty tuple says that there are none; a missing key says nothing.
RowLabels = dict[str, tuple[RowLabel, ...]]


def cell_names(documents: Iterable[RowLabels]) -> dict[str, tuple[str, ...]]:
    """The cells of each group that has a row, in the labels' order."""
    groups: dict[str, dict[str, str]] = {}
    for document in documents:
        for group, rows in document.items():
            for row in rows:
                groups.setdefault(group, {}).update(row)
    return {group: tuple(cells) for group, cells in groups.items()}


@dataclass(frozen=True)
class FieldSetting:
    """What YAML may say about a field. Whatever is left out is inferred."""

    type: FieldType | None = None
    repeats: bool | None = None
    day_first: bool | None = None
    decimal_mark: DecimalMark | None = None


class Field(BaseModel):
    """A field's type and conventions. It holds no text from any label or document."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    type: FieldType = "text"
    repeats: bool = False
    # How the pages write dates and numbers that can be read in two ways, and how the table does.
    date_order: DateOrder = "DMY"
    label_date_order: DateOrder = "DMY"
    decimal_mark: DecimalMark = "."
    label_decimal_mark: DecimalMark = "."
    # Whether such a label means whatever it does in its own document.
    labels_as_printed: bool = False
    # The pages' way is a setting, or that of all, some or none of the training documents.
    # A model of format 1 does not say.
    habit_from: Literal["setting", "all", "some", "none"] | None = None
    # Hints of a document's notation, such as its currency, that training proved wrong.
    misleading_hints: tuple[str, ...] = ()
    # Whether a month with no day counts as a date.
    months: bool = False
    conventions: tuple[Convention, ...] = ()

    @property
    def habit(self) -> str:
        return self.decimal_mark if self.type == "amount" else self.date_order

    def read(self, text: str) -> str | None:
        """A text's value out of context, or None unless all of it is of the field's type."""
        value = self._parse(text, self.date_order, self.decimal_mark)
        return (value and apply_conventions(value, self.conventions)) or None

    def read_label(self, label: str) -> str | None:
        """The value of a cell of the label table, or None if it is not of the field's type."""
        if self.type == "date":
            label = _bare_date(label)
        return self._parse(label, self.label_date_order, self.label_decimal_mark)

    def label_readings(self, label: str) -> dict[str, str]:
        """A date's or an amount's value under each notation that could have written it."""
        if self.type == "amount":
            return amount_readings(label)
        return date_readings(_bare_date(label), self.months)

    def label_key(self, label: str) -> str:
        """Equal to the `text_key` of every printed text that is right for this label."""
        value = self.read_label(label)
        if value and "plural units" in self.conventions:
            value = apply_conventions(value, ["plural units"])
        return self.key(value, label)

    def text_key(self, printed: str) -> str:
        """What printed texts are compared by. One with no value is compared as text."""
        return self.key(self.read(printed), printed)

    def _parse(self, text: str, order: DateOrder, decimal_mark: DecimalMark) -> str | None:
        match self.type:
            case "date":
                return parse_date(text, order, self.months)
            case "amount":
                amount = parse_amount(text, decimal_mark)
                return f"{amount.value:f}" if amount else None
            case "duration":
                duration = parse_duration(text, decimal_mark)
                return str(duration) if duration else None
        return tidy(text) or None

    def key(self, value: str | None, text: str) -> str:
        """The key of a text whose value has been read."""
        if value is None:
            return f"?{fold(tidy(text))}"  # marked, or "9 00" would pass for 900
        return shortest(Decimal(value)) if self.type == "amount" else fold(value)


def _bare_date(label: str) -> str:
    label = label.strip("[],.; ")
    return label if "(" in label[1:] else label.strip("()[],.; ")


class Group(BaseModel):
    """Rows of one kind, such as an invoice's lines. A cell is typed as a field is."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    cells: tuple[Field, ...]
    # Which cells rows fill, as "1101", with how many labelled rows do.
    shapes: dict[str, int] = {}
    # The text cells that labelled rows seldom begin or end within a word.
    in_whole_words: tuple[str, ...] = ()


class Schema(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    fields: tuple[Field, ...]
    groups: tuple[Group, ...] = ()
    rules: tuple[Rule, ...] = ()

    @classmethod
    def of_manifest(cls, manifest: Mapping[str, Any]) -> Self:
        return cls(**{key: manifest[key] for key in cls.model_fields if key in manifest})

    @property
    def named_fields(self) -> dict[str, Field]:
        """With the cells, which are named like `group.cell`."""
        cells = {f"{group.name}.{cell.name}": cell for group in self.groups for cell in group.cells}
        return {field.name: field for field in self.fields} | cells

    @property
    def row_columns(self) -> list[range]:
        """Each group's columns of tags, among those of all groups: its cells', then its lead's."""
        stops = accumulate((len(group.cells) + 1 for group in self.groups), initial=0)
        return list(starmap(range, pairwise(stops)))
