"""What to say when the light install lacks a package that only the full one has."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from docgraph.errors import ConfigError


def not_installed(what: str, error: ModuleNotFoundError) -> ConfigError:
    # No name on a package index is ours, so none is offered.
    return ConfigError(
        f"{what} needs the full docgraph ({error}). In a new environment with Python 3.11 or "
        "3.12, run `pip install .` in a clone of its repository."
    )


def check_full_install(what: str) -> None:
    """For work that would get far before it imports anything of training's."""
    if find_spec("lightning") is None:
        raise not_installed(what, ModuleNotFoundError("No module named 'lightning'"))


@contextmanager
def needing_full_install(what: str) -> Iterator[None]:
    """Turn a package that is missing into a message about `what`, such as "This model"."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] == "docgraph":
            raise
        raise not_installed(what, error) from error
