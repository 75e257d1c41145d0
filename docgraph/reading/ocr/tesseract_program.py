"""Running the `tesseract` program. It stays alive between pages, as starting it takes 0.1 s."""

import functools
import io
import os
import subprocess
import tempfile
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import regex
from PIL import Image

from docgraph.errors import DocumentError

_ORIENTATION = regex.compile(r"Orientation in degrees: (\d+).*?confidence: ([\d.]+)", regex.DOTALL)


def run(*arguments: str, given: bytes = b"") -> str:
    """What one short run prints."""
    command = ["tesseract", *arguments]
    done = subprocess.run(command, input=given, capture_output=True, env=_environment())
    return done.stdout.decode(errors="replace")


def find_orientation(image: Image.Image) -> tuple[int, float]:
    """The quarter turn that makes a page upright, and how sure that is. Few letters give (0, 0)."""
    image.save(pixels := io.BytesIO(), "PPM")
    options = "--psm", "0", "-l", "osd", "-c", "min_characters_to_try=20"
    found = _ORIENTATION.search(run("stdin", "stdout", *options, given=pixels.getvalue()))
    return (int(found[1]), float(found[2])) if found else (0, 0.0)


def read_hocr(image: Image.Image, *options: str) -> str:
    reader = _reader_for(options)
    # Uncompressed, since PNG takes a tenth of the page's time.
    with tempfile.NamedTemporaryFile(suffix=".pgm") as file:
        image.save(file, "PPM")
        file.flush()
        try:
            markup = reader.read(file.name)
        except BaseException:
            reader.stop()
            raise
    if _answers_each_page():
        _waiting.append(reader)
    return markup


def _reader_for(options: Sequence[str]) -> "_PageReader":
    # A forked process must not talk to its parent's reader, nor two threads to the same one.
    with suppress(IndexError):
        while reader := _waiting.pop():
            if reader.key == (os.getpid(), options) and reader.is_alive():
                return reader
    return _PageReader(options)


class _PageReader:
    """A Tesseract that is told one file's name after another."""

    def __init__(self, options: Sequence[str]) -> None:
        self.key = os.getpid(), options
        self._process = subprocess.Popen(
            ["tesseract", "stdin", "stdout", *options, "-c", "stream_filelist=1", "hocr"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=_environment(),
        )
        self.stop = weakref.finalize(self, _stop, self._process, os.getpid())

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def read(self, path: str) -> str:
        names, output = self._process.stdin, self._process.stdout
        assert names is not None and output is not None
        with suppress(BrokenPipeError):
            os.write(names.fileno(), os.fsencode(path) + b"\n")
        if not _answers_each_page():
            names.close()
        page: list[str] = []
        messages: list[str] = []
        depth = 0
        for raw in output:
            line = raw.decode(errors="replace")
            depth += line.count("<div")
            if depth:
                page.append(line)
            elif "<" not in line and ">" not in line:
                messages.append(line.strip())
            depth -= line.count("</div")
            if page and not depth:
                return "".join(page)
        raise DocumentError(f"Tesseract failed on a page: {' '.join(messages[-5:])}")


# One for each half of a page. A reader ends when it is let go.
_waiting = deque[_PageReader](maxlen=2)


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        with process:
            process.kill()


@functools.cache
def _answers_each_page() -> bool:
    """Before version 5, its output stays in a buffer until it ends."""
    major = regex.search(r"tesseract v?(\d+)", run("--version"))
    return major is not None and int(major[1]) >= 5


def _environment() -> dict[str, str]:
    # Its threads mostly wait for each other; one process a core is far quicker.
    return os.environ | {"OMP_THREAD_LIMIT": "1"}
