"""Learning rules from labels, and reading them from YAML."""

import random
import subprocess
import sys
from decimal import Decimal

import pytest
from stdnum import iban
from stdnum.cn import uscc
from stdnum.iso7064 import mod_11_10

from docgraph.errors import ConfigError
from docgraph.fields.rules.learn import RuleSettings, describe_rules, with_rules
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.schema import Field, Group, Schema


def money(chance, most=900):
    return Decimal(chance.randrange(100, 100 * most)) / 100


def learned(draw, count=120, seed=0, **settings):
    """The schema of documents that `draw` makes. None is absent, a str text, and a list rows."""
    chance = random.Random(seed)
    documents = [draw(chance) for _ in range(count)]

    def fields(samples):
        kinds = {
            name: "text" if isinstance(value, str) else "amount"
            for sample in samples
            for name, value in sample.items()
            if not isinstance(value, list | None)
        }
        return [Field(name=name, type=kinds[name]) for name in samples[0] if name in kinds]

    labels = [
        {k: () if v is None else (str(v),) for k, v in each.items() if not isinstance(v, list)}
        for each in documents
    ]
    lines = [each.get("lines", []) for each in documents]
    rows = [
        {"lines": tuple({k: "" if v is None else str(v) for k, v in r.items()} for r in own)}
        for own in lines
    ]
    every = [row for own in lines for row in own]
    groups = [Group(name="lines", cells=fields(every))] if every else []
    schema = Schema(fields=fields(documents), groups=groups)
    return with_rules(schema, labels, rows, RuleSettings(**settings))


def strict(schema):
    assert all(rule.strict for rule in schema.rules), describe_rules(schema.rules)
    return {str(rule) for rule in schema.rules}


def invoice(chance):
    net = money(chance)
    tax = round(net * chance.choice([7, 19]) / 100, 2)
    return {"net": net, "tax": tax, "total": net + tax}


def with_lines(chance):
    rows = [
        {"quantity": chance.choice([1, 1, 1, 2, 3, Decimal("0.345")]), "price": money(chance, 50)}
        for _ in range(chance.randint(1, 4))
    ]
    rows = [row | {"amount": round(row["quantity"] * row["price"], 2)} for row in rows]
    net = sum(row["amount"] for row in rows)
    return {"net": net, "tax": (tax := round(net / 5, 2)), "total": net + tax, "lines": rows}


def noisy(chance):
    values = invoice(chance)
    if chance.random() < 0.05:
        values["total"] += Decimal(chance.choice(["0.03", "0.4", "0.07", "100"]))
    return values


def cash(chance):
    values = invoice(chance)
    return values | {"total": round(values["total"] * 20) * Decimal("0.05")}


def discounted(chance):
    values, discount = invoice(chance), money(chance, 5) if chance.random() < 0.3 else None
    return values | {"discount": discount, "total": values["total"] - (discount or 0)}


def rounded_in_a_field(chance):
    values = cash(chance)
    return values | {"rounding": values["total"] - values["net"] - values["tax"]}


def two_equal_taxes(chance):
    net = money(chance)
    return {"net": net, "cgst": (tax := round(net / 11, 2)), "sgst": tax, "total": net + 2 * tax}


def paid_in_cash(chance):
    values, change = invoice(chance), money(chance, 20)
    due = values["total"] if chance.random() < 0.7 else money(chance)
    return (
        values
        | {"copy": values["total"], "due": due, "change": change, "zero": 0}
        | {"cash": values["total"] + change}
    )


def flat_fee(chance):
    return {"net": (net := money(chance)), "fee": 5, "total": net + 5}


def gross_or_net_lines(chance):
    values = with_lines(chance)
    if chance.random() < 0.5:
        tax = round(values["net"] / 6, 2)
        values |= {"net": values["net"] - tax, "tax": tax, "total": values["net"]}
    return values


def statement(chance):
    sums = [money(chance) * chance.choice([1, -1]) for _ in range(chance.randint(2, 6))]
    rows = [{"credit": s if s > 0 else None, "debit": -s if s < 0 else None} for s in sums]
    return {"opening": (start := money(chance)), "closing": start + sum(sums), "lines": rows}


SUM, PRODUCT = "net + tax = total", "lines.quantity * lines.price = lines.amount"


@pytest.mark.parametrize(
    ("draw", "rules"),
    [
        (noisy, {SUM}),
        (cash, {f"{SUM} within 0.02"}),
        (discounted, {"net + tax - [discount] = total"}),
        (rounded_in_a_field, {"net + tax + rounding = total"}),
        (two_equal_taxes, {"net + cgst + sgst = total"}),
        (paid_in_cash, {SUM, "total + change = cash"}),
        (flat_fee, {"net + fee = total"}),
        (with_lines, {SUM, PRODUCT, "sum(lines.amount) = net"}),
        (gross_or_net_lines, {SUM, PRODUCT, "sum(lines.amount) = net or total"}),
        (statement, {"sum(lines.credit) + opening - sum(lines.debit) = closing"}),
    ],
)
def test_just_the_rules_that_hold_are_learned(draw, rules):
    schema = learned(draw)
    assert strict(schema) == rules
    assert Schema.of_manifest(schema.model_dump(mode="json")) == schema
    assert {str(parse_rule(text, schema)) for text in rules} == rules


