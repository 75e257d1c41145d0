"""Classification from end to end, through the real command line."""

import json
import random
import shutil
from pathlib import Path

import pytest

import docgraph as package
from docgraph.datasets.data_set import ClassificationSet
from docgraph.features.terms import hashed
from docgraph.features.tfidf import TfidfSettings
from docgraph.inference.model_folder import load_model
from docgraph.records import Classification
from docgraph.training.words_alone import words_suffice
from tests.drawing import write_pdf


def test_test_predict_and_python_agree_and_are_right(docgraph, classification_run, pages, tmp_path):
    run = shutil.copytree(classification_run, tmp_path / "run")
    predicted = docgraph("predict", run / "model", pages / "test").records
    for record in predicted:
        assert record["label"] == Path(record["file"]).parent.name
        assert record["confidence"] == record["scores"][record["label"]]
        assert record["confidence"] == max(record["scores"].values())
        assert sum(record["scores"].values()) == pytest.approx(1, abs=1e-3)
    docgraph("test", "--config", run / "config.yaml")
    tested = [json.loads(line) for line in (run / "predictions.jsonl").read_text().splitlines()]
    for one, other in zip(tested, predicted, strict=True):
        assert one["file"] == other["file"]
        assert one["scores"] == pytest.approx(other["scores"], abs=2e-4)
    metrics = json.loads((run / "metrics.json").read_text())
    assert (metrics["accuracy"], metrics["macro_f1"], metrics["auroc"]) == (1, 1, 1)
    assert sum(map(sum, metrics["confusion"])) == len(predicted)
    with package.load(run / "model") as model:
        [record] = model.predict(predicted[0]["file"])
    assert isinstance(record, Classification)
    assert record.scores == predicted[0]["scores"]


def test_documents_of_no_known_class_are_unfamiliar(docgraph, classification_run, few_contracts):
    files = sorted(few_contracts.rglob("*.pdf"))[:3]
    for record in docgraph("predict", classification_run / "model", *files).records:
        assert "unfamiliar" in [reason["code"] for reason in record["reasons"]]
        assert record["confidence"] < 0.9


def write_two_kinds(root, count, telling=True):
    chance = random.Random(0)
    for label, words in {"bill": "total due tax", "note": "dear friend regards"}.items():
        (root / "train" / label).mkdir(parents=True)
        for number in range(count):
            others = ["".join(chance.choices("abcdefgh", k=3)) for _ in range(12)]
            write_pdf(root / "train" / label / f"{number}.pdf", [words * telling, *others])
    return root


def test_where_words_sort_text_layers_the_model_has_no_image_encoder(docgraph, tmp_path):
    root, run = write_two_kinds(tmp_path / "data", 65), tmp_path / "run"
    options = ["--data.root", root, "--run_dir", run, "--trainer.max_epochs=1"]
    assert "will draw no page" in docgraph("fit", "--config=classify.yaml", *options).err
    assert not list((run / "model").glob("image_encoder*"))
    [record] = docgraph("predict", run / "model", root / "train/note/0.pdf", "--split").records
    assert record["label"] == "note"


@pytest.mark.parametrize(("count", "telling"), [(65, False), (20, True)])
def test_words_that_tell_little_or_few_documents_keep_the_images(tmp_path, count, telling):
    data = ClassificationSet(root=str(write_two_kinds(tmp_path, count, telling)), workers=1)
    assert not words_suffice(data, TfidfSettings())


@pytest.fixture(scope="module")
def unequal(docgraph, tmp_path_factory):
    """A run on plain text with two classes, one over twenty times the size of the other."""
    root = tmp_path_factory.mktemp("unequal")
    texts = {"bill": "Invoice total due\n\nPay the amount", "note": "Dear friend\n\nWarm regards"}
    marks = {"train": "trainword", "val": "valword", "test": "secretword"}
    for split, mark in marks.items():
        for label, count in {"bill": 80 if split == "train" else 3, "note": 3}.items():
            (root / split / label).mkdir(parents=True)
            for number in range(count):
                text = f"{texts[label]} {mark} {mark} {'x' * number}"
                (root / split / label / f"{number}.txt").write_text(text)
    (root / "train/bill/empty.txt").touch()
    (root / "train/bill/broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    run = tmp_path_factory.mktemp("runs") / "run"
    options = ["--data.root", root, "--run_dir", run, "--trainer.max_epochs=3"]
    return root, run, docgraph("fit", "--config=classify_tobacco.yaml", *options)


def test_a_small_class_is_learned_and_an_unreadable_file_listed(docgraph, unequal):
    root, run, fitted = unequal
    assert "Could not be read (1)" in fitted.err
    assert "broken.pdf" in fitted.err
    records = docgraph("predict", run / "model", root / "test").records
    assert [record["label"] for record in records] == ["bill"] * 3 + ["note"] * 3


def test_training_documents_calibrate_too_but_only_when_held_out(docgraph, unequal, tmp_path):
    def calibration(run):
        return json.loads((run / "model/manifest.json").read_text())["promise"]

    # Its six validation documents alone could promise nothing.
    assert calibration(unequal[1])["threshold"]
    chance = random.Random(0)
    for number in range(120):
        (folder := tmp_path / "noise/train" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        words = ["".join(chance.choices("abcdefgh", k=3)) for _ in range(40)]
        (folder / f"{number}.txt").write_text(" ".join(words))
    options = ["--data.root", tmp_path / "noise", "--run_dir", tmp_path / "run"]
    docgraph("fit", "--config=classify_tobacco.yaml", *options, "--trainer.max_epochs=1")
    assert calibration(tmp_path / "run")["threshold"] is None


def test_only_training_text_reaches_the_vocabularies(unequal):
    vocabularies = load_model(unequal[1] / "model").vocabularies
    for word, known in {"trainword": True, "valword": False, "secretword": False}.items():
        assert vocabularies.word_vectors.mean(word).any() == known
        assert (hashed(f"words {word}") in vocabularies.tfidf.features) == known


def test_a_class_that_the_model_never_saw_is_named(docgraph, unequal, pages):
    result = docgraph(
        "test", "--config", unequal[1] / "config.yaml", "--data.root", pages, status=2
    )
    assert str(pages / "test" / "form") in result.err
