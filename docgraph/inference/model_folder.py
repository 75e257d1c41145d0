"""Opening a model folder: a JSON manifest, weights, and all else that prediction needs."""

import hashlib
import importlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import xxhash
from safetensors import SafetensorError

from docgraph.components import rebuild
from docgraph.errors import ModelError
from docgraph.features.lines import LineFeatures
from docgraph.features.regions import RegionFeatures
from docgraph.inference.builtin import model_path
from docgraph.inference.exported import ExportedClassifier, ExportedExtractor
from docgraph.inference.migrations import from_format_1
from docgraph.inference.model import Manifest, Model
from docgraph.installation import needing_full_install
from docgraph.reading.files import is_stray
from docgraph.reading.reader import Reader
from docgraph.storage.cache import cache_key

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
_TASKS: dict[str, tuple[Any, Any]] = {
    "extraction": (LineFeatures, ExportedExtractor),
    "classification": (RegionFeatures, ExportedClassifier),
}


def checksum(path: Path) -> str:
    """Against damage, and quick enough to take of every file at every start."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def model_digest(folder: Path) -> str:
    """Names all that a model folder holds. After format 1, the manifest has the checksums."""
    manifest = (folder := model_path(folder)) / MANIFEST
    whole = json.loads(manifest.read_bytes())["format_version"] == 1
    files = sorted(filter(Path.is_file, folder.rglob("*"))) if whole else [manifest]
    return cache_key([checksum(path) for path in files if not is_stray(path.name)])


def load_model(
    folder: Path, trust_code: bool = False, device: str | None = None, exported: bool = True
) -> Model:
    """With its exported network, unless it has none or `device` names one other than the CPU."""
    if not ((folder := model_path(folder)) / MANIFEST).is_file():
        inner = folder / "model"
        remedy = f"Did you mean {inner}?" if inner.is_dir() else "`docgraph fit` writes RUN/model."
        raise ModelError(f"{folder} is no model folder: it has no {MANIFEST}. {remedy}")
    try:
        return _build(folder.resolve(), trust_code, device, exported and device in (None, "cpu"))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"The model in {folder} is damaged or incomplete ({type(error).__name__}: {error}). "
            "Copy the whole folder again."
        ) from error


def _build(folder: Path, trust_code: bool, device: str | None, exported: bool) -> Model:
    manifest = _checked_manifest(folder)
    features_kind, exported_kind = _TASKS[manifest["task"]]
    features = rebuild(features_kind, manifest["features"], trust_code)
    reader = rebuild(Reader, manifest["reader"], trust_code)
    if reader.layout:
        reader = replace(reader, layout=reader.layout.located(folder))
    if exported and manifest["exported"]:
        model = exported_kind(folder, manifest, reader, features)
    else:
        with needing_full_install(f"The device {device}" if manifest["exported"] else "This model"):
            stored = importlib.import_module("docgraph.nn.stored")
        model = stored.build_model(folder, manifest, reader, features, trust_code, device)
    model.restore(manifest)
    return model


def _checked_manifest(folder: Path) -> Manifest:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if manifest["format_version"] == 1:
        return from_format_1(manifest, folder)
    if manifest["format_version"] != FORMAT_VERSION:
        raise ModelError(
            f"The model in {folder} has format version {manifest['format_version']}, and this "
            f"docgraph reads up to version {FORMAT_VERSION}. Upgrade docgraph."
        )
    for name, saved in manifest["checksums"].items():
        if not (folder / name).is_file() or checksum(folder / name) != saved:
            raise ValueError(f"{name} is not the file that was saved")
    return manifest
