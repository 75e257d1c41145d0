import pypdfium2 as pdfium
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from docgraph.errors import DocumentError
from docgraph.formats.pdf.soundness import is_garbled
from docgraph.reading.reader import Limits, Reader
from tests.reading.making import LINES, ink_outside, pictures_of, read, scan, text_lines, write_pdf

PROSE = "The receiving party shall keep this information secret for three years from that date."


def test_every_page_is_read_and_a_blank_one_stays(tmp_path):
    document = read(write_pdf(tmp_path / "a.pdf", [LINES, [], ["Last"]]))
    assert [text_lines(page) for page in document.pages] == [LINES, [], ["Last"]]
    assert {page.origin for page in document.pages} == {"text layer"}


def test_wide_gaps_part_segments_and_hyphens_stay(tmp_path):
    def draw(canvas):
        canvas.drawString(40, 250, "Total due")
        canvas.drawString(300, 250, "9.00")
        canvas.drawString(40, 230, "an inter-")
        canvas.drawString(40, 216, "national sale")

    [page] = read(write_pdf(tmp_path / "a.pdf", [draw])).pages
    assert text_lines(page) == ["Total due | 9.00", "an inter-", "national sale"]


def test_chinese_needs_no_font_and_gains_no_spaces(tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))

    def draw(canvas):
        canvas.setFont("STSong-Light", 12)
        canvas.drawString(40, 250, "合同金额：2,986.25万元")
        for place, character in enumerate("有限公司"):
            canvas.drawString(40 + 17 * place, 220, character)

    [page] = read(write_pdf(tmp_path / "a.pdf", [draw])).pages
    assert text_lines(page) == ["合同金额：2,986.25万元", "有限公司"]
    assert page.segments[0].box.height == pytest.approx(12 / 300, rel=0.2)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_boxes_fit_the_upright_cropped_page(tmp_path, rotation, drawn):
    def draw(canvas):
        canvas.translate(200, 150)
        canvas.rotate(drawn)
        for row, line in enumerate(LINES):
            canvas.drawString(-100, 60 - 20 * row, line)

    with pdfium.PdfDocument(write_pdf(tmp_path / "plain.pdf", [draw])) as pdf:
        page = pdf[0]
        page.set_rotation(rotation)
        page.set_cropbox(30, 20, 380, 290)
        pdf.save(path := tmp_path / "turned.pdf")
    document = read(path)
    [image] = pictures_of(path, 500)
    assert text_lines(document.pages[0]) == LINES
    assert max(image.size) == 500
    assert ink_outside(image, document.pages[0]) == 0


def test_filled_form_fields_are_text(tmp_path):
    def draw(canvas):
        canvas.drawString(40, 250, "Buyer:")
        canvas.acroForm.textfield("Acme GmbH", name="buyer", x=90, y=244, width=150, height=20)

    [page] = read(write_pdf(tmp_path / "a.pdf", [draw])).pages
    assert [word.text for part in page.segments for word in part.words] == [
        "Buyer:",
        "Acme",
        "GmbH",
    ]
    assert page.origin == "text layer"


def test_a_scan_among_text_is_read_too(tmp_path):
    def draw(canvas):
        canvas.drawString(20, 280, "Received I0O1l")
        canvas.drawImage(ImageReader(scan()), 20, 60, 330, 128)

    text, mixed = read(write_pdf(tmp_path / "a.pdf", [LINES, draw])).pages
    assert (text.origin, mixed.origin) == ("text layer", "ocr")
    assert text_lines(mixed) == ["Received I0O1l", *LINES]


@pytest.mark.parametrize(
    ("hidden", "found"), [("Earlier OCR", ["Earlier OCR"]), ('"7+%- #$&', LINES)]
)
def test_a_trusted_hidden_layer_is_used_unless_garbled(tmp_path, hidden, found):
    def draw(canvas):
        canvas.drawImage(ImageReader(scan()), 20, 60, 330, 128)
        canvas.drawString(40, 150, hidden, mode=3)

    reader = Reader(dpi=100, trust_scanner_text=True)
    assert text_lines(read(write_pdf(tmp_path / "a.pdf", [draw]), reader).pages[0]) == found


@pytest.mark.parametrize("shift", [-29, 3, 29, 128, 0xF000])
def test_shifted_glyphs_are_garbled(shift):
    assert is_garbled("".join(sign if sign == " " else chr(ord(sign) + shift) for sign in PROSE))


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        "",
        "- 2 -",
        "Contents . . . . . . . . 3",
        "By: ________",
        "$ 1,209.00 (12%)",
        "甲方：（盖章）",
        "Die Geschäftsführung prüft sämtliche Rechtsschutzversicherungen schriftlich nach Ablauf.",
    ],
)
def test_real_writing_is_sound(text):
    assert not is_garbled(text)


def test_an_encrypted_pdf_takes_its_password_each_time(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", encrypt="secret")
    assert text_lines(read(path, password="secret").pages[0]) == LINES
    with pytest.raises(DocumentError, match="encrypted; pass --password"):
        read(path)
    with pytest.raises(DocumentError, match="password is wrong"):
        read(path, password="guess")


def test_a_password_does_no_harm_to_an_open_pdf(tmp_path):
    path = write_pdf(tmp_path / "a.pdf")
    assert read(path, password="secret") == read(path)


@pytest.mark.parametrize(("share", "cause"), [(0, "empty"), (0.3, "cut off"), (0.9, "cut off")])
def test_a_cut_off_pdf_is_refused(tmp_path, share, cause):
    path = write_pdf(tmp_path / "a.pdf")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(DocumentError, match=cause):
        read(path)


@pytest.mark.parametrize("limit", [{"max_pages": 2}, {"max_megabytes": 0.001}])
def test_limits_hold_with_or_without_the_cache(tmp_path, limit):
    path = write_pdf(tmp_path / "a.pdf", [LINES] * 3)
    assert len(read(path).pages) == 3
    for cache in (True, False):
        with pytest.raises(DocumentError, match=next(iter(limit))):
            read(path, limits=Limits(**limit), cache=cache)
