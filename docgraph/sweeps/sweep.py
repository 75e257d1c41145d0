"""A sweep, from its plan to its table. Whatever needs torch runs in processes of its own."""

import logging
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from docgraph.errors import DocgraphError
from docgraph.storage.cache import cache_key
from docgraph.sweeps.plan import Sweep
from docgraph.sweeps.processes import Process
from docgraph.sweeps.publish import CSV, MARKDOWN, PLOT, log_results, write_results
from docgraph.sweeps.runs import Description, Run, RunFailed, RunResult, describe
from docgraph.sweeps.summary import Summary

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    runs: int
    failed: int
    table: Path | None = None


def carry_out(
    sweep: Sweep,
    overlays: Sequence[Path],
    flags: Sequence[str],
    folder: Path | None,
    shard: slice | None,
) -> Outcome:
    """Do the runs that are not finished. Make the table, unless they are one shard's."""
    base = [*sweep.base, *(f"--config={overlay}" for overlay in overlays)]
    lines = {each.name: [*base, *each.arguments, *flags] for each in sweep.variants}
    wanted = [(name, seed) for name in lines for seed in sweep.seeds][shard or slice(None)]
    if not wanted:
        return Outcome(0, 0)
    # The reference names the folder and the W&B project, which all shards must agree on.
    first = Process(describe, lines[sweep.reference]).result()
    teachers = {each.name: each.teacher for each in sweep.variants if each.teacher}
    needed = {name for name, _ in wanted}
    for student in reversed(teachers):
        needed |= {teachers[student]} if student in needed else set()
    descriptions = _describe_all(sweep, {n: lines[n] for n in lines if n in needed}, first)
    folder = folder or Path("runs", f"ablate-{sweep.name}-{first.root.name}")
    # The folder's own name may be a client's.
    group = first.wandb["group"] or f"{sweep.name}-{cache_key(str(folder.resolve()))[:6]}"
    runs: dict[tuple[str | None, int], Run] = {}
    for name, seed in product(descriptions, sweep.seeds):
        teacher = runs.get((teachers.get(name), seed))
        if teacher or name not in teachers:
            runs[name, seed] = Run(name, seed, lines[name], descriptions[name], folder, teacher)
    results = _results(sweep, [runs[each] for each in wanted if each in runs], group)
    finished = sum(map(len, results.values()))
    if shard or not finished:
        return Outcome(len(wanted), len(wanted) - finished)
    summary = Summary(sweep.name, results, sweep.reference, len(sweep.seeds))
    write_results(summary, folder)
    log.info("Wrote %s, %s and %s in %s", MARKDOWN, CSV, PLOT, folder)
    log_results(summary, folder, first.wandb | {"group": group})
    return Outcome(len(wanted), len(wanted) - finished, folder / MARKDOWN)


def _describe_all(
    sweep: Sweep, lines: dict[str, list[str]], reference: Description
) -> dict[str, Description]:
    """Check every variant before the first long fit. One with a wrong setting is left out."""
    described: dict[str, Description] = {}
    names: dict[str, str] = {}
    for name, line in lines.items():
        try:
            found = reference if name == sweep.reference else Process(describe, line).result()
        except DocgraphError as error:
            log.error("%s cannot run: %s", name, error)
            continue
        if (twin := names.setdefault(found.identity, name)) != name:
            log.warning("%s has the same settings as %s. Does a flag override it?", name, twin)
        described[name] = found
    return described


def _results(sweep: Sweep, runs: Sequence[Run], group: str) -> dict[str, list[RunResult]]:
    results: dict[str, list[RunResult]] = {variant.name: [] for variant in sweep.variants}
    for number, each in enumerate(runs, 1):
        title = f"[{number}/{len(runs)}] {each.variant}, seed {each.seed}"
        if result := each.result:
            state = "already done"
        else:
            log.info("%s: running, see %s", title, each.output)
            try:
                result, state = each.carry_out(group), "done"
            except RunFailed as error:
                log.error("%s: %s", title, error)
                continue
        figure = 100 * result.figures[result.main_figure]
        log.info("%s: %s, %s %s %.1f", title, state, result.split, result.main_figure, figure)
        results[each.variant].append(result)
    return results
