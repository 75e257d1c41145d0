import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from docgraph.errors import DocumentError
from docgraph.formats.words.hocr import parse_hocr
from docgraph.reading.ocr import tesseract_program
from docgraph.reading.ocr.tesseract_program import read_hocr
from tests.reading.making import LINES, scan


def text_of(line):
    [page] = parse_hocr(read_hocr(scan([line])))
    return " ".join(segment.text for segment in page.segments)


def waiting_process():
    return tesseract_program._waiting[-1]._process


def test_one_process_reads_page_after_page_and_remembers_none():
    first = parse_hocr(read_hocr(scan()))
    process = waiting_process()
    assert [text_of(line) for line in ["", *LINES]] == ["", *LINES]
    assert parse_hocr(read_hocr(scan())) == first
    assert waiting_process() is process


def test_a_process_that_died_or_has_other_options_is_replaced():
    read_hocr(scan(), "--psm", "6")
    other = waiting_process()
    assert text_of(LINES[0]) == LINES[0]
    assert other.returncode is not None
    waiting_process().kill()
    waiting_process().wait()
    assert text_of(LINES[1]) == LINES[1]


def test_a_failure_gives_its_cause():
    with pytest.raises(DocumentError, match="Failed loading language 'xx'"):
        read_hocr(scan(), "-l", "xx")


def test_an_interrupted_page_is_not_given_to_the_next(monkeypatch):
    text_of(LINES[0])
    write = os.write

    def interrupted(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "write", interrupted)
        text_of(LINES[0])
    assert text_of(LINES[1]) == LINES[1]


def test_threads_get_their_own_pages():
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(text_of, LINES * 2)) == LINES * 2


def test_a_version_that_answers_only_at_its_end(monkeypatch):
    monkeypatch.setattr(tesseract_program, "_waiting", [])
    monkeypatch.setattr(tesseract_program, "_answers_each_page", lambda: False)
    assert [text_of(line) for line in LINES[:2]] == LINES[:2]
