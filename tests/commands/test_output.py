import csv
import datetime
import json
import os
import shutil

import openpyxl
import pytest

from docgraph.datasets.tables.table import read_table
from docgraph.export import workbook
from docgraph.export.columns import Columns
from docgraph.export.json_lines import json_line
from docgraph.export.writing import SUFFIXES, group_files, write_records
from docgraph.fields.schema import Field, Group
from docgraph.records import Extraction, Failure, Reason, Row, Value

COLUMNS = Columns(
    fields=[Field(name="name"), Field(name="total", type="amount"), Field(name="day", type="date")]
)


def value(text, **more):
    defaults = {"value": text, "confidence": 0.9, "review": False, "page": 1, "boxes": []}
    return Value(text=text, **defaults | more)


def record(file="a.pdf", **fields):
    return Extraction(file=file, pages=1, fields={"name": [], "total": [], "day": []} | fields)


def rows_of(path):
    if path.suffix.lower() == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
    else:
        header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def written(path, *records, columns=COLUMNS):
    write_records(records, path, columns, path.parent)
    return rows_of(path)


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "#N/A", "00123", "{=1}", "<r>a</r>", "http://a.example"],
)
def test_a_text_stays_text_in_a_workbook(tmp_path, text):
    written(tmp_path / "out.xlsx", record(file=text, name=[value(text)]))
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2][:2]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s")] * 2


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)"])
def test_csv_guards_formulas_and_our_reader_undoes_it(tmp_path, text):
    [row] = written(tmp_path / "out.csv", record(name=[value(text)], total=[value("-9.00")]))
    assert (row["name"], row["total"]) == (f"'{text}", "-9.00")
    assert read_table(tmp_path / "out.csv").rows[0].values["name"] == (text,)


def test_a_workbook_has_real_numbers_and_dates_where_they_are_exact(tmp_path):
    usual = record(total=[value("9.50", currency="€")], day=[value("2018-12-25")])
    odd = record(total=[value("12345678901234567.89")], day=[value("1850-01-02")])
    first, second = written(tmp_path / "out.xlsx", usual, odd)
    assert (first["total"], first["total.currency"]) == (9.5, "€")
    assert first["day"] == datetime.datetime(2018, 12, 25)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].number_format == "0.00"
    assert (second["total"], second["day"]) == ("12345678901234567.89", "1850-01-02")


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_tables_drop_nothing(tmp_path, name):
    several = record(name=[value("甲, 乙"), value("b")], day=[value("3l May", value=None)])
    failure = Failure(file="\x1b[2J\uffff" + os.fsdecode(b"\xff"), error="Broken.")
    first, second = written(tmp_path / name, several, failure)
    assert (json.loads(first["name"]), first["day"]) == (["甲, 乙", "b"], "3l May")
    assert (second["file"], second["error"]) == (r"\u001b[2J\uffff\udcff", "Broken.")


@pytest.mark.parametrize(("name", "true"), [("out.csv", "true"), ("out.xlsx", True)])
def test_a_table_says_why_a_row_needs_review(tmp_path, name, true):
    reasons = [
        Reason(code="missing", field="day", message="No day was found."),
        Reason(code="illegible", page=2, message="It is faint."),
    ]
    sure = record(total=[value("9.00", currency="$", currency_code="USD")])
    doubtful = sure.model_copy(update={"absent": {"day": 0.25}, "review": True, "reasons": reasons})
    empty = record().model_copy(update={"review": False})
    failure = Failure(file="b.pdf", error="Broken.")
    first, second, third = written(tmp_path / name, doubtful, empty, failure)
    assert first["reasons"] == "missing (day): No day was found. | illegible (page 2): It is faint."
    assert (first["review"], float(first["day.confidence"])) == (true, 0.25)
    assert first["total.currency_code"] == "USD"
    assert (second["review"] in ("false", False), second["reasons"] or None) == (True, None)
    assert (third["review"], third["error"], third["reasons"]) == (
        true,
        "Broken.",
        "error: Broken.",
    )


