"""How a run reads. Nothing here changes a document, so a model stores none of it."""

from dataclasses import dataclass, field

from docgraph.formats.limits import Limits

__all__ = ["DEFAULT_OPTIONS", "Limits", "ReadOptions"]
from docgraph.errors import ConfigError


@dataclass(frozen=True)
class ReadOptions:
    """How files are opened and how the work is spread.

    Args:
        password: Opens encrypted PDFs.
        limits: What one file may cost.
        workers: Processes that read. The default is one for each core that this process may use.
        cache: Whether to use the cache. Without it, no document text stays on disk.
    """

    password: str | None = field(default=None, repr=False)
    limits: Limits = field(default_factory=Limits)
    workers: int | None = None
    cache: bool = True

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise ConfigError(f"Reading needs at least 1 worker, not {self.workers}.")


DEFAULT_OPTIONS = ReadOptions()
