"""Fits that start from the base, or go on from a model."""

import json
import shutil

import pytest

from docgraph.fields.merging import merged_schema
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.schema import Field, Schema
from tests.bills import write_invoice
from tests.drawing import write_pdf

QUICK = "-c", "kie.yaml", "--data.workers=1", "--data.test_share=0", "--wandb.mode=disabled"


def write_table(folder, rows):
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))


def values_of(record):
    return {name: [each["value"] for each in found] for name, found in record["fields"].items()}


def note(folder, number):
    lines = ["Delivery note", f"Driver: Sam Reed{'e' * number}", f"Dock: {number + 11}"]
    write_pdf(
        folder / f"{number}.pdf", [*lines, f"Total: {number + 1}9.50", f"Gate: {number + 70}"]
    )
    return {"file": f"{number}.pdf", "price": f"{number + 1}9.50"}


@pytest.fixture(scope="module")
def first(docgraph, tmp_path_factory):
    """Four steps from the base, whose fields are named otherwise."""
    folder = tmp_path_factory.mktemp("notes")
    write_table(folder, [note(folder, number) for number in range(5)])
    run = tmp_path_factory.mktemp("runs") / "first"
    brief = "--trainer.max_epochs=1", "--data.epoch_steps=4", "--data.held_out=0", "-c", "fast.yaml"
    docgraph("fit", *QUICK, *brief, "--data.root", folder, "--run_dir", run)
    return folder, run / "model"


def test_a_few_steps_from_the_base_find_a_field_of_another_name(docgraph, first, tmp_path):
    note(tmp_path, 8)
    [record] = docgraph("predict", first[1], tmp_path).records
    assert values_of(record) == {"price": ["99.50"]}


def test_a_new_field_needs_no_labels_in_old_documents(docgraph, first, tmp_path):
    folder = shutil.copytree(first[0], tmp_path / "notes")
    rows = [note(folder, number) | {"dock": "?"} for number in range(5)]
    rows += [
        note(folder, number) | {"dock": str(number + 11), "price": "?"} for number in (5, 6, 7)
    ]
    write_table(folder, rows)
    options = "--data.root", folder, "--run_dir", tmp_path / "run", "--trainer.max_epochs=2"
    said = docgraph("fit", *QUICK, *options, "--init_from", first[1]).err
    assert "carried over" in said
    records = docgraph("predict", tmp_path / "run" / "model", folder).records
    # One of them validated, and was learned all the same.
    assert [values_of(each) for each in records] == [
        {"price": [f"{number + 1}9.50"], "dock": [str(number + 11)]} for number in range(8)
    ]
    assert all(each["fields"]["dock"][0]["review"] for each in records)


def test_going_on_from_the_built_in_model_keeps_what_the_table_lacks(docgraph, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for number in range(3):
        write_invoice(folder / f"{number}.pdf", [(60, f"Cost centre: K-{number}41")])
    rows = [{"file": f"{n}.pdf", "total_amount": "202.80", "centre": f"K-{n}41"} for n in range(3)]
    write_table(folder, rows)
    options = "--data.root", folder, "--run_dir", tmp_path / "run", "--trainer.max_epochs=1"
    docgraph("fit", *QUICK, *options, "--init_from", "builtin:invoices", "--data.relaid_forms=0")
    [record] = docgraph("predict", tmp_path / "run" / "model", folder / "0.pdf").records
    values = values_of(record)
    assert values["centre"] == ["K-041"] and values["iban"] == ["GB82WEST12345698765432"]
    assert values["invoice_number"] == ["INV-20417"] and len(record["rows"]["lines"]) == 2


def test_a_start_that_cannot_serve_is_refused(docgraph, first, tmp_path):
    options = *QUICK, "--data.root", first[0], "--run_dir", tmp_path, "--init_from"
    narrow = docgraph("fit", *options, first[1], "--model.network.width=32", status=2)
    assert "model.network.width" in narrow.err
    assert "no model folder" in docgraph("fit", *options, first[0], status=2).err


def test_a_few_documents_do_not_overrule_a_models_notation_or_rules():
    amounts = tuple(Field(name=name, type="amount") for name in ("net", "tax", "total"))
    day = Field(name="day", type="date", date_order="MDY", habit_from="all")
    old = Schema(fields=(*amounts, day))
    old = old.model_copy(update={"rules": (parse_rule("net + tax = total", old),)})
    unsure = Field(name="day", type="date", label_date_order="YMD", habit_from="none")
    new = Schema(fields=(Field(name="code"), unsure))
    merged = merged_schema(old, new, lambda name: False)
    assert [each.name for each in merged.fields] == ["net", "tax", "total", "day", "code"]
    assert (merged.fields[3].date_order, merged.fields[3].label_date_order) == ("MDY", "YMD")
    assert merged.rules == old.rules
    retyped = merged_schema(old, Schema(fields=(Field(name="tax"),)), lambda name: name == "tax")
    assert retyped.fields[1].type == "text" and not retyped.rules
