"""`docgraph predict`."""

import logging
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from docgraph.cli.options import (
    add_input_options,
    add_model_options,
    add_shard_option,
    load_predictor,
    parser_for,
    shard,
)
from docgraph.cli.tally import Tally
from docgraph.inference.destination import check_destination
from docgraph.inference.output import SUFFIXES, Columns, json_line, write_records

if TYPE_CHECKING:
    from docgraph.inference.model import Model

log = logging.getLogger(__name__)


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    add_model_options(parser)
    add_input_options(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=f"{', '.join(SUFFIXES)}; by default stdout"
    )
    add_shard_option(parser)
    options = parser.parse_intermixed_args(arguments)
    part = shard(options.shard)
    if options.out:
        check_destination(options.out, SUFFIXES, options.paths, options.words)
    tally = Tally(options.paths, may_be_empty=bool(options.shard))

    with load_predictor(options, cache=not options.no_cache) as predictor:
        sources = islice(predictor.find(options.paths, options.words), part.start, None, part.step)
        records = tally.count((each.record for each in predictor.examine(sources)), "Predicting")
        if options.out:
            write_records(records, options.out, _columns(predictor.model))
            log.info("Wrote %s (records: %d).", options.out, tally.done)
        else:
            for record in records:
                print(json_line(record), flush=True)
    return tally.conclude()


def _columns(model: "Model") -> Columns:
    # Imported here, so that a wrong call is refused without waiting for torch.
    from docgraph.inference.classifier import Classifier
    from docgraph.inference.extractor import Extractor

    if isinstance(model, Extractor):
        return Columns(fields=model.schema.fields)
    assert isinstance(model, Classifier)
    return Columns(classes=model.classes)
