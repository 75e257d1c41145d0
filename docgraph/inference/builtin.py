"""The models that come with docgraph."""

from pathlib import Path

from docgraph.errors import ModelError

FOLDER = Path(__file__).parents[1] / "builtin"
PREFIX = "builtin:"
INVOICES, BASE = f"{PREFIX}invoices", f"{PREFIX}base"


def model_path(name: str | Path) -> Path:
    """The folder that a model's name stands for."""
    if not str(name).startswith(PREFIX) or Path(name).exists():
        return Path(name)
    if str(name) == BASE:
        raise ModelError(f"{BASE} is only for `fit` to start from. To predict, use {INVOICES}.")
    if str(name) != INVOICES:
        raise ModelError(
            f"There is no model {name}. The one that comes with docgraph is {INVOICES}."
        )
    return FOLDER / "invoices"
