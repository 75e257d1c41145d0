"""The state of one document while it is invented: its language, its habits and its values."""

import datetime
import random
import re
import string
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from babel.numbers import get_decimal_symbol, get_group_symbol
from faker import Factory

from docgraph.samples.varied.blocks import TIE
from docgraph.samples.varied.lexicon import Country, word_lists
from docgraph.samples.varied.marks import Mark, marked, opening, pieces
from docgraph.samples.varied.notation import Notation, babel_locale, cents
from docgraph.samples.varied.schema import FIELDS

T = TypeVar("T")
Value = str | Decimal | datetime.date
Pair = tuple[str, str]

_NOTATION = re.compile("[<{~^¤¶]")
_EITHER = re.compile(r"<([^<>]*;[^<>]*)>")
_WILD = re.compile("[~^¤]")
_WILD_SIGNS = {"~": string.digits, "^": string.ascii_uppercase, "¤": "0123456789abcdef"}
_SLOT = re.compile(r"\{(@?)([\w-]+)\}")
_LONG_WORD = re.compile(r"\b[A-Za-z]{7,}\b")
_FAKED = ("person", "address", "company", "lorem", "phone_number")
_FIRST_DAY = datetime.date(2009, 1, 1)


@cache
def _faker(locale: str) -> Any:
    providers = [f"faker.providers.{name}" for name in _FAKED]
    return Factory.create(locale, providers, use_weighting=False)


