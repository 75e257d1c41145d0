"""`docgraph sample`."""

import logging
from collections.abc import Sequence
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

    from docgraph.samples.contracts import write_contracts
    from docgraph.samples.invoices import write_invoices
    from docgraph.samples.pages import write_pages

    writers = {"contracts": write_contracts, "invoices": write_invoices, "pages": write_pages}
    writers[options.kind](options.folder, seed=options.seed)
    log.info("The sample %s are in %s", options.kind, options.folder)
    return 0
