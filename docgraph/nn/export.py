"""Exporting a trained network to ONNX, so that prediction needs no torch."""

import io
import logging
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

from docgraph.encoders.page_transformer import PageTransformer
from docgraph.features.columns import NEIGHBOURS, WORD_GEOMETRY_WIDTH
from docgraph.features.edges import with_loops
from docgraph.features.geometry import GEOMETRY_WIDTH
from docgraph.features.lines import LineArrays
from docgraph.features.regions import LAYOUT_WIDTH, RegionArrays
from docgraph.features.spelling import GRAMS_A_TOKEN, SHAPE_COLUMNS, SHAPE_VALUES
from docgraph.graphs.line_graph import LineGraph
from docgraph.graphs.region_graph import RegionGraph
from docgraph.graphs.topology import Topology
from docgraph.inference.exported import CHAINS, IMAGE_ENCODER, LINKER, NETWORK
from docgraph.inference.links import CHOICES, PAIR_WIDTH
from docgraph.inference.spans import Chain
from docgraph.nn.linker import STATE_WIDTH
from docgraph.nn.models import TorchClassifier, TorchExtractor, TorchModel
from docgraph.nn.sorter import Sorter
from docgraph.onnx_runtime import Session
from docgraph.storage.cache import Cache, cache_key

log = logging.getLogger(__name__)

_OPSET = 18

# Makes up a network's inputs, of about this many rows.
Example = Callable[[int], Mapping[str, np.ndarray | None]]


def export(model: TorchModel, folder: Path, halved: bool = False) -> bool:
    """Write the ONNX files if every part of the model can be exported, and say whether so."""
    model.network.eval()
    try:
        if isinstance(model, TorchExtractor):
            files = _extractor_files(model)
        else:
            assert isinstance(model, TorchClassifier)
            files = _classifier_files(model)
    # The exporter asserts what it cannot translate. No fit may be lost to that.
    except Exception as error:
        log.warning("The model will need torch to predict, as its export failed: %s", error)
        return False
    for name, content in files.items():
        (folder / name).write_bytes(_halved(content) if halved and name == NETWORK else content)
    return bool(files)


def _halved(content: bytes) -> bytes:
    """With its matrices in 16 bits. ONNX Runtime widens them once, as it loads them."""
    network = onnx.load_from_string(content)
    for stored in network.graph.initializer:
        if stored.data_type == onnx.TensorProto.FLOAT and len(stored.dims) > 1:
            name, half = stored.name, onnx.numpy_helper.to_array(stored).astype(np.float16)
            stored.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
            network.graph.node.insert(0, widen)
    return network.SerializeToString()


def _extractor_files(model: TorchExtractor) -> dict[str, bytes]:
    network = model.network
    if model.builder.encoders or network.settings.context == "lstm":
        return {}

    def emissions(**tensors: Tensor) -> tuple[Tensor, ...]:
        topology = _one_graph(tensors.pop("edges"), tensors["geometry"])
        scores, states = network.mean_scores(LineGraph.single(topology, **tensors))
        return functional.pad(scores, (1, 0)).transpose(0, 1), *([] if states is None else [states])

    def links(**tensors: Tensor) -> tuple[Tensor]:
        return (network.link(**tensors),)

    files = {NETWORK: _traced(network, emissions, partial(_line_example, model.features.columns))}
    if all(network.linkers):
        files[LINKER] = _traced(network, links, partial(_link_example, len(network.members)))
    if chains := model.chains:
        parts = map(np.stack, zip(*chains, strict=True))
        files[CHAINS] = safetensors.numpy.save(dict(zip(Chain._fields, parts, strict=True)))
    return files


def _classifier_files(model: TorchClassifier) -> dict[str, bytes]:
    network, encoder = model.network, model.builder.image_encoder
    if not isinstance(network, Sorter) or (encoder and type(encoder) is not PageTransformer):
        return {}

    def scores(**tensors: Tensor) -> tuple[Tensor, ...]:
        topology = _one_graph(tensors.pop("edges"), tensors["layout"])
        return tuple(network(RegionGraph.single(topology, **tensors)))

    files = {NETWORK: _traced(network, scores, lambda rows: _region_example(model, rows))}
    return files | ({IMAGE_ENCODER: _encoder_file(encoder)} if encoder else {})


def _encoder_file(encoder: Any) -> bytes:
    """It is frozen, so one export serves every fit."""

    def example(rows: int) -> dict[str, np.ndarray]:
        chance = np.random.default_rng(rows)
        square = chance.integers(256, size=(encoder.side, encoder.side, 3), dtype=np.uint8)
        return {"square": square, "boxes": np.sort(chance.random((rows, 4), np.float32))}

    cache, key = Cache("networks"), cache_key(encoder.fingerprint, _OPSET)
    if (content := cache.get(key)) is None:
        content = _traced(encoder.module, lambda **inputs: (encoder.pooled(**inputs),), example)
        content = _halved(content) if encoder.is_halved else content
        cache.put(key, content)
    return content


