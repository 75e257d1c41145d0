"""A seller's till roll: its type, what it says of the seller at head and foot, and its back."""

from docgraph.samples.sheet import Align, Style
from docgraph.samples.varied.blocks import Block, Leaf, Pen, stack
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, inline, set_pairs
from docgraph.samples.varied.parts.slips import entries, printout
from docgraph.samples.varied.writer import Pair, Writer

# The names at the head, from the top, and how often on a plain receipt and on a tax invoice.
_NAMES = {
    "": (6, 1), "brand": (29, 20), "seller": (21, 52), "branch": (11, 2), "brand seller": (14, 16),
    "brand branch": (8, 1), "seller brand": (4, 3), "branch seller": (4, 4),
    "brand branch seller": (2, 1), "seller branch": (1, 3),
}  # fmt: skip


class Roll:
    def __init__(self, w: Writer, business: str) -> None:
        self.w, self._formal = w, w.country.tax_invoices
        family = w.weighted({"mono": 7, "sans": 3})
        size = w.rng.uniform(7.5, 10)
        capitals = w.chance(0.35 if self._formal else 0.15)
        self.pen = Pen(family, size, w.rng.uniform(1.1, 1.55), capitals)
        self.width = size * w.rng.randint(32, 48) * (0.6 if family == "mono" else 0.54)
        self.align: Align = "centre" if w.chance(0.75) else "left"
        has_form = parties.invent_seller(w, business)
        self._names = w.weighted({key: row[self._formal] for key, row in _NAMES.items()}).split()
        if has_form and "seller" in self._names:
            w.unmark("brand", "branch")
        self._number_by_name = self._formal and w.chance(0.6)
        share = 0.92 if self._formal else 0.62
        self._numbers = parties.registrations(w, share, company=not self._number_by_name)
        self._numbers_at = w.weighted({"head": 60 if self._formal else 6, "sums": 1.5, "foot": 3})
        self._addressed = w.chance(0.96 if self._formal else 0.86)

    def text(self, text: str, size: float = 1.0) -> Block:
        return self.pen.text(text, self.width, Style(size, size > 1, self.align))

    def banner(self, text: str, size: float = 1.0) -> Block:
        framed = text and self.w.chance(0.15)
        return self.text(self.w.say("banner", text=text) if framed else text, size)

    def lines(self, key: str, count: int, way: Way = "spread") -> Block:
        return printout(self.w, self.pen, entries(self.w, key, count), self.width, way)

    def pairs(self, pairs: list[Pair]) -> Block:
        w = self.w
        if w.chance(0.1):
            return stack(self.text(f"({inline(w, pair)})") for pair in pairs)
        way: Way = w.pick("inline", "inline", "inline", "flowing")
        return set_pairs(w, self.pen, pairs, self.width, way, Style(align=self.align))

    def numbers(self, place: str) -> Block:
        """The seller's tax id and its like, if this is their place."""
        return self.pairs(self._numbers * (self._numbers_at == place))

    def head(self) -> Block:
        w = self.w
        blocks = []
        if not w.to_print and w.chance(0.2 if self._formal else 0.04):
            blocks += [self.pen.text(w.say("scribble"), self.width, Style(1.4)), self.pen.gap()]
        has_logo = w.chance(0.7 if not self._names else 0.12 if self._formal else 0.3)
        if has_logo:
            logo = parties.logo(w, self.pen, self.width, self.align, alone=not self._names)
            blocks += [logo, self.pen.gap(0.6)]
        for index, key in enumerate(self._names):
            large = index == 0 and not has_logo and w.chance(0.5)
            name, under = self._name(key, first=index == 0)
            blocks += [self.text(name, w.rng.uniform(1.15, 2) if large else 1), self.text(under)]
        contacts = parties.contacts(w, 0.55 if self._formal else 0.4)
        rest = [
            self._address(contacts) if self._addressed else Block(),
            self.text(w.say("site")) if w.chance(0.18) else Block(),
            self.pairs(contacts),
            self.numbers("head"),
        ]
        if "seller" not in self._names and w.chance(0.12):
            rest.append(self._owner())
        if w.chance(0.08):
            rest.append(self.lines("opening_hours", 1))
        return stack([*blocks, *w.jumbled(rest, 0.7)])

    def foot(self) -> Block:
        w = self.w
        blocks = [self.numbers("foot"), self.pairs(parties.contacts(w, 0.1))]
        if not self._names and w.chance(0.4):
            blocks.append(self.text(w.say("thanks_from")))
        elif not self._names or w.chance(0.14):
            blocks.insert(0, self._owner() if w.chance(0.7) else self.text(w.show("brand")))
        elif not self._addressed and w.chance(0.5):
            blocks.insert(0, self._address([]))
        if w.chance(0.02):
            blocks.append(self.pairs(parties.bank_details(w)))
        return stack(blocks)

    def leaves(self, sections: list[Block]) -> list[Leaf]:
        w = self.w
        body = stack(self._parted(sections))
        left, top = w.rng.uniform(5, 20), w.rng.uniform(8, 70)
        size = max(body.width, self.width) + 2 * left, body.height + top + w.rng.uniform(8, 50)
        leaves = [Leaf(*size, list(body.runs(left, top)))]
        if w.chance(0.05):
            printed = [w.say("reverse") for _ in range(w.pick(1, 2, 3))]
            repeats = (self.text(w.again("\n".join(printed))) for _ in range(w.pick(1, 2, 3)))
            back = stack(part for repeat in repeats for part in (repeat, self.pen.gap(3)))
            width, height = max(size[0], back.width + left), max(size[1], back.height + top)
            leaves.append(Leaf(width, height, list(back.runs(left, top))))
        return leaves

    def _name(self, key: str, first: bool) -> tuple[str, str]:
        """A name with what shares its line, and what stands under it."""
        w = self.w
        name, under = w.show(key), ""
        if w.chance(0.14 if key == "seller" and self._formal else 0.05):
            name = "\n".join(w.pick(name.rsplit(" ", 1), name.rsplit(" ", 2), name.split(" ", 1)))
        if key == "seller" and not first and w.chance(0.15):
            name = w.say("owned_by", name=name)
        elif first and w.chance(0.04 if key == "seller" else 0.16):
            return w.say("greeting", name=name), under
        if self._number_by_name and (key == "seller" or len(self._names) == 1):
            number = w.say("company_number_line")
            return (f"{name} {number}", "") if w.chance(0.3) else (name, number)
        if key == "seller" and self._numbers and w.chance(0.06):
            name += w.pick(", ", " ") + inline(w, self._numbers.pop())
        elif first and w.chance(0.22):
            under = w.say(w.pick("slogan", "slogan", "prose", "site"))
        return name, under

    def _address(self, contacts: list[Pair]) -> Block:
        """It may take the first of `contacts` onto its last line."""
        w = self.w
        joint = "\n" if w.chance(0.9 if self._formal else 0.6) else w.pick(", ", ", ", " - ", " ")
        text = parties.address(w, "seller_address", joint)
        if contacts and w.chance(0.07):
            text += w.pick(", ", " ", "  ", " - ") + inline(w, contacts.pop(0))
        return self.text(w.say("address_caption") + text)

    def _owner(self) -> Block:
        """The company behind the shop, often with an address of its own."""
        w = self.w
        name = w.show("seller")
        name = w.say("owned_by", name=name) if w.chance(0.25) else name
        seat = w.mark("seller_address", w.say("address")) if w.chance(0.5) else ""
        return stack([self.text(name), self.text(seat)])

    def _parted(self, sections: list[Block]) -> list[Block]:
        """OCR seldom reads a line of dashes, but often one of stars."""
        w, pen = self.w, self.pen
        space = w.pick(0.3, 1, 1)
        stars = w.pick("*", "*", "=", "-", "#") * w.pick(3, 5, 9, 16) if w.chance(0.08) else ""
        parted = []
        for section in sections:
            if section.parts:
                divider = [pen.rule(self.width), self.text(stars)] if w.chance(0.35) else []
                parted += [section, *divider, pen.gap(space * w.pick(0, 1, 1))]
        return parted
