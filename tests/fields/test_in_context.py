import random
from decimal import Decimal

import pytest

from docgraph.fields.alignment.labels import align, label_key
from docgraph.fields.in_context import read_value
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Span

AMOUNT = Field(name="x", type="amount", habit_from="all")
PROSE = "Each side keeps the other informed of any delay to the works."

SIGNS = {
    "Price: -‹4,218,650.00›": "-4218650.00",
    "Price: (‹4,218,650.00›)": "-4218650.00",
    "Price (‹4,218,650.00›)": "-4218650.00",
    "Total -RM ‹9.00›": "-9.00",
    "Total -‹$9.00›": "-9.00",
    "Total $-‹9.00›": "-9.00",
    "Total $(‹9.00›)": "-9.00",
    "Total   ($‹9.00›)": "-9.00",
    "Total: (‹9.00› EUR)": "-9.00",
    "Total (‹9.00›) EUR": "-9.00",
    "Total − ‹9.00›": "-9.00",
    "Total: - ‹9.00›": "-9.00",
    "Total ‹9.00›-": "-9.00",
    "Summe ‹9,00› €-": "-9.00",
    "Summe ‹9,00›- EUR": "-9.00",
    "Balance ‹318.40› DR": "-318.40",
    "Balance   ‹318.40›   Dr": "-318.40",
    "合計 △‹1,200›円": "-1200",
    "a loss of (‹500›) in the year": "-500",
    "Balance ‹318.40› CR": "318.40",
    "‹2.50› Dr Pepper": "2.50",
    "Total - ‹9.00›": "9.00",
    "Total – $‹9.00›": "9.00",
    "Total-‹9.00›": "9.00",
    "Total:- ‹9.00›": "9.00",
    "Total ------‹9.00›": "9.00",
    "Total - - - -‹9.00›": "9.00",
    "Total ......‹9.00›": "9.00",
    "Fee   -   ‹9.00›": "9.00",
    "from $10-$‹20›": "20",
    "from $‹10›-$20": "10",
    "from 10€-‹20›€": "20",
    "from 10.00 - ‹20.00›": "20.00",
    "Rs. ‹8,400›/-": "8400",
    "EUR ‹84›,-": "84",
    "a ‹30›-day term": "30",
    "ten dollars ($‹10›)": "10",
    "Ten Thousand Dollars\n‹($10,000)›": "10000",
    "zehn Euro (‹10› €)": "10",
    "the deposit ($‹500›) is due": "500",
    "人民币壹佰元\n（￥‹100.00›），": "100.00",
    "人民币壹佰元整（￥‹100.00›）": "100.00",
}
WHOLE = {
    "Price 4,‹218,650.00›": "4218650.00",
    "Price ‹4,218›,650.00": "4218650.00",
    "Price -4,‹218›,650.00": "-4218650.00",
    "Price ‹$11.5› million": "11500000",
    "Price $‹11.5›m": "11500000",
    "Preis ‹2,5› Mio. EUR": "2500000",
    "Preis ‹500› TEUR": "500000",
    "金额‹2,986.25›万元": "29862500",
    "金额1亿‹2000万元›": "120000000",
    "金额‹5,000›余万元": "50000000",
    "金额‹1,100› 余\n万元": "11000000",
    "金额‹1,100›\n多万元": "11000000",
    "金额1亿‹2000›多万元": "120000000",
    "金额三十多‹亿元›": "3000000000",
    "金额‹500›余元": "500",
    "Total ‹450›만원": "4500000",
    "Jumlah Rp ‹45› juta": "45000000",
    "Razem (w tys. zł): ‹450›": "450000",
    "Totaal (x € 1.000): ‹450›": "450000",
    "합계 (단위: 천원) ‹450›": "450000",
    "Total 18 ‹400› Ft": "18400",
    "Total ‹48› 210,00": "48210.00",
    "Total: 1 ‹209.00›": "1209.00",
    "Pens 2 ‹209.00›": "209.00",
    "Total RM ‹9.00› K": "9.00",
    "2024-03-14,‹100.00›": "100.00",
    "Price ‹$749›⁹⁵": "749.95",
    "Price $1,‹749›⁹⁵": "1749.95",
    "Price ‹$749¹›": "749",
    "Price ‹$749.00›¹²": "749.00",
    "Price ‹85›¢": "0.85",
    "Date 25/‹12›/2018": None,
}
TABLE = "Item          {:12}   Count\nRoads         {:12}   {}"
UNITS = {
    "Contract price, thousands $‹11,073.50›": "11073500",
    "Contract price, thousands     ‹$11,073.50›\nBond     $1,519.00": "11073500",
    "Price, thousands     $11,073.50\nBond                 ‹$1,519.00›": "1519.00",
    "Price ($'000): ‹11,073›": "11073000",
    "Price (in millions of dollars)     12     ‹14›": "14000000",
    "Price ‹11,073› (in thousands)": "11073000",
    "合同金额（万元）：‹2,986.25›": "29862500",
    TABLE.format("Cost $'000", "‹120›", 7): "120000",
    TABLE.format("Cost $'000", 120, "‹7›"): "7",
    TABLE.format("Kosten TEUR", "(‹120›)", 7): "-120000",
    TABLE.format("Cost £m", "‹1.5›", 7): "1500000",
    TABLE.format("RM'000", "‹120›", 7): "120000",
    TABLE.format("金额（万元）", "‹120›", 7): "1200000",
    TABLE.format("金额（万元）", "‹120›元", 7): "120",
    TABLE.format("Cost $'000", "‹1.5› million", 7): "1500000",
    "(Amounts in thousands)\n" + TABLE.format("2024", 120, "‹7›"): "7000",
    "in TEUR        2024     2023\nUmsatz         120      ‹110›": "110000",
    "单位：万元\n" + TABLE.format("金额", "‹120›", 7): "1200000",
    "单位：万元\n合计     9\n单位：元\n合计     ‹120›": "120",
    "(in thousands, except per share)\nEarnings per share     ‹1.20›": "1.20",
    f"(in thousands)\nRoads     120\n{PROSE}\nFee     ‹500›": "500",
    "Sold in thousands of shops\nFee     ‹500›": "500",
    "Bond $5 million\nFee  ‹500›": "500",
    "Bond CHF 5'000\nFee  ‹500›": "500",
    "Bond 500 TEUR\nFee  ‹500›": "500",
}
CASES = [*SIGNS.items(), *WHOLE.items(), *UNITS.items()]


