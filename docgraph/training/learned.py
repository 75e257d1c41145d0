"""Which documents and labels a model has learned, so that a later fit knows what is new to it."""

import numpy as np
import xxhash

from docgraph.datasets.examples import Example
from docgraph.training.run_folder import content_name


def _hashes(example: Example) -> list[int]:
    """The document's, then one for each label. Nothing can be read from them without the file."""
    labels = [(name, sorted(values)) for name, values in example.values.items()]
    parts = [None, *labels, *example.sorted_rows().items(), example.label]
    content = content_name(example.source.path)
    return [xxhash.xxh3_64_intdigest(ascii((content, each)).encode()) for each in parts]


class Learned:
    def __init__(self, hashes: np.ndarray | None) -> None:
        self._hashes = set() if hashes is None else set(hashes.tolist())

    def has_seen(self, example: Example) -> bool:
        return bool(self._hashes) and _hashes(example)[0] in self._hashes

    def knows(self, example: Example) -> bool:
        """Whether it has also learned each of the labels, as they are now."""
        return bool(self._hashes) and self._hashes.issuperset(_hashes(example))

    def and_also(self, examples: list[Example]) -> np.ndarray:
        return np.array(sorted(self._hashes.union(*map(_hashes, examples))), np.uint64)
