"""Till receipts and tickets: a narrow roll, printed from top to bottom."""

from docgraph.samples.sheet import BOLD, RIGHT, Style
from docgraph.samples.varied.blocks import Block, Leaf, indented, stack
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, inline, set_pairs, spread
from docgraph.samples.varied.parts.items import ItemPrinter, headings
from docgraph.samples.varied.parts.roll import Roll
from docgraph.samples.varied.parts.sale import TRADES, invent_sale
from docgraph.samples.varied.parts.slips import CENTRED, card_slip
from docgraph.samples.varied.parts.sums import Sums
from docgraph.samples.varied.parts.tables import Look, set_table
from docgraph.samples.varied.writer import Pair, Writer

_TRADES = {
    "grocery": 19, "restaurant": 28, "cafe": 14, "retail": 17, "fuel": 3.5, "taxi": 2,
    "parking": 3, "tickets": 8, "travel": 4, "post": 1, "hotel": 1,
}  # fmt: skip
# The trades that print details of their own, and how often those stand in for the items.
_WITHOUT_ITEMS = {"taxi": 0.6, "parking": 0.7, "tickets": 0.1, "travel": 0.4, "fuel": 0, "post": 0}


def receipt(w: Writer) -> list[Leaf]:
    return _Receipt(w).leaves()


