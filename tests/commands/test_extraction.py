"""Extraction from end to end, through the real command line."""

import csv
import json
import os
import shutil
import subprocess

import pytest
import torch
from PIL import Image

import docgraph as package
from docgraph.inference.predictor import Predictor
from docgraph.nn.stored import load_torch_model
from docgraph.reading.files import Source
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.records import Extraction, Failure
from tests.drawing import write_pdf


def labels_of(folder):
    with (folder / "labels.csv").open(encoding="utf-8-sig") as lines:
        return {row["file"]: row for row in csv.DictReader(lines)}


def without_confidence(record):
    return {
        name: [{**value, "confidence": None} for value in values]
        for name, values in record["fields"].items()
    }


@pytest.fixture(scope="module")
def predicted(docgraph, extraction_run, contracts):
    return docgraph("predict", extraction_run / "model", contracts / "test").records


def test_the_model_reads_contracts_it_has_not_seen(predicted, contracts):
    labels = labels_of(contracts / "test")
    assert [record["file"] for record in predicted] == [
        str(contracts / "test" / name) for name in sorted(labels)
    ]
    right = [
        [value["value"].casefold() for value in record["fields"][field]]
        == [labels[os.path.basename(record["file"])][field].casefold()]  # noqa: PTH119
        for record in predicted
        for field in ("party_a", "party_b")
    ]
    assert sum(right) >= 0.75 * len(right)


def test_a_values_boxes_hold_its_text(predicted, contracts):
    record = predicted[0]
    [value] = record["fields"]["party_a"]
    document = Reader().read(Source(contracts / "test" / record["file"]))
    inside = [
        word.text
        for left, top, right, bottom in value["boxes"]
        for segment in document.pages[value["page"] - 1].segments
        for word in segment.words
        if left < (word.box.left + word.box.right) / 2 < right
        and top < (word.box.top + word.box.bottom) / 2 < bottom
    ]
    assert value["text"] in " ".join(inside)
    assert len(inside) == len(value["text"].split())


def test_test_and_predict_give_the_same_values(docgraph, extraction_run, predicted, tmp_path):
    run = shutil.copytree(extraction_run, tmp_path / "moved")
    docgraph("test", "--config", run / "config.yaml")
    tested = [json.loads(line) for line in (run / "predictions.jsonl").read_text().splitlines()]
    assert [record["file"] for record in tested] == [record["file"] for record in predicted]
    assert list(map(without_confidence, tested)) == list(map(without_confidence, predicted))
    confidences = [
        [
            value["confidence"]
            for record in records
            for values in record["fields"].values()
            for value in values
        ]
        for records in (tested, predicted)
    ]
    assert confidences[0] == pytest.approx(confidences[1], abs=2e-4)
    assert json.loads((run / "metrics.json").read_text())["f1"] > 0.7


def test_a_field_that_repeats_gives_each_value(predicted, contracts):
    labels = labels_of(contracts / "test")
    several = [
        ({each["value"] for each in record["fields"]["consortium_members"]}, set(json.loads(cell)))
        for record, name in zip(predicted, sorted(labels), strict=True)
        if (cell := labels[name]["consortium_members"]).startswith("[")
    ]
    assert any(len(wanted) > 1 and given == wanted for given, wanted in several)


def test_another_folder_is_tested_on_what_the_model_never_saw(
    docgraph, extraction_run, contracts, tmp_path
):
    run = shutil.copytree(extraction_run, tmp_path / "run")
    flat = shutil.copytree(contracts / "test", tmp_path / "flat")
    seen_row = (contracts / "train/labels.csv").read_text("utf-8-sig").splitlines()[1]
    shutil.copy(contracts / "train" / seen_row.partition(",")[0], flat)
    with (flat / "labels.csv").open("a", encoding="utf-8") as table:
        table.write(f"{seen_row}\n")
    shutil.copytree(contracts / "test", tmp_path / "only/test")
    for root, skipped in [(flat, True), (tmp_path / "only", False)]:
        result = docgraph("test", "--config", run / "config.yaml", "--data.root", root)
        assert ("learned from 1 of these" in result.err) == skipped
        assert json.loads(result.out)["documents"] == len(labels_of(contracts / "test"))


