"""Ways to set captions with their values."""

from collections.abc import Sequence
from typing import Literal

from docgraph.samples.sheet import BODY, RIGHT, Style
from docgraph.samples.varied.blocks import Block, Pen, stack
from docgraph.samples.varied.writer import Pair, Writer

Way = Literal[
    "inline", "flowing", "abreast", "tabbed", "colons", "spread", "flush", "dotted", "above",
    "grid", "headed",
]  # fmt: skip


def with_colon(w: Writer, caption: str) -> str:
    return caption + w.habit("colon") if caption and caption[-1] not in "#:" else caption


def inline(w: Writer, pair: Pair) -> str:
    caption, value = pair
    caption = with_colon(w, caption)
    tight = caption.endswith("：") or (caption.endswith(("#", ":")) and w.chance(0.12))
    return (caption + " " * (not tight) + value).strip(" ")


def set_pairs(
    w: Writer, pen: Pen, pairs: Sequence[Pair], width: float, way: Way, style: Style = BODY
) -> Block:
    if not pairs:
        return Block()
    match way:
        case "inline":
            return stack(pen.text(inline(w, pair), width, style) for pair in pairs)
        case "flowing":
            return pen.text(w.habit("joint").join(inline(w, pair) for pair in pairs), width, style)
        case "abreast":
            return _abreast(w, pen, pairs, width)
        case "headed":
            return _headed(w, pen, pairs, width)
        case "above" | "grid":
            across = w.pick(1, 2) if way == "above" else max(2, int(width / pen.size / 8))
            return _under_captions(w, pen, pairs, width, min(across, len(pairs)), style)
        case "tabbed" | "colons":
            return _tabbed(w, pen, pairs, width, way == "colons")
    return stack(spread(w, pen, pair, width, way) for pair in pairs)


def spread(
    w: Writer, pen: Pen, pair: Pair, width: float, way: Way = "spread", style: Style = BODY
) -> Block:
    """The value at the right edge, and its caption at the left one or, if "flush", close to it."""
    caption, value = with_colon(w, pair[0]), pair[1]
    right = Style(style.size, style.bold, "right")
    room = min(pen.measure(value, style) + pen.size, 0.75 * width)
    if way == "flush":
        room = max(room, min(7.5 * pen.size, 0.45 * width))
        return pen.row([(caption, width - room, right), (value, room, right)], level=1)
    if way == "dotted":
        caption += "." * min(int((width - room - pen.measure(caption, style)) / pen.size), 8)
    return pen.row([(caption, width - room, style), (value, room, right)], level=1)


def _abreast(w: Writer, pen: Pen, pairs: Sequence[Pair], width: float) -> Block:
    """Two on a line where they fit, the second at the right edge or close to the first."""
    texts, blocks, second = [inline(w, pair) for pair in pairs], [], w.pick(RIGHT, RIGHT, BODY)
    while texts:
        left = texts.pop(0)
        room = width - pen.measure(left) - pen.size
        right = texts.pop(0) if texts and pen.measure(texts[0]) < room else ""
        blocks.append(pen.row([(left, width - max(room, 0), BODY), (right, room, second)]))
    return stack(blocks)


def _headed(w: Writer, pen: Pen, pairs: Sequence[Pair], width: float) -> Block:
    """Lines of values under lines of captions, each column only as wide as it must be."""
    lines: list[list[tuple[Pair, float]]] = [[]]
    gutter, style = pen.size * w.rng.uniform(0.8, 2.5), w.pick(BODY, BODY, RIGHT)
    for pair in pairs:
        room = min(max(map(pen.measure, pair)) + gutter, width)
        if lines[-1] and sum(taken for _, taken in lines[-1]) + room > width:
            lines.append([])
        lines[-1].append((pair, room))
    return stack(
        pen.row([(pair[side], room, style) for pair, room in line])
        for line in lines
        for side in (0, 1)
    )


def _tabbed(w: Writer, pen: Pen, pairs: Sequence[Pair], width: float, colons: bool) -> Block:
    captions = [caption if colons else with_colon(w, caption) for caption, _ in pairs]
    style = Style(bold=w.chance(0.3))
    tab = max(pen.measure(caption, style) for caption in captions)
    tab = min(tab + pen.size * w.rng.uniform(0.6, 3), 0.62 * width)
    lead = w.pick(": ", ": ", ":    ") * colons
    values = RIGHT if w.chance(0.15) and not colons else BODY
    return stack(
        pen.row([(caption, tab, style), (lead + value, width - tab, values)])
        for caption, (_, value) in zip(captions, pairs, strict=True)
    )


def _under_captions(
    w: Writer, pen: Pen, pairs: Sequence[Pair], width: float, across: int, style: Style
) -> Block:
    heading = Style(w.pick(0.8, 1, 1), w.chance(0.5), style.align)
    colon, step, space = w.chance(0.25), width / across, w.rng.uniform(0, 0.7)
    rows = []
    for start in range(0, len(pairs), across):
        some = pairs[start : start + across]
        rows += [
            pen.row(
                [(with_colon(w, text) if colon else text, step, heading) for text, _ in some], 1
            ),
            pen.row([(value, step, style) for _, value in some]),
            pen.gap(space),
        ]
    return stack(rows)
