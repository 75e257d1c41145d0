"""Writing a torch model as a model folder, and building it again from one."""

import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import safetensors.numpy
import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from docgraph import __version__
from docgraph.components import describe, rebuild
from docgraph.encoders.base import Encoder
from docgraph.errors import ModelError
from docgraph.features.lines import LineFeatures
from docgraph.features.regions import RegionFeatures
from docgraph.fields.schema import Schema
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.graphs.region_graph import RegionGraphBuilder
from docgraph.inference.cuts import Cutter
from docgraph.inference.model import Manifest
from docgraph.inference.model_folder import FORMAT_VERSION, MANIFEST, checksum, load_model
from docgraph.nn.baselines import Baseline
from docgraph.nn.export import export
from docgraph.nn.models import TorchClassifier, TorchExtractor, TorchModel, usable_device
from docgraph.nn.sorter import SorterSettings
from docgraph.nn.syllabus import Syllabus
from docgraph.nn.tagger import TaggerSettings
from docgraph.reading.reader import Reader

WEIGHTS, LEARNED = "network.safetensors", "learned.safetensors"


def save_model(model: TorchModel, folder: Path, halved: bool = False) -> None:
    """Write a new model folder. It appears whole or not at all.

    `halved` stores the weights in 16 bits. The network still computes in 32.
    """
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            staged = Path(scratch, folder.name)
            staged.mkdir()
            _write(model, staged, halved)
            staged.rename(folder)
    except (OSError, SafetensorError) as error:
        raise ModelError(
            f"Cannot write the model to {folder}: {error}. Mend that and run the same command "
            f"with --run_dir {folder.parent}: the checkpoints are kept."
        ) from error


def _write(model: TorchModel, folder: Path, halved: bool) -> None:
    model.move_to(usable_device("cpu"))
    reader = model.reader
    if reader.layout:
        reader = replace(reader, layout=reader.layout.bundle(folder))
    if isinstance(model, TorchClassifier):
        model.save_arrays(folder)
    weights = {
        name: (each.half() if halved else each).contiguous()
        for name, each in _own_weights(model).items()
    }
    safetensors.torch.save_file(weights, folder / WEIGHTS)
    if model.learned is not None:
        safetensors.numpy.save_file({"hashes": model.learned}, folder / LEARNED)
    manifest = {
        "format_version": FORMAT_VERSION,
        "docgraph_version": __version__,
        "task": model.task,
        "reader": describe(reader),
        "features": describe(model.features),
        "encoders": {
            name: describe(encoder.bundle(folder / name))
            for name, encoder in model.builder.encoders.items()
        },
        "network": describe(model.settings),
        "exported": export(model, folder, halved),
        **model.manifest(),
    }
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest["checksums"] = {each.relative_to(folder).as_posix(): checksum(each) for each in files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), "utf-8")
    for path in [*files, folder / MANIFEST]:
        # safetensors makes its files private, and a service may run as another user.
        shutil.copymode(folder / MANIFEST, path)
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _own_weights(model: TorchModel) -> dict[str, Tensor]:
    """All but a tuned encoder's weights, which are saved with that encoder."""
    weights = model.network.state_dict()
    return {name: each for name, each in weights.items() if not name.startswith("pretrained.")}


def load_torch_model(folder: Path, trust_code: bool = False) -> TorchModel:
    """On the CPU, whether or not it has an exported network."""
    model = load_model(folder, trust_code, device="cpu", exported=False)
    assert isinstance(model, TorchModel)
    return model


def build_model(
    folder: Path,
    manifest: Manifest,
    reader: Reader,
    features: LineFeatures | RegionFeatures,
    trust_code: bool,
    device: str | None,
) -> TorchModel:
    parts: dict[str, Any] = {
        name: rebuild(Encoder, description, trust_code).located(folder)  # type: ignore[type-abstract]
        for name, description in manifest["encoders"].items()
    }
    model: TorchModel
    if isinstance(features, LineFeatures):
        tagger = rebuild(TaggerSettings, manifest["network"], trust_code)
        lines = LineGraphBuilder(**vars(features), **parts)
        model = TorchExtractor(reader, lines, tagger, Schema.of_manifest(manifest))
    else:
        kinds: Any = SorterSettings if manifest["network"].get("name") == "sorter.v1" else Baseline
        sorter = rebuild(kinds, manifest["network"], trust_code)
        regions = RegionGraphBuilder(**vars(features), **parts)
        vocabularies = manifest.get("vocabularies") or features.load_vocabularies(folder)
        model = TorchClassifier(reader, regions, sorter, manifest["classes"], vocabularies)
        model.cutter, model.syllabus = Cutter.load(folder, manifest), Syllabus.load(folder)
    weights = safetensors.torch.load_file(folder / WEIGHTS)
    if differing := weights.keys() ^ _own_weights(model).keys():
        raise ValueError(f"{WEIGHTS} and the manifest disagree about {min(differing)}")
    model.network.load_state_dict(weights, strict=False)
    if (folder / LEARNED).exists():
        model.learned = safetensors.numpy.load_file(folder / LEARNED)["hashes"]
    model.network.eval()
    model.move_to(usable_device(device))
    return model