class Writer:
    """Draws words, and marks the values that it prints. Layouts call it `w`."""

    def __init__(
        self, rng: random.Random, country: Country, language: str, to_print: bool = False
    ) -> None:
        self.rng, self.country, self.language = rng, country, language
        # Whether people will see the page, and not only what a reader would make of it.
        self.to_print = to_print
        self.words = word_lists(language, country.code)
        self.marks: list[Mark] = []
        # Of each row, the marked text of each cell.
        self.rows: list[dict[str, str]] = []
        self.day = _FIRST_DAY + datetime.timedelta(rng.randrange(7500))
        self._fake = _faker(country.locale)
        self._fake.seed_instance(rng.getrandbits(32))
        self._known: dict[str, tuple[str | None, Value]] = {}
        self._habits: dict[str, str] = {}
        self._case = self.letter_case(upper=0.12, title=0.06, lower=0.02)
        self._bilingual = language != "en" and self.chance(0.05)
        self.notation = self._notation()
        self._makers: dict[str, Callable[[], str]] = {
            "tax": lambda: self.habit("tax"),
            "currency": lambda: self.habit("currency"),
            "coined": self._coined,
            "company": self.company,
            "day_again": lambda: self.date(self.day, "issue_date", self._other_pattern()),
            "year": lambda: str(self.day.year),
            "yy": lambda: f"{self.day:%y}",
            "mm": lambda: f"{self.day:%m}",
            "dd": lambda: f"{self.day:%d}",
            "weekday": lambda: self.notation.date(self.day, self.pick("EEE", "EEEE")),
            "later": lambda: self.notation.date(self.days_on(5, 400)),
            "earlier": lambda: self.notation.date(self.days_on(-90, -1)),
            "money": lambda: self.money(self.price(1, 60), currency=self.chance(0.7)),
            "fortune": lambda: self.money(round(self.price(5e3, 5e6), -2), currency=True),
        }

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def weighted(self, options: Mapping[T, float]) -> T:
        return self.rng.choices(list(options), list(options.values()))[0]

    def letter_case(
        self, upper: float, title: float = 0.0, lower: float = 0.0
    ) -> Callable[[str], str]:
        """One of these ways to write, by their chances, or else none."""
        cases: dict[Callable[[str], str], float] = {str: 1 - upper - title - lower}
        cases |= {str.upper: upper, string.capwords: title, str.lower: lower}
        return self.weighted(cases)

    def some(self, options: dict[T, float]) -> list[T]:
        """Each option with its own chance, in order."""
        return [option for option, share in options.items() if self.chance(share)]

    def jumbled(self, items: list[T], disorder: float = 1.0) -> list[T]:
        """Each item moves by about `disorder` places."""
        places = [index + self.rng.gauss(0, disorder) for index in range(len(items))]
        return [items[index] for index in sorted(range(len(items)), key=places.__getitem__)]

    def days_on(self, least: int, most: int) -> datetime.date:
        return self.day + datetime.timedelta(self.rng.randint(least, most))

    def price(self, least: float, most: float) -> Decimal:
        """Between so many euros, in the country's money."""
        value = least * (most / least) ** self.rng.random() * self.country.prices
        step, off = self.pick((0.01, 0), (0.1, 0), (0.1, 0.01), (0.5, 0), (1, 0), (1, 0.01))
        return cents(max(round(value / step), 1) * step - off)

    def say(self, key: str, **slots: str) -> str:
        """A draw from a list. It is "" if every entry names a field that the document lacks."""
        entries = self.words[key]
        entry = self.rng.choice(entries)
        if not self._can_fill(entry, slots):
            entry = self.rng.choice([e for e in entries if self._can_fill(e, slots)] or [""])
        return self.fill(entry, **slots)

    def habit(self, key: str) -> str:
        """A draw from a list that stays the same throughout the document."""
        if key not in self._habits:
            self._habits[key] = self.say(key)
        return self._habits[key]

    def caption(self, key: str) -> str:
        text = self.say(key)
        if self.chance(0.03):
            text = _LONG_WORD.sub(lambda word: word[0][: self.rng.randint(3, 5)] + ".", text)
        if self._bilingual and self.words[key] != (english := word_lists("en")[key]):
            text += self.habit("language_joint") + self.fill(self.rng.choice(english))
        return self._case(text)

    def fill(self, template: str, **slots: str) -> str:
        if not _NOTATION.search(template):
            return template
        template, count = template.replace("¶", "\n"), template.count("<")
        while count:
            template, count = _EITHER.subn(lambda m: self.rng.choice(m[1].split(";")), template)
        template = _WILD.sub(lambda match: self.rng.choice(_WILD_SIGNS[match[0]]), template)
        return _SLOT.sub(lambda match: self._slot(match, slots), template)

    def know(self, key: str, value: Value, field: str | None = None) -> None:
        """Give the document a value. It is labelled only if a layout then prints it."""
        if value != "":
            self._known[key] = field or key, value

    def unmark(self, *keys: str) -> None:
        """From now on these known values are printed as any other text."""
        for key in keys:
            self._known[key] = None, self._known[key][1]

    def knows(self, key: str) -> bool:
        return key in self._known

    def show(self, key: str) -> str:
        """A known value as printed, with a new mark."""
        field, value = self._known[key]
        if isinstance(value, Decimal):
            return self.money(value, field, currency=True)
        if isinstance(value, datetime.date):
            return self.date(value, field)
        return self.restyled(key, value)

    def restyled(self, key: str, text: str) -> str:
        """Another spelling of a known text, marked as that is."""
        field, _ = self._known[key]
        return self.mark(field, text) if field else text

    def company(self, business: str = "firm") -> str:
        return self.say("legal_name", name=self.say(business))

    def pairs(self, *keys: str) -> list[Pair]:
        """The caption and the value of each of these that the document has."""
        return [(self.caption(key), self.show(key)) for key in keys if self.knows(key)]

    def mark(self, field: str | None, text: str, value: str | None = None) -> str:
        self.marks.append(Mark(field, value))
        return marked(text, len(self.marks) - 1)

    def again(self, text: str) -> str:
        """A text for another page, with new marks in place of its own."""
        for number in dict.fromkeys(number for number, _, _ in pieces(text)):
            self.marks.append(self.marks[number])
            text = text.replace(opening(number), opening(len(self.marks) - 1))
        return text

    def date(self, day: datetime.date, field: str | None, pattern: str | None = None) -> str:
        return self.mark(field, self.notation.date(day, pattern), day.isoformat())

    def money(self, value: Decimal, field: str | None = None, currency: bool = False) -> str:
        text = self.notation.number(value)
        if field:
            text = self.mark(field, text, f"{value:.2f}")
        return self.notation.currency_pattern.format(text) if currency else text

    def _can_fill(self, template: str, slots: dict[str, str]) -> bool:
        names = [name for caption, name in _SLOT.findall(template) if not caption]
        return all(name not in FIELDS or name in self._known or name in slots for name in names)

    def _slot(self, match: re.Match[str], slots: dict[str, str]) -> str:
        name = match[2].lower()
        if match[1]:
            return self.caption(name)
        if name[0].isdigit():
            return str(self.rng.randint(*map(int, name.split("-"))))
        if name in slots:
            text = slots[name]
        elif name in self._known:
            text = self.show(name)
        elif name in self._makers:
            text = self._makers[name]()
        elif name.startswith("fake_"):
            text = " ".join(getattr(self._fake, name.removeprefix("fake_"))().split())
        else:
            text = self.say(name, **slots)
        return text if match[2] == name else text[:1].upper() + text[1:]

    def _other_pattern(self) -> str | None:
        """A card terminal need not print dates as the till does."""
        return self.say("date_form") if self.chance(0.4) else None

    def _coined(self) -> str:
        """A word that no list has, so that a model cannot know every name by heart."""
        if self.language == "zh":
            return self._fake.first_name() + self._fake.word()[: self.rng.randint(0, 2)]
        start, end = (
            "".join(filter(str.isalpha, self.pick(self._fake.last_name, self._fake.word)()))
            for _ in range(2)
        )
        return (start[: self.rng.randint(2, 5)] + end[-self.rng.randint(2, 5) :]).lower()

    def _notation(self) -> Notation:
        locale = self.country.locale if self.language == self.country.language else "en"
        home = babel_locale(self.country.locale)
        decimal, group = get_decimal_symbol(home), get_group_symbol(home)
        if decimal == "," and self.chance(0.2 if locale != "en" else 0.6):
            decimal, group = ".", ","
        group = self.pick("", *[TIE if group.isspace() else group] * 2)
        pattern = self.say("price_form", n="{}").replace(" ", TIE)
        drops_cents = self.chance(0.03 if self.country.prices < 10 else 0.1)
        dates, trailing_minus = self.say("date_form"), self.chance(0.08)
        return Notation(locale, dates, decimal, group, pattern, trailing_minus, drops_cents)
