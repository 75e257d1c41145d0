"""Generated documents as the base model trains on them, kept in files of a few hundred each."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from docgraph.features.lines import LineArrays, LineFeatures
from docgraph.features.spelling import SHAPE_COLUMNS
from docgraph.fields.places import places_of
from docgraph.fields.tokens import Span
from docgraph.graphs.line_graph import LineGraph
from docgraph.samples.varied.generate import Generated, Place, generate
from docgraph.samples.varied.schema import CELLS, FIELDS, LINES
from docgraph.storage.atomic import atomic_write
from docgraph.training.batches import pack
from docgraph.training.row_targets import GroupTargets, RowTarget, RowTargets
from docgraph.training.targets import Targets

A_FILE = 500
_BATCH_TOKENS, _BATCH_DOCUMENTS = 4096, 32
# Some OCR gives capitals only.
_IN_CAPITALS = 0.12
_LEADS = "amount", "unit_price", *CELLS


class Lesson(NamedTuple):
    arrays: LineArrays
    targets: Targets
    rows: RowTargets

    @property
    def graph(self) -> LineGraph:
        halved = self.arrays.word_geometry
        assert halved is not None
        return LineGraph.of(self.arrays._replace(word_geometry=halved.astype(np.float32)))


def write_lessons(folder: Path, number: int) -> Path:
    """The file of this number. One that an interrupted run left is not made again."""
    path = folder / f"lessons-{number}.pickle"
    if not path.exists():
        lessons = list(map(lesson, range(number * A_FILE, (number + 1) * A_FILE)))
        with atomic_write(path) as temporary:
            temporary.write_bytes(pickle.dumps(lessons))
    return path


def read_lessons(path: Path) -> list[Lesson]:
    return pickle.loads(path.read_bytes())


def lesson_batches(files: Sequence[Path], chance: Random) -> Iterator[list[Lesson]]:
    """One pass. A batch's documents are about equally long, so that little is padding."""
    for path in chance.sample(files, len(files)):
        lessons = read_lessons(path)
        sizes = [len(each.arrays.words) for each in lessons]
        order = sorted(range(len(sizes)), key=lambda at: sizes[at] * chance.uniform(1, 1.25))
        batches = pack(order, sizes, _BATCH_DOCUMENTS, _BATCH_TOKENS)
        chance.shuffle(batches)
        yield from ([lessons[at] for at in batch] for batch in batches)


def lesson(seed: int) -> Lesson:
    made = generate(seed)
    arrays = LineFeatures(columns=True).arrays(made.document, made.tokens)
    assert arrays.word_geometry is not None
    if Random(-seed).random() < _IN_CAPITALS:
        arrays.shapes[:, SHAPE_COLUMNS.index("case")] = 0
    rows = GroupTargets(tuple(map(_row, filter(None, made.row_marks[LINES]))), ())
    return Lesson(
        arrays._replace(word_geometry=arrays.word_geometry.astype(np.float16)),
        _targets(made),
        RowTargets((rows,), places_of(made.tokens)),
    )


def _targets(made: Generated) -> Targets:
    """Each printing is a value of its own, since all are known to be meant.

    A field cannot give a value that has other text between its lines, so that teaches nothing.
    """
    known = tuple(all(len(place) == 1 for place in made.marks[name]) for name in FIELDS)
    occurrences = tuple(
        (column, number, *place[0])
        for column, name in enumerate(FIELDS)
        for number, place in enumerate(made.marks[name] if known[column] else ())
    )
    return Targets(known, occurrences, {})


def _row(places: dict[str, Place]) -> RowTarget:
    start = next(places[name] for name in _LEADS if name in places)[0].start
    cells = tuple((places[name],) if name in places else () for name in CELLS)
    return RowTarget(cells, ((Span(start, start + 1),),))
