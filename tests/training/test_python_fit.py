"""`docgraph.fit`, in a process that is the caller's."""

import logging
import os
import random
import signal
import warnings

import pytest
import torch
import yaml
from lightning import Callback

import docgraph
import docgraph.training.fitting  # Importing libraries adds warning filters of their own.
from docgraph.errors import ConfigError
from tests.cluster.parts import TINY, facts, wandb_runs

NETWORK = {"members": 1, "width": 16}


class CtrlC(Callback):
    def on_train_batch_start(self, *given):
        raise KeyboardInterrupt


@pytest.fixture
def fit(few_contracts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "wandb-home"))

    def quick_fit(*configs, trainer=None, **settings):
        given = {
            "data": {"root": few_contracts, "held_out": 0},
            "model": {"network": NETWORK},
            "trainer": {"max_epochs": 1} | (trainer or {}),
            "wandb": {"mode": "disabled"},
        }
        return docgraph.fit("kie.yaml", *configs, flags=TINY, **given | settings)

    return quick_fit


def process_state():
    loggers = map(logging.getLogger, ("", "docgraph", "lightning.pytorch"))
    return (
        dict(os.environ),
        [(each.level, each.propagate, list(each.handlers)) for each in loggers],
        [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)],
        list(warnings.filters),
        (torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()),
        (random.getstate(), torch.get_rng_state().tolist()),
    )


def test_two_fits_give_two_equal_models_and_leave_the_process_as_it_was(fit, few_contracts):
    before = process_state()
    first, second = (fit(trainer={"deterministic": True}) for _ in range(2))
    assert process_state() == before
    assert first.path != second.path
    assert first.facts["validation"] == second.facts["validation"]
    with docgraph.load(first.model, workers=1) as model:
        [record] = model.predict([next(few_contracts.glob("test/*.pdf"))])
    assert "party_a" in record.fields


def test_settings_win_over_stacked_configs_and_keep_the_rest(fit, tmp_path):
    overlay = tmp_path / "mine.yaml"
    overlay.write_text("model: {network: {width: 32, dropout: 0.125}}\ndata: {batch_size: 3}")
    run = fit(overlay, run_dir=tmp_path / "2024", password="null", **{"data.split_seed": 4})
    config = yaml.safe_load(run.config.read_text())
    network, data = config["model"]["network"], config["data"]
    assert (network["width"], network["dropout"]) == (16, 0.125)
    assert (data["batch_size"], data["epoch_steps"], data["split_seed"]) == (3, 2, 4)
    assert run.model == tmp_path / "2024" / "model" and "password" not in config


@pytest.mark.parametrize(
    ("settings", "named"),
    [({"dta": 1}, "dta"), ({"task": "poetry"}, "poetry"), ({"password": object()}, "class_path")],
)
def test_a_wrong_setting_raises(fit, settings, named):
    with pytest.raises(ConfigError, match=named):
        fit(**settings)


def test_ctrl_c_reaches_the_caller(fit):
    before = process_state()
    with pytest.raises(KeyboardInterrupt):
        fit(trainer={"callbacks": [f"{__name__}.CtrlC"]})
    assert process_state() == before


def test_the_callers_own_wandb_run_stays_open_and_gets_nothing(fit, tmp_path, monkeypatch):
    import wandb

    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    try:
        with wandb.init(mode="offline", dir=tmp_path) as theirs:
            run = fit(wandb={"mode": "offline"})
            wandb.log({"mine": 1})
            assert wandb.run is theirs
    finally:
        wandb.teardown()
    [ours], [theirs] = wandb_runs(run.path), wandb_runs(tmp_path)
    assert ours.curve("val/f1") and theirs.curve("mine") and not theirs.curve("val/f1")


def test_two_ranks_need_no_script_to_run_again(fit, tmp_path):
    before = process_state()
    run = fit("trainer/ddp.yaml", trainer={"devices": 2})
    assert process_state() == before and not torch.distributed.is_initialized()
    assert facts(run.path)["epochs"] == 1
    assert list(tmp_path.glob("runs/*/model")) == [run.model.resolve()]


def test_a_run_made_with_another_default_says_how_to_go_on(fit):
    run = fit(run_dir="run")
    config = yaml.safe_load(run.config.read_text())
    config["model"]["global_node"] = False
    run.config.write_text(yaml.safe_dump(config))
    with pytest.raises(ConfigError, match=r"pass --config run/config\.yaml"):
        fit(run_dir="run")
    assert docgraph.fit(run.config, run_dir="run") == run
