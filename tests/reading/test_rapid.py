"""What makes RapidOCR fast must cost no text."""

import importlib.resources
import random
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw, ImageFont

from docgraph.formats.segments import WORD
from docgraph.reading.ocr import rapid_finder, rapid_line, rapid_page
from docgraph.reading.ocr.rapid import RapidOcr
from docgraph.reading.ocr.rapid_networks import alphabet, sign_scores, text_chances
from docgraph.reading.ocr.rapid_signs import Mark, likeliest


def drawn(rows, size, mode="L", ink="black", paper="white"):
    image = Image.new(mode, size, paper)
    for top, height, text in rows:
        ImageDraw.Draw(image).text((20, top), text, ink, ImageFont.load_default(height))
    return image


def texts(image):
    found = RapidOcr().recognise(image, "en").segments
    return [part.text for part in sorted(found, key=lambda part: part.box.top)]


def marks(*signs, weight=1.0):
    chances = [sign if isinstance(sign, dict) else {sign: 1.0} for sign in signs]
    return [Mark((i + 0.5) / len(signs), each, weight) for i, each in enumerate(chances)]


def test_the_changed_recogniser_reads_what_the_original_does():
    image = drawn([(4, 34, "Total 9.10")], (320, 48))
    # The signs for "ten" and "work", which are not among the common ones.
    for bar in [(200, 22, 238, 25), (218, 5, 221, 43), (254, 9, 286, 12), (268, 9, 271, 39)]:
        ImageDraw.Draw(image).rectangle(bar, "black")
    ImageDraw.Draw(image).rectangle((250, 37, 290, 40), "black")
    pixels = np.asarray(image)
    common, may_be_rare, rare = sign_scores(pixels)
    scores = np.pad(common, [(0, 0), (0, rare.shape[1])], constant_values=-np.inf)
    scores[may_be_rare, common.shape[1] :] = rare

    path = importlib.resources.files("rapidocr") / "models" / "PP-OCRv6_rec_small.onnx"
    original = onnxruntime.InferenceSession(str(path))
    signs = ["", *original.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    [[chances]] = original.run(None, {"x": np.tile(pixels / np.float32(127.5) - 1, (1, 3, 1, 1))})

    def read(signs, scores):
        return "".join(dict.fromkeys(signs[best].strip() for best in scores.argmax(axis=1)))

    assert read(alphabet(), scores) == read(signs, chances) == "Total9.10十工"
    assert sorted(alphabet()) == sorted(signs)
    assert may_be_rare.mean() < 0.5


def test_large_print_is_found_at_a_small_size(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        rapid_finder, "text_chances", lambda shown: sizes.append(shown.size) or text_chances(shown)
    )
    assert texts(drawn([(60, 120, "Harbour Mills")], (900, 300))) == ["Harbour Mills"]
    assert sum(sizes) < 900 * 300 / 8


def test_small_print_is_kept_beside_much_large_print():
    rows = [(20 + 90 * row, 64, "Harbour Mills and Company") for row in range(6)]
    rows += [(580, 15, "Registered in Leeds"), (600, 15, "Account 4471 0932")]
    assert texts(drawn(rows, (900, 640))) == [text for _, _, text in rows]


@pytest.mark.parametrize(
    "ink, paper", [("white", "navy"), ("#d00000", "#00a000"), ("#bbb", "#eee")]
)
def test_print_of_any_colour_is_read(ink, paper):
    assert texts(drawn([(20, 30, "Total 914.50")], (260, 80), "RGB", ink, paper)) == [
        "Total 914.50"
    ]


def test_a_long_run_of_one_digit_keeps_its_length():
    image = drawn([(20, 40, "Ref 00000001110003")], (480, 90)).resize((330, 90), Image.LANCZOS)
    assert texts(image) == ["Ref 00000001110003"]


def settled(monkeypatch, glanced, *looks):
    """The line, given a glance and closer looks that each cover all of it."""
    looks = list(looks)

    def look(pixels, quad, accents, look, left, right):
        return [mark for mark in looks.pop(0) if left < mark.place < right]

    monkeypatch.setattr(rapid_line, "_look", look)
    return rapid_line.settle(None, None, False, glanced)


def test_closer_looks_outvote_a_glance_and_disagreement_lowers_sureness(monkeypatch):
    glanced = marks(*"9.", {"3": 0.8, "8": 0.2}, "0", weight=0.5)
    agreed = settled(monkeypatch, glanced, marks(*"9.30"))
    disputed = settled(monkeypatch, glanced, marks(*"9.80"), marks(*"9.80"))
    assert (agreed.text, disputed.text) == ("9.30", "9.80")
    assert min(disputed.sureness) < 0.8 < 0.9 < min(agreed.sureness)


@pytest.mark.parametrize("seed", range(30))
def test_a_closer_look_mends_its_part_of_a_line_and_leaves_the_rest(monkeypatch, seed):
    chance = random.Random(seed)
    text = "".join(chance.sample("abcdefghijkmnpqrstuvwxyz", chance.randint(4, 24)))
    glanced, at = marks(*text, weight=0.5), chance.randrange(len(text) - 1)
    glanced[at] = glanced[at]._replace(chances={"o": 0.6, text[at]: 0.4})
    if chance.random() < 0.5:
        del glanced[at + 1]
    line = settled(monkeypatch, glanced, marks(*text), marks(*text))
    assert line.text == text
    assert len(line.sureness) == len(line.places) == len(text)


@pytest.mark.parametrize(
    "before, chances, after, text",
    [
        ("Leve", {"1": 0.6, "l": 0.4}, " 6", "Level 6"),
        ("RM", {"O": 0.6, "0": 0.4}, ".55", "RM0.55"),
        ("Unit 12", {".": 0.7, ",": 0.3}, " Leeds", "Unit 12, Leeds"),
        ("12", {".": 0.7, ",": 0.3}, "50", "12.50"),
        ("12", {".": 0.3, ",": 0.7}, "50", "12,50"),
        ("Mc", {"D": 0.97, "d": 0.03}, "onald", "McDonald"),
    ],
)
def test_neighbours_settle_only_what_is_in_doubt(before, chances, after, text):
    assert likeliest(marks(*before, chances, *after)).text == text


def test_reading_imports_no_slow_package():
    program = (
        "import sys; from PIL import Image; from docgraph.reading.ocr.rapid import RapidOcr;"
        "RapidOcr().recognise(Image.linear_gradient('L'), 'en');"
        "print({'rapidocr', 'onnx', 'shapely', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def others(line):
    return {word[0]: line.others(*word.span()) for word in WORD.finditer(line.text)}


def test_a_word_keeps_the_readings_that_lost_likeliest_first(monkeypatch):
    glanced = marks(*"RM 9.", {"3": 0.6, "8": 0.4}, "0", weight=0.5)
    second = marks(*"RM 9.", {"6": 0.6, "8": 0.4}, "0")
    line = settled(monkeypatch, glanced, second, marks(*"RM 9.80"))
    assert others(line) == {"RM": (), "9.80": ("9.60", "9.30")}


@pytest.mark.parametrize(
    "glanced, text, lost",
    [
        (("2", "1", {"2": 0.8, "7": 0.2}), "2.12", {"2.12": ("212",)}),
        ((*"2.12", {"4": 0.8, "": 0.2}), "2.12", {"2.12": ("2.124",)}),
        (("2", {"．": 0.8, ",": 0.2}, *"12"), "2.12", {"2.12": ()}),
        (("2", {" ": 0.8, ".": 0.2}, *"12"), "2.12", {"2.12": ()}),
        ((*"1/2/189", ":", {"3": 0.8, "8": 0.2}, "0"), "1/2/189:80", {"9:80": ("9:30",)}),
    ],
)
def test_a_lost_reading_is_one_whole_word(monkeypatch, glanced, text, lost):
    line = settled(monkeypatch, marks(*glanced, weight=0.5), marks(*text), marks(*text))
    assert lost.items() <= others(line).items()


def test_a_page_s_words_have_their_lost_readings(monkeypatch):
    def mistaken(*line):
        wrong = {"8": 0.8, "4": 0.2}
        return [m._replace(chances=wrong) if m.sign == "4" else m for m in rapid_line.glance(*line)]

    monkeypatch.setattr(rapid_page, "glance", mistaken)
    [segment] = RapidOcr().recognise(drawn([(20, 30, "Total 914.50")], (260, 80)), "en").segments
    words = [(word.text, word.others) for word in segment.words]
    assert words == [("Total", ()), ("914.50", ("918.50",))]


@pytest.mark.parametrize("size", [(480, 640), (800, 384)])
def test_a_large_page_gives_the_same_lines_in_strips(monkeypatch, size):
    text = "Harbour Mills and Company " * (size[0] // 280)
    tops = range(15, size[1] - 30, 37)
    grey = np.asarray(drawn([(top, 20, text) for top in tops], size))

    def boxes():
        quads = rapid_finder._detect(grey, 1.0)
        return np.array(sorted(quads, key=lambda quad: quad[0, 1]))

    whole, shown = boxes(), []
    monkeypatch.setattr(rapid_finder, "_MOST_AT_ONCE", 160_000)
    monkeypatch.setattr(
        rapid_finder, "text_chances", lambda strip: shown.append(strip.size) or text_chances(strip)
    )
    assert len(whole) == len(tops)
    assert boxes() == pytest.approx(whole, abs=6)
    assert max(shown) <= 160_000
