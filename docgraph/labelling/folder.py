"""The documents to label in a data folder, and where their table lies."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from docgraph.datasets.examples import Findings, listing
from docgraph.datasets.folders import UNSEEN, find_tables, split_folders
from docgraph.datasets.splitting import WHOLE
from docgraph.errors import DataError
from docgraph.reading.files import Source, find_documents

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Folder:
    root: Path
    # The root, or its `train` folder. It holds the table, and documents are named from it.
    path: Path
    # All that the table may name, and those of them that are shown.
    every: list[Source]
    documents: list[Source]

    @classmethod
    def find(cls, root: Path, words: Path | None, own: Path) -> Self:
        """`own` is where runs are written, which holds no documents."""
        splits = split_folders(root, Findings(), to_train=True)
        train = splits.get(WHOLE) or splits["train"]
        if train != root:
            log.info("Labelling %s. To label another split, name its folder.", train)
        shared = find_tables(root).paths and not any(find_tables(f).paths for f in splits.values())
        path = root if shared else train
        every = [
            replace(source, name=source.path.relative_to(path).as_posix())
            for source in _documents(path, words)
        ]
        folder, run = cls(root.resolve(), path, every, []), own.resolve()
        outside = []
        for source in (each for each in every if each.path.is_relative_to(train)):
            real = source.path.resolve()
            if not real.is_relative_to(folder.root):
                outside.append(source.name)
            elif not real.is_relative_to(run):
                folder.documents.append(source)
        if outside:
            log.warning(
                "Not shown, as they are links that lead out of %s:%s", root, listing(outside)
            )
        if not folder.documents:
            raise DataError(f"There are no documents in {train}. Put PDFs or images there.")
        return folder

    def holds(self, source: Source) -> bool:
        """Asked again before each reading, as a file may have become a link."""
        return source.path.resolve().is_relative_to(self.root)

    def class_folders(self) -> dict[str, str]:
        """By document, the class that `fit` would take from its folder if there were no table."""
        tops = {
            source.name: source.name.rpartition("/")[0].split("/")[0] for source in self.documents
        }
        return {
            name: top
            for name, top in tops.items()
            if top.strip() and top != UNSEEN and fits_a_table(name)
        }


def is_text(name: str) -> bool:
    return name.casefold().endswith(".txt")


def fits_a_table(name: str) -> bool:
    """Python gives a name's bytes that are not UTF-8 as surrogates, which no table can hold."""
    return name.encode(errors="replace").decode() == name


def _documents(folder: Path, words: Path | None) -> list[Source]:
    """Text files can be sorted, but one that holds the words of a scan is no document."""
    found = list(find_documents([folder], words, plain_text=True))
    scans = {each.path.with_suffix("") for each in found if not is_text(each.name)}

    def holds_words(path: Path) -> bool:
        among_words = words is not None and path.resolve().is_relative_to(words.resolve())
        return among_words or path.with_suffix("") in scans

    return [each for each in found if not (is_text(each.name) and holds_words(each.path))]
