"""`docgraph ablate`."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from docgraph.cli.options import parser_for, shard
from docgraph.configs import CONFIG_FLAGS, find_config
from docgraph.errors import ConfigError
from docgraph.installation import check_full_install
from docgraph.messages import printable
from docgraph.sweeps.plan import read_sweep
from docgraph.sweeps.sweep import carry_out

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
    check_full_install("`docgraph ablate`")
    options, flags = _parse(command, arguments)
    part = None if options.shard is None else shard(options.shard)
    path, *overlays = map(find_config, options.config)
    sweep = read_sweep(path, options.seeds)
    runs, failed, table = carry_out(sweep, overlays, flags, options.run_dir, part)
    if table:
        print(printable(table.read_text("utf-8")), end="", flush=True)
    if not runs:
        log.info("The sweep has fewer runs than shards, and none falls to %s.", options.shard)
    elif part:
        log.info("When all shards are done, the same command without --shard makes the table.")
    if failed:
        log.warning("%d of %d runs failed. The same command tries them again.", failed, runs)
    return 1 if failed else 0
