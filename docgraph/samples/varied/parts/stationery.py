"""A company's letter paper: its head, the addresses, the details beside them, and its foot."""

from reportlab.lib.pagesizes import A4, LETTER

from docgraph.samples.sheet import BODY, Align, Style
from docgraph.samples.varied.blocks import Block, Leaf, Pen, indented, paginate, stack
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, inline, set_pairs, with_colon
from docgraph.samples.varied.parts.slips import entries
from docgraph.samples.varied.writer import Pair, Writer


class Paper:
    """Sheets of office paper, and the type that is set on them."""

    def __init__(self, w: Writer, landscape: bool = False) -> None:
        self.w = w
        family = w.weighted({"sans": 75, "serif": 17, "mono": 8})
        size = w.rng.uniform(8, 11) * (0.88 if family == "mono" else 1)
        self.pen = Pen(family, size, w.rng.uniform(1.15, 1.6), capitals=w.chance(0.03))
        width, height = LETTER if w.country.adds_tax else A4
        self.size = (height, width) if landscape else (width, height)
        self.margin = w.rng.uniform(28, 70)
        self.width = self.size[0] - 2 * self.margin
        self._page_form = w.rng.choice(w.words["page_form"])

    def text(self, text: str, style: Style = BODY) -> Block:
        return self.pen.text(text, self.width, style)

    def title(self, text: str, align: Align = "left") -> Block:
        text = text.upper() if self.w.chance(0.4) else text
        return self.text(text, Style(self.w.rng.uniform(1.1, 2.2), True, align))

    def spaced(self, blocks: list[Block]) -> list[Block]:
        space = self.w.rng.uniform(0.6, 2)
        gaps = (self.pen.gap(space * self.w.rng.uniform(0.5, 1.5)) for _ in blocks)
        return [part for pair in zip(blocks, gaps, strict=True) if pair[0].parts for part in pair]

    def header(self, page: int) -> Block:
        w = self.w
        pairs = [*w.pairs("invoice_number", "issue_date"), (w.caption("page"), str(page))]
        return stack([set_pairs(w, self.pen, pairs, self.width, "flowing"), self.pen.gap(2)])

    def footer(self, page: int) -> Block:
        return self.text(self.w.fill(self._page_form, n=str(page)), Style(0.85, align="right"))

    def pages(self, blocks: list[Block]) -> list[Leaf]:
        return paginate(blocks, self.size, self.margin, self.header, self.footer)


