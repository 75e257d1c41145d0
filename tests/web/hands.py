"""What a user does in a report."""

import pypdfium2
from playwright.sync_api import expect


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def drag(page, path, first, last=None):
    """Over the first page of this file, from one text to another."""
    with pypdfium2.PdfDocument(path) as pdf:
        (width, height), text = pdf[0].get_size(), pdf[0].get_textpage()
        starts = [text.search(each).get_next()[0] for each in (first, last or first)]
        ends = [text.get_charbox(at) for at in (starts[0], starts[1] + len(last or first) - 1)]
    page.locator("#viewer").evaluate("viewer => viewer.scrollTo(0, 0)")
    expect(page.locator(".sheet").first.locator(".marks")).to_be_attached()
    sheet = page.locator(".sheet").first.bounding_box()
    for (left, bottom, right, top), button in zip(ends, ("down", "up"), strict=True):
        x, y = (left + right) / 2 / width, 1 - (top + bottom) / 2 / height
        page.mouse.move(sheet["x"] + x * sheet["width"], sheet["y"] + y * sheet["height"])
        getattr(page.mouse, button)()


def load(page, tables, encoding="utf-8"):
    """From each table's name to its text."""
    files = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode(encoding)}
        for name, text in tables.items()
    ]
    page.set_input_files("#table", files)


def texts(locator):
    return locator.evaluate_all("inputs => inputs.map((input) => input.value)")
