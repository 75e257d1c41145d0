"""Seeded properties of the generator of varied documents."""

import os
import random
import re
import subprocess
import sys
import tomllib
from decimal import Decimal

import pytest
from stdnum import iban
from stdnum.eu import vat

from docgraph.fields.text import fold
from docgraph.samples.varied.blocks import Pen
from docgraph.samples.varied.draft import KINDS, draft
from docgraph.samples.varied.generate import generate
from docgraph.samples.varied.kinds.announcements import in_capitals
from docgraph.samples.varied.lexicon import WORDS, countries, word_lists
from docgraph.samples.varied.marks import bare, marked, pieces
from docgraph.samples.varied.parts.sale import TRADES, invent_sale
from docgraph.samples.varied.schema import CELLS, FIELDS, LINES
from docgraph.samples.varied.writer import Writer

SEEDS = range(120)


@pytest.fixture(scope="module")
def clean():
    return [generate(seed, scanned=False) for seed in SEEDS]


def printed(made, place):
    return " ".join(map(made.tokens.printed, place))


def is_one_of(field, text, labels):
    if field.type == "amount":
        return bool({*map(Decimal, field.label_readings(text).values())} & {*map(Decimal, labels)})
    if field.type == "date":
        return bool({*field.label_readings(text).values()} & {*labels})
    return field.text_key(text) in map(field.label_key, labels) and field.read(text) is not None


def places(made):
    rows = made.row_marks[LINES]
    cells = dict.fromkeys(place for row in rows for place in row.values())
    return [*(place for field in made.marks.values() for place in field), *cells]


def test_marks_print_the_labels(clean):
    for made in clean:
        assert made.labels.keys() == made.marks.keys() == FIELDS.keys()
        for name, labels in made.labels.items():
            texts = [printed(made, place) for place in made.marks[name]]
            if name == "contract_amount" and (unit := re.search("（(.元)）", made.tokens.text)):
                texts = [text if text[-1] in "元整" else text + unit[1] for text in texts]
            assert all(is_one_of(FIELDS[name], text, labels) for text in texts)
            assert all(any(is_one_of(FIELDS[name], t, [label]) for t in texts) for label in labels)
        for row, marks in zip(made.rows[LINES], made.row_marks[LINES], strict=True):
            assert (
                {cell for cell in CELLS if row[cell]} == marks.keys() >= {"description", "amount"}
            )
            assert all(is_one_of(CELLS[c], printed(made, marks[c]), [row[c]]) for c in marks)


def test_the_documents_vary(clean):
    for kind in KINDS.keys() - {made.kind for made in clean}:
        assert any(draft(random.Random(0), [kind]).labels().values())
    assert len({made.kind for made in clean}) >= 7
    assert len({made.language for made in clean}) >= 12
    assert any(len(made.document.pages) > 1 for made in clean)
    assert any(len(place) > 1 for made in clean for place in places(made))
    assert sum(len(made.tokens) for made in clean) / len(clean) < 350


def test_printed_sums_and_check_digits_hold(clean):
    triples = rows = ids = 0
    for made in clean:
        sums = [made.labels[name] for name in ("net_amount", "tax_amount", "total_amount")]
        if all(sums):
            [net], [tax], [total] = sums
            # A till may round its total to the smallest coin.
            coin = Decimal(1) if Decimal(total) % 1 == 0 else Decimal("0.25")
            exact = made.kind != "receipt" or Decimal(total) % Decimal("0.05")
            assert abs(Decimal(net) + Decimal(tax) - Decimal(total)) <= (0 if exact else coin / 2)
            triples += 1
        for row in made.rows[LINES]:
            if row["quantity"] and row["unit_price"]:
                product = Decimal(row["quantity"]) * Decimal(row["unit_price"])
                assert abs(product - Decimal(row["amount"])) <= Decimal("0.005")
                rows += 1
        assert all(map(iban.is_valid, made.labels["iban"]))
        for number in made.labels["seller_tax_id"]:
            if number[:2] in ("DE", "AT", "FR", "NL", "SE", "CZ"):
                assert vat.is_valid(number)
                ids += 1
    assert min(triples, rows, ids) > 10


def test_rows_add_up():
    for seed in range(100):
        rng = random.Random(seed)
        w = Writer(rng, rng.choice(countries()), "en")
        sale = invent_sale(w, rng.choice(list(TRADES)), inclusive=seed % 2 == 0)
        billed = sum(item.amount for item in sale.items) - sale.discount + sale.charge
        assert billed == (sale.total if sale.inclusive else sale.net)


def test_misreading_keeps_every_value_in_a_place_of_its_own(clean):
    same = changed = 0
    for seed in range(40):
        made = generate(seed, scanned=True)
        assert (made.labels, made.rows) == (clean[seed].labels, clean[seed].rows)
        found = places(made)
        assert len(found) == len(places(clean[seed]))
        tokens = [index for place in found for span in place for index in range(*span)]
        assert len(tokens) == len(set(tokens))
        truths = {fold(printed(clean[seed], place)) for place in places(clean[seed])}
        right = sum(fold(printed(made, place)) in truths for place in found)
        same, changed = same + right, changed + len(found) - right
        for segment in made.document.segments:
            assert "".join(word.text for word in segment.words) == segment.text.replace(" ", "")
            assert 0 <= segment.box.left <= segment.box.right <= 1
            assert 0 <= segment.box.top < segment.box.bottom <= 1
    assert 0 < changed < same / 3


def test_a_seed_gives_the_same_document_in_any_process(clean):
    script = (
        "from docgraph.samples.varied.generate import generate\n"
        "for seed in range(19, -1, -1): print(ascii(generate(seed, False).document))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    out = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert out.splitlines()[::-1] == [ascii(made.document) for made in clean[:20]]


def test_no_language_has_a_list_that_english_lacks():
    """A misspelt key would silently leave its list in English."""
    languages = {path.name.split(".")[0] for path in WORDS.glob("*.toml")} - {"common", "countries"}
    assert languages == {country.language for country in countries()}
    known = word_lists("en", "US").keys()
    chinese_only = tomllib.loads((WORDS / "zh.announcements.toml").read_text("utf-8")).keys()
    assert all(word_lists(c.language, c.code).keys() - chinese_only == known for c in countries())


def test_no_line_breaks_inside_a_mark():
    text = f"合同金额为{marked('1,250.00', 0)}元，工期{marked('30天', 1)}。"
    for width in range(10, 200, 5):
        lines = [run.text for run in Pen("sans", 10, 1.2).text(text, width).runs()]
        found = [bare(line)[start:stop] for line in lines for _, start, stop in pieces(line)]
        assert found == ["1,250.00", "30", "天"]


def test_sums_in_chinese_capitals_read_back():
    rng = random.Random(0)
    for _ in range(300):
        value = int("1" + "".join(rng.choices("000179", k=rng.randrange(12))))
        assert FIELDS["contract_amount"].read(in_capitals(value) + "元整") == str(value)
