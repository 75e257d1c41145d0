"""What a sample contract says: its six fields, and the wording and decoys around them."""

import random
from dataclasses import dataclass
from decimal import Decimal

from docgraph.samples import names

KINDS = (
    "Construction Contract", "Supply Agreement", "Design and Build Contract", "Services Agreement",
    "Maintenance Contract", "Installation Agreement", "Turnkey Contract", "Framework Agreement",
)  # fmt: skip
SUBJECTS = ("Civil Works", "Equipment", "Signalling", "Pipework", "Cabling", "Roofing", "Lot 2")
ROLES = (
    ("Party A", "Party B"), ("Employer", "Contractor"), ("Client", "Supplier"),
    ("Purchaser", "Vendor"), ("Owner", "Builder"),
)  # fmt: skip
PRICE_NAMES = ("Contract amount", "Contract price", "Total value", "Contract sum")
PRICE_CLAUSES = (
    "The {a} shall pay the {b} a total of {amount} for the whole of the works.",
    "The contract price is {amount}, including all taxes and duties.",
    "An advance of {less} is due on signing, out of a contract sum of {amount}.",
    "The total value of this contract is {amount}, against an estimate of {more}.",
)
PROJECT_CLAUSES = (
    "The works form part of the {project}.",
    "The {b} shall carry out the works for the {project} as the drawings describe.",
    "This contract concerns the {project}, located at {address}.",
)
MEMBER_CLAUSES = (
    "The {b} leads a consortium whose other members are {members}.",
    "The works are carried out in consortium with {members}.",
    "As consortium members, {members} are jointly liable with the {b}.",
)
# Names and amounts of the same shape as the fields, which a model must learn to pass over.
DECOY_CLAUSES = (
    ("Supervision", "{other} supervises the works and certifies each stage."),
    ("Insurance", "The {b} shall hold cover of at least {more} with {other}."),
    ("Guarantee", "A performance bond of {less} is issued by {other}."),
    ("Delay", "Each week of delay costs the {b} damages of {little}."),
    ("Tender", "The tender was run by {other} and closed on {date}."),
    ("Experience", "The {b} earlier completed the {other_project}, valued at {more}."),
    ("Retention", "The {a} retains {less} until all defects are made good."),
)
PLAIN_CLAUSES = (
    ("Term", "Work begins on {date} and ends when the {a} accepts it in writing."),
    ("Notices", "Notices are given in writing and sent to {address}."),
    ("Changes", "No change to the works binds either party until both have signed it."),
    ("Safety", "The {b} keeps the site safe and reports every incident within one day."),
    ("Disputes", "The parties first try to settle a dispute by talks, and then by arbitration."),
    ("Secrecy", "Each party keeps the other's drawings and prices confidential."),
    ("Termination", "Either party may end this contract after a breach that lasts thirty days."),
)


@dataclass(frozen=True)
class Deal:
    party_a: str
    party_b: str
    project_name: str | None
    contract_name: str | None
    contract_amount: Decimal | None
    consortium_members: list[str]
    roles: tuple[str, str]
    money_format: str

    @classmethod
    def invent(cls, rng: random.Random, complete: bool) -> "Deal":
        """A deal that has every field if `complete`, and may else lack some."""

        def has(share: float) -> bool:
            return rng.random() < share or complete

        subject = rng.choice([names.place(rng), rng.choice(SUBJECTS)])
        cents = rng.randint(8_000_000, 4_000_000_000)
        members = 2 if complete else rng.randint(1, 3)
        return cls(
            party_a=names.company(rng),
            party_b=names.company(rng),
            project_name=names.project(rng) if has(0.85) else None,
            contract_name=f"{subject} {rng.choice(KINDS)}" if has(0.85) else None,
            contract_amount=Decimal(cents - cents % rng.choice([1, 10_000])).scaleb(-2)
            if has(0.9)
            else None,
            consortium_members=[names.company(rng) for _ in range(members)] if has(0.4) else [],
            roles=rng.choice(ROLES),
            money_format=rng.choice(["${}", "USD {}", "EUR {}", "{} EUR", "£{}", "GBP {}"]),
        )

    def money(self, share: float = 1) -> str:
        """The contract amount as printed, or for another share a round decoy."""
        amount = self.contract_amount or Decimal(900_000)
        if share != 1:
            amount = round(amount * Decimal(share) / 10) * Decimal(10)
        return self.money_format.format(f"{amount:,.2f}")

    def say(self, template: str, rng: random.Random) -> str:
        *others, last = self.consortium_members or [""]
        text = template.format(
            a=self.roles[0],
            b=self.roles[1],
            party_a=self.party_a,
            party_b=self.party_b,
            contract=self.contract_name or "contract",
            project=self.project_name,
            members=f"{', '.join(others)} and {last}" if others else last,
            amount=self.money(),
            little=self.money(rng.uniform(0.002, 0.01)),
            less=self.money(rng.uniform(0.05, 0.3)),
            more=self.money(rng.uniform(1.1, 2)),
            other=names.company(rng),
            other_project=names.project(rng),
            address=names.address(rng),
            date=names.date(rng),
        )
        return text.replace("the Party", "Party").replace("The Party", "Party").replace("..", ".")

    def field_clauses(self, rng: random.Random) -> list[tuple[str, str]]:
        """Headed sentences that give the project, the members and the amount."""
        options = [
            (self.project_name, "Scope", PROJECT_CLAUSES),
            (self.consortium_members, "Consortium", MEMBER_CLAUSES),
            (self.contract_amount, "Price", PRICE_CLAUSES),
        ]
        return [(head, self.say(rng.choice(texts), rng)) for has, head, texts in options if has]

    def other_clauses(self, rng: random.Random, decoys: int, plain: int) -> list[tuple[str, str]]:
        chosen = rng.sample(DECOY_CLAUSES, decoys) + rng.sample(PLAIN_CLAUSES, plain)
        rng.shuffle(chosen)
        return [(head, self.say(text, rng)) for head, text in chosen]
