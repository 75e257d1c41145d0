"""Till receipts and tickets: a narrow roll, printed from top to bottom."""

from docgraph.samples.sheet import BODY, BOLD, Align, Style
from docgraph.samples.varied.blocks import Block, Leaf, Pen, indented, stack
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, inline, set_pairs, spread
from docgraph.samples.varied.parts.items import ItemPrinter, headings
from docgraph.samples.varied.parts.sale import TRADES, invent_sale
from docgraph.samples.varied.parts.slips import CENTRED, card_slip, printout
from docgraph.samples.varied.parts.sums import Sums
from docgraph.samples.varied.parts.tables import Look, set_table
from docgraph.samples.varied.writer import Pair, Writer

_TRADES = {
    "grocery": 22, "restaurant": 27, "cafe": 14, "retail": 16, "fuel": 4, "taxi": 3, "parking": 4,
    "tickets": 8, "hotel": 2,
}  # fmt: skip
_WITHOUT_ITEMS = {"taxi": 0.6, "parking": 0.7, "tickets": 0.2}


def receipt(w: Writer) -> list[Leaf]:
    return _Receipt(w).leaves()


class _Receipt:
    def __init__(self, w: Writer) -> None:
        self.w = w
        family = w.weighted({"mono": 7, "sans": 3})
        size = w.rng.uniform(7.5, 10)
        self.pen = Pen(family, size, w.rng.uniform(1.1, 1.55), capitals=w.chance(0.18))
        self.width = size * w.rng.randint(32, 48) * (0.6 if family == "mono" else 0.54)
        self.align: Align = "centre" if w.chance(0.75) else "left"
        self.trade = w.weighted(_TRADES)
        parties.invent_seller(w, TRADES[self.trade].business)
        inclusive = not w.country.adds_tax and w.chance(0.95)
        self.sale = invent_sale(w, self.trade, inclusive, w.pick(16, 18, 20, 24, 30, 49, 49))
        self.sums = Sums(w, self.sale, till=True)
        self._taxes_by_total = inclusive and w.chance(0.3)
        w.know("time", w.say("clock"))
        w.know("issue_date", w.day)
        if w.chance(0.68):
            w.know("invoice_number", w.say("receipt_number_form"))

    def leaves(self) -> list[Leaf]:
        w = self.w
        by_card = w.chance(0.65)
        numbers = parties.registrations(w, 0.62)
        numbers_at = w.weighted({"head": 6, "sums": 1.5, "foot": 2.5})
        details = self._details()
        cut = w.weighted({len(details): 6, 0: 2, len(details) // 2: 2})
        named = w.chance(0.94)
        sections = [
            self._lines("promotion", w.rng.randint(1, 4)) if w.chance(0.05) else Block(),
            *w.jumbled([self._head(named, numbers * (numbers_at == "head")), self._title()], 0.45),
            self._set_details(details[:cut]),
            self._items(),
            self._totals(by_card),
        ]
        tail = [
            self._taxes(),
            self._pairs(numbers * (numbers_at == "sums")),
            card_slip(w, self.pen, self.width) if by_card and w.chance(0.55) else Block(),
            self._set_details(details[cut:]),
            self._lines("fiscal", w.rng.randint(1, 5), "inline") if w.chance(0.25) else Block(),
            self._lines("thanks", w.pick(0, 1, 1, 2, 2, 3)),
            self._lines("promotion", w.pick(0, 0, 0, 1, 2, 4)),
            self._lines("prose", w.pick(0, 0, 0, 1, 2, 3)),
            self._recap() if w.chance(0.08) else Block(),
            self._foot(named, numbers * (numbers_at == "foot")),
            self._text(w.say("bar_code")) if w.chance(0.2) else Block(),
        ]
        body = stack(self._parted([*sections, *w.jumbled(tail, 1.3)]))
        left, top = w.rng.uniform(5, 20), w.rng.uniform(8, 70)
        size = max(body.width, self.width) + 2 * left, body.height + top + w.rng.uniform(8, 50)
        leaves = [Leaf(*size, list(body.runs(left, top)))]
        if w.chance(0.03):
            back = stack([self._lines("reverse", 3), self.pen.gap(3)] * 2)
            leaves.append(
                Leaf(size[0], max(size[1], back.height + top), list(back.runs(left, top)))
            )
        return leaves

    def _parted(self, sections: list[Block]) -> list[Block]:
        """OCR seldom reads a line of dashes, but often one of stars."""
        w, pen = self.w, self.pen
        space = w.pick(0.3, 1, 1)
        stars = w.pick("*", "=", "-", "#") * w.rng.randint(3, 9) if w.chance(0.08) else ""
        parted = []
        for section in sections:
            if section.parts:
                divider = [pen.rule(self.width), self._text(stars)] if w.chance(0.35) else []
                parted += [section, *divider, pen.gap(space * w.pick(0, 1, 1))]
        return parted

    def _text(self, text: str, size: float = 1.0) -> Block:
        return self.pen.text(text, self.width, Style(size, size > 1, self.align))

    def _lines(self, key: str, count: int, way: Way = "spread") -> Block:
        return stack(printout(self.w, self.pen, key, count, self.width, way))

    def _pairs(self, pairs: list[Pair]) -> Block:
        way: Way = self.w.pick("inline", "inline", "inline", "flowing")
        return set_pairs(self.w, self.pen, pairs, self.width, way, Style(align=self.align))

    def _address(self) -> Block:
        joint = self.w.pick("\n", "\n", "\n", ", ", " - ", " ")
        return self._text(parties.address(self.w, "seller_address", joint))

    def _head(self, named: bool, numbers: list[Pair]) -> Block:
        w = self.w
        blocks: list[Block] = []
        has_logo = w.chance(0.22 if named else 0.7)
        if has_logo:
            blocks += [parties.logo(w, self.pen, self.width, self.align), self.pen.gap(0.6)]
        names = w.weighted(
            {"brand": 30, "seller": 24, "branch": 10, "brand seller": 18, "brand branch": 8}
            | {"seller brand": 4, "branch seller": 4, "brand branch seller": 2}
        )
        for index, key in enumerate(names.split() * named):
            name = w.show(key)
            if index == 0 and w.chance(0.1):
                name = w.say("greeting", name=name)
            elif key == "seller" and numbers and w.chance(0.06):
                name += w.pick(", ", " ") + inline(w, numbers.pop())
            large = index == 0 and not has_logo and w.chance(0.55)
            blocks.append(self._text(name, w.rng.uniform(1.2, 2.2) if large else 1))
            if index == 0 and w.chance(0.22):
                blocks.append(self._text(w.say(w.pick("slogan", "slogan", "prose", "site"))))
        rest = [
            self._text(w.say("site")) if w.chance(0.15) else Block(),
            self._address() if w.chance(0.88) else Block(),
            self._pairs(parties.contacts(w, 0.4)),
            self._pairs(numbers),
            self._text(w.show("seller")) if "seller" not in names and w.chance(0.1) else Block(),
        ]
        return stack([*blocks, *w.jumbled(rest, 0.6)])

    def _foot(self, named: bool, numbers: list[Pair]) -> Block:
        w = self.w
        blocks = [self._pairs(numbers), self._pairs(parties.contacts(w, 0.1))]
        if not named or w.chance(0.14):
            name = self._text(w.show(w.pick("seller", "seller", "brand")))
            blocks = [name, self._address() if w.chance(0.6) else Block(), *blocks]
        if w.chance(0.02):
            blocks.append(self._pairs(parties.bank_details(w)))
        return stack(blocks)

    def _recap(self) -> Block:
        """A fiscal module prints the main figures once more."""
        w = self.w
        pairs = [(w.caption("receipt_number"), value) for _, value in w.pairs("invoice_number")]
        pairs += [self.sums.total(), ("", w.say("moment"))]
        return self._pairs([pair for pair in pairs if w.chance(0.7)])

    def _title(self) -> Block:
        w = self.w
        title = w.say("receipt") if w.chance(0.35) else ""
        # The number that is called out at the counter.
        call = w.fill("<;{@order_number}¶;#>{1-399}") if w.chance(0.06) else ""
        return stack([self._text(title, w.pick(1, 1, 1.5)), self._text(call, 1.5)])

    def _details(self) -> list[Pair]:
        w = self.w
        pairs = []
        if w.knows("invoice_number"):
            key = "receipt_number" if w.chance(0.75) else "invoice_number"
            pairs.append((w.caption(key) if w.chance(0.95) else "#", w.show("invoice_number")))
            if key == "invoice_number" and w.chance(0.2):
                pairs.append((w.caption("ticket"), w.say("till_form")))
        if w.chance(0.96):
            caption = w.caption(w.pick("date", "date", "issue_date")) if w.chance(0.45) else ""
            if w.chance(0.7):
                pairs.append((caption, w.say("moment")))
            else:
                pairs.append((caption, w.show("issue_date")))
                pairs.append((w.caption("time") if caption else "", w.show("time")))
        for _ in range(w.pick(0, 1, 1, 2, 2, 3)):
            pairs.append((w.caption("till"), w.say("till_form")))
        if w.chance(0.4):
            pairs.append((w.caption("cashier"), w.mark("contact", w.say("cashier_form"))))
        if w.chance(0.14):
            pairs.append((w.caption("order_number"), w.mark("order_number", w.say("till_form"))))
        if w.chance(0.15):
            pairs.append(("", w.say("till_codes")))
        if w.chance(0.04):
            pairs.append((w.caption("buyer"), w.mark("buyer", w.say("person"))))
        return w.jumbled(pairs, 1.8)

    def _set_details(self, pairs: list[Pair]) -> Block:
        w, pen = self.w, self.pen
        way = w.weighted({"inline": 3, "two": 4, "flowing": 1, "spread": 1, "other": 1.2})
        if way == "other":
            return set_pairs(w, pen, pairs, self.width, w.pick("tabbed", "colons", "grid"))
        if way == "flowing":
            return pen.text(w.pick(" ", "  ", "   ").join(inline(w, p) for p in pairs), self.width)
        if way != "two":
            return set_pairs(w, pen, pairs, self.width, "spread" if way == "spread" else "inline")
        texts, blocks = [inline(w, pair) for pair in pairs], []
        while texts:
            left = texts.pop(0)
            room = self.width - pen.measure(left) - pen.size
            right = texts.pop(0) if texts and pen.measure(texts[0]) < room else ""
            cells = [(left, self.width - max(room, 0), BODY), (right, room, Style(align="right"))]
            blocks.append(pen.row(cells))
        return stack(blocks)

    def _items(self) -> Block:
        w, pen = self.w, self.pen
        about = Block()
        if self.trade in _WITHOUT_ITEMS or self.trade == "fuel":
            about = self._lines(
                f"{self.trade}_details", w.rng.randint(1, 4), w.pick("inline", "spread")
            )
            if w.chance(_WITHOUT_ITEMS.get(self.trade, 0)):
                return about
        key = "menu_shape" if self.trade in ("restaurant", "cafe", "tickets") else "till_shape"
        shape = w.rng.choice(w.words[key if w.chance(0.8) else w.pick("menu_shape", "till_shape")])
        times, letter = w.say("times"), w.pick("", "", " {letter}", " {letter}", "  {letter}")
        shape = shape.replace("×", times).replace("§", letter)
        entries = ItemPrinter(w, self.sale, shape, till=True).entries()
        heading = headings(w, shape) if w.chance(0.2 + 0.12 * shape.count("¦")) else None
        look = Look(
            w.rng.uniform(0.6, 1.4),
            w.pick(0, 0, 0, 0.3),
            level=w.pick(0, 0, 1),
            least_for_text=0.55,
        )
        rows = set_table(w, pen, shape, heading, entries, self.width, look)
        unit = w.habit("currency") if not heading and w.chance(0.12) else ""
        return stack([about, pen.text(unit, self.width, Style(align="right")), *rows])

    def _totals(self, by_card: bool) -> Block:
        w, pen, sums = self.w, self.pen, self.sums
        way: Way = w.weighted({"spread": 76, "flush": 16, "inline": 5, "dotted": 3})
        width = self.width * w.pick(1, 1, 1, 0.92, 0.75)
        before, after = sums.before_total(), list[Pair]()
        if self._taxes_by_total:
            taxes = sums.tax_pairs(included=w.chance(0.75))
            before, after = (before + taxes, []) if w.chance(0.35) else (before, taxes)
        pair = sums.total()
        fitting = width / (pen.measure(inline(w, pair), BOLD) + 4 * pen.size)
        large = Style(min(w.pick(1, 1, 1.2, 1.5), max(fitting, 0.9)), bold=True)
        total = spread(w, pen, pair, width, way, large)
        if way == "inline":
            total = pen.text(inline(w, pair), width, w.pick(large, CENTRED))
        groups = [after, sums.payments(by_card) * w.chance(0.82), sums.asides()]
        if w.chance(0.06):
            groups[0] = [sums.total(), *after]
        rest = [pair for group in w.jumbled(groups, 0.7) for pair in group]
        blocks = [set_pairs(w, pen, before, width, way), total, pen.gap(w.pick(0, 0, 0.7))]
        blocks.append(set_pairs(w, pen, rest, width, way))
        if w.country.adds_tax and self.trade == "restaurant" and w.chance(0.3):
            tips = [
                (f"{share}%", sums.money(round(self.sale.total * share / 100, 2)))
                for share in (15, 18, 20)
            ]
            blocks += [self._text(w.say("tip_hint")), set_pairs(w, pen, tips, width, way)]
        return indented(stack(blocks), (self.width - width) * w.pick(0, 1, 1))

    def _taxes(self) -> Block:
        w = self.w
        if w.chance(0.9 if self._taxes_by_total or not self.sale.inclusive else 0.16):
            return self._text(w.say("tax_note")) if w.chance(0.12) else Block()
        if w.chance(0.72):
            return self.sums.tax_table(self.pen, self.width)
        if w.chance(0.5):
            return self.pen.text(self.sums.tax_sentences(), self.width)
        return set_pairs(w, self.pen, self.sums.tax_pairs(included=True), self.width, "spread")
