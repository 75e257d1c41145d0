"""Giving one extraction network the weights of another, whose fields and rows may differ."""

from collections.abc import Mapping

import torch
from torch import Tensor

from docgraph.nn.tagger import Tagger, TaggerSettings

REMEDY = "so its weights would not fit. Leave that setting out, or leave out --init_from."


def is_head(name: str) -> bool:
    """Whether a network's weights of this name are those of particular fields or cells."""
    return name.startswith("crf.") or ".emit.1." in name or ".linker.kinds." in name


def differing(settings: TaggerSettings, source: TaggerSettings) -> str | None:
    """A setting by which the source's weights would mean nothing, if there is one."""
    names = "width", "spelling", "hash_buckets", "context", "graph_width", "heads"
    return next((each for each in names if getattr(settings, each) != getattr(source, each)), None)


@torch.no_grad()
def take_weights(network: Tagger, source: Tagger, columns: Mapping[int, int]) -> None:
    """`columns` says which of the source's each column of tags starts as."""
    fields = {own: other for own, other in columns.items() if own < network.fields}
    cells = {
        own - network.fields: other - source.fields
        for own, other in columns.items()
        if own not in fields
    }
    for number, member in enumerate(network.members):
        theirs = source.members[number % len(source.members)].state_dict()
        for name, weights in member.state_dict().items():
            if name not in theirs:
                # A new encoder's part adds nothing until it has learned what helps.
                if name.startswith("from_pretrained."):
                    weights.zero_()
            elif name.startswith("emit.1."):
                _copy_rows(weights, theirs[name], columns, 4)
            elif name.startswith("linker.kinds."):
                _copy_rows(weights, theirs[name], cells, 2)
            elif weights.shape == theirs[name].shape:
                weights.copy_(theirs[name])
    if network.crf and source.crf:
        for own, other in fields.items():
            network.crf.chains[own].load_state_dict(source.crf.chains[other].state_dict())


def _copy_rows(weights: Tensor, source: Tensor, places: Mapping[int, int], each: int) -> None:
    for own, other in places.items():
        weights[own * each : (own + 1) * each] = source[other * each : (other + 1) * each]
