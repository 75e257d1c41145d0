"""`docgraph predict`."""

import argparse
import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path

from docgraph import __version__
from docgraph.cli.options import (
    add_input_options,
    add_model_options,
    add_shard_option,
    add_split_options,
    load_predictor,
    parser_for,
    setting_files,
    shard,
)
from docgraph.cli.tally import Tally
from docgraph.export.columns import Columns, PipelineColumns
from docgraph.export.destination import check_destination, own_outputs
from docgraph.export.json_lines import json_line
from docgraph.export.parts import PartWriter, prepare_folder
from docgraph.export.writing import SUFFIXES, group_files, write_records
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.model import Model
from docgraph.inference.model_folder import model_digest
from docgraph.inference.opening import is_pipeline_file
from docgraph.inference.pipeline import Pipeline
from docgraph.inference.predictor import Predictor
from docgraph.progress import track
from docgraph.reading.files import Source
from docgraph.reading.inputs import find_inputs
from docgraph.storage.cache import cache_key

log = logging.getLogger(__name__)


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    add_model_options(parser)
    add_split_options(parser)
    add_input_options(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=f"{', '.join(SUFFIXES)}; by default stdout"
    )
    parser.add_argument(
        "--parts", type=Path, metavar="DIR", help="split, and write each document here as a PDF"
    )
    add_shard_option(parser)
    options = parser.parse_intermixed_args(arguments)
    part = shard(options.shard)
    if options.out:
        check_destination(options.out, SUFFIXES, options.paths, options.words)
    if options.parts and not is_pipeline_file(options.model):
        options.split = True
    tally = Tally(options.paths, may_be_empty=bool(options.shard))
    with load_predictor(options, cache=not options.no_cache) as predictor, _tidy_on_sigterm():
        if options.parts:
            prepare_folder(options.parts, options.paths)
        parts = PartWriter(options.parts, predictor.options)
        if options.out:
            _write(predictor, part, parts, options, tally)
        else:
            files = track(predictor.examine_files(_sources(options, part)), "Predicting")
            for record in tally.count(chain.from_iterable(map(parts.write, files))):
                print(json_line(record), flush=True)
    return tally.conclude()


def _sources(options: argparse.Namespace, part: slice, *outs: Path) -> Iterator[Source]:
    own = own_outputs(*outs, *setting_files(options))
    return find_inputs(options.paths, options.words, part, own, options.parts)


def _write(
    predictor: Predictor, part: slice, parts: PartWriter, options: argparse.Namespace, tally: Tally
) -> None:
    # Imported here, since only `--out` needs its lock.
    from docgraph.export.journal import journal_for

    model = predictor.model
    columns = _columns(model, bool(options.parts))
    files = [options.out, *group_files(options.out, columns)]
    for path in files[1:]:
        check_destination(path, SUFFIXES, options.paths, options.words)
    sources = _sources(options, part, *files)
    # All that could change a record, besides the file itself and its words file.
    name = cache_key(
        __version__,
        model.digest if isinstance(model, Pipeline) else model_digest(Path(options.model)),
        model.back_end,
        options.parts and str(options.parts),
        options.password,
        asdict(predictor.options.limits),
    )
    with journal_for(options.out) as journal:
        records = tally.count(journal.predict(predictor, sources, name, parts))
        write_records(records, options.out, columns, journal.scratch)
    log.info("Wrote %s (records: %d).", " and ".join(map(str, files)), tally.done)


@contextmanager
def _tidy_on_sigterm() -> Iterator[None]:
    """Leave as Ctrl-C does, which ends the workers and removes what is half written."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def _columns(model: Model | Pipeline, parts: bool) -> Columns:
    if isinstance(model, Pipeline):
        return PipelineColumns.of(model.classifier.classes, model.schemas, parts)
    if isinstance(model, Extractor):
        return Columns(fields=model.schema.fields, groups=model.schema.groups)
    assert isinstance(model, Classifier)
    return Columns(classes=model.classes)
