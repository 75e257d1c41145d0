"""The attachments of an e-mail."""

import codecs
import email.policy
import io
import itertools
import mimetypes
import re
import warnings
from collections.abc import Iterator
from email.errors import (
    CloseBoundaryNotFoundDefect,
    HeaderParseError,
    NoBoundaryInMultipartDefect,
    StartBoundaryNotFoundDefect,
)
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL import Image

from docgraph.errors import DocumentError
from docgraph.formats.archives.contents import Contents, Member, decoded_name, inner_name
from docgraph.formats.archives.winmail import SIGNATURE, winmail_attachments
from docgraph.formats.limits import Limits

_CHUNK_BYTES = 1 << 20
# Parsing a header takes quadratic time, and no file's name is this long.
_LONGEST_HEADER = 4000
# Its text, in two forms, and the parts that group the others.
_PARTS_BESIDES_FILES = 10
# A logo or a banner has fewer, and a legible page more.
_PIXELS_OF_A_PAGE = 250_000
_NO_FILES = re.compile(r"application/((x-)?pkcs7-signature|pgp-signature|applefile)")
_BROKEN = (CloseBoundaryNotFoundDefect, NoBoundaryInMultipartDefect, StartBoundaryNotFoundDefect)
_SHOWN = re.compile(rb"""cid:([^\s"'<>)]+)""")
_ENCODED_WORD = r"=\?[\w*-]+\?[BbQq]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(\s*{_ENCODED_WORD})*", re.A)
# Outlook's names for charsets of which Python knows only a part, or another name.
_MEANT_CHARSETS = {
    "gb2312": "gb18030",
    "iso-8859-1": "cp1252",
    "ks_c_5601-1987": "cp949",
    "shift_jis": "cp932",
    "windows-874": "cp874",
}
_NEXT_MAIL = re.compile(r"^From .*\r?\n[\w-]+:", re.M)


class _Part(Message):
    def get_content_maintype(self) -> str:
        """So that the parser leaves a forwarded e-mail whole, as the file that it is."""
        kind = super().get_content_maintype()
        return "application" if kind == "message" else kind

    def set_raw(self, name: str, value: Any) -> None:
        super().set_raw(name, value[:_LONGEST_HEADER])


def read_mail(path: Path, limits: Limits) -> Contents:
    try:
        mail = _parsed(path, limits)
        parts = list(mail.walk())
    except RecursionError:
        raise DocumentError("The .eml file is damaged: its parts nest without end.") from None
    fault = None
    if any(isinstance(defect, _BROKEN) for part in parts for defect in part.defects):
        fault = "The .eml file is damaged or cut off, and may lack attachments; get a new copy."
    elif _NEXT_MAIL.search(mail.epilogue or ""):
        fault = "Only the first e-mail of this mailbox is read; save each as an .eml file."
    return Contents(list(_attachments(parts, limits)), fault)


def _parsed(path: Path, limits: Limits) -> Message:
    count = itertools.count(-_PARTS_BESIDES_FILES)

    def new_part(policy: Any) -> Message:
        limits.check_members(next(count))
        return _Part(policy)

    # The old policy is ten times as quick. A file opened as text would lose its line ends.
    parser = BytesFeedParser(new_part, policy=email.policy.compat32)  # type: ignore[arg-type]
    with path.open("rb") as file:
        parser.feed(file.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8).lstrip())
        while chunk := file.read(_CHUNK_BYTES):
            parser.feed(chunk)
    return parser.close()


def _attachments(parts: list[Message], limits: Limits) -> Iterator[Member]:
    unnamed, shown = itertools.count(1), _shown_ids(parts)
    for part in parts:
        kind, attached = part.get_content_type(), part.get_content_disposition() == "attachment"
        if part.get_content_maintype() == "multipart" or _NO_FILES.fullmatch(kind):
            continue
        # Mail programs write "base64 " too, which the library would leave undecoded.
        if encoding := part["Content-Transfer-Encoding"]:
            part.replace_header("Content-Transfer-Encoding", str(encoding).strip())
        data, name = part.get_payload(decode=True), _name_of(part)
        if not isinstance(data, bytes) or (kind.startswith("text/") and not (name or attached)):
            continue
        if str(part["Content-ID"]).strip("<> \r\n\t") in shown and _is_decoration(data):
            continue
        name = name or f"attachment-{next(unnamed)}{mimetypes.guess_extension(kind) or ''}"
        if kind == "message/rfc822" and not name.lower().endswith(".eml"):
            name += ".eml"
        part.set_payload("")
        yield from _files(inner_name(name), data, limits)


def _files(name: str, data: bytes, limits: Limits, depth: int = 1) -> Iterator[Member]:
    """The attachment, or those in it if it is a winmail.dat."""
    if not data.startswith(SIGNATURE):
        yield Member(name, len(data), [data])
        return
    try:
        limits.check_depth(depth)
        number = 0
        for number, each in enumerate(winmail_attachments(data), 1):
            limits.check_members(number)
            if not (each.shown and _is_decoration(each.content)):
                own = inner_name(each.name or f"attachment-{number}")
                yield from _files(f"{name}/{own}", each.content, limits, depth + 1)
        if depth > 1 and not number:
            raise DocumentError("The forwarded item has no attachments, and its text is not read.")
    except DocumentError as error:
        yield Member(name, 0, _failing(error))


def _failing(error: DocumentError) -> Iterator[bytes]:
    yield b""
    raise error


def _shown_ids(parts: list[Message]) -> set[str]:
    """Of the pictures in its text. Mail programs call these attachments, and real ones inline."""
    texts = (
        each.get_payload(decode=True) for each in parts if each.get_content_subtype() == "html"
    )
    found = (_SHOWN.findall(text) for text in texts if isinstance(text, bytes))
    return set(map(unquote, itertools.chain(*found)))


def _name_of(part: Message) -> str:
    """The library's strict parser cuts short, or garbles, many names that mail programs write."""
    headers = Message()
    for key, raw in part.raw_items():
        if key.lower() in ("content-disposition", "content-type"):
            stored = re.sub(r"[\r\n]", "", raw).encode("ascii", "surrogateescape")
            headers[key] = decoded_name(stored, "cp1252")
    try:
        names = [
            value
            for header, wanted in (("content-disposition", "filename"), ("content-type", "name"))
            for key, value in headers.get_params([], header)
            if key.lower() == wanted and value
        ]
        # One with a charset is exact, and any other may be its stand-in for old programs.
        name = min(names, key=lambda value: isinstance(value, str), default="")
        if isinstance(name, tuple):
            return _decoded(name[2].encode("raw-unicode-escape"), name[0])
        return _ENCODED_WORDS.sub(_decoded_words, name).strip()
    except (ValueError, TypeError, HeaderParseError):
        return ""  # The header is malformed, and the file is still there.


def _decoded_words(words: re.Match[str]) -> str:
    return "".join(itertools.starmap(_decoded, decode_header(words[0])))


def _decoded(stored: bytes, charset: str | None) -> str:
    name = (charset or "").lower()
    try:
        return stored.decode(_MEANT_CHARSETS.get(name, name))
    except (LookupError, ValueError):
        return decoded_name(stored, "cp1252")


def _is_decoration(data: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF"])
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return image.width * image.height < _PIXELS_OF_A_PAGE
