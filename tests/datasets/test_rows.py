"""Labels with rows, in each form that they may take."""

import csv
import io
import json
import random

import openpyxl
import pytest

from docgraph.configs import Call
from docgraph.datasets.data_set import ExtractionSet
from docgraph.datasets.settings import parse_data
from docgraph.datasets.splitting import Trained
from docgraph.errors import ConfigError, DataError
from docgraph.fields.schema import FieldSetting

PEN, INK = {"description": "Pen", "amount": "9.00"}, {"description": "Ink", "amount": ""}
LABELS = {
    "a.pdf": ({"total": ("18.00",)}, {"lines": (PEN, PEN, INK)}),
    "b.pdf": ({"total": ("2.00",)}, {"lines": ()}),
    "c.pdf": ({"total": ()}, {}),
}
FIELDS = "file,total\na.pdf,18.00\nb.pdf,2.00\nc.pdf,\n"
LINES = "file,description,amount\na.pdf,Pen,9.00\nb.pdf,,\nA,Pen,9.00\na.pdf,Ink,\n"
FLAT = "file,total,Description,amount\na,18.00,Pen,9.00\na,18.00,Pen,9.00\na,,Ink,\nb,2.00,,\n"
ROWS = {"lines": ["description", "amount"]}


def jsonl(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def labels_of(examples):
    return {e.source.path.name: (e.values, e.rows) for e in examples}


@pytest.fixture
def load(write):
    """The labels of a.pdf, b.pdf and c.pdf. A workbook is given as its sheets' CSV texts."""

    def load(tables, **settings):
        root = write(*LABELS, **{name: t for name, t in tables.items() if isinstance(t, str)})
        if sheets := tables.get("labels.xlsx"):
            book = openpyxl.Workbook(write_only=True)
            for name, text in sheets.items():
                sheet = book.create_sheet(name)
                for row in csv.reader(io.StringIO(text)):
                    sheet.append([cell or None for cell in row])
            book.save(root / "labels.xlsx")
        splits = ExtractionSet(root=root, **settings).find_examples()
        return labels_of(splits.train + splits.val + splits.test)

    return load


@pytest.mark.parametrize(
    "tables",
    [
        {"labels.csv": FIELDS, "labels.lines.csv": LINES},
        {"labels.csv": FIELDS, "Labels.lines.TSV": "Lines\n\n" + LINES.replace(",", "\t")},
        {"labels.xlsx": {"Invoices": FIELDS, "lines": LINES}},
        {"labels.xlsx": {"lines": LINES, "About": "Made in May", "Sheet1": FIELDS}},
        {"labels.xlsx": {"Notes": "file,why\na,torn\na,dark", "data": FIELDS, "lines": LINES}},
        {"labels.xlsx": {"Sheet1": FIELDS}, "labels.lines.csv": LINES},
        {
            "labels.csv": FIELDS,
            "labels.old.csv": FIELDS,
            "labels.lines.csv": LINES,
            "labels.lines (1).csv": LINES,
        },
        {
            "labels.jsonl": jsonl(
                {"file": "a", "total": "18.00", "lines": [PEN, {}]},
                {"file": "a", "Lines": [PEN, {"Description": "Ink"}]},
                {"file": "b", "total": "2.00", "lines": []},
                {"file": "c", "lines": None},
            )
        },
    ],
)
@pytest.mark.parametrize("rows", [None, ROWS])
def test_each_form_gives_the_same_labels(load, tables, rows):
    assert load(tables, rows=rows) == LABELS


@pytest.mark.parametrize("seed", range(5))
def test_a_flat_export_and_two_tables_agree_with_json_on_random_rows(load, tmp_path, seed):
    rng = random.Random(seed)

    def text():
        return rng.choice(["", "x" + "".join(rng.choices("a0,;\"'[{合", k=rng.randint(0, 3)))])

    def as_csv(rows):
        csv.writer(out := io.StringIO()).writerows(rows)
        return out.getvalue()

    made = {name: [(text(), text()) for _ in range(rng.randint(0, 6))] for name in LABELS}
    made["a.pdf"].append(("x", "x"))
    lines = [(name, *row) for name, rows in made.items() for row in rows or [("", "")]]
    wanted = {
        name: ({"n": (name,)}, {"g": tuple({"p": p, "q": q} for p, q in rows if p or q)})
        for name, rows in made.items()
    }
    listed = (
        {"file": name, "n": name, "g": [{"p": p or None, "q": q} for p, q in rows]}
        for name, rows in made.items()
    )
    assert load({"labels.jsonl": jsonl(*listed)}) == wanted
    (tmp_path / "labels.jsonl").unlink()
    flat = as_csv([("file", "p", "q", "n"), *((*line, line[0]) for line in lines)])
    assert load({"labels.csv": flat}, rows={"g": ["P", "q"]}) == wanted
    fields = as_csv([("file", "n"), *zip(made, made, strict=True)])
    rows = as_csv([("file", "p", "q"), *lines])
    assert load({"labels.csv": fields, "labels.g.csv": rows}) == wanted


@pytest.mark.parametrize(
    "tables",
    [
        {"labels.lines.csv": LINES},
        {"labels.lines.csv": LINES, "labels.csv": "file\na.pdf\nb.pdf\n"},
        {"labels.xlsx": {"Sheet1": "file\na.pdf", "lines": LINES}},
    ],
)
def test_rows_need_no_fields(load, tables):
    wanted = {name: ({}, rows) for name, (_, rows) in LABELS.items() if rows}
    assert load(tables) == wanted


def test_a_field_of_a_flat_export_may_vary_only_if_it_repeats(load):
    tables = {"labels.csv": FLAT + "a,18.0,Nib,\nb,3.00,,\n"}
    with pytest.raises(DataError, match=r"row 7, 'total': b has '3.00' here and '2.00' in row 5"):
        load(tables, rows=ROWS)
    found = load(tables, rows=ROWS, fields={"total": FieldSetting(repeats=True)})
    assert found["b.pdf"] == ({"total": ("2.00", "3.00")}, {"lines": ()})


def listing(*lines):
    return {"labels.jsonl": jsonl(*({"file": "a", "total": "1", "lines": each} for each in lines))}


@pytest.mark.parametrize(
    ("tables", "rows", "message"),
    [
        (
            {"labels.csv": FIELDS, "labels.lines.csv": LINES + "z.pdf,Nib,1\n" * 3},
            None,
            r"(?s)\(1\).*labels.lines.csv row 6: there is no document 'z.pdf'",
        ),
        (
            {"labels.xlsx": {"Sheet1": FIELDS, "lines": LINES + "z,Nib,1"}},
            None,
            "sheet 'lines' row 6: there is no document 'z'",
        ),
        (
            {"labels.csv": FIELDS, "labels.lines.csv": LINES.replace("amount", "Total")},
            None,
            "'Total' is both a field.*a cell of 'lines', in .*labels.lines.csv row 2",
        ),
        (listing([PEN], [{"total": "1"}]), None, "'total' is both a field.*line 2"),
        ({"labels.csv": FIELDS, "labels.total.csv": LINES}, None, "both a field.*a group"),
        (listing([PEN], [PEN, "Ink"]), None, "line 2, 'lines': item 2.*mixes objects and strings"),
        (listing(["Ink"], [PEN]), None, "line 1, 'lines': item 1.*mixes objects and strings"),
        (listing([PEN], [[PEN]]), None, "line 2.*mixes objects and lists"),
        (listing([[PEN]]), None, "line 1, 'lines'.*nested list"),
        (listing([PEN], PEN), None, "line 2.*where a list of rows belongs"),
        (listing([{"parts": [PEN]}]), None, "line 1, 'lines', item 1, 'parts'.*nested"),
        (listing([{"amount": [1, 2]}]), None, "item 1, 'amount'.*one value"),
        (listing([PEN, INK], [PEN, INK]), None, "line 2 lists the same 'lines' for a as line 1"),
        (listing([PEN]) | {"labels.lines.csv": LINES}, None, "are in both"),
        ({"labels.jsonl": jsonl({"lines": [PEN]}, {"file": "a"})}, None, "line 1.*no file name"),
        ({"labels.csv": FIELDS, "labels.lines.csv": LINES + "a,#REF!,\n"}, None, "row 6.*#REF"),
        ({"labels.csv": FLAT}, {"lines": ["description", "amont"]}, "'amont', which.*amount"),
        ({"labels.csv": FLAT}, {"lines": ["amount"]}, "row 4, 'Description'.*add it to data.rows"),
        ({"labels.csv": FLAT}, ROWS | {"fees": ["amount"]}, "both 'lines' and 'fees'"),
        ({"labels.xlsx": {"Sheet1": FIELDS, "Sheet2": LINES}}, None, "name it after them"),
        ({"labels.xlsx": {"lines": LINES, "invoices": FIELDS}}, None, "name the other `labels`"),
        ({"labels.xlsx": {"a": FIELDS, "Checked": "file,by\na,Jo"}}, None, "name it `notes`"),
        ({"labels.csv": "file\na\nb\n"}, None, "at least one field"),
    ],
)
def test_bad_rows_get_their_place_and_cause(load, tables, rows, message):
    with pytest.raises(DataError, match=message):
        load(tables, rows=rows)


@pytest.mark.parametrize("cells", [[], ["amount", "Amount"], ["File", "amount"]])
def test_a_group_names_each_of_its_columns_once(cells):
    with pytest.raises(ConfigError, match=r"data\.rows has lines"):
        ExtractionSet(root="anywhere", rows={"lines": cells})


def test_other_splits_take_trainings_names_whatever_their_form(write):
    tables = {
        "train/labels.csv": "file,total\na,1\nb,2\n",
        "train/labels.lines.csv": LINES,
        "val/labels.jsonl": jsonl({"file": "c", "total": "3", "Lines": []}),
        "test/labels.csv": "file,total,Description,AMOUNT\nd,4,Pen,9.00\nd,4,Ink,\n",
        "other/labels.jsonl": jsonl({"file": "e", "LINES": [{"Amount": 5, "unit": "kg"}]}),
    }
    root = write("train/a.pdf", "train/b.pdf", "val/c.pdf", "test/d.pdf", "other/e.pdf", **tables)
    splits = ExtractionSet(root=root).find_examples()
    assert labels_of(splits.val + splits.test) == {
        "c.pdf": ({"total": ("3",)}, {"lines": ()}),
        "d.pdf": ({"total": ("4",)}, {"lines": (PEN, INK)}),
    }
    model = Trained(["total"], frozenset(), ROWS)
    other = ExtractionSet(root=root / "other").load_examples(model, None)
    assert labels_of(other.test) == {"e.pdf": ({}, {"lines": ({"amount": "5"},)})}
    assert "LINES.unit" in other.notes[0] and "total, lines.description" in other.notes[1]


@pytest.mark.parametrize(("rows", "differ"), [([INK, PEN], False), ([PEN, INK, INK], True)])
def test_copies_are_compared_by_their_rows_in_any_order(write, rows, differ):
    lines = {"a": [PEN, INK], "b": rows, "c": []}
    table = jsonl(*({"file": name, "lines": each} for name, each in lines.items()))
    root = write("c.pdf", **{"a.pdf": "same", "b.pdf": "same", "labels.jsonl": table})
    notes = ExtractionSet(root=root).find_examples().notes
    assert any("differ in lines" in note for note in notes) == differ


def test_a_flag_names_a_cell_with_a_dot():
    flags = [
        "--data.root=x",
        "--data.fields={lines.price: {type: amount}}",
        *("--data.fields.lines.price.decimal_mark", ","),
        "--data.fields.lines.day={day_first: false}",
        "--data.fields.total.type=text",
    ]
    assert parse_data(Call("check", flags)).field_settings == {
        "lines.price": FieldSetting(type="amount", decimal_mark=","),
        "lines.day": FieldSetting(day_first=False),
        "total": FieldSetting(type="text"),
    }


@pytest.mark.parametrize(
    "tables",
    [
        {
            "labels.csv": "file,total\na.pdf, ? \nb.pdf,2.00\n",
            "labels.lines.csv": "file,description,amount\na.pdf,Pen,?\nb.pdf,？,?\n",
        },
        {
            "labels.jsonl": jsonl(
                {"file": "a.pdf", "total": "?", "lines": [{"description": "Pen", "amount": "?"}]},
                {"file": "b.pdf", "total": "2.00", "lines": "?"},
            )
        },
    ],
)
def test_a_question_mark_is_no_label(write, tables):
    splits = ExtractionSet(root=write("a.pdf", "b.pdf", **tables)).find_examples()
    found = {e.source.path.name: (e.values, e.rows) for e in splits.train + splits.val}
    assert found == {
        "a.pdf": ({}, {"lines": ({"description": "Pen"},)}),
        "b.pdf": ({"total": ("2.00",)}, {}),
    }
