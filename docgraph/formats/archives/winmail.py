"""The attachments that Outlook packs into a winmail.dat, whose format is called TNEF."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from docgraph.errors import DocumentError
from docgraph.formats.archives.contents import decoded_name

SIGNATURE = b"\x78\x9f\x3e\x22"
_HEAD_BYTES = 6
_ATTRIBUTE_HEAD = "<BII"
# Attributes
_NEW_ATTACHMENT, _SHORT_NAME, _CONTENT, _PROPERTIES = 0x69002, 0x18010, 0x6800F, 0x69005
# Properties
_OWN_CONTENT, _LONG_NAME, _FLAGS = 0x3701, 0x3707, 0x3714
_FIRST_WITH_A_NAME = 0x8000
_SHOWN_IN_TEXT = 0x4
# Their types
_OBJECT, _UNICODE, _SEVERAL = 0x0D, 0x1F, 0x1000
_OF_ANY_SIZE = (_OBJECT, 0x1E, _UNICODE, 0x102)
_GUID_BYTES = 16
_WIDE_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: _GUID_BYTES}


@dataclass
class Attachment:
    name: str = ""
    # That of a forwarded e-mail is another winmail.dat.
    content: bytes = b""
    shown: bool = False


class _Stream(io.BytesIO):
    def take(self, size: int) -> bytes:
        if len(data := self.read(size)) < size:
            raise DocumentError("Outlook's pack of attachments is damaged; get a new copy.")
        return data

    def numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def padded(self) -> bytes:
        [size] = self.numbers("<I")
        return self.take(size + -size % 4)[:size]


def winmail_attachments(data: bytes) -> Iterator[Attachment]:
    """Those before any damage, and then a DocumentError."""
    stream, current = _Stream(data), None
    stream.take(_HEAD_BYTES)
    # Some have a line end after their last attribute.
    while len(data) - stream.tell() >= struct.calcsize(_ATTRIBUTE_HEAD):
        _, attribute, size = stream.numbers(_ATTRIBUTE_HEAD)
        value = stream.take(size)
        stream.read(2)  # A checksum, which some senders get wrong or leave off the end.
        if attribute == _NEW_ATTACHMENT:
            if current:
                yield current
            current = Attachment()
        elif current:
            _note(current, attribute, value)
    if current:
        yield current


def _note(attachment: Attachment, attribute: int, value: bytes) -> None:
    if attribute == _CONTENT:
        attachment.content = value
    elif attribute == _SHORT_NAME:
        attachment.name = attachment.name or _text(value)
    elif attribute == _PROPERTIES:
        for key, kind, own in _properties(_Stream(value)):
            if key == _OWN_CONTENT:
                attachment.content = own[_GUID_BYTES:] if kind == _OBJECT else own
            elif key == _LONG_NAME:
                attachment.name = _text(own, kind == _UNICODE) or attachment.name
            elif key == _FLAGS:
                attachment.shown = bool(int.from_bytes(own, "little") & _SHOWN_IN_TEXT)


def _properties(stream: _Stream) -> Iterator[tuple[int, int, bytes]]:
    for _ in range(*stream.numbers("<I")):
        kind, key = stream.numbers("<HH")
        if key >= _FIRST_WITH_A_NAME:
            stream.take(_GUID_BYTES)
            [in_words] = stream.numbers("<I")
            if in_words:
                stream.padded()
            else:
                stream.take(4)
        each = kind & ~_SEVERAL
        [count] = stream.numbers("<I") if kind & _SEVERAL or each in _OF_ANY_SIZE else [1]
        for _ in range(count):
            value = (
                stream.padded() if each in _OF_ANY_SIZE else stream.take(_WIDE_SIZES.get(each, 4))
            )
            yield key, each, value


def _text(stored: bytes, wide: bool = False) -> str:
    text = stored.decode("utf-16-le", "replace") if wide else decoded_name(stored, "cp1252")
    return text.partition("\0")[0]
