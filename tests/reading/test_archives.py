"""The files in e-mails and archives."""

import base64
import io
import random
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

from docgraph.errors import DocumentError
from docgraph.formats.archives.mail import read_mail
from docgraph.formats.limits import Limits
from docgraph.reading.files import Source
from docgraph.reading.inputs import find_inputs
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.reading.unpacking import read_unpacked
from docgraph.storage.cache import cache_size
from tests.reading.making import mail, write_pdf, zipped

# A zip with the password "sesame", whose a.txt holds "A secret".
LOCKED = base64.b64decode(
    "UEsDBAoAAQAAAAAAIQDAbciiFAAAAAgAAAAFAAAAYS50eHS64RSoMla1jbkfNNpWS5WKYJ7TelBLAQIKAAoAAQAA"
    "AAAAIQDAbciiFAAAAAgAAAAFAAAAAAAAAAAAAAAAAAAAAABhLnR4dFBLBQYAAAAAAQABADMAAAA3AAAAAAA="
)


@pytest.fixture(scope="module")
def pool():
    with ReadingPool(Reader(), ReadOptions(workers=1)) as pool:
        yield pool


@pytest.fixture
def read(pool, tmp_path, monkeypatch):
    """Each file's first line or its error, by name. It fails if anything is left behind."""
    monkeypatch.chdir(tmp_path)

    def read(name, content, password=None, **limits):
        Path(name).write_bytes(bytes(content))
        pool.options, before = ReadOptions(password, Limits(**limits), 1), set(tmp_path.iterdir())
        found = {
            source.name: str(got) if isinstance(got, DocumentError) else got.segments[0].text
            for source, got in read_unpacked(pool, [Source(Path(name))])
        }
        assert not [path for path in pool.new_folder().parent.rglob("*") if path.is_file()]
        assert set(tmp_path.iterdir()) == before
        return found

    return read


def pdf(line, folder):
    return write_pdf(folder / "made.pdf", [[line]]).read_bytes()


def test_an_e_mail_with_a_zip_of_two_pdfs_gives_two_records(docgraph, tmp_path):
    scans = zipped({"a.pdf": pdf("First", tmp_path), "May/b.pdf": pdf("Second", tmp_path)})
    (path := tmp_path / "mail.eml").write_bytes(bytes(mail(("scans.zip", scans))))
    records = docgraph("read", path, "--workers=1").records
    assert [(each["file"], each["pages"][0]["text"]) for each in records] == [
        (f"{path}/scans.zip/a.pdf", "First"),
        (f"{path}/scans.zip/May/b.pdf", "Second"),
    ]


@pytest.mark.parametrize("name", ["upload", "misnamed.pdf"])
def test_content_tells_an_archive_but_a_docx_is_none(read, name):
    assert read(name, zipped({"a.txt": "One"})) == {f"{name}/a.txt": "One"}
    assert read(name, mail(("a.txt", b"One"))) == {f"{name}/a.txt": "One"}
    assert "but a .docx file" in read("a.docx", zipped({"a.txt": "One"}))["a.docx"]


def test_forwarded_e_mails_and_names_as_mail_programs_write_them(read, tmp_path):
    message = mail(
        ("März 发票.txt", b"One"), ("a.txt", b"Two"), ("a.txt", b"Three"), ("X", b"Four")
    )
    message.add_attachment(mail(("b.txt", b"Five")))
    message.add_attachment(bytes(mail(("c.txt", b"Six"))), "message", "rfc822", filename="Re: c")
    message.add_attachment(pdf("Seven", tmp_path), "application", "pdf", disposition="inline")
    written = bytes(message).replace(b'"X"', b'"=?iso-8859-1?Q?=FCber.txt?="')
    written = b"\xef\xbb\xbf" + written.replace(b"base64", b"BASE64 ").replace(b"\n", b"\r\n")
    assert read("m.eml", written) == {
        "m.eml/März 发票.txt": "One",
        "m.eml/a.txt": "Two",
        "m.eml/a (2).txt": "Three",
        "m.eml/über.txt": "Four",
        "m.eml/attachment-1.eml/b.txt": "Five",
        "m.eml/Re: c.eml/c.txt": "Six",
        "m.eml/attachment-2.pdf": "Seven",
    }


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (b"=Invoice 12 (May).txt", "Invoice 12 (May).txt"),
        ('="Ação Büro.txt"'.encode("cp1252"), "Ação Büro.txt"),
        ('="发票.txt"'.encode("gbk"), "发票.txt"),
        (b"==?gb2312?B?6UY=?=\n =?gb2312?Q?=B7?= =?gb2312?Q?=A2?=.txt", "镕发.txt"),
        (b"=a.txt; filename*0*=UTF-8''%C3; filename*1*=%A4.txt", "ä.txt"),
        (b'="a\n b.txt"', "a b.txt"),
    ],
)
def test_names_that_break_the_standard_stay_whole(read, written, name):
    message = bytes(mail(("X", b"One"))).replace(b'="X"', written)
    assert read("m.eml", message) == {f"m.eml/{name}": "One"}


