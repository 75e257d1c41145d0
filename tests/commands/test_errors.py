"""A wrong call ends with status 2 and a message that names the cause."""

import json
import shutil
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("option", "named"),
    [
        ("--data.root=nowhere", "nowhere"),
        ("--data.root=null", "--data.root"),
        ("--config=nothing.yaml", "kie_contract.yaml"),
        ("--model.colour=red", "colour"),
        ("--model.network.width=wide", "width"),
        ("--model.network.width=7", "even"),
        ("--model.network.spelling=false", "text_encoder"),
        ("--model.precision=98", "0.98"),
        ("--data.val_share=2", "val_share"),
        ("--data.reader.ocr=Nonesuch", "Nonesuch"),
        ("--data.fields={totl: {type: amount}}", "totl"),
        ("--trainer.accelerator=abacus", "abacus"),
        ("--trainer.precision=64-true", "32-true"),
        ("--trainer.limit_val_batches=0", "validation"),
        ("--trainer.val_check_interval=1", "validation"),
        ("--model.image_encoder={class_path: TimmCrops, init_args: {stage: 9}}", "no stage 9"),
        ("--task=poetry", "classification"),
    ],
)
def test_a_bad_setting_stops_fit(docgraph, few_contracts, tmp_path, option, named):
    options = ["--data.root", few_contracts, "--run_dir", tmp_path, option]
    result = docgraph("fit", "--config=kie.yaml", *options, status=2)
    assert named in result.err
    assert not result.out
    assert not (tmp_path / "checkpoints").exists()


def test_a_row_with_no_file_stops_fit(docgraph, few_contracts, tmp_path):
    root = shutil.copytree(few_contracts, tmp_path / "data")
    lost = next((root / "train").glob("*.pdf"))
    lost.unlink()
    options = ["--data.root", root, "--run_dir", tmp_path / "run"]
    assert lost.name in docgraph("fit", "--config=kie.yaml", *options, status=2).err


def test_test_never_scores_untrained_weights(docgraph, few_contracts):
    result = docgraph("test", "--config=kie.yaml", "--data.root", few_contracts, status=2)
    assert "RUN/config.yaml" in result.err


def test_a_run_folder_is_not_its_model(docgraph, extraction_run):
    assert str(extraction_run / "model") in docgraph("predict", extraction_run, ".", status=2).err


@pytest.fixture
def edited_model(extraction_run, tmp_path):
    def edit(change):
        folder = shutil.copytree(extraction_run / "model", tmp_path / "model")
        manifest = json.loads((folder / "manifest.json").read_text())
        change(manifest)
        (folder / "manifest.json").write_text(json.dumps(manifest))
        return folder

    return edit


def test_a_model_of_a_later_format_asks_for_an_upgrade(docgraph, edited_model):
    folder = edited_model(lambda manifest: manifest.update(format_version=99))
    assert "Upgrade" in docgraph("predict", folder, ".", status=2).err


def test_cut_off_weights_are_reported(docgraph, edited_model):
    folder = edited_model(lambda manifest: None)
    (folder / "network.safetensors").write_bytes(b"\0" * 10)
    assert "damaged" in docgraph("predict", folder, ".", status=2).err


def test_a_model_runs_outside_code_only_when_trusted(
    docgraph, edited_model, contracts, tmp_path, monkeypatch
):
    (tmp_path / "own_engine.py").write_text(
        "from docgraph.reading.ocr.rapid import RapidOcr\nclass Engine(RapidOcr): ...\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    folder = edited_model(lambda each: each["reader"]["ocr"].update(class_path="own_engine.Engine"))
    assert "--trust_code" in docgraph("predict", folder, contracts / "unseen", status=2).err
    assert "own_engine" not in sys.modules
    [record] = docgraph("predict", folder, contracts / "unseen", "--trust_code").records
    assert record["fields"]["party_a"]


def test_a_documents_name_cannot_drive_the_terminal(docgraph, extraction_run):
    name = "\x1b[2J\x9b\u202e.pdf"
    result = docgraph("predict", extraction_run / "model", name, status=1)
    assert result.records[0]["file"] == name
    assert (result.out + result.err).isascii()
    assert "\x1b" not in result.out + result.err


@pytest.mark.parametrize("arguments", [["--help"], ["predict", "--help"]])
def test_help_imports_no_torch(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "docgraph", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "usage: docgraph" in done.stdout
    assert "docgraph.cli.main" in done.stderr
    assert "torch" not in done.stderr
