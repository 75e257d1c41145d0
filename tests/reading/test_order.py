import random

import pytest
from PIL import Image

from docgraph.document import Box
from docgraph.formats.segments import segment_from_text
from docgraph.reading.lines import arrange
from tests.reading.making import read, scan, text_lines, write_pdf

BILL_TO = ["Bill to", "Harbour Supplies Limited", "12 Mill Lane", "Eastwick 5120"]
ADDRESSES = [
    ["Ship to", "Norvil Paving LLC", "The Old Forge", "Dunwich"],
    ["Norvil Paving LLC", "1200 Main Street", "Denver, CO 80202"],
    ["Norvil GmbH", "Einkauf", "Hauptstraße 5", "10115 Berlin", "Deutschland"],
    ["Norvil Ltd", "4 High Street", "London", "SW1A 1AA"],
]


def block(texts, left, top=0.0, step=1.0):
    return [(text, left, top + step * row) for row, text in enumerate(texts) if text]


def lines_of(tmp_path, items):
    """Each item is a text, its distance from the left in points, and from the top in lines."""

    def draw(canvas):
        canvas.setFont("Helvetica", 9)
        for text, left, row in items:
            canvas.drawString(left, 280 - 11 * row, text)

    return text_lines(read(write_pdf(tmp_path / "a.pdf", [draw])).pages[0])


@pytest.mark.parametrize("other", ADDRESSES)
@pytest.mark.parametrize("drop", [0, 0.5, 1])
def test_an_address_beside_another_is_read_whole(tmp_path, other, drop):
    items = block(BILL_TO, 20) + block(other, 220, drop) + [("Pens", 20, 8), ("9.00", 220, 8)]
    assert lines_of(tmp_path, items) == [*BILL_TO, *other, "Pens | 9.00"]


@pytest.mark.parametrize("colon", [":", ""])
def test_captions_beside_an_address_keep_their_values(tmp_path, colon):
    captions, values = (
        [f"{name}{colon}" for name in ("Invoice", "Date", "Terms")],
        ["4", "May", "-"],
    )
    items = block(BILL_TO, 20) + block(captions, 220) + block(values, 300)
    pairs = [f"{caption} | {value}" for caption, value in zip(captions, values, strict=True)]
    assert lines_of(tmp_path, items) == BILL_TO + pairs


@pytest.mark.parametrize(
    "rows",
    [
        ["Name | Norvil Ltd", "Street | 12 Mill Lane", "Town | Eastwick 5120"],
        ["Item | Unit | Sum", "Toner 4410 black | Each | 9.00", "Paper A4 | Ream | 5.00"],
        ["Part | Order", "Bolt 4410 | PO 2087", "Nut 4411 | PO 2088"],
        ["Billing type | Cash", "Special handling", "Sales office | Leeds"],
        ["Total amount due now | 9.00", "Thank you"],
        ["GREEN TEA", "955 | 1 | 3.00", "OAT CAKE", "956 | 2 | 4.00"],
        ["Pens | 1.00 | Stationery | 2.00", "Tea | 3.00 | Kitchen | 6.00", "Total | 4.00"],
    ],
)
def test_single_spaced_rows_stay_rows(tmp_path, rows):
    items = [
        (text, 20 + 105 * column, number)
        for number, row in enumerate(rows)
        for column, text in enumerate(row.split(" | "))
    ]
    assert lines_of(tmp_path, items) == rows


@pytest.mark.parametrize("value", [["Eastwick Ring Road", "Phase II"], BILL_TO[1:]])
@pytest.mark.parametrize(("place", "padding"), [(0, 0), (0, 0.5), (0.5, 0.5), (1, 0.5)])
def test_a_wrapped_value_stays_whole_in_its_row(tmp_path, value, place, padding):
    middle = 1 + padding + place * (len(value) - 1)
    last = 1 + len(value) + 2 * padding
    items = [("Employer", 20, 0), ("Norvil Ltd", 120, 0), ("Signed", 20, last), ("May", 120, last)]
    items += [("Project", 20, middle), *block(value, 120, 1 + padding), ("Lot 3", 300, middle)]
    row = " | ".join(["Project", *value, "Lot 3"])
    assert lines_of(tmp_path, items) == ["Employer | Norvil Ltd", row, "Signed | May"]


@pytest.mark.parametrize("padding", [0, 0.5])
def test_wrapped_descriptions_stay_with_their_amounts(tmp_path, padding):
    names = [["Galvanised steel bracket", "Type B"], ["Pens"], ["Delivery to the site in", "Leeds"]]
    items, top = [], 0
    for name in names:
        items += [*block(name, 20, top), ("2", 150, top), ("9.00", 200, top)]
        top += len(name) + padding
    assert lines_of(tmp_path, items) == [" | ".join([*name, "2", "9.00"]) for name in names]


@pytest.mark.parametrize(("count", "drop"), [(2, 0), (2, 0.5), (3, 2)])
def test_receipts_with_a_column_of_prices_are_read_in_turn(tmp_path, count, drop):
    names, prices = ["Tea", "Oat cake", "Milk", "TOTAL"], ["1.00", "2.00", "3.00", "6.00"]
    items, expected = [], []
    for number in range(count):
        left, top = 10 + 130 * number, drop * (number % 2)
        items += block([f"SHOP {number}", *names], left, top) + block(prices, left + 80, top + 1)
        expected += [f"SHOP {number}", *map(" | ".join, zip(names, prices, strict=True))]
    assert lines_of(tmp_path, items) == expected


def test_two_receipts_on_one_scan(tmp_path):
    left = ["MILL GROCER", "Green tea 2.40", "Oat cake 3.10", "TOTAL 5.50"]
    right = ["FORGE BAKERY", "Rye loaf 4.20", "TOTAL 4.20"]
    page = Image.new("L", (700, 220))
    page.paste(scan(left, (350, 220)))
    page.paste(scan(right, (350, 220)), (350, 0))
    page.save(tmp_path / "a.png")
    assert text_lines(read(tmp_path / "a.png").pages[0]) == left + right


@pytest.mark.parametrize("seed", range(40))
def test_every_segment_comes_once_whatever_the_order_given(seed):
    chance = random.Random(seed)
    texts = [*BILL_TO, *ADDRESSES[1], "TOTAL 9.00", "Tea 1.00", "2.00", "Date:", "and so on"]
    segments = [
        segment_from_text(chance.choice(texts), Box(x, y, x + chance.random() / 4, y + height))
        for x in (0.1, 0.4, 0.7)
        for y in (row / 100 for row in range(0, 60, 2))
        for height in [chance.choice([0.018] * 9 + [0, 0.05])]
        if chance.random() < 0.7
    ]
    lines = arrange(segments)
    assert sorted(id(segment) for line in lines for segment in line) == sorted(map(id, segments))
    assert arrange(chance.sample(segments, len(segments))) == lines