@pytest.mark.parametrize(("page", "value"), CASES)
def test_an_amount_is_read_and_found_with_what_stands_around_it(read, tokens_of, page, value):
    found = read("amount", page)
    assert (found.value, found.doubt) == (value, None)
    if value and "‹30›-" not in page and "‹10›-" not in page:
        tokens = tokens_of(page.replace("‹", "").replace("›", ""))
        spans = align(AMOUNT, value, tokens)
        assert found.key in [read_value(AMOUNT, tokens, span).key for span in spans]


@pytest.mark.parametrize(
    "pages",
    [
        ["Total:-‹500›"],
        ["Total   - ‹9.00›"],
        ["Deposit ($‹500›)"],
        ["(in thousands)\nRoads     120", "Rails     ‹130›"],
    ],
)
def test_a_sign_or_unit_that_a_person_would_wonder_at_is_doubted(read, pages):
    found = read("amount", *pages)
    assert f"may mean {found.value} or" in found.doubt


def test_a_label_copied_without_its_unit_is_found_and_right(tokens_of):
    tokens = tokens_of("Price ($'000)     11,073")
    [span] = align(AMOUNT, "11,073", tokens)
    assert label_key(AMOUNT, "11,073", tokens) == read_value(AMOUNT, tokens, span).key == "11073000"


def test_a_negative_label_takes_in_a_dash_that_might_be_punctuation(tokens_of):
    tokens = tokens_of("Discount - 9.00")
    assert [tokens.printed(span) for span in align(AMOUNT, "-9.00", tokens)] == ["- 9.00"]


@pytest.mark.parametrize(
    ("kind", "page", "text", "value"),
    [
        ("text", "Version ‹1.2›.10", "1.2.10", "1.2.10"),
        ("text", "No. ‹5›,7,9 High Street", "5", "5"),
        ("duration", "for 1.‹5 years›", "1.5 years", "1.5 years"),
        ("date", "Host ‹10.1.12›.4", "10.1.12.4", None),
        ("date", "‹25/12/2018›,10:30", "25/12/2018", "2018-12-25"),
        ("date", "Due ‹3 May 2014²›", "3 May 2014", "2014-05-03"),
    ],
)
def test_no_value_holds_part_of_a_number(read, kind, page, text, value):
    assert read(kind, page)[1:3] == (text, value)


