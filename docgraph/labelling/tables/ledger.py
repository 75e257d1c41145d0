"""A folder's label tables, read again whenever they change, and saved whole or not at all."""

import fcntl
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from docgraph.datasets.folders import find_tables
from docgraph.datasets.matching import FileIndex
from docgraph.datasets.tables.table import Table
from docgraph.datasets.tables.table_set import RowSettings, TableFiles, read_tables
from docgraph.datasets.tables.text import check_file
from docgraph.errors import DataError
from docgraph.labelling.tables.contents import NO_LABEL, UNKNOWN, Contents, Label, Labelled
from docgraph.labelling.tables.drafts import bytes_of, drafted, finish_last_save
from docgraph.labelling.tables.revision import Revision, revised
from docgraph.reading.files import Source

_WRITABLE = (".csv", ".tsv", ".jsonl", ".xlsx")
_TRIES = 3


class Overtaken(DataError):
    """A change that was made without knowing of another."""


class _ChangedMeanwhile(Exception):
    pass


class Ledger:
    """Threads may share it. `contents` is replaced and never changed, so reading takes no lock."""

    def __init__(
        self, folder: Path, sources: Sequence[Source], flat_rows: Mapping[str, Sequence[str]]
    ) -> None:
        self.folder, self.contents = folder, Contents()
        self._settings = RowSettings(flat_rows, required=False)
        self._first = sources[0].path.relative_to(folder).as_posix()
        self._lock, self._stamps = threading.Lock(), list[object]()
        index = FileIndex(folder, sources)

        @cache
        def document_of(cell: str) -> str:
            found = index.find(cell)
            return found[0].path.relative_to(folder).as_posix() if len(found) == 1 else cell

        self._document_of = document_of
        with _alone_in(folder):
            finish_last_save(folder)
            self._reload()

    def refresh(self) -> None:
        """Cheap enough to call every second. A save that is under way has just done it."""
        if self._lock.acquire(blocking=False):
            try:
                if self._stamps != self._stamps_now():
                    self._reload()
            finally:
                self._lock.release()

    def relabel(self, changes: Mapping[str, Labelled], known: Mapping[str, Labelled]) -> None:
        """By document. `known` has the labels that the caller means to replace."""

        def revise(before: Contents, revision: Revision) -> Mapping[str, Labelled]:
            for document, own in changes.items():
                new = {}
                for name, label in own.items():
                    now = before.label(document, name)
                    widths = {len(row) for row in label.rows}
                    if name not in (*before.fields, *before.groups):
                        raise Overtaken(f"The table no longer has {name}.")
                    if not widths <= {len(before.groups.get(name, [name]))}:
                        raise Overtaken(f"The table now has other cells for {name}.")
                    if now.same_as(label):
                        continue
                    if not now.same_as(known.get(document, {}).get(name, NO_LABEL)):
                        raise Overtaken(f"{name} was changed in another tab, or in the table.")
                    new[name] = label
                revision.relabel(document, new)
            return revised(before.labels, changes)

        self._save(revise)

    def add_field(self, name: str, values: Mapping[str, str] | None = None) -> None:
        """In one save with its `values`, by document, for a table that lists none yet."""
        values = values or {}

        def revise(before: Contents, revision: Revision) -> Mapping[str, Labelled]:
            revision.add_field(name, self._first, values)
            labels = {each: {name: Label(((text,),), True)} for each, text in values.items()}
            return revised(before.labels, labels)

        self._save(revise, lambda after: name in after.fields)

    def add_group(self, name: str, cells: Sequence[str]) -> None:
        def revise(before: Contents, revision: Revision) -> Mapping[str, Labelled]:
            revision.add_group(name, cells, self._first)
            return before.labels

        self._save(revise, lambda after: after.groups.get(name) == tuple(cells))

    def add_cell(self, group: str, name: str) -> None:
        def revise(before: Contents, revision: Revision) -> Mapping[str, Labelled]:
            revision.add_cell(group, name)
            wider = {
                document: {group: label._replace(rows=tuple((*r, UNKNOWN) for r in label.rows))}
                for document, own in before.labels.items()
                if (label := own.get(group))
            }
            return revised(before.labels, wider)

        self._save(revise, lambda after: name in after.groups.get(group, ()))

    def _save(
        self,
        revise: Callable[[Contents, Revision], Mapping[str, Labelled]],
        has_names: Callable[[Contents], bool] = lambda after: True,
    ) -> None:
        """`revise` returns all the labels that the tables must then hold."""
        with self._lock, _alone_in(self.folder):
            finish_last_save(self.folder)
            for _ in range(_TRIES):
                self._reload()
                with suppress(_ChangedMeanwhile):
                    try:
                        return self._write(revise, has_names, in_unicode=False)
                    except Overtaken:
                        raise
                    except (DataError, UnicodeError):
                        # A code page may lack a letter, or be taken for another with it.
                        return self._write(revise, has_names, in_unicode=True)
            raise DataError("Another program keeps changing the table.")

    def _write(
        self,
        revise: Callable[[Contents, Revision], Mapping[str, Labelled]],
        has_names: Callable[[Contents], bool],
        in_unicode: bool,
    ) -> None:
        before = self.contents
        revision = Revision(self.folder, before, self._settings.groups, in_unicode)
        wanted = revise(before, revision)
        data = {path: file.content() for path, file in revision.edited.items()}
        if not data:
            return
        documents = [name for name, own in wanted.items() if own != before.labels.get(name)]
        with drafted(self.folder, data, before.data, documents) as drafts:
            after = self._read(revision.files, {**before.data, **data}, drafts)
            kept = {*before.fields} <= {*after.fields} and before.groups.keys() <= {*after.groups}
            if not (kept and has_names(after) and _agree(wanted, after.labels)):
                raise DataError(
                    f"{next(iter(data)).name} would not read back as it should, as happens with "
                    "merged cells. Make this change in the table itself."
                )
            if any(bytes_of(path) != before.data.get(path) for path in after.data):
                raise _ChangedMeanwhile
        self.contents = after

    def _stamps_now(self) -> list[object]:
        stamps: list[object] = []
        for path in (self.folder, *self.contents.files.paths):
            with suppress(OSError):
                status = path.stat()
                stamps.append((status.st_ino, status.st_size, status.st_ctime_ns))
        return stamps

    def _reload(self) -> None:
        stamps, files = self._stamps_now(), find_tables(self.folder, self._settings.groups)
        for path in files.paths:
            _check_writable(path)
        data = {path: path.read_bytes() for path in files.paths}
        if data != self.contents.data:
            self.contents = self._read(files, data, {})
        self._stamps = stamps

    def _read(
        self, files: TableFiles, data: Mapping[Path, bytes], drafts: Mapping[Path, Path]
    ) -> Contents:
        """With the `drafts` in place of their files. An empty file is a table with no names yet."""
        real = {draft: path for path, draft in drafts.items()}
        stand_in = {path: drafts.get(path, path) for path in files.paths if data[path].strip()}
        filled = TableFiles(
            files.main and stand_in.get(files.main),
            {name: stand_in[path] for name, path in files.by_group.items() if path in stand_in},
        )
        try:
            found: list[Table] = read_tables(filled, self._settings) if stand_in else []
        except DataError as error:
            message = str(error)
            for draft, path in real.items():
                message = message.replace(str(draft), str(path))
            raise DataError(message) from None
        tables = tuple(replace(table, path=real.get(table.path, table.path)) for table in found)
        return Contents(files, data, tables, self._document_of)


def _check_writable(path: Path) -> None:
    check_file(path)
    if path.suffix.casefold() not in _WRITABLE:
        raise DataError(
            f"{path} cannot be saved again without losing some of it. Save it as "
            f"{path.with_suffix('.xlsx').name} in your spreadsheet program, and label with that."
        )
    if not os.access(path, os.W_OK):
        raise DataError(f"{path} is read-only, so no label could be saved.")


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Against another `docgraph label`. A lock on the folder itself leaves no file behind."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems have no such lock.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _agree(one: Mapping[str, Labelled], other: Mapping[str, Labelled]) -> bool:
    pairs = ((one.get(name, {}), other.get(name, {})) for name in {*one, *other})
    return all(
        ours.get(name, NO_LABEL).same_as(theirs.get(name, NO_LABEL))
        for ours, theirs in pairs
        if ours != theirs
        for name in {*ours, *theirs}
    )
