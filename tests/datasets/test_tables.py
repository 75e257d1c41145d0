import csv
import datetime
import io
import json
import os
import random
import unicodedata
import zipfile

import openpyxl
import pytest

from docgraph.datasets.folders import TABLE_NAMES, find_table
from docgraph.datasets.tables.excel_formats import cell_text
from docgraph.datasets.tables.table import read_table
from docgraph.datasets.tables.text import MAX_BYTES
from docgraph.errors import DataError

CLEAN = """\
file,company,total,number
a.pdf,"Café Nord, Ltd",9.50,00123
b.pdf,NA,,00456
"""
ROWS = [
    ("a.pdf", {"company": ("Café Nord, Ltd",), "total": ("9.50",), "number": ("00123",)}),
    ("b.pdf", {"company": ("NA",), "number": ("00456",)}),
]


def read(tmp_path, text, suffix=".csv"):
    path = tmp_path / f"labels{suffix}"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return read_table(path)


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def read_book(tmp_path, book):
    book.save(tmp_path / "labels.xlsx")
    return read_table(tmp_path / "labels.xlsx")


def contents(table):
    return [(row.file, row.values) for row in table.rows]


def separated(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "sep line": "sep=;\n" + separated(";"),
    "bom": "\ufeff" + CLEAN,
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title": 'Labels of the 12" pile; May\n,,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "File": CLEAN.replace("file", " File "),
    "file name": CLEAN.replace("file", "File name"),
    "spaces": CLEAN.replace(",", ", ").replace("Nord", "\u00a0Nord"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "padded": CLEAN.replace("\n", ",,\n"),
    "padded rows": CLEAN.replace("3\n", "3,\n").replace("6\n", "6,\n"),
    "header again": CLEAN.replace("b.pdf", "\ufefffile,company,total,number\nb.pdf"),
    "pandas index": "," + CLEAN.replace("a.pdf", "0,a.pdf").replace("b.pdf", "1,b.pdf"),
    "invisible": CLEAN.replace("NA", "\x1b[32mNA\x1b[0m\u200b\x00"),
    "no last line break": CLEAN.strip(),
    **{name: CLEAN.encode(name) for name in ("cp1252", "utf-16")},
    "line break": CLEAN.replace("Nord, ", "Nord,\n"),
}


@pytest.mark.parametrize("text", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_csv_as_people_save_it(tmp_path, text):
    table = read(tmp_path, text)
    assert table.columns == ("company", "total", "number")
    assert contents(table) == ROWS


@pytest.mark.parametrize(
    ("name", "value", "encoding"),
    [
        ("total", "€86.40", "utf-8"),
        ("area", "20 m²", "utf-8-sig"),
        ("total", "£9.00", "cp1252"),
        ("Größe", "1.209 €", "cp1252"),
        ("乙方", "广州机械厂", "gbk"),
        ("乙方", "Weiß & Söhne", "utf-16"),
    ],
)
@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_a_short_table_in_excels_encodings(tmp_path, name, value, encoding, suffix, separator):
    text = f"file{separator}{name}\r\n0001.pdf{separator}{value}\r\n"
    assert contents(read(tmp_path, text.encode(encoding), suffix)) == [
        ("0001.pdf", {name: (value,)})
    ]


@pytest.mark.parametrize("name", TABLE_NAMES)
def test_a_named_pipe_is_refused_and_not_waited_for(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(DataError, match="no ordinary file"):
        read_table(find_table(tmp_path))


def test_a_table_goes_before_the_file_that_it_was_exported_from(tmp_path):
    for name in ("labels.ods", "labels.csv"):
        (tmp_path / name).touch()
    assert find_table(tmp_path).name == "labels.csv"
    (tmp_path / "labels.csv").rename(tmp_path / "labels.tsv")
    with pytest.raises(DataError, match="Keep one label table"):
        find_table(tmp_path)


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    table = read(tmp_path, 'Title\n\nfile,x\na,"two\nlines"\n\nb,NA\n')
    assert [row.number for row in table.rows] == [4, 6]
    assert "row 6 has 'NA', which is taken as a value" in table.notes[0]


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ('["A, Ltd", "B", "B", ""]', ("A, Ltd", "B")),
        ("[1] Supply", ("[1] Supply",)),
        ("[2024-01]", ("[2024-01]",)),
        ("[1.50, 2]", ("1.50", "2")),
        ("[]", None),
        ("[Draft] Supply", ("[Draft] Supply",)),
        ("'=A1", ("=A1",)),
        ("'-5.00", ("-5.00",)),
        ("'+60 3", ("+60 3",)),
        ("'@home", ("@home",)),
        ("'t Hoekje", ("'t Hoekje",)),
        ("1.20950E+03", ("1209.50",)),
        ("12E345", ("12E345",)),
    ],
)
def test_cells(tmp_path, cell, values):
    quoted = cell.replace('"', '""')
    assert read(tmp_path, f'file,x\na,"{quoted}"\n').rows[0].values.get("x") == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("name,total\na,1\n", "Name one column `file`"),
        ("file,x,y\na,Nord, Ltd,\nb,c,d\n", "row 2 has 4 cells"),
        ('file,x\na,b\nc,"open\nd,e\n', "row 3 cannot be read"),
        ("file,x,X\na,1,2\n", "column 'x' twice"),
        ("file,x,\na,1,2\n", "row 2 has '2' in column 3"),
        ("file,x\na,1\n,2\n", "row 3 has values"),
        ("file,x\na,#REF!\n", "row 2, 'x'.*spreadsheet error"),
        ("file,x\na,1.23457E+11\n", "has rounded"),
        ("file,Due date\na,43459\n", "count of days"),
        ("file;x\na;[“A”, “B”]\n", "straight double quotes"),
        ('file;x\na;["A" "B"]\n', "not a JSON list"),
        ("file;x\na;['A', 'B']\n", "not a JSON list"),
        ("file,x,y\na,1,2\nb,Bo", "middle of row 3"),
        (b"file,x\na,\x81\x00\n", "Save it as UTF-8"),
    ],
)
def test_an_ambiguous_csv_gets_its_row_and_cause(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text)


