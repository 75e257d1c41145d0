"""What a Judge keeps of the labelled documents themselves: their values and their layouts."""

from collections import Counter
from collections.abc import Sequence

from docgraph.fields.schema import Schema
from docgraph.inference.evidence import value_hash
from docgraph.inference.judgement import Judge
from docgraph.inference.layouts import Layouts
from docgraph.inference.spellings import Spellings
from docgraph.training.extraction_item import ExtractionItem

_USUAL = 0.9


def untried_judge(schema: Schema, items: Sequence[ExtractionItem]) -> Judge:
    """It knows what these documents have, and has seen no prediction."""
    texts = (
        (field.name, label)
        for item in items
        for field in schema.fields
        if field.type == "text"
        for label in item.example.values.get(field.name, ())
    )
    return Judge(
        known_values=_known_values(schema, items),
        spellings=Spellings.of(texts),
        layouts=Layouts.of([item.layout_marks for item in items]),
        usual=_usual(schema, items),
    )


def with_memory_of(other: Judge, judge: Judge) -> Judge:
    """It knows the values and layouts of both."""
    update = {
        "known_values": other.known_values | judge.known_values,
        "spellings": Spellings(sealed=other.spellings.sealed | judge.spellings.sealed),
        "layouts": Layouts.of(other.layouts.marks + judge.layouts.marks),
    }
    return judge.model_copy(update=update)


def _usual(schema: Schema, items: Sequence[ExtractionItem]) -> frozenset[str]:
    def is_usual(name: str) -> bool:
        has = [bool(each.example.values[name]) for each in items if name in each.example.values]
        return sum(has) > _USUAL * len(has)

    return frozenset(filter(is_usual, (field.name for field in schema.fields)))


def _known_values(schema: Schema, items: Sequence[ExtractionItem]) -> frozenset[int]:
    holders = Counter(
        value_hash(field.name, key)
        for item in items
        for field in schema.fields
        if field.type == "text"
        for key in set(map(field.label_key, item.example.values.get(field.name, ())))
    )
    holders.update(
        each for item in items for _, rows in item.labelled_groups(schema) for each in rows.headings
    )
    return frozenset(value for value, count in holders.items() if count > 1)
