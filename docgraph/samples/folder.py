"""Put generated files in a folder without touching anything of the user's."""

from pathlib import Path

from docgraph.errors import ConfigError, DataError
from docgraph.reading.files import is_stray
from docgraph.storage.atomic import atomic_write

HELD_OUT = 0.125  # for validation, and again for testing
MAX_COUNT = 20_000


def split_sizes(count: int, scans: int, kind: str) -> dict[str, int]:
    if not 3 <= count <= MAX_COUNT or scans < 0:
        raise ConfigError(f"Ask for 3 to {MAX_COUNT:,} sample {kind}, and 0 or more scans.")
    held_out = max(1, round(count * HELD_OUT))
    return {"train": count - 2 * held_out, "val": held_out, "test": held_out}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write `files`, by relative name. The folder may already hold them, or some, but no others."""
    try:
        if folder.exists() and not folder.is_dir():
            raise DataError(f"{folder} is a file. Name a new or empty folder for the samples.")
        for path in folder.rglob("*"):
            relative = path.relative_to(folder)
            if path.is_symlink() or not (path.is_dir() or is_stray(relative)):
                _require_same(folder, path, files.get(relative.as_posix()))
        for name, data in files.items():
            if not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(folder / name) as temporary:
                    temporary.write_bytes(data)
    except OSError as error:
        raise DataError(
            f"The samples cannot be written to {folder}: {error.strerror}. Name another folder."
        ) from None


def _require_same(folder: Path, path: Path, data: bytes | None) -> None:
    if data is None or path.stat().st_size != len(data) or path.read_bytes() != data:
        raise DataError(
            f"{folder} holds other files than these samples, such as {path}. Nothing was written. "
            "Name a new or empty folder, or delete this one if you don't need it."
        )
