"""From what the user named to a sitting. All that is wrong with it is found here."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path

from docgraph.configs import find_config, read_config
from docgraph.datasets.examples import listing
from docgraph.errors import ConfigError
from docgraph.inference.model_folder import load_model
from docgraph.inference.opening import is_pipeline_file
from docgraph.labelling.folder import Folder
from docgraph.labelling.label_run import LabelRun, choose_run
from docgraph.labelling.sitting import Sitting
from docgraph.labelling.tables.ledger import Ledger
from docgraph.reading.options import ReadOptions

log = logging.getLogger(__name__)


def open_sitting(
    root: Path,
    options: ReadOptions,
    model: str | None = None,
    run_dir: Path | None = None,
    configs: Sequence[str] = (),
    words: Path | None = None,
    trust_code: bool = False,
) -> Sitting:
    if not root.is_dir():
        raise ConfigError(f"There is no folder {root}. Name the one that holds your documents.")
    if model and is_pipeline_file(model):
        raise ConfigError("A pipeline cannot be labelled for as a whole. Name one of its models.")
    paths = [find_config(name).absolute() for name in configs]
    kind, flat_rows = None, dict[str, list[str]]()
    for config in map(read_config, paths):
        data = config.get("data") or {}
        kind, flat_rows = config.get("task", kind), data.get("rows") or flat_rows
    flags = [
        *(f"--config={path}" for path in paths),
        *([f"--init_from={model}"] if model else []),
        *([f"--data.words={words}"] if words else []),
        *(["--trust_code"] if trust_code else []),
        *([f"--data.workers={options.workers}"] if options.workers else []),
        *(f"--data.limits.{name}={limit}" for name, limit in vars(options.limits).items()),
    ]
    run = LabelRun(choose_run(root, run_dir), root, flags, options.password)
    folder = Folder.find(root, words, run.path)
    ledger = Ledger(folder.path, folder.every, flat_rows)
    if strays := sorted(ledger.contents.labels.keys() - {each.name for each in folder.every}):
        log.warning("These rows fit no one document, and stay as they are:%s", listing(strays))
    load = functools.partial(load_model, trust_code=trust_code)
    first = load(Path(model)) if model else None
    return Sitting(folder, ledger, run, options, load, first, kind)
