"""Telling what kind of file a document is."""

import re
from pathlib import Path
from typing import Literal

import filetype

from docgraph.errors import DocumentError

Kind = Literal["pdf", "image", "text"]
ArchiveKind = Literal["zip", "mail"]

# .txt is not here: in a folder it is a document only where the caller says so.
DOCUMENT_SUFFIXES = frozenset(
    {".pdf", ".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".jp2", ".avif", ".heic", ".heif"}
)
_KINDS: dict[str | None, Kind] = {
    **dict.fromkeys([*DOCUMENT_SUFFIXES, ".apng", ".jpx"], "image"),
    ".pdf": "pdf",
}
_ARCHIVES: dict[str | None, ArchiveKind] = {".zip": "zip", ".eml": "mail"}
_HEAD_BYTES = 8192
# A PDF's header may come this late, as when a web server's own output was saved before it.
_PREAMBLE_BYTES = 1024
_MAIL = re.compile(rb"^(From[: ]|Received:|MIME-Version:|Content-Type: *multipart/)", re.I | re.M)
_BIG_TIFF = (b"II+\0", b"MM\0+")


def kind_of(path: Path) -> Kind:
    """Tell a file's kind by its content. Only plain text is told by its extension."""
    head, suffix = _head(path), path.suffix.lower()
    found = _format_unless_text(head, suffix)
    if found in _KINDS:
        return _KINDS[found]
    if suffix == ".txt" and found is None:
        return "text"
    if not head:
        raise DocumentError("The file is empty.")
    cause = "or its start is damaged; save it again"
    if other := _other_format(found, suffix):
        cause = f"but a {other} file; save it, or what it holds,"
    raise DocumentError(
        f"The file is not a PDF, an image or a .txt file, {cause} as PDF, PNG, JPEG, WebP or TIFF."
    )


def archive_kind(path: Path) -> ArchiveKind | None:
    """None for any other file, and for one that cannot be opened: reading it will say why."""
    try:
        head, suffix = _head(path) if path.is_file() else b"", path.suffix.lower()
    except OSError:
        return None
    found = _format_unless_text(head, suffix)
    if not head or found in _KINDS:
        return None
    return _ARCHIVES.get(_other_format(found, suffix))


def _format_unless_text(head: bytes, suffix: str) -> str | None:
    # Words such as "BM" or "%PDF-" can open a text too.
    may_be_text = suffix == ".txt" and b"\0" not in head and not head.startswith(b"%PDF-")
    return None if may_be_text else _format(head)


def _other_format(found: str | None, suffix: str) -> str | None:
    if found == ".zip" and suffix == ".eml":
        return found
    # Of a .docx, the content may tell no more than that it is a zip.
    return found if suffix in ("", ".txt", ".bin", ".dat", *DOCUMENT_SUFFIXES) else suffix


def holds_pages(path: Path) -> bool:
    """Whether its content is that of a PDF or an image."""
    return _format(_head(path)) in _KINDS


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
