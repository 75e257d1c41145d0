"""Which of the user's own OCR files belongs to which document."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from docgraph.errors import ConfigError

# In order of preference, since Tesseract often leaves a plain .txt beside its other output.
WORDS_SUFFIXES = (".hocr", ".tsv", ".html", ".xhtml", ".xml", ".txt", ".csv")


class Match(NamedTuple):
    """A words file, and why it must not be used, if so. One that doesn't exist says so itself."""

    path: Path
    fault: str | None = None


class WordsFolder:
    """Matches by file stem, and then by the names of the folders on the way to each file."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ConfigError(f"{folder} is not a folder; --words takes a folder of OCR files.")
        self._folder = folder
        self._by_stem: dict[str, dict[Path, Path]] = defaultdict(dict)
        for path in sorted(folder.rglob("*"), key=_preference):
            if path.suffix.lower() in WORDS_SUFFIXES:
                self._by_stem[path.stem].setdefault(path.parent.relative_to(folder), path)
        self._subfolders = {
            name for files in self._by_stem.values() for place in files for name in place.parts
        }

    def match(self, roots: Mapping[Path, Path]) -> dict[Path, Match]:
        """Takes each document with the path under which it was found. No two share a file."""
        matches = {document: self._nearest(document, root) for document, root in roots.items()}
        claims: dict[Path, dict[Path, Path]] = defaultdict(dict)
        for document, (words, fault) in matches.items():
            if fault is None and words.is_file():
                claims[words][document.resolve()] = document
        for words, claimants in claims.items():
            if len(claimants) == 1:
                continue
            fits = {
                real: (self._fit(words, path), self._mirrors(words, path, roots[path]))
                for real, path in claimants.items()
            }
            best, second = sorted(fits, key=fits.__getitem__, reverse=True)[:2]
            for real, document in claimants.items():
                if real != best or fits[best] == fits[second]:
                    other = claimants[second if real == best else best]
                    matches[document] = _refused(words, f"may be that of {other}")
        return matches

    def _nearest(self, document: Path, root: Path) -> Match:
        files = self._by_stem.get(document.name) or self._by_stem.get(document.stem)
        if not files:
            return Match(self._folder / f"{document.stem}.txt")
        # Mirrored folders are looked up, or a stem in each of many would take quadratic time.
        folders = document.absolute().parent.parts[1:]
        for start in range(len(folders)):
            if mirrored := files.get(Path(*folders[start:])):
                return Match(mirrored)
        best, *others = sorted(files.values(), key=lambda path: self._fit(path, document))[::-1]
        if others and self._fit(others[0], document) == self._fit(best, document):
            return _refused(best, f"fits no better than {others[0]}")
        if self._is_foreign(best, document, root):
            return _refused(best, "is in a folder of another name")
        return Match(best)

    def _fit(self, words: Path, document: Path) -> tuple[bool, int, int]:
        ours, theirs = words.parent.relative_to(self._folder).parts, document.absolute().parent
        shared = sum(name in theirs.parts for name in ours)
        return words.parent.absolute() == theirs, shared, shared - len(ours)

    def _mirrors(self, words: Path, document: Path, root: Path) -> bool:
        return words.parent.relative_to(self._folder) == document.relative_to(root).parent

    def _is_foreign(self, words: Path, document: Path, root: Path) -> bool:
        """Whether the folders tell them apart, as 2023 and 2024 do, and img and box do not."""
        ours, theirs = words.parent.relative_to(self._folder).parts, document.absolute().parent
        strange = [name for name in ours if name not in theirs.parts]
        if not strange:
            return False
        if theirs.name not in ours and theirs.name in self._subfolders:
            return True
        if any(map(_is_numbered, strange)) and _is_numbered(theirs.name):
            return True
        if any((theirs.parent / name / document.name).exists() for name in strange):
            return True
        nested = document.relative_to(root).parent.parts
        beside = words.parent.parent.resolve() == theirs.parent.resolve()
        return not beside and any(name not in ours for name in nested)


def _preference(path: Path) -> tuple[int, Path]:
    suffix = path.suffix.lower()
    return WORDS_SUFFIXES.index(suffix) if suffix in WORDS_SUFFIXES else 0, path


def _is_numbered(name: str) -> bool:
    return any(map(str.isdecimal, name))


def _refused(words: Path, why: str) -> Match:
    return Match(
        words,
        f"The words file {words} {why}; give each document its own, named like it and in "
        "subfolders named like the document's.",
    )
