import shutil
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from docgraph.datasets.classification import load_classification
from docgraph.datasets.extraction import load_extraction
from docgraph.datasets.splitting import SplitSettings
from docgraph.document import Box, Document, Page
from docgraph.formats.segments import segment_from_text
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.review.report import folder_class
from docgraph.review.report_pages import describe_pages

MARKUP = "<img src=x onerror=alert(1)><!--<script>"


@pytest.fixture(scope="module")
def inbox(contracts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inbox")
    for path in sorted(contracts.glob("test/*.pdf"))[:4]:
        shutil.copy(path, folder)
    shutil.copy(contracts / "unseen/contract.pdf", folder / f"={MARKUP}.pdf")
    (folder / "broken.pdf").write_text("junk")
    return folder


@pytest.fixture(scope="module")
def report(docgraph, extraction_run, inbox):
    out = inbox.with_name("report.html")
    docgraph("report", extraction_run / "model", inbox, inbox, "--out", out, status=1)
    return out


@pytest.fixture(scope="module")
def records(docgraph, extraction_run, inbox):
    """The readable ones, in the report's order."""

    def rank(record):
        found = [each["confidence"] for values in record["fields"].values() for each in values]
        empty = [record["absent"].get(name, 0) for name, v in record["fields"].items() if not v]
        return not record["review"], min(found + empty)

    found = docgraph("predict", extraction_run / "model", inbox, status=1).records
    return sorted((record for record in found if "fields" in record), key=rank)


def examples_of(splits):
    return {each.source.path.name: each for each in (*splits.train, *splits.val, *splits.test)}


def test_fit_reads_a_table_that_was_corrected_by_keyboard(
    page, report, records, inbox, docgraph, downloaded, tmp_path
):
    page.goto(report.as_uri())
    expect(page.locator("#name")).to_have_text(records[0]["file"])
    page.keyboard.press("1")
    page.keyboard.press("Control+a")
    page.keyboard.type('=Müller "&" Söhne, Ltd')
    page.keyboard.press("Control+Enter")
    expect(page.locator("#name")).to_have_text(records[1]["file"])
    expect(page.locator("#status")).to_contain_text("1 of 5 checked · 1 corrected · 1 unreadable")

    data = shutil.copytree(inbox, tmp_path / "data")
    assert len(downloaded(page, data).rows) == 1
    page.select_option("#rows", "all")
    assert downloaded(page, data).columns == tuple(records[0]["fields"])
    wanted = {
        Path(record["file"]).name: {
            name: tuple(each["value"] or each["text"] for each in values)
            for name, values in record["fields"].items()
        }
        for record in records
    }
    wanted[Path(records[0]["file"]).name]["party_a"] = ('=Müller "&" Söhne, Ltd',)
    examples = examples_of(load_extraction(data, SplitSettings()))
    assert {name: example.values for name, example in examples.items()} == wanted
    options = ["--data.root", data, "--run_dir", tmp_path / "run", "--data.epoch_steps=1"]
    docgraph(
        "fit", "--config", "kie.yaml", *options, "--trainer.max_epochs=1", "--trainer.logger=false"
    )
    assert (tmp_path / "run/model/manifest.json").exists()


def test_it_shows_boxes_and_the_graph_and_loads_nothing(page, report, records):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.keyboard.press("/")
    page.keyboard.type("onerror")
    page.keyboard.press("Enter")
    expect(page.locator("#list button:visible")).to_have_count(1)
    expect(page.locator("#name")).to_contain_text(MARKUP)

    [record] = [record for record in records if MARKUP in record["file"]]
    least = {n: min(each["confidence"] for each in v) for n, v in record["fields"].items() if v}
    doubted = {reason.get("field") for reason in record["reasons"]}
    shown = [name for name in page.locator("h3").all_inner_texts() if name in least]
    assert shown == sorted(least, key=lambda name: (name not in doubted, least[name]))
    page.keyboard.press("1")
    value = record["fields"]["party_a"][0]
    mark = page.locator(".value.active").first.bounding_box()
    sheet = page.locator(".sheet").nth(value["page"] - 1).bounding_box()
    corner = (mark["x"] - sheet["x"]) / sheet["width"], (mark["y"] - sheet["y"]) / sheet["height"]
    assert corner == pytest.approx(value["boxes"][0][:2], abs=0.002)

    expect(page.locator(".graph")).to_have_count(0)
    page.keyboard.press("Escape")
    page.keyboard.press("g")
    assert page.locator(".graph .edges").first.get_attribute("d").count("L") > 5
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]


def test_words_are_taken_from_the_page_and_the_change_is_undone(page, report):
    page.goto(report.as_uri())
    party_a, party_b = (page.get_by_role("textbox", name=name) for name in ("party_a", "party_b"))
    before = party_b.input_value()
    party_a.focus()
    expect(page.locator(".value.active").first).to_be_in_viewport()
    boxes = [mark.bounding_box() for mark in page.locator(".value.active").all()]
    page.mouse.move(boxes[0]["x"] + 9, boxes[0]["y"] + 7)
    page.mouse.down()
    page.mouse.move(boxes[-1]["x"] + boxes[-1]["width"] - 5, boxes[-1]["y"] + 7)
    page.mouse.up()
    page.keyboard.press("2")
    assert party_b.input_value().strip(".") == party_a.input_value().strip(".")
    page.get_by_role("button", name="Undo: party_b").click()
    expect(party_b).to_have_value(before)


