import pytest
from PIL import Image, ImageOps

from docgraph.errors import DocumentError
from docgraph.reading.ocr.tesseract_program import run
from tests.reading.making import LINES, ink_outside, pictures_of, read, scan, text_lines, write_pdf

ICDAR = "220,17,440,17,440,34,220,34,1,209.00\r\n0,17,110,17,110,34,0,34,Café Müller\r\n\r\n"


def read_with(tmp_path, words):
    scan().save(tmp_path / "a.png")
    (tmp_path / "words").write_bytes(words)
    return read(tmp_path / "a.png", words=tmp_path / "words").pages[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_icdar_as_people_save_it(tmp_path, encoding):
    page = read_with(tmp_path, ICDAR.encode(encoding))
    assert text_lines(page) == ["Café Müller | 1,209.00"]
    assert page.segments[1].box == (0.5, 0.1, 1, 0.2)


def test_tesseracts_own_two_formats_agree(tmp_path):
    # At twice the document's size, as the user's own OCR may have been.
    scan().resize((880, 340)).save(large := tmp_path / "large.png")
    hocr, tsv = (read_with(tmp_path, run(large, "-", kind).encode()) for kind in ("hocr", "tsv"))
    assert hocr == tsv
    assert text_lines(hocr) == LINES
    assert hocr.segments[0].box.left == pytest.approx(31 / 440, abs=0.01)


@pytest.mark.parametrize(
    "row",
    [
        "{n},{box},{text}",
        "1,{n},{box},{text}",
        "a.png,{box},{text}",
        "{box},{text},0.9{n}",
        "{box},{text},{n}",
        "{box},{text},other",
        "{box},{text},",
        "{box},0.9{n},{text}",
        "{box},Latin,{text}",
        '{n},{box},"{text},",0.5',
    ],
)
def test_a_box_files_other_columns_are_left_out(tmp_path, row):
    texts = ["Smith, Jones", "9", "Total", "1,209.00"]
    boxes = [f"20,{y},200,{y},200,{y + 20},20,{y + 20}" for y in range(10, 170, 40)]
    rows = [row.format(n=n, box=boxes[n], text=text) for n, text in enumerate(texts)]
    page = read_with(tmp_path, "\n".join(rows).encode())
    assert text_lines(page) == [text + "," * ('"' in row) for text in texts]
    assert page.segments[0].box == pytest.approx((20 / 440, 1 / 17, 200 / 440, 3 / 17))


def write_boxes(path, form, size, boxes):
    """A words file with LINES in these boxes."""
    rows = {
        "icdar": [],
        "hocr": ["<div class='ocr_page' title='bbox 0 0 {} {}'>".format(*size)],
        "tsv": ["level\t", "1\t1\t0\t0\t0\t0\t0\t0\t{}\t{}\t-1\t".format(*size)],
    }[form]
    for n, (text, (a, b, c, d)) in enumerate(zip(LINES, boxes, strict=True)):
        text = text.replace(" ", "_")
        rows.append(
            {
                "icdar": f"{a},{b},{c},{b},{c},{d},{a},{d},{text}",
                "hocr": f"<span class='ocr_line' title='bbox {a} {b} {c} {d}'>{text}</span>",
                "tsv": f"5\t1\t1\t1\t{n}\t1\t{a}\t{b}\t{c - a}\t{d - b}\t90\t{text}",
            }[form]
        )
    path.write_text("\n".join(rows) + "</div>" * (form == "hocr"))
    return path


def oriented(image, code):
    image = image.copy()
    image.getexif()[274] = code
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("form", ["icdar", "hocr", "tsv"])
@pytest.mark.parametrize(
    ("stored_as", "boxes_as", "exif"),
    [(8, 8, 6), (8, 1, 6), (6, 6, 8), (3, 3, 3), (3, 1, 3), (7, 7, 7), (1, 1, 6), (1, 1, 8)],
)
def test_boxes_fit_a_photo_whether_or_not_they_heed_exif(tmp_path, form, stored_as, boxes_as, exif):
    size, tags = (440, 300), Image.Exif()
    tags[274] = exif
    oriented(scan(size=size), stored_as).save(path := tmp_path / "a.jpg", exif=tags)
    alone = [oriented(scan([""] * n + [line], size), boxes_as) for n, line in enumerate(LINES)]
    boxes = [ImageOps.invert(image).getbbox() for image in alone]
    document = read(path, words=write_boxes(tmp_path / "words", form, alone[0].size, boxes))
    [page], [image] = document.pages, pictures_of(path, words=tmp_path / "words")
    assert [line.replace("_", " ") for line in text_lines(page)] == LINES
    assert ink_outside(image, page) < 0.01


def test_hocr_with_lines_alone(tmp_path):
    markup = b"""<div class="ocr_page" title="bbox 0 0 100 100">
        <span class="ocr_line" title="bbox 10 10 90 20">Smith &amp; <b>Sons</b></span></div>"""
    assert text_lines(read_with(tmp_path, markup)) == ["Smith & Sons"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (b"just some text", "line 1 does not start with 8 numbers"),
        (b"\xff\x00\x81\x9d\xfe", "is not text"),
        (b"0,0,9,0,9,9,0,9,a,b\n" * 4, "either could be the text"),
        (b"nan,0,9,0,9,9,0,9,a", "line 1"),
        (b"900,900,990,900,990,920,900,920,a", "outside the page"),
        (b"<div class='ocr_page' title='bbox 0 0 9 9'><span", "ends in the middle"),
        (b"<div class='ocr_page'></div>", "no bbox"),
        (b"level\tpage_num\n5\t1", "line 2"),
    ],
)
def test_a_bad_words_file_names_its_fault(tmp_path, words, cause):
    with pytest.raises(DocumentError, match=cause):
        read_with(tmp_path, words)


def test_words_must_cover_every_page(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"")
    with pytest.raises(DocumentError, match="document has 2"):
        read(write_pdf(tmp_path / "a.pdf", [LINES, LINES]), words=tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("‘a’ — ¢ é»", "utf-8"), ("Grüße", "utf-16"), ("Größe", "cp1252"), ("合同金额", "gbk")],
)
def test_plain_text_has_lines_and_paragraphs(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(
        f"\x1b[1mBMW\x00\r\n  {text}\r\n \r\nEnd\n\f".encode(encoding)
    )
    [page] = read(path).pages
    assert text_lines(page) == ["BMW", text, "End"]
    assert [region.text for region in page.regions] == [f"BMW\n{text}", "End"]


def test_an_empty_text_file_is_a_blank_page(tmp_path):
    (path := tmp_path / "a.txt").touch()
    document = read(path)
    assert [page.lines for page in document.pages] == [()]
