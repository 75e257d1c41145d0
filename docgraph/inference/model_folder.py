"""The model folder: safetensors weights and a JSON manifest, and all else that prediction needs."""

import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from docgraph import __version__
from docgraph.components import describe, rebuild
from docgraph.errors import ConfigError, ModelError
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.migrations import from_format_1
from docgraph.inference.model import Model
from docgraph.reading.files import is_stray
from docgraph.reading.reader import Reader
from docgraph.storage.cache import cache_key, file_digest

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
WEIGHTS = "network.safetensors"
TASKS: dict[str, type[Model]] = {Extractor.task: Extractor, Classifier.task: Classifier}


def save_model(model: Model, folder: Path) -> None:
    """Write a new model folder. It appears whole or not at all."""
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            staged = Path(scratch, folder.name)
            staged.mkdir()
            _write(model, staged)
            staged.rename(folder)
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"Cannot write the model to {folder}: {error}. Mend that and run the same command "
            f"with --run_dir {folder.parent}: the checkpoints are kept."
        ) from error


def _write(model: Model, folder: Path) -> None:
    reader = model.reader
    if reader.layout:
        reader = replace(reader, layout=reader.layout.bundle(folder))
    manifest = {
        "format_version": FORMAT_VERSION,
        "docgraph_version": __version__,
        "task": model.task,
        **model.save(folder),
        "reader": describe(reader),
        "graph": describe(model.builder.bundle(folder)),
    }
    weights = {name: each.cpu().contiguous() for name, each in _own_weights(model).items()}
    safetensors.torch.save_file(weights, folder / WEIGHTS)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest["checksums"] = {
        each.relative_to(folder).as_posix(): file_digest(each) for each in files
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), "utf-8")
    for path in folder.rglob("*"):
        if path.is_file():
            # safetensors makes its files private, and a service may run as another user.
            shutil.copymode(folder / MANIFEST, path)
            with path.open("r+b") as file:
                os.fsync(file.fileno())


def _own_weights(model: Model) -> dict[str, Tensor]:
    """All but a tuned encoder's weights, which are saved with that encoder."""
    weights = model.network.state_dict()
    return {name: each for name, each in weights.items() if not name.startswith("pretrained.")}


def load_model(folder: Path, trust_code: bool = False) -> Model:
    if not (folder / MANIFEST).is_file():
        inner = folder / "model"
        remedy = f"Did you mean {inner}?" if inner.is_dir() else "`docgraph fit` writes RUN/model."
        raise ModelError(f"{folder} is no model folder: it has no {MANIFEST}. {remedy}")
    try:
        return _read(folder.resolve(), trust_code)
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        RuntimeError,
        SafetensorError,
        ConfigError,
    ) as error:
        raise ModelError(
            f"The model in {folder} is damaged or incomplete ({type(error).__name__}: {error}). "
            "Copy the whole folder again."
        ) from error


def model_digest(folder: Path) -> str:
    """Names all that a model folder holds. After format 1, the manifest has the checksums."""
    manifest = folder / MANIFEST
    whole = json.loads(manifest.read_bytes())["format_version"] == 1
    files = sorted(filter(Path.is_file, folder.rglob("*"))) if whole else [manifest]
    return cache_key([file_digest(path) for path in files if not is_stray(path.name)])


def _read(folder: Path, trust_code: bool) -> Model:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format_version"] == 1:
        manifest = from_format_1(manifest, folder)
    elif manifest["format_version"] != FORMAT_VERSION:
        raise ModelError(
            f"The model in {folder} has format version {manifest['format_version']}, and this "
            f"docgraph reads up to version {FORMAT_VERSION}. Upgrade docgraph."
        )
    for name, checksum in manifest["checksums"].items():
        if not (folder / name).is_file() or file_digest(folder / name) != checksum:
            raise ValueError(f"{name} is not the file that was saved")
    kind = TASKS[manifest["task"]]
    reader = rebuild(Reader, manifest["reader"], trust_code)
    if reader.layout:
        reader = replace(reader, layout=reader.layout.located(folder))
    builder = rebuild(kind.builder_type, manifest["graph"], trust_code).located(folder)
    model = kind.restore(folder, manifest, reader, builder, trust_code)
    weights = safetensors.torch.load_file(folder / WEIGHTS)
    if differing := weights.keys() ^ _own_weights(model).keys():
        raise ValueError(f"{WEIGHTS} and the manifest disagree about {min(differing)}")
    model.network.load_state_dict(weights, strict=False)
    model.network.eval()
    return model