def test_released_columns_keep_their_places():
    assert Columns(fields=COLUMNS.fields[1:]).header() == [
        *("file", "total", "day", "review", "pages", "error"),
        *("total.text", "total.currency", "total.confidence", "total.page"),
        *("day.text", "day.confidence", "day.page", "total.currency_code", "reasons"),
    ]


def test_a_json_line_is_exact_and_cannot_drive_a_terminal():
    name = "合同\x1b\x9b\u202e\u2028" + os.fsdecode(b"\xff")
    line = json_line(Failure(file=name, error=""))
    assert line.isprintable()
    assert json.loads(line.encode())["file"] == name


def test_a_cell_that_is_too_long_says_so(tmp_path, capsys, docgraph):
    docgraph("--version")  # Sends the log to stderr, as any command does.
    [row] = written(tmp_path / "out.xlsx", record(name=[value("𠀀" * 20_000)]))
    assert row["name"].endswith("[cut: too long for a cell]")
    assert len(row["name"].encode("utf-16-le")) <= 2 * workbook.CELL_LENGTH
    assert "a.pdf: name is longer" in capsys.readouterr().err


def test_a_full_sheet_is_followed_by_another(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    written(tmp_path / "out.xlsx", *(record(file=name) for name in "abc"))
    sheets = openpyxl.load_workbook(tmp_path / "out.xlsx")
    files = [[row[0] for row in sheet.values] for sheet in sheets]
    assert files == [["file", "a", "b"], ["file", "c"]]


def test_a_field_keeps_a_name_that_we_use_too(tmp_path):
    found = Extraction(file="a.pdf", pages=2, fields={"pages": [value("xii")]})
    [row] = written(tmp_path / "out.csv", found, columns=Columns(fields=[Field(name="pages")]))
    assert (row["pages"], row["_pages"]) == ("xii", "2")


def with_groups(*names):
    cells = Field(name="row"), Field(name="amount", type="amount")
    return Columns(fields=COLUMNS.fields, groups=[Group(name=name, cells=cells) for name in names])


def with_rows(file, **groups):
    rows = {
        name: [
            Row(cells={"row": value(text), "amount": amount}, confidence=0.5, review=True)
            for text, amount in each
        ]
        for name, each in groups.items()
    }
    reasons = [Reason(code="inconsistent", field="lines", row=2, message="It is off.")]
    return record(file).model_copy(update={"rows": rows, "reasons": reasons})


def test_a_group_has_a_file_or_a_sheet_of_its_own(tmp_path):
    first = with_rows("a.pdf", lines=[("=1+1", value("-9.50", currency="€")), ("Ink", None)])
    records = first, Failure(file="b.pdf", error="Broken."), with_rows("c.pdf", lines=[])
    for name in ("out.csv", "out.xlsx"):
        main = written(tmp_path / name, *records, columns=with_groups("lines"))
        assert [row["file"] for row in main] == ["a.pdf", "b.pdf", "c.pdf"]
        assert main[0]["reasons"] == "inconsistent (lines, row 2): It is off."
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["lines"]
    assert [row[:6] for row in sheet.values] == [
        ("file", "_row", "row", "amount", "confidence", "review"),
        ("a.pdf", 1, "=1+1", -9.5, 0.5, True),
        ("a.pdf", 2, "Ink", None, 0.5, True),
    ]
    assert sheet["C2"].data_type == "s"
    one, two = rows_of(tmp_path / "out.lines.csv")
    assert (one["row"], one["amount"], one["amount.currency"]) == ("'=1+1", "-9.50", "€")
    assert (two["_row"], two["amount"], two["amount.page"], two["row.page"]) == ("2", "", "", "1")


def test_any_group_finds_a_name_and_room_for_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    names = ["Predictions", "History", "../a:b", "'x'", "𠀀" * 70 + "a", "𠀀" * 70 + "b"]
    found = with_rows("a.pdf", **{name: [(name, None)] * 3 for name in names})
    columns = with_groups(*names)
    for name in ("out.csv", "out.xlsx"):
        write_records([found], tmp_path / name, columns, tmp_path)
    _, *sheets = openpyxl.load_workbook(tmp_path / "out.xlsx")
    cells = [row[2] for sheet in sheets for row in list(sheet.values)[1:]]
    assert sorted(cells) == sorted(names * 3)
    assert [sheet.title for sheet in sheets[:4]] == ["Predictions1", "History1", ".._a_b", "_x_"]
    files = group_files(tmp_path / "out.csv", columns)
    assert {path.parent for path in files} == {tmp_path}
    assert [rows_of(path)[2]["row"] for path in files] == names


def test_an_interrupted_run_leaves_the_good_rows(tmp_path):
    def interrupted():
        yield with_rows("a.pdf", lines=[("Pen", None)])
        raise KeyboardInterrupt

    (good := tmp_path / "out.lines.csv").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        write_records(interrupted(), tmp_path / "out.csv", with_groups("lines"), tmp_path)
    assert (good.read_text(), list(tmp_path.iterdir())) == ("good", [good])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interrupted_run_leaves_the_good_file(tmp_path, suffix):
    def interrupted():
        yield record()
        raise KeyboardInterrupt

    out = tmp_path / f"out{suffix}"
    out.write_text("good")
    out.chmod(0o600)
    with pytest.raises(KeyboardInterrupt):
        write_records(interrupted(), out, COLUMNS, tmp_path)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("good", [out])
    write_records([record()], out, COLUMNS, tmp_path)
    assert (out.read_bytes() != b"good", out.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("out.txt", ".jsonl or .csv or .xlsx"),
        ("nowhere/out.csv", "Cannot write to the folder"),
        ("folder.csv", "no ordinary file"),
        ("link.csv", "one of the inputs"),
        ("words/a.csv", "OCR files"),
        ("labels.csv", "label table"),
        ("labels.lines.csv", "label table"),
    ],
)
def test_a_wrong_destination_is_refused_before_the_model_is_opened(
    docgraph, tmp_path, monkeypatch, out, cause
):
    monkeypatch.chdir(tmp_path)
    for folder in ("folder.csv", "words"):
        (tmp_path / folder).mkdir()
    for name in ("a.pdf", "words/a.csv", "labels.csv", "labels.lines.csv"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "link.csv").symlink_to("a.pdf")
    result = docgraph("predict", "no-model", "a.pdf", "--words", "words", "--out", out, status=2)
    assert cause in result.err


