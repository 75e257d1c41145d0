"""A schema's rules, from the training labels and from what YAML adds or drops."""

import logging
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from docgraph.fields.rules.checksums import find_checksum
from docgraph.fields.rules.columns import LEAST_CASES, Columns
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.rules.rule import Figures, Key, Rule, Term, column_sums, outcomes
from docgraph.fields.rules.sums import NEARLY_ALWAYS, find_sums
from docgraph.fields.schema import Field, Labels, RowLabel, RowLabels, Schema
from docgraph.storage.shelf import spread

logger = logging.getLogger(__name__)

# Fewer cases cannot show that a rule nearly always holds.
_LEAST_STRICT = 8


@dataclass(frozen=True)
class RuleSettings:
    """The sums and checksums that values keep.

    Args:
        add: Rules such as "net + tax = total", beside those that are learned.
        drop: Learned rules to leave out.
        learn: Learn rules from the training labels.
    """

    add: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    learn: bool = True


def with_rules(
    schema: Schema, labels: Sequence[Labels], rows: Sequence[RowLabels], settings: RuleSettings
) -> Schema:
    """`labels` and `rows` have an entry for each training document."""
    added, dropped = (
        {_identity(rule := parse_rule(text, schema)): rule for text in texts}
        for texts in (settings.add, settings.drop)
    )
    learned: dict[Hashable, Rule] = {}
    given: list[Rule] = []
    for scope in _scopes(schema, spread(labels), spread(rows)):
        if settings.learn:
            learned |= {_identity(rule): rule for rule in scope.learn()}
        given += [scope.adopt(rule) for rule in added.values() if rule.group == scope.group]
    for rule in (rule for identity, rule in dropped.items() if identity not in learned):
        logger.warning("data.rules.drop has %s, but no such rule was learned.", rule)
    for rule in (rule for rule in given if not rule.strict):
        logger.warning(
            "data.rules.add has %s, which holds for only %d of %d training labels. It will count "
            "as evidence, but not ask for review.",
            *(rule, rule.held, rule.tested),
        )
    kept = [rule for key, rule in learned.items() if key not in added and key not in dropped]
    return _unspaced(schema.model_copy(update={"rules": (*kept, *given)}))


def describe_rules(rules: Sequence[Rule]) -> list[str]:
    lines = []
    for rule in rules:
        cases = "values" if rule.checksum else "rows" if rule.group else "documents"
        use = "review if broken" if rule.strict else "evidence only"
        lines.append(f"  {rule}  (holds for {rule.held} of {rule.tested} {cases}; {use})")
    return ["Rules:", *lines] if lines else []


@dataclass
class _Scope:
    """The labels of whole documents, or of one group's rows."""

    group: str | None
    amounts: list[Key]
    samples: Sequence[Figures]
    texts: dict[str, Sequence[str]]

    def __post_init__(self) -> None:
        self.columns = Columns(self.amounts, self.samples)

    def learn(self) -> list[Rule]:
        terms = [
            Term(names=(key,)) if isinstance(key, str) else Term(names=key[1:], summed_over=key[0])
            for key in self.amounts
        ]
        rules = find_sums(terms, self.columns, self.group) if self.samples else []
        rules += [
            self._fitted(Rule(terms=(Term(names=(name,)),), checksum=checksum, group=self.group))
            for name, labels in self.texts.items()
            if (checksum := find_checksum(labels))
        ]
        return [
            rule.but(strict=rule.held >= max(NEARLY_ALWAYS * rule.tested, _LEAST_STRICT))
            for rule in map(self._counted, rules)
        ]

    def adopt(self, rule: Rule) -> Rule:
        """The user's rule is strict unless the labels speak against it."""
        rule = self._counted(self._fitted(rule))
        failed = rule.tested - rule.held
        return rule.but(strict=failed < LEAST_CASES or rule.held >= NEARLY_ALWAYS * rule.tested)

    def _fitted(self, rule: Rule) -> Rule:
        if not rule.checksum:
            return rule if rule.tolerance else rule.but(tolerance=self.columns.tolerance(rule))
        lenient = rule.checksum.lenient()
        labels = self.texts[rule.fields[0]]
        others = sum(lenient.passes(label) is None for label in labels)
        mixed = others >= max(2, 0.05 * len(labels))
        return rule.but(checksum=lenient.model_copy(update={"mixed": mixed}))

    def _counted(self, rule: Rule) -> Rule:
        if rule.checksum:
            samples: list[Figures] = [{rule.keys[0]: text} for text in self.texts[rule.fields[0]]]
        else:
            # With one of its results absent it could hold, but not fail.
            results = [key for term in rule.results for key in term.keys]
            samples = [each for each in self.samples if all(map(each.get, results))]
        held = [outcome.held for each in samples for outcome in outcomes([rule], each)]
        return rule.but(held=sum(held), tested=len(held))


