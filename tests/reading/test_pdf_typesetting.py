import math
from pathlib import Path

import matplotlib
import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from tests.reading.making import (
    BODY,
    PRINTED_BODY,
    below_body,
    draw_body,
    form,
    raw_pdf,
    read,
    shown,
    text_lines,
    write_pdf,
)


def lines(tmp_path, content, **parts):
    return below_body(raw_pdf(tmp_path / "a.pdf", PRINTED_BODY + content, **parts))


def width(text, size=12):
    return pdfmetrics.stringWidth(text, "Helvetica", size)


def letter_by_letter(text, spacing=0.0, x=40):
    for sign in text:
        if sign != " ":
            yield sign, x
        x += width(sign) + spacing


def turned(degrees, x, y):
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return f"{cosine:.4f} {sine:.4f} {-sine:.4f} {cosine:.4f} {x} {y} cm "


BOLD = "Hill 1100.00 all"
OTHERS = "".join(shown("x", 300, 20 + 20 * row) for row in range(6))


@pytest.mark.parametrize(
    "content",
    [
        shown(BOLD) + shown(BOLD, 40.3),
        shown(BOLD) + OTHERS + shown(BOLD),
        shown(BOLD) + OTHERS + shown(BOLD, 40.4, 200.4) + shown(BOLD, 39.8, 199.7),
        shown(BOLD) + OTHERS + shown("1100.00", 40.3 + width("Hill ")),
        f"BT /F1 12 Tf 40 200 Td [({BOLD}) {width(BOLD, 1000) - 30} ({BOLD})] TJ ET",
        "".join(shown(sign, x) + shown(sign, x + 0.3) for sign, x in letter_by_letter(BOLD)),
    ],
    ids=range(6),
)
def test_text_printed_twice_is_read_once(tmp_path, content):
    assert [line for line in lines(tmp_path, content) if line != "x"] == [BOLD]


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize(
    ("text", "raised", "size", "rise", "gap", "found"),
    [
        ("$749", "95", 7, 3.5, 0, "$749.95"),
        ("$1,749.", "95", 8, 3, 1, "$1,749.95"),
        ("749", "95", 7, 4, 0, "749⁹⁵"),
        ("$640", "2", 7, 4, 2, "$640²"),
        ("$6.40", "12", 6, 6, 0, "$6.40¹²"),
        ("4,218,650", "1,2", 7, 4, 0, "4,218,650¹,²"),
        ("4,218", "3", 12, 4, 0, "4,218³"),
        ("12 m", "2", 7, 4, 0, "12 m²"),
    ],
)
def test_raised_digits_are_not_more_digits(tmp_path, text, raised, size, rise, gap, found, later):
    content = shown(text) + (shown("x", y=100) if later else "")
    content += shown(raised, 40 + width(text) + gap, 200 + rise, size)
    assert lines(tmp_path, content)[0] == found


def test_a_footnote_begins_with_its_number(tmp_path):
    assert lines(tmp_path, shown("1", 40, 204, 7) + shown("250 of them", 44)) == ["¹250 of them"]


def test_smaller_digits_on_the_line_are_not_raised(tmp_path):
    assert lines(tmp_path, shown("12.", size=20) + shown("50", 68, size=8)) == ["12.50"]


@pytest.mark.parametrize("spacing", [1.5, 2.5, 4, 5])
@pytest.mark.parametrize("text", ["BANK OF WALES", "USD 4,218.00", "Invoice 12", "No 4821"])
@pytest.mark.parametrize("apart", [True, False])
def test_spaced_letters_join(tmp_path, text, spacing, apart):
    content = "".join(shown(sign, x) for sign, x in letter_by_letter(text, spacing))
    assert lines(tmp_path, content if apart else shown(text, state=f"{spacing} Tc")) == [text]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("I N V O I C E", "INVOICE"),
        ("T A X   I N V O I C E", "TAX INVOICE"),
        *((text, text) for text in ["A B C D E", "M T W T F S S", "1 2 3 4 5", "buy 2 x 5 kg"]),
    ],
)
def test_typed_spaces_go_only_from_a_word(tmp_path, typed, found):
    assert lines(tmp_path, shown(typed)) == [found]


def test_a_row_of_digits_stays_apart(tmp_path):
    content = "".join(shown(sign, x) for sign, x in letter_by_letter("12113", 9))
    assert lines(tmp_path, content) == ["1 2 1 1 3"]


@pytest.mark.parametrize("order", ["before", "after", "last"])
def test_accents_drawn_apart_compose(tmp_path, order):
    accents, letters, last = {"e": "´", "u": "¨", "c": "¸", "o": "ˆ"}, "", ""
    for sign, x in letter_by_letter("Brevu Facon"):
        accent = shown(accents[sign], x + 1) if sign in accents else ""
        letters += {"before": accent + shown(sign, x), "after": shown(sign, x) + accent}.get(
            order, shown(sign, x)
        )
        last += accent if order == "last" else ""
    assert lines(tmp_path, letters + last) == ["Brévü Façôn"]