class Stationery(Paper):
    """The seller's paper. Each group of its details has a place: head, details, body or foot."""

    def __init__(self, w: Writer, banked: float) -> None:
        super().__init__(w)
        self._head = w.weighted({"block": 40, "line": 16, "logo": 31, "captioned": 13})
        self._numbers_at = w.weighted({"foot": 55, "head": 25, "details": 14, "body": 6})
        self._numbers = parties.registrations(w, 0.85)
        places = {"address": 45, "details": 40, "bare": 15}
        self._buyer_id_at = w.weighted(places) if w.knows("buyer_tax_id") else ""
        self._bank_at = w.pick("foot", "foot", "body") if w.chance(banked) else ""
        count = w.weighted({1: 86, 2: 10, 3: 3, 5: 1})
        self._banks = [parties.bank_details(w) for _ in range(count * bool(self._bank_at))]
        self._columns = w.chance(0.55)

    def opening(self, title: str, details: list[Pair]) -> list[Block]:
        """All that stands above the document's own matter."""
        w, pen, width = self.w, self.pen, self.width
        if self._buyer_id_at == "details":
            # It may have the seller's caption, if the seller's own stands elsewhere.
            elsewhere = self._numbers_at in ("head", "foot") and bool(self._numbers)
            key = "seller_tax_id" if elsewhere and w.chance(0.4) else "buyer_tax_id"
            details = w.jumbled([*details, (w.caption(key), w.show("buyer_tax_id"))])
        if self._numbers_at == "details":
            details = w.jumbled([*details, *self._numbers], 1.5)
        half = width * w.rng.uniform(0.48, 0.58)
        title_at = w.weighted({"top": 25, "details": 15, "below": 60})
        details_at = w.weighted({"beside buyer": 45, "beside head": 15, "below": 40})
        align: Align = w.pick("left", "left", "right", "right", "centre")
        large = Style(w.rng.uniform(1.2, 2.2), True, w.pick("left", "right"))
        heading = pen.text(title.upper() if w.chance(0.5) else title, width - half, large)
        beside = Block()
        if details_at != "below":
            way: Way = w.pick("inline", "tabbed", "tabbed", "colons", "spread", "flush", "above")
            style = Style(align=w.pick("left", "left", "right"))
            beside = set_pairs(w, pen, details, width - half, way, style)
        if title_at == "details":
            beside = stack([heading, pen.gap(0.5), beside])
        if details_at == "beside head" or title_at == "top":
            right = [heading if title_at == "top" else Block()]
            if details_at == "beside head":
                right, beside = [*right, pen.gap(0.5), beside], Block()
            head = self._two(self._letterhead(half - 12, "left"), stack(right), half, 0.15)
        else:
            head = self._letterhead(width, align)
        buyer = self._buyer(half - 12)
        if self._head == "captioned":
            seller = self._party(w.caption("seller"), self._seller(half - 12, "left"), half - 12)
            blocks = [head, beside, self._two(seller, buyer, half, 0.3)]
        else:
            if not beside.parts and w.chance(0.25):
                other = w.fill("{person}¶{address}")
                beside = self._party(w.caption("ship_to"), pen.text(other, width - half), half)
            blocks = [head, pen.gap(w.rng.uniform(0, 3)), self._two(buyer, beside, half, 0.15)]
        lower = [
            self.title(title, w.pick("left", "left", "centre")) if title_at == "below" else Block(),
            self._details_across(details) if details_at == "below" else Block(),
        ]
        return self.spaced([*blocks, *w.jumbled(lower, 0.6)])

    def closing(self) -> Block:
        """The seller's details that belong in the body."""
        pairs = [pair for bank in self._banks for pair in bank] * (self._bank_at == "body")
        if pairs and self.w.chance(0.3):
            pairs.insert(0, (self.w.caption("account_holder"), self.w.show("seller")))
        pairs += self._numbers * (self._numbers_at == "body")
        way: Way = self.w.pick("inline", "inline", "tabbed", "flowing")
        return set_pairs(self.w, self.pen, pairs, self.width, way)

    def footer(self, page: int) -> Block:
        w, pen = self.w, self.pen.scaled(0.8)
        groups: list[list[Pair]] = []
        # Nothing else may have named the seller.
        if self._head == "logo" or w.chance(0.45):
            joint = "\n" if self._columns else w.habit("joint")
            name = w.show("seller")
            name = w.say("owned_by", name=name) if w.chance(0.12) else name
            seat = [("", name), ("", parties.address(w, "seller_address", joint))]
            groups.append([("", w.show("branch"))] * w.chance(0.1) + seat)
            groups.append(parties.contacts(w, 0.55))
        numbers = self._numbers * (self._numbers_at == "foot")
        groups.append(w.jumbled(numbers + entries(w, "legal", w.pick(0, 0, 1, 1, 2, 3))))
        groups += self._banks * (self._bank_at == "foot")
        groups = [[(c, w.again(v)) for c, v in group] for group in w.jumbled(groups, 0.6) if group]
        if self._columns and 1 < len(groups) < 5:
            step = self.width / len(groups)
            body = pen.beside([(set_pairs(w, pen, g, step - 8, "inline"), step) for g in groups])
        else:
            style = Style(align=w.pick("centre", "centre", "left"))
            body = stack(set_pairs(w, pen, g, self.width, "flowing", style) for g in groups)
        return stack(
            [pen.gap(), *[pen.rule(self.width)] * bool(groups), body, super().footer(page)]
        )

    def _two(self, first: Block, second: Block, tab: float, swapped: float) -> Block:
        columns = [(first, tab), (second, self.width - tab + 12)]
        if second.parts and self.w.chance(swapped):
            columns.reverse()
        return self.pen.beside(columns, self.w.pick(0, 0, 0, 1, self.w.rng.random()))

    def _letterhead(self, width: float, align: Align) -> Block:
        w, pen = self.w, self.pen
        blocks = []
        if w.chance(0.8 if self._head == "logo" else 0.5):
            alone = self._head in ("logo", "captioned")
            blocks = [parties.logo(w, pen, width, align, alone), pen.gap(0.5)]
        if self._head == "block":
            blocks.append(self._seller(width, align))
        elif self._head == "line":
            pairs = [("", w.show(w.pick("seller", "seller", "branch")))]
            pairs.append(("", parties.address(w, "seller_address", w.habit("joint"))))
            pairs += parties.contacts(w, 0.4) + self._numbers * (self._numbers_at == "head")
            blocks.append(set_pairs(w, pen, pairs, width, "flowing", Style(0.9, align=align)))
        return stack(blocks)

    def _seller(self, width: float, align: Align) -> Block:
        w, pen = self.w, self.pen
        name = w.show("seller" if w.chance(0.75) else w.pick("branch", "brand"))
        place = parties.address(w, "seller_address", w.pick("\n", "\n", ", "))
        pairs = parties.contacts(w, 0.45) + self._numbers * (self._numbers_at == "head")
        lines = "\n".join([place, *(inline(w, pair) for pair in pairs)])
        top = pen.text(name, width, Style(w.pick(1, 1, 1.3), w.chance(0.6), align))
        return stack([top, pen.text(lines, width, Style(align=align))])

    def _party(self, caption: str, block: Block, width: float) -> Block:
        return stack([self.pen.text(with_colon(self.w, caption), width, Style(bold=True)), block])

    def _buyer(self, width: float) -> Block:
        w, pen = self.w, self.pen
        lines = [w.say("salutation")] * w.chance(0.12) + [w.show("buyer")]
        lines += [w.say("attention")] * w.chance(0.2) + [parties.address(w, "buyer_address")]
        lines += [w.say("country")] * w.chance(0.25)
        if self._buyer_id_at == "address":
            key = w.pick("buyer_tax_id", "seller_tax_id")
            lines.append(inline(w, (w.caption(key), w.show("buyer_tax_id"))))
        elif self._buyer_id_at == "bare":
            lines.insert(w.pick(0, len(lines)), w.show("buyer_tax_id"))
        block = pen.text(w.letter_case(upper=0.2)("\n".join(lines)), width)
        if self._head == "captioned" or w.chance(0.6 if w.language == "en" else 0.2):
            return self._party(w.caption("buyer"), block, width)
        if w.chance(0.65 if w.language == "de" else 0.15):
            # The sender's line, which shows in an envelope's window.
            joint = w.habit("joint")
            sender = w.show("seller") + joint + parties.address(w, "seller_address", joint)
            return stack([pen.text(sender, width * 1.1, Style(0.68)), pen.gap(0.6), block])
        return block

    def _details_across(self, details: list[Pair]) -> Block:
        w, pen = self.w, self.pen
        way: Way = w.pick("grid", "headed", "tabbed", "tabbed", "colons", "inline", "inline")
        if way in ("grid", "headed"):
            return set_pairs(
                w, pen, details, self.width, way, Style(align=w.pick("left", "centre"))
            )
        count = w.pick(1, 2, 2, 3) if len(details) > 3 else 1
        if count == 1:
            block = set_pairs(w, pen, details, self.width / 2, way)
            return indented(block, w.pick(0, 0, self.width / 2))
        step = self.width / count
        parts = [set_pairs(w, pen, details[i::count], step - 10, way) for i in range(count)]
        return pen.beside([(part, step) for part in parts])