def test_python_gives_the_same_records_typed(extraction_run, contracts, predicted):
    with package.load(extraction_run / "model") as model:
        *records, missing = model.predict([contracts / "test", "missing.pdf"])
    assert all(isinstance(record, Extraction) for record in records)
    assert [json.loads(record.model_dump_json()) for record in records] == predicted
    assert isinstance(missing, Failure)


def test_the_network_leaves_busy_cores_to_the_readers(extraction_run, contracts, monkeypatch):
    spare, threads, usual = iter([0, 8]), [], torch.get_num_threads()
    monkeypatch.setattr(ReadingPool, "spare_cores", lambda pool: next(spare))
    torch.set_num_threads(2)
    try:
        with Predictor(load_torch_model(extraction_run / "model")) as predictor:
            network = predictor.model.network
            network.register_forward_hook(lambda *_: threads.append(torch.get_num_threads()))
            list(predictor.predict([contracts / "unseen"] * 2))
    finally:
        torch.set_num_threads(usual)
    assert threads == [1, 2]


def test_a_copied_model_needs_no_data_cache_or_hub(executable, extraction_run, predicted, tmp_path):
    shutil.copytree(extraction_run / "model", tmp_path / "copy")
    shutil.copy(predicted[0]["file"], tmp_path / "a.pdf")
    bare = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub"), "DOCGRAPH_CACHE": "cache"}
    done = subprocess.run(
        [executable, "predict", "copy", "a.pdf"],
        cwd=tmp_path,
        env=os.environ | bare,
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == predicted[0] | {"file": "a.pdf"}
    assert not done.stderr
    suffixes = {path.suffix for path in (tmp_path / "copy").rglob("*.*")}
    assert suffixes == {".json", ".onnx", ".safetensors"}


def test_bad_files_get_errors_and_odd_ones_get_records(docgraph, extraction_run, tmp_path):
    whole = write_pdf(tmp_path / "one word.pdf", ["Hello"]).read_bytes()
    write_pdf(tmp_path / "blank.pdf", [])
    write_pdf(tmp_path / "locked.pdf", ["Hello"], password="secret")
    Image.new("RGB", (60, 80), "white").save(tmp_path / "white.png")
    (tmp_path / "cut.pdf").write_bytes(whole[:300])
    (tmp_path / "empty.jpg").touch()
    result = docgraph("predict", extraction_run / "model", tmp_path, status=1)
    records = {record["file"].removeprefix(f"{tmp_path}/"): record for record in result.records}
    assert "empty" in records["empty.jpg"]["error"]
    assert "--password" in records["locked.pdf"]["error"]
    assert "cut off" in records["cut.pdf"]["error"]
    assert len(records["one word.pdf"]["fields"]) == 6
    for name in ("blank.pdf", "white.png"):
        assert list(records[name]["fields"].values()) == [[]] * 6
    opened = docgraph(
        "predict", extraction_run / "model", tmp_path / "locked.pdf", "--password=secret"
    )
    assert opened.records[0]["pages"] == 1


def test_a_value_on_the_last_page_of_a_long_document_is_found(docgraph, tmp_path):
    """The training documents are over the token budget too, so they are trained on in parts."""
    filler = [f"Clause {number}: the parties keep to what they agreed." for number in range(8)]
    rows = ["file,fee,remark"]
    for number in range(8):
        write_pdf(
            tmp_path / f"{number}.pdf", filler, filler, [f"The fee is {900 + 37 * number}.50"]
        )
        rows.append(f"{number}.pdf,{900 + 37 * number}.50,")
    write_pdf(tmp_path / "blank.pdf", [])
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    (tmp_path / "labels.csv").write_text("\n".join([*rows, "blank.pdf,,", "broken.pdf,1.00,"]))
    fitted = docgraph(
        *("fit", "--config=kie.yaml", "--data.root", tmp_path, "--run_dir", tmp_path / "run"),
        *("--data.batch_tokens=128", "--data.test_share=0", "--trainer.max_epochs=1"),
        "--model.image_encoder=null",
    )
    assert "broken.pdf" in fitted.err
    long = write_pdf(tmp_path / "long.pdf", *[filler] * 59, ["The fee is 4321.50"])
    [record] = docgraph("predict", tmp_path / "run/model", long).records
    assert [(each["value"], each["page"]) for each in record["fields"]["fee"]] == [("4321.50", 60)]
    assert record["fields"]["remark"] == []
