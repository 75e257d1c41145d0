"""From the marks of a group's columns to its rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from docgraph.fields.in_context import InContext, read_value
from docgraph.fields.places import places_of
from docgraph.fields.schema import Field, Group
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.links import CHOICES, Questions, Starts, ask, link_kind
from docgraph.inference.marks import Marks
from docgraph.inference.text_edges import with_ends_at_edges

# Takes the linker's inputs by name, and gives its scores.
Link = Callable[[dict[str, np.ndarray]], np.ndarray]

# A lead, or a reading of a cell, that is less likely is not looked into.
_LEAST_LEAD, _LEAST_READING, _LEAST_ONLY_READING = 0.03, 0.02, 0.002
# Two leads on a line that share a cell are one row, unless both are surer than this.
_SURE_LEAD = 0.95
_SURE_CUT = 0.9
# A cell of more is cut, and so has no chance of being right.
_MOST_PIECES = 200
_QUESTIONS_AT_A_TIME = 2048


class Cell(NamedTuple):
    """One way to fill a cell, and the chances of the steps that led to it."""

    # None if it is empty.
    read: InContext | None
    pieces: tuple[Span, ...]
    link: float
    start: float = 1.0
    # That its pieces end, and follow each other, as they do here.
    extent: float = 1.0

    @property
    def chance(self) -> float:
        return self.link * self.extent

    @property
    def key(self) -> str:
        return self.read.key if self.read else ""


class Proposal(NamedTuple):
    """A row that the document may have."""

    lead: int
    chance: float
    # By cell, the ways to fill it, the best first.
    cells: dict[str, list[Cell]]

    @property
    def best(self) -> dict[str, Cell]:
        return {name: ways[0] for name, ways in self.cells.items()}


class _Replies(NamedTuple):
    """A row a question: the marks that it offered, and the chances of those and of none."""

    marks: list[list[int]]
    chances: list[list[float]]


def propose_rows(
    group: Group, first: int, marks: Sequence[Marks], tokens: Tokens, link: Link | None
) -> list[Proposal]:
    """In reading order. The group's columns begin at `first` among those of all groups."""
    *cell_marks, leads = marks
    likely = np.flatnonzero(leads.chances > _LEAST_LEAD)
    if not len(likely):
        return []

    def replies(column: int, goes_on: bool, sources: Marks, chosen: np.ndarray) -> _Replies:
        own, kind = cell_marks[column], link_kind(first + column, goes_on)
        return _replies(tokens, kind, sources, chosen, own, leads, link)

    columns = []
    for number, (cell, own) in enumerate(zip(group.cells, cell_marks, strict=True)):
        wraps = cell.type == "text" and len(own.tokens)
        own = with_ends_at_edges(own, places_of(tokens), tokens.segments) if wraps else own
        sequels = replies(number, True, own, np.arange(len(own.tokens))) if wraps else None
        column, linked = (
            _Column(cell, own, sequels, tokens, cell.name in group.in_whole_words),
            replies(number, False, leads, likely),
        )
        columns.append(map(column.ways, *linked))
    names = [cell.name for cell in group.cells]
    proposals = [
        Proposal(
            int(leads.tokens[at]), float(leads.chances[at]), dict(zip(names, ways, strict=True))
        )
        for at, *ways in zip(likely, *columns, strict=True)
    ]
    filled = [each for each in proposals if any(cell.read for cell in each.best.values())]
    return list(_distinct(filled, tokens))


