"""The files that a command or `Predictor.predict` is to give a record for."""

import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from docgraph.formats.kinds import archive_kind
from docgraph.reading.files import Source, is_document, is_labels, sources_under, with_words
from docgraph.reading.words_folder import WORDS_SUFFIXES

_NO_WORDS = (
    "Words files are not matched to the files in an e-mail or archive; unpack it, or leave out "
    "--words to use OCR."
)
# As `--parts` ends a name: with a digest, and the first and last page.
_PART = re.compile(r"-[0-9a-f]{12}-\d{4,}-\d{4,}\.(pdf|txt)$")


def find_inputs(
    paths: Iterable[str | Path],
    words: str | Path | None = None,
    part: slice = slice(0, None, 1),
    outputs: Collection[os.stat_result] = (),
    parts_folder: Path | None = None,
) -> Iterator[Source]:
    """The files given, and all under the folders given that may be documents, in sorted order.

    Args:
        paths: Files and folders.
        words: A folder of the user's own OCR files.
        part: Which shard of the documents to give.
        outputs: Files that this run writes to, which are none of its inputs.
        parts_folder: Nor are the parts in this. Any other file there is.
    """
    own = parts_folder and parts_folder.resolve()

    def wanted(path: Path) -> bool:
        is_part = own and _PART.search(path.name) and path.parent.resolve().is_relative_to(own)
        return not is_labels(path) and not is_part

    found: Iterable[tuple[Source, Path]] = sources_under(paths, wanted)
    if words:
        found = _matched(list(found), Path(words))
    turns = itertools.count()
    for source, root in found:
        given = source.path == root
        # A log or a result that appears while shards run must not shift which has which document.
        counted = part.step > 1 and (given or _gives_documents(source.path))
        turn = next(turns) % part.step if counted else 0
        if turn == part.start and (given or not _is_among(source.path, outputs)):
            yield source


def _matched(found: list[tuple[Source, Path]], words: Path) -> Iterator[tuple[Source, Path]]:
    """Give the documents their words files, and leave those out of the inputs."""
    packed = (each for each, _ in found if archive_kind(each.path))
    matched = {source.name: replace(source, fault=_NO_WORDS) for source in packed}
    pictured = [
        (each, root)
        for each, root in found
        if each.name not in matched and (each.path == root or is_document(each.path))
    ]
    matched |= {source.name: source for source in with_words(pictured, words)}
    # One OCR run may leave a document's words in several formats.
    in_use = {_without_suffix(source.words) for source in matched.values() if source.words}
    for source, root in found:
        is_words = source.path.suffix.lower() in WORDS_SUFFIXES
        if source.name in matched or not (is_words and _without_suffix(source.path) in in_use):
            yield matched.get(source.name, source), root


def _without_suffix(path: Path) -> tuple[Path, str]:
    return path.parent.resolve(), path.stem


def _gives_documents(path: Path) -> bool:
    return is_document(path, plain_text=True) or archive_kind(path) is not None


def _is_among(path: Path, files: Collection[os.stat_result]) -> bool:
    try:
        return any(os.path.samestat(path.stat(), file) for file in files)
    except OSError:
        return False  # Its record will give the cause.
