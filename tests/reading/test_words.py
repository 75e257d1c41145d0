import pytesseract
import pytest

from docgraph.errors import DocumentError
from docgraph.reading.files import Source
from docgraph.reading.images import page_images
from tests.reading.making import LINES, read, scan, text_lines, write_pdf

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
    image = scan().resize((880, 340))
    hocr = read_with(tmp_path, pytesseract.image_to_pdf_or_hocr(image, extension="hocr"))
    assert hocr == read_with(tmp_path, pytesseract.image_to_data(image).encode())
    assert text_lines(hocr) == LINES
    assert hocr.segments[0].box.left == pytest.approx(31 / 440, abs=0.01)


def test_hocr_with_lines_alone(tmp_path):
    markup = b"""<div class="ocr_page" title="bbox 0 0 100 100">
        <span class="ocr_line" title="bbox 10 10 90 20">Smith &amp; <b>Sons</b></span></div>"""
    assert text_lines(read_with(tmp_path, markup)) == ["Smith & Sons"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (b"just some text", "line 1 does not start with 8 numbers"),
        (b"\xff\x00\x81\x9d\xfe", "is not text"),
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
    [image] = page_images(Source(path), document)
    assert [page.lines for page in document.pages] == [()]
    assert image.getextrema() == ((255, 255),) * 3
