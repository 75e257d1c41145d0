"""The same sheet in each format of workbook."""

import datetime
import zipfile

import openpyxl
import pytest
import xlwt

from docgraph.datasets.tables.table import read_table
from docgraph.errors import DataError

DAY = datetime.date(2024, 5, 3)
# A value, its number format, the text that LibreOffice shows for it, and the label.
CELLS = [
    (410, "0000", "0410", "0410"),
    (42, '"INV-"0000', "INV-0042", "INV-0042"),
    (7, "General", "7", "7"),
    (1209, "#,##0", "1.209", "1209"),
    (1209.5, "#,##0.00", "1.209,50", "1209.50"),
    (0, "0.00", "0.00", "0.00"),
    (-9.125, "0.00", "-9.13", "-9.125"),
    (0.075, "0.00%", "7.50%", "7.50%"),
    (DAY, "dd.mm.yyyy", "03.05.2024", "2024-05-03"),
    ("Müller  合同", "General", "Müller <text:s/><text:span>合同</text:span>", "Müller 合同"),
]
LABELS = [("a.pdf", {"x": (label,)}) for *_, label in CELLS]
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "style", "table", "text")
)


def contents(path):
    return [(row.file, row.values) for row in read_table(path).rows]


def ods_cell(shown, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>"


def ods_row(*cells, times=1):
    rest = '<table:table-cell table:number-columns-repeated="16000"/>'
    start = f'<table:table-row table:number-rows-repeated="{times}">'
    return f"{start}{''.join(cells)}{rest}</table:table-row>"


def write_ods(folder, *rows):
    """With a hidden copy of the header, and the empty rows that LibreOffice adds."""
    header = ods_row(ods_cell("file"), ods_cell("x"))
    with zipfile.ZipFile(folder / "labels.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f"""<office:document-content {NAMESPACES}><office:automatic-styles>
            <style:style style:name="ta2"><style:table-properties table:display="false"/>
            </style:style></office:automatic-styles><office:body><office:spreadsheet>
            <table:table table:name="Old" table:style-name="ta2">{header}</table:table>
            <table:table table:name="New">{header}{"".join(rows)}{ods_row(times=10**6)}
            </table:table></office:spreadsheet></office:body></office:document-content>""",
        )
    return folder / "labels.ods"


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["file", "x"])
    for number, (value, number_format, *_) in enumerate(CELLS, 2):
        book.active.append(["a.pdf", value])
        book.active.cell(number, 2).number_format = number_format
    book.active.merge_cells(f"A2:A{len(CELLS) + 1}")
    book.save(tmp_path / "labels.xlsx")
    assert contents(tmp_path / "labels.xlsx") == LABELS


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Labels")
    sheet.write(0, 0, "file")
    sheet.write(0, 1, "x")
    sheet.write_merge(1, len(CELLS), 0, 0, "a.pdf")
    for number, (value, number_format, *_) in enumerate(CELLS, 1):
        sheet.write(number, 1, value, xlwt.easyxf(num_format_str=number_format))
    book.save(tmp_path / "labels.xls")
    assert contents(tmp_path / "labels.xls") == LABELS

    sheet.row(20).set_cell_error(1, "#REF!")
    book.save(tmp_path / "labels.xls")
    with pytest.raises(DataError, match=r"row 21.*#REF!"):
        read_table(tmp_path / "labels.xls")


def test_ods(tmp_path):
    rows, first = [], ods_cell("a.pdf", f'table:number-rows-spanned="{len(CELLS)}"')
    for value, _, shown, _ in CELLS:
        kind = "percentage" if "%" in shown else "float"
        attributes = {
            str: 'office:value-type="string"',
            datetime.date: f'office:value-type="date" office:date-value="{value}"',
        }.get(type(value), f'office:value-type="{kind}" office:value="{value}"')
        rows.append(ods_row(first, ods_cell(shown, attributes)))
        first = "<table:covered-table-cell/>"
    assert contents(write_ods(tmp_path, *rows)) == LABELS


def test_ods_repeats_are_written_out_within_the_limits(tmp_path):
    twice = ods_cell("a", 'table:number-columns-repeated="2"')
    assert contents(write_ods(tmp_path, ods_row(twice, times=3))) == [("a", {"x": ("a",)})] * 3
    wide = ods_cell("a", 'table:number-columns-repeated="900"')
    with pytest.raises(DataError, match="past the limit"):
        read_table(write_ods(tmp_path, ods_row(wide, times=900_000)))


def test_excels_chinese_dates_and_carriage_returns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["file", "day", "address"])
    book.active.append(["a.pdf", DAY, "4 Mill Lane_x000D_\nYork"])
    book.active["B2"].number_format = "mm-dd-yy"  # built-in format 14
    book.save(tmp_path / "western.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "western.xlsx") as western,
        zipfile.ZipFile(tmp_path / "labels.xlsx", "w") as chinese,
    ):
        for name in western.namelist():
            chinese.writestr(name, western.read(name).replace(b'FmtId="14"', b'FmtId="31"'))
    values = {"day": ("2024-05-03",), "address": ("4 Mill Lane York",)}
    assert contents(tmp_path / "labels.xlsx") == [("a.pdf", values)]
