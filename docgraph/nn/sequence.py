"""Layers that give each token the context of the reading order."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional


class DilatedConvolutions(nn.Module):
    """Residual convolutions over a batch's documents, laid end to end with zeros between them."""

    # Each new length costs the CPU a compilation of every layer, so lengths go up in steps.
    LENGTH_STEP = 64

    def __init__(self, width: int, dilations: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.gap, self.dropout = max(dilations), dropout
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in dilations)
        # Two-dimensional, since only those run on channels-last data without a copy.
        self.mixes = nn.ModuleList(
            nn.Conv2d(width, width, (1, 3), padding=(0, step), dilation=(1, step))
            for step in dilations
        )

    def forward(self, tokens: Tensor, counts: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():  # One document, which needs no gaps.
            return self._convolved(tokens, 1)
        places = torch.arange(len(tokens), device=tokens.device)
        places = places + self.gap * torch.repeat_interleave(counts)
        length = len(tokens) + self.gap * len(counts)
        step = max(self.LENGTH_STEP, 2 ** (length.bit_length() - 4))
        row = tokens.new_zeros(length + -length % step, tokens.shape[1])
        is_token = row[:, :1].index_fill(0, places, 1)
        return self._convolved(row.index_copy(0, places, tokens), is_token).index_select(0, places)

    def _convolved(self, row: Tensor, is_token: Tensor | int) -> Tensor:
        for norm, mix in zip(self.norms, self.mixes, strict=True):
            mixed = mix((norm(row) * is_token)[None, None].permute(0, 3, 1, 2)).relu_()
            row = row + quick_dropout(
                mixed.permute(0, 2, 3, 1).flatten(0, 2), self.dropout, self.training
            )
        return row


class BiLstm(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)
        self.dropout = dropout

    def forward(self, tokens: Tensor, counts: Tensor) -> Tensor:
        # One document at a time: on a CPU, torch has a fast kernel only for unpacked input.
        read = [self.lstm(part)[0] if len(part) else part for part in tokens.split(counts.tolist())]
        return tokens + quick_dropout(torch.cat(read), self.dropout, self.training)


def quick_dropout(rows: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout whose rows share a small pool of masks: on a CPU, drawing random numbers is slow."""
    if not training or not rate:
        return rows
    pool = functional.dropout(rows.new_ones(64, rows.shape[1]), rate)
    return rows * pool.index_select(0, torch.randint(len(pool), (len(rows),), device=rows.device))