def winmail(*attachments):
    """Outlook's pack of these pairs of a name and a content."""

    def attribute(key, value):
        return struct.pack("<BII", 2, key, len(value)) + value + b"\0\0"

    packed = b"\x78\x9f\x3e\x22\0\0"
    for name, content in attachments:
        wide = f"{name}\0".encode("utf-16-le")
        properties = struct.pack("<IHHII", 1, 0x1F, 0x3707, 1, len(wide)) + wide + b"\0\0"
        packed += attribute(0x69002, bytes(14)) + attribute(0x18010, b"SHORT~1\0")
        packed += attribute(0x6800F, content) + attribute(0x69005, properties)
    return packed


def test_each_attachment_in_a_winmail_dat_gets_a_record(read, tmp_path):
    forwarded = winmail(("März.txt", b"Two"))
    packed = winmail(("a.pdf", pdf("One", tmp_path)), ("Fw", forwarded), ("c.txt", b"Three"))
    assert read("m.eml", mail(("winmail.dat", packed))) == {
        "m.eml/winmail.dat/a.pdf": "One",
        "m.eml/winmail.dat/Fw/März.txt": "Two",
        "m.eml/winmail.dat/c.txt": "Three",
    }
    found = read("m.eml", mail(("winmail.dat", packed[:-9])), max_depth=1)
    assert found["m.eml/winmail.dat/a.pdf"] == "One"
    assert "max_depth" in found["m.eml/winmail.dat/Fw"]
    assert "damaged" in found["m.eml/winmail.dat"]
    found = read("m.eml", mail(("winmail.dat", winmail(("Fw", winmail())))))
    assert "no attachments" in found["m.eml/winmail.dat/Fw"]


@pytest.mark.parametrize(
    ("name", "code_page", "found"),
    [
        ("見積表.txt", "cp932", "見積表.txt"),
        ("表.txt", "cp932", "ò_.txt"),
        ("发票/增值税.txt", "gbk", "发票/增值税.txt"),
        ("Größe São Törökország.txt", "cp850", "Größe São Törökország.txt"),
    ],
)
def test_names_in_the_code_page_of_windows(read, name, code_page, found):
    stored = name.encode(code_page)
    stand_in = "x" * len(stored)
    archive = zipped({stand_in: "One"}).replace(stand_in.encode(), stored)
    assert read("z.zip", archive) == {f"z.zip/{found}": "One"}


def test_a_second_name_in_utf_8_is_taken(read):
    entry, name = zipfile.ZipInfo("____.txt"), "Счет.txt".encode()
    entry.extra = struct.pack("<2sHBI", b"up", len(name) + 5, 1, zlib.crc32(b"____.txt")) + name
    assert read("z.zip", zipped({entry: "One"})) == {"z.zip/Счет.txt": "One"}


def test_a_logo_is_no_document_but_a_pasted_photo_is(tmp_path):
    message = mail()
    message.get_payload(1).set_content('<img src="cid:logo"><img src=cid:photo>', subtype="html")
    for name, size in {"logo": (200, 80), "photo": (600, 800), "slip": (200, 80)}.items():
        Image.new("L", size).save(picture := io.BytesIO(), "PNG")
        options = {"cid": f"<{name}>", "filename": f"{name}.png"}
        message.get_payload(1).add_related(picture.getvalue(), "image", "png", **options)
    (tmp_path / "m.eml").write_bytes(bytes(message))
    members = read_mail(tmp_path / "m.eml", Limits()).members
    assert [each.name for each in members] == ["photo.png", "slip.png"]


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_no_name_leads_out_and_strays_are_passed_over(read, tmp_path, method):
    names = ["../../a.txt", f"{tmp_path}/b.txt", "May\\c.txt", "é" * 200 + ".txt"]
    strays = ["__MACOSX/._a.txt", "May/.DS_Store", "May/Icon\r", "labels.csv"]
    members = dict.fromkeys(names + strays, "One") | {"May/": ""}
    assert list(read("z.zip", zipped(members, method)).items()) == [
        (f"z.zip/{name}", "One")
        for name in ("a.txt", f"{tmp_path}/b.txt"[1:], "May/c.txt", names[3])
    ]


