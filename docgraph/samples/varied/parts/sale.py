"""What was sold, and the sums that follow from it."""

import datetime
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from docgraph.samples.varied.lexicon import word_lists
from docgraph.samples.varied.notation import cents
from docgraph.samples.varied.writer import Writer

ONE, ZERO = Decimal(1), Decimal("0.00")
_INNER_VOWEL = re.compile(r"\B[aeiou]")


class Trade(NamedTuple):
    # The lists that its seller's name and its items are drawn from.
    business: str
    wares: str
    # In euros.
    prices: tuple[float, float]
    most_items: int
    # The shares of the items that are sold several at a time, and by weight, volume or time.
    several: float = 0.25
    measured: float = 0.0


TRADES = {
    "grocery": Trade("shop", "groceries", (0.3, 12), 12, 0.2, 0.08),
    "restaurant": Trade("eatery", "dishes", (2, 35), 8, 0.3),
    "cafe": Trade("eatery", "dishes", (1.5, 14), 3, 0.2),
    "retail": Trade("shop", "goods", (1, 250), 5, 0.15),
    "fuel": Trade("garage", "fuels", (1.1, 2.3), 1, 0, 1),
    "taxi": Trade("carrier", "rides", (4, 70), 2, 0),
    "parking": Trade("garage", "stays", (1, 40), 1, 0),
    "tickets": Trade("venue", "tickets", (2, 60), 2, 0.45),
    "travel": Trade("operator", "journeys", (2, 400), 3, 0.2),
    "post": Trade("courier", "postage", (0.8, 20), 3, 0.3),
    "hotel": Trade("hotel", "lodging", (3, 300), 8, 0.15),
    "goods": Trade("firm", "goods", (0.5, 1500), 7, 0.7, 0.04),
    "services": Trade("firm", "services", (15, 2500), 5, 0.5, 0.2),
    "subscription": Trade("firm", "plans", (0.8, 200), 5, 0.2),
    "bookings": Trade("firm", "bookings", (20, 3000), 10, 0.6),
    "media": Trade("firm", "bookings", (20, 3000), 8, 0.6),
    "freight": Trade("firm", "freight_charges", (15, 3000), 4, 0.3),
    "insurance": Trade("firm", "covers", (50, 9000), 4, 0.1),
    "utilities": Trade("firm", "plans", (1, 200), 4, 0.6),
    "staffing": Trade("firm", "roles_filled", (15, 120), 4, 1),
    "medical": Trade("firm", "treatments", (15, 900), 4, 0.2),
}


@dataclass(frozen=True)
class Item:
    description: str
    quantity: Decimal
    price: Decimal
    rate: Decimal
    unit: str
    code: str
    day: datetime.date

    @property
    def amount(self) -> Decimal:
        return cents(self.quantity * self.price)


class Tax(NamedTuple):
    name: str
    rate: Decimal
    net: Decimal
    amount: Decimal


@dataclass(frozen=True)
class Sale:
    trade: str
    items: list[Item]
    # Whether the items' prices hold the tax already.
    inclusive: bool
    # What is taken off the items' sum, and what is put on it.
    discount: Decimal
    charge: Decimal
    taxes: list[Tax]
    net: Decimal

    @property
    def subtotal(self) -> Decimal:
        return sum((item.amount for item in self.items), ZERO)

    @property
    def tax(self) -> Decimal:
        return sum((tax.amount for tax in self.taxes), ZERO)

    @property
    def total(self) -> Decimal:
        return self.net + self.tax


