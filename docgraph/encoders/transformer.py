"""Any transformers text encoder, run over a whole document in overlapping windows."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from docgraph.encoders.base import Pieces, TextEncoder
from docgraph.errors import ConfigError
from docgraph.hub import from_pretrained

# Layout models such as LayoutLM take boxes on a grid of this size.
BOX_GRID = 1000
# SentencePiece starts a word with this. Before a Chinese character it is a piece of its own.
WORD_MARK = "\u2581"
# Training holds this many of a document's states at once: BERT-base's, for two windows.
HELD_STATES = 1024 * 12 * 768

Window = tuple[int, int, int, int]


def windows(length: int, size: int) -> list[Window]:
    """Cover `length` pieces. Each window is (start, stop) and the part of it whose states count.

    A piece is taken from a window in which it has context on both sides.
    """
    margin = size // 16
    found, kept = [], 0
    while True:
        start = max(kept - margin, 0)
        stop = min(start + size, length)
        keep_until = length if stop == length else stop - margin
        found.append((start, stop, kept, keep_until))
        if stop == length:
            return found
        kept = keep_until


def batches(spans: list[Window], most: int) -> list[list[Window]]:
    """Windows to read at once. The last goes alone: it is shorter, and would need padding."""
    *full, last = spans
    return [*(full[i : i + most] for i in range(0, len(full), most)), [last]]


@dataclass(frozen=True)
class Transformer(TextEncoder):
    """A pretrained text encoder.

    Args:
        name: A model on huggingface.co, or a folder.
        frozen: Compute its output once and cache it, rather than tune it.
        window: Pieces read at a time. Longer documents are read in overlapping windows.
        layers: Keep only this many of its lowest layers; 0 is its embeddings alone.
        attention_dropout: Drop attention weights in tuning. A CPU is slow to draw the masks.
        tune_vocabulary: Tune the pieces' own vectors too: most of a multilingual model's weights.
    """

    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    frozen: bool = True
    window: int = 512
    layers: int | None = None
    attention_dropout: bool = True
    tune_vocabulary: bool = True

    def load(self) -> Any:
        from transformers import AutoConfig, AutoModel

        overrides: dict[str, float] = {}
        if self.layers is not None:
            overrides["num_hidden_layers"] = self.layers
        if not self.attention_dropout:
            # BERT's name for it, and DistilBERT's. A config takes only the names that it has.
            overrides |= {"attention_probs_dropout_prob": 0.0, "attention_dropout": 0.0}
        config = from_pretrained(AutoConfig, self.name, **overrides)
        model = from_pretrained(AutoModel, self.name, config=config, dtype=torch.float32)
        longest = getattr(model.config, "max_position_embeddings", self.window)
        if not 16 <= self.window <= longest:
            raise ConfigError(f"The window of {self.name} must be from 16 to {longest} pieces.")
        for name, weights in model.named_parameters():
            # The pooler's output is never used, and DDP refuses weights that get no gradient.
            weights.requires_grad = not self.frozen and not name.startswith("pooler")
        if not self.tune_vocabulary:
            model.get_input_embeddings().requires_grad_(False)
        return model

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        tokenizer = from_pretrained(AutoTokenizer, self.name)
        if None in (tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise ConfigError(f"{self.name} is no encoder of BERT's kind: it has no [CLS] token.")
        return tokenizer

    def fetch(self) -> None:
        super().fetch()
        self.split(["tokenizer"])

    @property
    def width(self) -> int:
        model: Any = self.module
        return model.config.hidden_size

    def split(self, words: Sequence[str]) -> Pieces:
        distinct = list(dict.fromkeys(words))
        encoded = self.tokenizer(distinct, add_special_tokens=False).input_ids if words else []
        unknown = [self.tokenizer.unk_token_id]
        # Bare marks say nothing, and would make up half of a Chinese text.
        mark = self.tokenizer.convert_tokens_to_ids(WORD_MARK)
        if mark not in unknown:
            encoded = [[piece for piece in ids if piece != mark] for ids in encoded]
        pieces = {word: ids or unknown for word, ids in zip(distinct, encoded, strict=True)}
        ids = torch.tensor([piece for word in words for piece in pieces[word]], dtype=torch.long)
        counts = torch.tensor([len(pieces[word]) for word in words], dtype=torch.long)
        return Pieces(ids, torch.repeat_interleave(counts))

    def encode(self, pieces: Pieces, boxes: Tensor) -> Tensor:
        ids, tokens = pieces.ids.to(self.device), pieces.tokens.to(self.device)
        grid = (boxes.to(self.device)[tokens].clamp(0, 1) * BOX_GRID).long()
        model: Any = self.module
        # In bf16, a CPU trains faster with plain attention than with torch's fused kernel.
        plain = torch.is_grad_enabled() and torch.is_autocast_enabled("cpu")
        model.set_attn_implementation(
            model.get_correct_attn_implementation("eager" if plain else None)
        )
        held = HELD_STATES // (max(model.config.num_hidden_layers, 1) * self.width)
        summaries, kept = [], []
        for batch in batches(windows(len(ids), self.window - 2), max(held // self.window, 1)):
            inputs = [torch.stack([each[a:b] for a, b, *_ in batch]) for each in (ids, grid)]
            if len(ids) > held and torch.is_grad_enabled():
                # Recomputed in the backward pass, so that memory holds one batch at a time.
                read = checkpoint(self._read_windows, *inputs, use_reentrant=False)
            else:
                read = self._read_windows(*inputs)
            for (start, _, keep_from, keep_until), states in zip(batch, read, strict=True):
                summaries.append(states[0])
                kept.append(states[1 + keep_from - start : 1 + keep_until - start])
        states = torch.cat(kept)
        sums = states.new_zeros(len(boxes), self.width).index_add(0, tokens, states)
        means = sums / torch.bincount(tokens, minlength=len(boxes))[:, None]
        return torch.cat([torch.stack(summaries).mean(0, keepdim=True), means])

    def _read_windows(self, ids: Tensor, boxes: Tensor) -> Tensor:
        ids = functional.pad(ids, (1, 0), value=self.tokenizer.cls_token_id)
        inputs = {"input_ids": functional.pad(ids, (0, 1), value=self.tokenizer.sep_token_id)}
        if "bbox" in inspect.signature(self.module.forward).parameters:
            boxes = functional.pad(boxes, (0, 0, 1, 0))
            inputs["bbox"] = functional.pad(boxes, (0, 0, 0, 1), value=BOX_GRID)
        return self.module(**inputs).last_hidden_state.float()

    def bundle(self, folder: Path) -> Self:
        model: Any = self.module
        model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        return replace(self, name=folder.name)

    def located(self, parent: Path) -> Self:
        return replace(self, name=str(parent / self.name))
