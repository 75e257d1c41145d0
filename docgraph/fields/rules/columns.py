"""Labelled amounts as arrays, to try many rules on them quickly."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from decimal import Decimal
from functools import reduce
from itertools import combinations, pairwise

import numpy as np

from docgraph.fields.rules.rule import Figures, Key, Rule, Term

# Cents lost in rounding, then rounding to coins and notes.
_TOLERANCES = [
    Decimal(cents) / 100 for cents in (0, 1, 2, 5, 10, 50, 100, 200, 500, 1000, 5000, 10_000)
]
_CENTS = Decimal("0.02")
# The share of the usual result that rounding may come to.
_MOST_ROUNDING = 0.02
LEAST_CASES = 3


class Columns:
    """One row for each document, or for each row of a group. NaN is absent or unknown."""

    def __init__(self, keys: Sequence[Key], samples: Sequence[Figures]) -> None:
        self._values = {
            key: np.array([each.get(key) or math.nan for each in samples], float) for key in keys
        }
        self._absent = {key: np.array([key not in each for each in samples], bool) for key in keys}

    def of(self, term: Term) -> np.ndarray:
        values = term.sign * reduce(np.multiply, (self._values[key] for key in term.keys))
        return np.where(self.absent(term), 0, values) if term.optional else values

    def total(self, rule: Rule) -> np.ndarray:
        return reduce(np.add, map(self.of, rule.terms))

    def absent(self, term: Term) -> np.ndarray:
        return np.logical_or.reduce([self._absent[key] for key in term.keys])

    def gaps(self, rule: Rule) -> np.ndarray:
        total = self.total(rule)
        gaps = np.fmin.reduce([abs(total - self.of(result)) for result in rule.results])
        # Less what floats lose.
        return gaps - 1e-9 - 1e-14 * abs(total)

    def held(self, rule: Rule) -> np.ndarray:
        return self.gaps(rule) <= float(rule.tolerance)

    def tested(self, rule: Rule) -> np.ndarray:
        return ~np.isnan(self.gaps(rule))

    def share(self, rule: Rule, among: np.ndarray | bool = True) -> float:
        return (self.held(rule) & among).sum() / max((self.tested(rule) & among).sum(), 1)

    def tolerance(self, rule: Rule) -> Decimal:
        """Rounding shows as many gaps up to some size and few just past it, as slips do not."""
        tested, found = self.tested(rule), rule.least_tolerance
        if not tested.any():
            return found
        gaps = sorted(self.gaps(rule)[tested].tolist())
        most = max(_MOST_ROUNDING * np.median(abs(self.total(rule)[tested])), float(_CENTS))
        for smaller, size in pairwise(_TOLERANCES):
            edges = max(smaller, rule.least_tolerance), size, 2 * size
            before, up_to, after = (bisect_right(gaps, float(edge)) for edge in edges)
            if size <= _CENTS:
                least = max(2, 0.02 * len(gaps), after - up_to)
            else:
                least = max(LEAST_CASES, 0.1 * len(gaps), 3 * (after - up_to))
            if float(size) <= most and up_to - before >= least:
                found = size
        return found

    def telling(self, rule: Rule) -> np.ndarray:
        """Where every term matters: none is 0, none cancels another, and no factor is 1."""
        parts, least = self.parts(rule), float(rule.tolerance) + 1e-9
        matter = [abs(part) > least for part in parts]
        if len(parts) > 3:
            matter += [abs(one + other) > least for one, other in combinations(parts, 2)]
        factors = (key for term in rule.terms if term.names[1:] for key in term.keys)
        return np.logical_and.reduce(matter + [abs(self._values[key]) != 1 for key in factors])

    def parts(self, rule: Rule) -> np.ndarray:
        """As (term, sample), what adds up to 0 where a rule of one result holds."""
        return np.array([*map(self.of, rule.terms), -self.of(rule.results[0])])
