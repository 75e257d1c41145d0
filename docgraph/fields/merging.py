"""The schema of a fit that goes on from a model: all of the model's, and what the labels add."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from docgraph.errors import DataError
from docgraph.fields.rules.rule import Rule
from docgraph.fields.schema import Field, FieldSetting, Group, Schema

_OF_LABELS = "repeats", "label_date_order", "label_decimal_mark", "labels_as_printed"
_OF_PAGES = "date_order", "decimal_mark", "habit_from", "misleading_hints"


@dataclass(frozen=True)
class Merging:
    """What a few documents suggest does not overrule what many showed. A setting does."""

    old: Schema
    given: Mapping[str, FieldSetting]
    # The fields, and the cells as `group.cell`, of which the labels show enough to learn anew.
    relearned: Collection[str] = ()

    def settings(self) -> dict[str, FieldSetting]:
        """For each of the model's fields and cells, what its labels are to be read with."""
        return {name: self._setting(name, each) for name, each in self.old.named_fields.items()}

    def merged(self, new: Schema) -> Schema:
        """`new` was inferred with those settings."""
        groups = {group.name: group for group in self.old.groups}
        for group in new.groups:
            before = groups.get(group.name, Group(name=group.name, cells=()))
            cells = self._fields(before.cells, group.cells, f"{group.name}.")
            groups[group.name] = before.model_copy(update={"cells": cells})
        merged = Schema(
            fields=self._fields(self.old.fields, new.fields), groups=(*groups.values(),)
        )
        if both := sorted(groups.keys() & {field.name for field in merged.fields}):
            raise DataError(
                f"{both[0]} is a field in one of the labels and the model, and rows in the other. "
                "Rename it in the labels, or leave it out."
            )
        kept = (rule for rule in self.old.rules if self._stays(rule, merged))
        rules = {str(rule): rule for rule in (*new.rules, *kept)}
        return merged.model_copy(update={"rules": tuple(rules.values())})

    def _setting(self, name: str, field: Field) -> FieldSetting:
        given = self.given.get(name) or FieldSetting()
        if name in self.relearned or given.type not in (None, field.type):
            return given
        kept = FieldSetting(field.type, field.repeats or None)
        if field.habit_from != "none":
            day_first = {"DMY": True, "MDY": False}.get(field.date_order)
            kept = replace(kept, day_first=day_first, decimal_mark=field.decimal_mark)
        return replace(kept, **{key: each for key, each in vars(given).items() if each is not None})

    def _fields(
        self, old: Sequence[Field], new: Sequence[Field], owner: str = ""
    ) -> tuple[Field, ...]:
        fields = {each.name: each for each in old}
        for each in new:
            before, name = fields.get(each.name), owner + each.name
            if before is None or before.type != each.type or name in self.relearned:
                fields[each.name] = each
                continue
            given = self.given.get(name) or FieldSetting()
            settled = given.day_first is not None or given.decimal_mark
            taken = _OF_LABELS + (_OF_PAGES if settled or before.habit_from == "none" else ())
            fields[each.name] = before.model_copy(update=each.model_dump(include=set(taken)))
        return tuple(fields.values())

    def _stays(self, rule: Rule, merged: Schema) -> bool:
        owner = f"{rule.group}." if rule.group else ""
        names = [owner + key if isinstance(key, str) else ".".join(key) for key in rule.keys]
        before, now = self.old.named_fields, merged.named_fields
        same = all(before[name].type == now[name].type for name in names)
        return same and not all(name in self.relearned for name in names)
