"""A frozen vision transformer, run once a page, with regions pooled from its patches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor

from docgraph.document import WHOLE_PAGE, Box
from docgraph.encoders.base import ImageEncoder
from docgraph.encoders.pixels import crop, normalised
from docgraph.hub import from_pretrained
from docgraph.reading.looks import Square

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)
_HALVES = (0.5, 0.5, 0.5)


def patch_shares(starts: Tensor, stops: Tensor, patches: int) -> Tensor:
    """For each interval of the unit range, the share of it that lies in each of equal patches."""
    edges = torch.linspace(0, 1, patches + 1, device=starts.device)
    starts = starts.clamp(0, 0.999)[:, None]
    stops = torch.maximum(stops[:, None], starts + 0.001)
    overlap = (torch.minimum(stops, edges[1:]) - torch.maximum(starts, edges[:-1])).clamp(min=0)
    return overlap / overlap.sum(1, keepdim=True)


def _is_siglip(config: Any) -> bool:
    return config.model_type in ("siglip", "siglip_vision_model")


@dataclass(frozen=True)
class PageTransformer(ImageEncoder):
    """A pretrained vision transformer of SigLIP's kind or DINOv2's.

    A box's features are the mean of the patches under it, joined to the model's own summary.

    Args:
        name: A model on huggingface.co, or a folder.
        side: The page is stretched to a square of this many pixels.
        page_size: The page's longer side, in pixels, before it is stretched.
    """

    name: str = "google/siglip-base-patch16-224"
    side: int = 224
    page_size: int = 1024

    def load(self) -> Any:
        from transformers import AutoConfig, AutoModel, SiglipVisionModel

        if _is_siglip(from_pretrained(AutoConfig, self.name)):
            # Without its text half. It is large, so it is rounded as it will be stored.
            model = from_pretrained(SiglipVisionModel, self.name, dtype=torch.float16).float()
        else:
            model = from_pretrained(AutoModel, self.name, dtype=torch.float32)
        return model.requires_grad_(False)

    @property
    def is_halved(self) -> bool:
        """Whether its weights lose nothing in 16 bits."""
        return _is_siglip(self.module.config)

    @property
    def width(self) -> int:
        model: Any = self.module
        return 2 * model.config.hidden_size

    @property
    def look(self) -> Square:
        return Square(self.page_size, self.side)

    def encode(self, page: Image, boxes: Sequence[Box], whole_page: bool) -> Tensor:
        square = torch.from_numpy(np.array(crop(page, WHOLE_PAGE, self.side, self.side)))
        wanted = torch.tensor([WHOLE_PAGE] * whole_page + list(boxes)).reshape(-1, 4)
        return self.pooled(square.to(self.device), wanted.to(self.device))

    def pooled(self, square: Tensor, boxes: Tensor) -> Tensor:
        """From the page's bytes, as (row, column, channel). This much is exported to ONNX."""
        model: Any = self.module
        if _is_siglip(model.config):
            pixels = normalised(square[None], _HALVES, _HALVES)
            output = model(pixels, interpolate_pos_encoding=self.side != model.config.image_size)
            states, summary = output.last_hidden_state[0], output.pooler_output[0]
        else:
            pixels = normalised(square[None], IMAGENET_MEAN, IMAGENET_STD)
            states = model(pixel_values=pixels).last_hidden_state[0]
            summary = states[0]
        across = self.side // model.config.patch_size
        patches = states[-across * across :]
        rows = patch_shares(boxes[:, 1], boxes[:, 3], across)
        columns = patch_shares(boxes[:, 0], boxes[:, 2], across)
        pooled = (rows[:, :, None] * columns[:, None, :]).flatten(1) @ patches
        return torch.cat([pooled, summary.expand(pooled.shape[0], -1)], dim=1)

    def bundle(self, folder: Path) -> Self:
        model: Any = self.module
        halved = {name: each.half() for name, each in model.state_dict().items()}
        model.save_pretrained(folder, state_dict=halved if self.is_halved else None)
        return replace(self, name=folder.name)

    def located(self, parent: Path) -> Self:
        return replace(self, name=str(parent / self.name))
