"""`docgraph ablate`. Whatever needs torch runs in processes of its own."""

import argparse
import importlib.util
import logging
import sys
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path

from docgraph.cli import main
from docgraph.cli.configs import CONFIG_FLAGS, SHIPPED, find_config
from docgraph.cli.options import parser_for, shard
from docgraph.errors import ConfigError, DocgraphError
from docgraph.storage.cache import cache_key
from docgraph.sweeps.plan import Sweep, read_sweep
from docgraph.sweeps.processes import Process
from docgraph.sweeps.publish import CSV, MARKDOWN, PLOT, log_results, write_results
from docgraph.sweeps.runs import Description, Run, RunFailed, RunResult
from docgraph.sweeps.summary import Summary

log = logging.getLogger(__name__)


def _parse(command: str, arguments: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = parser_for(command)
    parser.epilog = "Any flag of `docgraph fit`, such as --data.root DIR, reaches every run."
    parser.add_argument(
        *CONFIG_FLAGS,
        action="append",
        required=True,
        help="the sweep file, such as ablations/kie.yaml; any more are overlays on its base",
    )
    parser.add_argument("--run_dir", type=Path, help="by default runs/ablate-SWEEP-DATA")
    parser.add_argument("--shard", metavar="3/16", help="do one part of the runs, and no table")
    parser.add_argument("--seeds", type=int, nargs="+", help="in place of the sweep file's")
    options, flags = parser.parse_known_args(arguments)
    for flag in (each.partition("=")[0] for each in flags):
        if flag.startswith("--seed"):
            raise ConfigError("Each run has its own seed. Choose them with --seeds 0 1 2.")
        if flag == "--print_config":
            raise ConfigError("Each run has its own config. Use `docgraph fit --print_config`.")
    return options, flags


def run(command: str, arguments: Sequence[str]) -> int:
    options, flags = _parse(command, arguments)
    part = shard(options.shard)
    path, *overlays = map(find_config, options.config)
    sweep = read_sweep(path, partial(_find_for, path), options.seeds)
    base = [*sweep.base, *(f"--config={overlay}" for overlay in overlays)]
    lines = {each.name: [*base, *each.arguments, *flags] for each in sweep.variants}
    wanted = [(name, seed) for name in lines for seed in sweep.seeds][part]
    if not wanted:
        log.info("The sweep has fewer runs than shards, and none falls to %s.", options.shard)
        return 0
    # The reference names the folder and the W&B project, which all shards must agree on.
    first = Process(describe, lines[sweep.reference]).result()
    teachers = {each.name: each.teacher for each in sweep.variants if each.teacher}
    needed = {name for name, _ in wanted}
    for student in reversed(teachers):
        needed |= {teachers[student]} if student in needed else set()
    descriptions = _describe_all(sweep, {n: lines[n] for n in lines if n in needed}, first)
    folder = options.run_dir or Path("runs", f"ablate-{sweep.name}-{first.root.name}")
    # The folder's own name may be a client's.
    group = first.wandb["group"] or f"{sweep.name}-{cache_key(str(folder.resolve()))[:6]}"
    runs: dict[tuple[str | None, int], Run] = {}
    for name, seed in product(descriptions, sweep.seeds):
        teacher = runs.get((teachers.get(name), seed))
        if teacher or name not in teachers:
            runs[name, seed] = Run(name, seed, lines[name], descriptions[name], folder, teacher)
    results = _carry_out(sweep, [runs[each] for each in wanted if each in runs], group)
    finished = sum(map(len, results.values()))
    if options.shard:
        log.info("When all shards are done, the same command without --shard makes the table.")
    elif finished:
        summary = Summary(sweep.name, results, sweep.reference, len(sweep.seeds))
        write_results(summary, folder)
        print(main.printable((folder / MARKDOWN).read_text("utf-8")), end="", flush=True)
        log.info("Wrote %s, %s and %s in %s", MARKDOWN, CSV, PLOT, folder)
        log_results(summary, folder, first.wandb | {"group": group})
    if failed := len(wanted) - finished:
        log.warning("%d of %d runs failed. The same command tries them again.", failed, len(wanted))
    return 1 if failed else 0


def _find_for(sweep_file: Path, name: str) -> Path:
    """As on a command line, and also beside the sweep file, which may have its base's name."""
    beside = [] if sweep_file.is_relative_to(SHIPPED) else [sweep_file.parent / name]
    for path in (Path(name), *beside, SHIPPED / name):
        if path.is_file() and not path.samefile(sweep_file):
            return path
    raise ConfigError(
        f"{sweep_file} names the config {name}, which is not in the working folder, beside that "
        "file, or among the shipped ones."
    )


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


def _carry_out(sweep: Sweep, runs: Sequence[Run], group: str) -> dict[str, list[RunResult]]:
    results: dict[str, list[RunResult]] = {variant.name: [] for variant in sweep.variants}
    for number, each in enumerate(runs, 1):
        title = f"[{number}/{len(runs)}] {each.variant}, seed {each.seed}"
        if result := each.result:
            state = "already done"
        else:
            log.info("%s: running, see %s", title, each.output)
            try:
                result, state = each.carry_out(command_line, group), "done"
            except RunFailed as error:
                log.error("%s: %s", title, error)
                continue
        figure = 100 * result.figures[result.main_figure]
        log.info("%s: %s, %s %s %.1f", title, state, result.split, result.main_figure, figure)
        results[each.variant].append(result)
    return results


def command_line(arguments: Sequence[str]) -> int:
    """Become `python -m docgraph ARGUMENTS`, which is what Lightning then starts for each rank."""
    sys.argv = ["docgraph", *arguments]
    sys.modules["__main__"].__spec__ = importlib.util.find_spec("docgraph.__main__")
    return main.run(arguments)


def describe(arguments: Sequence[str]) -> Description:
    from docgraph.cli.settings import Settings
    from docgraph.training.run_folder import data_fingerprint, essential

    settings = Settings(arguments)
    splits = settings.datamodule.find_examples()
    data = data_fingerprint(splits.train, splits.val, splits.test)
    return Description(
        identity=cache_key(essential(settings.saved_config() | {"seed_everything": None}), data),
        root=settings.datamodule.root.resolve(),
        main_figure=settings.model.main_figure,
        has_test_split=bool(splits.test),
        wandb=asdict(settings.setting("wandb")),
    )
