"""Which of a document's sums of money add up, or are a tax on another, wherever they stand."""

import re

import numpy as np

# The larger addend, the smaller one and their sum; the same where the smaller is a tax on the
# larger; and a tax with the sum that includes it.
ROLES = 8
_PERCENT = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")
# Totals are among the largest sums. With many more, some would add up by chance.
_MOST_SUMS, _MOST_RATES = 40, 6
# The most that rounding, line by line, moves a tax.
_CENTS_OUT = 1.5
_HIGHEST_RATE = 28


def arithmetic_roles(cents: np.ndarray, text: str) -> np.ndarray:
    """A row for each of these sums."""
    sizes = np.unique(cents[cents > 0])[-_MOST_SUMS:]
    if len(sizes) < 2:
        return np.zeros((len(cents), ROLES))
    printed = dict.fromkeys(float(each.replace(",", ".")) for each in _PERCENT.findall(text))
    rates = np.array([each for each in printed if each][:_MOST_RATES]).reshape(-1, 1, 1) / 100
    larger, smaller = sizes[:, None], sizes[None]
    totals = sizes.searchsorted(larger + smaller).clip(max=len(sizes) - 1)
    adds_up = (sizes[totals] == larger + smaller) & (smaller < larger)
    # A rate need not be printed if it is a whole number, and the sums are too large for chance.
    whole = np.round(100 * smaller / larger).clip(1, _HIGHEST_RATE) / 100
    taxes = (abs(larger * whole - smaller) <= 0.6) & (larger > 300)
    taxes |= (abs(larger * rates - smaller) <= _CENTS_OUT).any(0)
    included = (abs(larger * rates / (1 + rates) - smaller) <= _CENTS_OUT).any(0)
    roles = [
        role
        for pairs in (adds_up, adds_up & taxes)
        for role in (pairs.any(1), pairs.any(0), np.bincount(totals[pairs], None, len(sizes)) > 0)
    ]
    by_size = np.column_stack([*roles, included.any(0), included.any(1)])
    at = sizes.searchsorted(cents).clip(max=len(sizes) - 1)
    return by_size[at] * (sizes[at] == cents)[:, None]
