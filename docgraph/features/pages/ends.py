"""How much a page is like those that open the training documents, and those that close them."""

from typing import NamedTuple

import numpy as np

from docgraph.features.pages.profile import Profile

# The length of a page's image features, beside its terms' length of 1.
_IMAGE_LENGTH = 0.5


class Ends(NamedTuple):
    """A linear model. Its arrays for images are empty if it sees none."""

    # Of the training pages' image features
    mean: np.ndarray
    spread: np.ndarray
    # A row a term, then a row an image feature; a column for opening and one for closing
    weights: np.ndarray
    bias: np.ndarray

    def look(self, page: Profile) -> np.ndarray:
        if page.image is None or not page.image.any():
            return np.zeros_like(self.mean)
        scaled = (page.image - self.mean) / self.spread
        return _IMAGE_LENGTH * scaled / (np.linalg.norm(scaled) or 1)

    def scores(self, page: Profile) -> np.ndarray:
        for_images = self.weights[len(self.weights) - len(self.mean) :]
        return page.weights @ self.weights[page.columns] + self.look(page) @ for_images + self.bias

    def evidence(self, before: Profile, after: Profile) -> dict[str, float]:
        (opened, closes), (opens, closing) = self.scores(before), self.scores(after)
        alike = self.look(before) @ self.look(after) / _IMAGE_LENGTH**2
        found = {"opens": opens, "closes": closes, "opened": opened, "closing": closing}
        return {name: float(value) for name, value in (found | {"look": alike}).items()}