@pytest.mark.parametrize("seed", range(4))
def test_a_few_documents_are_enough(seed):
    assert strict(learned(with_lines, 21, seed)) == {SUM, PRODUCT, "sum(lines.amount) = net"}


@pytest.mark.parametrize(("count", "seed"), [(4, 0), (8, 1), (12, 2), (25, 3), (150, 4)])
def test_no_rule_comes_of_chance(count, seed):
    def unrelated(chance):
        small = {f"n{at}": chance.randint(0, 3) for at in range(4)}
        a, b = money(chance), money(chance)
        copies = {"a": a, "b": b, "c": a, "d": b if chance.random() < 0.5 else money(chance)}
        codes = {"order": f"{chance.choice(['NO', 'IT', 'DE'])}{chance.randrange(10**8, 10**9)}"}
        rows = [{"quantity": 1, "price": (price := money(chance)), "amount": price}]
        fixed = {"zero": 0, "rent": 500, "heat": 100, "sum": 600}
        return small | copies | codes | fixed | {"lines": rows}

    assert learned(unrelated, count, seed).rules == ()


def test_a_sum_is_found_among_sixty_fields():
    def wide(chance):
        return {f"f{at}": money(chance) for at in range(56)} | two_equal_taxes(chance)

    assert strict(learned(wide, 12)) == {"net + cgst + sgst = total"}


def half_the_time(chance):
    values = invoice(chance)
    return values | {"total": values["total"] + chance.choice([0, money(chance)])}


def test_a_rule_that_often_fails_is_not_strict(caplog):
    for settings in ({}, {"add": ("total = net + tax",)}):
        [rule] = learned(half_the_time, **settings).rules
        assert (str(rule), rule.strict, rule.tested) == (SUM, False, 120)
        assert 40 < rule.held < 80
    assert "holds for only" in caplog.text


def codes(chance):
    account = f"DE00{chance.randrange(10**18):018}"
    vat, credit = str(chance.randrange(10**7, 10**8)), f"91110000{chance.randrange(10**9):09}"
    return {
        "account": iban.format(f"DE{iban.calc_check_digits(account)}{account[4:]}"),
        "tax id": chance.choice([f"DE{vat}{mod_11_10.calc_check_digit(vat)}", "12-3456789"]),
        "税号": credit + uscc.calc_check_digit(credit),
    }


def test_checksums_are_learned_and_their_values_have_no_spaces():
    schema = learned(codes, 30)
    assert strict(schema) == {"iban(account)", "vat(tax id)", "vat(税号, CN)"}
    assert schema.fields[0].read("DE89 3704 0044 0532 013000") == "DE89370400440532013000"
    account, tax_id, _ = schema.rules
    assert not account.check({"account": "89370400440532013000"}).held
    assert not tax_id.check({"tax id": "DE136695977"}).held
    assert tax_id.check({"tax id": "98-7654321"}) is None


def test_yaml_adds_and_drops(caplog):
    dropped = learned(with_lines, 20, drop=("total - tax = net", "net = sum(lines.amount)"))
    assert strict(dropped) == {PRODUCT}
    assert strict(learned(cash, learn=False, add=(SUM,))) == {f"{SUM} within 0.02"}
    assert strict(learned(invoice, 20, add=(f"{SUM} within 1",))) == {f"{SUM} within 1"}
    assert strict(learned(invoice, 2, add=(SUM,))) == {SUM}
    assert not caplog.text
    assert strict(learned(invoice, 20, drop=("net - tax = total",))) == {SUM}
    assert "no such rule" in caplog.text


NAMES = "net", "tax", "total", "net-tax", "fee or tip", "金额（元）", "Tax [EUR]", "sum"
SCHEMA = Schema(
    fields=[*(Field(name=name, type="amount") for name in NAMES), Field(name="iban")],
    groups=[Group(name="lines", cells=[Field(name=name, type="amount") for name in "qp"])],
)


@pytest.mark.parametrize(
    ("text", "tidied"),
    [
        ("net+tax=total", SUM),
        ("net-tax + fee or tip = sum or total", None),
        ("金额（元）＋[Tax [EUR]]＝total", "金额（元） + [Tax [EUR]] = total"),
        ("net + tax = total + sum", "net + tax - sum = total"),
        ("total = net × tax", "net * tax = total"),
        ("SUM( lines.q ) = sum", "sum(lines.q) = sum"),
        ("iban(iban)", None),
        ("vat(iban,pl)", "vat(iban, PL)"),
    ],
)
def test_names_may_hold_anything(text, tidied):
    assert str(parse_rule(text, SCHEMA)) == (tidied or text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("net + vat rate = total", 'names "vat rate", which the labels lack. They have: net, tax'),
        ("net + iban = total", "needs iban to be of the type amount"),
        ("iban(net)", "needs net to be of the type text"),
        ("vat(iban, QQ)", "the country QQ"),
        ("lines.q * lines.p = total", "use sum"),
        ("sum(net) = total", "no cell of a row"),
        ("net + tax", 'should have "=" at its end'),
        ("net + = total", 'should have a name before "= total"'),
        ("net + tax = total = sum", "should have the end"),
        ("net + net = total", "twice"),
        ("[net] = total", "not in brackets"),
        ("", "should have a name"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(text, cause):
    with pytest.raises(ConfigError, match=cause):
        parse_rule(text, SCHEMA)


def test_prediction_imports_stdnum_only_for_a_checksum():
    code = "import sys, docgraph.inference.exported; sys.exit('stdnum' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
