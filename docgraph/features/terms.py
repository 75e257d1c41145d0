"""Splitting a region's text into the terms that word2vec and TF-IDF count."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import regex
import xxhash

from docgraph.fields.text import CJK

_TERM = regex.compile(rf"[{CJK}]|[[\p{{L}}\p{{M}}]--[{CJK}]]+|\d+", flags=regex.VERSION1)
_DIGIT = regex.compile(r"\d")
_MOST_COUNTED = 200_000


def terms(text: str) -> list[str]:
    """Lower-case words. Digits become zeros: a number's shape tells a class, its value seldom."""
    return _TERM.findall(_DIGIT.sub("0", unicodedata.normalize("NFKC", text).casefold()))


def hashed(term: str) -> int:
    """What a model folder holds in place of a word. 53 bits are exact in any reader of JSON."""
    return xxhash.xxh3_64_intdigest(term.encode(errors="replace")) >> 11


class CommonTerms(Counter[str]):
    """Counts that forget the rarest terms when there are too many: text never runs out of them."""

    def add(self, found: Iterable[str], wanted: int) -> None:
        """`wanted` is how many of the commonest will be asked for."""
        self.update(found)
        if len(self) > (most := max(_MOST_COUNTED, 4 * wanted)):
            kept = dict(self.most_common(most // 2))
            self.clear()
            self.update(kept)