def test_a_reload_warns_and_keeps_the_corrections(page, report, downloaded, tmp_path):
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.goto(report.as_uri())
    page.keyboard.press("a")
    page.get_by_role("textbox", name="party_a").fill("Typed by me")
    page.reload()
    expect(page.get_by_role("textbox", name="party_a")).to_have_value("Typed by me")
    assert warnings == ["beforeunload"]

    assert len(downloaded(page, tmp_path).rows) == 1
    expect(page.locator("#status")).to_contain_text("1 corrected but unchecked left out")
    page.select_option("#rows", "all")
    assert len(downloaded(page, tmp_path).rows) == 5
    page.reload()
    assert warnings == ["beforeunload"]


def test_a_long_document_is_drawn_only_near_the_screen(
    page, docgraph, extraction_run, contracts, tmp_path
):
    with pypdfium2.PdfDocument.new() as pdf:
        pdf.import_pages(pypdfium2.PdfDocument(contracts / "unseen/contract.pdf"), [0] * 30)
        pdf.save(tmp_path / "long.pdf")
    out = tmp_path / "report.html"
    docgraph(
        "report", extraction_run / "model", tmp_path / "long.pdf", "--out", out, "--pictures=1"
    )
    page.goto(out.as_uri())
    expect(page.locator(".sheet")).to_have_count(30)
    expect(page.locator(".sheet img").first).to_be_visible()
    assert page.locator(".marks").count() <= 5
    bare = page.evaluate(
        "[...document.querySelectorAll('[id^=page-]')].findIndex(b => !b.text.includes('picture'))"
    )
    page.locator(".sheet").nth(bare).scroll_into_view_if_needed()
    expect(page.locator(".sheet").nth(bare)).to_contain_text("text only")
    assert page.locator(".sheet").nth(bare).locator("text").count() > 5


def test_a_class_is_corrected_and_counted(
    page, docgraph, classification_run, pages, downloaded, tmp_path
):
    data = shutil.copytree(pages / "train", tmp_path / "data")
    for name in ("form", "invoice", "report"):
        shutil.rmtree(data / name)
    (data / "note.txt").write_text(f"Dear Sir,\n\n</script>{MARKUP}")
    docgraph("report", classification_run / "model", data, "--out", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    page.fill("#search", "note.txt")
    expect(page.locator(".typeset")).to_contain_text(MARKUP)
    expect(page.locator(".region")).to_have_count(2)
    page.get_by_role("button", name="Confusion matrix").click()
    expect(page.locator("#matrix")).to_contain_text("of the 10 documents")
    page.keyboard.press("Escape")

    predicted = page.locator(".choice:has-text('predicted') strong").inner_text()
    key, chosen = ("3", "letter") if predicted == "memo" else ("4", "memo")
    page.keyboard.press(key)
    page.get_by_role("button", name="Confusion matrix").click()
    expect(page.locator("#matrix")).to_contain_text("of the 11 documents")
    page.get_by_role("button", name=f"{chosen}, predicted as {predicted}").click()
    expect(page.locator("#list button:visible", has_text="note.txt")).to_have_count(1)

    page.select_option("#rows", "all")
    assert downloaded(page, data).columns == ("label",)
    page.reload()
    expect(page.locator("#status")).to_contain_text("0 of 11 checked · 1 corrected")
    page.set_input_files("#table", data / "labels.csv")
    expect(page.locator("#status")).to_contain_text("11 of 11 checked · 1 corrected")
    examples = examples_of(load_classification(data, SplitSettings()))
    assert examples.pop("note.txt").label == chosen
    assert [each.label == each.source.path.parent.name for each in examples.values()] == [True] * 10


def test_an_edge_across_a_page_break_is_on_both_pages():
    segment = segment_from_text("two words", Box(0.1, 0.1, 0.5, 0.2))
    two_lines, blank = Page(1, 1, ((segment,), (segment,))), Page(1, 1, ())
    pages = describe_pages(Document("", (two_lines, blank, two_lines)), LineGraphBuilder())
    assert [page["edges"] for page in pages] == [[0, 1, 1, 2], [], [-1, 0, 0, 1]]
    assert pages[0]["segments"][0][4::3] == ["two ", "words "]


@pytest.mark.parametrize(
    ("path", "root", "label"),
    [
        ("data/Memo/letter/a.pdf", "data", "memo"),
        ("data/memo/2023/a.pdf", "data/memo", "memo"),
        ("data/memo/a.pdf", "data/memo/a.pdf", "memo"),
        ("letter/inbox/a.pdf", "letter/inbox", None),
    ],
)
def test_a_class_comes_from_the_folders_below_the_path_given(path, root, label):
    assert folder_class(Path(path), {Path(root)}, ["letter", "memo"]) == label


def test_a_wrong_destination_is_refused_first(docgraph):
    assert ".html" in docgraph("report", "no-model", "a.pdf", "--out", "a.pdf", status=2).err
