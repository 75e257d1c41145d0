"""Options that several commands share."""

import argparse
import re
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import docgraph
from docgraph.cli.main import COMMANDS
from docgraph.errors import ConfigError
from docgraph.formats.limits import Limits

if TYPE_CHECKING:
    from docgraph.inference.predictor import Predictor


def parser_for(command: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"docgraph {command}", description=COMMANDS[command][1], allow_abbrev=False
    )


def add_shard_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shard", metavar="3/16", help="do one part of the files")


def shard(text: str | None) -> slice:
    """`3/16` is every sixteenth item, from the third."""
    match = re.fullmatch(r"(\d+)/(\d+)", "1/1" if text is None else text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ConfigError(f"--shard takes a part and a count, from 1/16 to 16/16, not {text!r}.")
    return slice(int(match[1]) - 1, None, int(match[2]))


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="RUN/model, builtin:invoices or a pipeline's .yaml file")
    parser.add_argument(
        "--device", help="cpu, cuda or cuda:N; default: cpu, but a GPU for a model that needs torch"
    )
    parser.add_argument(
        "--trust_code", action="store_true", help="let the model name classes of other packages"
    )
    add_reading_options(parser)


def add_split_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split", action="store_true", help="have a classifier find the documents in each file"
    )
    parser.add_argument(
        "--cuts", metavar="FILE", help="the report's cuts.jsonl, which goes before the classifier"
    )


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--password", help="opens encrypted PDFs")
    parser.add_argument("--workers", type=int, help="reading processes; by default one a core")
    for limit in fields(Limits):
        parser.add_argument(
            f"--limits.{limit.name}",
            type=limit.type,
            default=limit.default,
            metavar="N",
            help="default: %(default)s",
        )


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, or folders to walk")
    parser.add_argument("--words", metavar="DIR", help="your own OCR files, matched by file stem")
    parser.add_argument("--no_cache", action="store_true", help="keep no document text on disk")


def setting_files(options: argparse.Namespace) -> list[Path]:
    """A pipeline and its cuts are no documents, though they may lie among them."""
    return [Path(name) for name in (options.model, options.cuts) if name]


def limits_of(options: argparse.Namespace) -> Limits:
    return Limits(**{each.name: getattr(options, f"limits.{each.name}") for each in fields(Limits)})


def load_predictor(options: argparse.Namespace, cache: bool) -> "Predictor":
    return docgraph.load(
        options.model,
        device=options.device,
        password=options.password,
        workers=options.workers,
        cache=cache,
        limits=limits_of(options),
        trust_code=options.trust_code,
        **{name: getattr(options, name) for name in ("split", "cuts") if name in options},
    )