def test_json_lines_keep_their_digits_and_fill_in_missing_keys(tmp_path):
    text = (
        '\ufeff{"File": "a.pdf", "total": 9.50, "id": 12345678901234567890, "x": "a\u2028b"}\r\n'
        '\r\n{"file": 7, "Total": 1e3, "id": NaN, "y": ["p", null]}'
    )
    table = read(tmp_path, text, ".jsonl")
    assert table.columns == ("total", "id", "x", "y")
    assert contents(table) == [
        ("a.pdf", {"total": ("9.50",), "id": ("12345678901234567890",), "x": ("a b",)}),
        ("7", {"total": ("1000",), "y": ("p",)}),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"file": "b", "x": ', "line 2.*not valid JSON"),
        ('["b"]', "line 2.*no JSON object"),
        ('{"file": "b", "x": 1, "x": 2}', "line 2.*'x' twice"),
        ('{"file": "b", "x": 1, "X": 2}', "line 2.*two spellings"),
        ('{"file": "b", "fields": {"x": []}}', "line 2, 'fields'.*object"),
        ('{"file": ["b"], "x": 1}', "line 2.*one name"),
        ('{"file": "b", "x": "\\ud83d"}', "line 2.*half of a character"),
        pytest.param("[" * 100_000, "line 2.*nested", id="deep"),
    ],
)
def test_a_bad_json_line_gets_its_number_and_cause(tmp_path, line, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, '{"file": "a", "x": 1}\n' + line, ".jsonl")


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1209.0, "General", "1209"),
        (1e-7, "General", "0.0000001"),
        (123456789012.0, "0.00E+00", "123456789012"),
        (1209.5, '#,##0.00 "€";[Red]-#,##0.00', "1209.50"),
        (-9.125, "0.00", "-9.125"),
        (9, "[$RM-4409]#,##0.00_);(#,##0.00)", "9.00"),
        (123, "00000", "00123"),
        (123456, "000", "123456"),
        (42, '"INV-"00\\-00', "INV-00-42"),
        (0.075, "0.0%", "7.5%"),
        (datetime.datetime(2018, 12, 25), "d/m/yy h:mm", "2018-12-25"),
        (datetime.datetime(2018, 12, 25, 9, 30), "d/m/yy", "2018-12-25"),
        (datetime.datetime(2018, 12, 25, 9, 30), "d/m/yy h:mm", "2018-12-25 09:30"),
    ],
)
def test_excel_values(value, number_format, text):
    assert cell_text(value, number_format) == text


