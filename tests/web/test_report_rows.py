"""Rows in the report: linked to the page, corrected, kept, loaded and downloaded."""

import json
import random
import shutil
from collections import Counter

from playwright.sync_api import expect

from docgraph.datasets.extraction import load_extraction
from docgraph.datasets.splitting import SplitSettings
from docgraph.fields.schema import Schema
from tests.web.hands import drag, load, press, texts
from tests.web.invoices import LINES, MARKUP, by_place, report_on, write_invoice
from tests.web.test_notation import source_of

PEN, WRAPPED = ("Pen", "2", "4.00"), (f"{MARKUP} and its box", "", "1.00")
TAPE = ("Odd tape", "3", "7.50")


def cell(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def grid(page):
    found = texts(page.locator(".line:not(.removed) textarea"))
    return list(zip(found[::3], found[1::3], found[2::3], strict=True))


def rows_in(groups):
    return [tuple(row.values()) for row in groups["lines"]]


def test_the_grid_and_the_pages_lead_to_each_other(invoice):
    assert grid(invoice) == [PEN, PEN, WRAPPED, TAPE]
    expect(invoice.locator(".line.doubt")).to_have_text(["440%+×"])
    invoice.get_by_role("button", name="lines, row 4", exact=True).click()
    expect(cell(invoice, "description, row 4")).to_be_focused()
    last = invoice.locator(".sheet").nth(2)
    expect(last.locator(".value.active")).to_be_in_viewport()

    rest = last.locator(".value.cell").first.bounding_box()
    invoice.mouse.click(rest["x"] + 20, rest["y"] + 5)
    expect(cell(invoice, "description, row 3")).to_be_focused()
    expect(last.locator(".value.active")).to_be_in_viewport()
    press(invoice, "ArrowUp ArrowDown")
    expect(invoice.locator(".sheet").first.locator(".value.active")).to_be_in_viewport()
    pages = [json.loads(each) for each in invoice.locator("[id^=page-]").all_text_contents()]
    # The scan has a field on its page, and a.pdf's second page holds nothing.
    assert Counter("picture" in each for each in pages) == {True: 4, False: 1}


def test_fit_reads_rows_that_were_corrected_by_keyboard(invoice, invoices, downloaded, tmp_path):
    press(invoice, "r Tab")
    invoice.keyboard.type("1,250")
    press(invoice, "ArrowUp ArrowUp ArrowUp Alt+Delete ArrowDown Shift+Enter")
    press(invoice, "Escape w ArrowDown Shift+ArrowRight Enter Enter")
    invoice.keyboard.type("[1]")
    press(invoice, "Escape w ArrowRight ArrowRight ArrowRight 5")
    wanted = [PEN, ("Missed clip", "[1]", "0.20"), WRAPPED, ("Odd tape", "1250", "7.50")]
    assert grid(invoice) == wanted
    expect(invoice.locator(".tally")).to_have_text("4 rows · 1 edited · 1 added · 1 removed")

    invoice.on("dialog", lambda dialog: dialog.accept())
    invoice.reload()
    assert grid(invoice) == wanted
    expect(invoice.locator(".line.removed .number")).to_have_text("1")
    cell(invoice, "amount, added row").focus()
    expect(invoice.locator(".value.active")).to_have_count(1)
    press(invoice, "Control+Enter 3 Alt+Delete Control+Enter")
    data = shutil.copytree(invoices, tmp_path / "data")
    downloaded(invoice, data)
    splits = load_extraction(data, SplitSettings())
    examples = {each.source.path.name: each for each in (*splits.train, *splits.val, *splits.test)}
    assert {name: rows_in(each.rows) for name, each in examples.items()} == {
        "a.pdf": wanted,
        "b.pdf": [],
    }
    assert examples["a.pdf"].values == {"total": ("16.70",), "buyer": ("Ann Lee", "Bo Chan")}


def test_words_are_dragged_into_cells_and_changes_undone(invoice, invoices):
    drag(invoice, invoices / "a.pdf", "Missed", "clip")
    press(invoice, "3")
    drag(invoice, invoices / "a.pdf", "0.20")
    invoice.locator("#picked").get_by_role("button", name="amount").click()
    cell(invoice, "description, row 1").click()
    drag(invoice, invoices / "a.pdf", "Cy", "Dunn")
    press(invoice, "Enter")
    invoice.get_by_role("button", name="Remove lines, row 4").click()
    assert grid(invoice) == [("Cy Dunn", "2", "4.00"), PEN, ("Missed clip", "", "0.20"), WRAPPED]

    for number in (1, 4):
        invoice.get_by_role("button", name=f"Undo: lines, row {number}").click()
    assert grid(invoice) == [PEN, PEN, ("Missed clip", "", "0.20"), WRAPPED, TAPE]
    # A cell that wraps leaves out the cells that stand between its lines.
    drag(invoice, invoices / "a.pdf", "Missed", "onclick")
    expect(invoice.locator("#picked q")).to_have_text("Missed clip <b onclick=x()></script>")
    invoice.get_by_role("button", name="Undo: lines", exact=True).click()
    expect(invoice.locator("#status")).not_to_contain_text("corrected")


def test_loaded_rows_are_compared_in_any_order_and_kept(invoice, downloaded, tmp_path):
    fields = 'file,total,buyer\na.pdf,16.7,"[""Bo Chan"", ""Ann Lee""]"\nb.pdf,30,\n'
    lines = [TAPE, ("Pen", "2", "4"), WRAPPED, PEN]
    rows = "file,description,quantity,amount\n" + "".join(f"a.pdf,{','.join(r)}\n" for r in lines)
    load(invoice, {"labels.csv": fields, "labels.lines.csv": rows})
    expect(invoice.locator("#message")).to_contain_text("or their rows: ")
    press(invoice, "Escape")
    expect(invoice.locator("#status")).to_contain_text("1 of 3 checked · 1 corrected · 2 loaded")
    expect(invoice.locator(".tally")).to_have_text("4 rows")

    # The labels stay though unchecked, and the rows that nobody has seen are left unknown.
    invoice.uncheck("#checked")
    labelled, bare = downloaded(invoice, tmp_path).rows
    assert rows_in(labelled.groups) == [PEN, PEN, WRAPPED, TAPE]
    assert (bare.values, bare.groups) == ({"total": ("30",)}, {})

    saved = (tmp_path / "labels.jsonl").read_text("utf-8")
    pen = '{"description":"Pen","quantity":"2","amount":"4.00"},'
    for table, message, answer in [
        ('{"file": "a.pdf", "lines": ["Pen"]}', "not as a list of objects", "Close"),
        ('{"file": "a.pdf", "lines": [{"amount": [1, 2]}]}', "a cell has one value", "Close"),
        (saved[:-9], "Line 2 is no JSON object", "Close"),
        (saved.replace(pen, "", 1).replace('"7.50"', "8.10"), "differs", "Take the table's"),
    ]:
        load(invoice, {"labels.jsonl": table})
        expect(invoice.locator("#message")).to_contain_text(message)
        invoice.get_by_role("button", name=answer).click()
    expect(invoice.locator(".tally")).to_have_text("3 rows · 1 edited · 1 removed")
    assert grid(invoice) == [PEN, WRAPPED, ("Odd tape", "3", "8.10")]


def test_any_labels_come_back_from_any_predictions(page):
    rng = random.Random(0)

    def rows():
        count = rng.randrange(8)
        return [[rng.choice("ab"), *rng.choices(["", "1", "2"], k=2)] for _ in range(count)]

    cases = [(rows(), rows()) for _ in range(300)]
    results = page.evaluate(
        f"""([group, cases]) => {{
          {source_of("rows.js")}
          return cases.map(([predicted, labels]) => {{
            const found = {{cells: {{}}}};
            const first = predicted.map((texts, at) => ({{texts, from: at + 1, found}}));
            const rows = withPredictedRows(group, first, labels.map((texts) => ({{texts}})));
            const same = rows.filter((row) => !changeOf(row)).length;
            return [rows.filter(isKept).map((row) => labelOf(row).texts), same];
          }});
        }}""",
        [LINES.model_dump(mode="json"), cases],
    )
    for (predicted, labels), (kept, same) in zip(cases, results, strict=True):
        assert sorted(kept) == sorted(labels)
        assert same == (Counter(map(tuple, predicted)) & Counter(map(tuple, labels))).total()


def test_5000_rows_and_no_fields(page, downloaded, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    write_invoice(inbox / "a.pdf", [TAPE], *[["Terms"]] * 3, [PEN])
    predictor = by_place(Schema(fields=(), groups=(LINES,)))
    read = predictor.model.predict

    def lengthened(reading):
        tape, pen = (record := read(reading)).rows["lines"]
        return record.model_copy(update={"rows": {"lines": [tape, *[pen] * 4998, tape]}})

    predictor.model.predict = lengthened
    page.goto(report_on(predictor, inbox, pictures=0).as_uri())
    press(page, "r Escape r")
    expect(cell(page, "description, row 5000")).to_be_in_viewport()
    page.keyboard.insert_text("Tape")
    assert page.locator(".line").count() < 100
    page.check("#checked")
    expect(page.locator("#not-stored")).to_be_hidden()
    [row] = downloaded(page, tmp_path).rows
    assert Counter(rows_in(row.groups)) == {PEN: 4998, TAPE: 1, ("Tape", "3", "7.50"): 1}
