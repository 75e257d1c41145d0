"""Pages that have been set, as a PDF in the fonts that every reader has."""

import io

from reportlab.pdfgen.canvas import Canvas

from docgraph.samples.varied.blocks import Leaf
from docgraph.samples.varied.marks import bare

# How far the baseline lies below the top of the type, in its sizes.
_ASCENT = 0.8


def is_printable(leaves: list[Leaf]) -> bool:
    text = bare("".join(run.text for leaf in leaves for run in leaf.runs))
    return len(text.encode("cp1252", errors="ignore")) == len(text)


def as_pdf(leaves: list[Leaf]) -> bytes:
    buffer = io.BytesIO()
    canvas = Canvas(buffer, invariant=True)
    for width, height, runs in leaves:
        canvas.setPageSize((width, height))
        canvas.setLineWidth(0.5)
        for left, top, length, text, font, size in runs:
            if text:
                canvas.setFont(font, size)
                canvas.drawString(left, height - top - _ASCENT * size, bare(text))
            else:
                canvas.line(left, height - top, left + length, height - top)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()
