import random
import tempfile

import psutil
import pytest

from docgraph.features.terms import CommonTerms
from docgraph.storage.shelf import Shelf, chunks, in_spread, spread


@pytest.mark.parametrize("seed", range(5))
def test_a_shelf_is_a_list_wherever_its_values_lie(seed):
    chance, shelf, values = random.Random(seed), Shelf(len, most_bytes=300), []
    for _ in range(100):
        values.append(chance.randbytes(chance.randrange(40)))
        assert shelf.put(values[-1]).get() == values[-1]
        place = chance.randrange(-len(values), len(values))
        assert shelf[place] == values[place]
    assert list(shelf) == values and list(shelf[5:70:3]) == values[5:70:3]


def test_its_file_has_no_name_and_goes_when_it_is_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    shelf, before = Shelf(len, most_bytes=0), psutil.Process().num_fds()
    shelf.put("secret")
    assert psutil.Process().num_fds() == before + 1 and not list(tmp_path.iterdir())
    shelf.close()
    assert psutil.Process().num_fds() == before


def test_a_folder_that_cannot_be_written_to_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(OSError, match=r"gone.*TMPDIR"):
        Shelf(len, most_bytes=0).put("text")


@pytest.mark.parametrize("count", [1, 1000, 1001, 20_000])
def test_samples_are_bounded_and_reach_from_end_to_end(count):
    values = range(count)
    for sample in (list(spread(values)), [each for each in values if in_spread(each, count)]):
        assert min(count, 500) <= len(set(sample)) == len(sample) <= 1000
        assert sample[0] == 0 and sample[-1] >= 0.99 * (count - 1)
    assert [each for chunk in chunks(values) for each in chunk] == list(values)


def test_counting_keeps_common_terms_among_any_number_of_rare_ones():
    counts = CommonTerms()
    for number in range(500):
        late = ["late"] * (number >= 450)
        counts.add(["early", *late, *(f"{number} {each}" for each in range(1000))], wanted=2)
    assert counts.most_common(2) == [("early", 500), ("late", 50)] and len(counts) <= 200_000
