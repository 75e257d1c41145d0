from dataclasses import dataclass, field

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from docgraph.errors import ConfigError, DocumentError
from docgraph.reading.ocr.base import OcrEngine, Recognition
from docgraph.reading.reader import Reader
from tests.reading.making import (
    BODY,
    LINES,
    PRINTED_BODY,
    below_body,
    draw_body,
    form,
    raw_pdf,
    read,
    scan,
    shown,
    text_lines,
    write_pdf,
)

FIELD = "<</Subtype/Widget/FT/Tx/T(a)/V(9.00)/F 4/DA(/F1 12 Tf 0 g)/Rect[40 100 190 120]"
ACROFORM = "/AcroForm<</Fields[6 0 R]/DR<</Font<</F1 5 0 R>>>>"
LOOK = form(shown("9.00", 2, 4), "/BBox[0 0 150 20]")


@dataclass(frozen=True)
class Counting(OcrEngine):
    name: str
    sizes: list = field(default_factory=list, repr=False)

    def recognise(self, image, language):
        self.sizes.append(image.size)
        if language == "xx":
            raise ConfigError("No such language.")
        return Recognition([], image.size)


def draw_scan(canvas):
    canvas.drawImage(ImageReader(scan()), 0, 0, 400, 300)


@pytest.mark.parametrize("way", ["unpainted", "transparent", "underneath", "stamped"])
def test_a_scanners_text_is_not_trusted(tmp_path, way):
    def draw(canvas):
        if way != "underneath":
            draw_scan(canvas)
        canvas.saveState()
        canvas.setFillAlpha(0 if way == "transparent" else 1)
        for row in range(3):
            mode = 3 if way in ("unpainted", "stamped") else 0
            canvas.drawString(30, 220 - 70 * row, "Tota1 arnount 7,2O9.OO in all", mode=mode)
        canvas.restoreState()
        if way == "underneath":
            draw_scan(canvas)
        if way == "stamped":
            canvas.drawString(200, 10, "Received I0O1l")

    [page] = read(write_pdf(tmp_path / "a.pdf", [draw])).pages
    assert text_lines(page) == LINES + ["Received I0O1l"] * (way == "stamped")
    assert page.origin == "ocr"


def test_a_watermark_stays_out_of_a_scans_lines(tmp_path):
    def draw(canvas):
        draw_scan(canvas)
        canvas.rotate(30)
        canvas.setFontSize(50)
        canvas.drawString(120, 20, "DUPLICATE")

    assert text_lines(read(write_pdf(tmp_path / "a.pdf", [draw])).pages[0]) == [*LINES, "DUPLICATE"]


@pytest.mark.parametrize("strips", [1, 5])
def test_a_letterhead_picture_is_read_in_its_place(tmp_path, strips):
    def draw(canvas):
        draw_body(canvas)
        picture, step = scan(LINES[:1], (400, 80)), 80 // strips
        for top in range(0, 80, step):
            strip = ImageReader(picture.crop((0, top, 400, top + step)))
            canvas.drawImage(strip, 40, 200 - (top + step) / 2, 200, step / 2)
        canvas.drawString(40, 100, "Last")

    [page] = read(write_pdf(tmp_path / "a.pdf", [draw])).pages
    assert (text_lines(page), page.origin) == ([*BODY, LINES[0], "Last"], "text layer")
    assert page.segments[2].box[:2] == pytest.approx((55 / 400, 114 / 300), abs=0.02)


def test_stationery_behind_the_text_is_read(tmp_path):
    def draw(canvas):
        canvas.drawImage(ImageReader(scan(LINES[:1], (600, 450))), 0, 0, 400, 300)
        for row in range(12):
            canvas.drawString(40, 220 - 16 * row, BODY[0])

    assert text_lines(read(write_pdf(tmp_path / "a.pdf", [draw])).pages[0]) == [
        LINES[0],
        *[BODY[0]] * 12,
    ]


def test_a_picture_across_the_text_stays_out_of_its_lines(tmp_path):
    def draw(canvas):
        canvas.drawImage(ImageReader(scan(["DUPLICATE"], (200, 80))), 30, 235, 170, 65)
        draw_body(canvas)
        canvas.drawString(40, 100, "Last")

    assert below_body(write_pdf(tmp_path / "a.pdf", [draw])) == ["Last", "DUPLICATE"]


@pytest.mark.parametrize("size", [(136, 100), (150, 110)], ids=["cut out", "read as a scan"])
def test_a_large_picture_beside_a_line_stays_out_of_it(tmp_path, size):
    def draw(canvas):
        canvas.drawImage(ImageReader(scan(["COPY"], (110, 80))), 120, 80, *size)
        draw_body(canvas)
        for row in range(3):
            canvas.drawString(40, 150 - 14 * row, f"Row {row}")

    lines = below_body(write_pdf(tmp_path / "a.pdf", [draw]))
    assert lines == ["Row 0", "Row 1", "Row 2", "COPY"]


def draw_logo(canvas):
    draw_body(canvas)
    canvas.drawImage(ImageReader(scan()), 40, 100, 60, 30)
    canvas.drawImage(ImageReader(scan()), 200, 100, 12, 12)
    canvas.drawImage(ImageReader(Image.new("L", (9, 9), 200)), 250, 100, 60, 30)