def test_any_part_of_a_random_amount_gives_the_whole(tokens_of):
    generator = random.Random(0)
    for _ in range(150):
        amount = Decimal(generator.randrange(1, 10 ** generator.randint(3, 12))).scaleb(-2)
        digits = f"{amount:,f}".translate(str.maketrans(",.", generator.choice([",.", ".,", "'."])))
        form = generator.choice(["-{}", "({})", "{}-", "{} DR", "-€{}", "$({})", "{}", "{} CR"])
        tokens = tokens_of(f"Total: {form.format(digits)}")
        index = generator.choice([at for at, word in enumerate(tokens.words) if word.isdecimal()])
        expected = amount if form in ("{}", "{} CR") else -amount
        assert read_value(AMOUNT, tokens, Span(index, index + 1)).value == f"{expected:f}"


def test_any_span_of_random_text_is_read_as_a_span_that_holds_still(tokens_of):
    pieces = "0 1 12 209 000 2018 , . - / ( ) $ € RM TEUR DR m 万 元 年 ⁹ ⁵ ¤ ' : in thousands"
    pieces = [*pieces.split(), " ", " ", "   ", "\n", "may", "million"]
    generator = random.Random(0)
    for _ in range(600):
        tokens = tokens_of("x " + "".join(generator.choices(pieces, k=generator.randint(1, 12))))
        start = generator.randrange(len(tokens))
        span = Span(start, generator.randint(start + 1, len(tokens)))
        for kind in ("amount", "date", "text", "duration"):
            found = read_value(Field(name="x", type=kind), tokens, span)
            assert found.text == tokens.printed(found.span)
            assert found.span.start < span.stop and span.start < found.span.stop


GERMAN = "Rechnung für die Lieferung, Betrag und MwSt\n"
ENGLISH = "Thank you for the order\n"
US = {"date_order": "MDY"}


@pytest.mark.parametrize(
    ("page", "learned", "value", "doubted"),
    [
        ("‹03/04/2018›", {}, "2018-04-03", False),
        ("‹03/04/2018› RM 9.00", {}, "2018-04-03", False),
        ("‹03/04/20› $9.00", US, "2020-03-04", False),
        ("‹03/04/2018› due 03/24/2018", {}, "2018-03-04", False),
        ("‹03/04/2018›, that is 4 March 2018", {}, "2018-03-04", False),
        ("‹03/04/2018› due 03/24/2018", {"habit_from": "setting"}, "2018-04-03", False),
        ("‹03/04/2018› due 03/24/2018", {"habit_from": None}, "2018-04-03", True),
        ("‹03/04/2018› 03/24/2018 25/03/2018", {}, "2018-04-03", True),
        (ENGLISH + "‹03/04/2018› $9.00", {}, "2018-03-04", True),
        (ENGLISH + "‹03/04/2018› $9.00", {"misleading_hints": ("$",)}, "2018-04-03", False),
        (GERMAN + "‹03.04.2018› 9,00 €", US, "2018-04-03", False),
        (GERMAN + "‹03/04/2018›", {"habit_from": "some", **US}, "2018-04-03", False),
        ("Reno, NV 89501 ‹03/04/2018› $9.00", {"habit_from": "some"}, "2018-03-04", False),
        ("‹03/04/2018›", {"habit_from": "some"}, "2018-04-03", True),
        ("‹03/04/2018›", {"habit_from": "none"}, "2018-04-03", True),
        ("‹03/03/2018›", {"habit_from": "none"}, "2018-03-03", False),
        ("ご請求ありがとうございます ‹24/03/14›", {"habit_from": "some"}, "2024-03-14", False),
        ("ใบกำกับภาษี ‹14/03/67›", {}, "2024-03-14", False),
        ("Račun, ukupno ‹14. listopada 2024›", {}, "2024-10-14", False),
        ("Razem do zapłaty ‹14 listopada 2024›", {}, "2024-11-14", False),
        ("‹14 listopad 2024›", {}, "2024-11-14", True),
        (ENGLISH + "EUR ‹950.000›\nBond $1,519,620.00", {}, "950000", True),
        (ENGLISH + "EUR ‹950,000›\nBond $1,519,620.00", {}, "950000", False),
        ("‹45.000›\nTax 1.209,00", {}, "45000", False),
        ("$‹3.459› a gallon\nTotal $41.50", {}, "3.459", False),
        ("$‹45,000›", {"decimal_mark": ","}, "45000", True),
        (GERMAN + "‹45.000› €", {}, "45000", False),
        ("‹45.000›\nTax 1.209,00", {"habit_from": "setting"}, "45.000", False),
        ("‹45.000›", {"habit_from": "some"}, "45.000", True),
    ],
)
def test_each_document_decides_its_notation(read, page, learned, value, doubted):
    found = read("date" if value.count("-") == 2 else "amount", page, **learned)
    assert (found.value, bool(found.doubt)) == (value, doubted)


