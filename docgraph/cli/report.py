"""`docgraph report`."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from docgraph.cli.options import (
    add_input_options,
    add_model_options,
    add_split_options,
    load_predictor,
    parser_for,
    setting_files,
)
from docgraph.errors import ConfigError
from docgraph.export.destination import check_destination, own_outputs
from docgraph.reading.files import Source
from docgraph.reading.inputs import find_inputs

log = logging.getLogger(__name__)

_LARGE_MEGABYTES = 300


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    add_model_options(parser)
    add_split_options(parser)
    add_input_options(parser)
    parser.add_argument(
        "--out", type=Path, default="report.html", metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument(
        "--pictures",
        type=int,
        metavar="N",
        help="picture each document's first N pages, besides those with a value, and show the "
        "rest as text; by default about 1000 pages in all",
    )
    options = parser.parse_intermixed_args(arguments)
    if (options.pictures or 0) < 0:
        raise ConfigError(f"--pictures must be 0 or more, not {options.pictures}.")
    check_destination(options.out, (".html", ".htm"), options.paths, options.words)
    # Imported here, so that a wrong call is refused without waiting for torch.
    from docgraph.review.report import write_report

    with load_predictor(options, cache=not options.no_cache) as predictor:
        # A file that is named twice would get two rows in the table of labels.
        found: dict[str, Source] = {}
        own = own_outputs(options.out, *setting_files(options))
        for source in find_inputs(options.paths, options.words, outputs=own):
            found.setdefault(os.path.abspath(source.path), source)  # noqa: PTH100 - keeps links
        if not found:
            raise ConfigError(f"There are no documents in {', '.join(options.paths)}.")
        failures, files = write_report(
            predictor, list(found.values()), options.paths, options.out, options.pictures
        )
    megabytes = options.out.stat().st_size / 1e6
    log.info("Wrote %s (%.1f MB). Open it in a browser.", options.out, megabytes)
    if megabytes > _LARGE_MEGABYTES:
        log.warning("A browser may be slow to open it. Lower --pictures, or name fewer files.")
    if failures:
        log.warning("%d of %d files could not be read; the report says why.", failures, files)
    return 1 if failures else 0
