"""What is being labelled, as the table and the model have it at one moment."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from docgraph.datasets.matching import fold
from docgraph.fields.schema import Field, Group, Schema
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.model import Model
from docgraph.labelling.folder import fits_a_table, is_text
from docgraph.labelling.lesson import Lesson
from docgraph.labelling.names import class_column, holds_classes
from docgraph.labelling.tables.contents import NO_LABEL, Contents, Labelled


@dataclass(frozen=True, eq=False)
class Task:
    contents: Contents
    model: Model | None
    documents: list[str]
    # "extraction" or "classification", where the call says which.
    kind: str | None

    @cached_property
    def class_column(self) -> str | None:
        """None unless documents are sorted."""
        sorts = self.kind == "classification" if self.kind else holds_classes(self.contents)
        return class_column(self.contents) if sorts else None

    @cached_property
    def schema(self) -> Schema:
        """The table's names. Their types are the model's, and text until there is one."""
        if self.class_column:
            return Schema(fields=())
        known = self.model.schema if isinstance(self.model, Extractor) else Schema(fields=())
        cells = {group.name: group.cells for group in known.groups}
        return Schema(
            fields=_typed(self.contents.fields, known.fields),
            groups=tuple(
                Group(name=name, cells=_typed(own, cells.get(name, ())))
                for name, own in self.contents.groups.items()
            ),
        )

    @cached_property
    def parts(self) -> dict[str, tuple[Field, ...]]:
        """What a document is labelled with, each with its columns."""
        if self.class_column:
            return {self.class_column: (Field(name=self.class_column),)}
        fields: dict[str, tuple[Field, ...]] = {each.name: (each,) for each in self.schema.fields}
        return fields | {group.name: group.cells for group in self.schema.groups}

    def fault_of(self, document: str) -> str | None:
        if not fits_a_table(document):
            return "Its name is not UTF-8, so no table can hold it. Rename it, and start again."
        if self.parts and not self.class_column and is_text(document):
            return "Text files can be sorted, but values are learned only from PDFs and images."
        return None

    def labels(self, document: str) -> Labelled:
        own = self.contents.labels.get(document, {})
        labels = {name: own.get(name, NO_LABEL) for name in self.parts}
        if self.class_column and not labels[self.class_column].rows:
            return {self.class_column: NO_LABEL}
        return labels

    @cached_property
    def checked(self) -> frozenset[str]:
        listed = (name for name in self.documents if self.parts and name in self.contents.labels)
        return frozenset(n for n in listed if all(each.whole for each in self.labels(n).values()))

    @cached_property
    def class_of(self) -> dict[str, str]:
        if not (column := self.class_column):
            return {}
        return {n: self.labels(n)[column].rows[0][0] for n in self.documents if n in self.checked}

    def classes(self, named: list[str]) -> list[str]:
        if not self.class_column:
            return []
        known = self.model.classes if isinstance(self.model, Classifier) else []
        spelled: dict[str, str] = {}
        for name in (*known, *named, *self.class_of.values()):
            spelled.setdefault(fold(name), name)
        return sorted(spelled.values(), key=fold)

    @cached_property
    def lesson(self) -> Lesson:
        if self.class_column:
            return Lesson.of_classes(self.class_of)
        return Lesson.of_values(self.contents, [n for n in self.documents if not is_text(n)])

    def about(self) -> dict[str, Any]:
        columns = {"name": True, "type": True, "repeats": True}
        groups = {"__all__": {"name": True, "cells": {"__all__": columns}}}
        names = self.schema.model_dump(include={"fields": {"__all__": columns}, "groups": groups})  # type: ignore[arg-type]
        return names | {"class_column": self.class_column}


def _typed(names: tuple[str, ...], known: tuple[Field, ...]) -> tuple[Field, ...]:
    by_name = {field.name: field for field in known}
    return tuple(by_name.get(name) or Field(name=name) for name in names)