class _Receipt:
    def __init__(self, w: Writer) -> None:
        self.w, self._formal = w, w.country.tax_invoices
        self.trade = w.weighted(_TRADES | {"retail": 36} if self._formal else _TRADES)
        self.roll = Roll(w, TRADES[self.trade].business)
        self.pen, self.width = self.roll.pen, self.roll.width
        inclusive = not w.country.adds_tax and w.chance(0.7 if self._formal else 0.95)
        self.sale = invent_sale(w, self.trade, inclusive, w.pick(16, 18, 20, 24, 24, 30, 30, 49))
        self.sums = Sums(w, self.sale, till=True)
        self._taxes_by_total = inclusive and w.chance(0.32)
        w.know("time", w.say("clock"))
        w.know("issue_date", w.day)
        if w.chance(0.88 if self._formal else 0.6):
            w.know("invoice_number", w.say("receipt_number_form"))
        self._number_in_title = w.knows("invoice_number") and w.chance(0.14)

    def leaves(self) -> list[Leaf]:
        w, roll = self.w, self.roll
        by_card = w.chance(0.25 if self._formal else 0.7)
        has_slip = by_card and w.chance(0.6)
        dated = w.chance(0.8 if has_slip else 0.98)
        details = self._details(dated)
        cut = w.weighted({len(details): 12 if self._formal else 5, 0: 2, len(details) // 2: 2})
        sections = [
            roll.lines("promotion", w.rng.randint(1, 4)) if w.chance(0.04) else Block(),
            *w.jumbled([roll.head(), self._title()], 0.45),
            self._set_details(details[:cut]),
            self._customer() if w.chance(0.14 if self._formal else 0.02) else Block(),
            self._items(),
            self._totals(by_card),
        ]
        slip = card_slip(w, self.pen, self.width, dated=not dated) if has_slip else Block()
        signs = w.chance(0.4 if w.language in ("de", "hr", "sl") else 0.12)
        tail = [
            *w.jumbled([self._taxes(), slip], 1.5),
            roll.numbers("sums"),
            roll.lines("fiscal", w.rng.randint(1, 5), "inline") if signs else Block(),
            self._set_details(details[cut:]),
            roll.lines("thanks", w.pick(0, 1, 1, 2, 2, 3)),
            roll.lines("promotion", w.pick(0, 0, 1, 1, 2, 4)),
            roll.lines("prose", w.pick(0, 0, 0, 1, 2, 3)),
            roll.lines("opening_hours", 1) if w.chance(0.1) else Block(),
            self._recap() if w.chance(0.4 if w.country.code == "CA-QC" else 0.06) else Block(),
            roll.foot(),
            roll.text(w.say("maker")) if w.chance(0.1) else Block(),
            roll.text(w.say("bar_code")) if w.chance(0.2) else Block(),
        ]
        return roll.leaves([*sections, *w.jumbled(tail, 1.4)])

    def _recap(self) -> Block:
        """A fiscal module prints the main figures once more."""
        w = self.w
        pairs = [(w.caption("receipt_number"), value) for _, value in w.pairs("invoice_number")]
        pairs += [("", self.sums.taxes_in_a_line()), self.sums.total(), ("", w.say("moment"))]
        pairs += [("", w.show("seller"))]
        return self.roll.pairs([pair for pair in pairs if w.chance(0.65)])

    def _title(self) -> Block:
        w = self.w
        title = w.say("receipt") if w.chance(0.85 if self._formal else 0.4) else ""
        if self._number_in_title:
            title = w.caption("numbered_receipt")
            title += w.say("titled_number", number=w.show("invoice_number"))
        # The number that is called out at the counter.
        call = w.fill("<;{@order_number}¶;#>{1-399}") if w.chance(0.07) else ""
        return stack([self.roll.banner(title, w.pick(1, 1, 1.4)), self.roll.text(call, 1.5)])

    def _customer(self) -> Block:
        w = self.w
        lines = [w.say("walk_in")]
        if w.chance(0.5):
            parties.invent_buyer(w)
            lines = [w.show("buyer")] + [parties.address(w, "buyer_address")] * w.chance(0.6)
        text = w.caption("buyer") + w.pick(":\n", ": ", " : ") + "\n".join(lines)
        return self.pen.text(text, self.width)

    def _details(self, dated: bool) -> list[Pair]:
        w = self.w
        pairs = []
        if w.knows("invoice_number") and not self._number_in_title:
            key = "receipt_number" if w.chance(0.75) else "invoice_number"
            pairs.append((w.caption(key) if w.chance(0.95) else "#", w.show("invoice_number")))
            if key == "invoice_number" and w.chance(0.2):
                pairs.append((w.caption("ticket"), w.say("till_form")))
        if dated:
            key = w.pick("date", "date", "date", "issue_date")
            caption = w.caption(key) if w.chance(0.7 if self._formal else 0.4) else ""
            if w.chance(0.7):
                pairs.append((caption, w.say("moment")))
            else:
                pairs.append((caption, w.show("issue_date")))
                pairs.append((w.caption("time") if caption else "", w.show("time")))
            if w.chance(0.1):
                pairs.append((w.caption("closed"), w.fill("<{day_again} ;>{clock}")))
        for _ in range(w.pick(0, 1, 1, 2, 2, 3)):
            pairs.append((w.caption("till"), w.say("till_form") * w.chance(0.95)))
        if w.chance(0.45):
            pairs.append((w.caption("cashier"), w.mark("contact", w.say("cashier_form"))))
        form = w.pick("till_form", "receipt_number_form")
        if w.chance(0.16):
            pairs.append((w.caption("order_number"), w.mark("order_number", w.say(form))))
        if w.chance(0.12 if w.knows("invoice_number") else 0.3):
            pairs.append((w.caption("transaction_number"), w.say(form)))
        if w.chance(0.22):
            pairs.append(("", w.say("till_codes")))
        return w.jumbled(pairs, 1.8)

    def _set_details(self, pairs: list[Pair]) -> Block:
        w, pen = self.w, self.pen
        if w.chance(0.13):
            return pen.text(w.pick(" ", "  ", "   ").join(inline(w, p) for p in pairs), self.width)
        way: Way = w.weighted(
            {"inline": 26, "abreast": 45, "spread": 8, "tabbed": 4, "colons": 8, "headed": 6}
        )
        return set_pairs(w, pen, pairs, self.width, way)

    def _items(self) -> Block:
        w, pen = self.w, self.pen
        about = Block()
        if self.trade in _WITHOUT_ITEMS:
            way: Way = w.pick("inline", "spread")
            about = self.roll.lines(f"{self.trade}_details", w.rng.randint(1, 4), way)
            if w.chance(_WITHOUT_ITEMS[self.trade]):
                return about
        elif w.chance(0.12):
            about = self.roll.banner(w.say("items_title"))
        shape = self._shape()
        entries = ItemPrinter(w, self.sale, shape, till=True).entries()
        headed = w.chance((0.55 if self._formal else 0.15) + 0.12 * shape.count("¦"))
        heading = headings(w, shape) if headed else None
        look = Look(
            w.rng.uniform(0.6, 1.4),
            w.pick(0, 0, 0, 0.3),
            level=w.pick(0, 0, 1),
            least_for_text=0.55,
        )
        rows = set_table(w, pen, shape, heading, entries, self.width, look)
        unit = w.habit("currency") if not heading and w.chance(0.15) else ""
        return stack([about, pen.text(unit, self.width, RIGHT), *rows])

    def _shape(self) -> str:
        w = self.w
        key = "till_shape" if self.trade in ("grocery", "retail", "fuel", "post") else "menu_shape"
        if self._formal and w.chance(0.7 if key == "till_shape" else 0.2):
            key = "coded_shape"
        shape = w.rng.choice(w.words[key if w.chance(0.8) else w.pick("menu_shape", "till_shape")])
        # A tax code of digits would run into the amount.
        tight = "{letter}" if w.habit("tax_letters")[0].isalpha() else " {letter}"
        letter = w.pick("", "", " {letter}", " {letter}", "  {letter}", tight)
        return shape.replace("×", w.say("times")).replace("§", letter)

    def _totals(self, by_card: bool) -> Block:
        w, pen, sums = self.w, self.pen, self.sums
        way: Way = w.weighted({"spread": 68, "flush": 22, "inline": 7, "dotted": 3})
        width = self.width * w.pick(1, 1, 1, 0.92, 0.75)
        before, after = sums.before_total(), list[Pair]()
        if self._taxes_by_total:
            taxes = sums.tax_pairs(included=w.chance(0.7))
            before, after = (before + taxes, []) if w.chance(0.35) else (before, taxes)
        before += sums.rounding()
        pair = sums.total()
        fitting = width / (pen.measure(inline(w, pair), BOLD) + 4 * pen.size)
        large = Style(min(w.pick(1, 1, 1.2, 1.5), max(fitting, 0.9)), bold=True)
        total = spread(w, pen, pair, width, way, large)
        if way == "inline":
            total = pen.text(inline(w, pair), width, w.pick(large, CENTRED))
        groups = [after, sums.payments(by_card) * w.chance(0.85), sums.asides()]
        if w.chance(0.06):
            groups[0] = [sums.total(), *after]
        if w.chance(0.3 if self._formal else 0.1):
            before, groups[2] = groups[2] + before, []
        rest = [pair for group in w.jumbled(groups, 0.8) for pair in group]
        blocks = [set_pairs(w, pen, before, width, way), total, pen.gap(w.pick(0, 0, 0.7))]
        blocks.append(set_pairs(w, pen, rest, width, way))
        if w.country.adds_tax and self.trade == "restaurant" and w.chance(0.3):
            blocks += [
                self.roll.text(w.say("tip_hint")),
                set_pairs(w, pen, sums.tips(), width, way),
            ]
        return indented(stack(blocks), (self.width - width) * w.pick(0, 1, 1))

    def _taxes(self) -> Block:
        w = self.w
        stated = self._taxes_by_total or not self.sale.inclusive
        if w.chance(0.25 if self._formal else 0.9 if stated else 0.18):
            return self.roll.banner(w.say("tax_note")) if w.chance(0.15) else Block()
        if w.chance(0.92 if self._formal else 0.68):
            return self.sums.tax_table(self.pen, self.width)
        if w.chance(0.5):
            return self.pen.text(self.sums.tax_sentences(), self.width)
        return set_pairs(w, self.pen, self.sums.tax_pairs(included=True), self.width, "spread")
