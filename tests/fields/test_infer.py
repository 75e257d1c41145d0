import datetime
import random

import pytest

from docgraph.errors import ConfigError
from docgraph.fields.alignment.labels import align, label_key
from docgraph.fields.in_context import read_value
from docgraph.fields.infer import infer_schema
from docgraph.fields.schema import FieldSetting


@pytest.fixture
def infer(tokens_of):
    """The field inferred from one label a document; each page prints its label unless given."""

    def field(labels, pages=None, name="x", **setting):
        tokens = [tokens_of(f"It is {page} here") for page in pages or labels]
        table = [{name: (label,)} for label in labels]
        return infer_schema(table, tokens, {name: FieldSetting(**setting)}).fields[0]

    return field


@pytest.mark.parametrize(
    ("name", "labels", "kind"),
    [
        ("x", ["25/12/2018", "2018-01-03", "3 May 2014", "1 May 2014", "n/a"], "date"),
        ("x", ["9.00", "RM 12.50", "1,209.00", "7", "see over"], "amount"),
        ("x", ["2 years", "six months"], "duration"),
        ("x", ["May 2014", "2018-03"], "date"),
        ("x", ["Acme", "9.00", "Bolt"], "text"),
        ("total", ["45000", "1200"], "amount"),
        ("invoice", ["45000", "1200"], "text"),
        ("invoice", ["20180304", "20180305"], "text"),
        ("invoice_date", ["20180304", "20180305"], "date"),
        ("tax_id", ["123.456.789", "223.456.789"], "text"),
        ("x", ["10 mm", "25 mm"], "text"),
        ("x", ["10mm", "25mm"], "text"),
        ("x", ["1.5m", "2.5m"], "text"),
        ("x", ["10 ft", "12 ft"], "text"),
        ("x", ["R100", "K200"], "text"),
        ("x", ["RM-101", "RM-102"], "text"),
        ("cost_centre", ["4100", "5200"], "text"),
        ("cost", ["0410", "5200"], "text"),
        ("version", ["10.12.10", "11.10.12"], "text"),
        ("x", ["1.2.10", "2.11.14"], "text"),
        ("date", ["1.2.10", "2.11.14"], "date"),
        ("x", ["00123", "45000"], "text"),
        ("x", ["+60123456789", "555 123 456"], "text"),
    ],
)
def test_types(infer, name, labels, kind):
    assert infer(labels, name=name).type == kind


def test_whole_numbers_are_amounts_when_the_pages_write_them_otherwise(infer):
    assert infer(["45000", "29862500"], ["$45,000", "2,986.25万元"]).type == "amount"


def test_a_field_repeats_when_a_document_has_different_values(tokens_of):
    labels = [{"party": ("A", "B"), "total": ("9.00", "9.0"), "note": ()}, {"party": ()}]
    schema = infer_schema(labels, [tokens_of("A B 9.00"), tokens_of("")], {})
    assert {f.name: f.repeats for f in schema.fields} == {
        "party": True,
        "total": False,
        "note": False,
    }


@pytest.mark.parametrize(
    ("labels", "pages", "text", "value"),
    [
        (["2018-03-04"], ["03/04/2018"], "05/06/2018", "2018-05-06"),
        (["2018-04-03"], ["03/04/2018"], "05/06/2018", "2018-06-05"),
        (["12/25/2018", "03/04/2018"], None, "05/06/2018", "2018-05-06"),
        (["03/04/2018"], ["03/04/2018 due 03/24/2018"], "05/06/2018", "2018-05-06"),
        (["25/12/2018", "04/03/2018"], ["12/25/2018", "03/04/2018"], "05/06/2018", "2018-05-06"),
        (["2018-03-04"], ["18/03/04"], "19/05/06", "2019-05-06"),
        (["45000", "1209.00"], ["Rp 45.000", "1.209,00"], "12.000", "12000"),
        (["45.000", "1.250.000", "3000"], ["45.000", "1.250.000", "3.000"], "12.000", "12000"),
        (["45000.00"], ["45,000"], "12,000", "12000"),
    ],
)
def test_notation_is_learned(infer, caplog, labels, pages, text, value):
    field = infer(labels, pages, name="total")
    assert field.read(text) == value
    assert list(map(field.label_key, labels)) == [
        field.text_key(page.partition(" due")[0]) for page in pages or labels
    ]
    assert not caplog.records


def test_a_field_borrows_the_order_from_another(tokens_of, caplog):
    labels = [{"start": ("2018-03-04",), "end": ("05/06/2019",)}]
    _, end = infer_schema(labels, [tokens_of("03/04/2018 to 05/06/2019")], {}).fields
    assert end.read("05/06/2019") == "2019-05-06"
    assert not caplog.records


@pytest.mark.parametrize(
    ("label", "setting", "value"),
    [
        ("03/04/2018", {"day_first": False}, "2018-03-04"),
        ("45.000", {"decimal_mark": ","}, "45000"),
    ],
)
def test_an_unsettled_notation_is_reported_and_can_be_set(infer, caplog, label, setting, value):
    assert infer([label], **setting).read(label) == value
    assert not caplog.records
    assert infer([label]).read(label) != value
    assert f"fields.x.{next(iter(setting))}" in caplog.text


def test_bad_cells_are_reported(infer, caplog):
    assert infer(["soon", "2018-01-03"], type="date").type == "date"
    assert "1 of 2 labels are no date, such as 'soon'" in caplog.text


def test_an_unknown_field_in_the_settings_is_an_error(tokens_of):
    with pytest.raises(ConfigError, match=r"totl.*total"):
        infer_schema([{"total": ("9.00",)}], [tokens_of("9.00")], {"totl": FieldSetting()})


