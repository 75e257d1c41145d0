"""Extract fields from business documents, and sort them, with small graph networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docgraph.formats.limits import Limits
    from docgraph.inference.predictor import Predictor
    from docgraph.training.run_folder import RunFolder


__version__ = "0.1.0"


def fit(*configs: str | Path, flags: Sequence[str] = (), **settings: Any) -> "RunFolder":
    """Train a model, or go on with the fit in `run_dir`. The result's `model` is its folder.

    Args:
        configs: Config files, yours or the shipped ones. The later one wins.
        flags: Arguments as `docgraph fit` takes them. They win over the configs.
        settings: Shaped as in a config, such as `data={"root": "my-data"}`. They win over all.
    """
    from docgraph.environment import library_environment
    from docgraph.installation import needing_full_install

    with library_environment(), needing_full_install("`docgraph fit`"):
        from docgraph.configs import Call, plain
        from docgraph.training import fitting

        call = Call("fit", [*(f"--config={each}" for each in configs), *flags], plain(settings))
        return fitting.fit(call)


def load(
    folder: str | Path,
    *,
    device: str | None = None,
    password: str | None = None,
    workers: int | None = None,
    cache: bool = True,
    limits: "Limits | None" = None,
    trust_code: bool = False,
    split: bool = False,
    cuts: str | Path | None = None,
) -> "Predictor":
    """Open a model.

    Args:
        folder: A run's `model` folder, a copy of it, `builtin:invoices` or a pipeline's file.
        device: A torch device. By default an exported network runs on the CPU, without torch,
            and any other on a GPU if there is one.
        password: Opens encrypted PDFs.
        workers: Reading processes. By default one a core.
        cache: Keep what is read in the cache, so that a file is read once.
        limits: The largest files to accept.
        trust_code: Allow the model to name classes from outside docgraph.
        split: Have a classifier find the documents in each file.
        cuts: A file of cuts from the report, which go before the classifier's.
    """
    from docgraph.reading.workers.head_start import head_start

    with head_start():
        # Imported here, beside the worker's own imports, and not for `docgraph --help`.
        from docgraph.formats.limits import Limits
        from docgraph.inference.opening import open_model
        from docgraph.inference.predictor import Predictor
        from docgraph.reading.options import ReadOptions

        options = ReadOptions(
            password=password, limits=limits or Limits(), workers=workers, cache=cache
        )
        model = open_model(folder, split, Path(cuts) if cuts else None, trust_code, device)
        return Predictor(model, options)
