"""How like a class's training documents a page looks.

A linear readout says only which class is nearest. A page of no known class is near to none.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

# The cosine that a page and the nearest of its class commonly have, and what more is worth.
_USUAL, _TO_MARGIN = 0.5, 0.7


class Exemplars(nn.Module):
    def __init__(self, classes: int, count: int, width: int) -> None:
        super().__init__()
        # Of length 1, and zeros where a class has fewer.
        self.rows = nn.Buffer(torch.zeros(classes, count, width))

    def forward(self, images: Tensor) -> Tensor:
        """What each class's margin gains, from the documents' standardised image features."""
        return _margins(self._cosines(images), images)

    def _cosines(self, images: Tensor) -> Tensor:
        classes, count, _ = self.rows.shape
        products = functional.normalize(images) @ self.rows.flatten(0, 1).T
        return products.reshape(-1, classes, count)

    def learn(self, images: Tensor, labels: Sequence[int], keep: bool) -> Tensor:
        """Take an even sample of each class, and with `keep` as many earlier ones as have room.

        Returns each row's place among the documents, or -1.
        """
        count = self.rows.shape[1]
        places = torch.full(self.rows.shape[:2], -1)
        for label, rows in enumerate(self.rows):
            own = torch.tensor(np.flatnonzero(np.equal(labels, label)))
            earlier = rows[rows.any(1) & keep]
            room = min(len(own), max(count - len(earlier), count // 2))
            own = own[torch.arange(room) * len(own) // max(room, 1)]
            chosen = torch.cat([functional.normalize(images[own]), earlier])[:count]
            rows.zero_()[: len(chosen)] = chosen
            places[label, :room] = own
        return places

    def without(self, image: Tensor, left_out: Tensor) -> Tensor:
        """One document's gains, if the rows that are marked had not been learned."""
        return _margins(self._cosines(image[None]).masked_fill(left_out, 0), image[None])[0]


def _margins(cosines: Tensor, images: Tensor) -> Tensor:
    """Plain text has nothing to see, and neither gains nor loses."""
    return _TO_MARGIN * (cosines.amax(2) - _USUAL) * (images != 0).any(1, keepdim=True)
