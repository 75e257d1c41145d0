"""`review: false` is a promise about the whole document."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest

from docgraph.fields.tokens import Tokens
from docgraph.inference.captions import learn_captions, phrases, phrases_before
from docgraph.inference.model import Reading
from docgraph.inference.model_folder import load_model
from docgraph.inference.predictor import Predictor
from docgraph.reading.files import Source
from docgraph.reading.ocr.base import WHOLLY_OTHER_SCRIPT
from docgraph.samples.contracts import write_contracts
from tests.drawing import page_of_lines, reading_of, write_pdf


@pytest.fixture(scope="module")
def run(docgraph, contracts, tmp_path_factory):
    """Too few documents validate to promise anything, so it takes cross-validation."""
    folder = tmp_path_factory.mktemp("runs") / "reviewing"
    network = "{members: 1, width: 48, graph_width: 32, graph_layers: 1}"
    docgraph(
        *("fit", "--config=kie.yaml", "--data.root", contracts, "--run_dir", folder),
        *(f"--model.network={network}", "--model.schedule.learning_rate=0.01"),
        *("--trainer.max_epochs=5", "--data.relaid_forms=0"),
        *("--model.precision=0.95", "--model.document_precision=0.8"),
    )
    return folder


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "fresh"
    write_contracts(folder, count=80, seed=1, scans=0)
    return folder / "train"


@pytest.fixture(scope="module")
def passed(docgraph, run, fresh):
    records = docgraph("predict", run / "model", fresh).records
    assert all(record["review"] == bool(record["reasons"]) for record in records)
    return [record for record in records if not record["review"]]


def codes(record):
    return {reason["code"] for reason in record["reasons"]}


def test_new_records_that_pass_keep_the_promised_precision(passed, fresh):
    with (fresh / "labels.csv").open(encoding="utf-8-sig") as table:
        labels = {row.pop("file"): row for row in csv.DictReader(table)}

    def is_right(record):
        row, fields = labels[Path(record["file"]).name], record["fields"]
        parties = all(fields[name][0]["value"] == row[name] for name in ("party_a", "party_b"))
        return parties and set(record["absent"]) == {name for name in row if not row[name]}

    assert len(passed) >= 5
    assert sum(map(is_right, passed)) >= 0.8 * len(passed)
    for record in passed:
        assert min(record["absent"].values(), default=1) >= 0.9
        assert not any(value["review"] for each in record["fields"].values() for value in each)


def test_the_fit_says_how_many_held_out_records_pass(run):
    figures = json.loads((run / "run.json").read_text())["validation"]
    assert figures["no_review_documents_share"] > 0
    assert figures["no_review_documents_precision"] >= 0.8


def test_two_documents_in_one_file_are_rivals(docgraph, run, contracts, tmp_path):
    both = pypdfium2.PdfDocument.new()
    for path in sorted(contracts.glob("test/*.pdf"))[:2]:
        both.import_pages(pypdfium2.PdfDocument(path))
    both.save(tmp_path / "both.pdf")
    [record] = docgraph("predict", run / "model", tmp_path / "both.pdf").records
    rivals = [reason["field"] for reason in record["reasons"] if reason["code"] == "rival"]
    assert rivals
    assert all(value["review"] for name in rivals for value in record["fields"][name])


def test_a_document_of_another_kind_is_unfamiliar(docgraph, run, classification_run, tmp_path):
    lines = ["You are invited!", "Come along on Saturday for cake, games and music."]
    path = write_pdf(tmp_path / "party.pdf", lines)
    for folder in (run, classification_run):
        [record] = docgraph("predict", folder / "model", path).records
        assert "unfamiliar" in codes(record)


def test_a_field_that_no_document_lacks_is_missing_however_sure_the_network(
    docgraph, run, tmp_path
):
    [record] = docgraph("predict", run / "model", write_pdf(tmp_path / "a.pdf", [])).records
    assert record["absent"]["party_a"] < 0.5
    assert {"code": "missing", "field": "party_a", "message": "No party_a was found."} in record[
        "reasons"
    ]


def test_an_empty_field_beside_its_caption_is_missing(run):
    model = load_model(run / "model")
    model.judge = model.judge.model_copy(
        update={"captions": {"contract_name": [*phrases(["Deed"])]}}
    )
    plain, announced = (
        model.predict(reading_of(page_of_lines(text))).absent["contract_name"]
        for text in ("and", "deed")
    )
    assert announced < 0.5 < plain


def test_a_caption_is_what_only_documents_with_a_value_have():
    tokens = Tokens(reading_of(page_of_lines("Pay the fee: 9.00")).document)
    before = phrases_before(tokens, tokens.words.index("9"))
    captions = learn_captions([before] * 5, [phrases(["Pay", "the", "driver"])])
    assert set(captions) == phrases(["the", "fee"]) - phrases(["the"])


def test_a_page_that_read_badly_sends_its_record_to_review(run, passed):
    model, source = load_model(run / "model"), Source(run / passed[0]["file"])
    document = model.reader.read(source)
    pages = tuple(replace(page, doubt="It is blurred.") for page in document.pages)
    record = model.predict(Reading(source, replace(document, pages=pages)))
    assert record.review
    assert (record.reasons[0].code, record.reasons[0].page) == ("illegible", 1)


def test_a_class_that_often_reads_badly_is_not_doubted_for_it(classification_run, pages):
    model, source = load_model(classification_run / "model"), Source(next(pages.glob("test/*/*")))
    with Predictor(model) as predictor:
        [outcome] = predictor.examine([source])
    document, clean = outcome.document, outcome.record
    blurred = tuple(replace(page, doubt="It is blurred.") for page in document.pages)
    reading = Reading(source, replace(document, pages=blurred))
    assert model.predict(reading).reasons[0].code == "illegible"
    model.often_illegible = [clean.label]
    assert model.predict(reading).reasons == clean.reasons
    foreign = tuple(replace(page, doubt=WHOLLY_OTHER_SCRIPT) for page in document.pages)
    reading = Reading(source, replace(document, pages=foreign))
    assert model.predict(reading).reasons[0].code == "illegible"


@pytest.mark.parametrize("name", ["network.onnx", "network.safetensors"])
def test_half_zeroed_weights_are_refused(docgraph, run, contracts, tmp_path, name):
    path = shutil.copytree(run / "model", tmp_path / "model") / name
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    assert name in docgraph("predict", path.parent, contracts / "test", status=2).err


def test_a_model_folder_holds_no_word_of_its_documents(docgraph, classification_run, pages):
    texts = [each["pages"][0]["text"] for each in docgraph("read", pages / "train").records]
    words = [word.lower() for text in texts for word in set(text.split()) if word.isalpha()]
    common = {word for word in words if words.count(word) > 1 and len(word) > 7}
    stored = b"".join(
        path.read_bytes().lower()
        for path in (classification_run / "model").iterdir()
        if path.is_file() and "image_encoder" not in path.name
    )
    assert len(common) > 10
    assert [word for word in common if word.encode() in stored] == []
