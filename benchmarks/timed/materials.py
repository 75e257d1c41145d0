"""The documents and models that are timed: those that were named, or generated ones."""

import random
import tempfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import pypdfium2
from processes import command

from docgraph.reading.files import find_documents
from docgraph.samples.contracts import write_contracts
from docgraph.samples.invoices import write_invoices
from docgraph.samples.pages import write_pages
from docgraph.samples.scans import scan

# Not that of `docgraph sample`, which a model may have learned.
_SEED = 41
ONE_EPOCH = ("--trainer.max_epochs=1", "--wandb.mode=disabled")


@dataclass
class Materials:
    sroie: Path | None
    pages: Path | None
    pdfs: Path | None
    invoices: Path | None
    extractor: Path | None
    rows: Path | None
    classifier: Path | None
    runs: Path
    quick: bool

    def size(self, whole: int, quick: int) -> int:
        return quick if self.quick else whole

    def contracts(self, count: int, seed: int = _SEED) -> Path:
        """Labelled text PDFs."""
        if not (folder := self.runs / f"contracts-{count}-{seed}").exists():
            write_contracts(folder, count, seed, scans=0)
        return folder

    def text_pdfs(self, count: int) -> list[Path]:
        return spread(self.pdfs or self.contracts(self.size(200, 8)), count)

    def short_pdf(self) -> Path:
        return self.contracts(8) / "unseen/contract.pdf"

    def long_pdf(self, pages: int) -> Path:
        joined = pypdfium2.PdfDocument.new()
        for path in cycle(self.text_pdfs(pages)):
            if len(joined) == pages:
                break
            with pypdfium2.PdfDocument(path) as source:
                joined.import_pages(source, list(range(min(len(source), pages - len(joined)))))
        joined.save(target := scratch() / "long.pdf")
        return target

    def long_scan(self, pages: int) -> Path:
        _, data = scan(self.long_pdf(pages).read_bytes(), random.Random(_SEED), as_image=False)
        (target := scratch() / "scan.pdf").write_bytes(data)
        return target

    def receipts(self) -> Path:
        return self.sroie / "test/img" if self.sroie else self.scanned_pages()

    def scanned_pages(self) -> Path:
        if self.pages:
            return self.pages / "test"
        each = self.size(20, 3)
        if not (folder := self.runs / f"scans-{each}").exists():
            write_pages(folder, each, _SEED, scans=5 * each)
        return folder

    def extractor_folder(self) -> Path:
        if self.extractor:
            return self.extractor
        root = self.contracts(self.size(80, 8), seed=0)
        return self.fitted("extractor", root, "--config=kie_contract.yaml")

    def invoice_folder(self) -> Path:
        if self.invoices:
            return self.invoices
        count = self.size(120, 8)
        if not (folder := self.runs / f"invoices-{count}").exists():
            write_invoices(folder, count, _SEED, scans=0)
        return folder

    def rows_folder(self) -> Path:
        settings = "--config=kie.yaml", "--data.held_out=0"
        return self.rows or self.fitted("rows", self.invoice_folder(), *settings)

    def classifier_folder(self) -> Path:
        if self.classifier:
            return self.classifier
        each = self.size(30, 4)
        if not (root := self.runs / f"pages-{each}").exists():
            write_pages(root, each, scans=0)
        return self.fitted("classifier", root, "--config=classify.yaml")

    def fitted(self, name: str, root: Path, *settings: str) -> Path:
        run = self.runs / (f"{name}-quick" if self.quick else name)
        if not (run / "model").exists():
            brief = [*ONE_EPOCH, "--data.epoch_steps=2"] if self.quick else []
            command("fit", *settings, *brief, "--data.root", root, "--run_dir", run)
        return run / "model"


def scratch() -> Path:
    """An empty folder, which goes when its part ends."""
    return Path(tempfile.mkdtemp())


def spread(folder: Path, count: int) -> list[Path]:
    """So many of its documents, at even steps; again from the first if it has too few."""
    paths = [source.path for source in find_documents([folder])]
    return list(islice(cycle(paths[:: max(len(paths) // count, 1)]), count))
