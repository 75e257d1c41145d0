"""A document of some of the pages that were read, as if they were a file of their own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from docgraph.document import Document
from docgraph.reading.looks import Look
from docgraph.storage.cache import cache_key

# A reading, and a page's index in it.
Leaf = tuple[Document, int]


@dataclass(frozen=True)
class _Sights:
    look: Look
    leaves: Sequence[Leaf]

    def __getitem__(self, index: int) -> Any:
        document, own = self.leaves[index]
        return document.sights[self.look][own]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self.leaves)))


def excerpt(leaves: Sequence[Leaf]) -> Document:
    """The pages may come from several readings of one file."""
    first = leaves[0][0]
    return replace(
        first,
        key=cache_key([(document.key, index) for document, index in leaves]),
        pages=tuple(document.pages[index] for document, index in leaves),
        sights={look: _Sights(look, leaves) for look in first.sights},
    )
