"""What stands under the items: sums, taxes and payments.

The net amount and the tax are labelled where one figure gives them for the whole sale. One rate's
share of several is neither. Where a rounded total is printed, that is the total.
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
        self._rounds = till and bool(w.country.coin) and w.chance(0.6)
        self._payable = self._rounded(sale.total) if self._rounds else sale.total
        # Some programs print every line that they have, even with nothing in it.
        self._zeros = w.chance(0.3 if till and w.country.tax_invoices else 0.06)
        w.know("total_amount", self._payable)

    def money(self, value: Decimal, field: str | None = None) -> str:
        return self._w.money(value, field, self._currency)

    def before_total(self) -> list[Pair]:
        w, sale = self._w, self.sale
        pairs = []
        adjusted = sale.discount or sale.charge
        if adjusted or self._zeros or (sale.inclusive and w.chance(0.2)):
            field = self._if_total(sale.subtotal) if sale.inclusive else "net_amount"
            subtotal = self.money(sale.subtotal, None if adjusted else field)
            pairs.append((w.caption("subtotal"), subtotal))
        if sale.discount or self._zeros:
            field = "discount_amount" if sale.discount else None
            discount = self.money(sale.discount * w.pick(1, -1, -1) + 0, field)
            pairs.append((w.caption("discount"), discount))
        if sale.charge or (self._zeros and w.chance(0.5)):
            key = "service_charge" if self._till else "shipping"
            pairs.append((w.caption(key), self.money(sale.charge)))
        if sale.inclusive:
            return pairs
        if w.chance(0.35 if pairs and (self._till or w.country.adds_tax) else 0.93):
            plain = not pairs and w.chance(0.9 if w.country.adds_tax else 0.3)
            caption = w.caption("subtotal" if plain else "net_amount")
            pairs.append((caption, self.money(sale.net, "net_amount")))
        return pairs + (self.tax_pairs(included=False) if sale.tax or w.chance(0.5) else [])

    def rounding(self) -> list[Pair]:
        """The total before it is rounded, and what rounding adds."""
        w, total = self._w, self.sale.total
        if not self._rounds:
            return []
        exact = w.caption(w.pick("unrounded", "to_pay")), self.money(total, self._if_total(total))
        return [exact] * w.chance(0.75) + [
            (w.caption("rounding"), self.money(self._payable - total))
        ]

    def total(self) -> Pair:
        w = self._w
        key = "to_pay" if w.chance(0.85 if self._till else 0.25) else "total_amount"
        if self._till:
            key = w.weighted({key: 94, "odd_total": 6, "rounded": 70 * self._rounds})
        caption = w.caption(key)
        if w.chance(0.25):
            caption += w.pick(" ", " ", "   ") + w.say("currency_after_caption")
            return caption, w.money(self._payable, "total_amount")
        return caption, w.money(self._payable, "total_amount", self._currency or w.chance(0.4))

    def tax_pairs(self, included: bool) -> list[Pair]:
        """A line for each rate, or one for all, or both."""
        w, sale = self._w, self.sale
        pairs = []
        form = w.rng.choice(w.words["included_tax" if included else "added_tax"])
        by_rate, bases = w.chance(0.85), w.chance(0.08)
        for tax in sale.taxes * by_rate:
            entry = self._tax_entry(tax)
            if bases:
                pairs.append((w.say("rate_base", **entry), w.again(entry["base"])))
            pairs.append((w.fill(form, **entry), entry["vat"]))
            if (
                w.knows("seller_tax_id")
                and len(pairs) == 1
                and w.country.adds_tax
                and w.chance(0.04)
            ):
                pairs = [(f"{tax.name} ({w.show('seller_tax_id')})", entry["vat"])]
        if not by_rate or (len(sale.taxes) > 1 and w.chance(0.35)):
            pairs.append((w.caption("tax_amount"), self.money(sale.tax, "tax_amount")))
        if sale.inclusive and w.chance(0.6 if included else 0.8):
            key = "net_amount" if included or w.chance(0.85) else "subtotal"
            net = w.caption(key), self.money(sale.net, "net_amount")
            pairs.insert(w.pick(0, 0, len(pairs)), net)
            if w.chance(0.2):
                gross = w.caption("gross"), self.money(sale.total, self._if_total(sale.total))
                pairs.insert(w.pick(0, len(pairs)), gross)
        return pairs

    def taxes_in_a_line(self) -> str:
        return "  ".join(f"{tax.name}: {self._tax_entry(tax)['vat']}" for tax in self.sale.taxes)

    def tax_sentences(self) -> str:
        w = self._w
        form = w.rng.choice(w.words["tax_sentence"])
        lines = [w.fill(form, **self._tax_entry(tax)) for tax in self.sale.taxes]
        if w.chance(0.5 if len(lines) > 1 else 0.15):
            entry = self._tax_entry(Tax("", ZERO, self.sale.net, self.sale.tax))
            lines.insert(w.pick(0, len(lines), len(lines)), w.say("sums_sentence", **entry))
        return "\n".join(lines)

    def tax_table(self, pen: Pen, width: float) -> Block:
        w, sale = self._w, self.sale
        formal = self._till and w.country.tax_invoices
        columns = w.some({"base": 0.93, "vat": 1, "whole": 0.1 if formal else 0.72})
        columns = columns if w.chance(0.6) else w.jumbled(columns, 3)
        columns.insert(0 if w.chance(0.88) else 1, "name")
        form = w.rng.choice(w.words["rate_name"])
        if w.chance(0.14):
            columns.insert(w.pick(1, 1, 2), "rate")
            form = w.pick("{letter}", "{tax}", "{tax} {rate}")
        taxes = list(sale.taxes)
        for _ in range(w.pick(1, 1, 2) * w.chance(0.4 if formal else 0.12)):
            unused = Tax(taxes[0].name, Decimal(w.pick(0, 0, 5, 7, 19)), ZERO, ZERO)
            taxes.insert(w.pick(0, len(taxes), len(taxes)), unused)
        entries = [self._tax_entry(tax, currency=w.habit("currency_in_tax_table")) for tax in taxes]
        entries = [entry | {"name": w.fill(form, **entry)} for entry in entries]
        if w.chance(0.45 if len(taxes) > 1 else 0.2):
            whole = self._tax_entry(Tax("", ZERO, sale.net, sale.tax))
            key = w.pick("sum", "sum", "sum", "total_amount")
            whole |= {"name": w.caption(key) * w.chance(0.8), "rate": ""}
            entries.insert(len(entries) if w.chance(0.9) else 0, whole)
        unit = w.habit("currency_in_heading")
        keys = {"base": "net", "vat": "tax_column", "whole": "gross"}
        heading = {name: w.caption(key) + unit for name, key in keys.items()}
        key = "tax_summary" if w.chance(0.6 if formal else 0.08) else "rate"
        heading |= {"name": w.caption(key) * w.chance(0.88), "rate": w.pick("%", w.caption("rate"))}
        shape = "¦".join(f"{{{name}}}" for name in columns)
        look = Look(w.rng.uniform(0.7, 2), numbers=w.pick("right", "right", "left"), even=True)
        titled = key == "rate" and w.chance(0.8 if formal else 0.15)
        title = pen.text(w.caption("tax_summary") * titled, width)
        rows = set_table(w, pen, shape, heading if w.chance(0.96) else None, entries, width, look)
        return stack([title, *rows])

    def payments(self, by_card: bool) -> list[Pair]:
        w, total = self._w, self._payable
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
        if w.chance(0.12) and (rounding := self._rounded(total) - total):
            total += rounding
            pairs.append((w.caption("rounding"), self.money(rounding)))
        note = w.pick(0, 1, 5, 10, 10, 20, 50, 100)
        given = Decimal(math.ceil(total / note) * note) if note else total
        cash = self.money(given * (-1 if w.chance(0.08) else 1), "cash_amount")
        pairs.append((w.caption("cash_amount"), cash))
        if given != total or w.chance(0.5):
            change = self.money((given - total) * w.pick(1, 1, 1, -1) + 0, "change_amount")
            pairs.append((w.caption("change_amount"), change))
        return pairs

    def tips(self) -> list[Pair]:
        """Suggested ones, or the totals that they would make."""
        w, total = self._w, self._payable
        base = total * w.pick(0, 0, 1)
        shares = w.pick((15, 18, 20), (22, 20, 18, 15), (18, 20, 25))
        return [(f"{share}%", self.money(base + cents(total * share / 100))) for share in shares]

    def asides(self) -> list[Pair]:
        """Figures near the total that are none of the sale's sums."""
        w, total = self._w, self.sale.total
        pairs = []
        counted = 0.45 if w.country.tax_invoices else 0.15
        for key in w.some(
            {"item_count": counted, "saving": 0.06, "converted": 0.06, "points": 0.04}
        ):
            count = key in ("item_count", "points")
            share = cents(total * Decimal(w.rng.uniform(0.05, 0.3 if key == "saving" else 1.8)))
            pairs.append((w.caption(key), str(len(self.sale.items)) if count else w.money(share)))
        return pairs

    def _rounded(self, value: Decimal) -> Decimal:
        coin = Decimal(str(self._w.country.coin or 0.05))
        return cents(round(value / coin) * coin)

    def _if_total(self, value: Decimal) -> str | None:
        return "total_amount" if value == self._payable else None

    def _tax_entry(self, tax: Tax, currency: str | None = None) -> Entry:
        w, sale = self._w, self.sale
        signed = self._currency if currency is None else bool(currency)
        alone = (tax.net, tax.amount) == (sale.net, sale.tax)
        # Beside sales that bear no tax, one rate's tax is all there is.
        all_tax = alone or 0 != tax.amount == sale.tax
        gross = self._if_total(sale.total) if alone else None
        return {
            "tax": tax.name,
            "letter": self._letters.get(tax.rate, w.habit("tax_letters").split()[-1]),
            "rate": percent(w, tax.rate) + w.habit("percent_sign").replace(" ", TIE),
            "base": w.money(tax.net, "net_amount" if tax.net == sale.net else None, signed),
            "vat": w.money(tax.amount, "tax_amount" if all_tax else None, signed),
            "whole": w.money(tax.net + tax.amount, gross, signed),
        }
