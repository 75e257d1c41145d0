"""Labels are written back into each format, and all else in the table stays."""

import os
import random
import signal
import subprocess
import sys
import zipfile

import openpyxl
import pytest
import xlsxwriter

from docgraph.datasets.examples import Findings
from docgraph.datasets.folders import find_tables
from docgraph.datasets.labelled_table import join_rows
from docgraph.datasets.tables.table_set import RowSettings, read_tables
from docgraph.errors import DataError
from docgraph.labelling.tables import drafts
from docgraph.labelling.tables.contents import NO_LABEL, Label
from docgraph.labelling.tables.ledger import Ledger, Overtaken
from docgraph.reading.files import Source

NAMES = ["a.pdf", "b.pdf", "may/c  1.pdf", "=d.pdf", "'=e.pdf"]
TEXTS = ["9.00", "00123", "=1+1", "'=2", '["x"]', 'a, "b"; c', "é€", "合同", "-5", "_x0041_", "<&>"]


def opened(folder, **flat_rows):
    return Ledger(folder, [Source(folder / name) for name in NAMES], flat_rows)


def values(*texts):
    return Label(tuple((text,) for text in texts), True)


def relabel(ledger, document, **labels):
    ledger.relabel({document: labels}, ledger.contents.labels)


def as_fit_reads(folder, **flat_rows):
    tables = read_tables(find_tables(folder), RowSettings(flat_rows))
    findings, sources = Findings(), [Source(folder / name, name=name) for name in NAMES]
    examples = {each.source.name: each for each in join_rows(tables, sources, findings)}
    assert not findings.missing
    return examples


