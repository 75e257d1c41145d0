"""Finding the documents in a file, with a model that learned from whole documents alone."""

import random
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest

from docgraph.document import WHOLE_PAGE, Page, Region
from docgraph.errors import ModelError
from docgraph.features.pages.fillers import is_blank, is_separator
from docgraph.features.pages.numbering import page_numbers
from docgraph.inference.cuts import Gap, runs
from docgraph.inference.model import Reading
from docgraph.inference.model_folder import load_model
from docgraph.reading.files import Source
from docgraph.reading.options import ReadOptions
from tests.drawing import page_of_lines, write_pdf

GOODS = ["paper", "toner", "staples", "folders", "envelopes", "pencils", "labels", "binders"]


def bill(chance, pages):
    """All of one layout, with the same heading on every page, and no page numbers."""
    head = ["Harbour Supplies", f"Invoice {chance.randint(10_000, 99_999)}", "Item Amount", ""]

    def rows():
        goods = chance.choices(GOODS, k=chance.randint(5, 20))
        return [f"Box of {each} at {chance.randint(1, 9)}" for each in goods]

    return [head + rows() for _ in range(pages)]


@pytest.fixture(scope="module")
def splitter(docgraph, tmp_path_factory):
    """Trained on one class."""
    root, chance = tmp_path_factory.mktemp("bills"), random.Random(0)
    (root / "train/bill").mkdir(parents=True)
    for number in range(90):
        write_pdf(root / f"train/bill/{number}.pdf", *bill(chance, 1 + number % 3))
    run = tmp_path_factory.mktemp("runs") / "run"
    options = ["--data.root", root, "--run_dir", run, "--trainer.max_epochs=1", "--data.workers=1"]
    docgraph("fit", "--config=classify_tobacco.yaml", *options)
    return load_model(run / "model")


def parts_of(model, path):
    source = Source(Path(path))
    document = model.reader.read(source, ReadOptions(cache=False), model.looks)
    return model.parts(Reading(source, document))


def ranges(parts):
    return [(part.first, part.last) for part in parts]


def test_bills_of_one_layout_are_told_apart_by_their_numbers(splitter, tmp_path):
    chance = random.Random(1)
    pages = [page for count in (1, 1, 3, 2, 1) for page in bill(chance, count)]
    parts = parts_of(splitter, write_pdf(tmp_path / "packet.pdf", *pages))
    assert ranges(parts) == [(1, 1), (2, 2), (3, 5), (6, 7), (8, 8)]
    assert [(part.record.label, part.record.pages) for part in parts][2] == ("bill", 3)
    assert all(part.confidence > 0.9 and not part.review for part in parts)


@pytest.mark.parametrize("pages", [1, 2, 7])
def test_a_file_of_one_document_is_not_cut(splitter, tmp_path, pages):
    path = write_pdf(tmp_path / "one.pdf", *bill(random.Random(pages), pages))
    assert ranges(parts_of(splitter, path)) == [(1, pages)]


def test_blank_backs_and_separators_go_with_the_document_before(splitter, tmp_path):
    chance, sheet = random.Random(2), ["DOCUMENT SEPARATOR"]
    (one, two), [three] = bill(chance, 2), bill(chance, 1)
    # The last two are copies, which only the sheet tells apart.
    path = write_pdf(tmp_path / "stack.pdf", sheet, one, [], two, [], three, sheet, [], three, [])
    assert ranges(parts_of(splitter, path)) == [(1, 5), (6, 8), (9, 10)]
    assert ranges(parts_of(splitter, write_pdf(tmp_path / "blank.pdf", [], []))) == [(1, 2)]


def test_a_scanned_back_is_no_document_but_marks_on_it_are_told_of(splitter):
    chance = random.Random(4)
    one, two = (page_of_lines(*filter(None, *bill(chance, 1))) for _ in range(2))
    grey = Page(600, 800, (), (Region("", WHOLE_PAGE, "figure"),), "ocr")
    dirty = replace(grey, doubt="The page has marks, but no text could be read.")
    pieces = splitter.cutter.pieces([one, grey, two, dirty], [])
    assert [(each.first, each.last, each.content) for each in pieces] == [(1, 2, [1]), (3, 4, [3])]
    told = [[why.page for why in each.reasons if "marks" in why.message] for each in pieces]
    assert told == [[], [4]]


def test_a_doubtful_gap_asks_for_review_on_both_its_sides(splitter, tmp_path):
    chance = random.Random(3)
    [one], [other] = bill(chance, 1), bill(chance, 1)
    other[1] = "Invoice"
    parts = parts_of(splitter, write_pdf(tmp_path / "unsure.pdf", one, other))
    for part in parts:
        assert part.review and part.record.review and part.confidence < 0.9
        assert [each.page for each in part.record.reasons if each.code == "cut"] == [2]


def test_a_model_of_single_pages_splits_by_what_holds_everywhere(
    classification_run, pages, contracts, tmp_path
):
    model, packet = load_model(classification_run / "model"), pypdfium2.PdfDocument.new()
    files = sorted((pages / "test").glob("*/*.pdf"))
    longest = max(contracts.rglob("*.pdf"), key=lambda path: len(pypdfium2.PdfDocument(path)))
    for path in [*files, longest]:
        packet.import_pages(pypdfium2.PdfDocument(path))
    packet.save(tmp_path / "packet.pdf")
    *singles, last = parts_of(model, tmp_path / "packet.pdf")
    assert [part.record.label for part in singles] == [path.parent.name for path in files]
    assert len(files) + 1 == last.first < last.last == len(packet)


def test_a_model_of_format_1_says_that_it_cannot_split():
    model = load_model(Path(__file__).parents[1] / "stored/format-1/run/model")
    with pytest.raises(ModelError, match="Fit it again"):
        model.require_cutter()


def test_runs_cover_every_page_once():
    chance = random.Random(0)
    for _ in range(200):
        count = chance.randint(1, 12)
        gaps = [Gap(n, chance.random()) for n in range(2, count + 1) if chance.random() < 0.8]
        found = list(runs(gaps, count))
        assert [n for a, b, _ in found for n in range(a, b + 1)] == list(range(1, count + 1))
        for first, last, own in found:
            assert own == [gap for gap in gaps if first <= gap.page <= last + 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Page 2 of 3", (2, 3, True)),
        ("Seite 2 von 3", (2, 3, True)),
        ("Mr. Smith, Page Two", (2, None, True)),
        ("第 2 页 共 3 页", (2, 3, True)),
        ("共3页 第2页", (2, 3, True)),
        ("2/3", (2, 3, False)),
        ("- 2 -", (2, None, False)),
        ("2/3/2024", None),
        ("Page 4 of 3", None),
        ("Total 2", None),
    ],
)
def test_page_numbers(text, expected):
    assert page_numbers(page_of_lines("Some text", text)) == ({expected} if expected else set())


@pytest.mark.parametrize(
    ("lines", "blank", "separator"),
    [
        ([], True, False),
        (["This page intentionally left blank"], True, False),
        (["Remainder of page intentionally left blank"], False, False),
        (["Yours, Ann"], False, False),
        (["Trennblatt", "Stapel 7"], False, True),
        (["Invoice 7", "Divider sheet 4.50"], False, False),
    ],
)
def test_fillers(lines, blank, separator):
    page = page_of_lines(*lines)
    assert (is_blank(page), is_separator(page)) == (blank, separator)
