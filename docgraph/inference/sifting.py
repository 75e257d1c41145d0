"""Reading only those of a field's spans that could change the outcome, as reading is slow."""

import math
import re
from collections.abc import Iterator

from docgraph.fields.in_context import InContext, read_value
from docgraph.fields.schema import Field
from docgraph.fields.text import skeleton
from docgraph.fields.tokens import Span, Tokens

# A span is not read if it is this far, in log odds, below a reading of its place, or below a rival.
_OUTCLASSED, _BELOW_RIVAL = 4.0, 1.5
_DIGITS = re.compile("[0-9]+")


def worthwhile_readings(
    each: Field, tokens: Tokens, scored: dict[Span, float]
) -> Iterator[tuple[Span, InContext]]:
    """The best first."""
    # By token, the score of the best readable span over it.
    best_over: dict[int, float] = {}
    floor, keys, numbers = -math.inf, list[str](), set[tuple[str, ...]]()
    for span, score in sorted(scored.items(), key=lambda pair: -pair[1]):
        text = tokens.printed(span)
        if score < floor and not _may_repeat(each, keys[0], text):
            continue
        # Another form of a number that was read, as with its currency, is one more vote for it.
        number = tuple(_DIGITS.findall(text)) if each.type != "text" else ()
        over = (best_over.get(token, score) for token in range(*span))
        if number not in numbers and max(over) > score + _OUTCLASSED:
            continue
        read = read_value(each, tokens, span)
        yield span, read
        if number and read.value and read.span == span:
            numbers.add(number)
        elsewhere = best_over and best_over.keys().isdisjoint(range(*read.span))
        if elsewhere and (read.value or score < 0) and read.key not in keys and not each.repeats:
            # With its best value and a rival, a field of one value needs little else.
            floor = max(floor, score - _BELOW_RIVAL)
        if not each.repeats:
            keys.append(read.key)
        for token in range(*read.span) if read.value else ():
            best_over.setdefault(token, score)


def _may_repeat(each: Field, key: str, text: str) -> bool:
    """Whether a text may be another occurrence of a value, without reading it."""
    numbers, wanted = _DIGITS.findall(text), _DIGITS.findall(key)
    if each.type == "text" or not numbers:
        return skeleton(text) == skeleton(key) or not (numbers or text.isascii())
    if each.type == "amount":
        return "".join(numbers).strip("0") == "".join(wanted).strip("0")
    return len(text) > 4 and all("".join(wanted).count(part.lstrip("0")) for part in numbers)
