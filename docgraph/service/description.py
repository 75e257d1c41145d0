"""What the OpenAPI schema says beyond the records' types: units, the model's names, an example."""

from collections.abc import Mapping, Sequence
from typing import Any

from docgraph.document import Box
from docgraph.fields.schema import Field, Schema
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.model import Model
from docgraph.inference.part_records import in_range, joined
from docgraph.inference.pipeline import Pipeline
from docgraph.records import Classification, Extraction, Record, Row, Value

# Of each type: the form of a `value`, and an example as printed and as read.
FORMS = {
    "text": ("The text, on one line", "Some words", "Some words"),
    "date": ("A date in ISO 8601", "4 March 2024", "2024-03-04"),
    "amount": ("A decimal number with a point and no grouping", "1,209.00", "1209.00"),
    "duration": ("A number and its unit", "two (2) years", "2 years"),
}
# By key, in whichever object has it.
_MEANINGS = {
    "file": "The upload's name. A file in it is named like mail.eml/invoice.pdf.",
    "pages": "How many pages the document has.",
    "page_range": "The document's first and last page in its file.",
    "cut_confidence": "Of the least sure choice to cut, or not to, at its ends or inside it.",
    "fields": "Each field's values. An empty list says that none was found.",
    "rows": "Each group's rows, in page order.",
    "cells": "A cell that is empty is null.",
    "absent": "For each field with no value, the chance from 0 to 1 that it really has none.",
    "text": "As printed.",
    "value": "In the form of its type, or null if the text is not of that type.",
    "currency": "As printed.",
    "currency_code": "In ISO 4217, where the page settles it.",
    "confidence": "The chance of being right, from 0 to 1.",
    "review": "Whether a person should check it.",
    "page": "Counted from 1, which is the file's first.",
    "boxes": "In fractions of the upright page's width and height, from its top left corner.",
    "continued": "The rest of a value that runs over a page break.",
    "field": "A field, or a group of rows.",
    "row": "Within that group, counted from 1.",
    "scores": "The chance of each class, from 0 to 1, the highest first.",
}


def describe(api: dict[str, Any], model: Model | Pipeline) -> None:
    """Add to the schema that FastAPI made."""
    schemas = api["components"]["schemas"]
    for schema in schemas.values():
        schema.get("properties", {}).pop("part", None)  # The server writes none.
        for key, part in schema.get("properties", {}).items():
            if key in _MEANINGS:
                part.setdefault("description", _MEANINGS[key])
    example: Any
    if isinstance(model, Pipeline):
        classes = model.classifier.classes
        for name in ("Classification", "ClassifiedExtraction"):
            schemas[name]["properties"]["label"]["enum"] = classes
        example = [_part_example(classes, model.schemas).model_dump(mode="json")]
    elif isinstance(model, Classifier):
        schemas["Classification"]["properties"]["label"]["enum"] = model.classes
        example = _sorted_example(model.classes, model.classes[0]).model_dump(mode="json")
    else:
        assert isinstance(model, Extractor)
        _name_fields(schemas, model.schema)
        example = _extracted_example(model.schema).model_dump(mode="json")
    answer = api["paths"]["/predict"]["post"]["responses"]["200"]["content"]["application/json"]
    answer["example"] = example


def _name_fields(schemas: dict[str, Any], schema: Schema) -> None:
    def typed(mapping: dict[str, Any], fields: Sequence[Field]) -> dict[str, Any]:
        each = mapping["additionalProperties"]
        named = {field.name: each | {"description": FORMS[field.type][0]} for field in fields}
        return {"properties": named}

    record, cells = schemas["Extraction"]["properties"], schemas["Row"]["properties"]["cells"]
    record["fields"] |= typed(record["fields"], schema.fields)
    rows = record["rows"]["additionalProperties"]
    record["rows"]["properties"] = {
        group.name: {
            "type": "array",
            "items": {
                "allOf": [rows["items"], {"properties": {"cells": typed(cells, group.cells)}}]
            },
        }
        for group in schema.groups
    }


def _extracted_example(schema: Schema) -> Extraction:
    def value(field: Field) -> Value:
        _, text, read = FORMS[field.type]
        boxes = [Box(0.61, 0.72, 0.83, 0.74)]
        return Value(text=text, value=read, confidence=0.99, review=False, page=1, boxes=boxes)

    def row(cells: Sequence[Field]) -> Row:
        return Row(cells={cell.name: value(cell) for cell in cells}, confidence=0.97, review=False)

    fields = {field.name: [value(field)] for field in schema.fields}
    rows = {group.name: [row(group.cells)] for group in schema.groups}
    return Extraction(file="a.pdf", pages=1, fields=fields, rows=rows, review=False)


def _sorted_example(classes: Sequence[str], label: str) -> Classification:
    others = [name for name in classes if name != label]
    scores = {label: 0.99} | {name: 0.01 * (name == others[0]) for name in others}
    return Classification(
        file="a.pdf", pages=1, label=label, confidence=0.99, review=False, scores=scores
    )


def _part_example(classes: Sequence[str], schemas: Mapping[str, Schema]) -> Record:
    label = next(iter(schemas or classes))
    record = in_range(_sorted_example(classes, label), 1, 1, 0.99)
    return joined(record, _extracted_example(schemas[label])) if schemas else record
