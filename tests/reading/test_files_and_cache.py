import stat

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from docgraph.inference.model import Reading
from docgraph.reading.files import Source, find_documents
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader, ReadOptions
from docgraph.storage.atomic import atomic_write
from docgraph.storage.cache import Cache, cache_size, clear_cache
from tests.reading.making import read, write_pdf


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCGRAPH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")


def test_folders_are_walked_in_order(tmp_path, monkeypatch, caplog):
    touch(tmp_path / "in", "b.PDF", "a/z.png", "a/._z.png", "Thumbs.db", "labels.csv", "c.txt")
    touch(tmp_path / "in", "__MACOSX/b.pdf", "letter.docx")
    write_pdf(tmp_path / "in/scan.001")
    (tmp_path / "in/a/loop").symlink_to(tmp_path / "in")
    monkeypatch.chdir(tmp_path)
    names = [source.name for source in find_documents(["./in", "missing.pdf"])]
    assert names == ["./in/a/z.png", "./in/b.PDF", "./in/scan.001", "missing.pdf"]
    assert "letter.docx" in caplog.text
    assert "labels.csv" not in caplog.text
    assert "in/c.txt" in [source.name for source in find_documents(["in"], plain_text=True)]


def test_words_are_matched_by_stem_and_then_by_folder(tmp_path):
    touch(tmp_path, "in/a.1.png", "in/x/b.png", "in/y/b.png")
    touch(tmp_path / "words", "a.1.txt", "a.1.hocr", "x/b.tsv", "y/b.tsv")
    found = [source.words for source in find_documents([tmp_path / "in"], tmp_path / "words")]
    assert found == [tmp_path / "words" / name for name in ("a.1.hocr", "x/b.tsv", "y/b.tsv")]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    touch(tmp_path, "out")
    with pytest.raises(OSError, match="full"), atomic_write(tmp_path / "out") as temporary:
        temporary.write_bytes(b"half")
        raise OSError("full")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"x"]


def test_the_cache_is_private(root):
    Cache("text").put("key", b"secret")
    assert Cache("text").get("key") == b"secret"
    assert {stat.S_IMODE(path.stat().st_mode) for path in [root, *root.rglob("*")]} == {
        0o600,
        0o700,
    }


def test_clearing_spares_other_files(root):
    touch(root, "notes/ab/mine.txt")
    Cache("text").put("key", b"secret")
    assert cache_size() > 0
    clear_cache()
    assert (cache_size(), "key" in Cache("text")) == (0, False)
    assert (root / "notes/ab/mine.txt").exists()


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: bytes(len(data)), lambda _: b""]
)
def test_a_damaged_entry_is_rebuilt(tmp_path, root, damage):
    document = read(path := write_pdf(tmp_path / "a.pdf"))
    [entry] = root.rglob("*.entry")
    entry.write_bytes(damage(whole := entry.read_bytes()))
    assert read(path) == document
    assert entry.read_bytes() == whole


def test_an_unwritable_cache_only_warns(tmp_path, root, caplog):
    root.touch()
    assert read(write_pdf(tmp_path / "a.pdf")).segments
    assert "DOCGRAPH_CACHE" in caplog.text


def test_the_key_follows_content_and_settings(tmp_path):
    key = read(path := write_pdf(tmp_path / "a.pdf")).key
    assert read(path := path.rename(tmp_path / "b.pdf")).key == key
    assert read(path, Reader(dpi=100, language="de")).key != key
    assert read(write_pdf(path, [["Other"]])).key != key


@pytest.mark.parametrize("password", ["secret", ""])
def test_nothing_of_an_encrypted_pdf_is_cached(tmp_path, root, password):
    path = write_pdf(tmp_path / "a.pdf", encrypt=StandardEncryption(password, "owner"))
    with ReadingPool(Reader(), ReadOptions(password=password, workers=1)) as pool:
        [(source, document)] = pool.read([Source(path)])
    assert document.segments
    assert not root.exists()
    assert Reading(source, document, keep_features=True).features_key() is None
    assert Reading(source, read(write_pdf(path)), keep_features=True).features_key()
