"""The base model: the network of `builtin:invoices`, with the heads of many more fields."""

import json
from pathlib import Path

import safetensors.torch
from safetensors import safe_open

from docgraph.components import rebuild
from docgraph.fields.schema import Schema
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.builtin import FOLDER, INVOICES, model_path
from docgraph.inference.model_folder import MANIFEST
from docgraph.nn.models import TorchExtractor
from docgraph.nn.stored import WEIGHTS
from docgraph.nn.tagger import TaggerSettings
from docgraph.nn.transfer import is_head
from docgraph.reading.reader import Reader

HEADS = "heads.safetensors"


def untrained_base(settings: TaggerSettings, schema: Schema) -> TorchExtractor:
    return TorchExtractor(Reader(), LineGraphBuilder(columns=True), settings, schema)


def save_heads(base: TorchExtractor, folder: Path) -> None:
    weights = base.network.state_dict().items()
    heads = {name: each.half() for name, each in weights if is_head(name)}
    schema = base.schema.model_dump_json(exclude_defaults=True)
    (folder / HEADS).write_bytes(safetensors.torch.save(heads, {"schema": schema}))


def load_base() -> TorchExtractor:
    invoices = model_path(INVOICES)
    settings = json.loads((invoices / MANIFEST).read_bytes())["network"]
    with safe_open(FOLDER / HEADS, "pt") as file:
        schema = Schema.model_validate_json(file.metadata()["schema"])
    base = untrained_base(rebuild(TaggerSettings, settings, False), schema)
    weights = safetensors.torch.load_file(invoices / WEIGHTS)
    base.network.load_state_dict(weights | safetensors.torch.load_file(FOLDER / HEADS))
    base.network.eval()
    return base
