"""How like a class's training documents a page looks.

A linear readout says only which class is nearest. A page of no known class is near to none.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

# Two training documents lie 1 apart on average, and one lies about so far from the nearest of its
# class. Past the farthest, more says nothing.
_USUAL, _FARTHEST = 0.6, 1.3
_TO_MARGIN = 0.6


class Exemplars(nn.Module):
    def __init__(self, classes: int, count: int, width: int) -> None:
        super().__init__()
        # Zeros where a class has fewer.
        self.rows = nn.Buffer(torch.zeros(classes, count, width))

    def forward(self, images: Tensor, left_out: Tensor | None = None) -> Tensor:
        """What each class's margin gains, from the documents' standardised image features.

        Plain text has nothing to see, so such a document or class neither gains nor loses.
        """
        classes, count, width = self.rows.shape
        rows = self.rows.flatten(0, 1)
        own, theirs = images.square().sum(1, keepdim=True), rows.square().sum(1)
        squares = (own + theirs - 2 * images @ rows.T).clamp(min=0) / (2 * width)
        unused = theirs == 0 if left_out is None else (theirs == 0) | left_out.flatten()
        distances = squares.sqrt().masked_fill(unused, _FARTHEST).reshape(-1, classes, count)
        seen = (own > 0) & (~unused).reshape(classes, count).any(1)
        return _TO_MARGIN * (_USUAL - distances.amin(2).clamp(max=_FARTHEST)) * seen

    def learn(self, images: Tensor, labels: Sequence[int], keep: bool) -> Tensor:
        """Take an even sample of each class, and with `keep` as many earlier ones as have room.

        Returns each row's place among the documents, or -1.
        """
        count = self.rows.shape[1]
        places = torch.full(self.rows.shape[:2], -1)
        for label, rows in enumerate(self.rows):
            own = ((torch.tensor(labels) == label) & images.any(1)).nonzero()[:, 0]
            earlier = rows[rows.any(1) & keep]
            room = min(len(own), max(count - len(earlier), count // 2))
            own = own[torch.arange(room) * len(own) // max(room, 1)]
            chosen = torch.cat([images[own], earlier])[:count]
            rows.zero_()[: len(chosen)] = chosen
            places[label, :room] = own
        return places
