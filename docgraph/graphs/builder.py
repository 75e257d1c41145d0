"""What the two graph builders share: their encoders, and the image features of a document."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from docgraph.document import Box, Document
from docgraph.encoders.base import Encoder, ImageEncoder
from docgraph.reading.files import Source
from docgraph.reading.images import page_images
from docgraph.reading.reader import ReadOptions
from docgraph.storage.cache import cache_key


@dataclass(frozen=True)
class Reading:
    """A document, with what it takes to look at its pages again."""

    source: Source
    document: Document
    options: ReadOptions = dataclasses.field(default_factory=ReadOptions)
    # Training meets each document again in every fit; prediction seldom does.
    keep_features: bool = False

    def features_key(self, *parts: object) -> str | None:
        keep = self.keep_features and self.options.cache and not self.document.encrypted
        return cache_key(self.document.key, *parts) if keep else None


@dataclass(frozen=True)
class GraphBuilder:
    """Its fields are every setting that shapes a graph. The model folder stores them."""

    image_encoder: ImageEncoder | None = None

    @property
    def encoders(self) -> dict[str, Encoder]:
        parts = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: part for name, part in parts.items() if isinstance(part, Encoder)}

    def bundle(self, folder: Path) -> Self:
        changes: dict[str, Any] = {
            name: encoder.bundle(folder / name) for name, encoder in self.encoders.items()
        }
        return dataclasses.replace(self, **changes)

    def located(self, folder: Path) -> Self:
        changes: dict[str, Any] = {
            name: encoder.located(folder) for name, encoder in self.encoders.items()
        }
        return dataclasses.replace(self, **changes)

    def move_encoders(self, device: torch.device) -> None:
        for encoder in self.encoders.values():
            encoder.module.to(device)


def look_at(
    encoder: ImageEncoder, reading: Reading, boxes: Sequence[Sequence[Box]], whole_page: bool
) -> Sequence[Tensor]:
    """Return each page's image features: the whole page's if wanted, then each box's."""
    pages = reading.document.pages
    counts = [whole_page + len(on_page) for on_page in boxes]
    if all(page.origin == "plain text" for page in pages):
        return torch.zeros(sum(counts), encoder.width, dtype=torch.float16).split(counts)

    def encode() -> Tensor:
        images = page_images(reading.source, reading.document, reading.options, encoder.page_size)
        pairs = zip(images, boxes, strict=True)
        return torch.cat([encoder.encode(image, on_page, whole_page) for image, on_page in pairs])

    key = reading.features_key(boxes, whole_page)
    return encoder.frozen_features(key, encode).split(counts)
