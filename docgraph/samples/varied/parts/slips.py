"""What card terminals and fiscal modules print: mostly numbers that look like an invoice's."""

from docgraph.samples.sheet import BODY, Style
from docgraph.samples.varied.blocks import Block, Pen, stack
from docgraph.samples.varied.parts.captions import Way, set_pairs
from docgraph.samples.varied.writer import Writer

CENTRED = Style(align="centre")


def printout(w: Writer, pen: Pen, key: str, count: int, width: float, way: Way) -> list[Block]:
    """So many different entries of a list. One with `=` in it is a caption and its value."""
    entries = w.words[key]
    blocks = []
    for index in sorted(w.rng.sample(range(len(entries)), min(count, len(entries)))):
        caption, _, value = w.fill(entries[index]).partition(" = ")
        if value:
            blocks.append(set_pairs(w, pen, [(caption, value)], width, way))
        else:
            blocks.append(pen.text(caption, width, w.pick(BODY, CENTRED)))
    return blocks


def card_slip(w: Writer, pen: Pen, width: float) -> Block:
    way: Way = w.pick("inline", "inline", "spread", "spread", "tabbed")
    lines = printout(w, pen, "slip", w.rng.randint(1, 9), width, way)
    lines += printout(w, pen, "terminal", w.rng.randint(1, 6), width, way)
    if w.chance(0.75):
        amount = w.caption("slip_amount"), w.show("total_amount")
        lines.insert(w.rng.randrange(len(lines)), set_pairs(w, pen, [amount], width, way))
    if w.knows("issue_date") and w.chance(0.55):
        when = w.caption("date") * w.chance(0.5), f"{w.show('issue_date')} {w.say('clock')}"
        lines.insert(w.rng.randrange(len(lines)), set_pairs(w, pen, [when], width, way))
    title = pen.text(w.say("slip_title") if w.chance(0.65) else "", width, CENTRED)
    merchant = pen.text(w.show(w.pick("seller", "brand")) if w.chance(0.15) else "", width, CENTRED)
    return stack([title, merchant, *w.jumbled(lines, 1.5)])