def test_a_workbook_as_people_make_it(tmp_path):
    book = workbook(
        [
            ["Receipts"],
            [],
            [None, "File", "date", "number", "party"],
            [None, "a.pdf", datetime.date(2018, 12, 25), 123, "One"],
            [None, None, None, None, "Two"],
            [],
            [None, 7, None, "007"],
        ]
    )
    book.active["D4"].number_format = "00000"
    book.active.merge_cells("A1:E1")
    book.active.merge_cells("B4:B5")
    book.create_sheet("Read me", 0).append(["One row a file"])
    assert contents(read_book(tmp_path, book)) == [
        ("a.pdf", {"date": ("2018-12-25",), "number": ("00123",), "party": ("One",)}),
        ("a.pdf", {"party": ("Two",)}),
        ("7", {"number": ("007",)}),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda book: book.active.append(["b", "=B2*2"]), "B3 has a formula"),
        (lambda book: book.active.append(["b", 12345678901234567]), "row 3.*15 digits"),
        (lambda book: book.active.merge_cells("B2:C2"), "row 2 has cells merged"),
        (lambda book: book.copy_worksheet(book.active), "Put them all on one"),
    ],
)
def test_an_ambiguous_workbook_gets_a_message(tmp_path, change, message):
    book = workbook([["file", "x", "y"], ["a", 1]])
    change(book)
    with pytest.raises(DataError, match=message):
        read_book(tmp_path, book)


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_a_file_that_is_no_workbook(tmp_path, suffix):
    with pytest.raises(DataError, match=f"save it again as {suffix},"):
        read(tmp_path, CLEAN, suffix)


def test_tables_past_the_limits_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "labels.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(DataError, match="past the limit of 200 MB"):
        read_table(tmp_path / "labels.csv")
    with pytest.raises(DataError, match="1,000 columns"):
        read(tmp_path, ",".join(["file", *map(str, range(1001))]))

    monkeypatch.setattr("docgraph.datasets.tables.workbook.MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "labels.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(2**21))
    with pytest.raises(DataError, match="unpacked"):
        read_table(tmp_path / "labels.xlsx")


@pytest.mark.parametrize("seed", range(8))
def test_the_three_formats_agree_on_random_text(tmp_path, seed):
    rng = random.Random(seed)

    def word():
        return "x" + "".join(rng.choices("ab0,;|\"'[]{}\\é合", k=rng.randint(0, 8)))

    records = [[f"{n}.pdf", word(), [word() + "1", word() + "2"]] for n in range(10)]
    wanted = [(file, {"one": (one,), "many": tuple(many)}) for file, one, many in records]
    header = ["file", "one", "many"]
    grid = [header, *([file, one, json.dumps(many)] for file, one, many in records)]
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;\t|")).writerows(grid)
    lines = "\n".join(json.dumps(dict(zip(header, record, strict=True))) for record in records)

    assert contents(read(tmp_path, text.getvalue())) == wanted
    assert contents(read(tmp_path, lines, ".jsonl")) == wanted
    assert contents(read_book(tmp_path, workbook(grid))) == wanted
