"""Bytes and open files, given to `predict` beside paths."""

import io
from pathlib import Path

import pytest

import docgraph
from docgraph.errors import ConfigError, ModelError
from docgraph.reading.options import Limits

STORED = Path(__file__).parents[1] / "stored/format-1"
CONTRACT = min((STORED / "contracts").iterdir())


@pytest.fixture(scope="module")
def predictor():
    with docgraph.load(STORED / "extractor", workers=1, limits=Limits(max_megabytes=2)) as loaded:
        yield loaded


@pytest.fixture
def temporary(predictor, tmp_path, monkeypatch):
    predictor.close()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return lambda: [path for path in tmp_path.glob("docgraph-*/**/*") if path.is_file()]


def named(content, name):
    file = io.BytesIO(content)
    file.name = name
    return file


def test_they_give_the_paths_record_and_leave_nothing(predictor, temporary):
    content = CONTRACT.read_bytes()
    (written := io.BytesIO()).write(content)
    with CONTRACT.open("rb") as file:
        given = [CONTRACT, content, file, written, named(content, "../" + "é" * 300)]
        records = list(predictor.predict(given))
        [alone], [bare] = predictor.predict(file), predictor.predict(bytearray(content))
        assert not file.closed
    names = [str(CONTRACT), "<input 2>", str(CONTRACT), "<input 4>", given[-1].name]
    assert [record.file for record in records] == names
    assert all(record.fields == records[0].fields for record in [*records, alone, bare])
    assert not temporary()


def test_an_abandoned_call_leaves_nothing(predictor, temporary):
    records = predictor.predict([CONTRACT.read_bytes()] * 3)
    next(records)
    assert len(temporary()) == 2
    del records
    assert not temporary()


def test_bad_content_costs_only_its_own_record(predictor):
    class Endless(io.RawIOBase):
        def read(self, size):
            return bytes(size)

    class Broken(io.RawIOBase):
        def read(self, size):
            raise ConnectionResetError(104, "Connection reset")

    *bad, text = predictor.predict([b"", b"junk", Endless(), Broken(), named(b"Hello", "a.txt")])
    causes = ["is empty", "not a PDF", "max_megabytes", "Connection reset"]
    assert all(cause in record.error for cause, record in zip(causes, bad, strict=True))
    assert (text.file, text.pages) == ("a.txt", 1)


def test_a_wrong_call_names_its_cause(predictor):
    with CONTRACT.open() as file, pytest.raises(ConfigError, match='"rb"'):
        list(predictor.predict(file))
    with pytest.raises(ConfigError, match="is closed"):
        list(predictor.predict(file))
    with pytest.raises(ConfigError, match="Input 2 is a NoneType"):
        list(predictor.predict([CONTRACT, None]))


def test_a_model_that_fails_to_load_leaves_no_worker(tmp_path, temporary):
    with pytest.raises(ModelError):
        docgraph.load(tmp_path / "nothing")
    assert not list(tmp_path.glob("docgraph-*"))
