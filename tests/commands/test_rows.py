"""Rows from the label table to the record, through a real fit."""

import csv
import json
import random

import pytest

import docgraph as package
from docgraph.inference import spans
from docgraph.inference.predictor import Predictor
from docgraph.nn.stored import load_torch_model
from tests.bills import write_bill, write_bills
from tests.drawing import write_pdf
from tests.inference.test_back_ends import assert_alike

SMALL = ["--model.network={members: 1, width: 48, graph_width: 16}", "--data.workers=1"]


@pytest.fixture(scope="module")
def fitted(docgraph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    data = ["--data.root", write_bills(folder / "bills", 96), "--data.val_share=0.3"]
    brief = "--trainer.max_epochs=2", "--data.epoch_steps=120", "--data.batch_size=2"
    quick = "--data.held_out=0", "--data.relaid_tables=1", "--model.schedule.averaging=0.9"
    said = docgraph(
        "fit", "-c", "kie.yaml", *data, *SMALL, *brief, *quick, "--run_dir", folder / "run"
    )
    return folder / "run", said.err


def rows_of(record):
    return [
        {name: cell and cell["value"] for name, cell in row["cells"].items()}
        for row in record["rows"]["lines"]
    ]


def test_fit_tells_the_rows_it_found_and_their_sums(fitted):
    _, said = fitted
    assert "lines.description" in said and "row_f1" in said
    assert "lines.quantity * lines.price = lines.amount" in said
    assert "sum(lines.amount) = total" in said


def test_a_table_over_three_pages_comes_back_whole_and_in_order(fitted, docgraph, tmp_path):
    labels = write_bill(tmp_path / "long.pdf", 30, random.Random(1))
    [record] = docgraph("predict", fitted[0] / "model", tmp_path / "long.pdf").records
    assert rows_of(record) == labels["lines"]
    rows = record["rows"]["lines"]
    assert [row["cells"]["amount"]["page"] for row in rows] == [1] * 12 + [2] * 12 + [3] * 6
    assert {len(row["cells"]["description"]["boxes"]) for row in rows} == {1, 2}
    assert not all(row["review"] for row in rows)


def test_rows_that_do_not_add_up_stay_as_printed_and_ask_for_review(fitted, docgraph, tmp_path):
    labels = write_bill(tmp_path / "wrong.pdf", 4, random.Random(2), total_off_by=7)
    [record] = docgraph("predict", fitted[0] / "model", tmp_path / "wrong.pdf").records
    assert rows_of(record) == labels["lines"]
    [reason] = [each for each in record["reasons"] if each["code"] == "inconsistent"]
    assert reason["field"] == "lines" and "out by 7" in reason["message"]
    assert record["review"] and record["fields"]["total"][0]["review"]


def test_documents_without_rows_have_none(fitted, docgraph, tmp_path):
    write_bill(tmp_path / "empty.pdf", 0, random.Random(0))
    write_pdf(tmp_path / "blank.pdf", [])
    records = docgraph("predict", fitted[0] / "model", tmp_path).records
    assert [record["rows"] for record in records] == [{"lines": []}] * 2
    assert all("lines" in record["absent"] for record in records)


def test_rows_go_to_a_table_of_their_own(fitted, docgraph, tmp_path):
    labels = write_bill(tmp_path / "a.pdf", 3, random.Random(3))
    docgraph("predict", fitted[0] / "model", tmp_path / "a.pdf", "--out", tmp_path / "out.csv")
    with (tmp_path / "out.lines.csv").open(encoding="utf-8-sig", newline="") as file:
        amounts = [row["amount"] for row in csv.DictReader(file)]
    assert amounts == [row["amount"] for row in labels["lines"]]


def test_a_test_measures_rows(fitted, docgraph):
    docgraph("test", "-c", fitted[0] / "config.yaml")
    metrics = json.loads((fitted[0] / "metrics.json").read_text())
    assert min(metrics[name] for name in ("row_f1", "cell_f1/lines.amount")) > 0.9
    assert metrics["tables_right"] > 0.7 and metrics["no_review_rows_precision"] > 0.95


@pytest.mark.parametrize("window", [spans.WINDOW, 70])
def test_both_back_ends_give_the_same_rows(fitted, window, monkeypatch, tmp_path):
    monkeypatch.setattr(spans, "WINDOW", window)
    monkeypatch.setattr(spans, "MARGIN", 60)
    labels, folder = write_bill(tmp_path / "a.pdf", 14, random.Random(4)), fitted[0] / "model"
    with package.load(folder) as exported, Predictor(load_torch_model(folder)) as in_torch:
        assert exported.model.back_end == "onnx"
        ours, theirs = (
            next(each.predict(tmp_path)).model_dump(mode="json") for each in (exported, in_torch)
        )
    assert_alike(ours, theirs)
    assert [row["amount"] for row in rows_of(ours)] == [row["amount"] for row in labels["lines"]]


def test_rows_need_no_fields_and_long_tables_train_in_parts(docgraph, tmp_path):
    root, run = write_bills(tmp_path / "bills", 8, without=["total"]), tmp_path / "run"
    brief = "--trainer.max_epochs=1", "--data.epoch_steps=2", "--data.batch_tokens=64"
    docgraph("fit", "-c", "kie.yaml", "--data.root", root, *SMALL, *brief, "--run_dir", run)
    [record] = docgraph("predict", run / "model", root / "0.pdf").records
    assert record["fields"] == {} and list(record["rows"]) == ["lines"] and record["review"]
    with package.load(run / "model") as predictor:
        assert predictor.model.back_end == "onnx"
