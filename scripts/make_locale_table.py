"""Write docgraph/fields/values/locales.json from Babel. Run it again when Babel is upgraded."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import regex
from babel import Locale, localedata
from babel.core import get_global
from babel.numbers import get_currency_name, get_currency_precision, get_decimal_symbol

from docgraph.fields.text import plain
from docgraph.fields.values.locales import TABLE, month_key

# Every language's documents may name these.
WORLD_CURRENCIES = ("USD", "EUR", "GBP")
# The share of its users who must write in one way for a currency to speak for that way.
MOST = 0.75


def official_languages() -> Iterator[tuple[str, str, float]]:
    """Territory, language, and the share of the territory's people who speak it."""
    for territory, languages in get_global("territory_languages").items():
        for language, facts in languages.items():
            if facts["official_status"] in ("official", "de_facto_official"):
                yield territory, language.partition("_")[0], facts["population_percent"] / 100


def tender(territory: str) -> list[str]:
    history = get_global("territory_currencies").get(territory, ())
    return [code for code, _, end, legal in history if legal and (not end or end[0] >= 2020)]


def notation(locale: Locale) -> tuple[str, str]:
    fields = regex.sub(r"'.*?'|[^dMy]", "", locale.date_formats["short"].pattern)
    mark = get_decimal_symbol(locale)
    return {"d": "DMY", "M": "MDY", "y": "YMD"}[fields[0]], mark if mark == "," else "."


def months(locales: list[Locale]) -> dict[str, Any]:
    """Name -> month. For a name of several: [month, its languages, whether it is likely]."""
    standing: Counter[str] = Counter()
    for _, language, share in official_languages():
        standing[language] += share
    named: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    named["sept"][9].add("en")
    for locale, use, width in product(locales, ("format", "stand-alone"), ("wide", "abbreviated")):
        for month, name in locale.months[use][width].items():
            key = month_key(regex.sub(r"^(?:de |d’)", "", name))
            if len(key) > 1 and not regex.search(r"\d", name):
                named[key][month].add(locale.language)

    def rank(languages: set[str]) -> tuple[bool, bool]:
        # English names are printed everywhere.
        return "en" in languages, any(standing[language] for language in languages)

    table: dict[str, Any] = {}
    for key, meanings in named.items():
        best = max(map(rank, meanings.values()))
        ordered = sorted(meanings.items(), key=lambda m: (-sum(standing[x] for x in m[1]), m[0]))
        rows = [[month, sorted(where), rank(where) == best] for month, where in ordered]
        likely = [month for month, _, is_likely in rows if is_likely]
        table[key] = likely[0] if len(rows) == 1 or best[0] else rows
    return table


def currency_tables(locales: list[Locale]) -> dict[str, Any]:
    at_home: dict[str, set[str]] = defaultdict(set)
    ways: dict[str, list[Counter[str]]] = defaultdict(lambda: [Counter(), Counter()])
    for territory, language, share in official_languages():
        at_home[language].update(tender(territory))
        if localedata.exists(f"{language}_{territory}") or localedata.exists(language):
            own = localedata.exists(f"{language}_{territory}")
            way = notation(Locale.parse(f"{language}_{territory}" if own else language))
            for code in tender(territory):
                for counter, option in zip(ways[code], way, strict=True):
                    counter[option] += share
    symbols: dict[str, set[str]] = defaultdict(set)
    names: dict[str, set[str]] = defaultdict(set)
    for locale in locales:
        for code, symbol in locale.currency_symbols.items():
            symbol = " ".join(regex.sub(r"\p{Cf}", "", symbol).split())
            if code in ways and symbol:
                symbols[symbol].add(code)
        if locale.territory is None:
            codes = ways if locale.language == "en" else at_home[locale.language]
            for code, count in product({*codes, *WORLD_CURRENCIES}, (None, 1, 2, 5)):
                if (name := get_currency_name(code, count, locale)) != code:
                    names[plain(name)].add(code)
    for code in ways:
        symbols[code].add(code)

    def usual(counter: Counter[str]) -> str | None:
        return next((way for way, n in counter.items() if n > MOST * counter.total()), None)

    return {
        "symbols": {symbol: " ".join(sorted(codes)) for symbol, codes in symbols.items()},
        "names": {name: " ".join(sorted(codes)) for name, codes in names.items()},
        # Day order, decimal mark, decimal places.
        "currencies": {
            code: [*map(usual, counters), get_currency_precision(code)]
            for code, counters in ways.items()
        },
        # Day order, decimal mark, the currencies of the places where it is official.
        "languages": {
            locale.language: [*notation(locale), " ".join(sorted(at_home[locale.language]))]
            for locale in locales
            if str(locale) == locale.language
        },
    }


def main() -> None:
    locales = [Locale.parse(name) for name in sorted(localedata.locale_identifiers())]
    tables = {"months": months(locales), **currency_tables(locales)}
    text = json.dumps(tables, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    TABLE.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
