"""Sample pages in five classes, one folder a class."""

import random
from pathlib import Path

from docgraph.errors import ConfigError
from docgraph.samples.folder import write_files
from docgraph.samples.page_layouts import LAYOUTS
from docgraph.samples.scans import scan
from docgraph.samples.sheet import Sheet

TEST_SHARE = 0.2
MAX_PER_CLASS = 4_000


def write_pages(folder: Path, per_class: int = 30, seed: int = 0, scans: int = 5) -> None:
    """Write `per_class` pages of each class, shared between train/<class>/ and test/<class>/.

    `scans` pages in all are images, and the rest PDFs. The same arguments give the same bytes.
    """
    if not 3 <= per_class <= MAX_PER_CLASS or scans < 0:
        raise ConfigError(f"Ask for 3 to {MAX_PER_CLASS:,} pages a class, and 0 or more scans.")
    training = per_class - max(1, round(per_class * TEST_SHARE))
    files = {}
    for kind, (label, layout) in enumerate(LAYOUTS.items()):
        for index in range(per_class):
            rng = random.Random(f"{seed} {label} {index}")
            sheet = Sheet(rng)
            layout(sheet, rng)
            suffix, data = ".pdf", sheet.finish()
            # The classes take turns, so that being a scan says nothing about the class.
            number = index * len(LAYOUTS) + kind
            if number < scans:
                suffix, data = scan(data, rng, as_image=True)
            split = "train" if index < training else "test"
            files[f"{split}/{label}/page-{number + 1:03}{suffix}"] = data
    write_files(Path(folder), files)
