"""The evidence on the edge between two pages: what they share, and what runs on."""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

import regex

from docgraph.features.pages.profile import Line, Printed, Profile

# How far apart, in shares of the page, two words may be that stand in one place.
_NEAR = 0.012
# The codes after these belong to a table.
_FIRST_CODES = 4
_MEASURES = {"height": 0.3, "pitch": 0.3, "leading": 0.5, "left": 1, "right": 0.3}
_CONTINUED = regex.compile(
    r"\b(?:continued|cont['’]?d|carried (?:forward|over)|brought forward|fortsetzung|übertrag"
    r"|à reporter|suma y sigue|continuación|continua|segue|vervolg)\b|续表|接上页|转下页",
    regex.IGNORECASE,
)
_OPEN_END = regex.compile(r"[\p{L},;、-]$")


def gap_evidence(before: Profile, after: Profile) -> dict[str, float]:
    parts = (_numbering, _running_text, _shared_text, _shared_places, _appearance)
    found = {name: float(value) for part in parts for name, value in part(before, after).items()}
    return found | {"constant": 1}


def _numbering(before: Profile, after: Profile) -> dict[str, float]:
    follows = [
        one.captioned and other.captioned
        for one in before.numbers
        for other in after.numbers
        if other.number == one.number + 1 and other.total == (one.total or other.total)
    ]
    captioned = any(each.captioned for each in after.numbers)
    first = any(each.number == 1 for each in after.numbers)
    later = bool(after.numbers) and not first
    left = [each.total - each.number for each in before.numbers if each.total]
    return {
        "number_follows": any(follows),
        "bare_number_follows": bool(follows),
        "page_one": first and captioned and not follows,
        "bare_one": first and not follows,
        "later_page": later and captioned,
        "bare_later": later,
        "second_page": any(each.number == 2 for each in after.numbers),
        "last_page": 0 in left and not follows,
        "pages_to_come": bool(left) and 0 not in left,
        "numbers_stop": bool(before.numbers) and not after.numbers,
    }


def _running_text(before: Profile, after: Profile) -> dict[str, float]:
    # Running heads and small print are no part of the text that runs on.
    both = {line.text for line in before.lines} & {line.text for line in after.lines}
    ending = [line for line in before.prose if line.text not in both][-1:]
    opening = [line for line in after.prose if line.text not in both][:1]
    cut_short = any(
        _OPEN_END.search(line.text)
        and line.box.right > 0.85 * before.measures[-1]
        and line in before.lines[-3:]
        for line in ending
    )
    lower = any(line.text[0].islower() and line in after.lines[:5] for line in opening)
    own = [line for line in before.lines if line.text not in both and len(line.text) > 12]
    return {
        "cut_short": cut_short,
        "starts_lower": lower,
        "sentence_runs_on": cut_short and lower,
        "continued": _says_continued(before.lines[-4:]) or _says_continued(after.lines[:6]),
        "section_follows": bool(before.sections and after.sections)
        and before.sections[-1] + 1 == after.sections[0],
        "later_section": bool(after.sections) and after.sections[0] > 1,
        "room_left": 1 - (own[-1].box.bottom if own else 0.5),
        "room_below_prose": 1 - (ending[0].box.bottom if ending else 0.5),
        "room_above_prose": opening[0].box.top if opening else 0.5,
        "short_before": 1 / (1 + len(before.lines) / 10),
        "short_after": 1 / (1 + len(after.lines) / 10),
        "title": math.tanh(max(after.title - 1, 0)),
    }


def _says_continued(lines: Iterable[Line]) -> bool:
    return any(len(line.text) < 80 and _CONTINUED.search(line.text) for line in lines)


def _shared_text(before: Profile, after: Profile) -> dict[str, float]:
    def long(words: Iterable[str]) -> set[str]:
        return {word for word in words if len(word.encode(errors="replace")) > 5}

    return {
        "words": _cosine(before.words, after.words),
        "long_words": _cosine(long(before.words), long(after.words)) ** 0.5,
        "heads": _cosine(before.head, after.head),
        "feet": _cosine(before.foot, after.foot),
        "head_recalls": len(long(after.head) & before.words) / (len(long(after.head)) + 1),
        "codes": math.tanh(len(before.codes & after.codes) / 2),
    }


def _cosine(one: set[str], other: set[str]) -> float:
    return len(one & other) / math.sqrt(len(one) * len(other) or 1)


def _shared_places(before: Profile, after: Profile) -> dict[str, float]:
    """Two invoices of one layout have the same captions in the same places, and other numbers."""
    places = defaultdict(list)
    for word in before.header:
        places[word.text].append(word)
    fixed = {word for word in after.header if _stands_in(word, places[word.text])}
    template = len(fixed) / (len(after.header) + 5)
    codes = [word for word in before.header if word.is_code]
    facing = (word for word in after.header if word.is_code and _stands_in(word, codes))
    kept = [word in fixed for word in islice(facing, _FIRST_CODES)]
    changed = math.tanh(kept.count(False))
    return {
        "template": template,
        "codes_kept": math.tanh(sum(kept) / 2),
        "codes_changed": changed,
        "form_filled_anew": template**0.5 * changed,
        "header_repeated": template**0.5 * (any(kept) and all(kept)),
    }


def _stands_in(word: Printed, others: list[Printed]) -> bool:
    return any(
        abs(word.middle - other.middle) < _NEAR / 2
        and min(abs(word.left - other.left), abs(word.right - other.right)) < _NEAR
        for other in others
    )


def _appearance(before: Profile, after: Profile) -> dict[str, float]:
    one, other = (page.size[0] / page.size[1] for page in (before, after))
    evidence = {
        "other_paper": _differs(one, other, 0.02),
        "other_origin": before.is_scan != after.is_scan,
    }
    # A page with no text has no measures.
    for name, one, other in zip(_MEASURES, before.measures, after.measures, strict=False):
        evidence[f"other_{name}"] = _differs(one, other, _MEASURES[name] / 3)
    return evidence


def _differs(one: float, other: float, scale: float) -> float:
    return math.tanh(abs(math.log(one / other)) / scale)
