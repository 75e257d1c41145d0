"""Currencies as they are printed: symbols, codes and names."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from docgraph.fields.text import CJK, plain
from docgraph.fields.values.locales import table

# Stands for each character of a currency, so that patterns need not list them all.
MASK = "¤"

# What CLDR lacks: the short words that people write. After the colon come the codes, or the
# symbol whose codes they share.
_EVERYDAY = """dollar dollars 달러:$; peso pesos:ARS CLP COP CUP DOP MXN PHP UYU;
    pound pounds pfund:£; sterling pound_sterling pounds_sterling 英镑:GBP;
    u.s.$ u.s._dollar u.s._dollars 美金 美圆:USD;
    rmb yuan 人民幣:CNY; 元 圆 圓:CNY TWD HKD MOP; yen 円 日圆 日圓:JPY; won 원:KRW; 歐元:EUR;
    港币 港幣 港元:HKD; 新台币 新臺幣:TWD; 澳元:AUD; 加元:CAD; 韩元:KRW; sg$ s$:SGD; c$:CAD NIO;
    rm ringgit:MYR; rp rp. rupiah:IDR; rs rs. ₨ rupee rupees:INR LKR MUR NPR PKR SCR;
    kr kr. krone kroner krona kronor:DKK ISK NOK SEK; fr fr. franc francs:CHF XAF XOF XPF;
    sfr sfr. franken:CHF; zl złoty złote złotych:PLN; kc korun:CZK; forint:HUF; lei:MDL RON;
    lira:TRY; baht บาท:THB; đ vnđ đồng:VND; reais:BRL; rand:ZAR; naira:NGN; ש"ח ש״ח:ILS;
    руб руб. р. рубль рубля рублей:BYN RUB; грн грн. гривень:UAH; лв лв. лева:BGN; тенге:KZT"""
# Symbols and codes that are also words or units. They count only in their own letter case.
_ORDINARY = regex.compile(
    r"\X|[a-z]{2}\.?|all|amd|ang|bam|bob|cup|den|gel|mad|mop|nis|pen|sos|top|try|s/"
)
_THOUSANDS_OR_MILLIONS = {"t": 3, "k": 3, "m": 6}
_PIECE = regex.compile(rf"(?:[\p{{L}}--[{CJK}]]\p{{M}}*)+|[^\s\d]", flags=regex.VERSION1)
_LETTER = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{CJK}]]{{2}}", flags=regex.VERSION1)


class Currency(NamedTuple):
    # ISO 4217 codes of all that it may mean.
    codes: frozenset[str]
    # The power of ten that it implies: 3 for TEUR, -2 for ¢.
    scale: int = 0
    # If it is an ordinary word as well, how it is spelled as a currency.
    only_as: str | None = None


class Mention(NamedTuple):
    start: int
    stop: int
    currency: Currency


@cache
def _currencies() -> dict[str, Currency]:
    known = {name: Currency(frozenset(codes.split())) for name, codes in table("names").items()}
    for symbol, codes in table("symbols").items():
        key = plain(symbol)
        ordinary = _ORDINARY.fullmatch(key) and not regex.search(r"[\p{Sc}\p{Han}]", key)
        others = known[key].codes if key in known else frozenset()
        known[key] = Currency(others.union(codes.split()), only_as=symbol if ordinary else None)
    for entry in _EVERYDAY.split(";"):
        words, _, codes = entry.partition(":")
        meant = known[codes].codes if codes in known else frozenset(codes.split())
        known |= {word.replace("_", " "): Currency(meant) for word in words.split()}
    for prefix, scale in _THOUSANDS_OR_MILLIONS.items():
        for name in ("€", "eur", "usd", "chf", "gbp", "sek", "nok", "dkk", "kr", "pln", "czk"):
            known.setdefault(prefix + name, Currency(known[name].codes, scale))
    known |= dict.fromkeys(["¢", "cent", "cents"], Currency(known["$"].codes | {"EUR"}, -2))
    known["tl"] = known["₺"]._replace(only_as="TL")
    known["pence"] = Currency(known["£"].codes, -2)
    return known


def currency_names() -> list[str]:
    """In plain form."""
    return list(_currencies())


@cache
def _lengths() -> dict[str, list[int]]:
    """By a currency's first word or mark, the lengths to try, the longest first."""
    lengths: dict[str, set[int]] = {}
    for name in _currencies():
        if first := _PIECE.match(name):
            lengths.setdefault(first[0], set()).add(len(name))
    return {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}


def find_currencies(text: str, simple: str) -> Iterator[Mention]:
    """Each currency in a text, whose plain form is `simple`."""
    known, lengths = _currencies(), _lengths()
    covered = 0
    for piece in _PIECE.finditer(simple):
        if (sizes := lengths.get(piece[0])) is None or (start := piece.start()) < covered:
            continue
        for stop in (start + size for size in sizes if start + size <= len(simple)):
            currency = known.get(simple[start:stop])
            if currency is None or _LETTER.match(simple, stop - 1):
                continue
            if currency.only_as in (None, text[start:stop]):
                covered = stop
                yield Mention(start, stop, currency)
                break


def masked(simple: str, mentions: list[Mention]) -> str:
    """The plain text with MASK for each character of these currencies."""
    pieces, at = [], 0
    for start, stop, _ in mentions:
        pieces += [simple[at:start], MASK * (stop - start)]
        at = stop
    return "".join([*pieces, simple[at:]])
