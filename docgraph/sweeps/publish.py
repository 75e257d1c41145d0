"""Writing a sweep's results to its folder, and to its group in W&B."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from docgraph.storage.atomic import atomic_write
from docgraph.storage.cache import cache_key
from docgraph.sweeps.processes import Process
from docgraph.sweeps.summary import Summary
from docgraph.sweeps.tables import Cell, csv_text, markdown, records

MARKDOWN, CSV, PLOT = "results.md", "results.csv", "results.png"


def write_results(summary: Summary, folder: Path) -> None:
    from docgraph.sweeps.plot import draw

    with atomic_write(folder / MARKDOWN) as temporary:
        temporary.write_text(markdown(summary), "utf-8")
    with atomic_write(folder / CSV) as temporary:
        # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
        temporary.write_text(csv_text(summary), "utf-8-sig", newline="")
    with atomic_write(folder / PLOT) as temporary:
        draw(summary, temporary)


def log_results(summary: Summary, folder: Path, settings: dict[str, Any]) -> None:
    """Add the table and the plot to the sweep's W&B group, as a run of their own, once."""
    table = records(summary)
    logged, key = folder / "wandb" / "logged-table", cache_key(table, settings)
    if settings["mode"] == "disabled" or (logged.exists() and logged.read_text() == key):
        return
    Process(_log, table, folder, settings).result()
    logged.write_text(key)


def _log(table: list[dict[str, Cell]], folder: Path, settings: dict[str, Any]) -> None:
    import wandb

    from docgraph.training.wandb_run import WandbSettings

    with replace(WandbSettings(**settings), name="results").run(folder, job_type="results") as run:
        rows = wandb.Table(columns=list(table[0]), data=[list(row.values()) for row in table])
        run.log({"results": rows, "plot": wandb.Image(str(folder / PLOT))})
