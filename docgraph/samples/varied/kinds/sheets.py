"""Order sheets, as a trade's own program prints them: panels of captioned values over a wide table.

Most of the values are no field's, and many have captions that no list has.
"""

import datetime
from dataclasses import replace

from docgraph.samples.sheet import BOLD, Style
from docgraph.samples.varied.blocks import Block, Leaf, indented, stack
from docgraph.samples.varied.notation import cents
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, set_pairs
from docgraph.samples.varied.parts.items import ItemPrinter, headings
from docgraph.samples.varied.parts.sale import invent_sale
from docgraph.samples.varied.parts.slips import entries
from docgraph.samples.varied.parts.stationery import Paper
from docgraph.samples.varied.parts.tables import Look, set_table
from docgraph.samples.varied.writer import Pair, Writer

_TRADES = {"media": 4, "freight": 2, "insurance": 1, "utilities": 1, "staffing": 1, "medical": 1}
# The number that a sheet goes by, and the list of its titles.
_NUMBERS = {"invoice_number": "invoice", "order_number": "order", "contract_number": "order_sheet"}


def order_sheet(w: Writer) -> list[Leaf]:
    return _Sheet(w).leaves()


class _Sheet:
    def __init__(self, w: Writer) -> None:
        self.w, self.trade = w, w.weighted(_TRADES)
        self.paper = Paper(w, landscape=w.chance(0.4))
        self.pen = self.paper.pen = replace(self.paper.pen, size=w.rng.uniform(6.5, 9))
        self.width = self.paper.width
        self.number = w.pick(*_NUMBERS)
        self.way: Way = w.weighted(
            {"tabbed": 40, "colons": 5, "inline": 12, "grid": 18, "headed": 18, "abreast": 7}
        )
        parties.invent_seller(w, "firm")
        w.know("buyer", w.letter_case(upper=0.3)(w.say("client_name")))
        w.know("buyer_address", w.say("address"))
        w.know("issue_date", w.day)
        w.know(self.number, w.say("sheet_number_form"))
        for key in w.some(dict.fromkeys([*_NUMBERS, "customer_number"], 0.35)):
            w.know(key, w.say("sheet_number_form"))
        start = w.days_on(-30, 10)
        w.know("period_start", start)
        w.know("period_end", start + datetime.timedelta(w.pick(2, 6, 6, 13, 27, 30, 90, 364)))
        self.sale = invent_sale(w, self.trade, inclusive=False)

    def leaves(self) -> list[Leaf]:
        w, paper = self.w, self.paper
        title = paper.title(w.caption(_NUMBERS[self.number]), w.pick("left", "centre", "right"))
        top = [title, *self._head()]
        table, totals = self._table(), self._totals()
        if w.chance(0.25):
            top.append(self._totals())
        tail = [totals, paper.text(w.say(w.pick("remark", "prose")) * w.chance(0.5))]
        return paper.pages([*paper.spaced(top), *table, self.pen.gap(), *paper.spaced(tail)])

    def _head(self) -> list[Block]:
        """The panels, beside the addresses or under them."""
        w, pen, width = self.w, self.pen, self.width
        side = width * w.rng.uniform(0.25, 0.4)
        lines = [w.show("seller"), parties.address(w, "seller_address")]
        lines = [w.caption("seller") + ":"] * w.chance(0.3) + lines
        seller = pen.text("\n".join(lines + [w.show("phone")] * w.chance(0.5)), side - 10)
        # An agent may be billed for the client.
        agent = w.chance(0.55)
        payer = [w.company() if agent else w.show("buyer"), *[w.say("attention")] * w.chance(0.4)]
        payer.append(w.say("address") if agent else parties.address(w, "buyer_address"))
        caption = w.caption(w.pick("agent", "billed") if agent else "buyer")
        billed = pen.text(f"{caption}:\n" + "\n".join(payer), side - 10)
        addresses = [seller, billed if w.chance(0.7) else Block()]
        groups = self._groups()
        if w.chance(0.5):
            left = stack([addresses[0], pen.gap(2), addresses[1]])
            columns = [(left, side), (self._panels(groups, width - side), width - side)]
            return [pen.beside(columns[:: w.pick(1, 1, 1, -1)])]
        above = pen.beside([(block, width / 2) for block in addresses])
        return w.jumbled([above, self._panels(groups, width)], 0.6)

    def _groups(self) -> list[list[Pair]]:
        """The captioned values, those that stay together in one group."""
        w = self.w
        groups = [self._period()]
        for key in filter(w.knows, [*_NUMBERS, "customer_number"]):
            caption, value = w.caption(key if w.chance(0.6) else f"sheet_{key}"), w.show(key)
            if key == self.number and w.chance(0.15):
                caption, value = f"{caption} / {w.say('revision')}", value + w.fill(" /<; {0-9}>")
            groups.insert(0 if key == self.number else len(groups), [(caption, value)])
        client = w.show("buyer") + w.fill("<;;;;; (~~~~~)>")
        groups.append([(w.caption(w.pick("client", f"{self.trade}_client")), client)])
        key = "issue_date" if self.number == "invoice_number" else "sheet_date"
        groups.append([(w.caption(key), w.show("issue_date"))])
        if w.chance(0.5):
            groups.append([(w.caption("contact"), w.mark("contact", w.say("person")))])
        if self.number == "invoice_number" and w.chance(0.4):
            groups.append([(w.caption("due_date"), w.date(w.days_on(10, 45), "due_date"))])
        others = entries(w, "sheet_facts", w.rng.randint(4, 11))
        others += entries(w, f"{self.trade}_facts", w.rng.randint(3, 7) * (w.language == "en"))
        others += [(w.say("odd_caption"), w.say("odd_value")) for _ in range(w.pick(0, 2, 3, 6))]
        groups = w.jumbled(groups, 2)
        for caption, value in others:
            groups.insert(w.rng.randint(1, len(groups)), [(caption, value * w.chance(0.82))])
        return groups

    def _period(self) -> list[Pair]:
        w = self.w
        if w.chance(0.6):
            key = w.pick("period", f"{self.trade}_period", f"{self.trade}_period")
            return [(w.caption(key), w.say("range_form"))]
        first, last = w.say("period_ends").split(" / ")
        return [(first, w.show("period_start")), (last, w.show("period_end"))]

    def _panels(self, groups: list[list[Pair]], width: float) -> Block:
        w, pen = self.w, self.pen
        pairs = [pair for group in groups for pair in group]
        count = max(1, min(w.pick(2, 2, 3, 4), int(width / pen.size / 22)))
        if self.way in ("grid", "headed", "abreast") and w.chance(0.6):
            return set_pairs(w, pen, pairs, width, self.way)
        each, step = -(-len(pairs) // count), width / count
        parts = [pairs[start : start + each] for start in range(0, len(pairs), each)]
        if w.chance(0.3):
            parts = [pairs[index::count] for index in range(count)]
        columns = []
        for part in parts:
            cut = w.rng.randint(0, len(part))
            way: Way = self.way if w.chance(0.85) else w.pick("tabbed", "above", "inline")
            upper, lower = (set_pairs(w, pen, p, step - 10, way) for p in (part[:cut], part[cut:]))
            section = pen.text(w.say("sheet_section") * w.chance(0.2), step - 10, BOLD)
            columns.append((stack([upper, pen.gap(w.pick(0, 1)), section, lower]), step))
        return pen.beside(columns)

    def _table(self) -> list[Block]:
        w = self.w
        dates = w.pick("{date}", "{date}¦{end_date}", "{date}¦{end_date}", "{date}-{end_date}")
        columns = w.some(
            {"{position}": 0.7, "{article_code}": 0.2, dates: 0.92, "{description}": 1}
        )
        figures = w.some({"{quantity}": 0.8, "{unit_price}": 0.75})
        columns = w.jumbled(columns, 0.7) + w.jumbled(figures, 1) + ["{amount}"]
        listed = w.words[f"{self.trade}_columns"]
        chosen = w.rng.sample(listed, w.rng.randint(1, min(5, len(listed))))
        extras = {f"extra{index}": entry.split(" = ") for index, entry in enumerate(chosen)}
        for name in extras:
            columns.insert(w.rng.randint(1, len(columns)), f"{{{name}}}")
        shape = "¦".join(columns) + "¶      {note}" * w.chance(0.3)
        heading = headings(w, shape, dict.fromkeys(extras, ""))
        heading |= {name: w.fill(caption) for name, (caption, _) in extras.items()}
        if "end_date" in heading:
            heading["date"], heading["end_date"] = w.say("period_ends").split(" / ")
        lines = ItemPrinter(w, self.sale, shape, till=False).entries()
        for line in lines:
            if "position" in line:
                line |= {name: w.fill(form) for name, (_, form) in extras.items()}
                line["note"] = w.say("sheet_note")
        look = Look(
            w.rng.uniform(0.8, 1.6),
            w.pick(0, 0, 0.4),
            w.pick("right", "right", "left", "centre"),
            even=True,
            ruled=w.chance(0.4),
            least_for_text=0.2,
        )
        return set_table(w, self.pen, shape, heading, lines, self.width, look)

    def _totals(self) -> Block:
        """The gross amount is the total, and the net one what is left after the commission."""
        w, gross = self.w, self.sale.subtotal
        signed = w.chance(0.7)
        pairs = [(w.caption("sheet_total"), w.money(gross, "total_amount", signed))]
        if w.habit("commission"):
            share = cents(gross * int(w.habit("commission_rate")) / 100)
            commission = w.habit("commission"), w.money(share, "discount_amount", signed)
            pairs = [(w.caption("gross_total"), pairs[0][1]), *[commission] * w.chance(0.75)]
            pairs.append((w.caption("net_total"), w.money(gross - share, "net_amount", signed)))
        if w.chance(0.55):
            count = sum(int(item.quantity) for item in self.sale.items)
            pairs.insert(0, (w.caption("unit_count"), str(count)))
        way: Way = w.pick("spread", "flush", "flush", "headed", "headed", "grid", "flowing")
        width = self.width * (w.pick(0.3, 0.4) if way in ("spread", "flush") else 0.6)
        block = set_pairs(w, self.pen, pairs, width, way, Style(align=w.pick("left", "right")))
        return indented(block, (self.width - width) * w.pick(0, 1, 1))
