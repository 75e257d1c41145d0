"""Statements of account: an opening balance, dated entries, and a closing balance."""

import datetime

from docgraph.samples.varied.blocks import Leaf, indented
from docgraph.samples.varied.parts import parties
from docgraph.samples.varied.parts.captions import set_pairs
from docgraph.samples.varied.parts.items import add_row, date_cell, headings, number_cell
from docgraph.samples.varied.parts.stationery import Stationery
from docgraph.samples.varied.parts.tables import Entry, Look, set_table
from docgraph.samples.varied.writer import Writer


def statement(w: Writer) -> list[Leaf]:
    parties.invent_seller(w, w.pick("bank_name", "bank_name", "firm"))
    parties.invent_buyer(w)
    day, balance = w.days_on(-45, -28), w.price(20, 20_000)
    w.know("issue_date", w.day)
    w.know("period_start", day)
    w.know("period_end", w.days_on(-2, 0))
    w.know("account_number", w.say("account_form"))
    w.know("opening_balance", balance)
    # Money in and money out have a column each, or one column and signs.
    split = w.chance(0.5)
    columns = w.some({"{date}": 1, "{end_date}": 0.25, "{other}": 0.2, "{description}": 1})
    columns = w.jumbled(columns, 0.5) + (["{debit}¦{credit}"] if split else ["{amount}"])
    shape = "¦".join(columns + ["{balance}"] * w.chance(0.6))
    entries: list[Entry] = []
    count = w.pick(2, 3, 4, 6, 8, 10, 14, 30)
    for _ in range(count):
        day += datetime.timedelta(w.rng.randint(0, 26 // count))
        amount = w.price(3, 2500) * w.pick(1, -1, -1)
        balance += amount
        entry = {
            "date": date_cell(w, day),
            "end_date": date_cell(w, day + datetime.timedelta(w.pick(0, 0, 1))),
            "description": w.mark(None, w.say("transaction")),
            "amount": number_cell(w, abs(amount) if split else amount),
            "balance": number_cell(w, balance),
            "other": w.say("till_form"),
        }
        entries.append(add_row(w, entry) | {"debit" if amount < 0 else "credit": entry["amount"]})
    w.know("closing_balance", balance)
    paper = Stationery(w, banked=0.1)
    details = [(w.caption("date"), w.show("issue_date")), *w.pairs("account_number")]
    details.append((w.caption("period"), w.say("period_form")))
    balances = w.pairs("opening_balance", "closing_balance")
    if w.chance(0.5):
        column = "balance" if "{balance}" in shape else "credit" if split else "amount"
        first, last = ({"description": caption, column: value} for caption, value in balances)
        entries, balances = [first, *entries, last], []
    look = Look(w.rng.uniform(1, 2), w.pick(0, 0.4), even=True, ruled=w.chance(0.3))
    heading = headings(w, shape, {"end_date": "value_date"})
    table = set_table(w, paper.pen, shape, heading, entries, paper.width, look)
    summary = indented(
        set_pairs(w, paper.pen, balances, paper.width / 2, "spread"), paper.width / 2
    )
    opening = paper.opening(w.caption("statement"), w.jumbled(details))
    body = [[*table, paper.pen.gap()], paper.spaced([summary])][:: w.pick(1, -1)]
    return paper.pages([*opening, *body[0], *body[1], paper.closing()])
