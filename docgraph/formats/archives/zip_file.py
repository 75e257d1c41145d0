"""The members of a zip archive."""

import io
import lzma
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from docgraph.errors import DocumentError
from docgraph.formats.archives.contents import Contents, Member, decoded_name, inner_name
from docgraph.formats.limits import Limits

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(OSError, EOFError, ValueError, OverflowError, NotImplementedError),
)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_NAME = b"up"
_CHUNK_BYTES = 1 << 20
# zipfile unpacks at once all that it reads of bzip2 or LZMA, and 40 bytes can stand for 45 MB.
_DENSE_CHUNK_BYTES = 128
_ENTRY = b"PK\x01\x02"
# A folder, and what a Mac keeps beside each file, have entries too.
_ENTRIES_A_MEMBER = 4


class _Listing(io.BufferedReader):
    """Refuses a list of millions as it is read, before zipfile makes an object of each entry."""

    limits: Limits | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        if self.limits:
            self.limits.check_members(data.count(_ENTRY) // _ENTRIES_A_MEMBER)
        return data


@contextmanager
def open_zip(path: Path, limits: Limits, password: str | None) -> Iterator[Contents]:
    with _Listing(io.FileIO(os.fspath(path))) as file:
        file.limits = limits
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE as error:
            raise DocumentError("The .zip file is damaged or cut off; get a new copy.") from error
        file.limits = None
        with archive:
            archive.setpassword(os.fsencode(password or ""))
            entries = (each for each in archive.infolist() if not _is_folder(each))
            yield Contents([_member(archive, entry) for entry in entries])


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    return entry.filename.endswith(("/", "\\")) and not entry.file_size


def _member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name, encrypted = inner_name(_name_of(entry)), bool(entry.flag_bits & _ENCRYPTED)
    return Member(name, entry.file_size, _chunks(archive, entry), encrypted)


def _name_of(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    stored = entry.orig_filename.encode("cp437")
    # WinRAR and others add the name in UTF-8, after the checksum of the one that it stands for.
    mark = b"\x01" + struct.pack("<I", zlib.crc32(stored))
    head, marked, rest = entry.extra.partition(mark)
    if marked and head[-4:-2] == _UNICODE_NAME:
        stored = rest[: int.from_bytes(head[-2:], "little") - len(mark)]
    # Macs and Linux write UTF-8 without saying so, and Windows its DOS code page.
    return decoded_name(stored, "cp850")


def _chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.compress_type not in _METHODS:
        raise DocumentError(
            "The file is packed by a method, such as AES or Deflate64, that docgraph cannot "
            "unpack; unpack the archive yourself."
        )
    try:
        with archive.open(entry) as stream:
            size = _CHUNK_BYTES
            if entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
                size = stream.MIN_READ_SIZE = _DENSE_CHUNK_BYTES  # type: ignore[attr-defined]
            while chunk := stream.read(size):
                yield chunk
    except (*_DAMAGE, RuntimeError) as error:
        message = "The file is damaged in its archive; get a new copy."
        if entry.flag_bits & _ENCRYPTED:
            cause = ", and the password is wrong" if archive.pwd else "; pass --password"
            message = f"The file is encrypted in its archive{cause}."
        raise DocumentError(message) from error
