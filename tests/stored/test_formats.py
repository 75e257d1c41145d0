"""What users stored with a released docgraph still opens, and gives the records that it gave.

Each folder here was written by the release that brought in its format. Never write one again.
"""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def format_1(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "stored"))


def stored_records(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def assert_holds(new, old):
    """A record may have gained keys since, but all that it said then it still says."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, abs=2e-3) if isinstance(old, float) else old)


@pytest.mark.parametrize(
    ("model", "documents", "records"),
    [
        ("extractor", "contracts", "extractor.jsonl"),
        ("run/model", "pages/test", "classifier.jsonl"),
    ],
)
def test_a_format_1_model_gives_its_records(docgraph, format_1, model, documents, records):
    assert_holds(docgraph("predict", model, documents).records, stored_records(records))


def test_a_format_1_run_is_tested_again_with_the_same_result(docgraph, format_1):
    before = json.loads(Path("run/metrics.json").read_bytes())
    after = json.loads(docgraph("test", "--config", "run/config.yaml").out)
    for figure in ("accuracy", "macro_f1", "ece", "documents", "confusion"):
        assert_holds(after[figure], before[figure])


def test_a_format_1_run_counts_as_done(docgraph, format_1):
    result = docgraph("fit", "--config", "run/config.yaml", "--run_dir", "run")
    assert "already done" in result.err


def test_a_format_1_run_goes_on_from_its_checkpoint(docgraph, format_1):
    shutil.move("run/model", "stored-model")
    shutil.copytree("stored-model/image_encoder", "tiny-dino")
    result = docgraph("fit", "--config", "run/config.yaml", "--run_dir", "run")
    assert "Going on from" in result.err
    labels = [record["label"] for record in docgraph("predict", "run/model", "pages/test").records]
    assert labels == [record["label"] for record in stored_records("classifier.jsonl")]
