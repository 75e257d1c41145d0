"""Finding documents in folders, and telling what kind each one is."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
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
_KINDS: dict[str | None, Kind] = {
    **dict.fromkeys([*DOCUMENT_SUFFIXES, ".apng", ".jpx"], "image"),
    ".pdf": "pdf",
}
_SIDECAR_SUFFIXES = frozenset({*WORDS_SUFFIXES, ".xlsx", ".json", ".jsonl", ".yaml", ".yml", ".md"})
_STRAY_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"})
_HEAD_BYTES = 8192
# A PDF's header may come this late, as when a web server's own output was saved before it.
_PREAMBLE_BYTES = 1024
_MAIL = re.compile(rb"^(From[: ]|Received:|MIME-Version:|Content-Type: *multipart/)", re.I | re.M)
_BIG_TIFF = (b"II+\0", b"MM\0+")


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

    def absolute(self) -> "Source":
        """For later, by when the working folder may have changed."""
        return replace(self, path=self.path.absolute(), words=self.words and self.words.absolute())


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
    try:
        return suffix not in _SIDECAR_SUFFIXES and path.is_file() and _format(_head(path)) in _KINDS
    except OSError:
        return False


def kind_of(path: Path) -> Kind:
    """Tell a file's kind by its content. Only plain text is told by its extension."""
    head, suffix = _head(path), path.suffix.lower()
    # Words such as "BM" or "%PDF-" can open a text too.
    may_be_text = suffix == ".txt" and b"\0" not in head and not head.startswith(b"%PDF-")
    found = None if may_be_text else _format(head)
    if found in _KINDS:
        return _KINDS[found]
    if suffix == ".txt" and found is None:
        return "text"
    if not head:
        raise DocumentError("The file is empty.")
    # Of a .docx, the content may tell no more than that it is a zip.
    other = found if suffix in ("", ".txt", *DOCUMENT_SUFFIXES) else suffix
    cause = "or its start is damaged; save it again"
    if other:
        cause = f"but a {other} file; save it, or what it holds,"
    raise DocumentError(
        f"The file is not a PDF, an image or a .txt file, {cause} as PDF, PNG, JPEG, WebP or TIFF."
    )


def find_documents(
    paths: Iterable[str | Path], words: Path | None = None, plain_text: bool = False
) -> Iterator[Source]:
    """The files given, and those under the folders given that can be trained on, in order."""
    skipped: list[str] = []

    def wanted(path: Path) -> bool:
        readable = is_document(path, plain_text)
        if not readable and path.suffix.lower() not in _SIDECAR_SUFFIXES:
            skipped.append(str(path))
        return readable

    found = sources_under(paths, wanted)
    yield from with_words(list(found), words) if words else (source for source, _ in found)
    if skipped:
        names = ", ".join(map(repr, skipped[:5])) + (", ..." if len(skipped) > 5 else "")
        log.warning("Passed over %d that are no PDF or image: %s", len(skipped), names)


def sources_under(
    paths: Iterable[str | Path], wanted: Callable[[Path], bool]
) -> Iterator[tuple[Source, Path]]:
    """Each file given, and each wanted file under a folder given, with the path that led to it."""
    for given in map(str, paths):
        root = Path(given)
        if not os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises on a name too long
            yield Source(root, name=given), root
            continue
        for path in _walk(root, wanted, frozenset()):
            name = os.path.join(given, path.relative_to(root))  # noqa: PTH118 - keeps "./"
            yield Source(path, name=name), root


def with_words(found: list[tuple[Source, Path]], words: Path) -> Iterator[Source]:
    matches = WordsFolder(words).match({source.path: root for source, root in found})
    for source, _ in found:
        match = matches[source.path]
        yield replace(source, words=match.path, words_fault=match.fault)


def _walk(folder: Path, wanted: Callable[[Path], bool], above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link back to a folder that holds it.
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # Reading it gives an error record with the cause.
        return
    for path in entries:
        if is_stray(path.name):
            continue
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises without permission
            yield from _walk(path, wanted, above | {real})
        elif wanted(path):
            yield path


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _format(head: bytes) -> str | None:
    """The extension that the content calls for."""
    # filetype knows neither BigTIFF nor every brand of HEIF.
    if head.startswith(_BIG_TIFF):
        return ".tif"
    if is_heif(head):
        return ".heif"
    if extension := filetype.guess_extension(head):
        return f".{extension}"
    preamble, header, _ = head[:_PREAMBLE_BYTES].partition(b"%PDF-")
    return ".eml" if _MAIL.search(preamble) else ".pdf" if header else None


def is_heif(head: bytes) -> bool:
    return head[4:12] in (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
