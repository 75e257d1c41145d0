"""Rules at prediction. In a page's text, `12.50|12.80` is a word and OCR's other reading of it."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from docgraph.fields.in_context import other_readings, read_value
from docgraph.fields.rules.choice import Option
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.schema import Field, Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.inference.arithmetic import check_rows, choose_cells, follow_rules, rule_evidence
from docgraph.inference.calibration import Promise
from docgraph.inference.decoding import decode
from docgraph.inference.evidence import weigh
from docgraph.inference.judgement import Findings, Judge
from docgraph.inference.spans import BEGIN, END, INSIDE, OUTSIDE, SINGLE, windows
from tests.drawing import page_of_lines, reading_of

SUM = "net + tax = total"
IBAN, MISREAD = "DE89 3704 0044 0532 0130 00", "DE89 3704 0844 0532 0130 00"
JUDGE = Judge(documents=Promise(precision=0.9, threshold=0.5))


def amounts(*names):
    return [Field(name=name, type="amount", habit_from="all") for name in names]


LINES = Group(name="lines", cells=amounts("quantity", "price", "amount"))


def schema_of(*rules, strict=True, repeats=False):
    account = Field(name="account", repeats=repeats, conventions=("no spaces",))
    schema = Schema(fields=[*amounts("net", "tax", "off", "total"), account], groups=[LINES])
    parsed = tuple(parse_rule(text, schema).but(strict=strict) for text in rules)
    return schema.model_copy(update={"rules": parsed})


def page(text):
    readings = {word: others for word, *others in (each.split("|") for each in text.split())}
    drawn = page_of_lines(" ".join(each.split("|")[0] for each in text.split()))
    [[segment]] = drawn.lines
    words = tuple(word._replace(others=tuple(readings[word.text])) for word in segment.words)
    document = reading_of(replace(drawn, lines=((replace(segment, words=words),),))).document
    return document, Tokens(document)


def place(tokens, text):
    start = tokens.text.index(text)
    return tokens.span_at(start, start + len(text))


def predicted(schema, text, rows=None, **odds):
    """By field, the log odds of some texts. Gives values, reasons of rules, and answers."""
    document, tokens = page(text)
    emissions = np.full((len(schema.fields), len(tokens), 5), -30.0, np.float32)
    emissions[..., OUTSIDE] = 0
    for own, field in zip(emissions, schema.fields, strict=True):
        for printed, score in odds.get(field.name, {}).items():
            start, stop = place(tokens, printed)
            tags = [BEGIN, *[INSIDE] * (stop - start - 2), END] if stop - start > 1 else [SINGLE]
            own[range(start, stop), tags] = score / len(tags)
    decoded = decode([(emissions, *windows(len(tokens)))], tokens, schema, [])
    findings = weigh(follow_rules(decoded, schema, tokens, rows), tokens, set())
    answers = JUDGE.answers(schema, Findings(findings, {}), tokens)
    reasons = JUDGE.review(document, answers).reasons
    values = {
        name: " ".join(each.candidate.read.value for each in answer.values)
        for name, answer in answers.fields.items()
        if answer.values
    }
    return values, [each for each in reasons if each.code == "inconsistent"], answers.fields


SURE = {"net": {"100.00": 9}, "tax": {"19.00": 9}}


@pytest.mark.parametrize(
    ("text", "total", "given"),
    [
        ("cash 120.00 due 119.00", {"120.00": 2, "119.00": 0.5}, "119.00"),
        ("due 118.00|113.00|119.00", {"118.00": 9}, "119.00"),
        ("due RM118.00|RM119.00", {"118.00": 9}, "119.00"),
        ("due 1Z9.00|119.00", {"1Z9.00": 9}, "119.00"),
        ("due 119.00|118.00", {"119.00": 9}, "119.00"),
        ("due 119.00", {"119.00": -2.5}, "119.00"),
        ("due 119.00", {"119.00": -5}, None),
        ("due nothing", {}, None),
    ],
)
def test_a_rule_chooses_among_what_was_read(text, total, given):
    values, reasons, _ = predicted(schema_of(SUM), f"100.00 vat 19.00 {text}", total=total, **SURE)
    assert (values.get("total"), reasons) == (given, [])


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("100.00 vat 19.00 due 129.00", {"129.00": 9}),
        ("100.00 vat 19.00 due 129.00|128.00", {"129.00": 9}),
        ("100.00 vat 19.00 due 129.00 paid 119.00", {"129.00": 9, "119.00": 2}),
        ("100.00|110.00 vat 19.00 due 129.00|119.00", {"129.00": 9}),
    ],
)
def test_a_wrong_sum_keeps_its_values_and_asks_for_review(text, total):
    values, [reason], answers = predicted(schema_of(SUM), text, total=total, **SURE)
    assert values == {"net": "100.00", "tax": "19.00", "total": "129.00"}
    assert (reason.field, reason.message) == (
        "total",
        f"{SUM} is out by 10.00: net is 100.00, tax is 19.00, total is 129.00.",
    )
    assert {name for name, each in answers.items() if reason in each.objections} == set(values)


def test_a_rule_that_often_fails_is_only_evidence():
    text, total = "100.00 vat 19.00 due 118.00|119.00", {"118.00": 9}
    values, reasons, _ = predicted(schema_of(SUM, strict=False), text, total=total, **SURE)
    assert (values["total"], reasons) == ("118.00", [])

    def confidence(schema, total):
        *_, answers = predicted(schema, f"100.00 vat 19.00 due {total}", total={total: 9}, **SURE)
        return answers["net"].confidence

    kept, often = schema_of(SUM), schema_of(SUM, strict=False)
    cases = (kept, "118.00"), (often, "118.00"), (schema_of(), "118.00"), (often, "119.00")
    rising = [confidence(*case) for case in (*cases, (kept, "119.00"))]
    assert rising == sorted(set(rising))


def test_an_optional_term_is_found_or_missed():
    schema, text = schema_of("net + tax - [off] = total"), "100.00 vat 19.00 less 4.00 due 115.00"
    assert (
        predicted(schema, text, total={"115.00": 9}, off={"4.00": -2}, **SURE)[0]["off"] == "4.00"
    )
    assert predicted(schema, text, total={"115.00": 9}, **SURE)[1]


def test_a_zero_proves_no_copy_of_the_total_to_be_the_net():
    odds = {"net": {"$7": -2}, "tax": {"0.00": 9}, "total": {"7.00": 9}}
    assert "net" not in predicted(schema_of(SUM), "due 7.00 vat 0.00 pen $7", **odds)[0]


def test_no_rule_is_mended_by_breaking_another():
    schema, rows = schema_of(SUM, "sum(lines.amount) = net"), {"lines": [{"amount": "100"}]}
    text = "100.00|110.00 vat 19.00 due 129.00"
    assert predicted(schema, text, total={"129.00": 9}, **SURE)[0]["net"] == "110.00"
    assert predicted(schema, text, rows, total={"129.00": 9}, **SURE)[0]["net"] == "100.00"


def test_a_checksum_chooses_a_reading_or_asks_for_review():
    schema, compact = schema_of("iban(account)", repeats=True), IBAN.replace(" ", "")
    values, [reason], _ = predicted(schema, f"to {MISREAD}", account={MISREAD: 9})
    assert values["account"] in reason.message
    twice = f"to {MISREAD.replace('0844', '0844|0044')} or {compact}"
    assert predicted(schema, twice, account={MISREAD: 9, compact: 5})[:2] == (
        {"account": compact},
        [],
    )


@pytest.mark.parametrize(
    "odds",
    [{"DE89 3704": 9, "0130 00": 8}, {"0044 0532": 3}, {f"{IBAN} BIC": 9}, {"DE89": -2}],
)
def test_a_code_is_read_whole_whatever_its_spacing(odds):
    text = f"IBAN:{IBAN} BIC 12"
    values, reasons, answers = predicted(schema_of("iban(account)"), text, account=odds)
    assert (values, reasons) == ({"account": IBAN.replace(" ", "")}, [])
    assert not answers["account"].objections


def test_a_part_of_a_misread_code_is_made_whole_and_then_mended():
    schema, odds = schema_of("iban(account)"), {"DE89": 4}
    values, reasons, _ = predicted(schema, f"to {MISREAD} BIC", account=odds)
    assert (values["account"], len(reasons)) == (MISREAD.replace(" ", ""), 1)
    values, reasons, _ = predicted(schema, MISREAD.replace("0844", "0844|0044"), account=odds)
    assert (values["account"], reasons) == (IBAN.replace(" ", ""), [])
    values, reasons, _ = predicted(
        schema_of("vat(account)"), "DE 136 695 977 x", account={"136": 4}
    )
    assert (values["account"], len(reasons)) == ("DE136695977", 1)


def test_an_id_of_another_kind_is_left_alone():
    schema = schema_of("vat(account)")
    [rule] = schema.rules
    schema = schema.model_copy(update={"rules": (rule.but(checksum=rule.checksum.lenient()),)})
    values, reasons, _ = predicted(schema, "Tax CA 123456789", account={"123456789": 9})
    assert (values, reasons) == ({"account": "123456789"}, [])


def test_a_valid_code_is_not_taken_for_that_alone():
    schema, buyer = schema_of("vat(account)"), "DE136695976"

    def given(**odds):
        return predicted(schema, " or ".join(odds), account=odds)[0].get("account")

    assert given(DE811215225=2, DE136695976=1) == "DE811215225"
    assert given(DE136695976=-2) is None
    assert given(DE136695978=2, DE136695976=1) == given(Berlin=2, DE136695976=1) == buyer


@pytest.mark.parametrize(
    ("text", "tagged", "others"),
    [
        ("in $'000 1,250.5|1,280.5", "1,250.5", ["1280500"]),
        ("due (9.00)|(8.00)", "9.00", ["-8.00"]),
        ("from 2,50 to 1.250|1.280", "1.250", ["1280"]),
        ("Total:9.00|Tota1:8.00|Total:3.00", "9.00", ["3.00"]),
    ],
)
def test_other_readings_are_read_in_context(text, tagged, others):
    (_, tokens), [field] = page(text), amounts("total")
    read = read_value(field, tokens, place(tokens, tagged))
    assert [each.value for each in other_readings(field, tokens, read)] == others


def test_a_row_chooses_its_cells():
    schema = schema_of("lines.quantity * lines.price = lines.amount")
    _, tokens = page("pen 12 x 3 at 1.50|1.80 is 5.40")

    def row(**odds):
        offers = {
            cell.name: [
                Option(read_value(cell, tokens, place(tokens, text)), each)
                for text, each in odds.get(cell.name, {}).items()
            ]
            for cell in LINES.cells
        }
        return choose_cells(schema, LINES, offers, tokens)

    mended = row(quantity={"12": 2, "3": 1}, price={"1.50": 9}, amount={"5.40": 9})
    assert [each.read.value for each in mended.options.values()] == ["3", "1.80", "5.40"]
    assert (mended.changed, rule_evidence(mended.outcomes)) == (
        {"quantity", "price"},
        {"rule_holds": 1},
    )
    [broken] = row(quantity={"12": 9, "3": 1}, price={"1.50": 9}, amount={"5.40": 9}).outcomes
    assert (broken.objects, broken.reason(4).field, broken.reason(4).row) == (True, "lines", 4)
    assert row(price={"1.50": 9}, amount={"5.40": 9}).outcomes == []


def test_rows_add_up_to_one_of_several_fields():
    schema = schema_of("sum(lines.amount) = net or total")
    rows = [{"amount": "2.50"}, {"price": "1"}, {"amount": "2.50"}]

    def checked(rows, **values):
        return check_rows(schema.rules, {"lines": rows}, values)

    assert checked(rows, net=["4.00"], total=["5"])[0].held
    assert checked(rows, total=["5"])[0].held
    [broken] = checked(rows, net=["6.00"], total=["9.00"])
    assert (broken.objects, broken.difference) == (True, Decimal(-1))
    assert "sum(lines.amount) is 5.00, net is 6.00" in broken.reason().message
    assert checked(rows, total=["9.00"]) == checked([], net=["6"], total=["9"]) == []
    assert checked([*rows, {"amount": None}], net=["6"], total=["9"]) == []
