"""Each baseline has a short real run. BERT-base is cut to its lowest layer, to keep them short."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import yaml

from docgraph.configs import SHIPPED
from docgraph.nn.stored import load_torch_model
from docgraph.sweeps.plan import read_sweep

TABLES = Path(__file__).parents[2] / "benchmarks/tables"
SWEEPS = sorted([*SHIPPED.glob("ablations/*_baselines.yaml"), *TABLES.glob("*.yaml")])
ONE_LAYER = "--model.text_encoder.layers=1"
SHORT = ["--trainer.max_epochs=2", "--data.epoch_steps=10", "--wandb.mode=disabled"]


def accuracy(docgraph, model, folder):
    records = docgraph("predict", model, folder).records
    return sum(each["label"] == Path(each["file"]).parent.name for each in records) / len(records)


def test_bert_crf_trains_and_has_no_graph(docgraph, few_contracts, tmp_path):
    docgraph(
        *("fit", "-c", "kie.yaml", "-c", "baselines/bert_crf.yaml", ONE_LAYER),
        *("--data.root", few_contracts, "--run_dir", tmp_path, "--data.epoch_steps=1"),
        "--trainer.max_epochs=1",
    )
    network = load_torch_model(tmp_path / "model").network
    [member] = network.members
    assert network.pretrained and network.crf
    assert {name for name, _ in member.named_children()} == {"from_pretrained", "emit"}
    [record] = docgraph("predict", tmp_path / "model", few_contracts / "unseen").records
    assert len(record["fields"]) == 6


def test_vgg16_learns_from_the_look_of_pages(docgraph, pages, tmp_path):
    options = ["--data.root", pages, "--run_dir", tmp_path, "--data.train_size=15", *SHORT]
    docgraph("fit", "-c", "classify.yaml", "-c", "baselines/vgg16.yaml", *options)
    assert accuracy(docgraph, tmp_path / "model", pages / "test") >= 0.6
    shutil.rmtree(tmp_path / "model")


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    root = tmp_path_factory.mktemp("texts")
    wording = {"bill": "invoice total due please pay", "note": "dear friend warm regards to you"}
    for split, count in {"train": 8, "val": 2, "test": 3}.items():
        for label, text in wording.items():
            (root / split / label).mkdir(parents=True)
            for number in range(count):
                (root / split / label / f"{number}.txt").write_text(f"{text} {split} {number}")
    (root / "train/bill/empty.txt").touch()
    return root


def test_a_sweep_distils_docbert_from_its_bert(docgraph, texts, tmp_path, monkeypatch):
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "wandb-home"))
    shipped = yaml.safe_load((SHIPPED / "ablations/classify_baselines.yaml").read_bytes())
    variants = {name: shipped["variants"][name] for name in ("BERT", "DocBERT")}
    variants["BERT"] |= {
        "config": [variants["BERT"]["config"], "baselines/minilm.yaml"],
        "model.text_encoder.layers": 1,
    }
    sweep, folder = tmp_path / "sweep.yaml", tmp_path / "runs"
    sweep.write_text(yaml.safe_dump(shipped | {"variants": variants}))
    line = ["ablate", "-c", sweep, "--data.root", texts, "--run_dir", folder, *SHORT]
    assert "has not finished" in docgraph(*line, "--shard=2/2", status=1).err
    docgraph(*line)
    with (folder / "results.csv").open(encoding="utf-8-sig") as lines:
        assert [float(row["accuracy mean"]) for row in csv.DictReader(lines)] == [100, 100]
    [teacher], [student] = folder.glob("BERT-*"), folder.glob("DocBERT-*")
    config = yaml.safe_load((student / "config.yaml").read_bytes())
    assert config["model"]["distillation"]["teacher"] == str(teacher / "model")


def test_a_student_follows_its_teacher_against_the_labels(docgraph, texts, tmp_path):
    swapped = shutil.copytree(texts, tmp_path / "swapped", ignore=shutil.ignore_patterns("test"))
    for split in ("train", "val"):
        for old, new in [("bill", "was"), ("note", "bill"), ("was", "note")]:
            (swapped / split / old).rename(swapped / split / new)
    teacher, student = tmp_path / "teacher", tmp_path / "student"
    docgraph(
        "fit", "-c", "classify_tobacco.yaml", "--data.root", swapped, "--run_dir", teacher, *SHORT
    )
    docgraph(
        *("fit", "-c", "classify.yaml", "-c", "baselines/docbert.yaml", "--data.root", texts),
        *("--run_dir", student, f"--model.distillation.teacher={teacher / 'model'}", *SHORT),
        *("--trainer.max_epochs=1", "--data.epoch_steps=60"),
    )
    assert json.loads((student / "run.json").read_bytes())["validation"]["accuracy"] == 0


def test_a_teacher_with_outside_code_teaches_only_when_trusted(
    docgraph, texts, tmp_path, monkeypatch
):
    (tmp_path / "own_lstm.py").write_text(
        "from docgraph.nn.baselines import WordLstm\nclass Lstm(WordLstm): ...\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    fit = ["fit", "-c", "classify.yaml", "-c", "baselines/docbert.yaml", "--data.root", texts]
    fit += [*SHORT, "--trainer.max_epochs=1", "--model.distillation.teacher"]
    docgraph(*fit, "null", "--model.baseline=own_lstm.Lstm", "--run_dir", tmp_path / "teacher")
    student = [*fit, tmp_path / "teacher/model", "--run_dir", tmp_path / "student"]
    assert "--trust_code" in docgraph(*student, status=2).err
    docgraph(*student, "--trust_code")
    assert (tmp_path / "student/model").is_dir()


@pytest.mark.parametrize("path", SWEEPS, ids=lambda path: path.stem)
def test_every_variant_of_the_baselines_and_tables_has_valid_settings(docgraph, path):
    sweep = read_sweep(path)
    printed = {
        docgraph("fit", *sweep.base, *variant.arguments, "--print_config").out
        for variant in sweep.variants
    }
    assert len(printed) == len(sweep.variants)
