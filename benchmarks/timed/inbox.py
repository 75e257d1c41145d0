"""What splitting and sorting add to extraction."""

import pypdfium2
import yaml
from processes import command

from docgraph.inference.model_folder import load_model
from docgraph.reading.files import find_documents
from timed.materials import Materials, scratch
from timed.table import compare, usual_seconds

_A_PACKET = 6


def pipeline(materials: Materials) -> None:
    """Every document is extracted from, which is the worst case."""
    files = [each.path for each in find_documents([materials.invoice_folder() / "test"])]
    packets, settings = scratch(), scratch() / "pipeline.yaml"
    for start in range(0, len(files), _A_PACKET):
        with pypdfium2.PdfDocument.new() as packet:
            for path in files[start : start + _A_PACKET]:
                packet.import_pages(pypdfium2.PdfDocument(path))
            packet.save(packets / f"{start}.pdf")
    sorter, extractor = materials.classifier_folder().resolve(), materials.rows_folder().resolve()
    extract = dict.fromkeys(load_model(sorter).classes, str(extractor))
    settings.write_text(yaml.safe_dump({"classify": str(sorter), "extract": extract}))
    ours, apart = (
        usual_seconds(command, "predict", "--no_cache", *arguments, times=3)
        for arguments in ([settings, packets], [extractor, *files])
    )
    compare(f"{len(files)} invoices in packets, by a pipeline", ours, "As separate files", apart)
