"""Opening the model folders of earlier releases. The folder itself is never changed."""

import json
from pathlib import Path
from typing import Any

import safetensors.numpy

from docgraph.features.regions import Vocabularies
from docgraph.features.terms import hashed
from docgraph.features.tfidf import Tfidf
from docgraph.features.word2vec import WordVectors

# The order of format 1's weights. One for each field follows.
_VALUE_EVIDENCE = (
    *("local_odds", "global_odds", "constant", "unreadable", "log_occurrences", "on_path"),
    *("runner_up", "log_path_values", "claimed", "log_ocr_words", "ocr_doubt"),
)

# Format 1 named its parts by where their modules lay.
_PARTS = {
    "docgraph.reading.ocr.rapid.RapidOcr": "rapid_ocr.v1",
    "docgraph.reading.ocr.tesseract.Tesseract": "tesseract.v1",
    "docgraph.reading.layout.tesseract_blocks.TesseractBlocks": "tesseract_blocks.v1",
    "docgraph.reading.layout.transformers.TransformersLayout": "transformers_layout.v1",
    "docgraph.reading.layout.detectron2.Detectron2Layout": "detectron2_layout.v1",
    "docgraph.encoders.timm_crops.TimmCrops": "timm_crops.v1",
    "docgraph.encoders.page_transformer.PageTransformer": "page_transformer.v1",
    "docgraph.encoders.transformer.Transformer": "transformer.v1",
    "docgraph.nn.baselines.PageHead": "page_head.v1",
    "docgraph.nn.baselines.TransformerHead": "transformer_head.v1",
    "docgraph.nn.baselines.WordLstm": "word_lstm.v1",
}
_TASK_PARTS = {
    "extraction": ("line_features.v1", "tagger.v1"),
    "classification": ("region_features.v1", "sorter.v1"),
}
# By part, the settings that came after format 1, with the values that its models get.
_LATER_SETTINGS: dict[str, dict[str, Any]] = {
    "reader": {"trust_scanner_text": False},
    "tesseract.v1": {"halve": False},
    "line_features.v1": {"columns": False},
    "sorter.v1": {"pooling": "sort", "exemplars": 0},
    "tfidf": {"lines": False},
    "tagger.v1": {"links": True},
}


def from_format_1(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    features_name, network_name = _TASK_PARTS[manifest["task"]]
    features, network = dict(manifest["graph"]), manifest["network"]
    encoders = {name: features.pop(name) for name in ("image_encoder", "text_encoder")}
    if features.get("tfidf"):
        features["tfidf"] = _LATER_SETTINGS["tfidf"] | features["tfidf"]
    if "class_path" not in network:
        network = _part(network_name, network)
    return manifest | {
        "reader": _LATER_SETTINGS["reader"] | _renamed(manifest["reader"]),
        "features": _part(features_name, features),
        "encoders": {name: _renamed(each) for name, each in encoders.items() if each},
        "network": _renamed(network),
        "exported": False,
        "vocabularies": _hashed_vocabularies(features, folder),
        **_confidence(manifest),
    }


def _part(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "settings": _LATER_SETTINGS.get(name, {}) | settings}


def _renamed(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    # A user's own part may hold others.
    part = {name: _renamed(value) for name, value in part.items()}
    if "class_path" not in part:
        return part
    if name := _PARTS.get(part["class_path"]):
        return _part(name, part["init_args"])
    return {"class_path": part["class_path"], "settings": part["init_args"]}


def _confidence(manifest: dict[str, Any]) -> dict[str, Any]:
    promise = dict(manifest["calibration"])
    weights = promise.pop("weights")
    if manifest["task"] == "classification":
        return {
            "calibration": _named(["odds", "constant"], weights),
            "promise": promise,
            "familiarity": {},
            "often_illegible": [],
            "least_support": None,
            "cuts": None,
        }
    names = [*_VALUE_EVIDENCE, *(f"field/{field['name']}" for field in manifest["fields"])]
    judge = {
        "selection": _named(names, manifest["selection"]),
        "calibration": _named(names, weights),
        "values": promise,
        # Whole records were not measured, so one passes only if its own confidence says so.
        "documents": {"threshold": promise["threshold"] and max(promise.values())},
    }
    return {"judge": judge}


def _named(names: list[str], weights: list[float]) -> dict[str, Any]:
    return {"weights": dict(zip(names, weights, strict=True))}


def _hashed_vocabularies(graph: dict[str, Any], folder: Path) -> Vocabularies:
    word_vectors = tfidf = None
    if graph.get("word2vec"):
        words = json.loads((folder / "word2vec.json").read_bytes())
        vectors = safetensors.numpy.load_file(folder / "word2vec.safetensors")["vectors"]
        word_vectors = WordVectors(list(map(hashed, words)), vectors)
    if graph.get("tfidf"):
        tfidf = Tfidf.of(json.loads((folder / "tfidf.json").read_bytes()))
    return Vocabularies(word_vectors, tfidf)
