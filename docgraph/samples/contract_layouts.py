"""Four ways to put one deal on paper."""

import random

from docgraph.samples import names
from docgraph.samples.deal import PRICE_NAMES, Deal
from docgraph.samples.sheet import BODY, BOLD, RIGHT, SMALL, Sheet, Style

PREAMBLES = (
    'This agreement is made on {date} between {party_a} (the "{a}") and {party_b} (the "{b}").',
    "{party_a}, of {address}, as {a}, engages {party_b}, as {b}, on the terms below.",
    "On {date}, {party_b} ({b}) agrees to work for {party_a} ({a}) as follows.",
)
ANNOUNCEMENTS = (
    "{party_b} announces that on {date} it won the {contract}, awarded by {party_a}.",
    "On {date}, {party_a} awarded the {contract} to {party_b} after an open tender.",
    "We confirm that {party_a}, as {a}, has signed the {contract} with {party_b}, as {b}.",
)


def agreement(sheet: Sheet, deal: Deal, rng: random.Random) -> None:
    """A title, the parties in a sentence, and numbered clauses."""
    _title(sheet, deal, rng)
    sheet.text(deal.say(rng.choice(PREAMBLES), rng))
    clauses = deal.field_clauses(rng) + deal.other_clauses(rng, 2, rng.randint(0, 2))
    rng.shuffle(clauses)
    _clauses(sheet, clauses, rng)
    _signatures(sheet, deal, rng)


def summary_table(sheet: Sheet, deal: Deal, rng: random.Random) -> None:
    """A form: each value beside its caption."""
    heading = rng.choice(["Contract Data Sheet", "Summary of Terms", "Contract Particulars"])
    sheet.text(heading, Style(1.6, bold=True, align=rng.choice(["left", "centre"])), after=1)
    groups: list[list[tuple[str, str | None]]] = [
        [(rng.choice(["Contract name", "Title of contract"]), deal.contract_name)],
        [(rng.choice(["Project", "Project name"]), deal.project_name)],
        [(deal.roles[0], deal.party_a), (deal.roles[1], deal.party_b)],
        [("Consortium member", member) for member in deal.consortium_members],
        [(rng.choice(PRICE_NAMES), deal.money() if deal.contract_amount else None)],
        [(rng.choice(["Supervisor", "Insurer", "Tender agent"]), names.company(rng))],
        [(rng.choice(["Advance", "Bond", "Retention"]), deal.money(rng.uniform(0.05, 0.3)))],
        [("Signed", names.date(rng)), ("Reference", names.reference(rng))],
    ]
    rng.shuffle(groups)
    boxed, share = rng.random() < 0.6, rng.uniform(0.3, 0.4)
    for caption, value in (row for group in groups for row in group):
        if value:
            sheet.row([(caption + ":" * (not boxed), share, BOLD), (value, 1 - share, BODY)], boxed)
    sheet.gap()
    _clauses(sheet, deal.other_clauses(rng, 1, 1), rng)


def award_notice(sheet: Sheet, deal: Deal, rng: random.Random) -> None:
    """Running prose under a letterhead, which may be a third party's."""
    sheet.text(rng.choice([deal.party_b, names.company(rng)]), Style(1.3, bold=True), after=0)
    sheet.text(names.address(rng), SMALL)
    sheet.rule()
    sheet.text(names.date(rng), RIGHT)
    sheet.text(rng.choice(["Notice of award", "Announcement of a major contract"]), BOLD)
    sheet.text(deal.say(rng.choice(ANNOUNCEMENTS), rng))
    sentences = [text for _, text in deal.field_clauses(rng) + deal.other_clauses(rng, 2, 1)]
    rng.shuffle(sentences)
    for start in range(0, len(sentences), 2):
        sheet.text(" ".join(sentences[start : start + 2]))


def bound_contract(sheet: Sheet, deal: Deal, rng: random.Random) -> None:
    """A cover, general terms, and the particulars on a later page."""
    sheet.gap(rng.uniform(4, 10))
    _title(sheet, deal, rng)
    for role, party in zip(deal.roles, (deal.party_a, deal.party_b), strict=True):
        sheet.text(f"{role}: {party}", Style(1.15, align="centre"), after=1)
    sheet.text(f"Prepared by {names.company(rng)}", Style(0.85, align="centre"))
    sheet.new_page()
    sheet.text("General terms", Style(1.3, bold=True))
    _clauses(sheet, deal.other_clauses(rng, 2, 3), rng)
    if rng.random() < 0.5:
        sheet.new_page()
    sheet.text("Particular terms", Style(1.3, bold=True))
    _clauses(sheet, deal.field_clauses(rng) + deal.other_clauses(rng, 1, 0), rng)
    _signatures(sheet, deal, rng)


def _title(sheet: Sheet, deal: Deal, rng: random.Random) -> None:
    sheet.text(f"No. {names.reference(rng)}", Style(0.85, align=rng.choice(["left", "right"])))
    if deal.contract_name:
        style = Style(rng.uniform(1.4, 1.8), bold=True, align=rng.choice(["centre", "left"]))
        sheet.text(deal.contract_name, style, after=1.2)


def _clauses(sheet: Sheet, clauses: list[tuple[str, str]], rng: random.Random) -> None:
    headed = rng.random() < 0.5
    for number, (heading, text) in enumerate(clauses, 1):
        if headed:
            sheet.text(f"{number}. {heading}", BOLD, after=0)
        sheet.text(text if headed else f"{number}. {text}")


def _signatures(sheet: Sheet, deal: Deal, rng: random.Random) -> None:
    sheet.gap()
    sheet.row([(f"{role}, signed and sealed", 0.5, BOLD) for role in deal.roles])
    if rng.random() < 0.5:
        sheet.row([(deal.party_a, 0.5, BODY), (deal.party_b, 0.5, BODY)])


LAYOUTS = (agreement, summary_table, award_notice, bound_contract)
