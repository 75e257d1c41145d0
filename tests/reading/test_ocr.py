import pytest
from PIL import Image

from docgraph.components import describe, rebuild
from docgraph.errors import ConfigError
from docgraph.reading.layout.tesseract_blocks import TesseractBlocks
from docgraph.reading.ocr.rapid import RapidOcr
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.reader import Reader
from tests.reading.making import LINES, ink_outside, pictures_of, read, scan, text_lines, write_pdf

ENGINES = pytest.mark.parametrize(
    "engine", [RapidOcr(), Tesseract(enlarge_to=0)], ids=["rapid", "tesseract"]
)
LETTER = [*LINES, "Please settle this account", "within thirty days of receipt"]


@ENGINES
@pytest.mark.parametrize("degrees", [0, 90, 180, 270, -7, 94])
def test_a_turned_scan_is_read_upright(tmp_path, engine, degrees):
    turned = scan(LETTER, (440, 260)).rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
    turned.save(path := tmp_path / "a.png")
    document = read(path, Reader(engine))
    [page], [image] = document.pages, pictures_of(path, reader=Reader(engine))
    assert text_lines(page) == LETTER
    assert (page.turn + degrees + 180) % 360 == pytest.approx(180, abs=1)
    assert ink_outside(image, page) < 0.01


@ENGINES
@pytest.mark.parametrize("lines", [[], ["Invoice"]])
def test_blank_and_one_word_pages(tmp_path, engine, lines):
    scan(lines, (1240, 1754)).save(tmp_path / "a.png")
    [page] = read(tmp_path / "a.png", Reader(engine)).pages
    assert (text_lines(page), page.turn) == (lines, 0)


@ENGINES
@pytest.mark.parametrize("size", [(1, 2), (3000, 2), (3, 900)])
def test_a_sliver_of_an_image_has_no_text(tmp_path, engine, size):
    Image.linear_gradient("L").resize(size).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png", Reader(engine)).segments == []


def test_the_engines_agree_on_where_words_are(tmp_path):
    scan().save(path := tmp_path / "a.png")
    rapid, tesseract = (
        [word.box[::2] for segment in read(path, Reader(engine)).segments for word in segment.words]
        for engine in (RapidOcr(), Tesseract(enlarge_to=0))
    )
    assert sum(rapid, ()) == pytest.approx(sum(tesseract, ()), abs=0.025)


@ENGINES
def test_an_unknown_language_is_a_wrong_setting(tmp_path, engine):
    scan().save(tmp_path / "a.png")
    with pytest.raises(ConfigError, match="language xx"):
        read(tmp_path / "a.png", Reader(engine, language="en+xx"))


def test_scans_and_text_layers_both_get_blocks(tmp_path):
    lines = [*LINES, "", "", *LETTER[3:]]
    scan(lines, (440, 360)).save(tmp_path / "a.png")
    reader = Reader(Tesseract(), TesseractBlocks())
    [scanned] = read(tmp_path / "a.png", reader).pages
    [typeset] = read(write_pdf(tmp_path / "a.pdf", [lines]), reader).pages
    assert "\n".join(region.text for region in scanned.regions).splitlines() == LETTER
    assert [region.text.splitlines() for region in typeset.regions] == [LINES, LETTER[3:]]
    assert typeset.origin == "text layer"


def test_a_reader_survives_a_manifest():
    reader = Reader(Tesseract(segmentation=6), TesseractBlocks(), "de")
    assert rebuild(Reader, describe(reader), trust_code=False) == reader
