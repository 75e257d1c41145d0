"""An extractor's figures on some documents: for values and for rows."""

from typing import Any

from torch import Tensor, nn

from docgraph.datasets.examples import Example
from docgraph.fields.schema import Schema
from docgraph.inference.judgement import Answers
from docgraph.training.extraction_item import ExtractionItem
from docgraph.training.judging import label_keys
from docgraph.training.metrics import RowScores, ValueScores
from docgraph.training.row_targets import row_keys

_OF_NEW_LAYOUTS = "f1", "micro_f1", "row_f1"


class ExtractionScores(nn.Module):
    def __init__(self, schema: Schema, **options: Any) -> None:
        super().__init__()
        self.schema = schema
        self.values = ValueScores([field.name for field in schema.fields], **options)
        self.rows = RowScores(schema.groups, **options)

    def count(self, item: ExtractionItem, answers: Answers) -> None:
        given = {name: set(answer.keys) for name, answer in answers.fields.items()}
        self.values.update(given, label_keys(self.schema, item.example.values, item.tokens))
        for name, rows in item.row_keys(self.schema).items():
            self.rows.update(name, [each.row.key for each in answers.groups[name].values], rows)

    def miss(self, example: Example) -> None:
        self.values.update({}, label_keys(self.schema, example.values))
        for group in (each for each in self.schema.groups if each.name in example.rows):
            self.rows.update(group.name, [], row_keys(group, example.rows[group.name], None))

    def conclude(self) -> dict[str, Tensor]:
        """And begin anew."""
        # Marks the metrics as updated on a rank that was dealt no document.
        self.values.update({}, {})
        self.rows.update("", [], [])
        figures = self.values.compute() | self.rows.compute()
        self.values.reset()
        self.rows.reset()
        if not self.schema.fields and "row_f1" in figures:
            figures["f1"] = figures["row_f1"]
        return figures

    def conclude_new_layouts(self, documents: int) -> dict[str, float]:
        """If what was counted is so many documents of layouts that training did not see."""
        figures = self.conclude()
        names = (name for name in _OF_NEW_LAYOUTS if documents and name in figures)
        return {"new_layout_documents": documents} | {
            f"new_layout_{name}": float(figures[name]) for name in names
        }
