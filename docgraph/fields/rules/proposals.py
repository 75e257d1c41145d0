"""Which sums are worth testing. Sixty columns make millions, so each document votes for a few."""

from collections.abc import Iterator

import numpy as np

# The columns of a sum that may be 0, in order, each with its sign. The first sign is +1.
Proposal = tuple[tuple[int, int], ...]

# A document's values, and its sums and differences of two, are each matched with the next few.
_NEIGHBOURS = 8
_NEAR = 0.02
_EXACT_VOTES = 5
_MOST_PARTS = 400_000
_MOST_PROPOSALS = 4000


def propose(values: np.ndarray, paired: int) -> Iterator[Proposal]:
    """Sums of two to four columns of (document, column). Only the first `paired` join in pairs."""
    count = values.shape[1]
    first, second = np.triu_indices(paired, 1)
    # A part is a column, plus or minus another, or alone: then its second is itself, times 0.
    firsts = np.r_[np.arange(count), first, first]
    seconds = np.r_[np.arange(count), second, second]
    signs = np.repeat([0, 1, -1], [count, len(first), len(first)])
    matches, votes, parts_left = [np.zeros(0, int)], [np.zeros(0, int)], _MOST_PARTS
    for document in np.random.default_rng(0).permutation(len(values)):
        row = np.where(values[document] == 0, np.nan, values[document])
        parts = np.round(row[firsts] + signs * row[seconds], 6)
        order = np.flatnonzero(abs(parts) > 0)
        order = order[np.argsort(abs(parts[order]), kind="stable")]
        sizes = abs(parts[order])
        for step in range(1, _NEIGHBOURS + 1):
            gaps = sizes[step:] - sizes[:-step]
            near = np.flatnonzero(gaps <= _NEAR * sizes[step:])
            one, other = np.sort([order[near], order[near + step]], axis=0)
            opposed = (parts[one] > 0) != (parts[other] > 0)
            matches.append((one * len(parts) + other) * 2 + opposed)
            votes.append(np.where(gaps[near] == 0, _EXACT_VOTES, 1))
        if (parts_left := parts_left - len(order)) < 0:
            break
    found, places = np.unique(np.concatenate(matches), return_inverse=True)
    tally = np.bincount(places, np.concatenate(votes))
    one, other = np.divmod(found // 2, len(firsts))
    ends = firsts, seconds
    shares_a_column = np.any([a[one] == b[other] for a in ends for b in ends], axis=0)
    tally[shares_a_column] = 0

    def terms(part: int, sign: int) -> list[tuple[int, int]]:
        both = (int(firsts[part]), sign), (int(seconds[part]), sign * int(signs[part]))
        return [each for each in both if each[1]]

    for at in np.argsort(-tally, kind="stable")[:_MOST_PROPOSALS]:
        if tally[at] > 2:
            proposal = sorted(terms(one[at], 1) + terms(other[at], 1 if found[at] % 2 else -1))
            yield tuple((column, sign * proposal[0][1]) for column, sign in proposal)
