"""`docgraph sample`."""

import logging
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from docgraph.cli.options import parser_for

log = logging.getLogger(__name__)


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    parser.add_argument(
        "kind", choices=["contracts", "invoices", "pages"], help="two to extract from, one to sort"
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    # Only now, and only one: the invoices' generator loads Faker and Babel.
    module = import_module(f"docgraph.samples.{options.kind}")
    getattr(module, f"write_{options.kind}")(options.folder, seed=options.seed)
    log.info("The sample %s are in %s", options.kind, options.folder)
    return 0
