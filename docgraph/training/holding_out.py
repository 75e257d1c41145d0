"""Which training documents each fold holds out: some by chance, and some whole layouts."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from docgraph.storage.cache import cache_key

MOST_FOLDS = 3
# So many held-out documents of new layouts say how a model does on those.
_ENOUGH_NEW = 40
# The least share of the documents that a fold's whole layouts have, and the most that one has.
_LEAST_SHARE, _MOST_SHARE = 1 / 6, 0.5


class Fold(NamedTuple):
    # In the training split.
    places: frozenset[int] = frozenset()
    layouts: frozenset[Hashable] = frozenset()


def chance_folds(digests: Mapping[int, str], wanted: int) -> list[Fold]:
    """`digests` are by place. Copies of a file have one digest, and so share a fold."""
    wanted = min(wanted, len(digests))
    if wanted < 1 or len(digests) < MOST_FOLDS:
        return []
    chosen, count = (
        sorted(set(digests.values()))[:wanted],
        math.ceil(MOST_FOLDS * wanted / len(digests)),
    )
    folds = (set(chosen[number::count]) for number in range(count))
    return [
        Fold(frozenset(at for at, each in digests.items() if each in fold))
        for fold in folds
        if fold
    ]


def with_layouts(
    folds: Sequence[Fold], train: Mapping[int, Hashable], val: Sequence[Hashable]
) -> list[Fold]:
    """With whole layouts added, unless enough held-out documents are of new ones as it is."""
    sizes = Counter([*train.values(), *val])
    total, trained = sizes.total(), set(train.values())
    new = sum(each not in trained for each in val)
    for fold in folds:
        own = Counter(train[place] for place in fold.places if place in train)
        new += sum(count for layout, count in own.items() if count == sizes[layout])
    spare = [each for each in sorted(sizes, key=cache_key) if sizes[each] <= _MOST_SHARE * total]
    if new >= min(_ENOUGH_NEW, total / 3) or not spare:
        return list(folds)
    added = []
    for fold in folds or [Fold()]:
        layouts, documents = set[Hashable](), 0
        while spare and documents < _LEAST_SHARE * total:
            documents += sizes[spare[-1]]
            layouts.add(spare.pop())
        left = [at for at, each in train.items() if at not in fold.places and each not in layouts]
        added.append(fold._replace(layouts=frozenset(layouts)) if left else fold)
    return added
