"""How one document prints its numbers and dates."""

import datetime
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

from babel import Locale
from babel.dates import format_date

from docgraph.samples.varied.blocks import TIE

CENT = Decimal("0.01")


@cache
def babel_locale(name: str) -> Locale:
    """By Faker's name for it."""
    return Locale.parse(name.replace("no_", "nb_"))


def cents(value: Decimal | float) -> Decimal:
    return Decimal(value).quantize(CENT, ROUND_HALF_UP) + 0


@dataclass(frozen=True)
class Notation:
    locale: str
    date_pattern: str
    decimal_mark: str
    group_mark: str
    # With {} for the number.
    currency_pattern: str
    trailing_minus: bool
    # Whether a whole amount is printed without its cents.
    drops_cents: bool

    def number(self, value: Decimal, places: int | None = 2) -> str:
        """With `places` None, as many as it needs."""
        if places == 2 and self.drops_cents and value == int(value):
            places = 0
        digits = f"{abs(value).normalize():,f}" if places is None else f"{abs(value):,.{places}f}"
        digits = digits.translate({ord(","): self.group_mark, ord("."): self.decimal_mark})
        if value >= 0:
            return digits
        return f"{digits}-" if self.trailing_minus else f"-{digits}"

    def date(self, day: datetime.date, pattern: str | None = None) -> str:
        printed = format_date(day, pattern or self.date_pattern, babel_locale(self.locale))
        return TIE.join(printed.split())
