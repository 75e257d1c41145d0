"""`make base`: generate documents, train the members side by side, and write docgraph/builtin."""

import argparse
import logging
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import safetensors.torch

from docgraph.inference.builtin import FOLDER
from docgraph.messages import show_log
from docgraph.training.base.builtin import base_of, invoices_of, write_builtin
from docgraph.training.base.calibrating import judge_of, real_trials
from docgraph.training.base.lessons import A_FILE, write_lessons
from docgraph.training.base.member import write_member

log = logging.getLogger("docgraph")

_MEMBERS = 2


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="make base", description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, default="runs/base", help="keeps what is done, for a run to go on")
    add("--documents", type=int, default=26_000)
    add("--passes", type=int, default=2)
    add("--calibrate", type=Path, help="labelled invoices; without them, all asks for review")
    add("--out", type=Path, default=FOLDER)
    options = parser.parse_args(arguments)
    show_log()
    options.work.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(_MEMBERS, multiprocessing.get_context("spawn"), show_log) as pool:
        log.info("Generating %d documents", options.documents)
        numbers = range(max(options.documents // A_FILE, 1))
        files = list(pool.map(partial(write_lessons, options.work), numbers))
        members = pool.map(
            partial(write_member, options.work, files, options.passes), range(_MEMBERS)
        )
        base = base_of(list(map(safetensors.torch.load_file, members)))
    invoices = invoices_of(base)
    if options.calibrate:
        invoices.judge = judge_of(invoices, real_trials(invoices, options.calibrate))
    write_builtin(base, invoices, options.out)
    log.info("Wrote %s", options.out)


if __name__ == "__main__":
    main()
