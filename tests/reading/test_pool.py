import errno
import itertools
import os
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from docgraph.errors import BugError, ConfigError, DocumentError
from docgraph.reading.files import Source
from docgraph.reading.ocr.base import OcrEngine, Recognition
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.pool import ReadingPool, usable_cores
from docgraph.reading.reader import Limits, Reader, ReadOptions
from tests.reading.making import read, scan, write_pdf

HANGS, CRASHES, RAISES, SLOW = 101, 102, 103, 104
UPSETS_PILLOW, MISUSES_PILLOW, LACKS_A_FILE, FILLS_THE_DISK = 105, 106, 107, 108


@dataclass(frozen=True)
class Fragile(OcrEngine):
    """Fails as a native library might, in the way that the image's width asks for."""

    def recognise(self, image, language):
        print("chatter", flush=True)
        if image.width == CRASHES:
            os.kill(os.getpid(), signal.SIGKILL)
        if image.width == RAISES:
            raise ZeroDivisionError
        if image.width == UPSETS_PILLOW:
            Image.frombytes("L", image.size, b"cut off")
        if image.width == MISUSES_PILLOW:
            image.resize(None)
        if image.width == LACKS_A_FILE:
            Path("/no/such/weights").read_bytes()
        if image.width == FILLS_THE_DISK:
            raise OSError(errno.ENOSPC, "No space left on device")
        time.sleep({HANGS: 600, SLOW: 0.5}.get(image.width, 0))
        return Recognition([], image.size)


def numbered(folder, count):
    return [Source(write_pdf(folder / f"{n}.pdf", [[f"File {n}"]])) for n in range(count)]


def test_results_come_in_order_with_errors_in_place(tmp_path):
    first, second = numbered(tmp_path, 2)
    (tmp_path / "junk.pdf").write_bytes(b"junk")
    os.mkfifo(tmp_path / "pipe.pdf")
    bad = [Source(tmp_path / name) for name in ("junk.pdf", "missing.pdf", "pipe.pdf")]
    sources = [first, *bad, Source(first.path, tmp_path / "lost.txt"), second]
    with ReadingPool(Reader()) as pool:
        order, results = zip(*pool.read(sources), strict=True)
    assert list(order) == sources
    causes = ["not a PDF", "no such file", "not a regular file", "no words file"]
    assert all(cause in str(error) for cause, error in zip(causes, results[1:-1], strict=True))
    assert results[-1] == read(second.path, Reader(), cache=False)


def test_a_hang_or_crash_costs_only_its_own_file(tmp_path, capfd):
    for width in (HANGS, CRASHES, RAISES):
        fragile(tmp_path, width)
    # Together these pages take longer than the limit, which is for each.
    page = scan(size=(SLOW, 60))
    page.save(tmp_path / "slow.tif", save_all=True, append_images=[page] * 7)
    options = ReadOptions(limits=Limits(seconds_per_page=3), workers=2)
    with ReadingPool(Reader(Fragile()), options) as pool:
        results = pool.read(map(Source, sorted(tmp_path.iterdir())))
        hung, crashed, raised, slow = (result for _, result in results)
    assert "seconds_per_page" in str(hung)
    assert "crashed" in str(crashed)
    assert "ZeroDivisionError" in str(raised)
    assert len(slow.pages) == 8
    assert capfd.readouterr().out == ""


def fragile(folder, width):
    scan(size=(width, 60)).save(folder / f"{width}.png")
    return Source(folder / f"{width}.png")


