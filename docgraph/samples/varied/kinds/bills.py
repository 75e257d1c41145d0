"""Invoices, hotel bills, credit notes and orders: a letter with a table of items."""

import datetime

from docgraph.samples.sheet import BODY, Style
from docgraph.samples.varied.blocks import Block, Leaf, indented, stack
from docgraph.samples.varied.numbers import bank_account
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import Way, set_pairs, spread
from docgraph.samples.varied.parts.items import ItemPrinter, headings
from docgraph.samples.varied.parts.sale import TRADES, ZERO, invent_sale
from docgraph.samples.varied.parts.slips import card_slip, entries, printout
from docgraph.samples.varied.parts.stationery import Stationery
from docgraph.samples.varied.parts.sums import Sums
from docgraph.samples.varied.parts.tables import Entry, Look, set_table
from docgraph.samples.varied.writer import Pair, Writer

_PAID_AT_ONCE = ("hotel", "tickets", "travel")


def invoice(w: Writer) -> list[Leaf]:
    trades = {"goods": 29, "services": 19, "hotel": 30, "subscription": 11, "bookings": 2}
    return _Bill(w, "invoice", w.weighted(trades | {"tickets": 2, "travel": 7})).leaves()


def credit_note(w: Writer) -> list[Leaf]:
    return _Bill(w, "credit_note", w.pick("goods", "goods", "services")).leaves()


def order(w: Writer) -> list[Leaf]:
    return _Bill(w, "order", w.pick("goods", "goods", "services", "bookings")).leaves()


