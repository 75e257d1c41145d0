"""Writing each document that was found in a file as a file of its own."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from docgraph.document import Document
from docgraph.errors import ConfigError, DocumentError, FileChangedError
from docgraph.export.table_names import TableNames
from docgraph.formats.plain_text import read_sheets
from docgraph.inference.predictor import Outcome
from docgraph.reading.faults import file_errors
from docgraph.reading.options import ReadOptions
from docgraph.records import Failure, Record
from docgraph.storage.atomic import atomic_write
from docgraph.storage.cache import file_digest

# At up to three bytes each, this leaves room for the rest of a name.
_STEM_LENGTH = 70
_DIGEST_LENGTH = 12

_Save = Callable[[range, Path], object]


def prepare_folder(folder: Path, inputs: Sequence[str]) -> None:
    real = folder.resolve()
    if inside := [path for path in inputs if Path(os.path.realpath(path)).is_relative_to(real)]:
        raise ConfigError(f"--parts {folder} holds the input {inside[0]}. Give it another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ConfigError(
            f"Cannot write to the folder {folder}: {error.strerror}. Give --parts another."
        ) from None


@dataclass(frozen=True)
class PartWriter:
    """A name holds its file's digest, so no two files, shards or runs take each other's."""

    # Without one, nothing is written.
    folder: Path | None
    options: ReadOptions

    def write(self, outcomes: list[Outcome]) -> list[Record]:
        """One file's records, each with the `part` that was written for it."""
        source, document, _, _ = outcomes[0]
        if self.folder is None or document is None:
            return [outcome.record for outcome in outcomes]
        try:
            with file_errors(source.path), self._saver(source.path, document) as save:
                records = [self._written(each.record, document, save) for each in outcomes]
                changed = file_digest(source.path) != document.digest
            if changed:
                for record in records:
                    Path(str(record.part)).unlink(missing_ok=True)
                raise FileChangedError
        except DocumentError as error:
            return [Failure(file=source.name, error=str(error))]
        return records

    def has_written(self, records: Iterable[Record]) -> bool:
        """Whether the parts of an earlier run's records are still there."""
        return self.folder is None or all(Path(str(each.part)).is_file() for each in records)

    def _written(self, record: Record, document: Document, save: _Save) -> Record:
        assert self.folder and record.page_range
        first, last = record.page_range
        stem = TableNames(_STEM_LENGTH).take(PurePosixPath(record.file).stem.lstrip(".~"))
        suffix = ".txt" if document.pages[0].origin == "plain text" else ".pdf"
        path = (
            self.folder / f"{stem}-{document.digest[:_DIGEST_LENGTH]}-{first:04}-{last:04}{suffix}"
        )
        with atomic_write(path) as partial:
            # The part of an encrypted file is not encrypted.
            partial.touch(0o600 if document.encrypted else 0o666)
            save(range(first - 1, last), partial)
        return record.model_copy(update={"part": str(path)})

    @contextmanager
    def _saver(self, path: Path, document: Document) -> Iterator[_Save]:
        # Imported here, since a process that leaves reading to workers has no other use for them.
        from docgraph.export.part_trimming import drop_unused_resources
        from docgraph.formats.page_file import open_pages
        from docgraph.formats.pdf.file import PdfFile
        from docgraph.formats.pdf.saving import DPI, save_pictures

        if document.pages[0].origin == "plain text":
            sheets = read_sheets(path)
            yield lambda at, out: out.write_bytes("\f".join(sheets[at.start : at.stop]).encode())
            return
        with closing(open_pages(path, self.options.limits, self.options.password)) as file:

            def save(indices: range, out: Path) -> None:
                if not isinstance(file, PdfFile):
                    save_pictures((file.render(index, 1) for index in indices), out)
                elif len(indices) == len(file):
                    shutil.copyfile(path, out)  # It keeps its signatures and attachments.
                else:
                    file.save_pages(indices, out)
                    if not drop_unused_resources(out):
                        save_pictures((file.render(index, DPI / 72) for index in indices), out)

            yield save
