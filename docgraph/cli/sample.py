"""`docgraph sample`."""

import logging
from collections.abc import Sequence
from pathlib import Path

from docgraph.cli.options import parser_for

log = logging.getLogger(__name__)


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    parser.add_argument("kind", choices=["contracts", "pages"], help="to extract from, or to sort")
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    from docgraph.samples.contracts import write_contracts
    from docgraph.samples.pages import write_pages

    write = write_contracts if options.kind == "contracts" else write_pages
    write(options.folder, seed=options.seed)
    log.info("The sample %s are in %s", options.kind, options.folder)
    return 0
