"""The report under real hands: drags, double clicks, held keys, reloads and small screens."""

from playwright.sync_api import expect

from docgraph.features.regions import RegionFeatures
from docgraph.inference.classifier import Classifier
from docgraph.inference.predictor import Predictor
from docgraph.reading.options import ReadOptions
from docgraph.reading.reader import Reader
from docgraph.records import Classification
from tests.web.hands import drag, press, texts
from tests.web.invoices import report_on


def test_dragged_words_replace_the_value_that_is_meant(invoice, invoices):
    buyers, path = invoice.get_by_role("textbox", name="buyer"), invoices / "a.pdf"
    buyers.last.click()
    drag(invoice, path, "Cy", "Dunn")
    press(invoice, "2")
    assert texts(buyers) == ["Ann Lee", "Cy Dunn"]
    drag(invoice, path, "Lee")
    press(invoice, "2")
    assert sorted(texts(buyers)) == ["Cy Dunn", "Lee"]
    drag(invoice, path, "Chan")
    press(invoice, "2")
    invoice.get_by_role("button", name="In place of Lee").click()
    drag(invoice, path, "Missed")
    press(invoice, "2 1")
    assert texts(buyers) == ["Chan", "Cy Dunn", "Missed"]

    invoice.get_by_role("button", name="Add: total").click()
    drag(invoice, path, "0.20")
    press(invoice, "1")
    assert texts(invoice.get_by_role("textbox", name="total")) == ["16.70", "0.20"]


def test_typing_replaces_a_value_and_a_slip_is_pointed_out(invoice):
    total = invoice.get_by_role("textbox", name="total")
    for _ in range(3):
        invoice.keyboard.down("1")
    invoice.keyboard.up("1")
    invoice.keyboard.type("12o00")
    expect(total).to_have_value("12o00")
    expect(invoice.locator("#field-0")).to_contain_text("12o00 has a letter among its digits")
    press(invoice, "Escape")
    total.click()
    invoice.keyboard.type("9")
    total.click()
    invoice.keyboard.type("5")
    expect(total).to_have_value("95")
    expect(invoice.locator("#field-0 .remark")).to_be_hidden()


def test_only_a_document_that_was_shown_is_accepted(invoice):
    invoice.dblclick("#accept")
    expect(invoice.locator("#status")).to_contain_text("1 of 3 checked")
    invoice.focus("#accept")
    for _ in range(4):
        invoice.keyboard.down("Enter")
    invoice.keyboard.up("Enter")
    press(invoice, "Enter")
    expect(invoice.locator("#status")).to_contain_text("2 of 3 checked")


def test_a_reload_keeps_the_view_and_a_small_screen_hides_nothing(invoice, downloaded, tmp_path):
    invoice.on("dialog", lambda dialog: dialog.accept())
    invoice.set_viewport_size({"width": 1100, "height": 700})
    press(invoice, "a 1 7")
    downloaded(invoice, tmp_path)
    expect(invoice.locator("#status .warning")).to_have_text("1 corrected but unchecked left out")
    cut = "each => each.some((one) => one.scrollWidth > one.clientWidth)"
    assert not invoice.locator("#status, #list .file").evaluate_all(cut)

    invoice.select_option("#filter", "Not checked")
    invoice.fill("#search", "selvomere")
    invoice.reload()
    expect(invoice.locator("#filter")).to_have_value("Not checked")
    expect(invoice.locator("#list button:visible")).to_contain_text(["000123_c.pdf"])
    expect(invoice.locator("#name")).to_contain_text("000123_c.pdf")


class ByFirstWord(Classifier):
    images = opinion_with = None

    def predict(self, reading):
        label, score = reading.document.segments[0].text.split()
        scores = dict.fromkeys(self.classes, 1 - float(score)) | {label: float(score)}
        verdict = {"label": label, "confidence": scores[label], "review": scores[label] < 0.9}
        return Classification(file=reading.source.name, pages=1, scores=scores, **verdict)


def test_a_disagreement_comes_first_and_a_new_class_is_offered_again(page, downloaded, tmp_path):
    (letters := tmp_path / "inbox/letter").mkdir(parents=True)
    for name, text in {"a": "letter 0.6", "b": "invoice 0.99", "c": "letter 0.95"}.items():
        (letters / f"{name}.txt").write_text(text)
    model = ByFirstWord(Reader(), RegionFeatures(), ["invoice", "letter"], {})
    page.goto(report_on(Predictor(model, ReadOptions(workers=1)), letters.parent).as_uri())
    first = page.locator("#list button").first
    expect(first).to_have_text("b.txt1%disagrees · letter, predicted invoice")

    press(page, "e")
    page.keyboard.type("Bank draft")
    expect(page.locator("#status")).to_contain_text("0 of 3 checked · 1 corrected")
    press(page, "Control+Enter")
    expect(page.locator(".choice").last).to_contain_text("3Bank draft")
    press(page, "3 a e")
    page.keyboard.type("bank DRAFT")
    press(page, "Control+Enter")
    assert [row.values["label"] for row in downloaded(page, tmp_path).rows] == [("Bank draft",)] * 3
