"""What the two graph builders share: their encoders, and the image features of a document."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor

from docgraph.document import Box, Document, Page
from docgraph.encoders.base import Encoder, ImageEncoder, TextEncoder
from docgraph.errors import DocumentError
from docgraph.inference.model import Reading
from docgraph.reading.files import Source
from docgraph.reading.looks import Look
from docgraph.reading.pool import ReadingPool
from docgraph.storage.shelf import Kept, Shelf


@dataclass(frozen=True)
class GraphBuilder:
    """The settings of a task's arrays, with the pretrained encoders that add to them."""

    features_kind: ClassVar[Any]

    whole_page: ClassVar[bool] = False

    image_encoder: ImageEncoder | None = None
    text_encoder: TextEncoder | None = None

    @property
    def features(self) -> Any:
        """Its settings without the encoders."""
        names = (field.name for field in dataclasses.fields(self.features_kind))
        return self.features_kind(**{name: getattr(self, name) for name in names})

    @property
    def encoders(self) -> dict[str, Encoder]:
        parts = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: part for name, part in parts.items() if isinstance(part, Encoder)}

    def move_encoders(self, device: torch.device) -> None:
        for encoder in self.encoders.values():
            encoder.module.to(device)

    @property
    def looks(self) -> list[Look]:
        """What a document must be read with."""
        return [self.image_encoder.look] if self.image_encoder else []

    def image_boxes(self, page: Page) -> list[Box]:
        raise NotImplementedError

    def image_features(self, reading: Reading) -> Sequence[Tensor]:
        """For each page: the whole page's if `whole_page`, then each box's."""
        encoder, document = self.image_encoder, reading.document
        assert encoder is not None
        boxes = list(map(self.image_boxes, document.pages))
        counts = [self.whole_page + len(on_page) for on_page in boxes]

        def encode() -> Tensor:
            pairs = zip(document.sights[encoder.look], boxes, strict=True)
            return torch.cat([encoder.encode(*pair, self.whole_page) for pair in pairs])

        if reading.image_features is not None:
            return reading.image_features.split(counts)
        if document.pages[0].origin == "plain text":
            return torch.zeros(sum(counts), encoder.width, dtype=torch.float16).split(counts)
        return encoder.frozen_features(self._images_key(reading), encode).split(counts)

    def read(
        self, pool: ReadingPool, sources: Iterable[Source]
    ) -> Iterator[tuple[Source, Reading | DocumentError]]:
        """Readings to keep: they hold image features, and no pictures. Cached ones draw nothing."""
        encoder, stored = self.image_encoder, dict[str, Kept[Tensor]]()
        shelf = Shelf[Tensor](lambda features: features.nbytes)

        def needs_looks(document: Document) -> bool:
            assert encoder is not None
            reading = Reading(Source(Path()), document, pool.options, keep_features=True)
            if (features := encoder.stored_features(self._images_key(reading))) is not None:
                stored[document.key] = shelf.put(features)
            return document.key not in stored

        def kept(source: Source, document: Document) -> Reading | DocumentError:
            reading = Reading(source, document, pool.options, keep_features=True)
            features = stored[document.key].get() if document.key in stored else None
            if document.sights:
                try:
                    features = torch.cat(list(self.image_features(reading)))
                except DocumentError as error:
                    return error
            document = dataclasses.replace(document, sights={})
            return dataclasses.replace(reading, document=document, image_features=features)

        for source, result in pool.read(sources, self.looks, needs_looks):
            yield source, result if isinstance(result, DocumentError) else kept(source, result)

    def _images_key(self, reading: Reading) -> str | None:
        boxes = list(map(self.image_boxes, reading.document.pages))
        return reading.features_key(boxes, self.whole_page)