def invent_sale(
    w: Writer, trade: str, inclusive: bool, longest: int = 90, refund: bool = False
) -> Sale:
    """Descriptions are cut off after `longest` characters."""
    rates = [Decimal(str(rate)) for rate in w.country.rates]
    count = 1 if w.country.adds_tax else w.weighted({1: 68, 2: 28, 3: 4})
    rates = [ZERO] if w.chance(0.05) else w.jumbled(rates, 1.2)[:count]
    items = _items(w, TRADES[trade], rates, longest)
    if refund:
        items = [replace(item, price=-item.price) for item in items]
    sums = dict.fromkeys((item.rate for item in items), ZERO)
    for item in items:
        sums[item.rate] += item.amount
    first = items[0].rate
    discount = cents(sums[first] * w.pick(2, 3, 5, 10, 20) / 100) if w.chance(0.07) else ZERO
    charge = w.price(2, 15) if w.chance(0.06) and not refund else ZERO
    if trade == "restaurant" and w.chance(0.45 if w.country.tax_invoices else 0.04):
        charge = cents(sum(sums.values(), ZERO) * w.pick(5, 10, 10, 10, 12) / 100)
    sums[first] += charge - discount
    # Another tax on the same base, such as a province's.
    name, _, percent = (w.say("second_tax", rate=str(first)) if first else "").rpartition(" ")
    second, levied, taxes = Decimal(percent or 0), ZERO, []
    for rate, amount in sums.items():
        whole = 100 + (rate + second) * inclusive
        tax, levy = cents(amount * rate / whole), cents(amount * second / whole)
        taxes.append(Tax(w.habit("tax"), rate, amount - (tax + levy) * inclusive, tax))
        levied += levy
    net = sum((tax.net for tax in taxes), ZERO)
    if second:
        taxes.append(Tax(name, second, net, levied))
    return Sale(trade, items, inclusive, discount, charge, taxes, net)


def _items(w: Writer, trade: Trade, rates: list[Decimal], longest: int) -> list[Item]:
    count = 1 + int(trade.most_items * w.rng.random() ** 1.6)
    if trade.most_items > 4 and w.chance(0.025):
        count = w.rng.randint(15, 45)
    case = w.letter_case(upper=0.3 if longest < 50 else 0.06, title=0.1)
    code, day = w.rng.choice(w.words["code_form"]), w.days_on(-count - 1, -1)
    items: list[Item] = []
    while len(items) < count:
        day = min(day + datetime.timedelta(w.pick(0, 0, 1)), w.day)
        if items and w.chance(0.4 if trade.wares in ("lodging", "bookings") else 0.07):
            items.append(replace(w.pick(items[-1], w.rng.choice(items)), day=day))
            continue
        quantity, unit = ONE, w.say("units")
        if w.chance(trade.measured):
            places, most = (2, 40) if trade.business == "firm" else (3, 2)
            most = 60 if trade.wares == "fuels" else most
            quantity = round(Decimal(w.rng.uniform(0.1, most)), places)
            unit = w.say({"groceries": "weights", "fuels": "volumes"}.get(trade.wares, "measures"))
        elif w.chance(trade.several):
            many = trade.business == "firm" and w.chance(0.4)
            quantity = Decimal(
                w.pick(8, 10, 12, 25, 40, 100, 250) if many else w.pick(2, 2, 2, 3, 4, 5, 6)
            )
        text = case(_description(w, trade, terse=longest < 50))[:longest].strip()
        price = w.price(*trade.prices) if not items or w.chance(0.98) else ZERO
        items.append(Item(text, quantity, price, w.rng.choice(rates), unit, w.fill(code), day))
        if trade.most_items > 4 and w.chance(0.025):
            # A deposit or a discount that stands among the items and counts as they do.
            key, share = w.pick(("deposit", 0.1), ("discount", -0.2))
            price = cents(float(price * quantity) * share)
            items.append(replace(items[-1], description=w.say(key), quantity=ONE, price=price))
    return items


def _description(w: Writer, trade: Trade, terse: bool) -> str:
    lists = w.words if w.chance(0.88) else word_lists(w.pick("en", "en", "it", "fr", "de"))
    ware = w.fill(w.rng.choice(lists[trade.wares]))
    if w.chance(0.6 if trade.most_items > 3 else 0.3):
        form = (
            "short_ware" if terse else "lodging_form" if trade.wares == "lodging" else "long_ware"
        )
        ware = w.say(form, ware=ware, other=w.fill(w.rng.choice(lists[trade.wares])))
    if terse and w.chance(0.15):
        dot = w.pick(" ", " ", " ", ".", ". ", "-", "")
        ware = dot.join(word[: w.rng.randint(2, 7)] for word in ware.split())
    elif terse and w.chance(0.04):
        ware = _INNER_VOWEL.sub("", ware)
    return " ".join(ware.split())
