from dataclasses import dataclass

import torch

from docgraph.encoders.base import ImageEncoder
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.reading.files import Source
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader, ReadOptions
from tests.reading.making import write_pdf


@dataclass(frozen=True)
class Measuring(ImageEncoder):
    """A user's encoder, which knows nothing of looks. Its one feature is the page's longer side."""

    page_size: int = 64
    width = 1

    def load(self):
        return torch.nn.Identity()

    def encode(self, page, boxes, whole_page):
        return torch.full((whole_page + len(boxes), 1), float(max(page.size)))

    def bundle(self, folder):
        return self

    def located(self, parent):
        return self


def test_features_are_made_while_reading_and_once_cached_need_no_worker(tmp_path, monkeypatch):
    builder = LineGraphBuilder(image_encoder=Measuring())
    sources = [Source(write_pdf(tmp_path / "a.pdf", [["One"], ["Two", "Three"]]))] * 2

    def features():
        with ReadingPool(Reader(), ReadOptions(workers=1)) as pool:
            readings = [reading for _, reading in builder.read(pool, sources)]
        assert not any(reading.document.sights for reading in readings)
        return [[page.tolist() for page in builder.image_features(each)] for each in readings]

    assert features() == [[[[64]] * 2, [[64]] * 3]] * 2
    monkeypatch.setattr("sys.executable", "no such program")
    assert features() == [[[[64]] * 2, [[64]] * 3]] * 2