def test_a_damaged_member_costs_only_its_own_record(read):
    members = {
        "a.txt": "Spoilt",
        "b.docx": "x",
        "c.zip": "PK",
        "d.eml": bytes(mail()),
        "e.txt": "Ok",
    }
    found = read("z.zip", zipped(members, zipfile.ZIP_STORED).replace(b"Spoilt", b"spoilt"))
    causes = ["damaged in its archive", ".docx", "damaged or cut off", "no attachments", "Ok"]
    assert list(found) == [f"z.zip/{name}" for name in members]
    assert all(cause in text for cause, text in zip(causes, found.values(), strict=True))


def test_an_e_mail_that_is_cut_off_says_so(read):
    whole = bytes(mail(("a.txt", b"One"), ("b.txt", b"Two")))
    found = read("m.eml", whole[: whole.index(b"T25l") + 5])
    assert (found["m.eml/a.txt"], "cut off" in found["m.eml"]) == ("One", True)


def test_an_inner_part_that_cannot_be_taken_apart_says_so(read):
    lost = bytes(mail(("a.txt", b"One"))).replace(b'alternative;\n boundary="', b'mixed; x="')
    found = read("m.eml", lost)
    assert (found["m.eml/a.txt"], "may lack attachments" in found["m.eml"]) == ("One", True)


def test_any_damage_gives_records(pool, tmp_path):
    rng, inner = random.Random(0), zipped({"a.doc": "One" * 30, "b.doc": "Two"})
    for name, whole in [("z.zip", inner), ("m.eml", bytes(mail(("é.zip", inner))))] * 100:
        damaged = bytearray(whole)
        for _ in range(4):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        (tmp_path / name).write_bytes(damaged)
        assert list(read_unpacked(pool, [Source(tmp_path / name)]))


def test_the_limits_hold_for_all_that_is_nested(read):
    inner = zipped({"a.txt": "One", "b.txt": "x" * 2000})
    outer = zipped({"1.zip": inner, "2.zip": inner, "c.txt": "Two"})
    for name, value in {"max_members": 6, "max_unpacked_megabytes": 0.004}.items():
        found = read("z.zip", outer, **{name: value})
        assert list(found) == [
            "z.zip/1.zip/a.txt",
            "z.zip/1.zip/b.txt",
            "z.zip/2.zip",
            "z.zip/c.txt",
        ]
        assert name in found["z.zip/2.zip"]
    assert "max_depth" in read("z.zip", outer, max_depth=1)["z.zip/1.zip"]
    found = read("z.zip", inner, max_megabytes=0.001, max_unpacked_megabytes=0.001)
    assert (found["z.zip/a.txt"], "max_megabytes" in found["z.zip/b.txt"]) == ("One", True)
    many = [(f"{number}.txt", b"x") for number in range(30)]
    for name, content in {"z.zip": zipped(dict(many)), "m.eml": mail(*many)}.items():
        assert "max_members" in read(name, content, max_members=3)[name]


def test_a_member_cannot_outgrow_its_stated_size(read):
    lying = bytearray(zipped({"a.txt": "x" * 100_000}))
    struct.pack_into("<I", lying, lying.index(b"PK\x01\x02") + 24, 10)
    assert "damaged" in read("z.zip", lying)["z.zip/a.txt"]


def test_a_password_opens_a_zip_and_nothing_is_cached(read):
    before = cache_size()
    assert "--password" in read("z.zip", LOCKED)["z.zip/a.txt"]
    assert "password is wrong" in read("z.zip", LOCKED, "barley")["z.zip/a.txt"]
    assert read("z.zip", LOCKED, "sesame") == {"z.zip/a.txt": "A secret"}
    assert cache_size() == before


def test_a_member_gets_no_other_files_words(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"a.png": "x"}))
    [source] = find_inputs([tmp_path], tmp_path)
    assert "leave out --words" in source.fault
