"""Shards, the trainer overlays, and the command lines that the sbatch scripts put together."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from docgraph.configs import Call
from docgraph.reading.workers.process import Worker
from docgraph.training.settings import Settings
from tests.cluster.parts import TINY, start

CLUSTER = Path(__file__).parents[2] / "cluster"


def test_shards_of_prepare_and_predict_are_disjoint_and_whole(
    docgraph, few_contracts, tmp_path, monkeypatch
):
    monkeypatch.setenv("DOCGRAPH_CACHE", str(tmp_path / "cache"))
    data = ["-c", "kie.yaml", "--data.root", few_contracts, *TINY]
    writes = [tmp_path / f"writes-{part}" for part in (1, 2)]
    jobs = [
        start(["prepare", *data, f"--shard={part}/2"], RECORD_CACHE_WRITES=str(record))
        for part, record in enumerate(writes, 1)
    ]
    assert [job.result() for job in jobs] == [[0], [0]]
    first, second = (set(record.read_text().split()) for record in writes)
    assert first and second and not first & second

    # Nothing is left to read. This fit also tries mixed precision, as far as a CPU can.
    monkeypatch.setattr(Worker, "run", lambda *_, **__: pytest.fail("A file was read again."))
    run, flags = tmp_path / "run", ["--trainer.max_epochs=1", "--trainer.logger=false"]
    docgraph("fit", "-c", "trainer/gpu.yaml", *data, "--run_dir", run, *flags)
    assert yaml.safe_load((run / "config.yaml").read_text())["trainer"]["precision"] == "bf16-mixed"
    predict = ["predict", run / "model", *(few_contracts / name for name in ("train", "test"))]
    whole = docgraph(*predict).records
    parts = [docgraph(*predict, f"--shard={part}/2").records for part in (1, 2)]
    assert len(whole) == 5 and parts == [whole[0::2], whole[1::2]]


@pytest.mark.parametrize("shard", ["0/4", "5/4", "3", "a/b"])
def test_a_wrong_shard_is_refused(docgraph, shard):
    assert "--shard takes" in docgraph("predict", "model", "a.pdf", "--shard", shard, status=2).err


@pytest.fixture
def script(tmp_path):
    """Run a script with Slurm's variables. `srun` and `docgraph` print their arguments."""
    for name in ("srun", "docgraph"):
        (tmp_path / name).write_text('#!/bin/sh\nprintf "%s\\n" "$@"\nexit "${STATUS:-0}"\n')
        (tmp_path / name).chmod(0o755)
    array = {"ID": 3, "MIN": 1, "MAX": 4, "COUNT": 4}
    job = {"CPUS_PER_TASK": 1, "JOB_NUM_NODES": 2, "NTASKS_PER_NODE": 4, "JOB_ID": 7}
    job |= {f"ARRAY_TASK_{name}": value for name, value in array.items()}
    slurm = {f"SLURM_{name}": str(value) for name, value in job.items()}

    def run(name, *arguments, **changes):
        environment = slurm | {"PATH": f"{tmp_path}:{os.environ['PATH']}"} | changes
        line = ["bash", CLUSTER / name, *arguments]
        done = subprocess.run(line, env=environment, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()

    return run


def test_the_fit_script_asks_for_a_rank_a_task(script):
    arguments = ["-c", "kie.yaml", "--data.root", "my data"]
    assert script("fit.sbatch", *arguments) == (2, [])
    assert script("fit.sbatch", "--run_dir", "run", STATUS="143")[0] == 143
    status, line = script("fit.sbatch", *arguments, "--run_dir=run")
    assert status == 0
    settings = Settings(Call("fit", line[line.index("fit") + 1 :]))
    trainer = settings.setting("trainer")
    assert (trainer.num_nodes, int(trainer.devices), trainer.accelerator) == (2, 4, "gpu")
    assert settings.datamodule.root == Path("my data")


def test_the_array_script_names_its_shard(script):
    assert script("array.sbatch", "prepare", "a b") == (0, ["prepare", "a b", "--shard=3/4"])
    assert script("array.sbatch", "prepare", SLURM_ARRAY_TASK_MIN="0") == (2, [])


@pytest.mark.parametrize(
    ("status", "finishes", "names"),
    [
        (0, True, ["part-3-of-4.jsonl"]),
        (1, True, ["part-3-of-4.with-errors.jsonl"]),
        (1, False, []),
        (143, False, []),
    ],
)
def test_the_predict_script_names_a_part_by_how_it_ended(script, tmp_path, status, finishes, names):
    if finishes:
        program = tmp_path / "docgraph"
        program.write_text(program.read_text().replace("exit", 'touch "${5#--out=}"\nexit'))
    line = ["predict", "model", "a b", "--shard=3/4", "--out=out/.part-3-of-4.jsonl"]
    assert script("predict.sbatch", "out", "model", "a b", STATUS=str(status)) == (status, line)
    assert [part.name for part in (tmp_path / "out").iterdir()] == names
