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


def through_the_table(page, folder, field, cells, predicted=False):
    """What the table's reader gets for each list of texts, by way of the report's own code."""
    scripts = files("docgraph.review") / "static/report"
    names = "notation.js", "guard.js", "labels.js"
    source = "".join((scripts / name).read_text("utf-8") for name in names)
    table = page.evaluate(
        f"""([field, cells, predicted, rules]) => {{
          {source}
          const [fields, sorting, textsOf] = [[field], false, (texts) => texts];
          const one = (value) => predicted ? settleValue(field, {{value}}) : settle(field, value);
          const record = {{file: "a.pdf"}};
          return labelTable(cells.map((texts) => ({{record, values: [texts.map(one)]}})));
        }}""",
        [json.loads(field.model_dump_json()), cells, predicted, RULES],
    )
    (folder / "labels.csv").write_text(table, "utf-8")
    return [row.values.get(field.name, ()) for row in read_table(folder / "labels.csv").rows]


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
