"""Which documents and labels a model has learned, so that a later fit knows what is new to it."""

from functools import cache

import numpy as np
import xxhash

from docgraph.datasets.examples import Example
from docgraph.training.run_folder import content_name

# A hash ends in so many bits of a label. The others tell the document and the field.
_LABEL_BITS = 24


class Learned:
    def __init__(self, hashes: np.ndarray | None) -> None:
        self._known = set() if hashes is None else set(hashes.tolist())
        # A fit asks about each document many times, and naming one reads the whole file.
        self._content_name = cache(content_name)

    def has_seen(self, example: Example) -> bool:
        return bool(self._known) and self._hashes(example)[0] in self._known

    def knows(self, example: Example) -> bool:
        """Whether it has also learned each of the labels, as they are now."""
        return bool(self._known) and self._known.issuperset(self._hashes(example))

    def and_also(self, examples: list[Example]) -> np.ndarray:
        """A label that has changed is forgotten, or changing it back would teach nothing."""
        hashes = [each for example in examples for each in self._hashes(example)]
        subjects = {each >> _LABEL_BITS for each in hashes}
        kept = (each for each in self._known if each >> _LABEL_BITS not in subjects)
        return np.array(sorted({*kept, *hashes}), np.uint64)

    def _hashes(self, example: Example) -> list[int]:
        """The document's, then one for each label. None can be read without the file."""
        labels = [(name, sorted(values)) for name, values in example.values.items()]
        parts = [(None, None), *labels, *example.sorted_rows().items(), ("", example.label)]
        content = self._content_name(example.source.path)
        return [
            _hash(content, name) >> _LABEL_BITS << _LABEL_BITS
            | _hash(content, label) >> 64 - _LABEL_BITS
            for name, label in parts
        ]


def _hash(*parts: object) -> int:
    return xxhash.xxh3_64_intdigest(ascii(parts).encode())
