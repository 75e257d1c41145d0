"""The report's script and Python's readers must agree on what a label means."""

import json
import random
from decimal import Decimal
from importlib.resources import files
from itertools import product

import pytest

from docgraph.datasets.tables.table import read_table
from docgraph.fields.schema import Field
from docgraph.review.rules import RULES


def source_of(*names):
    scripts = files("docgraph.review") / "static/report"
    return "".join((scripts / name).read_text("utf-8") for name in ("../dom.js", *names))


def through_the_table(page, folder, field, cells, predicted=False):
    """What the table's reader gets for each list of texts, by way of the report's own code."""
    table = page.evaluate(
        f"""([field, cells, predicted, rules]) => {{
          {source_of("notation.js", "guard.js", "labels.js")}
          const [fields, sorting, textsOf] = [[field], false, (texts) => texts];
          const one = (value) => predicted ? settleValue(field, {{value}}) : settle(field, value);
          const record = {{file: "a.pdf"}};
          return labelTable(cells.map((texts) => ({{record, values: [texts.map(one)]}})));
        }}""",
        [json.loads(field.model_dump_json()), cells, predicted, RULES],
    )
    (folder / "labels.csv").write_text(table, "utf-8")
    return [row.values.get(field.name, ()) for row in read_table(folder / "labels.csv").rows]


@pytest.mark.parametrize(
    ("kind", "sound", "slips"),
    [
        (
            "amount",
            "0|-12|1 209,50|1'209|12,34,567.5|$7|RM 9.00|(9.00)|5 EUR|1.5m|9.-|120万|ten dollars",
            "12o00|l200|1O|12abc|1.2.3|12 34|20%|1e5|abc|-|12,34,5",
        ),
        (
            "date",
            "2018-03-04|3/4/18|20180304|4 March 2018|01OCT2018|2018年3月4日",
            "31/02/2018|2018-13-01|2o18-03-04|3/4/20x8|3/4|12345|March 2018|soon",
        ),
        ("duration", "2 years|two (2) years|30天", "2|1o days"),
    ],
)
def test_a_slip_gets_a_remark_and_a_value_none(page, kind, sound, slips):
    field, sound, slips = Field(name="it", type=kind), sound.split("|"), slips.split("|")
    remarks = page.evaluate(
        f"""([field, texts, rules]) => {{
          {source_of("notation.js", "remarks.js")}
          return texts.map((text) => typeRemark(field, settle(field, text)));
        }}""",
        [field.model_dump(mode="json"), sound + slips, RULES],
    )
    assert all(map(field.read_label, sound))
    assert [text for text, remark in zip(sound + slips, remarks, strict=True) if remark] == slips


def test_awkward_texts_come_back_as_they_were(page, tmp_path):
    texts = [
        "[1]",
        '["a',
        "[]",
        "'=x",
        "'x",
        "' +x",
        "#A!",
        "-",
        "@a",
        "a;b",
        'a,"b"',
        "NA",
        "007",
        "甲\\乙",
    ]
    cells = [[], texts, *([text] for text in texts)]
    field = Field(name="-name")
    assert through_the_table(page, tmp_path, field, cells) == [tuple(cell) for cell in cells]
    refused = ["#N/A", "#REF!", "#####", "#DIV/0!", "1.23E+11", "1,5e-01"]
    [read] = through_the_table(page, tmp_path, field, [refused])
    assert list(map(field.label_key, read)) == list(map(field.text_key, refused))


@pytest.mark.parametrize("order", ["DMY", "MDY", "YMD"])
def test_a_date_means_the_same_in_every_notation(page, tmp_path, order):
    rng, field = random.Random(0), Field(name="day", type="date", date_order=order)
    texts = ["2018-03-04", "4 March 2018", "20180304", "03042018", "Mon 03/04/18 10:30", "2018/3/4"]
    years = ["2018", "2024", "05", "00", "68", "69", "1799", "1800", "2199", "2200"]
    for _ in range(600):
        parts = [f"{rng.randint(1, 31):0{rng.randint(1, 2)}}" for _ in range(2)]
        texts.append(rng.choice("/.- ").join([*parts, rng.choice(years)]))
    read = through_the_table(page, tmp_path, field, [[text] for text in texts])
    for (text, [cell]), table in product(zip(texts, read, strict=True), ("DMY", "MDY", "YMD")):
        other = Field(name="day", type="date", label_date_order=table)
        # What is no date to Python must be left as it was typed.
        assert other.read_label(cell) == date if (date := field.read(text)) else cell == text, text


@pytest.mark.parametrize("mark", ".,")
def test_an_amount_means_the_same_in_every_notation(page, tmp_path, mark):
    field = Field(name="sum", type="amount", decimal_mark=mark)
    wholes = ["0", "1", "45", "1234", "-12", "$7", "1 209", "1.209", "1,209", "1'209"]
    parts = product(wholes, ".,", ["5", "50", "250", "000", "2500"], ["", " €", " million", "万"])
    texts = [text for text in map("".join, parts) if field.read(text)]
    values = [field.read(text) for text in texts]
    typed = through_the_table(page, tmp_path, field, [[text] for text in texts])
    predicted = through_the_table(page, tmp_path, field, [[each] for each in values], True)
    for text, value, *cells in zip(texts, values, typed, predicted, strict=True):
        for [cell], table in product(cells, ".,"):
            other = Field(name="sum", type="amount", label_decimal_mark=table)
            assert Decimal(other.read_label(cell) or "NaN") == Decimal(value), (text, cell)
