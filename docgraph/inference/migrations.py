"""Opening the model folders of earlier releases. The folder itself is never changed."""

import json
from pathlib import Path
from typing import Any

import safetensors.numpy

from docgraph.encoders.tfidf import Tfidf
from docgraph.encoders.word2vec import WordVectors
from docgraph.features.terms import hashed
from docgraph.graphs.region_graph import Vocabularies

# The order of format 1's weights. One for each field follows.
_VALUE_EVIDENCE = (
    *("local_odds", "global_odds", "constant", "unreadable", "log_occurrences", "on_path"),
    *("runner_up", "log_path_values", "claimed", "log_ocr_words", "ocr_doubt"),
)


def from_format_1(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    promise = dict(manifest["calibration"])
    weights = promise.pop("weights")
    if manifest["task"] == "classification":
        return manifest | {
            "checksums": {},
            "calibration": _named(["odds", "constant"], weights),
            "promise": promise,
            "familiarity": {},
            "vocabularies": _hashed_vocabularies(manifest["graph"], folder),
        }
    names = [*_VALUE_EVIDENCE, *(f"field/{field['name']}" for field in manifest["fields"])]
    judge = {
        "selection": _named(names, manifest["selection"]),
        "calibration": _named(names, weights),
        "values": promise,
        # Whole records were not measured, so one passes only if its own confidence says so.
        "documents": {"threshold": promise["precision"]},
    }
    return manifest | {"checksums": {}, "judge": judge}


def _named(names: list[str], weights: list[float]) -> dict[str, Any]:
    return {"weights": dict(zip(names, weights, strict=True))}


def _hashed_vocabularies(graph: dict[str, Any], folder: Path) -> Vocabularies:
    word_vectors = tfidf = None
    if graph["word2vec"]:
        words = json.loads((folder / "word2vec.json").read_bytes())
        vectors = safetensors.numpy.load_file(folder / "word2vec.safetensors")["vectors"]
        word_vectors = WordVectors(list(map(hashed, words)), vectors)
    if graph["tfidf"]:
        tfidf = Tfidf.of(json.loads((folder / "tfidf.json").read_bytes()))
    return Vocabularies(word_vectors, tfidf)
