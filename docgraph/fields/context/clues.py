"""What a whole document says about its values. Each part is worked out once, when first needed."""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property
from itertools import accumulate, pairwise

import regex

from docgraph.fields.context.language import language_of
from docgraph.fields.text import plain
from docgraph.fields.tokens import Tokens, once_a_document
from docgraph.fields.values.currencies import MASK, Mention, find_currencies, masked
from docgraph.fields.values.dates import date_readings, find_dates
from docgraph.fields.values.locales import Locale, table
from docgraph.fields.values.numerals import TELLING_NUMBER, mark_of

NUMERIC_DATE = regex.compile(
    r"(?<![\d./-])\d\d?(?P<mark>[./-]) ?\d\d?(?P=mark) ?(?P<year>\d{4}|\d\d)(?![./-]?\d)"
)
_CURRENCY_BEFORE = regex.compile(rf"(?<=(?P<currency>{MASK}++(?: {MASK}++)?):? ?\(? ?(?:[-+] ?)?)")
_CURRENCY_AFTER = regex.compile(rf"-?\)? ?(?P<currency>{MASK}++(?: {MASK}++)?)")
# A name in running text, such as "CAD drawings", says nothing of the sums.
_OF_SUMS = regex.compile(
    rf"(?<=(?:\d|[万亿千]|\b(?:in|en|em|currency|währung|devise|moneda|valuta)|币种|\()"
    r"[ :)]{0,3})"
    rf"|{MASK}++(?:[ :(-]{{0,3}}\d|[ :)]{{0,3}}$)"
)
# As in a CSV file, where it groups no thousands.
_COMMA_AFTER_DATE = regex.compile(r",(?<=(?<![\d.])\d+[-/.]\d\d?[-/.]\d+,)")
_CHIEF_CURRENCIES = {"zh": "CNY", "ko": "KRW", "ru": "RUB"}
_STATES = """AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND
    NE NH NJ NM NV NY OH OK OR PA RI SC SD TN TX UT VA VT WA WI WV WY"""
_US_ADDRESS = regex.compile(rf", ?(?:{'|'.join(_STATES.split())}) \d{{5}}(?:-\d{{4}})?\b")


