"""A rule, as a model stores it, and whether it holds for some values."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from docgraph.fields.rules.checksums import Checksum
from docgraph.records import Reason

# A field's or a cell's name, or (group, cell) for the sum of a column.
Key = str | tuple[str, str]
# Values as records give them. A missing key is absent, and None is there but unknown.
Figures = Mapping[Key, str | None]


class Term(BaseModel):
    """A value, a product of values, or the sum of a cell over a group's rows."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    names: tuple[str, ...]
    summed_over: str | None = None
    sign: int = 1
    # Whether it counts as 0 where it is absent, as a discount does.
    optional: bool = False

    @cached_property
    def keys(self) -> tuple[Key, ...]:
        return tuple((self.summed_over, name) if self.summed_over else name for name in self.names)

    @property
    def is_plain(self) -> bool:
        return len(self.names) == 1 and not self.summed_over

    def but(self, **changes: object) -> "Term":
        return Term.model_validate(self.model_dump() | changes)

    def value(self, figures: Figures) -> Decimal | None:
        product = Decimal(self.sign)
        for key in self.keys:
            if key not in figures and self.optional:
                return Decimal(0)
            if (figure := figures.get(key)) is None:
                return None
            product *= Decimal(figure)
        return product

    def written(self, group: str | None) -> str:
        """Without its sign."""
        owner = self.summed_over or group
        text = " * ".join(f"{owner}.{name}" if owner else name for name in self.names)
        text = f"sum({text})" if self.summed_over else text
        return f"[{text}]" if self.optional else text


class Rule(BaseModel):
    """The terms add up to one of the results; or the one term has a checksum."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    terms: tuple[Term, ...]
    results: tuple[Term, ...] = ()
    checksum: Checksum | None = None
    # The group in each of whose rows it holds. None for a rule of the whole document.
    group: str | None = None
    tolerance: Decimal = Decimal(0)
    # Of the training labels that it could be tested on.
    held: int = 0
    tested: int = 0
    # Only a strict rule chooses values or asks for review. Any sum may settle doubtful rows.
    strict: bool = False

    @cached_property
    def keys(self) -> tuple[Key, ...]:
        return tuple(key for term in self.terms + self.results for key in term.keys)

    @property
    def fields(self) -> list[str]:
        """The fields, or in a row's rule the cells, that it names outside sums of columns."""
        return [key for key in self.keys if isinstance(key, str)]

    @property
    def columns(self) -> list[tuple[str, str]]:
        """Each group and cell that it sums."""
        return [key for key in self.keys if not isinstance(key, str)]

    def but(self, **changes: object) -> "Rule":
        return Rule.model_validate(self.model_dump() | changes)

    def check(self, figures: Figures) -> "Outcome | None":
        """None if it says nothing, as where a term is absent."""
        if self.checksum:
            text = figures.get(self.keys[0])
            held = self.checksum.passes(text) if text else None
            return None if held is None else Outcome(self, held, Decimal(0), figures)
        total = Decimal(0)
        for term in self.terms:
            if (value := term.value(figures)) is None:
                return None
            total += value
        results = [value for term in self.results if (value := term.value(figures)) is not None]
        if not results:
            return None
        difference = min((total - result for result in results), key=abs)
        held = abs(difference) <= self.tolerance
        # The result that is absent may be the one that they add up to.
        if not held and len(results) < len(self.results):
            return None
        return Outcome(self, held, difference, figures)

    def __str__(self) -> str:
        if self.checksum:
            return self.checksum.written(self.terms[0].written(self.group))
        signed = (f"{'-' if t.sign < 0 else '+'} {t.written(self.group)}" for t in self.terms)
        results = " or ".join(term.written(self.group) for term in self.results)
        within = f" within {self.tolerance:f}" if self.tolerance > self.least_tolerance else ""
        return f"{' '.join(signed).removeprefix('+ ')} = {results}{within}"

    @property
    def least_tolerance(self) -> Decimal:
        """A product is printed to the cent."""
        multiplies = any(len(term.names) > 1 for term in self.terms + self.results)
        return Decimal("0.005" if multiplies else 0)


class Outcome(NamedTuple):
    rule: Rule
    held: bool
    # The terms' sum less the nearest result.
    difference: Decimal
    figures: Figures

    @property
    def objects(self) -> bool:
        return self.rule.strict and not self.held

    def reason(self, row: int | None = None) -> Reason:
        """For a rule that is broken. `row` counts from 1."""
        rule = self.rule
        if rule.checksum:
            name, text = rule.fields[0], self.figures[rule.keys[0]]
            message = f'The {name} "{text}" fails its checksum, {rule}.'
        else:
            keys = (key for key in rule.keys if key in self.figures)
            figures = ", ".join(f"{_named(key)} is {self.figures[key]}" for key in keys)
            message = f"{rule} is out by {abs(self.difference):f}: {figures}."
        owner = rule.group or next((group for group, _ in rule.columns), None)
        return Reason(code="inconsistent", field=owner or rule.fields[-1], row=row, message=message)


def _named(key: Key) -> str:
    return key if isinstance(key, str) else f"sum({'.'.join(key)})"


def outcomes(rules: Iterable[Rule], figures: Figures) -> list[Outcome]:
    return [outcome for rule in rules if (outcome := rule.check(figures))]


def column_sums(
    columns: Iterable[tuple[str, str]], rows: Mapping[str, Sequence[Figures]]
) -> dict[Key, str | None]:
    """An empty cell adds nothing, and an unknown one leaves its column's sum unknown."""
    sums: dict[Key, str | None] = {}
    for group, cell in columns:
        if cells := [row.get(cell, "0") for row in rows.get(group, ())]:
            known = [Decimal(each) for each in cells if each is not None]
            sums[group, cell] = f"{sum(known):f}" if len(known) == len(cells) else None
    return sums
