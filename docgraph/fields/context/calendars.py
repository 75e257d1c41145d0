"""What stands beside a date to show that its year is not counted as the Gregorian one is."""

import regex

from docgraph.fields.context.clues import Clues
from docgraph.fields.context.extent import Stretch
from docgraph.fields.values.dates import ERA_NAMES, date_readings

_ERA_BEFORE = regex.compile(rf"(?r)(?:{ERA_NAMES})\.? ?\Z")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# The Islamic, Persian, Nepalese and Ethiopian calendars.
_OTHER_AFTER = regex.compile(
    r" ?\(?(?:(?:a\.?h|b\.?s|e\.?c|hijri|هـ?|ه\.? ?[شق]|वि\.? ?सं|ዓ\.?ም)\.?\)?)(?![\w.]| ?[-:#\d])"
)
# Nepal's present years, which are printed in figures just as ours are.
_NEPALESE = regex.compile(r"20[78]\d(?:[-/.]\d\d?){2}|(?:\d\d?[-/.]){2}20[78]\d")


def with_era(clues: Clues, stretch: Stretch) -> Stretch:
    """Widen a date to the era that its year counts from, as in 令和6年3月14日."""
    start, stop = stretch
    era = _ERA_BEFORE.search(clues.simple, max(start - 8, 0), start)
    if not era or not date_readings(clues.simple[era.start() : stop]):
        return stretch
    if era[0].isascii():
        ends_a_word = regex.match(r"[a-z\d]", clues.simple[max(era.start() - 1, 0) : era.start()])
        if ends_a_word or not _KANA.search(clues.simple):
            return stretch
    return era.start(), stop


def may_be_of_another_calendar(clues: Clues, stretch: Stretch) -> bool:
    printed = clues.simple[slice(*stretch)]
    line = clues.text[stretch[1] : stretch[1] + 12].partition("\n")[0]
    after = clues.simple[stretch[1] : stretch[1] + len(line)]
    return bool(_NEPALESE.fullmatch(printed) or _OTHER_AFTER.match(after))