class Clues:
    """`text` is as printed, `simple` is its plain form, and `masked` has MASK for currencies."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def simple(self) -> str:
        return plain(self.text)

    @cached_property
    def language(self) -> str | None:
        return language_of(self.simple)

    @cached_property
    def locale(self) -> Locale | None:
        """Its language's ways. English has those of too many places."""
        if self.language is None or self.language == "en":
            return None
        return Locale(*table("languages")[self.language.partition("_")[0]])

    @cached_property
    def has_us_address(self) -> bool:
        return bool(_US_ADDRESS.search(self.text))

    @cached_property
    def home_currencies(self) -> frozenset[str]:
        codes = self.locale.currencies if self.locale else ""
        codes = _CHIEF_CURRENCIES.get(self.language or "", codes)
        return frozenset(codes.split())

    @cached_property
    def mentions(self) -> list[Mention]:
        """Its currencies. One that is also a word, as PEN and R are, needs another sign of it."""
        found = list(find_currencies(self.text, self.simple))
        sure = (each.currency for each in found if not each.currency.only_as)
        backed = self.home_currencies.union(*(c.codes for c in sure if len(c.codes) == 1))
        return [
            each
            for each in found
            if each.currency.only_as in (None, "Ft") or each.currency.codes & backed
        ]

    @cached_property
    def masked(self) -> str:
        return _COMMA_AFTER_DATE.sub(";", masked(self.simple, self.mentions))

    @cached_property
    def masked_with_breaks(self) -> str:
        starts = accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0)
        return "\n".join(self.masked[start : stop - 1] for start, stop in pairwise(starts))

    def mentions_in(self, start: int, stop: int) -> list[Mention]:
        first, last = (bisect_left(self.mentions, (at,)) for at in (start, stop))
        return self.mentions[first:last]

    def currency_extent(self, start: int, stop: int) -> tuple[int, int]:
        """Widen a stretch on each side that has a currency."""
        before = _CURRENCY_BEFORE.match(self.masked, start)
        after = _CURRENCY_AFTER.match(self.masked, stop)
        return before.start("currency") if before else start, after.end() if after else stop

    def currencies_at(self, start: int, stop: int) -> list[Mention]:
        """The currencies in a stretch, then those right beside it that belong to it."""
        left, right = self.currency_extent(start, stop)
        before, after = self.mentions_in(left, start), self.mentions_in(stop, right)
        # In "3 $9.00" the sign belongs to the next number, and in "9 € 3" to the last.
        if (
            after
            and self.masked[right : right + 1].isdecimal()
            and self.text[right - 1] not in "元圆円"
        ):
            after = []
        if before and (after or self.mentions_in(start, stop)):
            taken = self.masked[max(left - 2, 0) : left].rstrip()[-1:].isdecimal()
            if taken or "\n" in self.text[left:start]:
                before = []
        if after and (before or self.mentions_in(start, stop)) and "\n" in self.text[stop:right]:
            after = []
        return self.mentions_in(start, stop) + before + after

    @cached_property
    def currencies(self) -> set[frozenset[str]]:
        """For each currency that its sums are said to be in, the codes that it may mean."""
        return {
            each.currency.codes
            for each in self.mentions
            if _OF_SUMS.match(self.masked, each.start, self._segment_end(each.stop))
        }

    def _segment_end(self, at: int) -> int:
        end = self.text.find("\n", at, at + 8)
        return end if end >= 0 else at + 8

    def currency_code(self, beside: list[frozenset[str]]) -> str | None:
        """The code of a sum with these currencies beside it, if the document settles it."""
        if not (said := beside or list(self.currencies)):
            return None
        codes = frozenset.intersection(*said)
        named = {code for each in self.currencies if len(each) == 1 for code in each}
        # Dollars are used far from home, and a pound is sterling unless another is named.
        at_home = self.home_currencies if "USD" not in codes else frozenset()
        for narrower in (codes, codes & named, codes & at_home, codes & {"GBP"}):
            if len(narrower) == 1:
                return min(narrower)
        return None

    @cached_property
    def telling_dates(self) -> dict[tuple[str, int], Counter[frozenset[str]]]:
        """By mark and length of year, how many different dates fit each set of orders."""
        found: dict[tuple[str, int], Counter[frozenset[str]]] = defaultdict(Counter)
        dates = {match[0]: match for match in NUMERIC_DATE.finditer(self.simple)}
        for text, match in dates.items():
            if orders := frozenset(date_readings(text)):
                found[match["mark"], len(match["year"])][orders] += 1
        return dict(found)

    @cached_property
    def dates(self) -> list[tuple[int, int, dict[str, str]]]:
        return list(find_dates(self.simple, True, self.language))

    @cached_property
    def dates_in_words(self) -> set[str]:
        return {
            value
            for start, stop, readings in self.dates
            if regex.search(r"\p{L}", self.simple[start:stop])
            for value in readings.values()
        }

    @cached_property
    def telling_numbers(self) -> dict[frozenset[str], Counter[frozenset[str]]]:
        """By their currency's codes, how many different numbers show each decimal mark."""
        found: dict[frozenset[str], Counter[frozenset[str]]] = defaultdict(Counter)
        numbers = {match[0]: match for match in TELLING_NUMBER.finditer(self.simple)}
        for match in numbers.values():
            beside = self.currencies_at(*match.span())
            codes = beside[0].currency.codes if beside else frozenset()
            # Alone, 1.5 and 1,2 are as often a clause and a list.
            if beside or len(match["places"] or "00") == 2:
                found[codes][frozenset(mark_of(match))] += 1
        return dict(found)


@once_a_document
def clues_of(tokens: Tokens) -> Clues:
    return Clues(tokens.text)
