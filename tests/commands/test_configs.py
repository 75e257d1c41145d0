"""Every shipped config runs through the real command line, to a model that predicts."""

import importlib.util
import json

import pytest
import safetensors.torch
import torch
import yaml

from docgraph.configs import SHIPPED
from docgraph.encoders.transformer import Transformer
from tests.devices import needs_cuda

ONE_STEP = ["--trainer.max_epochs=1", "--data.epoch_steps=1", "--trainer.limit_train_batches=2"]
EXTRACTION = sorted(path.name for path in SHIPPED.glob("kie*.yaml"))
CLASSIFICATION = sorted(path.name for path in SHIPPED.glob("classify*.yaml"))
EXTRACTION_OVERLAYS = ["fast.yaml", "paper/images.yaml", "baselines/bilstm_crf.yaml"]
OWN_TESTS = ["paper/kie.yaml", "paper/classify.yaml", "paper/publaynet.yaml"]
IN_TEST_BASELINES = [
    f"baselines/{n}.yaml" for n in ("bert_crf", "minilm", "vgg16", "bert", "docbert")
]


def fit_and_predict(docgraph, root, run, *options):
    docgraph("fit", *options, "--data.root", root, "--run_dir", run, *ONE_STEP)
    [record] = docgraph("predict", run / "model", next((root / "test").rglob("*.pdf"))).records
    return record


def test_no_config_is_left_out():
    """Sweeps and trainer overlays are run in tests/sweeps and tests/cluster."""
    shipped = {str(path.relative_to(SHIPPED)) for path in SHIPPED.rglob("*.yaml")}
    ours = {name for name in shipped if not name.startswith(("ablations/", "trainer/"))}
    assert ours == {
        *EXTRACTION,
        *CLASSIFICATION,
        *EXTRACTION_OVERLAYS,
        *OWN_TESTS,
        *IN_TEST_BASELINES,
    }


@pytest.mark.parametrize(
    "configs",
    [[name] for name in EXTRACTION] + [["kie.yaml", n] for n in EXTRACTION_OVERLAYS],
    ids=str,
)
def test_extraction_configs(docgraph, few_contracts, tmp_path, configs):
    options = [f"--config={name}" for name in configs]
    assert len(fit_and_predict(docgraph, few_contracts, tmp_path, *options)["fields"]) == 6


@pytest.mark.parametrize("name", CLASSIFICATION)
def test_classification_configs(docgraph, pages, tmp_path, name):
    assert len(fit_and_predict(docgraph, pages, tmp_path, f"--config={name}")["scores"]) == 5


def test_the_papers_extractor_takes_real_training_steps(docgraph, few_contracts, tmp_path):
    options = ["--config=kie.yaml", "--config=paper/kie.yaml", "--data.batch_size=1"]
    assert len(fit_and_predict(docgraph, few_contracts, tmp_path, *options)["fields"]) == 6
    weights = safetensors.torch.load_file(tmp_path / "model/network.safetensors")
    assert weights["members.0.graph.attention.attention.2.as_source"].shape == (24, 43)
    assert weights["members.0.graph.image.2.weight"].shape == (512, 2048)
    before = Transformer("google-bert/bert-base-uncased").module.encoder.layer[0].output.dense
    after = Transformer(str(tmp_path / "model/text_encoder")).module.encoder.layer[0].output.dense
    assert 0 < (after.weight - before.weight).abs().max() < 1e-4


@pytest.mark.parametrize("images", [[], ["--model.image_encoder=null"]])
def test_the_papers_classifier_has_its_size(docgraph, pages, tmp_path, images):
    options = ["--config=classify.yaml", "--config=paper/classify.yaml", "--data.train_size=10"]
    assert len(fit_and_predict(docgraph, pages, tmp_path, *options, *images)["scores"]) == 5
    assert 110_000 < json.loads((tmp_path / "run.json").read_text())["parameters"] < 135_000


@pytest.mark.skipif(importlib.util.find_spec("detectron2"), reason="detectron2 is installed")
def test_the_papers_detector_says_how_to_install_it(docgraph, pages, tmp_path):
    options = ["--config=paper/classify.yaml", "--config=paper/publaynet.yaml"]
    result = docgraph("fit", *options, "--data.root", pages, "--run_dir", tmp_path, status=2)
    assert "conda-forge detectron2" in result.err


def test_a_config_in_the_working_folder_comes_first(docgraph, tmp_path, monkeypatch):
    (tmp_path / "kie.yaml").write_text("data: {batch_size: 3}")
    monkeypatch.chdir(tmp_path)
    printed = docgraph("fit", "--config", "kie.yaml", "--print_config").out
    assert yaml.safe_load(printed)["data"]["batch_size"] == 3


@pytest.mark.parametrize(
    "hardware",
    [
        ["--trainer.accelerator=cpu", "--trainer.precision=bf16-mixed"],
        pytest.param(
            ["--trainer.accelerator=cuda", "--trainer.precision=16-mixed"], marks=needs_cuda
        ),
        pytest.param(["--config=trainer/gpu.yaml"], marks=needs_cuda),
    ],
)
@pytest.mark.parametrize("task", ["kie", "classify"])
def test_mixed_precision(docgraph, few_contracts, pages, tmp_path, hardware, task):
    root = few_contracts if task == "kie" else pages
    fit_and_predict(docgraph, root, tmp_path, f"--config={task}.yaml", *hardware)
    weights = safetensors.torch.load_file(tmp_path / "model/network.safetensors")
    assert all(torch.isfinite(each).all() for each in weights.values())


def test_models_are_fetched_without_any_data(docgraph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "fetched" in docgraph("prepare", "--config=kie.yaml", "--models_only").err
    layout = {"class_path": "TransformersLayout", "init_args": {"name": str(tmp_path)}}
    options = "--config=classify.yaml", f"--data.reader.layout={layout}", "--models_only"
    assert "Cannot load" in docgraph("prepare", *options, status=2).err
    wrong = "--model.image_encoder.name=nonesuch"
    assert (
        "nonesuch"
        in docgraph("prepare", "-c", "paper/images.yaml", wrong, "--models_only", status=2).err
    )


@pytest.mark.parametrize(("command", "own"), [("fit", set()), ("test", {"verbose"})])
def test_lightnings_own_flags_are_there(docgraph, command, own):
    printed = yaml.safe_load(docgraph(command, "-c", "classify.yaml", "--print_config").out)
    assert own | {"ckpt_path", "weights_only", "seed_everything", "trainer"} <= set(printed)
    assert "Share of the training" in docgraph(command, "--help").out
