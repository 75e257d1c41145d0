"""Finding the sums and products that labelled amounts keep, and not those that only seem to."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from docgraph.fields.rules.columns import LEAST_CASES, Columns
from docgraph.fields.rules.proposals import Proposal, propose
from docgraph.fields.rules.rule import Rule, Term

# A rule holds nearly always from this share, which leaves room for slips in the labels.
NEARLY_ALWAYS = 0.9
_LEAST_SHARE = 0.25
_LEAST_DIFFERENT = 5
_MOST_TERMS = 6
# The share of a rule's failures that a further term must explain, and a further result.
_TERM_MENDS, _RESULT_MENDS = 0.2, 0.4


def find_sums(terms: Sequence[Term], columns: Columns, group: str | None) -> list[Rule]:
    """The fewest and simplest rules between `terms`, and in a row their products, that say all."""
    if len(terms) < 2:
        return []
    pairs = combinations(terms, 2) if group else ()
    every = [*terms, *(Term(names=one.names + other.names) for one, other in pairs)]
    values = np.array([columns.of(term) for term in every]).T
    candidates = []
    for proposal in dict.fromkeys(propose(values, len(terms))):
        if rule := _as_rule(proposal, every, values, group):
            rule = rule.but(tolerance=columns.tolerance(rule))
            if _is_no_accident(rule, columns, columns.telling(rule), len(every)):
                candidates.append(rule)

    def rank(rule: Rule) -> tuple[float, ...]:
        products = sum(len(term.names) - 1 for term in rule.terms)
        seldom = columns.share(rule) < NEARLY_ALWAYS
        return seldom, len(rule.terms), len(rule.columns) - products, -columns.held(rule).sum()

    known, rules = _Known(every, terms, columns), []
    for rule in sorted(candidates, key=rank):
        if known.implies(rule):
            continue
        new = columns.telling(rule) & ~known.explains(rule)
        if not _is_no_accident(rule, columns, new, len(every)):
            continue
        rule = _completed(rule, terms, columns)
        if columns.share(rule) >= _LEAST_SHARE and not known.implies(rule):
            known.add(rule)
            rules.append(rule)
    return rules


def _as_rule(
    proposal: Proposal, terms: Sequence[Term], values: np.ndarray, group: str | None
) -> Rule | None:
    """Written as people do: its result stands alone, or is the largest on its side."""
    signs = dict(proposal)
    plain = [column for column in signs if terms[column].is_plain]
    keys = [key for column in signs for key in terms[column].keys]
    # That two fields are equal is no arithmetic.
    if not plain or len(plain) == len(signs) == 2 or len(set(keys)) < len(keys):
        return None
    derived = [column for column in signs if column not in plain]
    opposite = [column for column in plain if signs[column] != signs[(derived or plain)[0]]]
    alone = [column for column in plain if list(signs.values()).count(signs[column]) == 1]
    result = max(alone or opposite or plain, key=lambda at: np.nanmean(abs(values[:, at])))
    left = [
        terms[at].but(sign=-signs[at] * signs[result]) for at in derived + plain if at != result
    ]
    left.sort(key=lambda term: -term.sign)
    return Rule(terms=tuple(left), results=(terms[result],), group=group)


def _is_no_accident(rule: Rule, columns: Columns, among: np.ndarray, count: int) -> bool:
    """Whether it holds more often than shuffled labels would let any of so many possible sums."""
    if columns.share(rule, among) < _LEAST_SHARE:
        return False
    # The same figures again, as in a monthly bill, prove nothing more.
    parts = np.unique(columns.parts(rule)[:, among], axis=1)
    cases, reach = parts.shape[1], float(rule.tolerance) + 1e-6
    held = (abs(parts.sum(0)) <= reach).sum()
    if held < _LEAST_DIFFERENT:
        return False
    chances = []
    for part in parts:
        wanted, others = part - parts.sum(0), np.sort(part)
        fits = others.searchsorted(wanted + reach, "right") - others.searchsorted(wanted - reach)
        chances.append((max(fits.sum() - held, 0) + 1) / (cases * (cases - 1) + 2))
    share = held / cases
    # A term may be constant, as a flat fee is. That is believed only of a rule that seldom fails.
    chance = min(chances) if share >= NEARLY_ALWAYS else max(chances)
    pairs = (share, chance), (1 - share, 1 - chance)
    surprise = cases * sum(seen * math.log(seen / expected) for seen, expected in pairs if seen)
    possible = math.comb(count, len(parts)) * 2 ** (len(parts) - 1)
    return share > chance and surprise > math.log(100 * possible)


def _completed(rule: Rule, terms: Sequence[Term], columns: Columns) -> Rule:
    """With what explains its failures: a discount, or the rows' adding up to another field."""
    rule = _with_optional_terms(rule, columns)
    while len(rule.terms + rule.results) < _MOST_TERMS:
        held = columns.held(rule).sum()
        failed = columns.tested(rule).sum() - held
        exact = columns.held(rule.but(tolerance=rule.least_tolerance)).sum()
        better = []
        for wider in _widenings(rule, terms):
            mends = _RESULT_MENDS if wider.results[1:] else _TERM_MENDS
            gain = columns.held(wider).sum() - held
            # What seemed to be rounding may be a field of its own.
            tighter = gain >= 0 and held > exact and columns.tolerance(wider) < rule.tolerance
            if tighter or gain >= max(LEAST_CASES, mends * failed):
                better.append((gain, wider))
        if not better:
            break
        rule = max(better, key=lambda pair: pair[0])[1]
        rule = _with_optional_terms(rule.but(tolerance=columns.tolerance(rule)), columns)
    return rule


