"""A sale's items as the entries of a table, with the lines among them that are no rows."""

import datetime
from decimal import Decimal

from docgraph.samples.varied.blocks import TIE
from docgraph.samples.varied.notation import cents
from docgraph.samples.varied.parts.sale import ZERO, Item, Sale
from docgraph.samples.varied.parts.tables import Entry, cells_of
from docgraph.samples.varied.schema import CELLS
from docgraph.samples.varied.writer import Writer

_CAPTIONS = {
    "end_date": "period_end",
    "tax_rate": "rate",
    "letter": "",
    "net_price": "unit_price",
    "note": "",
    "other": "aside",
}


def headings(w: Writer, shape: str, renamed: dict[str, str] | None = None) -> Entry:
    found = {}
    for cell in cells_of(shape):
        key = (_CAPTIONS | (renamed or {})).get(cell, cell)
        found[cell] = w.caption(key) if key else ""
        if cell in ("amount", "unit_price") and w.habit("currency_in_heading"):
            found[cell] += w.habit("currency_in_heading")
    return found


def tax_letters(w: Writer, sale: Sale) -> dict[Decimal, str]:
    letters = w.habit("tax_letters").split()
    return {tax.rate: letters[index % len(letters)] for index, tax in enumerate(sale.taxes)}


def percent(w: Writer, rate: Decimal) -> str:
    places = None if w.habit("rate_places") == "any" or rate != cents(rate) else 2
    return w.notation.number(rate, places)


def number_cell(w: Writer, value: Decimal, places: int | None = 2, currency: bool = False) -> str:
    text = w.mark(None, w.notation.number(value, places), f"{value:f}")
    return w.notation.currency_pattern.format(text) if currency else text


def date_cell(w: Writer, day: datetime.date, pattern: str | None = None) -> str:
    return w.mark(None, w.notation.date(day, pattern), day.isoformat())


def add_row(w: Writer, entry: Entry) -> Entry:
    """Label an entry as a row. Its cells that the table's shape leaves out stay empty."""
    w.rows.append({cell: text for cell, text in entry.items() if cell in CELLS and text})
    return entry


class ItemPrinter:
    """One table's habits."""

    def __init__(self, w: Writer, sale: Sale, shape: str, till: bool) -> None:
        self._w, self._sale, self._till = w, sale, till
        self._cells = set(cells_of(shape))
        self._letters = tax_letters(w, sale)
        self._currency = w.chance(0.25), w.chance(0.6)
        self._places = w.weighted({None: 78, 2: 12, 3: 5 * till, 1: 2})
        self._price_places = 2 if till or w.chance(0.94) else w.pick(3, 4)
        self._hides_one = "[" in shape and w.chance(0.7 if till else 0.1)
        self._dates = w.say("short_date_form") if w.chance(0.6) else None
        self._span = datetime.timedelta(w.pick(4, 6, 13, 29, 30, 364))
        self._step, self._dot = w.pick(1, 1, 1, 10), w.pick("", "", "", ".")
        self._notes = w.pick(0, 0, 0, 0.25, 0.7)
        self._indent = " " * w.pick(0, 1, 2, 2, 3, 4) if till else w.pick("", "", "  ")
        # What follows a description and is no part of it.
        self._after = w.say("till_suffix" if till else "item_suffix") if w.chance(0.07) else ""
        # Whether maker, name and model have a line each.
        self._stacked = sale.trade == "retail" and w.chance(0.07)

    def entries(self) -> list[Entry]:
        w, items = self._w, self._sale.items
        grouped = len(items) > 2 and w.chance(0.12)
        sums = grouped and w.chance(0.5)
        # The cell, if any, that is printed only where it changes.
        once = w.pick("date", "description") if not self._till and w.chance(0.12) else ""
        entries: list[Entry] = []
        running = ZERO
        for index, item in enumerate(items):
            if grouped and (index == 0 or w.chance(0.35)):
                if sums and index:
                    entries.append(self._aside(w.caption("subtotal"), running))
                    running = ZERO
                entries.append({"description": w.say("department").upper()})
            entry = add_row(w, self._entry(item, index))
            running += item.amount
            key = "day" if once == "date" else once
            if (
                once in self._cells
                and index
                and getattr(item, key) == getattr(items[index - 1], key)
            ):
                w.rows[-1][once], entry[once] = w.rows[-2][once], ""
            entries += [entry, *self._under(item)]
        return entries

    def _entry(self, item: Item, index: int) -> Entry:
        w = self._w
        currency, also_price = self._currency
        whole = item.quantity == int(item.quantity)
        tax = cents(item.amount * item.rate / (100 + item.rate * self._sale.inclusive))
        text = item.description.replace(" ", "\n", w.pick(1, 2) * self._stacked)
        entry = {
            "description": w.mark(None, text) + self._after,
            "amount": number_cell(w, item.amount, currency=currency),
            "article_code": w.mark(None, item.code),
            "position": f"{(index + 1) * self._step}{self._dot}",
            "letter": self._letters[item.rate],
            "tax_amount": w.money(tax),
            "net": w.money(item.amount - tax),
            "discount": w.money(ZERO),
            "net_price": w.money(cents(item.price * 100 / (100 + item.rate))),
            "other": w.habit("aside_form"),
        }
        if not (self._hides_one and item.quantity == 1):
            entry["quantity"] = number_cell(w, item.quantity, self._places if whole else None)
            entry["unit_price"] = number_cell(
                w, item.price, self._price_places, currency and also_price
            )
            entry["unit"] = w.mark(None, item.unit if not whole else w.habit("units"))
        if "tax_rate" in self._cells:
            rate = w.mark(None, percent(w, item.rate), f"{item.rate:f}")
            entry["tax_rate"] = rate + w.habit("percent_sign").replace(" ", TIE)
        if self._cells & {"date", "end_date"}:
            entry["end_date"] = date_cell(w, item.day + self._span, self._dates)
        entry["date"] = date_cell(w, item.day, self._dates) if "date" in self._cells else ""
        return entry

    def _under(self, item: Item) -> list[Entry]:
        w = self._w
        if not w.chance(self._notes):
            return []
        if self._till and w.chance(0.25):
            # The item's amount is what is left after it.
            saved = cents(item.amount / w.pick(4, 5, 10)) * w.pick(1, -1)
            caption = self._indent + w.say("saving")
            if w.chance(0.5):
                return [self._aside(caption, saved)]
            return [{"description": f"{caption} {w.money(saved)}"}]
        eats = self._sale.trade in ("restaurant", "cafe")
        key = "side_dish" if eats else "till_note" if self._till else "item_note"
        count = w.pick(1, 1, 2, 3) if eats else w.pick(1, 1, 1, 2)
        return [{"description": self._indent + w.say(key)} for _ in range(count)]

    def _aside(self, caption: str, amount: Decimal) -> Entry:
        return {"description": caption, "amount": self._w.money(amount, None, self._currency[0])}
