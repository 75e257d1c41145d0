"""What is read from one content is never kept or given as another's."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from docgraph.document import WHOLE_PAGE
from docgraph.errors import FileChangedError
from docgraph.formats.segments import segment_from_text
from docgraph.reading.files import Source
from docgraph.reading.looks import Look
from docgraph.reading.ocr.base import OcrEngine, Recognition
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader, ReadOptions
from tests.reading.making import scan, write_pdf


@dataclass(frozen=True)
class Meddling(OcrEngine):
    """Reads an image's width, and meanwhile copies one file over another."""

    new: str
    old: str
    without_end: bool = False

    def recognise(self, image, language):
        if self.without_end or Path(self.new).read_bytes() != Path(self.old).read_bytes():
            shutil.copyfile(self.new, self.old)
        return Recognition([segment_from_text(str(image.width), WHOLE_PAGE)], image.size)


def texts(reader, *sources):
    with ReadingPool(reader, ReadOptions(workers=1)) as pool:
        results = [result for _, result in pool.read(sources)]
    return [each if isinstance(each, Exception) else each.segments[0].text for each in results]


def picture(path, width):
    scan(size=(width, 60)).save(path)
    return Source(path)


def test_a_file_overwritten_in_the_queue(tmp_path):
    old, new = (write_pdf(tmp_path / f"{name}.pdf", [[name]]) for name in ("Old", "New"))
    copy = shutil.copy(old, tmp_path / "copy.pdf")
    reader = Reader(Meddling(str(new), str(old)))
    assert texts(reader, picture(tmp_path / "a.png", 100), Source(old)) == ["100", "New"]
    assert texts(reader, Source(copy)) == ["Old"]


def test_a_words_file_overwritten_in_the_queue(tmp_path):
    old, new, copy = (tmp_path / f"{name}.txt" for name in ("old", "new", "copy"))
    for path, text in ((old, "Old"), (new, "New"), (copy, "Old")):
        path.write_text(f"1,1,50,1,50,20,1,20,{text}\n")
    first, reader = picture(tmp_path / "a.png", 100), Reader(Meddling(str(new), str(old)))
    assert texts(reader, first, Source(first.path, old)) == ["100", "New"]
    assert texts(reader, Source(first.path, copy)) == ["Old"]


def test_a_file_overwritten_while_it_is_read(tmp_path):
    old, new = picture(tmp_path / "old.png", 100), picture(tmp_path / "new.png", 200)
    assert texts(Reader(Meddling(str(new.path), str(old.path))), old) == ["200"]


def test_a_file_that_keeps_changing_is_an_error(tmp_path):
    old, new = picture(tmp_path / "old.png", 100), picture(tmp_path / "new.png", 200)
    [error] = texts(Reader(Meddling(str(new.path), str(old.path), without_end=True)), old)
    assert isinstance(error, FileChangedError)


def test_a_cached_file_that_changes_before_it_is_drawn_is_read_again(tmp_path):
    old, new = picture(tmp_path / "old.png", 100), picture(tmp_path / "new.png", 200)
    first, look = picture(tmp_path / "a.png", 300), Look(500)
    reader = Reader(Meddling(str(new.path), str(old.path)))
    original = old.path.read_bytes()
    copy = tmp_path / "copy.png"
    copy.write_bytes(original)
    assert texts(reader, Source(copy)) == ["100"]
    old.path.write_bytes(original)
    with ReadingPool(reader, ReadOptions(workers=1)) as pool:
        _, (_, document) = pool.read([first, old], [look])
    assert (document.segments[0].text, document.sights[look][0].width) == ("200", 200)