def test_only_a_logo_goes_to_ocr_and_only_once(tmp_path):
    engine = Counting("logo")
    read(write_pdf(tmp_path / "a.pdf", [draw_logo] * 3), Reader(engine, dpi=144))
    assert engine.sizes == [(120, 60)]


def test_a_logo_that_cannot_be_read_is_a_doubt(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [draw_logo])
    [page] = read(path, Reader(Counting("failing"), language="xx")).pages
    assert text_lines(page) == BODY
    assert page.doubt == "A picture on it was not read. No such language."


@pytest.mark.parametrize("look", ["/AP<</N 7 0 R>>", ""])
def test_a_field_costs_a_page_nothing_that_it_inherits(tmp_path, look):
    font = "<</Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[35/Euro]>>>>"
    path = raw_pdf(
        tmp_path / "a.pdf",
        shown("At the very top: #12", y=825) + PRINTED_BODY,
        catalog=ACROFORM + "/NeedAppearances true" * (not look) + ">>",
        pages=f"/MediaBox[0 0 595 842]/Resources<</Font<</F1 {font}>>>>",
        page="/Annots[6 0 R]",
        objects=[FIELD + look + ">>", LOOK],
    )
    [page] = read(path).pages
    assert (page.width, page.height) == (595, 842)
    assert text_lines(page) == ["At the very top: €12", *BODY, "9.00"]


@pytest.mark.parametrize(
    ("entries", "found"),
    [
        ("/Subtype/Stamp/F 4/AP<</N 6 0 R>>", ["9.00"]),
        ("/Subtype/FreeText/AP<</N 6 0 R>>", ["9.00"]),
        ("/Subtype/FreeText/F 2/AP<</N 6 0 R>>", []),
        ("/Subtype/Stamp/F 36/AP<</N 6 0 R>>", []),
        ("/Subtype/Widget/FT/Sig", []),
    ],
)
def test_annotations_are_read_where_they_show(tmp_path, entries, found):
    path = raw_pdf(
        tmp_path / "a.pdf",
        "/X Do",
        page=f"/Annots[<<{entries}/Rect[40 100 190 120]>>]",
        resources="/XObject<</X 7 0 R>>",
        objects=[LOOK, form(PRINTED_BODY)],
    )
    assert below_body(path) == found


def test_a_stamp_that_is_a_picture_is_read(tmp_path):
    pixels = scan(["PAID 12 March"], (240, 80)).tobytes().hex() + ">"
    entries = "/Subtype/Image/Width 240/Height 80/ColorSpace/DeviceGray/BitsPerComponent 8"
    path = raw_pdf(
        tmp_path / "a.pdf",
        PRINTED_BODY,
        page="/Annots[<</Subtype/Stamp/Rect[40 100 160 140]/AP<</N 6 0 R>>>>]",
        objects=[
            ("/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</I 7 0 R>>>>", "/I Do"),
            (entries + "/Filter/ASCIIHexDecode", pixels),
        ],
    )
    assert below_body(path) == ["PAID 12 March"]


@pytest.mark.parametrize(
    ("catalog", "name"),
    [
        ("/NeedsRendering true/AcroForm<</Fields[]/XFA 6 0 R>>", "XFA form"),
        ("/AcroForm<</Fields[]/XFA[(template) 6 0 R]>>", "XFA form"),
        ("/Collection<</View/D>>/Names<</EmbeddedFiles<</Names[(a)7 0 R]>>>>", "portfolio"),
        ("/Collection 8 0 R/Names<</EmbeddedFiles<</Names[(a)7 0 R]>>>>", "portfolio"),
    ],
)
def test_a_stand_in_page_is_refused_by_name(tmp_path, catalog, name):
    objects = [("", "<a/>"), "<</Type/Filespec/F(a)/EF<</F 6 0 R>>>>", "<</View/T>>"]
    with pytest.raises(DocumentError, match=name):
        read(raw_pdf(tmp_path / "a.pdf", PRINTED_BODY, catalog, objects=objects))


def test_attachments_and_static_xfa_do_no_harm(tmp_path):
    path = raw_pdf(
        tmp_path / "a.pdf",
        PRINTED_BODY,
        f"{ACROFORM}/XFA 8 0 R>>/Names<</EmbeddedFiles<</Names[(a)<</F(a)/EF<</F 8 0 R>>>>]>>>>",
        page="/Annots[6 0 R]",
        objects=[FIELD + "/AP<</N 7 0 R>>>>", LOOK, ("", "<a/>")],
    )
    assert below_body(path) == ["9.00"]


def test_a_word_that_cannot_be_decoded_is_a_doubt(tmp_path):
    codes = "1 beginbfrange <41> <5A> <E001> endbfrange"
    path = raw_pdf(
        tmp_path / "a.pdf",
        PRINTED_BODY + "BT /F2 12 Tf 40 200 Td (ACME) Tj ET",
        pages="/MediaBox[0 0 400 300]/Resources<</Font<</F1 5 0 R/F2 6 0 R>>>>",
        objects=["<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 7 0 R>>", ("", codes)],
    )
    assert "no meaning" in read(path).pages[0].doubt
