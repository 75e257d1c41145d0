"""Writing a file so that readers see the old one or the new one, never half of either."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: str | Path, folder: Path | None = None) -> Iterator[Path]:
    """Yield a path in `folder`, or beside `path`. It replaces `path` if the block ends well."""
    path = Path(path)
    # The suffix stays, because some writers choose their format by it.
    temporary = (folder or path.parent) / f".partial-{secrets.token_hex(8)}{path.suffix}"
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
