"""Sample invoices and till receipts with their line items, no two in the same layout."""

import json
import random
from pathlib import Path

from docgraph.samples.folder import split_sizes, write_files
from docgraph.samples.scans import scan, spread
from docgraph.samples.varied.draft import Draft, draft
from docgraph.samples.varied.pdf import as_pdf, is_printable
from docgraph.samples.varied.schema import INVOICE_CELLS, INVOICE_FIELDS, LINES

# Those that the fonts of every PDF reader can print.
LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv")
_RECEIPTS = 0.25


def write_invoices(folder: Path, count: int = 240, seed: int = 0, scans: int = 4) -> None:
    """Write `count` labelled invoices to train/, val/ and test/, and unseen/invoice.pdf.

    `scans` of them are pictures with no text layer. The same arguments give the same bytes.
    """
    sizes = split_sizes(count, scans, "invoices")
    scanned = spread(min(scans, count), count)
    files = {}
    number = 0
    for split, size in sizes.items():
        table = ""
        for index in range(size):
            rng = random.Random(f"sample {seed} {number}")
            # Each split opens with a complete invoice, so that even a tiny one has every field.
            made = _invoice(rng, complete=index == 0)
            suffix, data = ".pdf", as_pdf(made.leaves)
            if number in scanned:
                suffix, data = scan(data, rng, split == "train")
            number += 1
            name = f"invoice-{number:03}{suffix}"
            files[f"{split}/{name}"] = data
            table += json.dumps({"file": name, **_labels(made)}, ensure_ascii=False) + "\n"
        files[f"{split}/labels.jsonl"] = table.encode()
    unseen = _invoice(random.Random(f"sample {seed} unseen"), complete=True, languages=("en",))
    files["unseen/invoice.pdf"] = as_pdf(unseen.leaves)
    write_files(Path(folder), files)


def _invoice(rng: random.Random, complete: bool, languages: tuple[str, ...] = LANGUAGES) -> Draft:
    kind = "receipt" if rng.random() < _RECEIPTS and not complete else "invoice"
    while True:
        made = draft(rng, [kind], languages, to_print=True)
        if is_printable(made.leaves) and (not complete or _is_complete(made)):
            return made


def _is_complete(made: Draft) -> bool:
    labels, rows = made.labels(), made.rows()[LINES]
    cells = [row[cell] for row in rows for cell in INVOICE_CELLS]
    return len(rows) > 1 and all(cells) and all(labels[field] for field in INVOICE_FIELDS)


def _labels(made: Draft) -> dict[str, object]:
    labels = made.labels()
    # Of a seller's names, the longest is the one that a ledger would have.
    labels["seller"] = tuple(sorted(labels["seller"], key=len)[-1:])
    values = {field: labels[field] for field in INVOICE_FIELDS}
    rows = [{cell: row[cell] or None for cell in INVOICE_CELLS} for row in made.rows()[LINES]]
    return {
        **{field: v if len(v) > 1 else next(iter(v), None) for field, v in values.items()},
        LINES: rows,
    }
