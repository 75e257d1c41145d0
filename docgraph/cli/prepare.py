"""`docgraph prepare`: fill the caches ahead of a fit, in one job or in many."""

import logging
from collections.abc import Sequence

import torch
from lightning.pytorch.cli import LightningArgumentParser

from docgraph.cli.options import shard
from docgraph.cli.settings import Settings
from docgraph.errors import DocumentError
from docgraph.progress import track

log = logging.getLogger(__name__)


class PrepareSettings(Settings):
    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        super().add_arguments_to_parser(parser)
        parser.add_argument("--shard", type=str | None, help="Do one part, such as 3/16.")
        parser.add_argument(
            "--models_only", action="store_true", help="Fetch the pretrained models, and stop."
        )


def run(command: str, arguments: Sequence[str]) -> int:
    models_only = "--models_only" in arguments
    # Fetching models reads no data, so any folder will do.
    settings = PrepareSettings([*arguments, "--data.root=."] if models_only else arguments)
    data, module, part = settings.datamodule, settings.model, shard(settings.setting("shard"))
    for encoder in module.builder.encoders.values():
        encoder.fetch()
    if data.reader.layout:
        data.reader.layout.fetch()
    if models_only:
        log.info("The pretrained models are fetched.")
        return 0
    module.builder.move_encoders(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    data.builder, done, failed = module.builder, 0, []
    for split in ("train", "val", "test"):
        for _, example, reading in track(data.read(split, part), f"Encoding {split}"):
            try:
                module.warm_cache(reading)
                done += 1
            except DocumentError as error:
                failed.append(f"{example.source.name}: {error}")
        failed += data.left_out(split)
    for _, _, reading in data.second_readings(part):
        module.warm_cache(reading)
    log.info("%d documents are in the cache.", done)
    if failed:
        log.warning("Could not be read (%d):\n  %s", len(failed), "\n  ".join(failed))
    return 1 if failed else 0
