import json
from dataclasses import dataclass
from pathlib import Path

from docgraph.components import rebuild
from docgraph.inference.migrations import from_format_1
from docgraph.reading.ocr.base import OcrEngine
from docgraph.reading.ocr.tesseract import Tesseract
from docgraph.reading.reader import Reader

STORED = Path(__file__).parents[1] / "stored/format-1/extractor"


@dataclass(frozen=True)
class Wrapping(OcrEngine):
    inner: OcrEngine

    def recognise(self, *arguments):
        return self.inner.recognise(*arguments)


def test_a_users_part_that_holds_one_of_ours_is_migrated():
    manifest = json.loads((STORED / "manifest.json").read_bytes())
    settings = {"enlarge_to": 2000, "segmentation": 3, "straighten": True}
    inner = {"class_path": "docgraph.reading.ocr.tesseract.Tesseract", "init_args": settings}
    manifest["reader"]["ocr"] = {
        "class_path": f"{__name__}.Wrapping",
        "init_args": {"inner": inner},
    }
    reader = rebuild(Reader, from_format_1(manifest, STORED)["reader"], trust_code=True)
    assert reader.ocr == Wrapping(Tesseract(halve=False))