def _one_graph(edges: Tensor, nodes: Tensor) -> Topology:
    return Topology(None, edges[:, 0], edges[:, 1], edges.new_full([1], nodes.shape[0]))


class _Traceable(nn.Module):
    def __init__(self, network: nn.Module, run: Callable[..., Any], names: list[str]) -> None:
        super().__init__()
        self.network, self.run, self.names = network, run, names

    def forward(self, *tensors: Tensor) -> Any:
        return self.run(**dict(zip(self.names, tensors, strict=True)))


@torch.no_grad()
def _traced(network: nn.Module, run: Callable[..., Any], example: Example) -> bytes:
    """Trace `run` on one example. Raise unless it then agrees with torch on one of another size."""
    first, second = (
        {name: torch.from_numpy(each) for name, each in example(rows).items() if each is not None}
        for rows in (7, 40)
    )
    torch.onnx.register_custom_op_symbolic("aten::index_add", _index_add, _OPSET)
    torch.onnx.register_custom_op_symbolic("aten::scatter_reduce", _scatter_max, _OPSET)
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # Tracing takes a second, where torch.export takes longer than a small fit.
        torch.onnx.export(
            _Traceable(network, run, list(first)).eval(),
            tuple(first.values()),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=_OPSET,
            input_names=list(first),
            dynamic_axes={name: {0: f"{name}_rows"} for name in first if name != "square"},
        )
    outputs = Session(buffer.getvalue()).run({name: each.numpy() for name, each in second.items()})
    for ours, wanted in zip(outputs, run(**second), strict=True):
        if ours.shape != wanted.shape or not np.allclose(ours, wanted, rtol=1e-3, atol=1e-2):
            raise RuntimeError("the exported network gives other scores")
    return buffer.getvalue()


def _index_add(graph: Any, sums: Any, _dim: Any, index: Any, rows: Any, _alpha: Any) -> Any:
    """Along the first axis. torch's own translation loses rows that share an index."""
    column = graph.op("Unsqueeze", index, graph.op("Constant", value_t=torch.tensor([1])))
    return graph.op("ScatterND", sums, column, rows, reduction_s="add").setType(sums.type())


def _scatter_max(graph: Any, highest: Any, _dim: Any, index: Any, rows: Any, *_how: Any) -> Any:
    """torch's own translation branches on the rank at every run, and misstates its shape."""
    found = graph.op("ScatterElements", highest, index, rows, axis_i=0, reduction_s="max")
    return found.setType(highest.type())


def _edges(chance: np.random.Generator, nodes: int) -> np.ndarray:
    return with_loops(chance.integers(nodes, size=(3 * nodes, 2)), nodes)


def _line_example(columns: bool, rows: int) -> dict[str, np.ndarray]:
    chance, tokens = np.random.default_rng(rows), 3 * (rows - 1)
    arrays = LineArrays(
        edges=_edges(chance, rows),
        geometry=np.sort(chance.random((rows, GEOMETRY_WIDTH), np.float32))[
            chance.permutation(rows)
        ],
        token_nodes=np.arange(1, rows).repeat(3),
        grams=chance.integers(1, 1 << 30, (tokens, GRAMS_A_TOKEN), np.int32),
        shapes=chance.integers(SHAPE_VALUES, size=(tokens, len(SHAPE_COLUMNS)), dtype=np.uint8),
        words=np.arange(tokens) % (rows + 2),
    )
    if columns:
        words = tokens // 2 + 2
        arrays = arrays._replace(
            token_words=np.arange(tokens) // 2 + 1,
            word_geometry=chance.random((words, WORD_GEOMETRY_WIDTH), np.float32),
            word_neighbours=chance.integers(words, size=(words, len(NEIGHBOURS))),
        )
    return arrays._asdict()


def _link_example(members: int, rows: int) -> dict[str, np.ndarray]:
    chance = np.random.default_rng(rows)
    return {
        "kinds": np.arange(rows) % 2,
        "sources": chance.random((rows, members, STATE_WIDTH), np.float32),
        "targets": chance.random((rows, CHOICES, members, STATE_WIDTH), np.float32),
        "pairs": chance.random((rows, CHOICES, PAIR_WIDTH), np.float32),
    }


def _region_example(model: TorchClassifier, rows: int) -> dict[str, np.ndarray | None]:
    chance, builder = np.random.default_rng(rows), model.builder
    terms = len(model.vocabularies.tfidf or ())

    def features(part: Any, rows: int) -> np.ndarray | None:
        return chance.random((rows, part.width), np.float32) if part else None

    images = features(builder.image_encoder, rows)
    return RegionArrays(
        edges=_edges(chance, rows),
        layout=chance.random((rows, LAYOUT_WIDTH), np.float32),
        words=features(builder.word2vec, rows),
        images=None if images is None else images.astype(np.float16),
        page_images=features(builder.page_node and builder.image_encoder, 1),
        terms=chance.integers(terms, size=2 * rows, dtype=np.int32) if terms else None,
        term_weights=chance.random(2 * rows, np.float32) if terms else None,
        term_nodes=chance.integers(rows, size=2 * rows, dtype=np.int32) if terms else None,
    )._asdict()
