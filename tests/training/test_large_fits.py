"""A data set that is too large for memory, played by a small one under small limits."""

import json

import pytest

import docgraph
from docgraph.storage import shelf
from tests.cluster.parts import TINY

FLAGS = {
    "kie.yaml": ["--model.network={members: 1, width: 16}", "--data.batch_tokens=256"],
    "classify.yaml": ["--model.word2vec.width=8", "--model.network.channels=8"],
}


@pytest.fixture(params=FLAGS)
def fit(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = request.getfixturevalue("few_contracts" if request.param == "kie.yaml" else "pages")
    flags = [*TINY, *FLAGS[request.param], "--trainer.max_epochs=1", "--wandb.mode=disabled"]
    return lambda: docgraph.fit(request.param, flags=flags, data={"root": root})


def model_of(run):
    manifest = json.loads((run.model / "manifest.json").read_bytes())
    return manifest, (run.model / "network.safetensors").read_bytes(), run.facts["validation"]


def test_documents_on_disk_give_the_same_model_and_are_gone_afterwards(fit, monkeypatch):
    in_memory, files = model_of(fit()), []
    make_file = shelf.tempfile.TemporaryFile
    monkeypatch.setattr(shelf, "FEW_BYTES", -1)
    monkeypatch.setattr(
        shelf.tempfile, "TemporaryFile", lambda: files.append(make_file()) or files[-1]
    )
    assert model_of(fit()) == in_memory
    assert files and all(file.closed for file in files)


def test_samples_and_chunks_change_no_weight_by_much(fit, monkeypatch):
    whole = fit().facts["validation"]
    monkeypatch.setattr(shelf, "FEW_DOCUMENTS", 3)
    assert fit().facts["validation"]["loss"] == pytest.approx(whole["loss"], rel=0.01)
