"""Documents drawn by hand, in memory or as PDFs."""

from pathlib import Path

import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from docgraph.document import Box, Document, Page
from docgraph.fields.tokens import Tokens
from docgraph.formats.segments import segment_from_text
from docgraph.graphs.line_graph import LineGraphBuilder
from docgraph.inference.model import Reading
from docgraph.reading.files import Source
from docgraph.reading.lines import arrange


def page_of(*segments):
    """From (text, left, top, right, bottom)."""
    return Page(600, 800, arrange([segment_from_text(text, Box(*box)) for text, *box in segments]))


def page_of_lines(*lines):
    step = 0.9 / max(len(lines), 20)
    return page_of(
        *((text, 0.1, row * step, 0.9, (row + 0.8) * step) for row, text in enumerate(lines))
    )


def reading_of(*pages):
    return Reading(Source(Path("drawn.pdf")), Document("drawn", pages))


def line_graph(*pages, **settings):
    reading = reading_of(*pages)
    return LineGraphBuilder(**settings).build(reading, Tokens(reading.document))


def edges_of(topology):
    pairs = zip(topology.sources.tolist(), topology.targets.tolist(), strict=True)
    return sorted(pairs)


def write_pdf(path, *pages, password=None):
    """Each page is a list of lines."""
    canvas = Canvas(str(path), encrypt=password, invariant=True)
    for lines in pages:
        for row, line in enumerate(lines):
            canvas.drawString(72, 760 - 18 * row, line)
        canvas.showPage()
    canvas.save()
    return path


def join_pdfs(path, *files):
    joined = pypdfium2.PdfDocument.new()
    for file in files:
        joined.import_pages(pypdfium2.PdfDocument(file))
    joined.save(path)
    return path
