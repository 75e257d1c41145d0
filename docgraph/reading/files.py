"""Finding documents in folders, and telling what kind each one is."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import filetype

from docgraph.errors import DocumentError
from docgraph.reading.words_folder import WORDS_SUFFIXES, WordsFolder

log = logging.getLogger(__name__)

Kind = Literal["pdf", "image", "text"]

# .txt is not here: in a folder it is a document only where the caller says so.
DOCUMENT_SUFFIXES = frozenset(
    {".pdf", ".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".jp2", ".avif", ".heic", ".heif"}
)
_SIDECAR_SUFFIXES = frozenset({*WORDS_SUFFIXES, ".xlsx", ".json", ".jsonl", ".yaml", ".yml", ".md"})
_STRAY_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"})
_HEAD_BYTES = 1024


@dataclass(frozen=True)
class Source:
    """A file to read, with the user's own OCR file if any. `name` is its path in records."""

    path: Path
    words: Path | None = None
    name: str = ""
    # Why `words` must not be taken for this file's.
    words_fault: str | None = None

    def __post_init__(self) -> None:
        if not self.name:
            object.__setattr__(self, "name", str(self.path))


def is_stray(path: str | Path) -> bool:
    """Whether this is a hidden file, or one that an operating system or office program left."""
    path = Path(path)
    return (
        (path.name.startswith((".", "~$")) and path.name != "..")
        or path.name.lower() in _STRAY_NAMES
        or "__MACOSX" in path.parts
    )


def is_document(path: Path, plain_text: bool = False) -> bool:
    """Whether a file in a folder is a document: by its extension or, failing that, its content."""
    suffix = path.suffix.lower()
    if suffix in DOCUMENT_SUFFIXES or (plain_text and suffix == ".txt"):
        return True
    if suffix in _SIDECAR_SUFFIXES or not path.is_file():
        return False
    try:
        return _sniff(_head(path)) is not None
    except OSError:
        return False


def kind_of(path: Path) -> Kind:
    """Tell a file's kind by its content. Only plain text is told by its extension."""
    head = _head(path)
    if path.suffix.lower() == ".txt":
        # Words such as "BM" or "%PDF-" can open a text too.
        return (_sniff(head) if b"\0" in head or head.startswith(b"%PDF-") else None) or "text"
    if not head:
        raise DocumentError("The file is empty.")
    if kind := _sniff(head):
        return kind
    raise DocumentError(
        "The file is not a PDF, an image or a .txt file, or its start is damaged; "
        "save it again as PDF, PNG, JPEG, WebP or TIFF."
    )


def find_documents(
    paths: Iterable[str | Path], words: Path | None = None, plain_text: bool = False
) -> Iterator[Source]:
    """The files given, and the documents under the folders given, in sorted order."""
    found = ((source, Path(given)) for given in paths for source in _under(str(given), plain_text))
    if not words:
        yield from (source for source, _ in found)
        return
    folder, listed = WordsFolder(words), list(found)
    matches = folder.match({source.path: root for source, root in listed})
    for source, _ in listed:
        match = matches[source.path]
        yield replace(source, words=match.path, words_fault=match.fault)


def _under(given: str, plain_text: bool) -> Iterator[Source]:
    root = Path(given)
    if not os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises on a name too long
        yield Source(root, name=given)
        return
    for path in _walk(root, plain_text, frozenset()):
        name = os.path.join(given, path.relative_to(root))  # noqa: PTH118 - keeps "./"
        yield Source(path, name=name)


def _walk(folder: Path, plain_text: bool, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link back to a folder that holds it.
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # Reading it gives an error record with the cause.
        return
    skipped = []
    for path in entries:
        if is_stray(path.name):
            continue
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises without permission
            yield from _walk(path, plain_text, above | {real})
        elif is_document(path, plain_text):
            yield path
        elif path.suffix.lower() not in _SIDECAR_SUFFIXES:
            skipped.append(path.name)
    if skipped:
        names = ", ".join(map(repr, skipped[:5])) + (", ..." if len(skipped) > 5 else "")
        log.warning("%s: passed over %d that are no PDF or image: %s", folder, len(skipped), names)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _sniff(head: bytes) -> Kind | None:
    # filetype knows neither BigTIFF nor every brand of HEIF.
    if filetype.is_image(head) or head[:4] in (b"II+\0", b"MM\0+") or is_heif(head):
        return "image"
    return "pdf" if b"%PDF-" in head else None


def is_heif(head: bytes) -> bool:
    return head[4:12] in (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
