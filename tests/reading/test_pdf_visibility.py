import random

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from tests.reading.making import (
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

OLD = "USD 3,907.10"
BOX = "35 195 150 18 re f "
RESOURCES = (
    "/ExtGState<</Clear<</ca 0>>/Faint<</ca 0.01>>/Half<</ca 0.5>>/Tint<</BM/Multiply>>>>"
    "/Properties<</Off 6 0 R/On 7 0 R>>/XObject<</X 8 0 R>>"
)
LAYERS = "/OCProperties<</OCGs[6 0 R 7 0 R]/D<</OFF[6 0 R]>>>>"


def lines(tmp_path, content, inner=None, **parts):
    objects = ["<</Type/OCG/Name(a)>>", "<</Type/OCG/Name(b)>>", inner or form("")]
    path = tmp_path / "a.pdf"
    raw_pdf(path, PRINTED_BODY + content, LAYERS, resources=RESOURCES, objects=objects, **parts)
    return below_body(path)


HIDDEN = {
    "white": shown(OLD, state="1 g"),
    "nearly white": shown(OLD, state="0.99 g"),
    "no ink": shown(OLD, state="0 0 0 0 k"),
    "white outline": shown(OLD, state="1 G 1 Tr"),
    "unpainted": shown(OLD, state="3 Tr"),
    "transparent": shown(OLD, state="/Clear gs"),
    "nearly transparent": shown(OLD, state="/Faint gs"),
    "its background's colour": "0 0 1 rg " + BOX + shown(OLD),
    "under white": shown(OLD) + "1 g " + BOX,
    "under black": shown(OLD) + BOX,
    "under a thick line": shown(OLD) + "1 G 18 w 35 204 m 185 204 l S",
    "under two halves": shown(OLD) + "1 g 35 195 40 18 re f 75 195 90 18 re f",
    "all but its tips": shown(OLD) + "1 g 35 199.5 150 8.5 re f",
    "clipped": shown(OLD, state="0 0 10 10 re W n"),
    "clipped by a frame": shown(OLD, state="0 0 400 300 re 35 195 150 18 re W* n"),
    "tiny": shown(OLD, size=0.2),
    "off the page": shown(OLD, x=420),
    "in a layer": f"/OC /Off BDC {shown(OLD)} EMC",
    "twice": shown(OLD, state="1 g") + shown(OLD, state="1 g"),
}
VISIBLE = {
    "white on dark": BOX + shown(OLD, state="1 g"),
    "pale": shown(OLD, state="0.92 g"),
    "half transparent": shown(OLD, state="/Half gs"),
    "highlighted": shown(OLD) + "/Tint gs 1 1 0 rg " + BOX,
    "veiled": shown(OLD) + "/Half gs 1 g " + BOX,
    "framed": shown(OLD) + "1 0 0 rg 30 190 160 28 re 35 195 150 18 re f*",
    "struck out": shown(OLD) + "35 203 150 1 re f",
    "in a tight cell": shown(OLD, state="40 200 80 8 re W n"),
    "running out of its cell": shown(OLD, state="30 190 24 30 re W n"),
    "in a layer": f"/OC /On BDC {shown(OLD)} EMC",
    "over a white copy": shown(OLD, state="1 g") + shown(OLD),
    "patched and printed again": shown(OLD) + "1 g " + BOX + shown(OLD, state="0 g"),
    "outlined": shown(OLD, state="1 g 0 G 2 Tr"),
}


@pytest.mark.parametrize("in_form", [False, True])
@pytest.mark.parametrize(
    ("content", "found"),
    [pytest.param(content, [], id=f"hidden {name}") for name, content in HIDDEN.items()]
    + [pytest.param(content, [OLD], id=name) for name, content in VISIBLE.items()],
)
def test_only_what_shows_is_read(tmp_path, content, found, in_form):
    inner = "/Type/XObject/Subtype/Form/BBox[0 0 500 300]/Matrix[1 0 0 1 0 -60]", content
    assert lines(tmp_path, "1 0 0 1 9 -30 cm /X Do" if in_form else content, inner) == found


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("/X Do", "/BBox[0 0 400 300]/OC 6 0 R"),
        ("/OC /Off BDC /X Do EMC", "/BBox[0 0 400 300]"),
        ("/X Do", "/BBox[0 0 20 20]"),
        ("0 0 9 9 re W n /X Do", "/BBox[0 0 400 300]"),
        ("/Clear gs /X Do", "/BBox[0 0 400 300]/Group<</S/Transparency>>"),
        ("/X Do 1 g 0 150 400 70 re f", "/BBox[0 0 400 300]"),
    ],
)
def test_a_hidden_form_hides_all_its_text(tmp_path, content, entries):
    assert lines(tmp_path, content, form(shown(OLD) + shown("net", y=170), entries)) == []


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_patch_replaces_part_of_a_line(tmp_path, rotation):
    content = shown("Total 3,907.10") + "1 g 79 196 60 16 re f " + shown("841.55", 80, state="0 g")
    [line] = lines(tmp_path, content, page=f"/Rotate {rotation}/CropBox[10 20 390 295]")
    assert line.replace(" | ", "").replace(" ", "") == "Total3,841.55"