def test_a_doubt_names_both_readings(read):
    doubt = read("date", "‹03/04/2018›", habit_from="none").doubt
    assert doubt.startswith("03/04/2018 may mean 2018-04-03 or 2018-03-04")


@pytest.mark.parametrize(
    ("page", "printed", "code"),
    [
        ("Total RM ‹9.00›", "RM", "MYR"),
        ("Total ‹9,00› €", "€", "EUR"),
        ("Total £‹9.00›", "£", "GBP"),
        ("Total $‹9.00›", "$", None),
        ("Total US$‹9.00›", "US$", "USD"),
        ("Total $‹9.00› CAD", "$", "CAD"),
        ("All prices in AUD\nTotal $‹9.00›", "$", "AUD"),
        ("CAD drawings of the site\nTotal $‹9.00›", "$", None),
        ("Fee €5.00\nTotal ‹9.00›", None, "EUR"),
        ("Fee €5.00 or $6.00\nTotal ‹9.00›", None, None),
        ("Total ‹900› kr", "kr", None),
        ("Tack, att betala ‹900› kr", "kr", "SEK"),
        ("ありがとうございます ¥‹900›", "¥", "JPY"),
        ("合同金额‹900›万元", "元", "CNY"),
        ("Total ‹18 400› Ft", "Ft", "HUF"),
        ("Итого к оплате, счет ‹48 210,00› руб.", "руб.", "RUB"),
        ("Total ‹900› Swiss francs", "Swiss francs", "CHF"),
        ("BLUE PEN ‹2.00›", None, None),
        ("Factura, importe PEN ‹2.00›", "PEN", "PEN"),
        ("Total ‹9.00› SR", None, None),
    ],
)
def test_a_currency_has_a_code_where_the_page_settles_it(read, page, printed, code):
    found = read("amount", page)
    assert (found.currency, found.currency_code) == (printed, code)


@pytest.mark.parametrize(
    ("kind", "page", "value", "doubted"),
    [
        ("date", "発行日 令和‹6年3月14日›", "2024-03-14", False),
        ("date", "発行日 平成‹30年3月14日›", "2018-03-14", False),
        ("date", "民國‹99年3月14日›", "2010-03-14", False),
        ("date", "お支払い R‹06.03.14›", "2024-03-14", False),
        ("date", "Counter ‹16.03.14›", "2014-03-16", False),
        ("date", "Till R‹16.03.14›", "2014-03-16", False),
        ("date", "Miti ‹2080-11-14›", "2080-11-14", True),
        ("date", "Date ‹14/03/2016› E.C.", "2016-03-14", True),
        ("date", "Date ‹24/09/45› هـ", "2045-09-24", True),
        ("date", "Date ‹14/03/2016› EC-Karte", "2016-03-14", False),
        ("date", "Date ‹14/03/2016›   AH", "2016-03-14", False),
        ("date", "Until ‹31/12/2099›", "2099-12-31", False),
        ("amount", "Prix ‹12›€50", "12.50", False),
        ("amount", "Prix 1.209€‹50›", "1209.50", False),
        ("amount", "Summe ‹420,00› € -", "-420.00", True),
        ("amount", "Total ‹420.00› -", "-420.00", True),
        ("amount", "Total ‹420.00 -›", "-420.00", True),
        ("amount", "Total ‹420.00›   -", "420.00", False),
        ("amount", "Balance <‹420.00›>", "420.00", True),
        ("amount", "Balance <$‹420.00›>", "420.00", True),
        ("amount", "Orders <‹420.00› are free", "420.00", False),
        ("amount", "Balance minus ‹420.00›", "420.00", True),
        ("amount", "Balance minus EUR ‹420.00›", "420.00", True),
        ("amount", "Terminus ‹420.00›", "420.00", False),
        ("amount", "Balance ‹420.00› DB", "420.00", True),
        ("amount", "Paid ‹420.00› Debit Card", "420.00", False),
        ("amount", "Precio ‹45› mil euros", "45", True),
        ("amount", "Precio ‹2› mil millones de euros", "2", True),
        ("amount", "Price $‹5› mil", "5", True),
        ("amount", "Total ‹4.50› milk", "4.50", False),
        ("amount", "Total ‹4.50›\nMil gracias", "4.50", False),
        ("amount", "Value ₹ ‹12.5› Cr", "12.5", True),
        ("amount", "Balance ₹ ‹12,500.00› Cr", "12500.00", False),
    ],
)
def test_a_local_custom_beside_a_value_is_applied_or_doubted(read, kind, page, value, doubted):
    found = read(kind, page)
    assert (found.value, bool(found.doubt)) == (value, doubted)
