"""Choosing between the readings of 03/04/2018 or 45.000 in one document.

A setting decides first, then the document's other dates or numbers, then hints such as its language
and currency, and last the field's habit.
"""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import regex

from docgraph.fields.context.clues import NUMERIC_DATE, Clues
from docgraph.fields.schema import Field
from docgraph.fields.values.amounts import Amount
from docgraph.fields.values.locales import table

# A few misread or foreign texts do not outweigh this many times as many.
_CLEAR_MAJORITY = 5
# The weight of hints that settles a notation where there is no habit, and against one.
_FIRM = 2
_OVERWHELMING = 3
_THREE_PLACES = regex.compile(r"\d+[.,]\d{3}")


class Hint(NamedTuple):
    # From a fixed vocabulary, as a model stores those that misled in training.
    name: str
    option: str
    weight: int


class Signs(NamedTuple):
    """What a document shows of one value's notation."""

    # How many of its like texts fit each set of notations.
    shown: Counter[frozenset[str]]
    hints: list[Hint]


class Choice(NamedTuple):
    value: str
    # Another reading, if the document does not rule it out.
    rival: str | None = None


def date_signs(clues: Clues, text: str, readings: dict[str, str]) -> Signs:
    hints = _hints_of_place(clues, 0, clues.currency_code([]))
    if clues.currencies and all("USD" in codes for codes in clues.currencies):
        hints += [] if clues.currency_code([]) not in (None, "USD") else [Hint("$", "MDY", 1)]
    if clues.has_us_address:
        hints.append(Hint("US address", "MDY", 1))
    own = NUMERIC_DATE.search(text)
    if own and own["mark"] == ".":
        hints.append(Hint("dots", "DMY", 1))
    shape = (own["mark"], len(own["year"])) if own else None
    alike: Counter[frozenset[str]] = Counter()
    others: Counter[frozenset[str]] = Counter()
    for (mark, year), counts in clues.telling_dates.items():
        if shape is None or (mark, year) == shape or (mark == shape[0] and mark != "-"):
            alike += counts
        elif year == 4:  # with two digits, it may be a code
            others += counts
    if len(fitting := best_fitting(others, ("DMY", "MDY"))) == 1:
        hints.append(Hint("other dates", fitting[0], _FIRM))
    if len({readings[order] for order in best_fitting(alike, readings)}) > 1 and not any(
        len(orders - {"YMD"}) == 1 for orders in alike
    ):
        in_words = frozenset(k for k, value in readings.items() if value in clues.dates_in_words)
        alike.update([in_words] if in_words else [])
    return Signs(alike, hints)


def amount_signs(clues: Clues, amount: Amount, beside: list[frozenset[str]]) -> Signs:
    code = clues.currency_code(beside)
    hints = _hints_of_place(clues, 1, code)
    if clues.language == "en":
        hints.append(Hint("en", ".", 1))
    has_thousandths = code and table("currencies")[code][2] == 3
    if beside and _THREE_PLACES.fullmatch(amount.number) and not (amount.scaled or has_thousandths):
        hints.append(Hint("no third decimal", "." if "," in amount.number else ",", _FIRM))
    alike: Counter[frozenset[str]] = Counter()
    others: Counter[frozenset[str]] = Counter()
    numbers = clues.telling_numbers
    own = [codes for codes in numbers if beside and codes & beside[0]]
    for codes, counts in numbers.items():
        # A sum in another currency may be written in another way.
        is_alike = codes in own if own else not (beside and codes)
        (alike if is_alike else others).update(counts)
    if len(fitting := best_fitting(others, (".", ","))) == 1:
        hints.append(Hint("other numbers", fitting[0], 1))
    return Signs(alike, hints)


def _hints_of_place(clues: Clues, column: int, code: str | None) -> list[Hint]:
    hints = []
    if clues.locale:
        hints.append(Hint(str(clues.language), str(clues.locale[column]), _FIRM))
    if code and (option := table("currencies").get(code, [None, None])[column]):
        hints.append(Hint(code, option, 1))
    return hints


def best_fitting(shown: Counter[frozenset[str]], options: Collection[str]) -> list[str]:
    """The notations that fit the most texts."""
    fits = {option: _fitting(shown, option) for option in options}
    return [option for option in options if fits[option] == max(fits.values())]


def _fitting(shown: Counter[frozenset[str]], option: str, but_not: str = "") -> int:
    return sum(n for options, n in shown.items() if option in options and but_not not in options)


def choose(field: Field, readings: dict[str, str], signs: Signs) -> Choice:
    """Choose among a text's values by notation, of which at least two differ."""
    habit = field.habit if field.habit in readings else None
    hints = [hint for hint in signs.hints if hint.name not in field.misleading_hints]
    # Hardly anyone else writes a year of two digits first.
    if habit != "YMD" and not any(h.option == "YMD" and h.weight >= _FIRM for h in hints):
        readings = {k: value for k, value in readings.items() if k != "YMD"} or readings
    if len(set(readings.values())) == 1:
        return Choice(min(readings.values()))
    if field.habit_from == "setting" and habit:
        return Choice(readings[habit])
    best, sure = _weigh(readings, signs.shown, hints, habit, field.habit_from in (None, "all"))
    if field.habit_from is None and habit and readings[best] != readings[habit]:
        # A model of format 1 does not say whether its habit was a setting, which must win.
        return Choice(readings[habit], readings[best])
    rival = next(value for value in readings.values() if value != readings[best])
    return Choice(readings[best], None if sure else rival)


def _weigh(
    readings: dict[str, str],
    shown: Counter[frozenset[str]],
    hints: list[Hint],
    habit: str | None,
    steady: bool,
) -> tuple[str, bool]:
    """The best notation, and whether it is beyond doubt."""
    weight: Counter[str] = Counter()
    for hint in hints:
        weight[hint.option] += hint.weight
    fitting = best_fitting(shown, readings)
    best = max(fitting, key=lambda option: (weight[option], option == habit))

    def beats(rival: str) -> bool:
        pro, contra = _fitting(shown, best, rival), _fitting(shown, rival, best)
        if pro or contra:
            return pro >= _CLEAR_MAJORITY * contra
        if steady and best == habit:
            return weight[best] > weight[rival] or not weight[rival]
        needed = _OVERWHELMING if steady and rival == habit else _FIRM
        return weight[best] >= needed and weight[best] >= _OVERWHELMING * weight[rival]

    return best, all(beats(rival) for rival in readings if readings[rival] != readings[best])
