"""Mending what OCR made of a name or an address that several labelled documents have.

Each spelling is sealed with its own letters, so only a text that nearly is it can read it.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from string import ascii_lowercase
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict
from rapidfuzz.distance import Levenshtein
from xxhash import xxh3_64_intdigest

from docgraph.fields.schema import Field
from docgraph.fields.text import skeleton
from docgraph.fields.tokens import Tokens
from docgraph.inference.decoding import Candidate, Decoded
from docgraph.inference.evidence import value_hash

_LOOK_ALIKE = str.maketrans("oqilszbg", "00115286")
_LETTERS = sorted(set(ascii_lowercase.translate(_LOOK_ALIKE)))
# From these lengths a text is told by its look, and even with one letter wrong.
_SHORTEST, _SHORTEST_EDITED, _LONGEST = 6, 12, 200
# A letter is changed only if OCR was less sure than this of some word.
_SURE = 0.995
_MOST_VALUES, _LEAST_ODDS = 5000, -3.0


def _look(text: str) -> str:
    return skeleton(text).translate(_LOOK_ALIKE)


def _sealed(content: bytes, secret: bytes) -> bytes:
    """Sealing twice opens."""
    pad = hashlib.shake_128(secret).digest(len(content))
    return (np.frombuffer(content, np.uint8) ^ np.frombuffer(pad, np.uint8)).tobytes()


def _one_letter_from(look: str) -> Iterator[str]:
    for at in range(len(look) + 1):
        yield look[:at] + look[at + 1 :]
        for letter in _LETTERS:
            yield from (look[:at] + letter + look[at + skipped :] for skipped in (0, 1))


def _has_the_same_numbers(read: str, label: str) -> bool:
    """Lot 12 is no misreading of Lot 13, or of Lot 123."""
    ours, theirs = skeleton(read), skeleton(label)
    return not any(
        (ours[each.src_start : each.src_end] + theirs[each.dest_start : each.dest_end]).isdecimal()
        for each in Levenshtein.opcodes(ours, theirs)
        if each.tag != "equal"
    )


class Spellings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # By the hash of a field with a value's look, that value: sealed, and in hexadecimal.
    sealed: dict[int, str] = {}

    @classmethod
    def of(cls, values: Iterable[tuple[str, str]]) -> Self:
        """From each labelled document's fields with their texts."""
        sealed = {}
        for (field, label), holders in reversed(Counter(values).most_common(_MOST_VALUES)):
            if holders > 1 and _SHORTEST <= len(look := _look(label)) <= _LONGEST:
                secret = f"{field} {look}".encode()
                sealed[xxh3_64_intdigest(secret)] = _sealed(label.encode(), secret).hex()
        return cls(sealed=sealed)

    def mend(self, field: Field, found: Decoded, tokens: Tokens, known: Set[int]) -> Decoded:
        if field.type != "text" or not self.sealed:
            return found
        candidates: dict[str, Candidate] = {}
        for each in found.candidates:
            is_new = value_hash(field.name, each.read.key) not in known
            if is_new and each.odds > _LEAST_ODDS and not each.by_rules:
                each = self._mended(field, each, tokens.confidences(each.read.span))
            candidates.setdefault(each.read.key, each)
        return found._replace(candidates=list(candidates.values()))

    def _mended(self, field: Field, candidate: Candidate, confidences: list[float]) -> Candidate:
        text = candidate.read.text
        if not confidences or len(look := _look(text)) > _LONGEST:
            return candidate
        labels = self._opened(field, [look])
        if not labels and len(look) >= _SHORTEST_EDITED and min(confidences) < _SURE:
            labels = self._opened(field, _one_letter_from(look))
        labels = {each for each in labels if _has_the_same_numbers(text, each)}
        if len(labels) != 1:
            return candidate
        value = field.read_label(label := labels.pop())
        read = candidate.read._replace(value=value, key=field.label_key(label))
        if _look(label) != look:
            # Christine may be no misreading of Christina.
            doubt = f'The {field.name} was read as "{text}", and is taken for "{label}".'
            read = read._replace(doubt=doubt)
        return replace(candidate, read=read, by_rules={"known_spelling": 1.0})

    def _opened(self, field: Field, looks: Iterable[str]) -> set[str]:
        secrets = (f"{field.name} {look}".encode() for look in looks)
        return {
            _sealed(bytes.fromhex(sealed), secret).decode()
            for secret in secrets
            if (sealed := self.sealed.get(xxh3_64_intdigest(secret)))
        }
