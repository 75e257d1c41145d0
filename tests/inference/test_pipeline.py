"""One reading for several models, and their records and columns together."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import pytest
from reportlab.lib.utils import ImageReader

from docgraph.document import Box
from docgraph.export.columns import PipelineColumns
from docgraph.features.lines import LineFeatures
from docgraph.fields.schema import Field, Group, Schema
from docgraph.formats.limits import Limits
from docgraph.formats.pdf.file import PdfFile
from docgraph.formats.segments import segment_from_text
from docgraph.inference.given_cuts import GivenCuts, GivenDocument
from docgraph.inference.model_folder import load_model
from docgraph.inference.pipeline import Pipeline
from docgraph.inference.predictor import Predictor
from docgraph.inference.shared_reading import shared_reader
from docgraph.reading.ocr.base import OcrEngine, Recognition
from docgraph.reading.options import ReadOptions
from docgraph.reading.reader import Reader
from tests.reading.making import below_body, draw_body, scan, write_pdf
from tests.web.invoices import CELLS, SCHEMA, ByPlace, write_invoice


@dataclass(frozen=True)
class Saying(OcrEngine):
    """Reads its own total on every scan, with a doubt, and notes that it did."""

    total: str
    log: str

    def recognise(self, image, language):
        with Path(self.log).open("a") as log:
            log.write(self.total)
        segment = segment_from_text(f"total: {self.total}", Box(0.1, 0.1, 0.5, 0.2))
        return Recognition([segment], image.size, doubt="It is faint.")


@pytest.fixture(scope="module")
def classifier(classification_run):
    return load_model(classification_run / "model")


def records_of(path, classifier, extractors, *documents):
    given = [GivenDocument(page_range=pages, label=label) for pages, label in documents]
    pipeline = Pipeline(classifier, extractors, given_cuts=GivenCuts({PurePosixPath(path): given}))
    with Predictor(pipeline, ReadOptions(workers=1, cache=False)) as predictor:
        return list(predictor.predict(path))


def test_a_page_is_read_again_only_for_a_second_extractors_engine(
    classifier, tmp_path, monkeypatch
):
    def scanned(canvas):
        canvas.drawImage(ImageReader(scan()), 0, 0, 400, 300)

    def reader(total):
        return Reader(Saying(total, str(tmp_path / "log")), dpi=100)

    monkeypatch.setattr(classifier, "reader", replace(reader("0"), layout=classifier.reader.layout))
    extractors = {
        label: ByPlace(reader(total), LineFeatures(), SCHEMA)
        for label, total in {"invoice": "1", "memo": "2"}.items()
    }
    pages = [scanned, scanned, ["Document separator"], ["total: 7"], scanned]
    documents = ((1, 1), "invoice"), ((2, 2), "form"), ((3, 5), "memo")
    path = write_pdf(tmp_path / "a.pdf", pages)
    invoice, _, memo = records_of(path, classifier, extractors, *documents)
    assert (tmp_path / "log").read_text() == "1112"
    assert [(total.text, total.page) for total in invoice.fields["total"]] == [("1", 1)]
    assert [(total.text, total.page) for total in memo.fields["total"]] == [("7", 4), ("2", 5)]
    assert [(each.page, each.message) for each in memo.reasons] == [(5, "Page 5: It is faint.")]


@dataclass(frozen=True)
class UprightOnly(Saying):
    def recognise(self, image, language):
        return replace(super().recognise(image, language), other_script=image.width > image.height)


def test_a_page_that_its_extractor_cannot_read_costs_only_its_document(
    classifier, tmp_path, monkeypatch
):
    log, path = str(tmp_path / "log"), tmp_path / "a.tiff"
    own = Reader(Saying("0", log), classifier.reader.layout, language="ru")
    monkeypatch.setattr(classifier, "reader", own)
    upright, wide = (scan().resize(size) for size in ((300, 400), (400, 300)))
    upright.save(path, save_all=True, append_images=[wide, upright])
    extractors = {"memo": ByPlace(Reader(UprightOnly("1", log)), LineFeatures(), SCHEMA)}
    records = records_of(path, classifier, extractors, *(((n, n), "memo") for n in (1, 2, 3)))
    assert "letters" in records[1].error
    assert [each.fields["total"][0].text for each in records[::2]] == ["1", "1"]


def test_a_classifier_keeps_a_reader_that_knows_more():
    assert shared_reader(Reader(), [Reader(language="de")]) == Reader(language="de")
    assert shared_reader(Reader(language="ru"), [Reader(language="de")]) == Reader(language="ru")
    assert shared_reader(Reader(), [Reader(text_layer=False)]) == Reader()


def test_extractors_share_the_columns_of_one_name(classifier, tmp_path):
    other = Schema(
        fields=(Field(name="total"), Field(name="label")),
        groups=(Group(name="lines", cells=CELLS[::-1]),),
    )
    extractors = {
        label: ByPlace(Reader(), LineFeatures(), schema)
        for label, schema in {"memo": other, "invoice": SCHEMA}.items()
    }
    pages = ["total: many", "label: red"], [("Pen", "2", "4.00")], ["and cap", "total: 4.00"]
    write_invoice(path := tmp_path / "a.pdf", *pages)
    records = records_of(path, classifier, extractors, ((1, 1), "memo"), ((2, 3), "invoice"))
    description = records[1].rows["lines"][0].cells["description"]
    assert (description.page, description.continued[0].page) == (2, 3)

    schemas = {label: each.schema for label, each in extractors.items()}
    columns = PipelineColumns.of(classifier.classes, schemas, parts=False)
    memo, invoice, line = (
        dict(zip(columns.headers()[table], row, strict=True))
        for record in records
        for table, row in columns.rows(record)
    )
    assert [(row["_label"], row["label"], row["total"]) for row in (memo, invoice)] == [
        ("memo", "red", "many"),
        ("invoice", None, 4),
    ]
    assert (line["page_range"], line["description"], line["amount"]) == ("[2, 3]", "Pen and cap", 4)


def test_a_part_keeps_what_was_typed_into_its_form(tmp_path):
    def filled(canvas):
        draw_body(canvas)
        canvas.acroForm.textfield(name="total", value="1,209.00", x=40, y=100)

    file = PdfFile(write_pdf(tmp_path / "a.pdf", [["One"], filled]), Limits())
    file.save_pages(range(1, 2), tmp_path / "part.pdf")
    file.close()
    assert below_body(tmp_path / "part.pdf") == ["1,209.00"]
