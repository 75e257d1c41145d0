"""The user's work in a report: kept across sittings, loaded from a table, and led by `review`."""

import csv
import io
import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.web.hands import load


@pytest.fixture(scope="module")
def write(docgraph, extraction_run):
    def write(folder, out):
        docgraph("report", extraction_run / "model", folder, "--out", out, "--workers=1")
        return out

    return write


@pytest.fixture(scope="module")
def report(write, contracts, tmp_path_factory):
    inbox = tmp_path_factory.mktemp("inbox")
    names = ("2023/a.pdf", "2024/a.pdf", "b.pdf")
    for name, path in zip(names, sorted(contracts.glob("test/*.pdf")), strict=False):
        (inbox / name).parent.mkdir(exist_ok=True)
        shutil.copy(path, inbox / name)
    return write(inbox, inbox / "report.html")


def as_another_model_gives_it(report, out, change):
    def changed(match):
        change(record := json.loads(match[0]))
        return json.dumps(record)

    summary = r'(?<=class="summary">).*(?=</script>)'
    out.write_text(re.sub(summary, changed, report.read_text("utf-8")), "utf-8")
    return out


def show(page, name, report=None):
    if report:
        page.goto(report.as_uri())
    page.locator(f"#list button[title$='{name}']").click()
    return page


def box(page, field):
    return page.get_by_role("textbox", name=field).first


def test_work_outlasts_the_browser(browser, chromium, report, tmp_path):
    def sitting():
        return browser.browser_type.launch_persistent_context(tmp_path, **chromium)

    with sitting() as first:
        page = show(first.new_page(), "b.pdf", report)
        box(page, "party_a").fill("Typed by me")
        page.check("#checked")
    with sitting() as second:
        page = show(second.new_page(), "b.pdf", report)
        expect(box(page, "party_a")).to_have_value("Typed by me")
        expect(page.locator("#checked")).to_be_checked()


def test_work_follows_a_files_content_and_not_its_name(page, write, report, tmp_path):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    shutil.copy(report.with_name("b.pdf"), inbox / "scan.pdf")
    show(page, "scan.pdf", write(inbox, tmp_path / "report.html"))
    box(page, "party_a").fill("Typed by me")
    (inbox / "scan.pdf").rename(inbox / "moved.pdf")
    shutil.copy(report.parent / "2023/a.pdf", inbox / "scan.pdf")
    again = show(page.context.new_page(), "scan.pdf", write(inbox, tmp_path / "report.html"))
    expect(box(again, "party_a")).not_to_have_value("Typed by me")
    expect(box(show(again, "moved.pdf"), "party_a")).to_have_value("Typed by me")


def test_another_models_prediction_does_not_pass_as_checked(page, report, tmp_path):
    def change(record):
        record["fields"]["party_b"][0] |= {"text": "Unseen", "value": "Unseen"}

    checked = box(show(page, "b.pdf", report), "party_b").input_value()
    page.check("#checked")
    other = as_another_model_gives_it(report, tmp_path / "other.html", change)
    again = show(page.context.new_page(), "b.pdf", other)
    expect(box(again, "party_b")).to_have_value(checked)
    expect(box(show(again, "2023/a.pdf"), "party_b")).to_have_value("Unseen")


def test_two_tabs_add_to_each_other_and_forget_together(page, report):
    other = show(page.context.new_page(), "b.pdf", report)
    before = box(show(page, "b.pdf", report), "party_a").input_value()
    box(page, "party_a").fill("One")
    expect(box(other, "party_a")).to_have_value("One")
    box(other, "party_b").fill("Two")
    show(other, "2023/a.pdf").check("#checked")
    expect(page.locator("#status")).to_contain_text("1 of 3 checked · 1 corrected")
    expect(box(page, "party_a")).to_have_value("One")
    expect(box(page, "party_b")).to_have_value("Two")

    other.evaluate("localStorage.setItem('another program', 'x')")
    other.get_by_role("button", name="Forget…").click()
    other.get_by_role("button", name="Forget every report").click()
    expect(box(page, "party_a")).to_have_value(before)
    assert other.evaluate("Object.keys(localStorage)") == ["another program"]


def test_a_full_storage_is_shown_and_the_tab_keeps_the_work(page, report, downloaded, tmp_path):
    show(page, "b.pdf", report)
    expect(page.locator("#not-stored")).to_be_hidden()
    page.evaluate(
        """() => { for (let size = 2 ** 23, n = 0; size >= 1;)
             try { localStorage.setItem(n++, "x".repeat(size)); } catch { size /= 2; } }"""
    )
    box(page, "party_a").fill("Typed by me")
    page.check("#checked")
    expect(page.locator("#not-stored")).to_be_visible()
    assert [row.values["party_a"] for row in downloaded(page, tmp_path).rows] == [("Typed by me",)]