def _widenings(rule: Rule, terms: Sequence[Term]) -> Iterator[Rule]:
    unused = [term for term in terms if term.keys[0] not in rule.keys]
    if rule.columns:
        yield from (rule.but(results=(*rule.results, term)) for term in unused if term.is_plain)
    for term in unused:
        for sign in (1, -1):
            yield rule.but(terms=(*rule.terms, term.but(sign=sign, optional=True)))


def _with_optional_terms(rule: Rule, columns: Columns) -> Rule:
    """A term is optional if the rule holds about as often where it is absent."""
    for at, term in reversed(list(enumerate(rule.terms))):
        before, after = rule.terms[:at], rule.terms[at + 1 :]
        needed, spared = (
            rule.but(terms=(*before, term.but(optional=way), *after)) for way in (False, True)
        )
        absent = columns.absent(term)
        optional = (
            term.is_plain
            and not all(each.optional for each in spared.terms)
            and (columns.held(spared) & absent).sum() >= LEAST_CASES
            and columns.share(spared, absent) >= columns.share(needed) - 0.1
        )
        rule = spared if optional else needed
    return rule


class _Known:
    """What the rules so far, and columns that are copies of others, already say."""

    def __init__(self, every: Sequence[Term], terms: Sequence[Term], columns: Columns) -> None:
        self._places = {term.keys: at for at, term in enumerate(every)}
        self._terms, self._columns = terms, columns
        self._basis = np.zeros((0, len(every)))
        self._marks: list[np.ndarray] = []
        for one, other in combinations([term for term in terms if term.is_plain], 2):
            same = Rule(terms=(one,), results=(other,))
            telling = columns.telling(same)
            if telling.sum() >= _LEAST_DIFFERENT and columns.share(same, telling) >= NEARLY_ALWAYS:
                self._take_in(same)

    def add(self, rule: Rule) -> None:
        for each in _alternatives(rule):
            self._take_in(each)
            self._marks.append(np.where(self._columns.held(each), self._mark(each), np.nan))

    def implies(self, rule: Rule) -> bool:
        return all(np.linalg.norm(self._news(each)) < 1e-6 for each in _alternatives(rule))

    def explains(self, rule: Rule) -> np.ndarray:
        """Where it is a known rule's figures under other names, or follows by one such name."""
        mark = self._mark(rule)
        explained = [np.isclose(known, mark, 1e-12) for known in self._marks]
        news = self._news(rule)
        for term, other in product(rule.terms + rule.results, self._terms):
            if term.summed_over == other.summed_over and other.keys[0] not in rule.keys:
                same = Rule(terms=(term.but(sign=1),), results=(other,))
                step = self._news(same)
                if np.allclose(news, step) or np.allclose(news, -step):
                    explained.append(self._columns.held(same))
        return np.logical_or.reduce([np.zeros(len(mark), bool), *explained])

    def _mark(self, rule: Rule) -> np.ndarray:
        """Equal for equal figures, in any order and with any zeros, from the same groups' rows."""
        summed = {term.summed_over for term in rule.terms}
        groups = dict.fromkeys(keys[0][0] for keys in self._places if not isinstance(keys[0], str))
        offset = sum(2**at for at, group in enumerate(groups) if group in summed)
        return np.sqrt(abs(self._columns.parts(rule))).sum(0) + offset

    def _take_in(self, rule: Rule) -> None:
        if (size := np.linalg.norm(news := self._news(rule))) > 1e-6:
            self._basis = np.vstack([self._basis, news / size])

    def _news(self, rule: Rule) -> np.ndarray:
        """What is left of a rule, as a vector, after all that follows from the known ones."""
        vector = np.zeros(len(self._places))
        for term in rule.terms:
            vector[self._places[term.keys]] = term.sign
        vector[self._places[rule.results[0].keys]] = -1
        return vector - self._basis.T @ (self._basis @ vector)


def _alternatives(rule: Rule) -> list[Rule]:
    return [rule.but(results=(result,)) for result in rule.results]
