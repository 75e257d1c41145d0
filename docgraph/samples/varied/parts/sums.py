"""What stands under the items: sums, taxes and payments.

The net amount and the tax are labelled where one figure gives them for the whole sale. One rate's
share of several is neither.
"""

import math
from decimal import Decimal

from docgraph.samples.varied.blocks import TIE, Block, Pen, stack
from docgraph.samples.varied.notation import cents
from docgraph.samples.varied.parts.items import percent, tax_letters
from docgraph.samples.varied.parts.sale import ZERO, Sale, Tax
from docgraph.samples.varied.parts.tables import Entry, Look, set_table
from docgraph.samples.varied.writer import Pair, Writer


class Sums:
    def __init__(self, w: Writer, sale: Sale, till: bool) -> None:
        self._w, self.sale, self._till = w, sale, till
        self._currency = w.chance(0.35 if till else 0.6)
        self._letters = tax_letters(w, sale)
        w.know("total_amount", sale.total)

    def money(self, value: Decimal, field: str | None = None) -> str:
        return self._w.money(value, field, self._currency)

    def before_total(self) -> list[Pair]:
        w, sale = self._w, self.sale
        pairs = []
        adjusted = sale.discount or sale.charge
        if adjusted or (sale.inclusive and w.chance(0.2)):
            field = None if adjusted else "total_amount"
            pairs.append((w.caption("subtotal"), self.money(sale.subtotal, field)))
        if sale.discount:
            discount = self.money(sale.discount * w.pick(1, -1, -1), "discount_amount")
            pairs.append((w.caption("discount"), discount))
        if sale.charge:
            key = "service_charge" if self._till else "shipping"
            pairs.append((w.caption(key), self.money(sale.charge)))
        if sale.inclusive:
            return pairs
        if w.chance(0.35 if adjusted and w.country.adds_tax else 0.95):
            plain = not adjusted and w.chance(0.9 if w.country.adds_tax else 0.3)
            caption = w.caption("subtotal" if plain else "net_amount")
            pairs.append((caption, self.money(sale.net, "net_amount")))
        return pairs + (self.tax_pairs(included=False) if sale.tax or w.chance(0.5) else [])

    def total(self) -> Pair:
        w = self._w
        caption = w.caption("to_pay" if w.chance(0.85 if self._till else 0.25) else "total_amount")
        if w.chance(0.25):
            caption += w.pick(" ", " ", "   ") + w.say("currency_after_caption")
            return caption, w.money(self.sale.total, "total_amount")
        return caption, w.money(self.sale.total, "total_amount", self._currency or w.chance(0.4))

    def tax_pairs(self, included: bool) -> list[Pair]:
        """A line for each rate, or one for all, or both."""
        w, sale = self._w, self.sale
        pairs = []
        form = w.rng.choice(w.words["included_tax" if included else "added_tax"])
        by_rate = w.chance(0.85)
        for tax in sale.taxes * by_rate:
            entry = self._tax_entry(tax)
            pairs.append((w.fill(form, **entry), entry["vat"]))
        if not by_rate or (len(sale.taxes) > 1 and w.chance(0.35)):
            pairs.append((w.caption("tax_amount"), self.money(sale.tax, "tax_amount")))
        if included and w.chance(0.55):
            net = w.caption("net_amount"), self.money(sale.net, "net_amount")
            pairs.insert(w.pick(0, len(pairs)), net)
            if w.chance(0.25):
                gross = w.caption("gross"), self.money(sale.total, "total_amount")
                pairs.insert(w.pick(0, len(pairs)), gross)
        return pairs

    def tax_sentences(self) -> str:
        w = self._w
        form = w.rng.choice(w.words["tax_sentence"])
        return "\n".join(w.fill(form, **self._tax_entry(tax)) for tax in self.sale.taxes)

    def tax_table(self, pen: Pen, width: float) -> Block:
        w, sale = self._w, self.sale
        columns = w.some({"base": 0.93, "vat": 1, "whole": 0.72})
        columns = columns if w.chance(0.6) else w.jumbled(columns, 3)
        columns.insert(0 if w.chance(0.88) else 1, "name")
        form = w.rng.choice(w.words["rate_name"])
        taxes = list(sale.taxes)
        if w.chance(0.1):
            taxes += [Tax(taxes[0].name, Decimal(w.pick(0, 5, 7, 19)), ZERO, ZERO)]
        entries = [self._tax_entry(tax, currency=w.habit("currency_in_tax_table")) for tax in taxes]
        entries = [entry | {"name": w.fill(form, **entry)} for entry in entries]
        if w.chance(0.45 if len(taxes) > 1 else 0.2):
            whole = self._tax_entry(Tax("", ZERO, sale.net, sale.tax))
            whole["name"] = w.caption("sum") if w.chance(0.8) else ""
            entries.insert(len(entries) if w.chance(0.9) else 0, whole)
        unit = w.habit("currency_in_heading")
        keys = {"base": "net", "vat": "tax_column", "whole": "gross"}
        heading = {name: w.caption(key) + unit for name, key in keys.items()}
        heading["name"] = w.caption("rate") if w.chance(0.85) else ""
        shape = "¦".join(f"{{{name}}}" for name in columns)
        look = Look(w.rng.uniform(0.7, 2), numbers=w.pick("right", "right", "left"), even=True)
        title = pen.text(w.caption("tax_summary") if w.chance(0.15) else "", width)
        rows = set_table(w, pen, shape, heading if w.chance(0.96) else None, entries, width, look)
        return stack([title, *rows])

    def payments(self, by_card: bool) -> list[Pair]:
        w, total = self._w, self.sale.total
        if by_card:
            paid = self.money(-total) if w.chance(0.12) else self.money(total, "total_amount")
            pairs = [(w.say("card_payment"), paid)]
            if self.sale.trade in ("restaurant", "taxi") and w.chance(0.12):
                tip = cents(total * w.pick(5, 10, 15, 18) / 100)
                pairs = [
                    (w.caption("tip"), self.money(tip)),
                    (pairs[0][0], self.money(total + tip)),
                ]
            elif w.chance(0.04):
                part = cents(total * w.pick(2, 5, 9) / 10)
                pairs = [(w.say("card_payment"), self.money(sum_)) for sum_ in (part, total - part)]
            if w.chance(0.18):
                pairs.append((w.caption(w.pick("change_amount", "outstanding")), self.money(ZERO)))
            return pairs
        pairs = []
        if w.chance(0.12) and (rounding := cents(round(total * 20) / Decimal(20)) - total):
            total += rounding
            pairs.append((w.caption("rounding"), self.money(rounding)))
        note = w.pick(0, 1, 5, 10, 10, 20, 50, 100)
        given = Decimal(math.ceil(total / note) * note) if note else total
        pairs.append((w.caption("cash_amount"), self.money(given, "cash_amount")))
        if given != total or w.chance(0.5):
            change = self.money((given - total) * w.pick(1, 1, 1, -1) + 0, "change_amount")
            pairs.append((w.caption("change_amount"), change))
        return pairs

    def asides(self) -> list[Pair]:
        """Figures near the total that are none of the sale's sums."""
        w, total = self._w, self.sale.total
        pairs = []
        for key in w.some({"item_count": 0.15, "saving": 0.05, "converted": 0.04, "points": 0.04}):
            count = key in ("item_count", "points")
            share = cents(total * Decimal(w.rng.uniform(0.05, 0.3 if key == "saving" else 1.8)))
            pairs.append((w.caption(key), str(len(self.sale.items)) if count else w.money(share)))
        return pairs

    def _tax_entry(self, tax: Tax, currency: str | None = None) -> Entry:
        w, sale = self._w, self.sale
        signed = self._currency if currency is None else bool(currency)
        alone = (tax.net, tax.amount) == (sale.net, sale.tax)
        return {
            "tax": tax.name,
            "letter": self._letters.get(tax.rate, ""),
            "rate": percent(w, tax.rate) + w.habit("percent_sign").replace(" ", TIE),
            "base": w.money(tax.net, "net_amount" if tax.net == sale.net else None, signed),
            "vat": w.money(tax.amount, "tax_amount" if alone else None, signed),
            "whole": w.money(tax.net + tax.amount, "total_amount" if alone else None, signed),
        }
