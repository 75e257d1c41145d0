"""Other words for a caption, and other forms for a value, as another layout might have them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from random import Random

from docgraph.fields.schema import Field
from docgraph.samples.varied.lexicon import countries, word_lists
from docgraph.samples.varied.schema import FIELDS
from docgraph.training.relaying.pairs import Form, Mark, Pair
from docgraph.training.relaying.tracks import date_forms, date_in_form

_NUMBER = re.compile(r"(?i) ?(?:#|\b(?:no|nr|num|number|id)\b\.?)$")
_NUMBERS = " #", "#", " No", " No.", " Number", " Num", " ID", ""
_EITHER = re.compile(r"<([^<>]*)>")
_RANGES = " - ", "-", " to ", " – ", " thru ", " / "
_ENDS = ("Start Date", "End Date"), ("Start", "End"), ("From", "To"), ("Begin Date", "End Date")


def _key(caption: str) -> str:
    return _NUMBER.sub("#", caption.rstrip(":： ").casefold())


@cache
def _captions(language: str, name: str) -> list[str]:
    """The generator's for one of its fields, with each choice written out."""
    choices = (_EITHER.split(entry) for entry in word_lists(language).get(name, ()))
    written = (
        "".join(each) for parts in choices for each in product(*(p.split(";") for p in parts))
    )
    return [each for each in written if each and not re.search("[<>{~^¤¶]", each)]


@cache
def _synonyms() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for language, name in product(
        sorted({each.language for each in countries()}), (*FIELDS, "period")
    ):
        own = _captions(language, name)
        for key in set(map(_key, own)) if language == "en" or own != _captions("en", name) else ():
            found[key] += own
    return found


class Wording:
    """Knows the captions that all the documents have for each field."""

    def __init__(self, fields: Sequence[Field], forms: Sequence[Form]) -> None:
        self._fields = fields
        captions: dict[tuple[int, ...], set[str]] = defaultdict(set)
        for pair in (pair for form in forms for pair in form.pairs):
            captions[_marked(pair)].add(pair.caption)
        self._captions = {marked: sorted(each) for marked, each in captions.items()}

    def reworded(self, pairs: Sequence[Pair], chance: Random) -> list[Pair]:
        """A decoy that has come to have a field's caption is left out."""
        dates = chance.random()
        meant = [
            self._revalued(each._replace(caption=self._caption(each, chance)), dates, chance)
            for pair in pairs
            if pair.marks
            for each in self._parted(pair, chance)
        ]
        taken = {_key(pair.caption) for pair in meant}
        decoys = (pair for pair in pairs if not pair.marks and _key(pair.caption) not in taken)
        return meant + [pair._replace(caption=_respelled(pair.caption, chance)) for pair in decoys]

    def _parted(self, pair: Pair, chance: Random) -> list[Pair]:
        """A range of two dates may be two pairs, or be joined in another way."""
        kinds = [self._fields[mark.field].type for mark in pair.marks]
        if kinds != ["date", "date"] or pair.marks[0].stop > pair.marks[1].start:
            return [pair]
        first, last = (pair.text[start:stop] for _, start, stop in pair.marks)
        marks = [mark._replace(start=0, stop=mark.stop - mark.start) for mark in pair.marks]
        if chance.random() < 0.35:
            return list(map(Pair, chance.choice(_ENDS), (first, last), zip(marks)))
        text = first + chance.choice(_RANGES) + last
        marks[1] = marks[1]._replace(start=len(text) - len(last), stop=len(text))
        return [Pair(pair.caption, text, tuple(marks))]

    def _caption(self, pair: Pair, chance: Random) -> str:
        names = [self._fields[each].name.replace("_", " ").title() for each in _marked(pair)]
        # Of a range, what its two names have in common.
        name = " ".join(word for word in names[0].split() if word in names[-1].split())
        used = self._captions.get(_marked(pair), [pair.caption])
        options = pair.caption, name, chance.choice(used), *_others(chance.choice(used), chance)
        [caption] = chance.choices(options, [4, 2, 2, 2, 1])
        return _respelled(caption or pair.caption, chance)

    def _revalued(self, pair: Pair, dates: float, chance: Random) -> Pair:
        text, marks, end = "", list[Mark](), 0
        for mark in pair.marks:
            if mark.start < end:
                return pair
            field, value = self._fields[mark.field], pair.text[mark.start : mark.stop]
            if field.type == "date" and dates < 0.5:
                forms = date_forms(field)
                value = date_in_form(field, value, forms[int(2 * dates * len(forms))])
            elif field.type == "text" and chance.random() < 0.4:
                value = _other_text(value, chance)
            text += pair.text[end : mark.start]
            marks.append(Mark(mark.field, len(text), len(text + value)))
            text, end = text + value, mark.stop
        rest = pair.text[end:] if chance.random() < 0.7 else ""
        return Pair(pair.caption, text + rest, tuple(marks))


def _marked(pair: Pair) -> tuple[int, ...]:
    return tuple(dict.fromkeys(mark.field for mark in pair.marks))


def _others(caption: str, chance: Random) -> tuple[str, str]:
    """A synonym, if one is known; and the caption with a word fewer."""
    words = caption.split()
    del words[chance.randrange(len(words))]
    shorter = " ".join(words) if any(len(word) > 3 for word in words) else ""
    return chance.choice(_synonyms().get(_key(caption), [""])), shorter


def _respelled(caption: str, chance: Random) -> str:
    caption = caption.rstrip(":： ")
    if chance.random() < 0.5:
        caption = _NUMBER.sub(chance.choice(_NUMBERS), caption) or caption
    return caption


def _other_text(text: str, chance: Random) -> str:
    """A number of another length, or words in another case."""
    if sum(map(str.isdecimal, text)) > len(text) / 2:
        longest = max(map(len, re.findall(r"\d+", text)))
        digits = chance.choices("0123456789", k=max(longest + chance.randint(-2, 3), 2))
        return re.sub(rf"\d{{{longest}}}", "".join(digits), text, count=1)
    return chance.choice([str.upper, str.title])(text)