class _Bill:
    def __init__(self, w: Writer, kind: str, trade: str) -> None:
        self.w, self.kind, self.trade = w, kind, trade
        parties.invent_seller(w, TRADES[trade].business)
        parties.invent_buyer(w)
        to_consumer = 0.9 if trade in _PAID_AT_ONCE else 0.22
        inclusive = not w.country.adds_tax and w.chance(to_consumer)
        refund = kind == "credit_note" and w.chance(0.5)
        self.sale = invent_sale(w, trade, inclusive, refund=refund)
        self.sums = Sums(w, self.sale, till=False)
        self.paid = kind == "invoice" and w.chance(0.88 if trade in _PAID_AT_ONCE else 0.2)
        self.paper = Stationery(w, banked=0.55 if self.paid else 0.85)
        self.pen, self.width = self.paper.pen, self.paper.width
        self._invent_details()

    def leaves(self) -> list[Leaf]:
        w, paper = self.w, self.paper
        title, details = self._title_and_details()
        blocks = paper.opening(title, details)
        if w.chance(0.3) and self.trade != "hotel":
            blocks += paper.spaced([paper.text(w.say("intro"))])
        blocks += [*self._table(), self.pen.gap(w.rng.uniform(0.2, 1.5))]
        tail = [
            self._payment(),
            paper.closing(),
            paper.text(w.say("remark")) if w.chance(0.45) else Block(),
            paper.text(" ".join(w.say("prose") for _ in range(w.pick(0, 0, 0, 1, 2, 5)))),
            paper.text(w.say("farewell")) if w.chance(0.25) else Block(),
        ]
        return paper.pages(blocks + paper.spaced([*self._totals(), *w.jumbled(tail, 0.7)]))

    def _invent_details(self) -> None:
        w = self.w
        # A guest's folio or a traveller's receipt may have neither.
        folio = self.trade == "hotel" and w.country.adds_tax
        if w.chance(0.6 if folio else 0.98):
            w.know("issue_date", w.day)
        if self.kind != "order" and w.chance(0.6 if folio or self.trade == "travel" else 0.96):
            w.know("invoice_number", w.say("number_form"))
        if self.kind == "invoice" and not self.paid and w.chance(0.7):
            days = w.pick(0, 3, 7, 10, 14, 14, 15, 21, 30, 30, 30, 45, 60)
            w.know("due_date", w.days_on(days, days))
        if self.kind == "order" or w.chance(0.35 * (self.trade != "hotel")):
            w.know("order_number", w.say("number_form"))
        if w.chance(0.45):
            w.know("customer_number", w.say("number_form"))
        if w.chance(0.2):
            w.know("contact", w.say("person"))
        if self.trade == "hotel":
            w.know("period_start", self.sale.items[0].day)
            w.know("period_end", w.days_on(0, w.pick(0, 0, 0, 3)))
        elif w.chance(0.7 if self.trade in ("subscription", "bookings") else 0.1):
            start = w.days_on(-40, 5)
            w.know("period_start", start)
            w.know("period_end", start + datetime.timedelta(w.pick(6, 29, 30, 90, 364)))
        elif w.chance(0.4):
            w.know("delivery_date", w.days_on(*w.pick((0, 0), (-20, 0), (-5, 15))))
        if self.trade in ("services", "bookings") and w.chance(0.25):
            w.know("project_name", w.say("project"))
            w.know("contract_number", w.say("number_form") * w.chance(0.5))

    def _title_and_details(self) -> tuple[str, list[Pair]]:
        w = self.w
        title = w.caption(self.kind if self.kind != "invoice" or w.chance(0.93) else "receipt")
        number = "order_number" if self.kind == "order" else "invoice_number"
        details, dated = [], False
        if w.knows(number):
            in_title = w.chance(0.35)
            if in_title:
                title += w.say("titled_number", number=w.show(number))
                if dated := w.knows("issue_date") and w.chance(0.25):
                    title += f" {w.say('dated')} {w.show('issue_date')}"
            if not in_title or w.chance(0.3):
                key = number if self.kind != "credit_note" and w.chance(0.9) else "number"
                key = "folio" if self.trade == "hotel" and w.chance(0.2) else key
                caption, value = w.caption(key), w.show(number)
                if w.knows("issue_date") and not dated and (dated := w.chance(0.06)):
                    caption += f" / {w.caption('date')}" * w.chance(0.5)
                    value += f" {w.say('dated')} {w.show('issue_date')}"
                details.append((caption, value))
        if w.knows("issue_date") and not dated:
            key = "issue_date" if self.kind == "invoice" and w.chance(0.6) else "date"
            place = f"{w.say('city')}, {w.show('issue_date')}"
            day = w.show("issue_date") + f" {w.say('clock')}" * w.chance(0.12)
            details.append(("", place) if w.chance(0.08) else (w.caption(key), day))
        others = ["customer_number", "delivery_date", "contact", "project_name", "contract_number"]
        others += ["order_number"] * (self.kind != "order")
        self._due_in_details = w.chance(0.6)
        details += w.pairs(*["due_date"] * self._due_in_details, *others)
        return title if w.chance(0.95) or not details else "", w.jumbled(
            details + self._more(), 1.6
        )

    def _more(self) -> list[Pair]:
        w = self.w
        pairs = []
        if self.trade == "hotel":
            pairs += [(w.caption("arrival"), w.show("period_start"))]
            pairs += [(w.caption("departure"), w.show("period_end"))]
            pairs += [(w.caption("guest"), w.say("person"))] * w.chance(0.6)
            pairs += [(w.caption("room"), w.fill("{1-9}~~"))] * w.chance(0.85)
            pairs += [(w.caption("booking"), w.say("number_form"))] * w.chance(0.8)
            pairs += entries(w, "hotel_details", w.pick(0, 1, 2, 4))
        elif self.trade == "travel":
            pairs += [(w.caption("booking"), w.fill("^^<^;~>^<^;~>^"))]
            pairs += entries(w, "travel_details", w.pick(1, 2, 3))
        elif w.knows("period_start"):
            pairs.append((w.caption("period"), w.say("period_form")))
        if self.kind == "credit_note":
            pairs.append((w.caption("credited_invoice"), w.say("number_form")))
        forms = {"reference": "reference_form", "other_date": "other_date_form"}
        forms |= {"terms": "terms_form", "payment": "payment_form", "page": "page_count"}
        for key in w.some(dict.fromkeys(forms, 0.18)):
            pairs.append((w.caption(key), w.say(forms[key])))
        return pairs + entries(w, "invoice_details", w.pick(0, 0, 0, 1, 2))

    def _shape(self) -> str:
        w, trade = self.w, self.trade
        dated = {"hotel": 0.92, "bookings": 0.9, "services": 0.2, "subscription": 0.3}.get(
            trade, 0.04
        )
        counted = w.chance(0.5 if trade == "hotel" else 0.88)
        shares = {
            "{position}": 0.4 * (trade != "hotel"),
            "{article_code}": 0.55 if trade == "goods" else 0.1,
            "{date}": dated,
            "{other}": 0.3 if trade in ("hotel", "bookings") else 0.05,
            "{description}": 1,
            w.pick(*["[{quantity}]"] * 3, "[{quantity} {unit}]", "[{quantity}]¦{unit}"): counted,
            "{unit_price}": 0.92 if counted else 0.05,
            "{discount}": 0.08,
            "{tax_rate}": 0.3 * (not w.country.adds_tax),
            "{net}": 0.1 * self.sale.inclusive,
            "{tax_amount}": 0.1,
        }
        columns = w.some(shares)
        if "{date}" in columns and trade in ("bookings", "subscription") and w.chance(0.7):
            columns[columns.index("{date}")] = w.pick("{date}¦{end_date}", "{date} - {end_date}")
        columns = w.jumbled(columns, w.pick(0, 0, 0.7, 1.5))
        columns.insert(len(columns) - (w.chance(0.1) and len(columns) > 2), "{amount}")
        if trade == "hotel" and self.paid and w.chance(0.55):
            columns.append("{credit}")
        shape = "¦".join(columns)
        if len(columns) > 3 and w.chance(0.12):
            # The description has a line of its own, over or under the figures.
            cells = shape.split("¦")
            alone = "¦".join(cell * (cell == "{description}") for cell in cells)
            first = "{article_code}" if "{article_code}" not in shape else ""
            lines = [shape.replace("{description}", first), alone]
            shape = "¶".join(lines[:: w.pick(1, -1)])
        return shape

    def _table(self) -> list[Block]:
        w, total = self.w, self.sale.total
        shape = self._shape()
        lines = ItemPrinter(w, self.sale, shape, till=False).entries()
        folio = "{credit}" in shape
        if self.paid and (folio or (self.trade == "hotel" and w.chance(0.3))):
            payment: Entry = {"description": w.say("card_payment"), "date": w.notation.date(w.day)}
            payment |= {"credit": w.money(total)} if folio else {"amount": w.money(-total)}
            payment["description"] += w.fill("<;;;¶{masked};  {masked}>")
            lines.insert(w.pick(0, len(lines) // 2, len(lines), len(lines)), payment)
        self._summed = w.chance(0.8 if folio else 0.12) and self.sale.subtotal == total
        if self._summed:
            last = {"description": w.caption("sum"), "amount": w.money(total, "total_amount")}
            lines.append(last | {"credit": w.money(total, "total_amount")})
        renamed = {"amount": "debit"} if folio else {}
        heading = headings(w, shape, renamed | {"tax_amount": "tax_column"})
        look = Look(
            gutter=w.rng.uniform(0.8, 2.2),
            padding=w.pick(0, 0, 0.3, 0.6, 1),
            numbers=w.weighted({"right": 8, "left": 1, "centre": 1}),
            level=w.weighted({0: 8, 0.5: 1.2, 1: 0.8}),
            even=w.chance(0.5),
            ruled=w.chance(0.25),
        )
        headed = heading if w.chance(0.95) else None
        return set_table(w, self.pen, shape, headed, lines, self.width, look)

    def _totals(self) -> list[Block]:
        w, pen, sums = self.w, self.pen, self.sums
        before, after = sums.before_total(), list[Pair]()
        tabled = w.chance(0.55 if self.sale.inclusive else 0.12)
        if self.sale.inclusive and not tabled and w.chance(0.9):
            taxes = sums.tax_pairs(included=w.chance(0.7))
            before, after = (before + taxes, []) if w.chance(0.4) else (before, taxes)
        if self.paid and w.chance(0.65):
            paid = sums.money(self.sale.total * w.pick(1, -1))
            after += [(w.caption("paid"), paid)] * (not self._summed)
            after.append((w.caption("outstanding"), sums.money(ZERO)))
        elif not self.paid and w.chance(0.14):
            part = round(self.sale.total * w.pick(0, 0, 2, 3, 5) / 10, 2) + 0
            rest = sums.money(self.sale.total - part, None if part else "total_amount")
            after += [(w.caption("paid"), sums.money(part)), (w.caption("outstanding"), rest)]
        total = [] if self._summed and not before else [sums.total()]
        width = self.width * w.pick(0.4, 0.45, 0.5, 0.6, 1)
        way: Way = w.weighted({"spread": 55, "flush": 37, "grid": 8})
        if way == "grid":
            width, block = self.width, set_pairs(w, pen, before + total + after, self.width, way)
        else:
            large = Style(w.pick(1, 1, 1.2), bold=True)
            rows = [(pair, large if pair in total else BODY) for pair in before + total + after]
            space = pen.gap(w.pick(0, 0, 0.4))
            block = stack(stack([spread(w, pen, p, width, way, style), space]) for p, style in rows)
        if not tabled:
            return [indented(block, self.width - width)]
        if width < 0.5 * self.width and w.chance(0.4):
            table = sums.tax_table(pen, self.width - width - 20)
            return [pen.beside([(table, self.width - width), (block, width)])]
        share = w.rng.uniform(0.5, 1)
        table = indented(sums.tax_table(pen, share * self.width), w.pick(0, 1 - share) * self.width)
        return w.jumbled([indented(block, self.width - width), table], 0.5)

    def _payment(self) -> Block:
        w, paper = self.w, self.paper
        if self.paid:
            blocks = [card_slip(w, self.pen, self.width * w.pick(0.5, 0.5, 1))] * w.chance(0.45)
            if w.chance(0.12):
                blocks.append(printout(w, self.pen, entries(w, "fiscal", 3), self.width, "inline"))
            return stack(blocks or [paper.text(w.say("paid_note") * w.chance(0.6))])
        if self.kind != "invoice":
            return Block()
        if w.chance(0.1) and (account := bank_account(w)):
            # The buyer's own account, from which the money will be taken.
            account = account[:6] + "*" * (len(account) - 9) + account[-3:]
            note = paper.text(w.say("debit_note", account=parties.grouped(w, account)))
            pairs = w.pairs("due_date") + entries(w, "mandate", w.pick(0, 1, 2))
            return stack([note, set_pairs(w, self.pen, pairs, self.width, "inline")])
        if w.knows("due_date") and not self._due_in_details and w.chance(0.35):
            return set_pairs(w, self.pen, w.pairs("due_date"), self.width, "inline")
        key = "pay_by" if w.knows("due_date") else "pay_soon"
        return paper.text(w.say(key)) if w.chance(0.5) or not self._due_in_details else Block()
