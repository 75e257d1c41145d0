"""The words that announce a field's value. Where one stands, an empty field is a miss.

A network can be sure that a value of a new shape, such as `$11.5 million`, is none. Its caption is
evidence that owes the network nothing.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from docgraph.features.terms import hashed
from docgraph.fields.tokens import Tokens

_TOKENS_BEFORE, _WORDS_BEFORE = 8, 3
_LEAST_DOCUMENTS, _LEAST_SHARE = 3, 0.03
# Of the documents without the field, the share that may have the caption all the same.
_MOST_STRAY = 0.02


def phrases(words: Iterable[str]) -> set[int]:
    """The hash of each word, and of each pair of words."""
    folded = [word.casefold() for word in words if word.isalpha()]
    return set(map(hashed, {*folded, *map(" ".join, pairwise(folded))}))


def words_before(tokens: Tokens, start: int) -> list[str]:
    before = tokens.words[max(start - _TOKENS_BEFORE, 0) : start]
    return [word.casefold() for word in before if word.isalpha()][-_WORDS_BEFORE:]


def phrases_before(tokens: Tokens, start: int) -> set[int]:
    return phrases(words_before(tokens, start))


def learn_captions(announcing: Sequence[set[int]], lacking: Sequence[set[int]]) -> list[int]:
    """From the phrases before the value in documents with it, and all those of the others."""
    holders = Counter(phrase for document in announcing for phrase in document)
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE * len(announcing))
    common = {phrase for phrase, count in holders.items() if count >= least}
    strays = Counter(phrase for document in lacking for phrase in common & document)
    return sorted(phrase for phrase in common if strays[phrase] <= _MOST_STRAY * len(lacking))
