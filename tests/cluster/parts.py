"""What the cluster and sweep tests share. Processes import it by name."""

import csv
import json
import os
import socket
import struct
import time
from pathlib import Path

from lightning import Callback

from docgraph.cli.main import run
from docgraph.storage.cache import Cache
from docgraph.sweeps.processes import Process

QUICK = ["--data.epoch_steps=2", "--data.workers=1", "--trainer.accelerator=cpu"]
TINY = [*QUICK, "--model.image_encoder=null"]
PAUSING = "--trainer.callbacks+=tests.cluster.parts.Pause"


class Pause(Callback):
    """Holds a fit in its second epoch until it is stopped, if the environment asks for that."""

    def on_train_batch_start(self, trainer, module, batch, index):
        wanted = os.environ.get("PAUSE_SEED") == os.environ["PL_GLOBAL_SEED"]
        if wanted and trainer.current_epoch == 1 and trainer.is_global_zero:
            Path(os.environ["PAUSE_MARK"]).touch()
            while not trainer.received_sigterm:
                time.sleep(0.05)


class Spoil(Callback):
    """Wipes the weights from the second epoch on, so that the first is the best."""

    def on_train_batch_end(self, trainer, module, *batch):
        if trainer.current_epoch:
            for weights in module.parameters():
                weights.data.zero_()


def pausing(mark, seed=0):
    return {"PAUSE_MARK": str(mark), "PAUSE_SEED": str(seed)}


def wait_for(path):
    for _ in range(6000):
        if path.exists():
            return
        time.sleep(0.05)
    raise AssertionError(f"{path} never appeared.")


def _command(environment, lines):
    os.environ.update(environment)
    if record := environment.get("RECORD_CACHE_WRITES"):
        put = Cache.put

        def recorded(cache, key, data):
            with Path(record).open("a") as file:
                file.write(f"{key}\n")
            put(cache, key, data)

        Cache.put = recorded
    return [_status([str(each) for each in line]) for line in lines]


def _status(line):
    try:
        return run(line)
    except SystemExit as stop:
        return stop.code


def start(*lines, **environment):
    """Run command lines in one real process. Its result is their exit statuses."""
    return Process(_command, environment, lines)


def start_ranks(*lines, nodes=1, **environment):
    """Two ranks on this machine, with the variables that srun gives its tasks."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    each = 2 // nodes
    lines = [[*line, f"--trainer.devices={each}", f"--trainer.num_nodes={nodes}"] for line in lines]
    job = {"JOB_ID": 7, "STEP_ID": 0, "NTASKS": 2, "NNODES": nodes, "NTASKS_PER_NODE": each}
    ranks = []
    for rank in range(2):
        task = job | {"PROCID": rank, "LOCALID": rank % each, "NODEID": rank // each}
        slurm = {f"SLURM_{name}": str(value) for name, value in task.items()}
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port)}
        ranks.append(start(*lines, **slurm, **meeting, **environment))
    return ranks


def facts(run):
    return json.loads((run / "run.json").read_text())


def validated_epochs(run):
    """For each start of a fit, the epochs that it finished."""
    starts = []
    for log in sorted(run.glob("logs/fit/version_*/metrics.csv")):
        rows = csv.DictReader(log.read_text().splitlines())
        starts.append([int(row["epoch"]) for row in rows if row.get("val/loss")])
    # A fit that reaches its end validates once more, with its best weights.
    return [*starts[:-1], starts[-1][:-1]]


def wandb_records(folder):
    """The records of an offline run. Its file is a LevelDB log, after a header of seven bytes."""
    from wandb.proto.wandb_internal_pb2 import Record

    [file] = folder.glob("*.wandb")
    data, place, pending, records = file.read_bytes(), 7, b"", []
    while place + 7 <= len(data):
        if (left := -place % 32768) < 7 and left:
            place += left
            continue
        _, length, kind = struct.unpack_from("<IHB", data, place)
        pending += data[place + 7 : place + 7 + length]
        place += 7 + length
        if kind in (1, 4):  # A whole record, or the last part of one.
            records.append(Record.FromString(pending))
            pending = b""
    return records


class WandbRun:
    def __init__(self, folder):
        records = wandb_records(folder)
        self.run = next(each.run for each in records if each.HasField("run"))
        self.config = _items(item for each in records for item in each.config.update)
        self.history = [_items(each.history.item) for each in records if each.HasField("history")]
        files = [path for path in (folder / "files").rglob("*") if path.suffix == ".json"]
        self.everything_sent = "".join([*map(str, records), *(f.read_text() for f in files)])

    def curve(self, name):
        return [step[name] for step in self.history if name in step]


def _items(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def wandb_runs(folder):
    return [WandbRun(each) for each in sorted(folder.glob("wandb/offline-run-*"))]
