"""Choosing, among what was read, the values for which the strict rules hold."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from docgraph.fields.in_context import InContext, other_readings
from docgraph.fields.rules.codes import whole_code
from docgraph.fields.rules.rule import Figures, Key, Outcome, Rule, outcomes
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Tokens

# The most log odds that a rule may overturn. Past that, it is the page that is wrong.
MOST_COST = 3.0
# What OCR's second reading costs, and each later one besides.
_READING_COST, _RANK_COST = 1.0, 0.25
# Where two ways to mend a rule cost about the same, neither is taken.
_MARGIN = 1.0
_MOST_OPTIONS = 8


class Option(NamedTuple):
    """A reading of a field or a cell, with its log odds. None leaves it empty."""

    read: InContext | None
    odds: float


class Chosen(NamedTuple):
    options: dict[str, Option]
    # Those that are not the first on offer.
    changed: set[str]
    outcomes: list[Outcome]


def choose(
    rules: Sequence[Rule],
    fields: Sequence[Field],
    offers: Mapping[str, Sequence[Option]],
    tokens: Tokens,
    fixed: Figures | None = None,
) -> Chosen:
    """Take each field's first offer, unless another, or OCR's, makes a strict rule hold.

    A field with no offer is empty. `fixed` has figures that are not in question.
    """
    first = {name: options[0] for name, options in offers.items() if options}
    for rule in rules:
        for field in fields if rule.checksum else ():
            if field.name in first and field.name in rule.keys:
                offers = {**offers, field.name: _whole(rule, field, offers[field.name], tokens)}
    picks, fixed = {name: offers[name][0] for name in first}, fixed or {}
    found = outcomes(rules, _figures(picks, fixed))
    for rule in rules:
        if not rule.strict or any(each.held and each.rule is rule for each in found):
            continue
        choices = {
            field.name: _options(rule, field, offers[field.name], tokens)
            for field in fields
            if field.name in first and field.name in rule.keys
        }
        # No rule is mended at the expense of another.
        kept = [each.rule for each in found if each.held and each.rule.strict]
        # Nor on the word of a value that is more likely to be none than the change is wrong.
        budget = min([MOST_COST, *(picks[name].odds for name in choices if picks[name].odds > 0)])
        ways = [
            (cost, way)
            for cost, way in _ways(list(choices.items()), picks, budget)
            if _mends(rule, kept, picks, way, fixed)
        ]
        ways.sort(key=lambda pair: pair[0])
        if ways and _stands_out(ways, picks):
            picks = ways[0][1]
            found = outcomes(rules, _figures(picks, fixed))
    return Chosen(picks, {name for name in picks if picks[name] != first[name]}, found)


def _whole(rule: Rule, field: Field, offered: Sequence[Option], tokens: Tokens) -> list[Option]:
    """The offers as whole codes. That only a part was tagged excuses weak odds."""
    assert rule.checksum
    whole = [
        Option(read and whole_code(rule.checksum, field, tokens, read), odds)
        for read, odds in offered
    ]
    if whole[0].read is None and whole[1:2] != [*offered[1:2]] and whole[1].odds >= -MOST_COST:
        return whole[1:]
    return whole


def _figures(picks: Mapping[str, Option], fixed: Figures) -> Figures:
    figures: dict[Key, str | None] = {
        name: read.value for name, (read, _) in picks.items() if read is not None
    }
    return {**figures, **fixed}


def _options(rule: Rule, field: Field, offered: Sequence[Option], tokens: Tokens) -> list[Option]:
    """One for each value, the likeliest first. Nothing is emptied to make a rule hold."""
    hopeful = [(read, odds) for read, odds in offered if read and odds >= -MOST_COST]
    readings = hopeful + [
        (other, odds - _READING_COST - _RANK_COST * rank)
        for read, odds in hopeful
        for rank, other in enumerate(other_readings(field, tokens, read))
    ]
    if checksum := rule.checksum:
        first = offered[0].read
        # That a code is valid does not make it this field's.
        readings = [
            (read, odds)
            for read, odds in readings
            if first
            and (first.span.overlaps(read.span) or checksum.gives_way(first.text, read.text))
        ]
    options: dict[str, Option] = {}
    for read, odds in sorted(readings, key=lambda pair: -pair[1]):
        if read.value is not None:
            options.setdefault(read.key, Option(read, odds))
    return list(options.values())[:_MOST_OPTIONS]


def _ways(
    choices: list[tuple[str, list[Option]]], picks: dict[str, Option], budget: float
) -> Iterator[tuple[float, dict[str, Option]]]:
    """Every way to change the picks within the budget, with its cost."""
    if not choices:
        yield 0, picks
        return
    (name, options), *rest = choices
    yield from _ways(rest, picks, budget)
    now = picks[name]
    for option in options:
        is_new = not (now.read and option.read and now.read.key == option.read.key)
        if is_new and (cost := max(now.odds - option.odds, 0)) <= budget:
            for more, way in _ways(rest, picks | {name: option}, budget - cost):
                yield cost + more, way


def _mends(
    rule: Rule,
    kept: list[Rule],
    before: dict[str, Option],
    after: dict[str, Option],
    fixed: Figures,
) -> bool:
    figures = _figures(after, fixed)
    if not all((outcome := each.check(figures)) and outcome.held for each in (rule, *kept)):
        return False
    spans = {
        name: read.span for name in rule.fields if name in after and (read := after[name].read)
    }
    moved = [name for name in spans if not (old := before[name].read) or old.span != spans[name]]
    if rule.checksum or not moved:
        return True
    # Beside a zero, any copy of a figure would make a sum hold; and so would one read twice.
    zero = any(not Decimal(figure) for key in rule.keys if (figure := figures.get(key)))
    return not zero and not any(
        span.overlaps(spans[name])
        for name in moved
        for other, span in spans.items()
        if other != name
    )


def _stands_out(ways: list[tuple[float, dict[str, Option]]], picks: dict[str, Option]) -> bool:
    """Whether every way that is nearly as cheap as the first makes the same changes, and more."""
    (least, best), *others = ways
    changes = {name: option for name, option in best.items() if option != picks[name]}
    return all(changes.items() <= way.items() for cost, way in others if cost < least + _MARGIN)
