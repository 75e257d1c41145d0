"""Regions from a detectron2 model, such as the paper's Mask R-CNN trained on PubLayNet."""

import functools
import importlib.util
import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from docgraph.document import Region
from docgraph.errors import ConfigError, ModelError
from docgraph.formats.segments import clamp
from docgraph.reading.layout.base import LayoutDetector, PageView
from docgraph.reading.layout.weights import BUNDLE, content_digest, region_kind
from docgraph.storage.cache import cache_key

_CONFIG, _WEIGHTS = f"{BUNDLE}/config.yaml", f"{BUNDLE}/weights.safetensors"


@dataclass(frozen=True)
class Detectron2Layout(LayoutDetector):
    """The user's own detectron2 model, run on the CPU.

    Args:
        config: The model's YAML config.
        weights: Its .pth or .safetensors file.
        labels: The names of its classes, in order. The default is PubLayNet's.
        threshold: The least score of a region.
    """

    config: str
    weights: str
    labels: tuple[str, ...] = ("text", "title", "list", "table", "figure")
    threshold: float = 0.5

    def detect(self, page: PageView) -> list[Region]:
        settings, model = self._loaded()
        import torch
        from detectron2.data.transforms import ResizeShortestEdge

        pixels = np.array(page.image())
        if settings.INPUT.FORMAT == "BGR":
            pixels = pixels[:, :, ::-1]
        resize = ResizeShortestEdge(settings.INPUT.MIN_SIZE_TEST, settings.INPUT.MAX_SIZE_TEST)
        pixels = resize.get_transform(pixels).apply_image(pixels)
        image = torch.from_numpy(pixels.transpose(2, 0, 1).astype(np.float32))
        with torch.inference_mode():
            found = model([{"image": image}])[0]["instances"]
        boxes = found.pred_boxes.tensor / torch.tensor(found.image_size[::-1] * 2)
        return [
            Region("", clamp(*box), region_kind(self.labels[label]))
            for box, label in zip(boxes.tolist(), found.pred_classes.tolist(), strict=True)
        ]

    def fingerprint(self) -> object:
        return "detectron2", self._content(), list(self.labels), self.threshold

    def bundle(self, folder: Path) -> "Detectron2Layout":
        from safetensors.torch import save_file

        settings, model = self._loaded()
        (folder / BUNDLE).mkdir(parents=True, exist_ok=True)
        (folder / _CONFIG).write_text(settings.dump(), encoding="utf-8")
        state = {name: tensor.contiguous().clone() for name, tensor in model.state_dict().items()}
        save_file(state, folder / _WEIGHTS)
        return replace(self, config=_CONFIG, weights=_WEIGHTS)

    def located(self, folder: Path) -> "Detectron2Layout":
        # Whatever the manifest says, only the folder's own YAML and safetensors are opened.
        config, weights = folder.absolute() / _CONFIG, folder.absolute() / _WEIGHTS
        if not (config.is_file() and weights.is_file()):
            raise ModelError(f"{folder / BUNDLE} lacks a file; copy the whole model folder.")
        return replace(self, config=str(config), weights=str(weights))

    def _content(self) -> str:
        if importlib.util.find_spec("detectron2") is None:
            raise ConfigError(
                "This layout detector needs detectron2, which PyPI does not have. "
                "Run: conda install -c conda-forge detectron2"
            )
        for path in (self.config, self.weights):
            if not Path(path).is_file():
                raise ConfigError(f"{path} is no file; give detectron2 a local config and weights.")
        # The merged settings, since a config may build on other files.
        return cache_key(_settings(self.config).dump(), content_digest(Path(self.weights)))

    def _loaded(self) -> tuple[Any, Any]:
        content = self._content()
        return _load(self.config, self.weights, len(self.labels), self.threshold, content)


def _settings(config: str) -> Any:
    import yaml
    from detectron2.config import get_cfg

    settings, path = get_cfg(), Path(config).absolute()
    # Configs written by other versions of detectron2 have keys that this one lacks.
    settings.set_new_allowed(True)
    try:
        _check_bases(path)
        settings.merge_from_file(str(path), allow_unsafe=False)
    except (yaml.YAMLError, OSError, ValueError, TypeError, AssertionError) as error:
        raise ConfigError(
            f"{config} is no plain detectron2 config: {' '.join(str(error).split())}. "
            "Give the config.yaml that detectron2 wrote when it trained the model."
        ) from error
    return settings


def _check_bases(config: Path) -> None:
    """detectron2 would download a _BASE_ that is an address."""
    import yaml

    settings = yaml.safe_load(config.read_bytes())
    if "_BASE_" in settings:
        if "://" in (base := settings["_BASE_"]):
            raise ValueError(f"it builds on {base}, which is no local file")
        _check_bases(config.parent / Path(base).expanduser())


@functools.lru_cache(maxsize=1)
def _load(config: str, weights: str, classes: int, threshold: float, content: str) -> Any:
    from detectron2.modeling import build_model

    settings = _settings(config)
    model = settings.MODEL
    head = model.RETINANET if model.META_ARCHITECTURE == "RetinaNet" else model.ROI_HEADS
    if classes != head.NUM_CLASSES:
        raise ConfigError(f"{config} has {head.NUM_CLASSES} classes; give as many labels.")
    head.SCORE_THRESH_TEST = threshold
    model.DEVICE, model.WEIGHTS = "cpu", ""
    model.MASK_ON = False  # Only boxes are used, and masks take much of the time.
    network = build_model(settings).eval()
    try:
        missing = network.load_state_dict(_state(weights), strict=False).missing_keys
    except RuntimeError as error:
        raise ConfigError(f"{weights} does not fit {config}: {error}") from error
    if missing:
        raise ConfigError(f"{weights} does not fit {config}: it lacks {missing[0]}.")
    return settings, network


def _state(weights: str) -> dict[str, Any]:
    """Read tensors only. detectron2's own loader would run whatever a pickle names."""
    import safetensors.torch
    import torch

    try:
        if weights.endswith(".safetensors"):
            return safetensors.torch.load_file(weights)
        saved = torch.load(weights, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, safetensors.SafetensorError, EOFError, RuntimeError) as error:
        raise ConfigError(
            f"{weights} is damaged, or holds more than tensors. Save the model's weights alone: "
            "torch.save(model.state_dict(), 'weights.pth')."
        ) from error
    return saved.get("model", saved)
