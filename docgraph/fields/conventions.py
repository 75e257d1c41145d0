"""Small, general ways in which a label table writes values otherwise than the pages do."""

from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from functools import partial
from typing import Literal

import numpy as np
import regex
from rapidfuzz.distance import Indel

from docgraph.fields.text import fold
from docgraph.fields.values.numerals import shortest

Convention = Literal[
    "and for &",
    "& for and",
    "no commas",
    "Inc. for Incorporated",
    "Ltd. for Limited",
    "Corp. for Corporation",
    "no full stops in LLC or LP",
    "no full stops in initialisms",
    "no full stops",
    "no final full stop",
    "no quotation marks",
    "no apostrophes",
    "straight quotation marks",
    "no hyphens",
    "no slashes",
    "no brackets",
    "months for years",
    "years for months",
    "plural units",
    "no signs",
    "no spaces",
    "no separators",
]

# A convention must mend this many training values, and this many for each that it spoils.
LEAST_MENDED = 3
_MENDED_PER_SPOILED = 2


def _rewrite(pattern: str, new: str | Callable[[regex.Match[str]], str]) -> Callable[[str], str]:
    return partial(regex.compile(pattern).sub, new)


def _gap_left_by(mark: regex.Match[str]) -> str:
    """A space where the mark was all that kept two words apart."""
    return " " if regex.match(r"\p{LC}", mark.string, pos=mark.end()) else ""


def _only_letters(match: regex.Match[str]) -> str:
    return "".join(filter(str.isalpha, match[0]))


def _as_years(match: regex.Match[str]) -> str:
    years, months = divmod(int(match[1]), 12)
    return match[0] if months else f"{years} year{'' if years == 1 else 's'}"


_TEXT: dict[Convention, Callable[[str], str]] = {
    "and for &": _rewrite(r" ?& ?", " and "),
    "& for and": _rewrite(r"(?i) and ", " & "),
    "no commas": _rewrite(r"(?<=\d),(?=\d)| ?[,，]", _gap_left_by),
    "Inc. for Incorporated": _rewrite(r"(?i)\bincorporated\.?$", "Inc."),
    "Ltd. for Limited": _rewrite(r"(?i)\blimited\.?$", "Ltd."),
    "Corp. for Corporation": _rewrite(r"(?i)\bcorporation\.?$", "Corp."),
    "no full stops in LLC or LP": _rewrite(r"(?<![\w.])(?:L\. ?){1,2}[CP]\b\.?", _only_letters),
    "no full stops in initialisms": _rewrite(r"(?<![\w.])(?:\p{L}\.)+\p{L}\b\.?", _only_letters),
    "no full stops": _rewrite(r"(?<!\d)\.|\.(?!\d)", ""),
    "no final full stop": _rewrite(r"[.。]$", ""),
    "no quotation marks": _rewrite(r"[\"“”„«»《》「」]", ""),
    "no apostrophes": _rewrite(r"['‘’]", ""),
    "straight quotation marks": lambda text: text.translate(str.maketrans("‘’“”", "''\"\"")),
    "no hyphens": _rewrite(r"[\p{Pd}]", _gap_left_by),
    "no slashes": _rewrite(r"[/／]", _gap_left_by),
    "no brackets": _rewrite(r"[()（）\[\]【】]", ""),
}
_DURATION: dict[Convention, Callable[[str], str]] = {
    "months for years": _rewrite(
        r"^([\d.]+) years?$", lambda match: f"{shortest(Decimal(match[1]) * 12)} months"
    ),
    "years for months": _rewrite(r"^(\d+) months$", _as_years),
    "plural units": _rewrite(r"(?<!s)$", "s"),
}
_AMOUNT: dict[Convention, Callable[[str], str]] = {"no signs": _rewrite(r"^-", "")}
_CODE: dict[Convention, Callable[[str], str]] = {
    "no spaces": _rewrite(r"\s", ""),
    "no separators": _rewrite(r"[\s.-]", ""),
}
_REWRITES = _TEXT | _DURATION | _AMOUNT | _CODE
TEXT_CONVENTIONS = tuple(_TEXT)
DURATION_CONVENTIONS = tuple(_DURATION)


def apply_conventions(text: str, conventions: Iterable[Convention]) -> str:
    for convention in conventions:
        text = " ".join(_REWRITES[convention](text).split())
    return text


def learn_conventions(
    pairs: Sequence[tuple[Collection[str], str]], candidates: Sequence[Convention]
) -> tuple[Convention, ...]:
    """Choose the conventions that clearly make more labels come out of what was read.

    A pair is the readings of a label's occurrences, and the label.
    """

    def distances(conventions: Sequence[Convention]) -> np.ndarray:
        return np.array(
            [
                min(
                    Indel.distance(fold(apply_conventions(t, conventions)), fold(label))
                    for t in texts
                )
                for texts, label in pairs
            ]
        )

    # Coming closer counts here, as one label may need several conventions at once.
    chosen: list[Convention] = []
    while True:
        before = distances(chosen)
        gains = {}
        for convention in (other for other in candidates if other not in chosen):
            after = distances([*chosen, convention])
            mended, spoiled = (after < before).sum(), (after > before).sum()
            if mended >= max(LEAST_MENDED, _MENDED_PER_SPOILED * spoiled):
                gains[convention] = mended - spoiled
        if not gains:
            break
        chosen.append(max(gains, key=gains.__getitem__))
    for convention in reversed(chosen.copy()):
        others = [other for other in chosen if other != convention]
        if (distances(chosen) == 0).sum() - (distances(others) == 0).sum() < LEAST_MENDED:
            chosen = others
    return tuple(chosen)
