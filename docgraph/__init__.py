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
) -> "Predictor":
    """Open a model folder.

    Args:
        folder: A run's `model` folder, or a copy of it.
        device: A torch device. By default an exported network runs on the CPU, without torch,
            and any other on a GPU if there is one.
        password: Opens encrypted PDFs.
        workers: Reading processes. By default one a core.
        cache: Keep what is read in the cache, so that a file is read once.
        limits: The largest files to accept.
        trust_code: Allow the model to name classes from outside docgraph.
    """
    from docgraph.reading.workers.head_start import head_start

    with head_start():
        # Imported here, beside the worker's own imports, and not for `docgraph --help`.
        from docgraph.formats.limits import Limits
        from docgraph.inference.model_folder import load_model
        from docgraph.inference.predictor import Predictor
        from docgraph.reading.options import ReadOptions

        options = ReadOptions(
            password=password, limits=limits or Limits(), workers=workers, cache=cache
        )
        return Predictor(load_model(Path(folder), trust_code, device), options)
