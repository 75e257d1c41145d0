"""A schema's rules at prediction: they choose values, count as evidence, and ask for review."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from docgraph.fields.rules.choice import Chosen, Option, choose
from docgraph.fields.rules.rule import Figures, Key, Outcome, Rule, column_sums, outcomes
from docgraph.fields.schema import Field, Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.calibration import Evidence
from docgraph.inference.decoding import Candidate, Decoded

# The weights of `rule_evidence` until held-out predictions move them.
PRIOR_WEIGHTS = {
    "rule_holds": 1.0,
    "rule_broken": -1.5,
    "rule_often_holds": 0.5,
    "rule_often_broken": -0.25,
}
# From these log odds a candidate is usually given.
_LIKELY = -0.6

# By group, each row's values by cell. An empty cell has no key, and an unreadable one has None.
Rows = Mapping[str, Sequence[Figures]]


def rule_evidence(found: Iterable[Outcome]) -> Evidence:
    return {
        f"rule_{'' if each.rule.strict else 'often_'}{'holds' if each.held else 'broken'}": 1.0
        for each in found
    }


def choose_cells(
    schema: Schema, group: Group, offers: Mapping[str, Sequence[Option]], tokens: Tokens
) -> Chosen:
    """One row. A cell's first offer is what it would be without rules."""
    rules = [rule for rule in schema.rules if rule.group == group.name]
    return choose(rules, group.cells, offers, tokens)


def check_rows(
    rules: Iterable[Rule], rows: Rows, values: Mapping[str, Sequence[str | None]]
) -> list[Outcome]:
    """Whether the rows add up. `values` are those given for each field."""
    rules = [rule for rule in rules if rule.columns]
    return outcomes(rules, {**_figures(values), **_sums(rules, rows)})


def check_fields(schema: Schema, values: Mapping[str, Sequence[str | None]]) -> list[Outcome]:
    """The rules that need no rows, for the values that are given."""
    rules = [rule for rule in schema.rules if not rule.group and not rule.columns]
    found = outcomes((rule for rule in rules if not rule.checksum), _figures(values))
    for rule in (rule for rule in rules if rule.checksum):
        for value in values[rule.fields[0]]:
            found += outcomes([rule], {rule.fields[0]: value})
    return found


def _figures(values: Mapping[str, Sequence[str | None]]) -> Figures:
    return {name: None if own[1:] else own[0] for name, own in values.items() if own}


def _sums(rules: Iterable[Rule], rows: Rows) -> Figures:
    return column_sums({column for rule in rules for column in rule.columns}, rows)


def likely_values(decoded: dict[str, Decoded]) -> dict[str, list[str | None]]:
    return {
        name: [each.read.value for each in found.candidates if each.odds >= _LIKELY]
        for name, found in decoded.items()
    }


def follow_rules(
    decoded: dict[str, Decoded], schema: Schema, tokens: Tokens, rows: Rows | None = None
) -> dict[str, Decoded]:
    """The fields' candidates as the rules would have them, each with the rules' evidence."""
    rules = [rule for rule in schema.rules if not rule.group]
    if not rules:
        return decoded
    decoded, sums = dict(decoded), [rule for rule in rules if not rule.checksum]
    fixed: dict[Key, str | None] = {**_sums(sums, rows or {})}
    offers = {}
    for name in {name for rule in sums for name in rule.fields}:
        if any(each.odds >= _LIKELY for each in decoded[name].candidates[1:]):
            fixed[name] = None
        elif decoded[name].candidates:
            offers[name] = _offers(decoded[name], 0)
    chosen = choose(sums, schema.fields, offers, tokens, fixed)
    for name in offers:
        decoded[name] = _with_choice(decoded[name], 0, name, chosen)
    for field in schema.fields:
        if checksums := [rule for rule in rules if rule.checksum and field.name in rule.keys]:
            decoded[field.name] = _with_checksums(decoded[field.name], field, checksums, tokens)
    return {name: _without_copies(each) for name, each in decoded.items()}


def _with_checksums(found: Decoded, field: Field, rules: list[Rule], tokens: Tokens) -> Decoded:
    for rank in range(len(found.candidates)):
        chosen = choose(rules, [field], {field.name: _offers(found, rank)}, tokens)
        found = _with_choice(found, rank, field.name, chosen)
    return found


def _offers(found: Decoded, rank: int) -> list[Option]:
    offers = [Option(c.read, c.odds) for c in (found.candidates[rank], found.rival) if c]
    return offers if offers[0].odds >= _LIKELY else [Option(None, 0), *offers]


def _with_choice(found: Decoded, rank: int, name: str, chosen: Chosen) -> Decoded:
    if (read := chosen.options[name].read) is None:
        return found
    candidates, candidate, rival = list(found.candidates), found.candidates[rank], found.rival
    if rival and not read.span.overlaps(candidate.read.span):
        # The loser stays a rival: it may belong to a second document in the file.
        found = found._replace(rival=candidate, next_odds=candidate.odds)
        candidate = rival
    evidence = rule_evidence(each for each in chosen.outcomes if name in each.rule.keys)
    if name in chosen.changed:
        evidence = {**evidence, "chosen_by_rule": 1.0}
    candidates[rank] = replace(candidate, read=read, by_rules=evidence)
    rival = found.rival
    if rival and (rival.read.key == read.key or rival.read.span.overlaps(read.span)):
        found = found._replace(rival=None)
    return found._replace(candidates=candidates)


def _without_copies(found: Decoded) -> Decoded:
    """A misread value, once mended, may be one that the field already has."""
    firsts: dict[str, Candidate] = {}
    for each in found.candidates:
        firsts.setdefault(each.read.key, each)
    return found._replace(candidates=list(firsts.values()))