def test_a_downloaded_table_is_loaded_again(page, report, downloaded, tmp_path):
    show(page, "2024/a.pdf", report)
    box(page, "party_a").fill('=Müller; "&" Söhne')
    box(page, "party_b").fill("")
    page.get_by_role("button", name="Add: project_name").click()
    page.keyboard.type("[Second]")
    page.check("#checked")
    first = downloaded(page, tmp_path)
    assert [row.file[-10:] for row in first.rows] == ["2024/a.pdf"]
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Forget these documents").click()
    expect(page.locator("#status")).to_contain_text("0 of 3 checked")
    page.set_input_files("#table", tmp_path / "labels.csv")
    expect(page.locator("#status")).to_contain_text("1 of 3 checked · 1 corrected · 1 loaded")
    assert downloaded(page, tmp_path).rows == first.rows


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t")])
def test_a_table_that_excel_saved_again(page, report, tmp_path, encoding, separator):
    dated = tmp_path / "dated.html"
    typed = r'("name":"contract_name","type":)"text"'
    dated.write_text(re.sub(typed, r'\1"date"', report.read_text("utf-8")), "utf-8")
    show(page, "2024/a.pdf", dated)
    box(page, "party_b").fill("0410")
    box(page, "project_name").fill("Łódź")
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows(
        [
            ["File", "Party A", "party_b", "project_name", "contract_name", "contract_amount"],
            ["2024\\a.pdf", "Müller; Söhne", "410", "?ód?", "5/3/2024", "1.209"],
            ["b.pdf", "?", "", "", "", "86,4"],
            *([name, "Another file's"] for name in ("a.pdf", "old/2022/a.pdf")),
        ]
    )
    load(page, {"labels.csv": table.getvalue()}, encoding)
    page.get_by_role("button", name="2024-05-03").click()
    page.get_by_role("button", name="Take the table's").click()
    expect(page.locator("#message")).to_contain_text("left out: a.pdf, old/2022/a.pdf.")
    page.get_by_role("button", name="Close").click()
    fields = ("party_a", "party_b", "project_name", "contract_name", "contract_amount")
    values = [box(page, field).input_value() for field in fields]
    assert values == ["Müller; Söhne", "0410", "Łódź", "2024-05-03", "1209"]
    # The table lacks a field, and says nothing of 2023/a.pdf.
    expect(page.locator("#status")).to_contain_text("0 of 3 checked · 2 corrected")
    show(page, "b.pdf", dated)
    assert box(page, "contract_amount").input_value() == "86,4"
    assert box(page, "party_a").input_value() not in ("?", "")


def test_a_table_changes_nothing_unless_it_is_whole_and_wanted(page, report):
    box(show(page, "b.pdf", report), "party_a").fill("Mine")
    for table, message, answer in [
        ("file,party_a\nb.pdf,Theirs\n", "differs from your work", "Cancel"),
        ("file,party_a,party_b\nb.pdf,Bo", "Row 2 has 2 cells", "Close"),
        ('file,party_a\n2023/a.pdf,A\nb.pdf,"Bo', "Row 3 has a quotation mark", "Close"),
        ("file,party_a\n2023/a.pdf,A\nb.pdf,1.23E+11\n", "Row 3 has 1.23E+11", "Close"),
        ("PK\x03\x04", "no CSV table", "Close"),
        ("file,party_a\nb.pdf,Theirs\n", "differs from your work", "Keep mine"),
    ]:
        load(page, {"labels.csv": table})
        expect(page.locator("#message")).to_contain_text(message)
        page.get_by_role("button", name=answer).click()
    expect(page.locator("#status")).to_contain_text("1 corrected · 0 loaded")
    expect(box(page, "party_a")).to_have_value("Mine")


def test_the_records_review_leads_and_its_reasons_are_shown(page, report, tmp_path):
    def change(record):
        doubted = record["file"].endswith("b.pdf")
        record |= {"review": doubted, "reasons": []}
        for value in (value for values in record["fields"].values() for value in values):
            value |= {"review": not doubted, "confidence": 0.99 if doubted else 0.3}
        if doubted:
            record["fields"]["party_b"], record["absent"]["party_b"] = [], 0.42
            record["reasons"] = [
                {"code": "missing", "field": "party_b", "message": "No <b>party_b was found."},
                {"code": "illegible", "page": 1, "message": "Page 1 is blurred."},
            ]

    page.goto(as_another_model_gives_it(report, tmp_path / "other.html", change).as_uri())
    expect(page.locator("#name")).to_contain_text("b.pdf")
    expect(page.locator("#summary")).to_contain_text("No <b>party_b was found.")
    expect(page.locator(".field").first).to_contain_text(re.compile("party_b.*missing.*42%"))
    for choice in ("To review", "To review: illegible"):
        page.select_option("#filter", choice)
        expect(page.locator("#list button:visible")).to_have_text(
            [re.compile("missing, illegible")]
        )
