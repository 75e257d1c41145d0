"""Fits that start from the base, or go on from a model."""

import json
import shutil

import pytest

from docgraph.datasets.classification import load_classification
from docgraph.datasets.examples import Example
from docgraph.datasets.splitting import SplitSettings
from docgraph.fields.infer import infer_schema
from docgraph.fields.merging import Merging
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.schema import Field, FieldSetting, Schema
from docgraph.fields.tokens import Tokens
from docgraph.reading.files import Source
from docgraph.training.learned import Learned
from tests.bills import write_invoice
from tests.drawing import page_of_lines, reading_of, write_pdf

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
    given = {"day": FieldSetting("date"), "net": FieldSetting(decimal_mark=",")}
    merging = Merging(old, given)
    settings = merging.settings()
    assert settings["day"].day_first is False and settings["tax"].type == "amount"
    labels = [{"code": ("A7",), "day": ("3/4/2024",), "net": ("5,00",), "tax": ()}]
    tokens = [Tokens(reading_of(page_of_lines("A7", "03/04/2024", "5,00")).document)]
    del settings["total"]
    merged = merging.merged(infer_schema(labels, tokens, settings))
    assert list(fields := merged.named_fields) == ["net", "tax", "total", "day", "code"]
    assert fields["day"].read_label("3/4/2024") == fields["day"].read("03/04/2024") == "2024-03-04"
    assert fields["day"].habit_from == "all" and fields["net"].decimal_mark == ","
    assert merged.rules == old.rules
    retyped = Merging(old, {"tax": FieldSetting("text")}).merged(
        Schema(fields=(Field(name="tax"),))
    )
    assert retyped.fields[1].type == "text" and not retyped.rules


def test_a_model_goes_on_under_its_own_names_with_nothing_new(docgraph, first, tmp_path):
    model, folder = shutil.copytree(first[1], tmp_path / "model"), tmp_path / "notes"
    manifest = json.loads((model / "manifest.json").read_text())
    for promise in ("values", "documents"):
        manifest["judge"][promise]["threshold"] = 0.5
    (model / "manifest.json").write_text(json.dumps(manifest))
    folder.mkdir()
    notes = [note(folder, number) for number in range(3)]
    write_table(folder, [{"file": each["file"], "PRICE": each["price"]} for each in notes])
    options = "--data.root", folder, "--run_dir", tmp_path / "run", "--trainer.max_epochs=1"
    said = docgraph("fit", *QUICK, *options, "-c", "fast.yaml", "--init_from", model).err
    assert "0.500, records need no review." in said and "PRICE" not in said
    # Of the two further documents, the earlier model has learned one.
    write_table(folder, [note(folder, number) for number in (4, 8)])
    metrics = json.loads(docgraph("test", "-c", tmp_path / "run" / "config.yaml").out)
    assert metrics["documents"] == metrics["f1/price"] == 1


def test_a_class_of_a_question_mark_is_no_label(tmp_path):
    labels = ["memo", "memo", "memo", "?"]
    write_table(
        tmp_path, [{"file": note(tmp_path, n)["file"], "label": labels[n]} for n in range(4)]
    )
    assert load_classification(tmp_path, SplitSettings()).unlabelled == [tmp_path / "3.pdf"]


def test_a_column_of_question_marks_still_names_a_models_field(docgraph, first, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    write_table(folder, [note(folder, n) | {"price": "?", "dock": str(n + 11)} for n in (5, 6)])
    options = "--data.root", folder, "--run_dir", tmp_path / "run", "--trainer.max_epochs=1"
    docgraph("fit", *QUICK, *options, "--data.epoch_steps=1", "--init_from", first[1])
    manifest = json.loads((tmp_path / "run" / "model" / "manifest.json").read_text())
    assert [each["name"] for each in manifest["fields"]] == ["price", "dock"]


def test_a_label_that_is_changed_back_is_new_again(tmp_path):
    source = Source(write_pdf(tmp_path / "a.pdf", ["Total 9.00"]))
    one, other = (Example(source, {"total": (each,)}) for each in ("9.00", "6.00"))
    learned = Learned(Learned(Learned(None).and_also([one])).and_also([other]))
    assert learned.knows(other) and learned.has_seen(one) and not learned.knows(one)
