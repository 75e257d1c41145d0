"""Filling the caches ahead of a fit, in one job or in many."""

import logging

import torch

from docgraph.datasets.data_set import SPLITS
from docgraph.errors import DocumentError
from docgraph.inference.builtin import BASE
from docgraph.progress import track
from docgraph.training.settings import Settings
from docgraph.training.trainer import lightning_session

log = logging.getLogger(__name__)


def fetch_models(settings: Settings) -> None:
    for encoder in settings.model.builder.encoders.values():
        encoder.fetch()
    if layout := settings.datamodule.reader.layout:
        layout.fetch()
    log.info("The pretrained models are fetched.")


@lightning_session()
def fill_caches(settings: Settings, part: slice) -> int:
    """Read and encode that part of each split. Return how many files could not be read."""
    data, module = settings.datamodule, settings.model
    # The fit will read and encode as the model that it goes on from does.
    if module.init_from != BASE:
        module.take_up(data)
    fetch_models(settings)
    module.builder.move_encoders(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    data.builder, done, failed = module.builder, 0, []
    for split in SPLITS:
        for _, example, reading in track(data.read(split, part), f"Encoding {split}"):
            try:
                module.warm_cache(reading.get())
                done += 1
            except DocumentError as error:
                failed.append(f"{example.source.name}: {error}")
        failed += data.left_out(split)
    for _, _, reading in data.second_readings(part):
        module.warm_cache(reading.get())
    log.info("%d documents are in the cache.", done)
    if failed:
        log.warning("Could not be read (%d):\n  %s", len(failed), "\n  ".join(failed))
    return len(failed)