def _replies(
    tokens: Tokens,
    kind: int,
    sources: Marks,
    chosen: np.ndarray,
    cells: Marks,
    leads: Marks,
    link: Link | None,
) -> _Replies:
    if not len(cells.tokens):
        return _Replies([[0] * CHOICES] * len(chosen), [[0.0] * CHOICES + [1.0]] * len(chosen))
    replies, starts = _Replies([], []), (Starts(*cells[:2]), Starts(*leads[:2]))
    for some in np.array_split(chosen, len(chosen) // _QUESTIONS_AT_A_TIME + 1):
        questions = ask(places_of(tokens), kind, sources.tokens[some], *starts)
        offered = cells.tokens.searchsorted(questions.targets)
        states = {"sources": sources.states[some], "targets": cells.states[offered]}
        inputs = {"kinds": questions.kinds, "pairs": questions.pairs} | states
        scores = questions.priors + (link(inputs) if link else _by_line(tokens, questions))
        odds = np.exp(scores - scores.max(1, keepdims=True))
        replies.marks.extend(offered.tolist())
        replies.chances.extend((odds / odds.sum(1, keepdims=True)).tolist())
    return replies


def _by_line(tokens: Tokens, questions: Questions) -> np.ndarray:
    """What stands in for a linker: a row is the cells on its lead's line, and nothing wraps."""
    lines = places_of(tokens).line
    beside = lines[questions.targets] == lines[questions.sources, None]
    linked = beside & (questions.kinds[:, None] % 2 == 0)
    return np.pad(np.where(linked, 2.0, -30.0), ((0, 0), (0, 1)))


class _Column:
    def __init__(
        self, cell: Field, marks: Marks, sequels: _Replies | None, tokens: Tokens, whole_words: bool
    ) -> None:
        self._whole_words = whole_words
        self._cell, self._marks, self._sequels, self._tokens = cell, marks, sequels, tokens
        self._at = cache(self._cell_at)

    def ways(self, marks: list[int], chances: list[float]) -> list[Cell]:
        """Marks that read the same count as one way, at the likeliest of them."""
        ways: dict[str, Cell] = {}
        for chance, mark in sorted(zip(chances, [*marks, -1], strict=True), reverse=True):
            # The best mark, and none, stay in the running for a row's shape to choose between.
            if mark >= 0 and chance < (_LEAST_READING if any(ways) else _LEAST_ONLY_READING):
                continue
            way = Cell(None, (), chance) if mark < 0 else self._at(mark)._replace(link=chance)
            same = ways.setdefault(way.key, way._replace(link=0.0))
            ways[way.key] = same._replace(link=same.link + chance)
        return best_first(ways.values())

    def _cell_at(self, mark: int) -> Cell:
        start = float(self._marks.chances[mark])
        read, extent = self._piece(mark)
        pieces = [read.span]
        while self._sequels and len(pieces) < _MOST_PIECES:
            chances = self._sequels.chances[mark]
            extent *= (chance := max(chances))
            if (choice := chances.index(chance)) == CHOICES:
                break
            mark = self._sequels.marks[mark][choice]
            if self._marks.tokens[mark] >= pieces[-1].stop:
                sequel, chance = self._piece(mark)
                pieces.append(sequel.span)
                extent *= chance
        if len(pieces) > 1:
            text = self._tokens.printed_in_turn(pieces)
            value = self._cell.read(text)
            read = InContext(pieces[0], text, value, self._cell.key(value, text))
        return Cell(read, tuple(pieces), 1.0, start, extent * (len(pieces) < _MOST_PIECES))

    def _widened(self, start: int, stop: int, share: float) -> Span:
        """To whole words, if the cell has them, unless the network is sure that it has not."""
        whole_words = self._whole_words and share < _SURE_CUT
        starts_word = places_of(self._tokens).starts_word
        while self._whole_words and not starts_word[start]:
            start -= 1
        while whole_words and stop < len(starts_word) and not starts_word[stop]:
            stop += 1
        return Span(start, stop)

    def _piece(self, mark: int) -> tuple[InContext, float]:
        """The likeliest text from this mark that is of the cell's type, and its chance."""
        start, shares = int(self._marks.tokens[mark]), self._marks.stop_chances[mark].tolist()
        pools: dict[str, tuple[InContext, float]] = {}
        for stop, share in zip(self._marks.stops[mark].tolist(), shares, strict=True):
            if share < _LEAST_READING and any(read.value for read, _ in pools.values()):
                break
            read = read_value(self._cell, self._tokens, self._widened(start, stop, share))
            read, before = pools.get(read.key, (read, 0.0))
            pools[read.key] = read, before + share
        return max(pools.values(), key=lambda pool: (pool[0].value is not None, pool[1]))


def best_first(ways: Iterable[Cell]) -> list[Cell]:
    return sorted(ways, key=lambda way: (_is_unreadable(way), -way.link))


def _is_unreadable(way: Cell) -> bool:
    return way.read is not None and way.read.value is None and way.link < 0.9


def _distinct(proposals: list[Proposal], tokens: Tokens) -> Iterator[Proposal]:
    """The network may spread one row's lead over two of its numbers."""
    lines, held = places_of(tokens).line, None
    for each in proposals:
        if held is None:
            held = each
            continue
        pairs = zip(held.best.values(), each.best.values(), strict=True)
        shared = [
            ours.pieces == theirs.pieces for ours, theirs in pairs if ours.read or theirs.read
        ]
        beside = lines[held.lead] == lines[each.lead] and min(held.chance, each.chance) < _SURE_LEAD
        if all(shared) or (beside and any(shared)):
            surer = each if each.chance >= held.chance else held
            held = surer._replace(chance=min(held.chance + each.chance, 1.0))
        else:
            yield held
            held = each
    if held is not None:
        yield held
