"""ONNX Runtime and torch give the same records, and the default models need only the first."""

import json
import subprocess
import sys

import pytest

import docgraph as package
from docgraph.inference import spans
from docgraph.inference.predictor import Predictor
from docgraph.nn.stored import load_torch_model
from tests.drawing import write_pdf


def assert_alike(ours, theirs):
    if isinstance(ours, dict):
        # A message quotes a confidence, whose last digit may differ.
        assert ours.keys() == theirs.keys()
        for key in ours.keys() - {"message"}:
            assert_alike(ours[key], theirs[key])
    elif isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    else:
        assert ours == (pytest.approx(theirs, abs=2e-3) if isinstance(ours, float) else theirs)


@pytest.fixture(params=["extraction", "classification"])
def model_and_files(request, tmp_path):
    data = request.getfixturevalue("contracts" if request.param == "extraction" else "pages")
    write_pdf(tmp_path / "blank.pdf", [])
    write_pdf(tmp_path / "one word.pdf", ["Hello"])
    (tmp_path / "text.txt").write_text("Dear Sir,\n\nThank you for your letter.")
    return request.getfixturevalue(f"{request.param}_run") / "model", [data / "test", tmp_path]


@pytest.mark.parametrize("window", [spans.WINDOW, 50])
def test_both_back_ends_give_the_same_records(model_and_files, window, monkeypatch):
    monkeypatch.setattr(spans, "WINDOW", window)
    monkeypatch.setattr(spans, "MARGIN", 20)
    folder, files = model_and_files
    with package.load(folder) as exported, Predictor(load_torch_model(folder)) as in_torch:
        assert (exported.model.back_end, in_torch.model.back_end) == ("onnx", "cpu")
        ours, theirs = (
            [json.loads(record.model_dump_json()) for record in each.predict(files)]
            for each in (exported, in_torch)
        )
    assert len(ours) > 5 and not any("error" in record for record in ours)
    assert_alike(ours, theirs)


def test_a_default_model_predicts_without_torch(model_and_files):
    folder, [files, _] = model_and_files
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "dgl", "lightning", "scipy", "transformers"]))
import docgraph
with docgraph.load({str(folder)!r}) as model:
    print({{type(record).__name__ for record in model.predict({str(files)!r})}})
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.strip() in ("{'Extraction'}", "{'Classification'}"), result.stderr


def test_a_fork_can_let_go_of_a_network_that_has_threads(classification_run):
    script = f"""
import os, signal, sys
from docgraph.onnx_runtime import Session
session = Session({str(classification_run / "model/network.onnx")!r}, threads=2)
if os.fork():
    sys.exit(os.wait()[1] > 0)
signal.alarm(20)
del session
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
