"""Measure docgraph's speed ratios, each side by side in this one run and on the same threads.

python benchmarks/speed.py SROIE [--pages DIR] [--pdfs DIR] [--only training words ...]

Models are trained once and kept in --runs. The peer is timed, so a few steps are all it gets.
"""

import argparse
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil
import pypdfium2
import torch
from lightning import Trainer

from docgraph.configs import Call
from docgraph.encoders.timm_crops import TimmCrops
from docgraph.formats.page_file import open_pages
from docgraph.graphs.region_graph import RegionGraph
from docgraph.inference.model import Model, Reading
from docgraph.inference.model_folder import load_model
from docgraph.reading.files import Source, find_documents
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import usable_cores
from docgraph.training.settings import Settings

HERE = Path(__file__).parent
DOCGRAPH = Path(sys.executable).with_name("docgraph")
EXTRACTORS = {
    "default": ["--config=kie_sroie.yaml"],
    "fast": ["--config=kie_sroie.yaml", "--config=fast.yaml"],
    "peer": ["--config=kie_sroie.yaml", f"--config={HERE / 'peer.yaml'}"],
}
FEW_STEPS = [
    "--trainer.max_epochs=1",
    "--trainer.limit_train_batches=24",
    "--trainer.limit_val_batches=2",
    "--data.calibrate_on_ocr=false",
]
UNCACHED = ReadOptions(cache=False)
WARM_UP = 3
SAMPLE = 60


