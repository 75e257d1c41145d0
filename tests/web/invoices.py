"""Small invoices, and a model that reads them by where their text stands."""

from reportlab.pdfgen.canvas import Canvas

from docgraph.document import Box
from docgraph.features.lines import LineFeatures
from docgraph.fields.schema import Field, Group, Schema
from docgraph.inference.extractor import Extractor
from docgraph.inference.predictor import Predictor
from docgraph.reading.inputs import find_inputs
from docgraph.reading.options import ReadOptions
from docgraph.reading.reader import Reader
from docgraph.records import Extraction, Place, Reason, Row, Value
from docgraph.review.report import write_report

MARKUP = "<b onclick=x()></script>"
CELLS = (
    Field(name="description"),
    Field(name="quantity", type="amount"),
    Field(name="amount", type="amount"),
)
LINES = Group(name="lines", cells=CELLS)
SCHEMA = Schema(
    fields=(Field(name="total", type="amount"), Field(name="buyer", repeats=True)), groups=(LINES,)
)
LEFTS = (72, 330, 450)


def write_invoice(path, *pages):
    """Each page is a list of rows, or of lines of text."""
    canvas = Canvas(str(path), invariant=True)
    for lines in pages:
        for at, line in enumerate(lines):
            for left, text in zip(LEFTS, [line] if isinstance(line, str) else line, strict=False):
                canvas.drawString(left, 780 - 26 * at, text)
        canvas.showPage()
    canvas.save()


class ByPlace(Extractor):
    """Takes "total: 9" as a field, and a line that ends in the last column as a row.

    It misses a row that starts with "Missed", doubts one that starts with "Odd", and joins a line
    that starts with "and" to the row before it.
    """

    chains = scores = None

    def predict(self, reading):
        fields, rows = {field.name: [] for field in self.schema.fields}, []
        for number, page in enumerate(reading.document.pages, 1):
            for line in page.lines:
                first = line[0]
                name, _, text = first.text.partition(": ")
                if name in fields:
                    box = Box.around(word.box for word in first.words[1:])
                    fields[name].append(_value(text, number, box))
                elif name.startswith("and"):
                    start, rest = rows[-1]["description"], [Place(page=number, boxes=[first.box])]
                    text = f"{start.text} {name}"
                    update = {"text": text, "value": text, "continued": rest}
                    rows[-1]["description"] = start.model_copy(update=update)
                elif line[-1].box.left > 0.7 and not name.startswith("Missed"):
                    rows.append(dict.fromkeys(cell.name for cell in CELLS))
                    for each in line:
                        cell = CELLS[(each.box.left > 0.5) + (each.box.left > 0.7)]
                        rows[-1][cell.name] = _value(each.text, number, each.box)
        odd = [cells["description"].text.startswith("Odd") for cells in rows]
        lines = [
            Row(cells=cells, confidence=0.4 if doubted else 0.98, review=doubted)
            for cells, doubted in zip(rows, odd, strict=True)
        ]
        reasons = [
            Reason(code="inconsistent", field="lines", row=at, message="The sum is wrong.")
            for at, doubted in enumerate(odd, 1)
            if doubted
        ]
        return Extraction(
            file=reading.source.name,
            pages=len(reading.document.pages),
            fields=fields,
            rows={"lines": lines},
            absent={name: 0.99 for name, values in fields.items() if not values},
            review=any(odd),
            reasons=reasons,
        )


def _value(text, page, box):
    return Value(text=text, value=text, confidence=0.99, review=False, page=page, boxes=[box])


def report_on(predictor, inbox, pictures=None):
    out = inbox.with_suffix(".html")
    with predictor:
        write_report(predictor, list(find_inputs([inbox], None)), [str(inbox)], out, pictures)
    return out


def by_place(schema=SCHEMA):
    return Predictor(ByPlace(Reader(), LineFeatures(), schema), ReadOptions(workers=1))
