"""Pages as the pool's jobs: spreading them, taking turns, and looking at them."""

import os
import random
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from docgraph.document import WHOLE_PAGE
from docgraph.errors import DocumentError
from docgraph.formats.image_file import ImageFile
from docgraph.formats.segments import segment_from_text
from docgraph.reading.files import Source
from docgraph.reading.looks import Look, Square
from docgraph.reading.ocr.base import OcrEngine, Recognition
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Limits, Reader, ReadOptions
from tests.reading.making import read, scan, write_pdf

FAILS_LATE, FAILS = 150, 151


@dataclass(frozen=True)
class Meeting(OcrEngine):
    """Signs a folder, waits until it holds so many names, and reads the image's width."""

    folder: str
    names: int = 0

    def recognise(self, image, language):
        (Path(self.folder) / str(os.getpid())).touch()
        wait_for_names(self.folder, self.names)
        if image.width in (FAILS_LATE, FAILS):
            time.sleep(image.width == FAILS_LATE)
            raise DocumentError(f"Width {image.width}")
        return Recognition([segment_from_text(str(image.width), WHOLE_PAGE)], image.size)


def wait_for_names(folder, count):
    deadline = time.monotonic() + 100
    while len(os.listdir(folder)) < count:  # noqa: PTH208
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def book(tmp_path):
    (folder := tmp_path / "book").mkdir()
    return str(folder)


def tiff(path, widths):
    first, *rest = (scan(size=(width, 60)) for width in widths)
    first.save(path, save_all=True, append_images=rest)
    return Source(path)


def pool_of(engine, workers, **options):
    return ReadingPool(Reader(engine), ReadOptions(workers=workers, cache=False, **options))


def test_one_file_is_read_by_every_worker_and_comes_in_order(tmp_path, book):
    with pool_of(Meeting(book, 2), workers=2) as pool:
        [(_, document)] = pool.read([tiff(tmp_path / "a.tif", range(100, 130))])
    assert [int(segment.text) for segment in document.segments] == list(range(100, 130))
    assert len(list(Path(book).iterdir())) == 2


def test_a_long_text_pdf_is_read_as_by_one_process(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [[f"Page {n}", "of many"] for n in range(200)])
    with ReadingPool(Reader(), ReadOptions(workers=2, cache=False)) as pool:
        pool.start()
        [(_, document)] = pool.read([Source(path)])
    assert document == read(path, Reader(), cache=False)


def test_the_first_bad_page_is_the_one_reported(tmp_path, book):
    with pool_of(Meeting(book, 2), workers=2) as pool:
        [(_, error)] = pool.read([tiff(tmp_path / "a.tif", [FAILS_LATE, FAILS, 100])])
    assert str(error) == f"Width {FAILS_LATE}"


def test_a_small_call_passes_one_that_has_every_worker(tmp_path, book):
    long, small = tiff(tmp_path / "a.tif", [100] * 6), write_pdf(tmp_path / "b.pdf", [["Small"]])
    results = []
    with pool_of(Meeting(book, 3), workers=2) as pool:
        reading = threading.Thread(target=lambda: results.extend(pool.read([long])))
        reading.start()
        wait_for_names(book, 2)
        [(_, document)] = pool.read([Source(small)])
        assert (document.segments[0].text, results) == ("Small", [])
        (Path(book) / "go on").touch()
        reading.join()
    assert len(results[0][1].pages) == 6


def test_a_suspended_call_holds_up_no_other(tmp_path, book):
    first = Source(write_pdf(tmp_path / "a.pdf", [["First"]]))
    later = Source(write_pdf(tmp_path / "b.pdf", [["Later"]] * 400))
    with pool_of(Meeting(book, 2), workers=1) as pool:
        suspended = pool.read([first, tiff(tmp_path / "a.tif", [100] * 3)])
        next(suspended)
        wait_for_names(book, 1)
        [(_, document)] = pool.read([later])
        assert len(document.pages) == 400
        assert len(list(Path(book).iterdir())) == 1
        (Path(book) / "go on").touch()
        assert len(next(suspended)[1].pages) == 3


def test_a_call_that_holds_too_much_takes_no_more_files(tmp_path, monkeypatch):
    read(path := write_pdf(tmp_path / "a.pdf"), Reader())
    monkeypatch.setattr("docgraph.reading.workers.crew._MOST_BYTES_AHEAD", 10)
    sources = iter([Source(path)] * 5)
    with ReadingPool(Reader()) as pool:
        next(pool.read(sources))
    assert len(list(sources)) == 4


@pytest.mark.parametrize("name", ["a.jpg", "a.pdf"])
def test_a_cached_scan_gives_the_same_pictures_without_ocr(tmp_path, book, name):
    scan(size=(900, 600)).save(tmp_path / name)
    looks, sources = [Look(100), Square(300, 32)], [Source(tmp_path / name)]
    with ReadingPool(Reader(Meeting(book), dpi=100), ReadOptions(workers=1)) as pool:
        [(_, fresh)] = pool.read(sources, looks)
        next(Path(book).iterdir()).unlink()
        [(_, cached)] = pool.read(sources, looks)
        [(_, spared)] = pool.read(sources, looks, needs_looks=lambda document: False)
    assert [fresh.sights[look][0].size for look in looks] == [(100, 67), (32, 32)]
    assert all(list(fresh.sights[look]) == list(cached.sights[look]) for look in looks)
    assert (spared, spared.sights, list(Path(book).iterdir())) == (fresh, {}, [])


def test_a_scan_is_drawn_once_for_ocr_and_every_look(tmp_path, book, monkeypatch):
    drawn, render = [], ImageFile.render
    monkeypatch.setattr(
        ImageFile, "render", lambda *given: drawn.append(given[1]) or render(*given)
    )
    source = tiff(tmp_path / "a.tif", [100, 101])
    Reader(Meeting(book)).read(source, ReadOptions(cache=False), [Look(50), Square(80, 8)])
    assert drawn == [0, 1]


def test_a_long_files_pictures_are_not_all_in_memory(tmp_path, book, monkeypatch):
    monkeypatch.setattr("docgraph.reading.sights._MOST_HELD_BYTES", 30_000)
    chance, look = random.Random(0), Look(64)
    pages = [Image.frombytes("RGB", (64, 64), chance.randbytes(3 * 64 * 64)) for _ in range(9)]
    pages[0].save(path := tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    sights = Reader(Meeting(book)).read(Source(path), looks=[look]).sights[look]
    assert [page.tobytes() for page in sights] == [page.tobytes() for page in pages]
    assert 0 < sights.held_bytes <= 30_000


class Hanging(Look):
    def take(self, image, page):
        time.sleep(600 * (page.segments[0].text == "Hangs"))
        return image.size


def test_a_page_that_cannot_be_drawn_keeps_the_files_text(tmp_path):
    path, look = write_pdf(tmp_path / "a.pdf", [["Fine"], ["Hangs"], ["Last"]]), Hanging(40)
    with pool_of(Reader().ocr, workers=1, limits=Limits(seconds_per_page=3)) as pool:
        [(_, document)] = pool.read([Source(path)], [look])
    assert [segment.text for segment in document.segments] == ["Fine", "Hangs", "Last"]
    assert max(document.sights[look][0]) == 40
    with pytest.raises(DocumentError, match="seconds_per_page"):
        list(document.sights[look])
