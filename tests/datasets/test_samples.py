from collections import Counter
from decimal import Decimal

import pypdfium2
import pytest

from docgraph.datasets.classification import load_classification
from docgraph.datasets.extraction import load_extraction
from docgraph.datasets.splitting import SplitSettings
from docgraph.errors import DataError
from docgraph.fields.text import fold
from docgraph.samples.contracts import FIELDS, write_contracts
from docgraph.samples.invoices import write_invoices
from docgraph.samples.pages import write_pages


def page_texts(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_every_label_is_printed_in_its_contract(tmp_path):
    write_contracts(tmp_path, count=48, scans=0)
    splits = load_extraction(tmp_path, SplitSettings())
    assert (len(splits.train), len(splits.val), len(splits.test)) == (36, 6, 6)
    assert splits.notes == splits.unlabelled == []
    assert page_texts(tmp_path / "unseen/contract.pdf")[0]

    lengths = set()
    for example in splits.train + splits.val + splits.test:
        pages = page_texts(example.source.path)
        lengths.add(len(pages))
        assert tuple(example.values) == FIELDS
        for name, values in example.values.items():
            for value in values:
                printed = f"{Decimal(value):,}" if name == "contract_amount" else value
                assert printed in " ".join(pages)
    assert lengths == {1, 2, 3}
    assert {len(e.values["consortium_members"]) for e in splits.train} == {0, 1, 2, 3}
    assert not all(example.values["project_name"] for example in splits.train)


def test_a_seed_gives_the_same_bytes_and_scans_have_no_text(tmp_path):
    for name in "ab":
        write_contracts(tmp_path / name, count=3, scans=2)
    write_contracts(tmp_path / "c", count=3, seed=1, scans=0)
    a, b, c = (snapshot(tmp_path / name) for name in "abc")
    assert a == b
    assert not set(a.values()) & set(c.values())
    documents = list(tmp_path.glob("a/*/contract-*"))
    assert sum(p.suffix == ".jpg" or not any(page_texts(p)) for p in documents) == 2


def test_sample_invoices_print_their_rows(tmp_path):
    for name in "ab":
        write_invoices(tmp_path / name, count=8, scans=0)
    assert snapshot(tmp_path / "a") == snapshot(tmp_path / "b")
    splits = load_extraction(tmp_path / "a", SplitSettings())
    assert (len(splits.train), len(splits.val), len(splits.test)) == (6, 1, 1)
    assert splits.notes == splits.unlabelled == []
    assert page_texts(tmp_path / "a/unseen/invoice.pdf")[0]
    assert all(splits.train[0].values.values()) and splits.train[0].rows["lines"]
    for example in splits.train:
        text = " ".join(page_texts(example.source.path))
        descriptions = [row["description"] for row in example.rows["lines"]]
        for value in [*example.values["seller"], *descriptions]:
            assert fold(value) in fold(text)


def test_sample_pages(tmp_path):
    write_pages(tmp_path, per_class=5, scans=1)
    splits = load_classification(tmp_path, SplitSettings())
    assert list(Counter(e.label for e in splits.train).values()) == [3] * 5
    assert len(splits.val) == len(splits.test) == 5
    assert len(list(tmp_path.rglob("*.jpg"))) == 1
    assert all(page_texts(path)[0] for path in tmp_path.rglob("*.pdf"))
    assert splits.notes == []


def test_samples_can_be_written_twice_and_mend_a_broken_off_run(tmp_path):
    write_contracts(tmp_path, count=4, scans=0)
    (tmp_path / ".DS_Store").write_text("")
    whole = snapshot(tmp_path)
    (tmp_path / "val/labels.csv").unlink()
    write_contracts(tmp_path, count=4, scans=0)
    assert snapshot(tmp_path) == whole


@pytest.mark.parametrize("name", ["mine.pdf", "train/labels.csv"])
def test_samples_never_touch_the_users_files(write, name):
    folder = write(name)
    before = snapshot(folder)
    with pytest.raises(DataError, match="Nothing was written"):
        write_contracts(folder, count=4, scans=0)
    with pytest.raises(DataError, match="is a file"):
        write_pages(folder / name, per_class=3, scans=0)
    assert snapshot(folder) == before
