"""Small generated documents for the tests of reading."""

import io
import zipfile
from email.message import EmailMessage

from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from docgraph.reading.files import Source
from docgraph.reading.looks import Look
from docgraph.reading.reader import Reader, ReadOptions

LINES = ["Harbour Supplies Limited", "Invoice number 4821", "Total amount 1,209.00"]


def scan(lines=LINES, size=(440, 170)):
    image = Image.new("L", size, "white")
    draw = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        draw.text((30, 25 + 42 * row), line, "black", ImageFont.load_default(26))
    return image


def write_pdf(path, pages=(LINES,), **settings):
    """Each page is a list of lines, or a function that draws on the canvas."""
    canvas = Canvas(str(path), pagesize=(400, 300), **settings)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            for row, line in enumerate(page):
                canvas.drawString(40, 250 - 20 * row, line)
        canvas.showPage()
    canvas.save()
    return path


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """A zip of these contents, by name."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def mail(*attachments):
    """An e-mail with some text, and these pairs of a name and a content."""
    message = EmailMessage()
    message["From"] = "a@example.org"
    message.set_content("Please find these attached.")
    message.add_alternative("<p>Please find these attached.</p>", subtype="html")
    for name, content in attachments:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def pictures_of(path, side=1600, reader=None, words=None):
    """Each page's picture, as a look gets it."""
    look = Look(side)
    return list((reader or Reader(dpi=100)).read(Source(path, words), looks=[look]).sights[look])


def read(path, reader=None, words=None, **options):
    return (reader or Reader(dpi=100)).read(Source(path, words), ReadOptions(**options))


def text_lines(page):
    return [" | ".join(segment.text for segment in line) for line in page.lines]


def ink_outside(image, page):
    """The share of an image's dark pixels that no segment's box covers."""
    grey = image.convert("L")
    ink = sum(grey.histogram()[:128])
    draw = ImageDraw.Draw(grey)
    for left, top, right, bottom in (segment.box for segment in page.segments):
        corners = left * grey.width - 2, top * grey.height - 2
        draw.rectangle([*corners, right * grey.width + 2, bottom * grey.height + 2], "white")
    return sum(grey.histogram()[:128]) / ink


def raw_pdf(path, content, catalog="", pages="", page="", resources="", objects=()):
    """A page with the font F1, written out by hand. `objects` are numbered from 6.

    Each of those is a dictionary, or a pair: the entries of a stream and its content.
    """
    own = f"/MediaBox[0 0 400 300]/Resources<</Font<</F1 5 0 R>>{resources}>>"
    parts = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[3 0 R]/Count 1{pages}>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R{'' if pages else own}{page}>>",
        ("", content),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        *objects,
    ]
    written, table = "%PDF-1.7\n", ""
    for number, part in enumerate(parts, 1):
        if isinstance(part, tuple):
            part = f"<<{part[0]}/Length {len(part[1])}>>\nstream\n{part[1]}\nendstream"
        table += f"{len(written):010} 00000 n \n"
        written += f"{number} 0 obj\n{part}\nendobj\n"
    size = len(parts) + 1
    ending = f"trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{len(written)}\n%%EOF\n"
    path.write_text(f"{written}xref\n0 {size}\n0000000000 65535 f \n{table}{ending}", "cp1252")
    return path


def shown(text, x=40, y=200, size=12, state=""):
    """The operators that print a text, after those of `state`."""
    return f"q {state} BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET Q\n"


def form(content, entries="/BBox[0 0 400 300]"):
    return f"/Type/XObject/Subtype/Form/Resources<</Font<</F1 5 0 R>>>>{entries}", content


# Enough words that a page with drawings is not taken for a scan.
BODY = ["The buyer shall pay for all the goods", "within thirty days of their delivery."]
PRINTED_BODY = shown(BODY[0], y=270) + shown(BODY[1], y=250)


def draw_body(canvas):
    for row, line in enumerate(BODY):
        canvas.drawString(40, 270 - 20 * row, line)


def below_body(path, **settings):
    """The lines of a one-page PDF that come after BODY."""
    [page] = read(path, **settings).pages
    assert text_lines(page)[:2] == BODY
    assert page.doubt is None
    return text_lines(page)[2:]
