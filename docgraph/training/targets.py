"""Labels without positions, turned into the spans that the losses need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from docgraph.fields.alignment.labels import align
from docgraph.fields.schema import Labels, Schema
from docgraph.fields.tokens import Span, Tokens
from docgraph.nn.spans import Occurrences


@dataclass(frozen=True)
class Targets:
    """`known` says, by field, that it is labelled and every one of its values was found."""

    known: tuple[bool, ...]
    # Rows of (field, value within the field, start, stop), for known fields only.
    occurrences: tuple[tuple[int, int, int, int], ...]
    missed: dict[str, list[str]]

    def part(self, start: int, stop: int) -> Self:
        inside = tuple(
            (field, value, first - start, last - start)
            for field, value, first, last in self.occurrences
            if start <= first and last <= stop
        )
        return replace(self, occurrences=inside)


def find_targets(schema: Schema, labels: Labels, tokens: Tokens) -> Targets:
    known, occurrences, missed = [], [], {}
    for column, field in enumerate(schema.fields):
        found = {value: align(field, value, tokens) for value in labels.get(field.name, ())}
        if lost := [value for value, spans in found.items() if not spans]:
            missed[field.name] = lost
        known.append(field.name in labels and not lost)
        if known[-1]:
            # Two spellings of one value find the same spans, which must count once.
            owners: dict[Span, int] = {}
            for number, spans in enumerate(found.values()):
                for span in spans:
                    owners.setdefault(span, number)
            occurrences += [(column, number, *span) for span, number in owners.items()]
    return Targets(tuple(known), tuple(occurrences), missed)


def batch_targets(targets: Sequence[Targets], device: torch.device) -> tuple[Occurrences, Tensor]:
    numbers: dict[tuple[int, int, int], int] = {}
    rows = [
        (document, field, numbers.setdefault((document, field, value), len(numbers)), start, stop)
        for document, each in enumerate(targets)
        for field, value, start, stop in each.occurrences
    ]
    columns = torch.tensor(rows, dtype=torch.long, device=device).reshape(-1, 5).T
    return Occurrences(*columns), torch.tensor([each.known for each in targets], device=device)
