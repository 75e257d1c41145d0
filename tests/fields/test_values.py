import datetime
import random
from decimal import Decimal

import pytest

from docgraph.fields.alignment.labels import align
from docgraph.fields.in_context import read_value
from docgraph.fields.schema import Field, Schema

TEXT, DATE, AMOUNT, DURATION = (
    Field(name="x", type=kind) for kind in ("text", "date", "amount", "duration")
)

AMOUNTS = {
    "1,209.00": "1209.00",
    "1.209,00": "1209.00",
    "1 209,00 €": "1209.00",
    "CHF 1'209.50": "1209.50",
    "1,00,000": "100000",
    "RM9.O0": "9.00",
    "9. 00": "9.00",
    "US$ 12": "12",
    "$1.5 million": "1500000",
    "-RM 9.00": "-9.00",
    "$-9.00": "-9.00",
    "9.00-": "-9.00",
    "(1,209.00)": "-1209.00",
    "１２３．５０元": "123.50",
    "2,986.25万元": "29862500",
    "805 . 61万元": "8056100",
    "人民币 1.125 亿元": "112500000",
    "1亿2000万元": "120000000",
    "一点五亿元": "150000000",
    "三万五": "35000",
    "壹佰元整": "100",
    "壹佰贰拾万零伍元叁角伍分": "1200005.35",
    "肆亿陆仟壹佰陆拾贰万捌仟贰佰伍拾捌元零玖分": "461628258.09",
    "Rs. 8,400/-": "8400",
    "318.40 CR": "318.40",
    "$2,906.15Cr": "2906.15",
    "318.40 DR": "-318.40",
    "74,30+": "74.30",
    "85¢": "0.85",
    "$749⁹⁵": "749.95",
    "$749.00¹": "749.00",
    "18 400 Ft": "18400",
    "48 210,00 руб.": "48210.00",
    "R 1,200.00": "1200.00",
    "1,5 млн руб.": "1500000",
    "$10 mm": "10000000",
    "Five Hundred Dollars": "500",
    "one million two hundred and five thousand dollars": "1205000",
}
DATES = {
    "25/12/2018": "2018-12-25",
    "12/25/2018": "2018-12-25",
    "03.04.18": "2018-04-03",
    "25/12/2O18": "2018-12-25",
    "2018-12-25": "2018-12-25",
    "20180304": "2018-03-04",
    "12 MAR 18": "2018-03-12",
    "01OCT2018": "2018-10-01",
    "Sept. 3rd, 2014": "2014-09-03",
    "the 3rd day of May, 2014": "2014-05-03",
    "twenty-first day of May, 1999": "1999-05-21",
    "April __6__, 2005": "2005-04-06",
    "Friday, June 15, 2007": "2007-06-15",
    "10 October, 2011": "2011-10-10",
    "1er janvier 2018": "2018-01-01",
    "3 de octubre de 2018": "2018-10-03",
    "10 day of th January, 2007": "2007-01-10",
    "3. März 2018": "2018-03-03",
    "平成28年4月9日": "2016-04-09",
    "令和元年8月2日": "2019-08-02",
    "令和06年03月14日": "2024-03-14",
    "R6.3.14": "2024-03-14",
    "民國113年3月14日": "2024-03-14",
    "113/03/14": "2024-03-14",
    "14/03/2567": "2024-03-14",
    "29/02/2567": "2024-02-29",
    "14 มีนาคม พ.ศ. 2567": "2024-03-14",
    "14 มี.ค. 67": "2024-03-14",
    "14. března 2024": "2024-03-14",
    "2024. március 14.": "2024-03-14",
    "2024. 03. 14.": "2024-03-14",
    "19 DECEMBRE 2022": "2022-12-19",
    "12 aout 2023": "2023-08-12",
    "14 марта 2024 г.": "2024-03-14",
    "«14» марта 2024 года": "2024-03-14",
    "ngày 14 tháng 3 năm 2024": "2024-03-14",
    "2018年12月25日": "2018-12-25",
    "2018 年 1 月 5 日": "2018-01-05",
    "二〇一八年十二月二十五日": "2018-12-25",
    "贰零壹捌年零壹月贰拾日": "2018-01-20",
}
DURATIONS = {
    "two (2) years": "2 years",
    "twenty-four (24) months": "24 months",
    "one-year": "1 year",
    "1 years": "1 year",
    "second anniversary": "2 years",
    "third (3rd) anniversary": "3 years",
    "two and a half years": "2.5 years",
    "one hundred eighty (180) days": "180 days",
    "30 business days": "30 business days",
    "两年": "2 years",
    "24个月": "24 months",
    "一年半": "1.5 years",
    "540日历天": "540 days",
}
CASES = [
    (field, text, value)
    for field, table in ((AMOUNT, AMOUNTS), (DATE, DATES), (DURATION, DURATIONS))
    for text, value in table.items()
]


