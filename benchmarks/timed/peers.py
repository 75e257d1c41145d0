"""docgraph against LayoutLM-base and VGG-16. A peer's time does not depend on its weights."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import timm
import torch
from lightning import Callback, Trainer
from PIL import Image
from torchvision.transforms.functional import to_tensor
from transformers import AutoModelForTokenClassification, AutoTokenizer

import docgraph
from docgraph.document import Document
from docgraph.inference.model import Reading
from docgraph.reading.files import find_documents
from docgraph.reading.pool import usable_cores
from timed.features import records
from timed.materials import Materials, scratch, spread
from timed.table import compare, seconds_each

_LAYOUTLM = "microsoft/layoutlm-base-uncased"
_PRECISIONS = {"fp32": torch.float32}
if torch.cpu.get_capabilities().get("avx512_bf16"):
    _PRECISIONS["bf16"] = torch.bfloat16


def _in_each_precision(
    network: torch.nn.Module, work: Callable[[Any], object], inputs: Sequence[Any]
) -> Iterator[tuple[str, float]]:
    torch.set_num_threads(usable_cores())
    for name, precision in _PRECISIONS.items():
        network.eval().to(precision)
        with torch.inference_mode():
            yield name, seconds_each(work, inputs)


def words(materials: Materials) -> None:
    """The peer only tokenizes and tags: it has no values to decode, and no record to make."""
    if materials.sroie:
        found = find_documents([materials.sroie / "test/img"], words=materials.sroie / "test/box")
    else:
        found = find_documents([materials.contracts(materials.size(200, 8))])
    sources, count = list(found), materials.size(40, 2)
    with docgraph.load(materials.extractor_folder()) as predictor:
        outcomes = predictor.examine(sources[:: len(sources) // count][:count])
        readings = [Reading(each.source, each.document) for each in outcomes]
        ours = seconds_each(predictor.model.predict, readings * 3)
    tokenizer = AutoTokenizer.from_pretrained(_LAYOUTLM)
    peer = AutoModelForTokenClassification.from_pretrained(_LAYOUTLM)

    def tag(document: Document) -> None:
        words = [word for segment in document.segments for word in segment.words]
        boxes = [[min(max(int(side * 1000), 0), 1000) for side in word.box] for word in words]
        whole = {"truncation": True, "max_length": 512, "return_overflowing_tokens": True}
        encoded = tokenizer([word.text for word in words], is_split_into_words=True, **whole)
        for window in encoded.encodings:
            places = [[0] * 4 if word is None else boxes[word] for word in window.word_ids]
            peer(torch.tensor([window.ids]), bbox=torch.tensor([places])).logits.argmax(-1)

    for precision, theirs in _in_each_precision(peer, tag, [each.document for each in readings]):
        compare("A document's words to values", ours, f"LayoutLM-base, {precision}", theirs)


def classes(materials: Materials) -> None:
    """One file at a time, with each model loaded."""
    paths = spread(materials.scanned_pages(), materials.size(20, 2))
    with docgraph.load(materials.classifier_folder(), cache=False) as predictor:
        ours = seconds_each(lambda path: records(predictor, [path]), paths)
    peer = timm.create_model("vgg16").to(memory_format=torch.channels_last)

    def classify(path: Path) -> None:
        with Image.open(path) as image:
            pixels = to_tensor(image.convert("RGB").resize((224, 224)))
        peer(pixels[None].to(next(peer.parameters()).dtype)).argmax()

    for precision, theirs in _in_each_precision(peer, classify, paths):
        compare("A page's class from its file", ours, f"VGG-16, {precision}", theirs)


class Timed(Exception):
    """Ends a fit, with the seconds that all of its steps would have taken."""


class StepTimer(Callback):
    def __init__(self, steps: int) -> None:
        self._steps, self._starts = steps, []

    def on_train_batch_start(self, trainer: Trainer, *batch: object) -> None:
        self._starts.append(time.perf_counter())
        # The first step warms up.
        if len(self._starts) == self._steps + 2:
            each = (self._starts[-1] - self._starts[1]) / self._steps
            raise Timed(each * trainer.estimated_stepping_batches)


def steps(materials: Materials) -> None:
    """A few training steps of each, scaled to all the steps of its fit."""
    root = materials.sroie or materials.contracts(materials.size(200, 8))

    def fit_seconds(count: int, *overlays: Path, precision: str = "32-true") -> float:
        timer = {"class_path": f"{__name__}.StepTimer", "init_args": {"steps": count}}
        fit = partial(docgraph.fit, run_dir=scratch(), wandb={"mode": "disabled"})
        try:
            fit(
                "kie_sroie.yaml",
                *overlays,
                data={"root": root, "calibrate_on_ocr": False},
                trainer={"callbacks": [timer], "precision": precision, "accelerator": "cpu"},
            )
        except Timed as timed:
            return timed.args[0]
        raise SystemExit("The fit ended before its steps were timed.")

    precision = "bf16-mixed" if "bf16" in _PRECISIONS else "32-true"
    peer = Path(__file__).parents[1] / "peer.yaml"
    ours = fit_seconds(materials.size(24, 1))
    theirs = fit_seconds(materials.size(8, 1), peer, precision=precision)
    compare("A fit's training steps", ours, f"LayoutLM-base, {precision}", theirs)
