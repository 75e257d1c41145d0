"""Two real ranks on the CPU."""

import json
import os
import signal

import pytest

from docgraph.configs import find_config
from docgraph.samples.contracts import write_contracts
from docgraph.samples.pages import write_pages
from docgraph.sweeps.plan import read_sweep
from tests.bills import write_bills
from tests.cluster.parts import (
    PAUSING,
    QUICK,
    TINY,
    pausing,
    start_ranks,
    validated_epochs,
    wait_for,
    wandb_runs,
)


@pytest.fixture(scope="module")
def odd_contracts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "odd"
    write_contracts(folder, count=22, scans=0)
    return folder


def results(run):
    metrics = json.loads((run / "metrics.json").read_text())
    del metrics["seconds"]
    tables = {name: metrics.pop(name, None) for name in ("classes", "confusion")}
    return metrics, tables, (run / "predictions.jsonl").read_text()


@pytest.mark.parametrize(
    ("config", "data", "nodes", "documents", "flags"),
    [
        # Too few tokens for some pairs of documents, so that batches differ in length.
        ("kie.yaml", "odd_contracts", 1, 3, ["--data.batch_tokens=900", "--data.epoch_steps=20"]),
        ("classify.yaml", "pages", 2, 5, []),
    ],
)
def test_two_ranks_train_and_test_as_one_would(
    config, data, nodes, documents, flags, docgraph, request, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCGRAPH_CACHE", str(tmp_path / "cache"))
    root, writes = request.getfixturevalue(data), tmp_path / "writes"
    fit = ["fit", "-c", config, "--data.root", root, *TINY, *flags, "--trainer.max_epochs=2"]
    ranks = start_ranks([*fit, "--data.batch_size=2"], nodes=nodes, RECORD_CACHE_WRITES=str(writes))
    assert [rank.result() for rank in ranks] == [[0], [0]]

    # The ranks agreed on a folder's name, and logged as one.
    [run] = (tmp_path / "runs").iterdir()
    assert len(wandb_runs(run)) == 1
    assert validated_epochs(run) == [[0, 1]]
    # Each document was read by one rank only.
    keys = writes.read_text().split()
    assert keys and len(keys) == len(set(keys))

    test = ["test", "-c", run / "config.yaml", "--trainer.accelerator=cpu", "--data.batch_size=1"]
    assert [rank.result() for rank in start_ranks(test, nodes=nodes)] == [[0], [0]]
    metrics, tables, predictions = results(run)
    docgraph(*test)
    assert results(run) == (pytest.approx(metrics), tables, predictions)
    assert metrics["documents"] == documents and metrics["recall" if flags else "accuracy"] > 0
    files = [json.loads(line)["file"] for line in predictions.splitlines()]
    assert files == sorted(set(files)) and len(files) == documents


@pytest.mark.parametrize("name", ["kie", "rows", "classify"])
def test_every_shipped_ablation_trains_on_two_ranks(name, few_contracts, tmp_path):
    root = few_contracts
    if name == "rows":
        write_bills(root := tmp_path / "bills", 8)
    if name == "classify":
        write_pages(root := tmp_path / "pages", per_class=3, scans=0)
    sweep = read_sweep(find_config(f"ablations/{name}.yaml"))
    # DDP notices a weight without a gradient on the second step. One rank has nothing to validate.
    common = ["--data.root", root, *QUICK, "--trainer.max_epochs=1", "--trainer.logger=false"]
    lines = [
        ["fit", *sweep.base, *variant.arguments, *common, "--run_dir", tmp_path / variant.name]
        for variant in sweep.variants
    ]
    assert [rank.result() for rank in start_ranks(*lines)] == [[0] * len(lines)] * 2
    assert all((tmp_path / variant.name / "model").is_dir() for variant in sweep.variants)


def test_ranks_stop_on_sigterm_and_one_rank_can_go_on(docgraph, few_contracts, tmp_path):
    run, mark = tmp_path / "run", tmp_path / "paused"
    fit = ["fit", "-c", "kie.yaml", "--data.root", few_contracts, "--run_dir", run, *TINY, PAUSING]
    fit.append("--trainer.max_epochs=3")
    ranks = start_ranks(fit, **pausing(mark))
    wait_for(mark)
    # The second rank is waiting for the first, inside an exchange.
    for rank in reversed(ranks):
        os.kill(rank.pid, signal.SIGTERM)
    assert [rank.result() for rank in ranks] == [[143], [143]]
    docgraph(*fit)
    assert validated_epochs(run) == [[0], [1, 2]]


def test_a_strategy_that_spawns_is_refused(docgraph, few_contracts, tmp_path):
    fit = ["fit", "-c", "kie.yaml", "--data.root", few_contracts, "--run_dir", tmp_path, *TINY]
    refusal = docgraph(*fit, "--trainer.devices=2", "--trainer.strategy=ddp_spawn", status=2)
    assert "--trainer.strategy=ddp" in refusal.err
