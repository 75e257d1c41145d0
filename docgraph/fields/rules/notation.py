"""Reading a rule as YAML gives it, and as `fit` prints it."""

import unicodedata
from decimal import Decimal
from typing import NamedTuple, NoReturn

import regex

from docgraph.errors import ConfigError
from docgraph.fields.rules.checksums import Checksum, vat_check
from docgraph.fields.rules.rule import Rule, Term
from docgraph.fields.schema import Field, Schema

_EXAMPLES = (
    '"net + tax = total", "lines.quantity * lines.price = lines.amount", '
    '"sum(lines.amount) = total" or "iban(account)"'
)
_NAME_ENDS = r"(?= ?(?:[-+*=,)\]]|$)| (?:or|within)\b)"
_OPERATORS = str.maketrans("×−–", "*--")


class _Named(NamedTuple):
    group: str | None
    field: Field


def parse_rule(text: str, schema: Schema) -> Rule:
    return _Parser(text, schema).rule()


def _simple(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_OPERATORS).split())


class _Parser:
    """A name may hold any character, so the text is matched against the names that there are."""

    def __init__(self, text: str, schema: Schema) -> None:
        self.text, self.rest = text, _simple(text)
        self.names = {_simple(field.name): _Named(None, field) for field in schema.fields} | {
            _simple(f"{group.name}.{cell.name}"): _Named(group.name, cell)
            for group in schema.groups
            for cell in group.cells
        }
        # The group of each cell that is not summed, and None for each other term.
        self.scopes: set[str | None] = set()

    def rule(self) -> Rule:
        kind = self.take(r"(?i)(iban|vat) ?\(") if not self.name_ahead() else None
        rule = self.checksum(kind[1].lower()) if kind else self.equation()
        if self.rest:
            self.expected("the end")
        if len(self.scopes) > 1:
            self.refuse("mixes a row's cells with other values. To add up rows, use sum(...).")
        if len(set(rule.keys)) < len(rule.keys):
            self.refuse("names a value twice.")
        return rule.but(group=self.scopes.pop())

    def checksum(self, kind: str) -> Rule:
        group, field = self.name("text")
        self.scopes.add(group)
        given = self.take(r", ?(\w+)") if kind == "vat" else None
        country = given[1].upper() if given else None
        if country and not vat_check(country):
            self.refuse(f"names the country {country}, whose VAT ids are not known.")
        self.require(")")
        checksum = Checksum.model_validate({"kind": kind, "country": country})
        return Rule(terms=(Term(names=(field.name,)),), checksum=checksum)

    def equation(self) -> Rule:
        left = self.side()
        self.require("=")
        right, others = self.side(), []
        while len(right) == 1 and self.take(r"or\b"):
            others.append(self.term(1))
        within = self.take(r"within (\d+(?:\.\d+)?)")
        if len(left) == 1 and left[0].is_plain and not others:
            left, right = (left, right) if right[0].is_plain and not right[1:] else (right, left)
        result, *moved = right
        terms = [*left, *(term.but(sign=-term.sign) for term in moved)]
        if result.sign < 0:
            result, terms = result.but(sign=1), [term.but(sign=-term.sign) for term in terms]
            others = [term.but(sign=-1) for term in others]
        if all(term.optional for term in terms) or any(t.optional for t in (result, *others)):
            self.refuse("needs a value on each side that is not in brackets.")
        rule = Rule(terms=tuple(terms), results=(result, *others))
        return rule.but(tolerance=Decimal(within[1])) if within else rule

    def side(self) -> list[Term]:
        terms = [self.term(-1 if not self.name_ahead() and self.take("-") else 1)]
        while sign := self.take(r"[-+]"):
            terms.append(self.term(-1 if sign[0] == "-" else 1))
        return terms

    def term(self, sign: int) -> Term:
        optional = not self.name_ahead() and bool(self.take(r"\["))
        summed = not self.name_ahead() and bool(self.take(r"(?i)sum ?\("))
        factors = [self.name("amount")]
        while not summed and self.take(r"\*"):
            factors.append(self.name("amount"))
        if summed:
            if not factors[0].group:
                self.refuse(f"sums {factors[0].field.name}, which is no cell of a row.")
            self.require(")")
        if optional:
            self.require("]")
        self.scopes.update(None if summed else each.group for each in factors)
        return Term(
            names=tuple(each.field.name for each in factors),
            summed_over=factors[0].group if summed else None,
            sign=sign,
            optional=optional,
        )

    def name_ahead(self) -> str | None:
        found = (
            name for name in self.names if regex.match(regex.escape(name) + _NAME_ENDS, self.rest)
        )
        return max(found, key=len, default=None)

    def name(self, wanted: str) -> _Named:
        if (name := self.name_ahead()) is None:
            if unknown := self.take(rf"[^-+*=,()\[\]]+?(?:{_NAME_ENDS}|(?=\())"):
                known = ", ".join(self.names)
                self.refuse(f'names "{unknown[0]}", which the labels lack. They have: {known}.')
            self.expected("a name")
        self.rest = self.rest.removeprefix(name).lstrip()
        if (kind := self.names[name].field.type) != wanted:
            self.refuse(
                f"needs {name} to be of the type {wanted}, and it is of the type {kind}. "
                "data.fields sets types."
            )
        return self.names[name]

    def take(self, pattern: str) -> regex.Match[str] | None:
        if match := regex.match(pattern, self.rest):
            self.rest = self.rest[match.end() :].lstrip()
        return match

    def require(self, mark: str) -> None:
        if not self.take(regex.escape(mark)):
            self.expected(f'"{mark}"')

    def expected(self, what: str) -> NoReturn:
        where = f'before "{self.rest}"' if self.rest else "at its end"
        self.refuse(f"should have {what} {where}. A rule reads like {_EXAMPLES}.")

    def refuse(self, cause: str) -> NoReturn:
        raise ConfigError(f'data.rules: "{self.text}" {cause}')
