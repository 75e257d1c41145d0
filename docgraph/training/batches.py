"""Grouping documents into batches, and dealing the batches to ranks."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from lightning import Trainer

from docgraph.datasets.examples import Example
from docgraph.graphs.topology import Movable
from docgraph.inference.model import Reading
from docgraph.storage.shelf import Kept, Mapped


@dataclass(frozen=True)
class Item:
    """A labelled document as a graph. `position` is its place in its split."""

    position: int
    example: Example
    kept_reading: Kept[Reading]
    kept_graph: Kept[Any]
    size: int
    # False for a second reading of a document, or a copy that is made for training.
    scored: bool = field(default=True, kw_only=True)

    @property
    def reading(self) -> Reading:
        return self.kept_reading.get()

    @property
    def graph(self) -> Any:
        return self.kept_graph.get()


def graphs_of(items: Sequence[Item]) -> Sequence[Any]:
    return Mapped(lambda item: item.graph, items)


AnyItem = TypeVar("AnyItem", bound=Item)


@dataclass(frozen=True)
class Batch(Movable, Generic[AnyItem]):
    """`counted` is false for a batch that a rank gets only to keep in step with the others."""

    graph: Any
    items: list[AnyItem]
    counted: bool


def pack(
    order: Sequence[int], sizes: Sequence[int], most_items: int, budget: float
) -> list[list[int]]:
    """Cut `order` into batches whose size, once padded to their longest, is within `budget`."""
    batches: list[list[int]] = []
    longest = 0
    for index in order:
        longest = max(longest, sizes[index])
        if (
            not batches
            or len(batches[-1]) == most_items
            or longest * (len(batches[-1]) + 1) > budget
        ):
            batches.append([])
            longest = sizes[index]
        batches[-1].append(index)
    return batches


class EvaluationBatches:
    """Every document once, over all ranks. A rank that would end early repeats one, uncounted."""

    def __init__(
        self, sizes: Sequence[int], most_items: int, budget: float, trainer: Trainer
    ) -> None:
        batches = pack(sorted(range(len(sizes)), key=sizes.__getitem__), sizes, most_items, budget)
        steps = math.ceil(len(batches) / trainer.world_size)
        own = [(batch, True) for batch in batches[trainer.global_rank :: trainer.world_size]]
        self.plan = own + [(batches[0], False) for _ in range(steps - len(own))]

    def __len__(self) -> int:
        return len(self.plan)

    def __iter__(self) -> Iterator[tuple[list[int], bool]]:
        return iter(self.plan)


def shuffled_batches(
    sizes: Sequence[int], most_items: int, budget: float, chance: random.Random
) -> list[list[int]]:
    """Documents mix with those of which equally many fit a batch, so the count never varies."""
    groups: dict[int, list[int]] = {}
    for index, size in enumerate(sizes):
        fitting = int(min(budget / max(size, 1), most_items))
        groups.setdefault(max(fitting, 1), []).append(index)
    batches = []
    for length, members in groups.items():
        chance.shuffle(members)
        batches += [members[i : i + length] for i in range(0, len(members), length)]
    chance.shuffle(batches)
    return batches


class TrainingBatches:
    """Shuffled batches: equally many in every epoch and on every rank.

    An epoch goes over a small data set several times, so as to have `least_steps` steps. Its order
    follows from the seed and the epoch's number, so a resumed fit goes on as it would have.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        most_items: int,
        budget: float,
        least_steps: int,
        trainer: Trainer,
        seed: int,
    ) -> None:
        self._shuffled = partial(shuffled_batches, sizes, most_items, budget)
        self.trainer, self.seed = trainer, seed
        one_pass = self._shuffled(random.Random(seed))
        self.steps = max(math.ceil(len(one_pass) / trainer.world_size), least_steps)

    def __len__(self) -> int:
        return self.steps

    def __iter__(self) -> Iterator[tuple[list[int], bool]]:
        chance = random.Random(f"{self.seed} {self.trainer.current_epoch}")
        rank, ranks = self.trainer.global_rank, self.trainer.world_size
        batches: list[list[int]] = []
        while len(batches) < self.steps * ranks:
            batches += self._shuffled(chance)
        for batch in batches[rank : self.steps * ranks : ranks]:
            yield batch, True
