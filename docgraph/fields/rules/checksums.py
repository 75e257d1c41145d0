"""The check digits of IBANs and VAT ids. python-stdnum is slow to import, so only on first use."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, Self

import regex
from pydantic import BaseModel, ConfigDict
from rapidfuzz.distance import Levenshtein

from docgraph.fields.text import fold

LONGEST_CODE = 42
_CODE = regex.compile(rf"(?a)(?=(?:\D*\d){{5}})[A-Z\d./-]{{7,{LONGEST_CODE}}}")
_IBAN_START = regex.compile(r"[A-Z]{2}\d\d")
# The prefixes that are not their country's code.
_COUNTRIES = {"EL": "GR", "XI": "GB"}
# So many different ids do not pass some country's check by chance.
_LEAST_NATIONAL = 8
_LEAST_VALID = 3
_MOST_TRIED = 40
_MOST_SLIPS = 2


class Checksum(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["iban", "vat"]
    # Of the VAT ids that do not start with their own.
    country: str | None = None
    # Whether the field also holds other codes, such as domestic account numbers.
    mixed: bool = False

    def passes(self, text: str) -> bool | None:
        """None for one of those other codes."""
        from stdnum import iban, vatin

        code = fold(text).upper()
        if not _CODE.fullmatch(code):
            return None if self.mixed else False
        if self.kind == "iban":
            if self.mixed and not _IBAN_START.match(code):
                return None
            # A country's own check also wants the bank to be in the library's list, which ages.
            return iban.is_valid(code, check_country=False)
        if self.country and vat_check(self.country).is_valid(code):
            return True
        if vat_check(code[:2]):
            return vatin.is_valid(code)
        return None if self.mixed else False

    def is_whole(self, text: str) -> bool:
        """Whether it has a code's form and length, whatever its check digits."""
        from stdnum import iban
        from stdnum.exceptions import InvalidChecksum

        if not _CODE.fullmatch(code := fold(text).upper()):
            return False
        try:
            if self.kind == "iban":
                return bool(self.passes(code[:2] + iban.calc_check_digits(code) + code[4:]))
            if check := vat_check(code[:2]):
                return bool(check.validate(code[2:]))
            return bool(self.country and vat_check(self.country).validate(code))
        # Working out an IBAN's check digits raises a plain one at a slash.
        except ValueError as error:
            return isinstance(error, InvalidChecksum)

    def gives_way(self, text: str, other: str) -> bool:
        """To a valid code from elsewhere. The buyer's id passes too, so not for that alone."""
        if Levenshtein.distance(fold(text), fold(other)) <= _MOST_SLIPS:
            return True
        if self.country:
            return not (self.mixed or _CODE.fullmatch(fold(text).upper()))
        return not self.mixed and self.lenient().passes(text) is None

    def lenient(self) -> Self:
        return self.model_copy(update={"mixed": True})

    def written(self, name: str) -> str:
        return f"{self.kind}({name}, {self.country})" if self.country else f"{self.kind}({name})"


@cache
def vat_check(country: str) -> Any:
    """The library's module for a country's VAT ids, or None."""
    from stdnum import get_cc_module

    is_code = regex.fullmatch("[A-Z]{2}", country)
    return get_cc_module(_COUNTRIES.get(country, country), "vat") if is_code else None


def find_checksum(labels: Sequence[str]) -> Checksum | None:
    """The checksum that a column's labels have, or that many of them do."""
    codes = [code for label in labels if _CODE.fullmatch(code := fold(label).upper())]
    if len(codes) < max(_LEAST_VALID, len(labels) / 4):
        return None
    different = list(dict.fromkeys(codes))
    for checksum in (Checksum(kind="iban", mixed=True), Checksum(kind="vat", mixed=True)):
        tried = [passed for code in different if (passed := checksum.passes(code)) is not None]
        # One IBAN is proof enough, but one code in ten passes for a VAT id.
        least = 1 if checksum.kind == "iban" else _LEAST_VALID
        if sum(tried) >= max(least, len(tried) / 2, len(different) / 10):
            return checksum
    country = _country_of(different[:_MOST_TRIED])
    return Checksum(kind="vat", country=country) if country else None


def _country_of(codes: list[str]) -> str | None:
    import stdnum

    if len(codes) < _LEAST_NATIONAL:
        return None
    # The last digit, one higher: some countries' ids have a form, but no check digit.
    slips = [regex.sub(r"\d(?=\D*$)", lambda d: str(int(d[0]) + 1)[-1], code) for code in codes]
    gains = {
        country: sum(map(check.is_valid, codes)) - sum(map(check.is_valid, slips))
        for module in pkgutil.iter_modules(stdnum.__path__)
        if (check := vat_check(country := module.name.rstrip("_").upper()))
        and any(map(check.is_valid, codes[:_LEAST_VALID]))
    }
    best = max(gains, key=gains.__getitem__, default=None)
    return best if best and gains[best] >= 0.8 * len(codes) else None