def seconds_each(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    for each in inputs[:WARM_UP]:
        work(each)
    started = time.perf_counter()
    for each in inputs:
        work(each)
    return (time.perf_counter() - started) / len(inputs)


def report(what: str, ours: float, other: str, theirs: float, unit: str = "ms") -> None:
    ours, theirs = (each * (1000 if unit == "ms" else 1) for each in (ours, theirs))
    print(f"| {what} | {ours:.4g} {unit} | {other} | {theirs:.4g} {unit} | {theirs / ours:.2f} |")


def spread(folder: Path, words: Path | None = None) -> list[Source]:
    sources = list(find_documents([folder], words=words))
    return sources[:: max(len(sources) // SAMPLE, 1)][:SAMPLE]


def read_and_predict(model: Model, source: Source) -> None:
    model.predict(Reading(source, model.reader.read(source, UNCACHED, model.builder.looks)))


def command(*arguments: object) -> None:
    subprocess.run([DOCGRAPH, *map(str, arguments)], stdout=sys.stderr, check=True)


class Bench:
    def __init__(self, sroie: Path, pages: Path | None, pdfs: Path | None, runs: Path) -> None:
        self.sroie, self.pages, self.real_pdfs, self.runs = sroie, pages, pdfs, runs

    def samples(self, kind: str) -> Path:
        if not (folder := self.runs / f"sample-{kind}").exists():
            command("sample", kind, folder)
        return folder

    def model(self, name: str, root: Path, *settings: str) -> Path:
        if not (model := self.runs / name / "model").exists():
            command("fit", *settings, "--data.root", root, "--run_dir", model.parent)
        return model

    def extractor(self, name: str) -> Path:
        return self.model(name, self.sroie, *EXTRACTORS[name], *FEW_STEPS * (name == "peer"))

    def training(self) -> None:
        peer, precision = self._fit_seconds("peer", _bf16_choices())
        ours, _ = self._fit_seconds("default", [False])
        report("Training on SROIE", ours, f"LayoutLM, {_named(precision)}", peer, "s")

    def _fit_seconds(self, name: str, bf16_choices: list[bool]) -> tuple[float, bool]:
        """The time of 24 steps in the faster precision, scaled to all of that config's fit."""
        given = [f"--data.root={self.sroie}", "--data.calibrate_on_ocr=false"]
        settings = Settings(Call("fit", [*EXTRACTORS[name], *given]))
        module, data = settings.model, settings.datamodule
        data.trainer = Trainer(accelerator="cpu", logger=False)
        module.prepare(data)
        optimizer = torch.optim.AdamW(module.train().parameter_groups(), fused=True)

        def step(bf16: bool, batch: Any) -> None:
            with torch.autocast("cpu", enabled=bf16):
                loss = module.loss(batch, module.network(batch.graph))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

        loader = data.train_dataloader()
        steps = len(loader) * settings.config.trainer.max_epochs
        batches = list(islice(loader, 24))
        bf16 = min(bf16_choices, key=lambda each: seconds_each(partial(step, each), batches[:2]))
        return steps * seconds_each(partial(step, bf16), batches), bf16

    def words(self) -> None:
        models = {name: load_model(self.extractor(name)) for name in EXTRACTORS}
        sources = spread(self.sroie / "test/img", self.sroie / "test/box")
        looks = [look for model in models.values() for look in model.builder.looks]
        readings = [
            Reading(each, models["default"].reader.read(each, looks=looks)) for each in sources
        ]
        timed = []
        for bf16 in _bf16_choices():
            models["peer"].network.pretrained.to(torch.bfloat16 if bf16 else torch.float32)
            timed.append((seconds_each(models["peer"].predict, readings), bf16))
        peer, precision = min(timed)
        for name in ("default", "fast"):
            ours = seconds_each(models[name].predict, readings * 3)
            report(f"Words to values, {name}", ours, f"LayoutLM, {_named(precision)}", peer)

    def _contract_model(self) -> Path:
        configs = "--config=kie_contract.yaml", "--config=fast.yaml"
        return self.model("contracts", self.samples("contracts"), *configs)

    def pdfs(self) -> None:
        for folder in filter(None, [self.samples("contracts"), self.real_pdfs]):
            self._pdfs(folder)

    def _pdfs(self, folder: Path) -> None:
        model = load_model(self._contract_model())
        sources = [
            each
            for each in spread(folder)
            if all(
                page.origin != "ocr"
                for page in model.reader.read(each, looks=model.builder.looks).pages
            )
        ]
        reading = seconds_each(lambda each: model.reader.read(each, UNCACHED), sources)
        whole = seconds_each(partial(read_and_predict, model), sources)
        report(f"Reading a text PDF of {folder.name}", reading, "That and its values, fast", whole)

    def classes(self) -> None:
        root = self.pages or self.samples("pages")
        model: Any = load_model(self.model(f"classes-{root.name}", root, "--config=classify.yaml"))
        sources = spread(root / "test")
        readings = [
            Reading(each, model.reader.read(each, looks=model.builder.looks)) for each in sources
        ]
        graphs = [model.builder.build(each, model.vocabularies) for each in readings]
        vgg = TimmCrops("vgg16.tv_in1k", stage=None)

        def page(reading: Reading) -> Any:
            with closing(open_pages(reading.source.path, UNCACHED.limits)) as file:
                return file.render(0, vgg.page_size / max(file.size(0))).convert("RGB")

        with torch.inference_mode():
            ours = seconds_each(model.network, [RegionGraph.batch(graphs)] * 50) / len(graphs)
            pixels = [torch.rand(16, 3, 224, 224).to(memory_format=torch.channels_last)] * 3
            report("Classes, from features", ours, "VGG-16", seconds_each(vgg.module, pixels) / 16)
            theirs = seconds_each(lambda each: vgg.encode(page(each), [], True), readings[::3])
        ours = seconds_each(partial(read_and_predict, model), sources[::3])
        report("Classes, from files", ours, "VGG-16", theirs)

    def scaling(self) -> None:
        """In this process for time, since starting Python would hide the growth."""
        folder = self._contract_model()
        model, contract = load_model(folder), self.samples("contracts") / "unseen/contract.pdf"

        def predict(paths: Sequence[Path]) -> None:
            for source in map(Source, paths):
                read_and_predict(model, source)

        def compare(unit: str, few: list[Path], many: list[Path]) -> None:
            times = seconds_each(predict, [few] * 10), seconds_each(predict, [many])
            report(f"50 {unit}", times[0], f"500 {unit}", times[1], "s")

        with tempfile.TemporaryDirectory() as scratch:
            short, long = (_repeated(contract, pages, Path(scratch)) for pages in (50, 500))
            compare("pages", [short], [long])
        compare("documents", [contract] * 50, [contract] * 500)
        line = [DOCGRAPH, "predict", folder, "--no_cache", *[contract] * 2100]
        with psutil.Popen(line, stdout=subprocess.PIPE) as process:
            sizes = [process.memory_info().rss / 2**20 for _ in process.stdout]
        report("Memory at 200 documents", sizes[200], "At 2,000", sizes[2000], "MB")

    def ocr(self) -> None:
        test = self.sroie / "test"
        options = ["--labels", test / "entities", "--model", self.extractor("default")]
        print(flush=True)
        subprocess.run([sys.executable, HERE / "ocr.py", test / "img", *options], check=True)


def _repeated(path: Path, pages: int, folder: Path) -> Path:
    source, long = pypdfium2.PdfDocument(path), pypdfium2.PdfDocument.new()
    long.import_pages(source, list(islice(cycle(range(len(source))), pages)))
    long.save(target := folder / f"{pages}.pdf")
    return target


def _bf16_choices() -> list[bool]:
    return [False, True] if torch.ops.mkldnn._is_mkldnn_bf16_supported() else [False]


def _named(bf16: bool) -> str:
    return "bf16" if bf16 else "fp32"


def main() -> None:
    parts = ["training", "words", "pdfs", "classes", "scaling", "ocr"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sroie", type=Path, help="SROIE, with train/ and test/")
    parser.add_argument("--pages", type=Path, help="classes in train/ and test/; else samples")
    parser.add_argument("--pdfs", type=Path, help="PDFs with a text layer, beside the samples")
    parser.add_argument("--runs", type=Path, default=Path("runs/bench"))
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()

    bench = Bench(arguments.sroie, arguments.pages, arguments.pdfs, arguments.runs)
    torch.set_num_threads(usable_cores())
    capability = torch.backends.cpu.get_cpu_capability()
    print(f"{_processor()}, {capability}, cores: {usable_cores()}, torch {torch.__version__}\n")
    print("| This | Takes | That | Takes | That / this |\n|---|---|---|---|---|")
    for part in arguments.only:
        getattr(bench, part)()


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


if __name__ == "__main__":
    main()
