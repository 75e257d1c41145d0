"""The schema of a fit that goes on from a model: all of the model's, and what the labels add."""

from collections.abc import Callable, Sequence

from docgraph.fields.schema import Field, Group, Schema

_OF_LABELS = "name", "label_date_order", "label_decimal_mark", "labels_as_printed"
_OF_PAGES = "date_order", "decimal_mark", "habit_from", "misleading_hints"


def merged_schema(old: Schema, new: Schema, new_wins: Callable[[str], bool]) -> Schema:
    """What a few documents suggest does not overrule what many showed, unless `new_wins`.

    That is asked of a field's name, of a cell's as `group.cell`, and of "" for the rules.
    """
    groups = {group.name: group for group in old.groups}
    for group in new.groups:
        before = groups.get(group.name, Group(name=group.name, cells=()))
        cells = _merged(before.cells, group.cells, new_wins, f"{group.name}.")
        groups[group.name] = before.model_copy(update={"cells": cells})
    merged = Schema(fields=_merged(old.fields, new.fields, new_wins), groups=(*groups.values(),))
    unchanged = _types(old).items() & _types(merged).items()
    relearned = _types(new).keys() if new_wins("") else set()
    rules = {str(rule): rule for rule in new.rules}
    for rule in old.rules:
        keys = {(rule.group, key) if isinstance(key, str) else key for key in rule.keys}
        if keys <= dict(unchanged).keys() and not keys <= relearned:
            rules[str(rule)] = rule
    return merged.model_copy(update={"rules": tuple(rules.values())})


def _types(schema: Schema) -> dict[tuple[str | None, str], str]:
    cells = [(group.name, cell) for group in schema.groups for cell in group.cells]
    return {
        (owner, each.name): each.type
        for owner, each in [*((None, f) for f in schema.fields), *cells]
    }


def _merged(
    old: Sequence[Field], new: Sequence[Field], new_wins: Callable[[str], bool], owner: str = ""
) -> tuple[Field, ...]:
    fields = {each.name: each for each in old}
    for each in new:
        before = fields.get(each.name)
        if before is None or new_wins(owner + each.name):
            fields[each.name] = each
            continue
        taken = _OF_LABELS + (_OF_PAGES if before.habit_from == "none" else ())
        update = {name: getattr(each, name) for name in taken if each.type == before.type}
        fields[each.name] = before.model_copy(
            update=update | {"repeats": before.repeats or each.repeats}
        )
    return tuple(fields.values())
