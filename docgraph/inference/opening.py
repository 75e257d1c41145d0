"""Opening what a user names as the model: a folder, a built-in model or a pipeline's file."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docgraph.datasets.matching import fold
from docgraph.errors import ConfigError, ModelError
from docgraph.inference.builtin import model_path
from docgraph.inference.classifier import Classifier
from docgraph.inference.extractor import Extractor
from docgraph.inference.given_cuts import read_cuts
from docgraph.inference.model import Model
from docgraph.inference.model_folder import load_model, model_digest
from docgraph.inference.pipeline import Pipeline
from docgraph.storage.cache import cache_key, file_digest

if TYPE_CHECKING:
    from docgraph.inference.pipeline_file import Entry

_Load = Callable[[Path], Model]


def is_pipeline_file(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml") and not Path(name).is_dir()


def open_model(
    name: str | Path, split: bool, cuts: Path | None, trust_code: bool, device: str | None
) -> Model | Pipeline:
    """All that is wrong with it is found here, before any document is read."""
    load = functools.partial(load_model, trust_code=trust_code, device=device)
    if is_pipeline_file(name):
        pipeline = _of_file(Path(name), split, load)
    elif split or cuts:
        model = load(folder := Path(name))
        if not isinstance(model, Classifier):
            raise ConfigError(
                f"{name} extracts, and it takes a classifier to split files. Name the two in a "
                "pipeline's file, as `classify` and under `extract`."
            )
        if split:
            model.require_cutter()
        pipeline = Pipeline(model, {}, split, digest=cache_key(model_digest(folder), split))
    else:
        return load(Path(name))
    if cuts is None:
        return pipeline
    given = read_cuts(cuts, pipeline.classifier.classes)
    return replace(pipeline, given_cuts=given, digest=cache_key(pipeline.digest, file_digest(cuts)))


def _of_file(path: Path, split: bool, load: _Load) -> Pipeline:
    # Imported here, since YAML takes a while to import.
    from docgraph.inference.pipeline_file import read_pipeline_file

    file, loaded = read_pipeline_file(path), dict[Path, Model]()

    def opened(entry: "Entry", kind: type, remedy: str) -> tuple[Any, str]:
        try:
            folder = model_path(entry.model)
            if (real := folder.resolve()) not in loaded:
                loaded[real] = load(folder)
        except ModelError as error:
            relative = f" Paths count from {path.absolute().parent}."
            raise ModelError(f"{entry.where}: {error}{relative}") from error
        if not isinstance(loaded[real], kind):
            raise ConfigError(f"{entry.where}: {entry.model} is for {loaded[real].task}. {remedy}")
        return loaded[real], model_digest(folder)

    remedy = "`classify` takes a model that was fitted with classify.yaml."
    classifier, digest = opened(file.classify, Classifier, remedy)
    extractors, digests = {}, {}
    for typed, entry in file.extract.items():
        label = _class_named(typed, classifier.classes, entry.where)
        if label in extractors:
            raise ConfigError(f"{entry.where}: {label!r} has an extractor already; keep one.")
        remedy = "`extract` takes builtin:invoices, or models that were fitted with kie.yaml."
        extractors[label], digests[label] = opened(entry, Extractor, remedy)
    if (split := split or file.split) and classifier.cutter is None:
        raise ModelError(
            f"{file.classify.where}: This classifier has not learned to split files. Fit it again, "
            "or add the line `split: false`."
        )
    return Pipeline(classifier, extractors, split, digest=cache_key(digest, split, digests))


def _class_named(typed: str, classes: list[str], where: str) -> str:
    alike = [typed] if typed in classes else [name for name in classes if fold(name) == fold(typed)]
    if len(alike) != 1:
        raise ConfigError(
            f"{where}: The classifier has no class {typed!r}. Choose from {', '.join(classes)}; "
            "or fit it again with a folder of that name."
        )
    return alike[0]
