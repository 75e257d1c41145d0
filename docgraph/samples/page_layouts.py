"""Five kinds of page that reach a mail room. They share topics, so one word does not tell them."""

import random

from docgraph.samples import names
from docgraph.samples.sheet import BODY, BOLD, RIGHT, SMALL, Align, Sheet, Style

SENTENCES = (
    "Work on the {project} is {count} days ahead of the plan.",
    "{company} has asked for the drawings by {date}.",
    "The delivery to {address} was checked and found complete.",
    "Costs for the quarter rose by {count} per cent.",
    "The last invoice from {company} is still being reviewed.",
    "A site visit is planned for {date}.",
    "The report on the {project} lists {count} open points.",
    "The order form must be signed before work can start.",
    "Tests of the new equipment went as expected.",
)
GOODS = ("Steel beams", "Cable, 50 m", "Site survey", "Pump hire", "Concrete", "Freight", "Valves")
TEAMS = ("Accounts", "Purchasing", "Site office", "Planning", "All staff", "Legal", "Workshop")
CAPTIONS = ("Company", "Address", "Postcode", "Telephone", "Account number", "Start date", "Site")
CHOICES = ("New account", "Renewal", "Change of address", "Urgent", "Copy by post", "Other")


def invoice(sheet: Sheet, rng: random.Random) -> None:
    title = rng.choice(["INVOICE", "Tax Invoice", "Bill"])
    sheet.row([(names.company(rng), 0.6, BOLD), (title, 0.4, Style(1.8, True, "right"))])
    sheet.row([(names.address(rng), 0.6, SMALL), (f"No. {names.reference(rng)}", 0.4, RIGHT)])
    sheet.gap()
    sheet.text(f"Bill to: {names.company(rng)}\n{names.address(rng)}", after=1.5)
    sheet.row([("Item", 0.5, BOLD), ("Quantity", 0.2, BOLD), ("Amount", 0.3, BOLD)], boxed=True)
    prices = [rng.randint(2_000, 900_000) / 100 for _ in range(rng.randint(2, len(GOODS)))]
    for item, price in zip(rng.sample(GOODS, len(prices)), prices, strict=True):
        quantity = str(rng.randint(1, 40))
        sheet.row([(item, 0.5, BODY), (quantity, 0.2, RIGHT), (f"{price:,.2f}", 0.3, RIGHT)], True)
    sheet.gap()
    sheet.text(f"Total due: {sum(prices):,.2f}", Style(1.2, True, "right"), after=2)
    sheet.text(f"Payment is due by {names.date(rng)}.", SMALL)


def letter(sheet: Sheet, rng: random.Random) -> None:
    sender = names.company(rng)
    align: Align = rng.choice(["right", "centre"])
    sheet.text(sender, Style(1.3, True, align), after=0)
    sheet.text(names.address(rng), Style(0.85, align=align), after=3)
    sheet.text(f"{names.company(rng)}\n{names.address(rng)}", after=1.5)
    sheet.text(names.date(rng), after=1.5)
    sheet.text(rng.choice(["Dear Sir or Madam,", "Dear customer,", "Dear colleagues,"]))
    for _ in range(rng.randint(2, 3)):
        sheet.text(_prose(rng, rng.randint(2, 4)))
    sheet.text(rng.choice(["Yours faithfully,", "Kind regards,", "Sincerely,"]), after=2.5)
    sheet.text(sender)


def memo(sheet: Sheet, rng: random.Random) -> None:
    sheet.text(rng.choice(["MEMO", "Memorandum", "Internal note"]), Style(2.2, bold=True))
    to, sender = rng.sample(TEAMS, 2)
    heads = {"To:": to, "From:": sender, "Date:": names.date(rng), "Subject:": names.project(rng)}
    for caption, value in heads.items():
        sheet.row([(caption, 0.18, BOLD), (value, 0.82, BODY)])
    sheet.gap(0.5)
    sheet.rule()
    sheet.text(_prose(rng, 2))
    for _ in range(rng.randint(1, 4)):
        sheet.text(f"- {_prose(rng, 1)}", after=0.2)


def form(sheet: Sheet, rng: random.Random) -> None:
    title = rng.choice(["Supplier Registration", "Site Access Request", "Account Application"])
    sheet.text(title, Style(1.6, True, "centre"))
    sheet.text(f"Form {names.reference(rng)}. Please fill in every box in capitals.", SMALL, 1)
    for caption in rng.sample(CAPTIONS, rng.randint(4, len(CAPTIONS))):
        sheet.row([(caption, 0.3, BOLD), ("", 0.7, BODY)], boxed=True)
        sheet.gap(0.5)
    sheet.text("Tick all that apply:", BOLD)
    for choice in rng.sample(CHOICES, rng.randint(3, 5)):
        sheet.canvas.rect(sheet.margin, sheet.y - sheet.step(BODY), 10, 10)
        sheet.row([("", 0.05, BODY), (choice, 0.95, BODY)])
    sheet.gap()
    sheet.row([("Signature", 0.6, SMALL), ("Date", 0.4, SMALL)], boxed=True)


def report(sheet: Sheet, rng: random.Random) -> None:
    colour = (rng.uniform(0, 0.3), rng.uniform(0.2, 0.5), rng.uniform(0.3, 0.6))
    sheet.band(rng.choice(["Progress Report", "Quarterly Review", "Annual Results"]), colour)
    sheet.row([("Summary", 0.5, BOLD), ("Outlook", 0.5, BOLD)])
    sheet.row([(_prose(rng, 4), 0.5, BODY), (_prose(rng, 4), 0.5, BODY)])
    bars, height = rng.randint(5, 9), rng.uniform(110, 170)
    sheet.y -= height + 20
    sheet.canvas.setFillColorRGB(*colour)
    for bar in range(bars):
        left, width = sheet.margin + bar * sheet.span / bars, 0.7 * sheet.span / bars
        sheet.canvas.rect(left, sheet.y, width, rng.uniform(0.2, 1) * height, stroke=0, fill=1)
    sheet.canvas.setFillGray(0)
    sheet.text(f"Figure 1. Monthly spending on the {names.project(rng)}", SMALL, after=1)
    sheet.text(_prose(rng, 2))


def _prose(rng: random.Random, sentences: int) -> str:
    return " ".join(
        sentence.format(
            project=names.project(rng),
            company=names.company(rng),
            address=names.address(rng),
            date=names.date(rng),
            count=rng.randint(2, 19),
        )
        for sentence in rng.sample(SENTENCES, sentences)
    )


LAYOUTS = {"form": form, "invoice": invoice, "letter": letter, "memo": memo, "report": report}
