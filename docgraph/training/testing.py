"""A test, from a run's model folder to its `metrics.json` and `predictions.jsonl`."""

import logging
import time
from pathlib import Path

from docgraph.configs import Call
from docgraph.errors import ConfigError
from docgraph.nn.stored import load_torch_model
from docgraph.training.ranks import other_ranks
from docgraph.training.results import announce_new_layouts, list_unread, record_test
from docgraph.training.run_folder import RunFolder
from docgraph.training.settings import Settings
from docgraph.training.tracking import log_records, tracking
from docgraph.training.trainer import lightning_session, make_trainer

log = logging.getLogger(__name__)


@lightning_session()
def test(call: Call) -> int:
    """Return how many of the documents could not be read."""
    settings = Settings(call)
    module, data = settings.model, settings.datamodule
    run = _run_to_test(settings.setting("run_dir"), call)
    trainer = make_trainer(settings, run, precision="32-true", enable_checkpointing=False)

    trained = load_torch_model(run.model, settings.setting("trust_code"))
    if trained.task != settings.task:
        raise ConfigError(f"{run.path} is a run of {trained.task}. Add --config {run.config}")
    module.adopt(trained)
    data.reader = module.model.reader
    with run.first_rank_first():
        module.model.builder.move_encoders(trainer.strategy.root_device)
        module.prepare_test(data, run)

    with other_ranks(trainer, test, call, run), tracking(trainer, run, settings):
        started = time.monotonic()
        options = {name: settings.setting(name) for name in ("ckpt_path", "weights_only")}
        trainer.test(module, datamodule=data, verbose=False, **options)
        if not trainer.is_global_zero:
            return 0
        records = record_test(trainer, module, data, run, time.monotonic() - started)
        if settings.setting("wandb").log_predictions:
            log_records(trainer.loggers, records)
    if settings.setting("verbose"):
        print(run.metrics.read_text("utf-8"), end="")
    announce_new_layouts(module.figures, "test")
    if not module.figures.get("new_layout_documents"):
        announce_new_layouts(run.facts.get("validation", {}), "held-out")
    list_unread(data, "test")
    log.info("Wrote %s and %s", run.metrics, run.predictions)
    return len(data.failures["test"])


def _run_to_test(run_dir: str | None, call: Call) -> RunFolder:
    beside = [path.parent for path in call.configs if (path.parent / "run.json").exists()]
    if not (folder := run_dir or next(iter(beside), None)):
        raise ConfigError("Name the run to test: docgraph test --config RUN/config.yaml")
    run = RunFolder(Path(folder))
    if not run.model.exists():
        raise ConfigError(f"{run.path} has no model yet. Finish its fit, with the same --run_dir.")
    return run
