"""Bills of one simple layout, which a tiny fit learns in seconds."""

import json
import random
from decimal import Decimal

from reportlab.pdfgen.canvas import Canvas

GOODS = ["Pen", "Blue ink", "Paper clips", "Desk lamp", "Stapler", "Note pad", "Glue stick"]
SEQUELS = ["in a gift box", "extra large", "made of oak"]
ROWS_A_PAGE = 12


def write_bill(path, count, chance, total_off_by=0):
    """Return its labels. Some descriptions wrap, and each page repeats the headings."""
    canvas, rows, top = Canvas(str(path), invariant=True), [], 0

    def line(*cells):
        nonlocal top
        canvas.drawString(60, top, cells[0])
        for right, text in zip((330, 420, 520), cells[1:], strict=False):
            canvas.drawRightString(right, top, text)
        top -= 18

    for number in range(max(count, 1)):
        if number % ROWS_A_PAGE == 0:
            if number:
                canvas.showPage()
            top = 760
            line("Stationery bill")
            line("Item", "Quantity", "Price", "Amount")
        if count:
            name, quantity = chance.choice(GOODS), chance.randint(1, 9)
            price = Decimal(chance.randint(100, 9000)) / 100
            line(name, str(quantity), f"{price:.2f}", f"{quantity * price:.2f}")
            if chance.random() < 0.3:
                line(sequel := chance.choice(SEQUELS))
                name += f" {sequel}"
            figures = {"quantity": str(quantity), "price": f"{price:.2f}"}
            rows.append({"description": name, **figures, "amount": f"{quantity * price:.2f}"})
    total = f"{sum(Decimal(row['amount']) for row in rows) + total_off_by:.2f}"
    line("Total", "", "", total)
    line("Thank you")
    canvas.save()
    return {"file": path.name, "total": total, "lines": rows}


def write_bills(folder, count, without=()):
    folder.mkdir()
    chance, sizes = random.Random(0), [3, 1, 5, 2, 14, 4, 6, 0]
    bills = [write_bill(folder / f"{n}.pdf", sizes[n % 8], chance) for n in range(count)]
    kept = [{name: each for name, each in bill.items() if name not in without} for bill in bills]
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, kept)))
    return folder


INVOICE = [
    [(60, "Brightwater Office Supplies Ltd")],
    [(60, "14 Mill Lane, Leeds LS1 4AB"), (380, "INVOICE")],
    [(60, "VAT No. GB 980 7806 84")],
    [],
    [(60, "Bill to:"), (380, "Invoice number:"), (480, "INV-20417")],
    [(60, "Harlow Dental Practice"), (380, "Invoice date:"), (480, "14 March 2024")],
    [(60, "3 Station Road, York"), (380, "Due date:"), (480, "13 April 2024")],
    [],
    [(60, "Description"), (320, "Qty"), (390, "Unit price"), (480, "Amount")],
    [(60, "Printer paper A4"), (320, "10"), (390, "4.50"), (480, "45.00")],
    [(60, "Toner cartridge, black"), (320, "2"), (390, "62.00"), (480, "124.00")],
    [],
    [(380, "Subtotal"), (480, "169.00")],
    [(380, "VAT 20%"), (480, "33.80")],
    [(380, "Total due"), (480, "£202.80")],
    [],
    [(60, "Please pay to IBAN GB82 WEST 1234 5698 7654 32")],
]


def write_invoice(path, *further):
    """An invoice that no generator of ours made."""
    canvas = Canvas(str(path), invariant=True)
    canvas.setFont("Helvetica", 10)
    for row, line in enumerate([*INVOICE, *further]):
        for left, text in line:
            canvas.drawString(left, 780 - 16 * row, text)
    canvas.save()
    return path
