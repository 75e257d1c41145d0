import random

import pytest

from docgraph.document import Box, Region
from docgraph.formats.segments import segment_from_text
from docgraph.reading.layout.regions import fill_regions
from docgraph.reading.lines import arrange


def at(text, left, top, width=0.2, height=0.02):
    return segment_from_text(text, Box(left, top, left + width, top + height))


def texts(lines):
    return [[segment.text for segment in line] for line in lines]


@pytest.mark.parametrize(("drop", "lines"), [(0.007, [["a", "b"]]), (0.009, [["a"], ["b"]])])
def test_a_line_needs_more_than_sixty_percent_overlap(drop, lines):
    assert texts(arrange([at("b", 0.5, 0.1 + drop), at("a", 0.1, 0.1)])) == lines


def test_a_tall_segment_does_not_merge_the_lines_beside_it():
    segments = [
        at("logo", 0.7, 0.09, height=0.1),
        *(at(str(n), 0.1, 0.1 + n / 35) for n in range(3)),
    ]
    assert [line[0] for line in texts(arrange(segments))] == ["0", "1", "2"]


@pytest.mark.parametrize("seed", range(20))
def test_a_shuffled_sloping_table_comes_back_in_rows(seed):
    chance = random.Random(seed)
    slope = chance.uniform(-0.05, 0.05)
    rows = [[f"{row}.{column}" for column in range(3)] for row in range(12)]
    segments = [
        at(name, column / 3, 0.1 + row / 40 + slope * column / 3 + chance.uniform(0, 0.003))
        for row, names in enumerate(rows)
        for column, name in enumerate(names)
    ]
    chance.shuffle(segments)
    assert texts(arrange(segments, slope)) == rows


def test_columns_of_prose_are_read_in_turn():
    names = [f"line {row} of the {side} column of prose" for side in "LR" for row in range(8)]
    body = [at(name, 0.08 + n // 8 * 0.44, 0.2 + n % 8 / 40, 0.4) for n, name in enumerate(names)]
    lines = arrange([*body, at("title", 0.4, 0.1)])
    assert texts(lines) == [[name] for name in ["title", *names]]


def test_words_share_a_box_by_their_widths():
    segment = segment_from_text(" 合同  No1 ", Box(0, 0, 0.8, 0.1))
    assert segment.text == "合同 No1"
    assert [x for word in segment.words for x in word.box[::2]] == pytest.approx([0, 0.4, 0.5, 0.8])


@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_in_exactly_one_region(seed):
    chance = random.Random(seed)
    segments = [
        at(f"a{n} b{n} c{n}", chance.uniform(0, 0.8), chance.uniform(0, 0.9)) for n in range(30)
    ]
    found = [
        Region("", at("", chance.random() / 2, chance.random() / 2, 0.3, 0.3).box)
        for _ in range(seed % 5)
    ]
    regions = fill_regions(found, arrange(segments))
    words = [word for region in regions for word in region.text.split()]
    assert sorted(words) == sorted(word.text for segment in segments for word in segment.words)


def test_regions_follow_columns():
    places = {
        "head": (0.1, 0.1, 0.8),
        "left": (0.1, 0.3, 0.3),
        "more": (0.1, 0.36, 0.3),
        "right": (0.6, 0.3, 0.3),
    }
    regions = fill_regions([], arrange(at(text, *place) for text, place in places.items()))
    assert [region.text for region in regions] == list(places)
