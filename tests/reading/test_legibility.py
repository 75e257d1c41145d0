import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from docgraph.errors import ConfigError, DocumentError
from docgraph.reading.layout.tesseract_blocks import TesseractBlocks
from docgraph.reading.ocr import tesseract_packs
from docgraph.reading.ocr.dark_ground import dark_on_light
from docgraph.reading.ocr.rapid import RapidOcr
from docgraph.reading.ocr.rapid_networks import alphabet
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.reader import Reader
from tests.reading.making import LINES, read, text_lines

ENGINES = pytest.mark.parametrize(
    "engine", [RapidOcr(), Tesseract(enlarge_to=0)], ids=["rapid", "tesseract"]
)
LETTER = [*LINES, "Please settle this account", "within thirty days of receipt", "Thank you again"]
FOREIGN = {
    "russian": ["Накладная № 77", "Продавец: Южный Берег", "Всего к оплате: 9 100,00"],
    "greek": ["Απόδειξη λιανικής 77", "Πωλητής: Νότια Ακτή", "Πληρωτέο ποσό: 9.100,00"],
    "hebrew": ["קבלה מספר 77", "מוכר: חוף הדרום ושותפיו", "סכום לתשלום בשקלים"],
    "vietnamese": ["Đơn hàng số 77", "Người bán: Công ty Biển Đông", "Tổng cộng tiền hàng 9.100"],
}


def printed(lines, family="DejaVu Sans", size=28):
    image = Image.new("L", (640, 60 + round(1.7 * size) * len(lines)), "white")
    font = ImageFont.truetype(font_manager.findfont(family), size)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((30, 25 + round(1.7 * size) * row), line, "black", font)
    return image


def page_of(tmp_path, image, engine, language="en"):
    image.save(tmp_path / "a.png")
    return read(tmp_path / "a.png", Reader(engine, language=language)).pages[0]


def noisy(image, blur=2.0, grain=60):
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) * 0.8 + 25
    pixels += np.random.default_rng(0).normal(0, grain, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def smeared(image):
    box = (0, 160, 640, 255)
    image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(6)), box)
    return image


@ENGINES
@pytest.mark.parametrize("language", FOREIGN)
def test_a_page_in_another_script_is_refused(tmp_path, engine, language):
    with pytest.raises(DocumentError, match=r"letters .* data\.reader\.language"):
        page_of(tmp_path, printed(FOREIGN[language]), engine)


def test_a_classifier_gets_a_page_in_another_script_with_a_doubt(tmp_path):
    printed(FOREIGN["russian"]).save(tmp_path / "a.png")
    [page] = read(tmp_path / "a.png", Reader(Tesseract(enlarge_to=0), TesseractBlocks())).pages
    assert "data.reader.language" in page.doubt


def test_one_clear_line_does_not_clear_a_page_in_another_script(tmp_path):
    with pytest.raises(DocumentError, match="letters"):
        page_of(tmp_path, printed(["2024-05-03", *FOREIGN["russian"]]), Tesseract(enlarge_to=0))


@ENGINES
def test_a_line_in_another_script_is_a_doubt(tmp_path, engine):
    page = page_of(tmp_path, printed([*LETTER, FOREIGN["russian"][1]]), engine)
    assert text_lines(page)[:6] == LETTER
    assert "letters" in page.doubt


@pytest.mark.parametrize("language", ["vi", "ru", "ko", "el", "ar", "th", "he", "hi"])
def test_rapidocr_refuses_a_language_whose_letters_it_lacks(tmp_path, language):
    with pytest.raises(ConfigError, match="Tesseract"):
        page_of(tmp_path, printed(LINES), RapidOcr(), language)


def test_rapidocr_has_the_letters_of_the_languages_that_it_takes():
    lower = "áàâäãåāăąæćčċçďđðéèêëēėęěəğģġħíìîïīįķĺļľłńňņñóòôöõōőøœŕřśšşșťţțþúùûüūůűųŵýÿŷźžż"
    assert set(lower + lower.upper() + "ßıİ合同發票のカ") <= set(alphabet())


@ENGINES
@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image.filter(ImageFilter.GaussianBlur(7)),
        lambda image: image.reduce(6),
        lambda image: image.point(lambda level: 243 + level * 12 // 255),
        noisy,
        smeared,
    ],
    ids=["blurred", "tiny", "faint", "noisy", "smeared"],
)
def test_a_spoilt_page_is_doubted_and_not_refused(tmp_path, engine, spoil):
    assert page_of(tmp_path, spoil(printed(LETTER)), engine).doubt


@ENGINES
@pytest.mark.parametrize("lines", [LETTER, [*LINES, "-" * 40, "*" * 30, "Name ________"], []])
def test_an_ordinary_scan_is_not_doubted(tmp_path, engine, lines):
    assert page_of(tmp_path, noisy(printed(lines), 0.6, 4), engine).doubt is None


@pytest.mark.parametrize("ground", [0, 70, 140])
@pytest.mark.parametrize("box", [(0, 0, 640, 348), (0, 116, 640, 162), (212, 116, 380, 162)])
def test_tesseract_reads_white_on_dark(tmp_path, ground, box):
    image = printed(LETTER)
    light = ImageOps.invert(image.crop(box)).point(lambda v: ground + v * (255 - ground) // 255)
    image.paste(light, box)
    lines = text_lines(page_of(tmp_path, image, Tesseract(enlarge_to=0)))
    assert lines == LETTER


def test_borders_photos_and_bold_headings_are_not_redrawn():
    image = printed(["BOB 88", "Harbour", "", ""], "DejaVu Sans:bold", 70)
    spots = Image.fromarray(np.random.default_rng(0).integers(0, 220, (20, 40), np.uint8))
    image.paste(spots.resize((400, 200), Image.BICUBIC), (100, 290))
    image = ImageOps.expand(image, 40, "black")
    assert dark_on_light(image).tobytes() == image.tobytes()


@pytest.mark.parametrize("folder", ["", "script/"])
def test_installed_packs_go_by_their_own_names_and_by_iso_codes(tmp_path, monkeypatch, folder):
    (tmp_path / "script").mkdir()
    packs = [f"{folder}Latin", "ben", "deu", "est", "chi_tra"]
    for pack in packs:
        (tmp_path / f"{pack}.traineddata").touch()
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    uncached = tesseract_packs.available_packs.__wrapped__
    monkeypatch.setattr(tesseract_packs, "available_packs", uncached)
    assert tesseract_packs.installed_packs("Latin+bn+DE+et+zh-tw") == packs