def test_the_tables_punctuation_is_learned_but_none_of_its_text(infer):
    names = ["Acme", "Bolt", "Crane", "Delta"]
    field = infer([f"{n} and Sons LP" for n in names], [f"{n} & Sons, L.P." for n in names])
    assert field.read("Smith & Wesson, L.P.") == "Smith and Wesson LP"
    assert "Acme" not in field.model_dump_json()


def test_a_slip_in_a_few_labels_is_no_convention(infer):
    pages = [f"Acme {letter}, Inc." for letter in "ABCDEFGHIJ"]
    labels = [page.replace(",", "") for page in pages[:3]] + pages[3:]
    assert infer(labels, pages).conventions == ()


def test_a_convention_that_most_labels_follow_is_learned(infer):
    pages = [f"Kiln {letter} 500 吨/日" for letter in "ABCDEFG"]
    labels = [page.replace("/", "") for page in pages[:5]] + pages[5:]
    assert infer(labels, pages).conventions == ("no slashes",)


def test_the_tables_way_with_durations_is_learned(infer):
    field = infer(["12 months", "24 months", "36 months"], ["one year", "two years", "3 years"])
    assert field.read("five (5) years") == "60 months"
    field = infer(["1 years"] * 3, ["one year"] * 3)
    assert field.read("one (1) year") == "1 years"
    assert field.text_key("one year") == field.label_key("1 years")


@pytest.mark.parametrize("table", ["normalised", "as printed", "day first"])
def test_a_folder_of_german_and_us_invoices(tokens_of, table):
    generator = random.Random(0)
    labels, tokens, truths = [], [], []
    for index in range(60):
        date = datetime.date(2024, generator.randint(1, 12), generator.randint(1, 16))
        due, total = date + datetime.timedelta(30), generator.randrange(1000, 99000)
        if index % 3:
            form, printed = "%d.%m.%Y", f"{total:,}".replace(",", ".")
            page = "Rechnung vom {}\nZahlbar bis {}\nBetrag {} €"
        else:
            form, printed = "%m/%d/%Y", f"{total:,}"
            page = "Invoice of {}\nPayment due {}\nAmount ${}"
        tokens.append(tokens_of(page.format(date.strftime(form), due.strftime(form), printed)))
        written = {"normalised": "%Y-%m-%d", "as printed": form, "day first": "%d/%m/%Y"}[table]
        amount = printed if table == "as printed" else str(total)
        labels.append({"date": (date.strftime(written),), "total": (amount,)})
        truths.append({"date": str(date), "total": str(total)})
    for field in infer_schema(labels, tokens, {}).fields:
        assert field.habit_from != "all"
        for row, document, truth in zip(labels, tokens, truths, strict=True):
            [label] = row[field.name]
            found = [read_value(field, document, span) for span in align(field, label, document)]
            assert [each.value for each in found] == [truth[field.name]]
            assert label_key(field, label, document) == found[0].key


def test_a_hint_that_misled_in_training_raises_no_doubt(infer, read):
    field = infer(["2018-12-25", "2018-04-03"], ["25/12/2018 $9.00", "03/04/2018 $9.00"])
    found = read("date", "‹05/06/2018› $9.00", **field.model_dump(exclude={"name", "type"}))
    assert (found.value, found.doubt) == ("2018-06-05", None)


def test_a_table_that_always_leaves_out_the_sign_is_followed(infer):
    labels = ["1.00", "2.00", "3.00", "4.00", "5.00", "6.00", "7.00"]
    assert infer(labels, [f"-{label}" for label in labels]).read("-9.00") == "9.00"
    credit_notes = [f"-{label}" for label in labels[:3]] + labels[3:]
    assert infer(labels, credit_notes).read("-9.00") == "-9.00"


@pytest.mark.parametrize(
    ("name", "labels", "kind"),
    [
        ("quantity", ["1", "10", "2.5"], "amount"),
        ("spots", ["1", "1", "12", ""], "amount"),
        ("No of units", ["1200", "3000"], "amount"),
        ("day", ["2018-01-03", "3 May 2014"], "date"),
        ("x", ["001", "002", "010"], "text"),
        ("pos", ["1", "2", "10"], "text"),
        ("article", ["410", "522"], "text"),
        ("x", ["410233", "522871"], "text"),
        ("x", ["A-10", "B12"], "text"),
        ("x", ["", ""], "text"),
    ],
)
def test_types_of_cells(tokens_of, name, labels, kind):
    rows = [{"fees": tuple({name: label} for label in labels)}, {"fees": ()}, {}]
    schema = infer_schema([{}] * 3, [tokens_of(" and ".join(labels))] * 3, {}, rows)
    [group] = schema.groups
    assert (schema.fields, group.name) == ((), "fees")
    assert [(cell.name, cell.type, cell.repeats) for cell in group.cells] == [(name, kind, False)]


def test_a_cell_learns_its_notation_and_takes_settings_by_its_full_name(tokens_of):
    rows = [{"lines": ({"day": "2018-03-04", "amount": "9.00"},)}]

    def cells(settings):
        return infer_schema([{}], [tokens_of("03/04/2018 9.00")], settings, rows).groups[0].cells

    day, amount = cells({"lines.amount": FieldSetting(type="text")})
    assert (day.date_order, amount.type) == ("MDY", "text")
    with pytest.raises(ConfigError, match=r"are: lines\.day, lines\.amount"):
        cells({"amount": FieldSetting()})
    with pytest.raises(ConfigError, match="one value"):
        cells({"lines.amount": FieldSetting(repeats=True)})
