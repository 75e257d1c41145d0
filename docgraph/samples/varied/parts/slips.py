"""What card terminals and fiscal modules print: mostly numbers that look like an invoice's."""

from docgraph.samples.sheet import BODY, Style
from docgraph.samples.varied.blocks import Block, Pen, stack
from docgraph.samples.varied.lexicon import word_lists
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, set_pairs
from docgraph.samples.varied.writer import Pair, Writer

CENTRED = Style(align="centre")


def entries(w: Writer, key: str, count: int, in_english: bool = False) -> list[Pair]:
    """So many different entries of a list. One with `=` in it is a caption and its value."""
    listed = (word_lists("en") if in_english else w.words)[key]
    pairs = []
    for index in sorted(w.rng.sample(range(len(listed)), min(count, len(listed)))):
        caption, _, value = w.fill(listed[index]).rpartition(" = ")
        pairs.append((caption, value))
    return pairs


def printout(w: Writer, pen: Pen, pairs: list[Pair], width: float, way: Way) -> Block:
    if way == "abreast":
        return set_pairs(w, pen, pairs, width, way)
    alone = w.pick(BODY, CENTRED)
    return stack(
        set_pairs(w, pen, [pair], width, way) if pair[0] else pen.text(pair[1], width, alone)
        for pair in pairs
    )


def card_slip(w: Writer, pen: Pen, width: float, dated: bool = False) -> Block:
    """If `dated`, it surely has the day, which nothing else may give."""
    in_english = w.language != "zh" and w.chance(0.15)
    pairs = entries(w, "slip", w.rng.randint(1, 8), in_english)
    pairs += entries(w, "terminal", w.rng.randint(1, 5))
    if w.chance(0.75):
        amount = w.caption("slip_amount") * w.chance(0.9), w.show("total_amount")
        pairs.insert(w.rng.randrange(len(pairs) + 1), amount)
    opening = []
    if w.knows("issue_date") and (dated or w.chance(0.55)):
        day, captioned = w.fill("{day_again}"), w.chance(0.55)
        opening = [(w.caption("date"), day), (w.caption("time"), w.say("clock"))]
        if not captioned or w.chance(0.4):
            opening = [(w.caption("date") * captioned, f"{day} {w.say('clock')}")]
    if w.chance(0.55 if w.language == "de" else 0.2):
        # The terminal counts its own receipts.
        opening += [(w.caption("slip_number"), w.fill("~~~~<;;;~~>")), *entries(w, "trace", 1)]
    at = 0 if w.chance(0.6) else w.rng.randrange(len(pairs) + 1)
    pairs = w.jumbled(pairs, 1.5)
    pairs[at:at] = opening
    top = [w.say("slip_title")] * w.chance(0.7)
    if w.chance(0.15):
        top += [w.show(w.pick("seller", "brand"))]
        top += [parties.address(w, "seller_address")] * w.chance(0.5)
    way: Way = w.pick("inline", "inline", "spread", "spread", "tabbed", "abreast")
    return stack([pen.text("\n".join(top), width, CENTRED), printout(w, pen, pairs, width, way)])