def _scopes(schema: Schema, labels: Sequence[Labels], rows: Sequence[RowLabels]) -> list[_Scope]:
    scopes, summed = [], []
    tables: list[dict[str, list[Figures]]] = [{} for _ in rows]
    for group in schema.groups:
        cells = _amounts(group.cells)
        for table, own in zip(tables, rows, strict=True):
            table[group.name] = [_row_figures(cells, row) for row in own.get(group.name, ())]
        sample = spread([row for own in rows for row in own.get(group.name, ())])
        texts: dict[str, Sequence[str]] = {
            cell.name: [row[cell.name] for row in sample if row.get(cell.name)]
            for cell in group.cells
            if cell.type == "text"
        }
        figures = spread([row for table in tables for row in table[group.name]])
        scopes.append(_Scope(group.name, [cell.name for cell in cells], figures, texts))
        summed += [(group.name, cell.name) for cell in cells]
    fields = _amounts(schema.fields)
    figures = [
        {**_figures(fields, own), **column_sums(summed, table)}
        for own, table in zip(labels, tables, strict=True)
    ]
    texts = {
        field.name: [text for own in labels for text in own.get(field.name, ())]
        for field in schema.fields
        if field.type == "text"
    }
    return [_Scope(None, [*(field.name for field in fields), *summed], figures, texts), *scopes]


def _amounts(fields: Sequence[Field]) -> list[Field]:
    return [field for field in fields if field.type == "amount"]


def _figures(fields: Sequence[Field], labels: Mapping[str, Sequence[str]]) -> Figures:
    """A field with several values is unknown, like one that is not labelled."""
    figures: dict[Key, str | None] = {}
    for field in fields:
        if (texts := labels.get(field.name)) is None:
            figures[field.name] = None
        elif texts:
            several = texts[1:] and len(set(map(field.label_key, texts))) > 1
            figures[field.name] = None if several else field.read_label(texts[0])
    return figures


def _row_figures(cells: Sequence[Field], row: RowLabel) -> Figures:
    return _figures(cells, {name: (text,) if text else () for name, text in row.items()})


def _identity(rule: Rule) -> Hashable:
    """Equal for the same rule, whichever way round it is written."""
    if rule.checksum:
        return rule.group, rule.keys, rule.checksum.kind
    equations = set()
    for result in rule.results:
        terms = [*rule.terms, result.but(sign=-result.sign)]
        for flip in (1, -1):
            equations.add(frozenset((frozenset(term.keys), term.sign * flip) for term in terms))
    return rule.group, frozenset(equations)


def _unspaced(schema: Schema) -> Schema:
    """An IBAN or a VAT id has one value, however the page spaces it."""
    codes = {(rule.group, rule.keys[0]) for rule in schema.rules if rule.checksum}

    def changed(group: str | None, fields: Sequence[Field]) -> tuple[Field, ...]:
        return tuple(
            field.model_copy(update={"conventions": (*field.conventions, "no spaces")})
            if (group, field.name) in codes
            else field
            for field in fields
        )

    groups = tuple(g.model_copy(update={"cells": changed(g.name, g.cells)}) for g in schema.groups)
    return schema.model_copy(update={"fields": changed(None, schema.fields), "groups": groups})
