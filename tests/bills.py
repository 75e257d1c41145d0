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