@pytest.mark.parametrize("table", [None, "labels.tsv", "labels.jsonl", "labels.xlsx"])
def test_fit_reads_what_was_saved_and_nothing_unchecked(table, tmp_path):
    if table == "labels.xlsx":
        with xlsxwriter.Workbook(tmp_path / table) as book:
            book.add_worksheet().write_row(0, 0, ["file", "total"])
    elif table:
        (tmp_path / table).touch()
    ledger, chance, wanted = opened(tmp_path), random.Random(0), {}
    for name in {"total", "buyer"} - {*ledger.contents.fields}:
        ledger.add_field(name)
    ledger.add_group("lines", ["what", "sum"])
    for _ in range(25):
        document, name = chance.choice(NAMES), chance.choice(["total", "buyer", "lines"])
        texts = chance.sample(TEXTS, chance.randrange(3))
        rows = [(text, chance.choice(["", "1"])) for text in texts * 2]
        label = Label(tuple(rows if name == "lines" else zip(texts)), chance.random() < 0.7)
        relabel(ledger, document, **{name: label})
        wanted[document, name] = label
        read = {}
        for document, example in as_fit_reads(tmp_path).items():
            read |= {(document, n): sorted(zip(each)) for n, each in example.values.items()}
            for name, rows in example.rows.items():
                read[document, name] = sorted((row["what"], row["sum"]) for row in rows)
        assert read == {key: sorted(each.rows) for key, each in wanted.items() if each.whole}
    again = opened(tmp_path).contents
    assert all(again.label(*key).same_as(label) for key, label in wanted.items())
    assert not [path for path in tmp_path.iterdir() if not path.name.startswith("labels.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_file_keeps_the_bytes_of_its_other_lines(encoding, tmp_path):
    before = 'Mai 2024\r\n\r\nFile Name;Total;Käufer\r\nA;1,50;"Müller\nSöhne"\r\n\r\n'
    before += "b.pdf;2;\r\ngone.pdf; 7;x"
    (tmp_path / "labels.csv").write_bytes(before.encode(encoding))
    (tmp_path / "labels.csv").chmod(0o640)
    relabel(opened(tmp_path), "b.pdf", Käufer=values("Größe; AG"))
    after = before.replace("b.pdf;2;", 'b.pdf;2;"Größe; AG"') + "\r\n"
    assert (tmp_path / "labels.csv").read_bytes() == after.encode(encoding)
    assert (tmp_path / "labels.csv").stat().st_mode & 0o777 == 0o640


def test_a_letter_that_the_code_page_lacks_is_not_lost(tmp_path):
    (tmp_path / "labels.csv").write_bytes("file,buyer\na.pdf,Müller und Söhne\n".encode("cp1252"))
    relabel(opened(tmp_path), "b.pdf", buyer=values("Łódź"))
    text = (tmp_path / "labels.csv").read_text("utf-8-sig")
    assert text == "file,buyer\na.pdf,Müller und Söhne\nb.pdf,Łódź\n"


def test_json_lines_keep_their_numbers_and_their_spelling(tmp_path):
    first = '{"File":"a.pdf","Total":9.50,"lines":[{"sum":1.10}]}\n'
    (tmp_path / "labels.jsonl").write_text(first + '{"File":"b.pdf","Total":2.00,"note":NaN}\n')
    ledger = opened(tmp_path)
    relabel(ledger, "b.pdf", lines=Label((), True))
    second = '{"File": "b.pdf", "Total": 2.00, "note": NaN, "lines": []}\n'
    assert (tmp_path / "labels.jsonl").read_text() == first + second
    ledger.add_cell("lines", "what")
    ledger.add_field("due")
    example = as_fit_reads(tmp_path)["a.pdf"]
    assert example.rows == {"lines": ({"sum": "1.10"},)}
    assert example.values == {"Total": ("9.50",), "note": ()}


def test_a_workbook_keeps_its_formulas_charts_and_other_sheets(tmp_path):
    path = tmp_path / "labels.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write(0, 0, "Ours")
        sheet, money = book.add_worksheet("May"), book.add_format({"num_format": "0.00"})
        sheet.write_row(2, 1, ["file", "total", "buyer"])
        sheet.write_row(3, 1, ["a.pdf", 9.5, "Ann"], money)
        sheet.write_row(4, 1, ["b.pdf", None, "Bo"])
        sheet.write_formula(4, 2, "=C4*2", money, 19)
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=May!$C$4:$C$5"})
        sheet.insert_chart("H1", chart)
    with zipfile.ZipFile(path) as archive:
        before = {name: archive.read(name) for name in archive.namelist()}
    ledger = opened(tmp_path)
    relabel(ledger, "a.pdf", buyer=values("=Cy"))
    relabel(ledger, "=d.pdf", total=values("007"))
    with pytest.raises(DataError, match=r"C5 .* holds a formula"):
        relabel(ledger, "b.pdf", total=values("1"))
    with zipfile.ZipFile(path) as archive:
        changed = {name for name in archive.namelist() if archive.read(name) != before[name]}
    assert {name for name in changed if "rels" not in name} == {
        "xl/workbook.xml",
        "xl/worksheets/sheet2.xml",
    }
    sheet = openpyxl.load_workbook(path)["May"]
    assert [[cell.value for cell in row] for row in sheet["B4:D6"]] == [
        ["a.pdf", 9.5, "=Cy"],
        ["b.pdf", "=C4*2", "Bo"],
        ["=d.pdf", "007", "?"],
    ]
    assert (sheet["D4"].data_type, sheet["D4"].number_format) == ("s", "0.00")
    assert as_fit_reads(tmp_path)["b.pdf"].values["total"] == ("19.00",)


def test_a_flat_export_stays_flat(tmp_path):
    (tmp_path / "labels.csv").write_text("file,total,what,sum\na.pdf,3,Pen,1\na.pdf,3,Cup,2\n")
    rows = Label((("Cup", "2"), ("Pen", "5"), ("Ink", "1")), True)
    relabel(opened(tmp_path, lines=["what", "sum"]), "a.pdf", total=values("8"), lines=rows)
    wanted = "file,total,what,sum\na.pdf,8,Pen,5\na.pdf,8,Cup,2\na.pdf,8,Ink,1\n"
    assert (tmp_path / "labels.csv").read_text() == wanted


def test_a_change_from_outside_is_never_overwritten(tmp_path, monkeypatch):
    path = tmp_path / "labels.csv"
    path.write_text("file,total\na.pdf,1\n")
    ledger = opened(tmp_path)
    known = ledger.contents.labels
    path.write_text("file,total\na.pdf,2\n")
    with pytest.raises(Overtaken):
        ledger.relabel({"a.pdf": {"total": values("3")}}, known)

    def write_and_be_overtaken(*arguments, write=drafts._write_durably, **options):
        write(*arguments, **options)
        path.write_text("file,total\na.pdf,4\n")

    monkeypatch.setattr(drafts, "_write_durably", write_and_be_overtaken)
    ledger.relabel({"b.pdf": {"total": values("5")}}, known)
    assert path.read_text() == "file,total\na.pdf,4\nb.pdf,5\n"


def test_a_change_that_would_not_read_back_is_not_made_at_all(tmp_path):
    ledger = opened(tmp_path)
    ledger.add_field("total")
    ledger.add_group("lines", ["what", "sum"])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(DataError, match=r"labels\.lines\.csv row 2.*#REF!"):
        relabel(ledger, "a.pdf", total=values("1"), lines=Label((("#REF!", "1"),), True))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    relabel(ledger, "a.pdf", total=values("1"))
    relabel(ledger, "a.pdf", total=NO_LABEL)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


KILLED_AT_A_RENAME = """
import os, signal, sys
from pathlib import Path
from docgraph.labelling.tables.contents import Label
from docgraph.labelling.tables.ledger import Ledger
from docgraph.reading.files import Source

folder, left = Path(sys.argv[1]), int(sys.argv[2])
ledger = Ledger(folder, [Source(folder / "a.pdf")], {})

def before(event, _):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(before)
labels = {"total": Label((("3",),), True), "lines": Label((("Pen",),), True)}
ledger.relabel({"a.pdf": labels}, {})
"""
BARE = {"labels.csv": "file,total\n", "labels.lines.csv": "file,what\n"}
SAVED = {"labels.csv": "file,total\na.pdf,3\n", "labels.lines.csv": "file,what\na.pdf,Pen\n"}


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.fixture
def two_tables(tmp_path):
    for name, text in BARE.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def kill_a_save(folder, renames):
    # -B, as Python renames its own compiled files too.
    line = [sys.executable, "-B", "-c", KILLED_AT_A_RENAME, str(folder), str(renames)]
    assert subprocess.run(line, check=False).returncode == -signal.SIGKILL


def test_a_save_that_is_killed_before_its_renames_is_not_made(two_tables):
    kill_a_save(two_tables, renames=0)
    opened(two_tables)
    assert files_in(two_tables) == BARE


def test_a_save_that_is_killed_between_its_renames_is_finished(two_tables):
    kill_a_save(two_tables, renames=1)
    meanwhile = as_fit_reads(two_tables)["a.pdf"]
    assert (meanwhile.values, meanwhile.rows) == ({"total": ("3",)}, {})
    opened(two_tables)
    assert files_in(two_tables) == SAVED


def test_finishing_a_save_overwrites_no_change_from_outside(two_tables, caplog):
    kill_a_save(two_tables, renames=1)
    (two_tables / "labels.lines.csv").write_text(theirs := "file,what\nb.pdf,Cup\n")
    opened(two_tables)
    assert files_in(two_tables) == SAVED | {"labels.lines.csv": theirs}
    assert "cut short" in caplog.text and "a.pdf" in caplog.text


def test_a_rename_that_fails_is_made_up_for_by_the_next_save(two_tables, monkeypatch):
    def refuse_the_rows(draft, path, replace=os.replace):
        if path.name == "labels.lines.csv":
            raise PermissionError
        replace(draft, path)

    ledger = opened(two_tables)
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "replace", refuse_the_rows)
        relabel(ledger, "a.pdf", total=values("3"), lines=values("Pen"))
    relabel(ledger, "b.pdf", total=values("4"))
    assert files_in(two_tables) == SAVED | {"labels.csv": "file,total\na.pdf,3\nb.pdf,4\n"}


@pytest.mark.parametrize("name", ["labels.xls", "labels.ods"])
def test_a_format_that_cannot_be_kept_whole_is_refused(name, tmp_path):
    (tmp_path / name).write_bytes(b"x")
    with pytest.raises(DataError, match=r"Save it as labels\.xlsx"):
        opened(tmp_path)


@pytest.mark.parametrize("empty", ["labels.csv", "labels.jsonl", "notes.md"])
def test_a_first_field_comes_with_its_values_in_one_save(tmp_path, empty):
    (tmp_path / empty).touch()
    opened(tmp_path).add_field("label", dict.fromkeys(NAMES, "=memo"))
    read = as_fit_reads(tmp_path)
    assert {name: read[name].values for name in read} == {n: {"label": ("=memo",)} for n in NAMES}
