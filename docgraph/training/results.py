"""Writing down what a fit or a test reached, and telling the user."""

import json
import logging
import resource
import sys
from typing import Any

import torch
from lightning import Trainer

from docgraph.export.json_lines import json_line
from docgraph.records import Record
from docgraph.training.callbacks import EpochLog
from docgraph.training.data import DocumentData
from docgraph.training.metrics import review_figures
from docgraph.training.module import DocumentModule
from docgraph.training.run_folder import RunFolder, write_text

log = logging.getLogger(__name__)

_PASSED = {"rows": "no_review_rows_share", "records": "no_review_documents_share"}


def record_fit(
    trainer: Trainer,
    module: DocumentModule[Any],
    data: DocumentData[Any],
    run: RunFolder,
    epochs: int,
) -> dict[str, float]:
    """Put the costs and the validation figures in `run.json` and the logs. Return the figures."""
    callbacks = trainer.callbacks  # type: ignore[attr-defined]
    [clock] = [callback for callback in callbacks if isinstance(callback, EpochLog)]
    figures = module.figures | review_figures(module.rated)
    costs = {
        "parameters": sum(
            each.numel() for each in module.network.parameters() if each.requires_grad
        ),
        "epochs": epochs,
        "train_seconds": round(clock.seconds, 1),
        "peak_memory_mb": _peak_memory_mb(),
    }
    if (device := trainer.strategy.root_device).type == "cuda":
        costs["peak_gpu_memory_mb"] = torch.cuda.max_memory_allocated(device) // 2**20
    _publish(trainer, {f"best/{name}": value for name, value in figures.items()} | costs)
    run.remember(validation=figures, left_out=data.left_out("train", "val"), **costs)
    return figures


def announce_fit(
    module: DocumentModule[Any], data: DocumentData[Any], run: RunFolder, figures: dict[str, float]
) -> None:
    log.info("Best validation %s: %.1f", module.main_figure, 100 * figures[module.main_figure])
    if "row_f1" in figures:
        log.info("Its row_f1: %.1f", 100 * figures["row_f1"])
    announce_new_layouts(figures, "held-out")
    for kind, promise in module.model.promises.items():
        if promise.threshold is None:
            log.warning(
                "The held-out %s are too few, or too often wrong, to promise a precision of %g%%, "
                "so all will be marked for review. More labelled documents help.",
                *(kind, 100 * (promise.precision or 0)),
            )
        else:
            # A threshold that was carried over may have met no held-out prediction in this fit.
            passed = figures.get(_PASSED.get(kind, "no_review_share")) if module.rated else None
            share = "" if passed is None else f": {passed:.0%} of held-out ones"
            log.info(
                "From a confidence of %.3f, %s need no review%s.", promise.threshold, kind, share
            )
    list_unread(data, "train", "val")
    log.info("The model is in %s", run.model)


def announce_new_layouts(figures: dict[str, float], kind: str) -> None:
    if count := figures.get("new_layout_documents"):
        names = (name for name in ("f1", "row_f1") if f"new_layout_{name}" in figures)
        scores = ", ".join(f"{name} {100 * figures[f'new_layout_{name}']:.1f}" for name in names)
        log.info("On layouts that training did not see: %s (%d %s documents)", scores, count, kind)
    elif count is not None:
        log.info("No %s document has a layout that training did not see.", kind)


def list_unread(data: DocumentData[Any], *splits: str) -> None:
    if lines := data.left_out(*splits):
        log.warning("Could not be read (%d):\n  %s", len(lines), "\n  ".join(lines))


def record_test(
    trainer: Trainer,
    module: DocumentModule[Any],
    data: DocumentData[Any],
    run: RunFolder,
    seconds: float,
) -> list[Record]:
    """Write `predictions.jsonl` and `metrics.json`."""
    by_position = data.failures["test"] | module.records
    records: list[Record] = [by_position[position] for position in sorted(by_position)]
    figures = review_figures(module.rated) | {
        "documents": len(records),
        "unreadable": len(data.failures["test"]),
        "seconds": round(seconds, 2),
    }
    _publish(trainer, {f"test/{name}": value for name, value in figures.items()})
    fitted = run.facts.get("validation", {}).items()
    estimate = {f"estimated_{name}": each for name, each in fitted if name.startswith("new_layout")}
    metrics = module.figures | estimate | figures | module.tables
    write_text(run.predictions, "".join(f"{json_line(record)}\n" for record in records))
    write_text(run.metrics, json.dumps(metrics, indent=2, ensure_ascii=False) + "\n")
    return records


def _publish(trainer: Trainer, figures: dict[str, Any]) -> None:
    for logger in trainer.loggers:
        logger.log_metrics(figures, step=trainer.global_step)
        logger.save()


def _peak_memory_mb() -> int:
    """Of this process, without the reading processes or a GPU's memory."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit // 2**20
