"""`docgraph ablate`, with real fits."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from docgraph.training.run_folder import RunFolder
from tests.cluster.parts import (
    PAUSING,
    QUICK,
    TINY,
    facts,
    pausing,
    validated_epochs,
    wait_for,
    wandb_runs,
)

REPOSITORY = Path(__file__).parents[2]


def write_sweep(folder, **content):
    # It has its base's name, as the shipped ones do.
    path = folder / content["base"]
    path.write_text(yaml.safe_dump(content, sort_keys=False))
    return path


def table(folder):
    rows = csv.DictReader((folder / "results.csv").read_text("utf-8-sig").splitlines())
    return {row["variant"]: row for row in rows}


def finished(folder):
    """When each finished run's files were last written."""
    runs = [result.parent for result in folder.glob("*/result.json")]
    return {run: {file: file.stat().st_mtime_ns for file in run.rglob("*.json")} for run in runs}


def test_a_killed_sweep_goes_on_and_repeats_nothing(docgraph, executable, few_contracts, tmp_path):
    sweep = write_sweep(tmp_path, base="kie.yaml", seeds=[0, 1], variants={"full": {}})
    folder, mark = tmp_path / "sweep", tmp_path / "paused"
    line = ["ablate", "-c", sweep, "--data.root", few_contracts, "--run_dir", folder, *TINY]
    line += [PAUSING, "--trainer.max_epochs=2"]
    environment = os.environ | pausing(mark, seed=1) | {"PYTHONPATH": str(REPOSITORY)}
    with subprocess.Popen([executable, *line], env=environment) as process:
        try:
            wait_for(mark)
        finally:
            process.kill()
    first, second = sorted(folder.glob("full-seed*"))
    # The run that it was waiting for ends too.
    with RunFolder(second).lock("fit").acquire(timeout=120):
        before = finished(folder)
    assert list(before) == [first]

    printed = docgraph(*line).out
    assert finished(folder)[first] == before[first]
    assert (validated_epochs(first), validated_epochs(second)) == ([[0, 1]], [[0], [1]])
    assert printed == (folder / "results.md").read_text() and "**test**" in printed
    assert (folder / "results.png").stat().st_size
    row = table(folder)["full"]
    assert (row["runs"], float(row["parameters"])) == ("2", facts(first)["parameters"])
    tests = [json.loads((run / "metrics.json").read_bytes()) for run in (first, second)]
    each = [1000 * test["seconds"] / test["documents"] for test in tests]
    assert float(row["inference_ms"]) == pytest.approx(sum(each) / 2, abs=1e-3)
    assert facts(first)["validation"]["loss"] != facts(second)["validation"]["loss"]

    [results] = wandb_runs(folder)
    groups = {each.run.run_group for run in (first, second) for each in wandb_runs(run)}
    assert groups == {results.run.run_group} and results.run.run_group.startswith("kie-")
    assert results.curve("results.nrows") == [1] and "f1/party_a mean" in results.everything_sent


def test_shards_failures_and_changes(docgraph, pages, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = shutil.copytree(pages, tmp_path / "mine", ignore=shutil.ignore_patterns("test"))
    (tmp_path / "sweeps").mkdir()
    (tmp_path / "sweeps" / "narrow.yaml").write_text("model: {network: {channels: 8}}")
    variants = {
        "full": {},
        "misspelt": {"model.egdes": "complete"},
        "fails": {"trainer.accelerator": "abacus", "model.page_node": False},
        "narrow": {"config": "narrow.yaml", "model": {"network": {"dense": 16}}},
    }
    sweep = write_sweep(tmp_path / "sweeps", base="classify.yaml", variants=variants)
    line = ["ablate", "-c", sweep, "--data.root", data, "--model.image_encoder=null"]
    line += ["--data.epoch_steps=2", "--trainer.max_epochs=1", "--wandb.mode=disabled"]
    folder = tmp_path / "runs" / "ablate-classify-mine"

    docgraph(*line, "--shard=1/4")
    [(full, written)] = finished(folder).items()
    assert not (folder / "results.md").exists()
    assert "none falls to 5/5" in docgraph(*line, "--shard=5/5").err

    gathered = docgraph(*line, "--data.workers=1", status=1)
    assert "misspelt cannot run" in gathered.err and "abacus" in gathered.err
    assert "2 of 4 runs failed" in gathered.err and "**validation**" in gathered.out
    assert finished(folder)[full] == written
    rows = table(folder)
    assert [row["runs"] for row in rows.values()] == ["1", "0", "0", "1"]
    accuracy = 100 * facts(full)["validation"]["accuracy"]
    assert float(rows["full"]["accuracy mean"]) == pytest.approx(accuracy, abs=0.001)
    [narrow] = folder.glob("narrow-*/config.yaml")
    config = yaml.safe_load(narrow.read_text())
    network = config["model"]["network"]
    assert (network["channels"], network["dense"], config["trainer"]["max_epochs"]) == (8, 16, 1)

    # Other settings and other data each get a folder, and what was finished stays.
    docgraph(*line, "--shard=1/4", "--model.edges=complete")
    next(data.glob("train/memo/*")).unlink()
    docgraph(*line, "--shard=1/4")
    assert len(list(folder.glob("full-seed0-*/result.json"))) == 3
    assert finished(folder)[full] == written


@pytest.mark.parametrize(("name", "variants"), [("kie", 3), ("classify", 5)])
def test_the_shipped_sweeps_end_in_a_table_and_a_plot(
    docgraph, few_contracts, pages, tmp_path, name, variants
):
    root = few_contracts if name == "kie" else pages
    line = ["ablate", "-c", f"ablations/{name}.yaml", "--data.root", root, "--run_dir", tmp_path]
    docgraph(*line, *QUICK, "--trainer.max_epochs=1", "--wandb.mode=disabled", "--seeds", "0")
    assert [row["runs"] for row in table(tmp_path).values()] == ["1"] * variants
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")


def test_a_sweep_can_give_each_run_two_ranks(docgraph, few_contracts, tmp_path):
    """Here Lightning starts the second rank itself, as it does for a plain `fit` on one machine."""
    sweep = write_sweep(tmp_path, base="kie.yaml", variants={"full": {}})
    line = ["ablate", "-c", sweep, "-c", "trainer/ddp.yaml", "--trainer.devices=2", *TINY]
    line += ["--data.root", few_contracts, "--run_dir", tmp_path, "--wandb.mode=disabled"]
    docgraph(*line, "--trainer.max_epochs=1", "--shard=1/1")
    [result] = tmp_path.glob("full-*/result.json")
    assert json.loads(result.read_text())["figures"]["documents"] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--data.root"),
        (["--data.root=.", "--trainer.epochs=1"], "epochs"),
        (["--seed_everything", "1"], "--seeds"),
        (["--shard=4/3"], "--shard takes"),
    ],
)
def test_a_wrong_call_starts_no_run(docgraph, flags, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in docgraph("ablate", "--config", "ablations/kie.yaml", *flags, status=2).err
    assert not (tmp_path / "runs").exists()


def test_the_sweep_itself_imports_no_torch():
    code = "import sys, docgraph.cli.ablate; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