@pytest.mark.parametrize(("field", "text", "value"), CASES)
def test_a_printed_value_is_read_and_found(field, text, value, tokens_of):
    assert field.read(text) == value
    assert field.text_key(text) == field.label_key(value) == field.label_key(text)
    tokens = tokens_of(f"We agree on {text} as stated")
    for label in (value, text):
        assert [field.read(tokens.printed(span)) for span in align(field, label, tokens)] == [value]


@pytest.mark.parametrize(
    ("field", "texts"),
    [
        (
            AMOUNT,
            "|RM|one|一|万|total 9|9.00 9.00|12.03.18|25/12/2018|6%|1,2,3|(9.00|INV-12|10 mm|"
            + "9" * 40,
        ),
        (DATE, "|May|May 12|May 2014|2018|31/02/2018|25/12|DATE 25/12/2018|12 FOO 18|99999999"),
        (DURATION, "|years|two|2018年|for two years|two two years|second"),
    ],
)
def test_junk_has_no_value(field, texts):
    assert [text for text in texts.split("|") if field.read(text) is not None] == []


def test_conventions_settle_only_what_is_ambiguous():
    comma = Field(name="x", type="amount", decimal_mark=",")
    assert [comma.read(text) for text in ("Rp 45.000", "45,000", "9.50")] == [
        "45000",
        "45.000",
        "9.50",
    ]
    american = Field(name="x", type="date", date_order="MDY")
    assert american.read("03/04/2018") == "2018-03-04"
    assert american.read("25/12/2018") == "2018-12-25"


def test_text_is_tidied_and_compared_blind_to_case_width_and_spaces():
    assert TEXT.read(" Inter- national  Of\ufb01ce ") == "International Office"
    assert TEXT.read("pre- and post-sale") == "pre- and post-sale"
    assert TEXT.text_key("ＡＢＣ（中国） 公司") == TEXT.label_key("abc(中国)公司")
    assert TEXT.text_key("Acme, Inc.") != TEXT.label_key("Acme Inc.")


def test_junk_never_has_a_values_key():
    assert AMOUNT.text_key("9 00") != AMOUNT.label_key("900")


def test_random_amounts_and_dates_survive_every_format():
    generator = random.Random(0)
    for _ in range(200):
        amount = Decimal(generator.randrange(10 ** generator.randint(1, 12))).scaleb(-2)
        for marks in (",.", ".,", " ,", "'."):
            text = f"{amount:,f}".translate(str.maketrans(",.", marks))
            assert AMOUNT.read(text) == f"{amount:f}"
        date = datetime.date(1970, 1, 1) + datetime.timedelta(generator.randrange(30000))
        for form in (
            "%d/%m/%Y",
            "%d-%m-%y",
            "%d %b %y",
            "%d %B %Y",
            "%B %d, %Y",
            "%Y年%m月%d日",
            "%Y%m%d",
        ):
            assert DATE.read(date.strftime(form)) == date.isoformat()


def test_whatever_is_read_from_random_text_is_a_label_for_it(tokens_of):
    pieces = "0 1 12 209 2018 , . - / ( ) $ RM o l 万 亿 元 点 零 十 五 角 年 月 日 半 个 ² ٣ İ"
    pieces = [*pieces.split(), " ", " ", "may", "two", "years", "and", "million", "first"]
    generator = random.Random(0)
    for _ in range(1500):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 6)))
        tokens = tokens_of(text)
        for field in (DATE, AMOUNT, DURATION):
            value = field.read(text)
            assert value is None or field.label_key(value) == field.text_key(text), text
            assert all(span.stop <= len(tokens) for span in align(field, value or text, tokens))


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("Total RM 9.00", "9.00", "RM"),
        ("Total US$9.00", "$9.00", "US$"),
        ("Summe 9,00 €", "9.00", "€"),
        ("金额5873万美元", "58730000", "美元"),
        ("Qty 3 $9.00", "3", None),
        ("FIRM 9.00", "9.00", None),
    ],
)
def test_currency_is_in_or_beside_the_span(text, label, expected, tokens_of):
    tokens = tokens_of(text)
    assert read_value(AMOUNT, tokens, align(AMOUNT, label, tokens)[0]).currency == expected


def test_a_schema_survives_json():
    schema = Schema(fields=(Field(name="party", conventions=("no commas",)), DATE))
    assert Schema.model_validate_json(schema.model_dump_json()) == schema
