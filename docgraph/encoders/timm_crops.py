"""A frozen timm network, run on the crop of each segment or region as both papers do."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from PIL.Image import Image
from torch import Tensor

from docgraph.document import WHOLE_PAGE, Box
from docgraph.encoders.base import ImageEncoder
from docgraph.encoders.pixels import crop, normalised
from docgraph.errors import ConfigError
from docgraph.hub import fetching

CROPS_AT_A_TIME = 32
WHOLE_PAGE_SIDE = 224


@dataclass(frozen=True)
class TimmCrops(ImageEncoder):
    """A pretrained convolutional network from timm.

    Args:
        name: A timm model.
        stage: The feature map to average, counted from 0; -1 is the last. null takes what the
            network gives its classifier.
        crop_height: Pixels that each crop is stretched to.
        crop_width: Pixels that each crop is stretched to.
        page_size: The page's longer side, in pixels, when crops are cut from it.
        weights: A safetensors file to use in place of the published weights.
    """

    location_setting = "weights"

    name: str = "mobilenetv3_large_100.ra_in1k"
    stage: int | None = 1
    crop_height: int = 24
    crop_width: int = 96
    page_size: int = 1024
    weights: str | None = None

    def load(self) -> Any:
        import timm
        from timm.models import EfficientNetFeatures, MobileNetV3Features

        # It would warn that the classifier's weights go unused.
        logging.getLogger("timm").setLevel(logging.ERROR)
        output: dict[str, Any] = {"features_only": True, "out_indices": [self.stage]}
        if self.stage is None:
            output = {"num_classes": 0}
        with fetching(self.name):
            try:
                model = timm.create_model(self.name, pretrained=self.weights is None, **output)
            except IndexError as error:
                raise ConfigError(f"{self.name} has no stage {self.stage}.") from error
            if isinstance(model, EfficientNetFeatures | MobileNetV3Features):
                # They would run every block, whichever stage is wanted.
                del model.blocks[model.feature_info.get_dicts()[0]["stage"] :]
            if self.weights:
                safetensors.torch.load_model(model, self.weights)
        return model.requires_grad_(False).to(memory_format=torch.channels_last)

    @property
    def width(self) -> int:
        model: Any = self.module
        return model.head_hidden_size if self.stage is None else model.feature_info.channels()[0]

    def encode(self, page: Image, boxes: Sequence[Box], whole_page: bool) -> Tensor:
        rows = [torch.empty(0, self.width, device=self.device)]
        if whole_page:
            rows.append(self._average([crop(page, WHOLE_PAGE, WHOLE_PAGE_SIDE, WHOLE_PAGE_SIDE)]))
        for start in range(0, len(boxes), CROPS_AT_A_TIME):
            some = boxes[start : start + CROPS_AT_A_TIME]
            crops = [crop(page, box, self.crop_height, self.crop_width) for box in some]
            # Each new batch size costs the CPU a compilation of every layer, so keep them few.
            filler = crops[:1] * (-len(crops) % (8 if len(crops) > 1 else 1))
            rows.append(self._average(crops + filler)[: len(crops)])
        return torch.cat(rows)

    def _average(self, images: Sequence[Image]) -> Tensor:
        model: Any = self.module
        published = model.pretrained_cfg
        stacked = torch.from_numpy(np.array(images)).to(self.device)
        pixels = normalised(stacked, published["mean"], published["std"])
        return model(pixels) if self.stage is None else model(pixels)[0].mean((2, 3))

    def bundle(self, folder: Path) -> Self:
        folder.mkdir()
        weights = {name: each.contiguous() for name, each in self.module.state_dict().items()}
        safetensors.torch.save_file(weights, folder / "model.safetensors")
        model: Any = self.module
        # timm's own name for the model needs no hub, whichever way the user named it.
        name = ".".join(filter(None, map(model.pretrained_cfg.get, ("architecture", "tag"))))
        return replace(self, name=name, weights=f"{folder.name}/model.safetensors")

    def located(self, parent: Path) -> Self:
        return replace(self, weights=str(parent / str(self.weights)))
