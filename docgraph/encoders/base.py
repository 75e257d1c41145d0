"""What text and image encoders have in common, and what each kind must give."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import safetensors.torch
import torch
from PIL.Image import Image
from torch import Tensor, nn

from docgraph.components import Component, describe
from docgraph.document import Box
from docgraph.encoders.quick_linear import quicken
from docgraph.reading.looks import Look
from docgraph.storage.cache import Cache, cache_key

# Raise it when the same settings come to give other features.
FEATURES_VERSION = 2


class Encoder(Component, ABC):
    """A pretrained network that travels with the model."""

    # The setting that says where its weights are.
    location_setting: ClassVar[str] = "name"

    @abstractmethod
    def load(self) -> nn.Module:
        """Build the network with its weights."""

    @abstractmethod
    def bundle(self, folder: Path) -> Self:
        """Write the weights to `folder`; return the encoder that names them by `folder.name`."""

    @abstractmethod
    def located(self, parent: Path) -> Self:
        """Return this bundled encoder with its files looked up under `parent`."""

    def fetch(self) -> None:
        """Download whatever it will need."""
        self.module.eval()

    @cached_property
    def module(self) -> nn.Module:
        # Loading draws random numbers, which must not depend on whether features were cached.
        with torch.random.fork_rng(devices=[]):
            return quicken(self.load().eval())

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    @cached_property
    def fingerprint(self) -> str:
        """Names the settings and the weights, since a name can come to mean other weights."""
        digest = hashlib.sha256()
        for weights in self.module.state_dict().values():
            digest.update(weights.cpu().contiguous().numpy())
        settings = describe(self)
        # So that a model folder's copy of the weights finds the features of the original.
        settings["settings"][self.location_setting] = None
        return cache_key(FEATURES_VERSION, settings, digest.hexdigest())

    def frozen_features(self, key: str | None, encode: Callable[[], Tensor]) -> Tensor:
        """Run `encode`, or take its result from the cache when `key` names the input."""
        if (stored := self.stored_features(key)) is not None:
            return stored
        with torch.no_grad():
            # Halved on every path, so that cached and fresh features are the same numbers.
            features = encode().to("cpu", torch.float16).contiguous()
        if key:
            entry = safetensors.torch.save({"features": features})
            Cache("features").put(cache_key(self.fingerprint, key), entry)
        return features

    def stored_features(self, key: str | None) -> Tensor | None:
        entry = key and Cache("features").get(cache_key(self.fingerprint, key))
        return safetensors.torch.load(entry)["features"] if entry else None


class Pieces(NamedTuple):
    """A document in a text encoder's vocabulary, with the token that each piece is part of."""

    ids: Tensor
    tokens: Tensor


class TextEncoder(Encoder):
    frozen: bool

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def split(self, words: Sequence[str]) -> Pieces:
        """Give every word at least one piece."""

    @abstractmethod
    def encode(self, pieces: Pieces, boxes: Tensor) -> Tensor:
        """Return a row for the whole document, then one for each token; `boxes` are the tokens'."""


class ImageEncoder(Encoder):
    page_size: int

    @property
    def look(self) -> Look:
        """What the reading process takes from each page, which `encode` then gets as `page`."""
        return Look(self.page_size)

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def encode(self, page: Image, boxes: Sequence[Box], whole_page: bool) -> Tensor:
        """Return a row for the whole page if it is wanted, then one for each box."""
