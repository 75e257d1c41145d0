"""`docgraph read`."""

import argparse
from collections.abc import Sequence
from dataclasses import fields

from pydantic import ValidationError

from docgraph.cli.options import (
    add_input_options,
    add_reading_options,
    add_shard_option,
    limits_of,
    parser_for,
    shard,
)
from docgraph.cli.tally import Tally
from docgraph.components import describe, rebuild
from docgraph.document import Document
from docgraph.errors import ConfigError, DocumentError, ModelError
from docgraph.export.destination import own_outputs
from docgraph.export.json_lines import json_line
from docgraph.export.transcript import Transcript
from docgraph.progress import track
from docgraph.reading.files import Source
from docgraph.reading.inputs import find_inputs
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.reading.unpacking import read_unpacked
from docgraph.records import Failure

_ENGINES = {
    "rapidocr": "docgraph.reading.ocr.rapid.RapidOcr",
    "tesseract": "docgraph.reading.ocr.tesseract.Tesseract",
}
# A layout changes no page's text.
_PLAIN_SETTINGS = [field for field in fields(Reader) if field.name not in ("ocr", "layout")]


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    add_input_options(parser)
    add_reading_options(parser)
    add_shard_option(parser)
    settings = parser.add_argument_group("the reader's settings, as `data.reader` has them")
    settings.add_argument(
        "--ocr",
        default="rapidocr",
        help=f"{', '.join(_ENGINES)} or a class path; default: rapidocr",
    )
    for field in _PLAIN_SETTINGS:
        settings.add_argument(f"--{field.name}", default=field.default, help="default: %(default)s")
    options = parser.parse_intermixed_args(arguments)
    how = ReadOptions(options.password, limits_of(options), options.workers, not options.no_cache)
    sources = find_inputs(options.paths, options.words, shard(options.shard), own_outputs())
    tally = Tally(options.paths, may_be_empty=bool(options.shard))
    with ReadingPool(_reader(options), how) as pool:
        results = track(read_unpacked(pool, sources), "Reading")
        for record in tally.count(_record(*result) for result in results):
            print(json_line(record), flush=True)
    return tally.conclude()


def _reader(options: argparse.Namespace) -> Reader:
    engine: object = {"class_path": _ENGINES.get(options.ocr.lower(), options.ocr), "settings": {}}
    try:
        settings = describe(Reader()) | {"ocr": engine}
        for field in _PLAIN_SETTINGS:
            settings[field.name] = getattr(options, field.name)
            reader = rebuild(Reader, settings, trust_code=True)
    except ModelError:
        raise ConfigError(
            f"--ocr takes {', '.join(_ENGINES)} or an OcrEngine's class path, not {options.ocr!r}."
        ) from None
    except ValidationError as error:
        raise ConfigError(f"--{field.name}: {error.errors()[0]['msg']}.") from None
    return reader


def _record(source: Source, result: Document | DocumentError) -> Transcript | Failure:
    if isinstance(result, DocumentError):
        return Failure(file=source.name, error=str(result))
    return Transcript.of(source.name, result)
