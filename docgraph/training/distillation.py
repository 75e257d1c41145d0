"""Teaching one classifier the scores of another, as DocBERT does."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from docgraph.document import Page
from docgraph.errors import ConfigError, DataError, DocumentError, FileChangedError
from docgraph.inference.model import Reading
from docgraph.nn.models import TorchClassifier
from docgraph.nn.stored import load_torch_model
from docgraph.progress import track
from docgraph.reading.pool import ReadingPool
from docgraph.training.batches import Item
from docgraph.training.classification_data import ClassificationData

# The share of a copy's words that is left out.
LEFT_OUT = 0.4


@dataclass(frozen=True)
class TaughtItem(Item):
    teacher_scores: Tensor


@dataclass(frozen=True)
class Distillation:
    """Learning from a trained classifier, beside the labels.

    Args:
        teacher: Its model folder; null learns from the labels alone.
        copies: Copies of each training document, with words left out, that it also scores. On the
            documents themselves it says little more than their labels do.
        weight: The weight of its scores in the loss, where the labels have 1.
        temperature: Softens both models' scores.
    """

    teacher: str | None = None
    copies: int = 1
    weight: float = 4.0
    temperature: float = 2.0

    def __post_init__(self) -> None:
        if self.copies < 0 or min(self.weight, self.temperature) <= 0:
            raise ConfigError(
                "model.distillation needs copies of 0 or more, and weight and temperature above 0."
            )

    def transfer_set(
        self,
        student: TorchClassifier,
        data: ClassificationData,
        device: torch.device,
        trust_code: bool,
    ) -> list[Item]:
        """The training documents and their copies, each with the teacher's scores."""
        teacher = load_torch_model(Path(str(self.teacher)), trust_code)
        if not isinstance(teacher, TorchClassifier) or teacher.classes != student.classes:
            raise ConfigError(
                f"The teacher in {self.teacher} is no classifier of {', '.join(student.classes)}."
            )
        teacher.move_to(device)
        chance, taught, items = random.Random(0), list[Item](), data.items["train"]
        for item, seen in zip(
            track(items, "Asking the teacher"), _as_seen_by(teacher, data, items), strict=True
        ):
            whole = item.reading
            copies = (_thinned(whole, chance) for _ in range(self.copies))
            for reading in (whole, *copies):
                graph = data.graphs.put(student.builder.build(reading, student.vocabularies))
                scores = torch.from_numpy(
                    teacher.opinion(replace(reading, image_features=seen)).scores
                )
                parts = item.position, item.example, item.kept_reading, graph, 1, scores
                taught.append(TaughtItem(*parts, scored=reading is whole))
        return taught

    def loss(self, scores: Tensor, items: Sequence[Item]) -> Tensor:
        taught = [item.teacher_scores for item in items if isinstance(item, TaughtItem)]
        ours, theirs = (
            (each / self.temperature).log_softmax(1)
            for each in (scores, torch.stack(taught).to(scores.device))
        )
        divergence = functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
        return self.weight * self.temperature**2 * divergence


def _as_seen_by(
    teacher: TorchClassifier, data: ClassificationData, items: Sequence[Item]
) -> Iterator[Tensor | None]:
    """The teacher's image features of each document that the student has read."""
    if not teacher.builder.looks:
        yield from [None] * len(items)
        return
    with ReadingPool(data.reader, data.options) as pool:
        readings = teacher.builder.read(pool, (item.example.source for item in items))
        for item, (source, reading) in zip(items, readings, strict=True):
            if isinstance(reading, DocumentError):
                raise DataError(f"{source.name}: {reading}")
            if reading.document.key != item.reading.document.key:
                raise DataError(f"{source.name}: {FileChangedError()}")
            yield reading.image_features


def _thinned(reading: Reading, chance: random.Random) -> Reading:
    def thin(page: Page) -> Page:
        regions = (
            replace(
                region, text=" ".join(w for w in region.text.split() if chance.random() > LEFT_OUT)
            )
            for region in page.regions
        )
        return replace(page, regions=tuple(regions))

    # It keeps its key, since what is cached under that are the page images' features.
    document = replace(reading.document, pages=tuple(map(thin, reading.document.pages)))
    return replace(reading, document=document)