def test_predict_writes_what_it_prints(docgraph, extraction_run, contracts, tmp_path):
    oddly_named = shutil.copy(
        contracts / "unseen/contract.pdf", tmp_path / os.fsdecode(b"\xe9.pdf")
    )
    command = ["predict", extraction_run / "model", oddly_named, tmp_path / "missing.pdf"]
    printed = docgraph(*command, status=1)
    assert docgraph(*command, "--out", tmp_path / "out.jsonl", status=1).out == ""
    assert (tmp_path / "out.jsonl").read_text() == printed.out
    docgraph(*command, "--out", tmp_path / "OUT.XLSX", status=1)
    good, bad = rows_of(tmp_path / "OUT.XLSX")
    assert good["party_a"] == printed.records[0]["fields"]["party_a"][0]["value"]
    assert bad["error"] == printed.records[1]["error"]


def test_a_classifier_has_a_column_a_class(docgraph, classification_run, pages, tmp_path):
    out, model = tmp_path / "out.csv", classification_run / "model"
    docgraph("predict", model, pages / "test/memo", "missing.pdf", "--out", out, status=1)
    good, bad = rows_of(out)
    assert good[f"score.{good['label']}"] == good["confidence"]
    assert (bad["label"], bad["review"], "no such file" in bad["error"]) == ("", "true", True)
    (tmp_path / "empty").mkdir()
    docgraph("predict", model, tmp_path / "empty", "--out", out, status=2)
    assert rows_of(out) == [good, bad]
