"""Sample contracts with the six fields of Hua et al. (2020), and their label tables."""

import csv
import io
import json
import random
from pathlib import Path

from docgraph.samples.contract_layouts import LAYOUTS
from docgraph.samples.deal import Deal
from docgraph.samples.folder import split_sizes, write_files
from docgraph.samples.scans import scan, spread
from docgraph.samples.sheet import Sheet

FIELDS = (
    "party_a",
    "party_b",
    "project_name",
    "contract_name",
    "contract_amount",
    "consortium_members",
)


def write_contracts(folder: Path, count: int = 160, seed: int = 0, scans: int = 4) -> None:
    """Write `count` labelled contracts to train/, val/ and test/, and unseen/contract.pdf.

    `scans` of them are pictures with no text layer. The same arguments give the same bytes.
    """
    sizes = split_sizes(count, scans, "contracts")
    scanned = spread(min(scans, count), count)
    files = {}
    number = 0
    for split, size in sizes.items():
        rows = []
        for index in range(size):
            # Each split opens with a complete deal, so that even a tiny one has all six fields.
            deal, data = _contract(f"{seed} {number}", number % len(LAYOUTS), complete=index == 0)
            suffix = ".pdf"
            if number in scanned:
                suffix, data = scan(data, random.Random(f"{seed} {number} scan"), split == "train")
            number += 1
            name = f"contract-{number:03}{suffix}"
            files[f"{split}/{name}"] = data
            rows.append([name, *(_cell(getattr(deal, field)) for field in FIELDS)])
        files[f"{split}/labels.csv"] = _table(rows)
    _, files["unseen/contract.pdf"] = _contract(f"{seed} unseen", layout=0, complete=True)
    write_files(Path(folder), files)


def _contract(seed: str, layout: int, complete: bool) -> tuple[Deal, bytes]:
    rng = random.Random(seed)
    deal = Deal.invent(rng, complete)
    sheet = Sheet(rng)
    LAYOUTS[layout](sheet, deal, rng)
    return deal, sheet.finish()


def _cell(value: object) -> str:
    if not value:
        return ""
    return json.dumps(value) if isinstance(value, list) else str(value)


def _table(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([["file", *FIELDS], *rows])
    return text.getvalue().encode()
