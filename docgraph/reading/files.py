"""Finding documents in folders."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from docgraph.formats.kinds import DOCUMENT_SUFFIXES, holds_pages
from docgraph.reading.words_folder import WORDS_SUFFIXES, WordsFolder

log = logging.getLogger(__name__)

_SIDECAR_SUFFIXES = frozenset(
    {*WORDS_SUFFIXES, ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".yaml", ".yml", ".md"}
)
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl")
_STRAY_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"})


@dataclass(frozen=True)
class Source:
    """A file to read, with the user's own OCR file if any. `name` is its path in records."""

    path: Path
    words: Path | None = None
    name: str = ""
    # Why `words` must not be taken for this file's.
    words_fault: str | None = None
    # Why it is not to be read at all.
    fault: str | None = None
    # Whether it came out of an encrypted archive, so that nothing of it may be cached.
    encrypted: bool = False
    # The indices of the only pages to read, which then make up its document.
    pages: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if not self.name:
            object.__setattr__(self, "name", str(self.path))

    def absolute(self) -> "Source":
        """For later, by when the working folder may have changed."""
        return replace(self, path=self.path.absolute(), words=self.words and self.words.absolute())


def is_stray(path: str | Path) -> bool:
    """Whether this is a hidden file, or one that an operating system or office program left."""
    path = Path(path)
    return (
        (path.name.startswith((".", "~$")) and path.name != "..")
        or path.name.lower() in _STRAY_NAMES
        or "__MACOSX" in path.parts
    )


def is_labels(path: PurePath) -> bool:
    name = path.name.casefold()
    return name.startswith("labels.") and name.endswith(_TABLE_SUFFIXES)


def is_document(path: Path, plain_text: bool = False) -> bool:
    """Whether a file in a folder is a document: by its extension or, failing that, its content."""
    suffix = path.suffix.lower()
    if suffix in DOCUMENT_SUFFIXES or (plain_text and suffix == ".txt"):
        return True
    try:
        return suffix not in _SIDECAR_SUFFIXES and path.is_file() and holds_pages(path)
    except OSError:
        return False


def find_documents(
    paths: Iterable[str | Path], words: Path | None = None, plain_text: bool = False
) -> Iterator[Source]:
    """The files given, and those under the folders given that can be trained on, in order."""
    skipped: list[str] = []

    def wanted(path: Path) -> bool:
        readable = is_document(path, plain_text)
        if not readable and path.suffix.lower() not in _SIDECAR_SUFFIXES:
            skipped.append(str(path))
        return readable

    found = sources_under(paths, wanted)
    yield from with_words(list(found), words) if words else (source for source, _ in found)
    if skipped:
        names = ", ".join(map(repr, skipped[:5])) + (", ..." if len(skipped) > 5 else "")
        log.warning("Passed over %d that are no PDF or image: %s", len(skipped), names)


def sources_under(
    paths: Iterable[str | Path], wanted: Callable[[Path], bool]
) -> Iterator[tuple[Source, Path]]:
    """Each file given, and each wanted file under a folder given, with the path that led to it."""
    for given in map(str, paths):
        root = Path(given)
        if not os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises on a name too long
            yield Source(root, name=given), root
            continue
        for path in _walk(root, wanted, frozenset()):
            name = os.path.join(given, path.relative_to(root))  # noqa: PTH118 - keeps "./"
            yield Source(path, name=name), root


def with_words(found: list[tuple[Source, Path]], words: Path) -> Iterator[Source]:
    matches = WordsFolder(words).match({source.path: root for source, root in found})
    for source, _ in found:
        match = matches[source.path]
        yield replace(source, words=match.path, words_fault=match.fault)


def _walk(folder: Path, wanted: Callable[[Path], bool], above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # A link back to a folder that holds it.
        return
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # Reading it gives an error record with the cause.
        return
    for path in entries:
        if is_stray(path.name):
            continue
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises without permission
            yield from _walk(path, wanted, above | {real})
        elif wanted(path):
            yield path
