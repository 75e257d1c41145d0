import json
import os
import subprocess
import sys
import tarfile
import zipfile
from email.message import EmailMessage

import pytest

from docgraph.errors import DocumentError
from docgraph.reading.files import find_documents
from docgraph.reading.inputs import find_inputs
from tests.reading.making import read, scan, write_pdf


def names(*arguments, **options):
    return [source.path.name for source in find_inputs(*arguments, **options)]


def test_all_that_may_be_a_document_gets_a_record(tmp_path):
    others = ["a.docx", "b.eml", "c.html", "d.xlsx", "e.xml", "f.zip", "g.unknown"]
    for name in [*others, "h.txt", ".DS_Store", "Thumbs.db", "~$a.docx", "Labels.CSV"]:
        (tmp_path / name).write_text("Total 9.00")
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "out.jsonl").open("w") as out:
        done = subprocess.run([sys.executable, "-m", "docgraph", "read", tmp_path], stdout=out)
    *errors, text, pipe = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    for name, record in zip(others, errors, strict=True):
        assert (record["file"], name[1:] in record["error"]) == (str(tmp_path / name), True)
    assert (text["pages"][0]["text"], "regular file" in pipe["error"]) == ("Total 9.00", True)
    assert done.returncode == 1


def test_only_parts_are_passed_over_in_the_folder_for_parts(tmp_path):
    (folder := tmp_path / "documents").mkdir()
    for name in ["scan.pdf", "scan-0123456789ab-0001-0002.pdf"]:
        (folder / name).touch()
    assert names([tmp_path], parts_folder=folder) == ["scan.pdf"]


def as_zip(pdf, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED) as archive:
        archive.write(pdf, "a.pdf")


def as_tar(pdf, path):
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(pdf, "a.pdf")


def as_mail(pdf, path):
    mail = EmailMessage()
    mail["From"] = "a@example.org"
    mail.add_attachment(pdf.read_bytes(), "application", "pdf", cte="8bit")
    path.write_bytes(bytes(mail))


@pytest.mark.parametrize("name", ["upload", "misnamed.pdf"])
@pytest.mark.parametrize(("wrap", "kind"), [(as_zip, "zip"), (as_tar, "tar"), (as_mail, "eml")])
def test_a_container_is_not_the_pdf_inside_it(tmp_path, wrap, kind, name):
    wrap(write_pdf(tmp_path / "a.pdf"), tmp_path / name)
    assert b"%PDF-" in (tmp_path / name).read_bytes()[:1024]
    with pytest.raises(DocumentError, match=f"but a .{kind} file"):
        read(tmp_path / name)


def test_a_pdf_may_follow_a_web_servers_output(tmp_path):
    pdf = write_pdf(tmp_path / "a.pdf")
    (tmp_path / "b").write_bytes(b"Content-Type: application/pdf\r\n\r\n" + pdf.read_bytes())
    assert read(tmp_path / "b").pages == read(pdf).pages


def test_only_the_words_files_in_use_are_passed_over(tmp_path):
    scan().save(tmp_path / "a.png")
    for name in ("a.hocr", "a.txt", "a.docx", "invoice.xml"):
        (tmp_path / name).write_text("x")
    found = {
        each.path.name: (each.words, each.words_fault) for each in find_inputs([tmp_path], tmp_path)
    }
    assert found == {
        "a.png": (tmp_path / "a.hocr", None),
        "a.docx": (None, None),
        "invoice.xml": (None, None),
    }
    assert [source.path.name for source in find_documents([tmp_path])] == ["a.png"]


def test_one_shards_output_does_not_shift_the_next_shard(tmp_path):
    for name in ("b.pdf", "c.pdf", "d.docx", "e.eml", "f.zip"):
        (tmp_path / name).write_text("x")
    assert names([tmp_path], part=slice(0, None, 2)) == ["b.pdf", "d.docx", "e.eml"]
    (tmp_path / "a.csv").write_text("x")
    assert names([tmp_path], part=slice(1, None, 2)) == ["c.pdf", "f.zip"]
