import random
import string

import pytest

from docgraph.fields.alignment.labels import align, nearest_text
from docgraph.fields.schema import Field


@pytest.fixture
def found(tokens_of):
    def printed(kind, label, *pages, **conventions):
        tokens = tokens_of(*pages)
        field = Field(name="x", type=kind, **conventions)
        return [tokens.printed(span) for span in align(field, label, tokens)]

    return printed


@pytest.mark.parametrize(
    ("label", "page", "expected"),
    [
        ("9.00", "19.00 9.001 1,009.00 9.00.1 0.9", []),
        ("12", "25/12/2018 12:30 12.50", []),
        ("9.00", "Total RM 9.00\nCash 9.0\nQty 9\nSaved -9.00", ["9.00", "9.0"]),
        ("RM9.00", "Total RM 9.00\nCash 9.00", ["RM 9.00", "9.00"]),
        ("9.00", "Total 9", ["9"]),
        ("-9.00", "Total 9.00", []),
        ("209.00", "2 209.00", ["209.00"]),
        ("2986.25", "2,986.25万元", []),
        ("20000000", "1亿2000万元", []),
        ("5470000", "包 1 547.00万元", ["547.00万元"]),
        ("29862500", "人民币2,986.25万", ["2,986.25万"]),
        ("461628258.1", "￥461,628,258.09", ["461,628,258.09"]),
        ("9.1", "9.09", []),
        ("1209.00", "", []),
    ],
)
def test_amounts(found, label, page, expected):
    assert found("amount", label, page) == expected


def test_a_space_groups_thousands_where_the_mark_is_a_comma(found):
    assert found("amount", "209.00", "1 209,00", decimal_mark=",") == []


def test_dates_are_found_in_every_form_and_over_breaks(found):
    pages = "DATE:03/05/2014 10:15\n13/05/2014 this 3rd day", "of May, 2014"
    assert found("date", "2014-05-03", *pages) == ["03/05/2014", "3rd day of May, 2014"]


def test_an_equal_duration_counts_only_when_the_label_itself_is_missing(found):
    assert found("duration", "12 months", "one year, or twelve months") == ["twelve months"]
    assert found("duration", "12 months", "one year") == ["one year"]
    assert found("duration", "4 months", "twenty-four (24) months") == []


@pytest.mark.parametrize(
    ("label", "page", "expected"),
    [
        ("Acme", "ACME and Acme, not Acmeco", ["ACME", "Acme"]),
        ("Acme Inc.", "Acme Inc. or Acne Inc.", ["Acme Inc."]),
        ("Nike Inc.", "by NIKE, Inc., an", ["NIKE, Inc."]),
        ("Green and Partners LP", "Green & Partners, L.P. (the", ["Green & Partners, L.P."]),
        ("Biosite Inc.", "Biosite Incorporated is", ["Biosite Incorporated"]),
        ("International Paper", "by Inter-\nnational Paper on", ["Inter- national Paper"]),
        ("ACME HOLDINGS SDN BHD", "TO ACME HOLD1NGS SDN BND NO", ["ACME HOLD1NGS SDN BND"]),
        (
            "珀挺机械工业有限公司",
            "与珀挺机械工业（厦门）有限公司签",
            ["珀挺机械工业（厦门）有限公司"],
        ),
        ("宝嘉公司Dragages", "和宝嘉公司（Dragages）的", ["宝嘉公司（Dragages）"]),
        ("Ohio", "Oslo Chio Ohi", []),
        ("15", "1.5", []),
        ("INV-2018-001", "INV-2018-002", []),
        ("Acme Holdings", "", []),
        ("", "Acme", []),
    ],
)
def test_text(found, label, page, expected):
    assert found("text", label, page) == expected


def test_punctuation_that_the_table_leaves_out_does_not_matter(found):
    page = "NIKE, Inc. and Nike Inc."
    assert found("text", "Nike Inc.", page) == ["Nike Inc."]
    both = found("text", "Nike Inc.", page, conventions=("no commas",))
    assert both == ["NIKE, Inc.", "Nike Inc."]


def test_a_misread_value_is_found_whole_among_random_words(found):
    generator = random.Random(0)

    def words(count):
        sizes = generator.choices(range(4, 9), k=count)
        return ["".join(generator.choices(string.ascii_lowercase, k=size)) for size in sizes]

    for _ in range(100):
        label = " ".join(words(generator.randint(3, 8)))
        at = generator.choice([index for index, letter in enumerate(label) if letter != " "])
        misread = label[:at] + generator.choice(["", "x", "rn"]) + label[at + 1 :]
        page = " ".join([*words(generator.randrange(50)), misread, *words(generator.randrange(50))])
        assert found("text", label, page) == [misread]


def test_nearest_text(tokens_of):
    tokens = tokens_of("Sold to Acme Trading Company today")
    assert nearest_text("Acme Tooling Company", tokens) == "Acme Trading Company"
    assert nearest_text("zzzz", tokens) == ""