def test_an_accent_beside_a_letter_stays(tmp_path):
    assert lines(tmp_path, shown("Joe´s a^2 ~a `e")) == ["Joe´s a^2 ~a `e"]


@pytest.mark.parametrize(
    ("from_the_left", "found"),
    [
        ("رونلا ةكرش", "شركة النور"),
        ("Employer: رونلا ةكرش", "Employer: شركة النور"),
        ("لاير 4,218.50 :غلبملا", "المبلغ: 4,218.50 ريال"),
        ("ןמוזמב Acme Ltd רובע", "עבור Acme Ltd במזומן"),
        ("(סמ ללוכ) 12/03/2024 םוכס", "סכום 12/03/2024 (כולל מס)"),
        ("Paid to םולש תרבח on the third", "Paid to חברת שלום on the third"),
        ("\ufee1\ufefc\ufeb3", "سلام"),
        ("\ufe94\ufedb\ufeae\ufeb7", "شركة"),
    ],
)
def test_right_to_left_text_is_in_its_own_order(tmp_path, from_the_left, found):
    font = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"
    pdfmetrics.registerFont(TTFont("DejaVu", font))

    def draw(canvas):
        draw_body(canvas)
        canvas.setFont("DejaVu", 12)
        canvas.drawString(40, 200, from_the_left)

    assert below_body(write_pdf(tmp_path / "a.pdf", [draw])) == [found]


@pytest.mark.parametrize(
    ("meanings", "found"),
    [("<0645> <06440627> <0633>", "سلام"), ("<006F> <00660066> <006500720065>", "offere")],
)
def test_a_glyph_may_stand_for_several_letters(tmp_path, meanings, found):
    codes = f"1 beginbfrange <41> <43> [{meanings}] endbfrange"
    assert lines(
        tmp_path,
        "BT /F2 12 Tf 40 200 Td (ABC) Tj ET",
        pages="/MediaBox[0 0 400 300]/Resources<</Font<</F1 5 0 R/F2 6 0 R>>>>",
        objects=["<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 7 0 R>>", ("", codes)],
    ) == [found]


def test_text_along_the_edge_turns_a_page_that_has_no_other(tmp_path):
    [page] = read(raw_pdf(tmp_path / "a.pdf", shown("Total", y=280), page="/Rotate 90")).pages
    assert (text_lines(page), page.turn) == (["Total"], 90)


@pytest.mark.parametrize("degrees", [0, 6, 30, 45, 50, 90, 135, 180, -45, -90])
@pytest.mark.parametrize("tiled", [False, True])
def test_a_watermark_is_apart_and_turns_nothing(tmp_path, degrees, tiled):
    places = [(x, y) for x in range(100, 330, 110) for y in range(70, 280, 25)]
    marks = "".join(
        shown("Copy for Olvane", -40, 0, 11 if tiled else 32, "0.8 g " + turned(degrees, x, y))
        for x, y in (places if tiled else [(130, 245)])
    )
    [page] = read(raw_pdf(tmp_path / "a.pdf", marks + PRINTED_BODY)).pages
    assert (text_lines(page), page.turn) == ([*BODY, "Copy for Olvane"], 0)


def test_a_large_pale_heading_keeps_its_place(tmp_path):
    content = shown("INVOICE", y=265, size=30, state="0.7 g") + shown(BODY[0]) + shown("9", y=90)
    [page] = read(raw_pdf(tmp_path / "a.pdf", content)).pages
    assert text_lines(page) == ["INVOICE", BODY[0], "9"]


@pytest.mark.parametrize("rotation", [0, 180])
@pytest.mark.parametrize("in_form", [False, True])
@pytest.mark.parametrize(("degrees", "x", "y"), [(90, 14, 30), (-90, 386, 280)])
def test_margin_text_is_apart_in_its_own_order(tmp_path, degrees, x, y, in_form, rotation):
    margin = ["Registered office 9 Fennel Quay, Port Selby", "Company number 0482 in England"]
    content = "".join(
        shown(text, 0, -11 * row, 9, turned(degrees, x, y)) for row, text in enumerate(margin)
    )
    path = raw_pdf(
        tmp_path / "a.pdf",
        ("/X Do " if in_form else content) + shown("Total 9.00", 60),
        page=f"/Rotate {rotation}",
        resources="/XObject<</X 6 0 R>>",
        objects=[form(content)],
    )
    [page] = read(path).pages
    assert text_lines(page) == ["Total 9.00", *margin]
    first = page.segments[1].words[0].box
    assert (first.left, first.bottom if degrees > 0 else first.top) == pytest.approx(
        (x / 400, 1 - y / 300), abs=0.03
    )
