"""Regions from any object detection model of the transformers library."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from docgraph.document import Region
from docgraph.errors import ConfigError, ModelError
from docgraph.formats.segments import clamp
from docgraph.hub import from_pretrained
from docgraph.reading.layout.base import LayoutDetector, PageView
from docgraph.reading.layout.weights import BUNDLE, content_digest, region_kind


@dataclass(frozen=True)
class TransformersLayout(LayoutDetector):
    """A detection model trained on page layouts. Its class names give the regions' kinds.

    Args:
        name: A model's name on the hub, or a folder written by `save_pretrained`.
        threshold: The least score of a region.
    """

    name: str
    threshold: float = 0.5

    def detect(self, page: PageView) -> list[Region]:
        processor, model = self._loaded()
        import torch

        image = page.image()
        with torch.inference_mode():
            output = model(**processor(images=image, return_tensors="pt"))
        [found] = processor.post_process_object_detection(
            output, threshold=self.threshold, target_sizes=[(image.height, image.width)]
        )
        boxes = found["boxes"] / torch.tensor(image.size * 2)
        return [
            Region("", clamp(*box), region_kind(model.config.id2label[label]))
            for box, label in zip(boxes.tolist(), found["labels"].tolist(), strict=True)
        ]

    def fetch(self) -> None:
        self._loaded()

    def fingerprint(self) -> object:
        return "transformers", self._content(), self.threshold

    def bundle(self, folder: Path) -> "TransformersLayout":
        for part in self._loaded():
            part.save_pretrained(folder / BUNDLE)
        return replace(self, name=BUNDLE)

    def located(self, folder: Path) -> "TransformersLayout":
        if not any((folder / BUNDLE).glob("*.safetensors")):
            raise ModelError(f"{folder / BUNDLE} has no weights; copy the whole model folder.")
        return replace(self, name=str(folder.absolute() / BUNDLE))

    def _content(self) -> tuple[str, ...]:
        if not Path(self.name).is_dir():
            return (self.name,)
        return tuple(
            content_digest(path) for path in sorted(Path(self.name).iterdir()) if path.is_file()
        )

    def _loaded(self) -> tuple[Any, Any]:
        return _load(self.name, self._content())


@functools.lru_cache(maxsize=1)
def _load(name: str, content: tuple[str, ...]) -> tuple[Any, Any]:
    from transformers import AutoImageProcessor, AutoModelForObjectDetection

    processor = from_pretrained(AutoImageProcessor, name)
    model, report = from_pretrained(
        AutoModelForObjectDetection, name, dtype="float32", output_loading_info=True
    )
    if missing := report["missing_keys"]:
        raise ConfigError(
            f"The layout model {name} lacks weights such as {min(missing)}; "
            "give one that is trained for object detection."
        )
    return processor, model.eval()
