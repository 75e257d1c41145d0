"""Put generated files in a folder without touching anything of the user's."""

from pathlib import Path

from docgraph.errors import DataError
from docgraph.reading.files import is_stray
from docgraph.storage.atomic import atomic_write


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
