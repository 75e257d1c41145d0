import pytest

from docgraph.errors import DocumentError
from docgraph.reading.files import find_documents
from docgraph.reading.reader import Reader
from tests.reading.making import scan


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find(files, given, words):
        for path in map(tmp_path.joinpath, files.split()):
            path.parent.mkdir(parents=True, exist_ok=True)
            scan([]).save(path) if path.suffix == ".png" else path.touch()
        return list(find_documents([given], tmp_path / words))

    return find


@pytest.mark.parametrize(
    ("files", "given", "words", "expected"),
    [
        ("in/x/a.png in/y/b.png w/a.txt w/b.txt", "in", "w", ["w/a.txt", "w/b.txt"]),
        ("in/a.png w/batch/a.txt", "in", "w", ["w/batch/a.txt"]),
        ("in/x/a.png w/x/hocr/a.txt w/y/hocr/a.txt", "in", "w", ["w/x/hocr/a.txt"]),
        ("set/img/a.png set/box/a.txt", "set/img", "set/box", ["set/box/a.txt"]),
        ("set/img/a.png set/box/a.txt", "set", "set", ["set/box/a.txt"]),
        ("in/a.png in/a.pdf w/a.png.txt w/a.txt", "in", "w", ["w/a.txt", "w/a.png.txt"]),
        ("in/2023/a.png in/2024/a.png w/2023/a.txt", "in", "w", ["w/2023/a.txt", None]),
        ("in/2024/a.png w/2023/a.txt", "in/2024/a.png", "w", [None]),
        ("in/acme/a.png w/globex/a.txt", "in", "w", [None]),
        ("in/acme/a.png in/globex/a.png w/globex/a.txt", "in/acme", "w", [None]),
        ("in/acme/a.png w/acme/b.txt w/globex/a.txt", "in/acme", "w", [None]),
        ("in/x/a.png in/x/a.txt in/y/a.png", "in", "in", ["in/x/a.txt", None]),
        ("in/x/a.png in/y/a.png w/a.txt", "in", "w", [None, None]),
        ("in/a.png in/x/a.png w/a.txt", "in", "w", ["w/a.txt", None]),
        ("in/a.png w/x/a.txt w/y/a.txt", "in", "w", [None]),
    ],
)
def test_a_document_gets_its_own_words_or_none(find, tmp_path, files, given, words, expected):
    found = [None if source.words_fault else source.words for source in find(files, given, words)]
    assert found == [name and tmp_path / name for name in expected]


def test_another_documents_words_are_an_error(find):
    [source] = find("in/2024/a.png w/2023/a.txt", "in", "w")
    with pytest.raises(DocumentError, match=r"2023/a\.txt is in a folder of another name"):
        Reader().read(source)