def test_a_word_beyond_a_clip_is_not_read(tmp_path):
    assert lines(tmp_path, shown("Paid twice", state="0 0 66 300 re W n")) == ["Paid"]


def test_white_text_on_a_patch_takes_no_credit_for_what_is_under_it(tmp_path):
    assert lines(tmp_path, shown(OLD) + BOX + shown("Withheld by law", state="1 g")) == [
        "Withheld by law"
    ]


def test_an_annotation_covers_text(tmp_path):
    note = "/Annots[<</Subtype/Square/F 4/Rect[35 195 185 213]/AP<</N 8 0 R>>>>]"
    assert lines(tmp_path, shown(OLD), form("1 g 0 0 400 300 re f"), page=note) == []


@pytest.mark.parametrize(("colour", "found"), [((255,) * 4, []), ((255, 0, 0, 0), [OLD])])
def test_a_picture_covers_text_unless_it_is_clear(tmp_path, colour, found):
    def draw(canvas):
        draw_body(canvas)
        canvas.drawString(40, 200, OLD)
        canvas.drawImage(ImageReader(Image.new("RGBA", (9, 9), colour)), 35, 195, 99, 18, "auto")

    assert below_body(write_pdf(tmp_path / "a.pdf", [draw])) == found


def test_chinese_is_judged_without_its_font(tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))

    def draw(canvas):
        draw_body(canvas)
        canvas.setFont("STSong-Light", 12)
        canvas.drawString(40, 160, "旧的金额")
        canvas.rect(35, 195, 99, 18, fill=1)
        canvas.rect(35, 155, 99, 18, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(40, 200, "合同金额")
        canvas.drawString(40, 120, "白色文字")

    assert below_body(write_pdf(tmp_path / "a.pdf", [draw])) == ["合同金额"]


@pytest.mark.parametrize("seed", range(5))
def test_no_small_print_on_a_dark_page_is_lost(tmp_path, seed):
    chance, content, printed = random.Random(seed), "0.2 g 0 0 400 300 re f 1 g ", []
    for row in range(15):
        words = ["".join(chance.choices("il1I.,:=-_'mW0T", k=3)) + "ab" for _ in range(4)]
        printed.append(" ".join(["Item", *words, "for the goods"]))
        place = 20 + chance.random(), 280 - 17 * row + chance.random()
        content += shown(printed[-1], *place, size=chance.uniform(4, 12))
    # A shape that is painted last and may cover anything has each glyph judged alone.
    content += "0 0 400 300 re 2 2 396 296 re f*"
    assert text_lines(read(raw_pdf(tmp_path / "a.pdf", content)).pages[0]) == printed
