"""What the neural detectors share: naming their files' content, and their classes' kinds."""

import functools
from pathlib import Path

from docgraph.document import RegionKind
from docgraph.storage.cache import file_digest

# Where a model folder keeps its detector.
BUNDLE = "layout"

# In order: "table caption" is text, and "page header" is no title.
_KIND_WORDS: tuple[tuple[RegionKind, tuple[str, ...]], ...] = (
    ("text", ("caption", "foot", "page", "paragraph")),
    ("title", ("title", "head")),
    ("list", ("list",)),
    ("table", ("table",)),
    ("figure", ("figure", "picture", "image", "photo", "chart", "logo")),
    ("text", ("text",)),
)


def region_kind(label: str) -> RegionKind:
    """The kind of region that a detector's class name, such as "Section-header", stands for."""
    label = label.lower()
    return next((kind for kind, words in _KIND_WORDS if any(w in label for w in words)), "other")


def content_digest(path: Path) -> str:
    """A file's digest, computed again only when the file changes."""
    status = path.stat()
    return _digest(path.resolve(), status.st_size, status.st_ctime_ns)


@functools.cache
def _digest(path: Path, size: int, changed: int) -> str:
    return file_digest(path)
