import random

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from docgraph.reading.layout.tesseract_blocks import TesseractBlocks
from docgraph.reading.ocr.halves import halves
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.reader import Reader
from tests.reading.making import LINES, read, scan, text_lines

WORDS = " ".join(LINES).split()


def columns(seed):
    """Two columns whose gaps are out of line, a little askew, and one perhaps shaded."""
    chance = random.Random(seed)
    size, paper = chance.randint(11, 24), chance.randint(170, 255)
    image = Image.new("L", (40 * size, 44 * size), paper)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(size)
    draw.rectangle([21 * size, 0, 39 * size, 44 * size], paper - 50 * (seed % 2))
    for left, top in [(size, size), (22 * size, 1.7 * size)]:
        for row in range(28):
            line = " ".join(chance.sample(WORDS, 4))
            draw.text((left, top + 1.4 * size * row), line, 0, font)
    return image.rotate(chance.uniform(-1.4, 1.4), Image.BICUBIC, fillcolor=paper), paper


@pytest.mark.parametrize("seed", range(8))
def test_each_letter_is_whole_in_one_half(seed):
    image, paper = columns(seed)
    ink, top, bottom = (np.asarray(each) < paper / 2 for each in [image, *halves(image)])
    assert np.array_equal(top ^ bottom, ink)
    _, letters = cv2.connectedComponents(ink.view(np.uint8))
    assert set(letters[top]).isdisjoint(letters[bottom])
    assert 0.4 < top.sum() / ink.sum() < 0.6


def test_a_page_with_little_print_or_no_gap_stays_whole():
    hatched, _ = columns(0)
    for left in range(0, hatched.width, hatched.width // 8):
        ImageDraw.Draw(hatched).line([left, 0, left, hatched.height], 0, 2)
    for image in (scan(), hatched, Image.new("L", (1, 3000)), Image.new("L", (3000, 1))):
        assert halves(image) == [image]


def test_the_halves_give_the_page_in_order(tmp_path):
    lines = [f"Paid {row + 20} to {LINES[0]} by bank transfer" for row in range(8)]
    image = scan(lines, (760, 380))
    assert len(halves(image)) == 2
    image.save(tmp_path / "a.png")
    reader = Reader(Tesseract(enlarge_to=0, halve=True), TesseractBlocks())
    [page] = read(tmp_path / "a.png", reader).pages
    assert text_lines(page) == lines
    assert "\n".join(region.text for region in page.regions).splitlines() == lines
    assert page.lines[-1][0].box.top == pytest.approx(325 / 380, abs=0.02)