def test_a_bug_is_told_from_a_damaged_file_and_from_a_full_disk(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("docgraph.reading.workers.process.log.handlers", [caplog.handler])
    widths = UPSETS_PILLOW, RAISES, MISUSES_PILLOW, LACKS_A_FILE
    with ReadingPool(Reader(Fragile()), ReadOptions(workers=1)) as pool:
        damaged, *bugs = (error for _, error in pool.read(fragile(tmp_path, w) for w in widths))
        with pytest.raises(ConfigError, match="TMPDIR"):
            list(pool.read([fragile(tmp_path, FILLS_THE_DISK)]))
    assert (type(damaged), "cannot be read" in str(damaged)) == (DocumentError, True)
    assert [(type(bug), "A bug" in str(bug)) for bug in bugs] == [(BugError, True)] * 3
    assert "in recognise\n    raise ZeroDivisionError" in caplog.text


def test_a_dropped_reading_frees_its_worker(tmp_path):
    first, last = numbered(tmp_path, 2)
    with ReadingPool(Reader(Fragile()), ReadOptions(workers=1, cache=False)) as pool:
        results = pool.read([first, *[fragile(tmp_path, HANGS)] * 3])
        next(results)
        del results
        [(_, document)] = pool.read([last])
    assert document.segments[0].text == "File 1"


ABANDONING_SCRIPT = """
import pathlib, sys
from docgraph.reading.files import Source
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader, ReadOptions
from tests.reading.test_pool import Fragile

pool = ReadingPool(Reader(Fragile()), ReadOptions(workers=1, cache=False))
results = pool.read(Source(pathlib.Path(name)) for name in sys.argv[1:])
next(results)
"""


def test_an_abandoned_reading_does_not_hold_up_the_exit(tmp_path):
    files = [numbered(tmp_path, 1)[0].path, *[fragile(tmp_path, HANGS).path] * 3]
    (scratch := tmp_path / "scratch").mkdir()
    subprocess.run(
        [sys.executable, "-c", ABANDONING_SCRIPT, *files],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,  # The pipes end only when the workers have gone too.
        check=True,
        timeout=120,
    )
    assert not list(scratch.iterdir())


def test_a_worker_takes_a_core_only_while_it_reads(tmp_path):
    slow, hangs = fragile(tmp_path, SLOW), fragile(tmp_path, HANGS)
    with ReadingPool(Reader(Fragile()), ReadOptions(workers=2, cache=False)) as pool:
        list(pool.read([slow]))
        assert pool.spare_cores() == usable_cores()
        results = pool.read([slow, hangs])
        next(results)
        assert pool.spare_cores() == usable_cores() - 1


def test_cached_files_start_no_worker_and_stream(tmp_path, monkeypatch):
    [source] = numbered(tmp_path, 1)
    document = read(source.path, Reader())
    monkeypatch.setattr(sys, "executable", "no such program")
    with ReadingPool(Reader()) as pool:
        assert next(pool.read(itertools.repeat(source))) == (source, document)


def test_threads_share_a_pool(tmp_path):
    with ReadingPool(Reader()) as pool, ThreadPoolExecutor(4) as threads:
        results = list(
            threads.map(lambda source: next(pool.read([source])), numbered(tmp_path, 12))
        )
    assert [found.segments[0].text for _, found in results] == [f"File {n}" for n in range(12)]


def test_missing_tesseract_stops_the_run_with_the_install_command(tmp_path, monkeypatch):
    scan(["Never read"]).save(tmp_path / "a.png")
    monkeypatch.setenv("PATH", str(tmp_path))
    with ReadingPool(Reader(Tesseract())) as pool, pytest.raises(ConfigError, match="install tess"):
        list(pool.read([Source(tmp_path / "a.png")]))


def test_without_the_cache_nothing_stays_on_disk(tmp_path, monkeypatch):
    scan().save(tmp_path / "a.png")
    monkeypatch.setenv("DOCGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with ReadingPool(Reader(Tesseract(enlarge_to=0)), ReadOptions(cache=False)) as pool:
        [(_, document)] = pool.read([Source(tmp_path / "a.png")])
    assert document.segments
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


UNGUARDED_SCRIPT = """
import dataclasses, pathlib, time
from docgraph.reading.files import Source
from docgraph.reading.ocr.base import OcrEngine
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader

@dataclasses.dataclass(frozen=True)
class Stuck(OcrEngine):
    def recognise(self, image, language):
        print("reading", flush=True)
        time.sleep(120)

list(ReadingPool(Reader(Stuck())).read([Source(pathlib.Path(__file__).with_name("a.png"))]))
"""


def test_a_worker_serves_an_unguarded_script_and_dies_with_it(tmp_path):
    scan().save(tmp_path / "a.png")
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], stderr=subprocess.PIPE
    ) as script:
        assert script.stderr.readline() == b"reading\n"
        script.kill()
        # The pipe ends only when the worker, which shares it, has gone too.
        assert select.select([script.stderr], [], [], 60)[0]
        assert script.stderr.read() == b""
