"""The records that a run has finished, kept beside its output until that is whole."""

import json
import logging
import shutil
import stat
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from os import SEEK_END, getuid
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from docgraph.errors import ConfigError
from docgraph.export.json_lines import json_list
from docgraph.export.parts import PartWriter
from docgraph.inference.predictor import Predictor
from docgraph.progress import track
from docgraph.reading.files import Source
from docgraph.records import Failure, Record
from docgraph.storage.cache import cache_key

log = logging.getLogger(__name__)

_RECORDS = TypeAdapter(list[Record])
_FAILED = "-"


class Journal:
    """A line holds a checksum, the file's tag, its document's key and all its records."""

    def __init__(self, file: BinaryIO, scratch: Path) -> None:
        self._file = file
        self.scratch = scratch
        # Where each finished file's line starts, by the tag and then the key.
        self._finished: dict[str, dict[str, int]] = {}
        file.seek(start := 0)
        for line in file:
            if not line.endswith(b"\n"):  # A kill or a full disk cut it short.
                file.truncate(start)
                break
            checksum, _, entry = line.partition(b" ")
            if checksum == _checksum(entry):
                tag, key, _ = entry.decode().split(" ", 2)
                self._note(tag, key, start)
            start += len(line)

    def __len__(self) -> int:
        return len(self._finished)

    def predict(
        self, predictor: Predictor, sources: Iterable[Source], run: str, parts: PartWriter
    ) -> Iterator[Record]:
        """Do the files that are not yet done, and then give all their records.

        `run` names the model and the options. Work that was done under another name is not used.
        """
        starts: list[int] = []
        waiting: deque[int] = deque()

        def is_unfinished(source: Source) -> bool:
            earlier = self._finished.get(cache_key(run, source.name))
            start = earlier.get(predictor.key_of(source) or _FAILED) if earlier else None
            if start is not None and not parts.has_written(self._records_at(start)):
                start = None
            starts.append(start or 0)
            if start is None:
                waiting.append(len(starts) - 1)
            return start is None

        fresh = 0
        for outcomes in track(predictor.examine_files(sources, wanted=is_unfinished), "Predicting"):
            source, document, _, _ = outcomes[0]
            records = parts.write(outcomes)
            failed = any(isinstance(record, Failure) for record in records)
            key = _FAILED if failed or not document else document.key
            starts[waiting.popleft()] = self._add(cache_key(run, source.name), key, records)
            fresh += 1
        if fresh < len(starts):
            log.info("Files that were already done: %d of %d.", len(starts) - fresh, len(starts))
        return chain.from_iterable(map(self._records_at, starts))

    def _add(self, tag: str, key: str, records: list[Record]) -> int:
        entry = f"{tag} {key} {json_list(records)}\n".encode()
        start = self._file.seek(0, SEEK_END)
        self._file.write(_checksum(entry) + b" " + entry)
        self._file.flush()
        self._note(tag, key, start)
        return start

    def _note(self, tag: str, key: str, start: int) -> None:
        # An error is never final: its cause may have passed, and most cost nothing to meet again.
        if key != _FAILED:
            self._finished.setdefault(tag, {})[key] = start

    def _records_at(self, start: int) -> Iterator[Record]:
        self._file.seek(start)
        yield from _RECORDS.validate_python(json.loads(self._file.readline().split(b" ", 3)[3]))


@contextmanager
def journal_for(out: Path) -> Iterator[Journal]:
    """Take sole charge of `out`. The journal goes if the block ends well, or nothing was done."""
    folder = _private_folder(out.resolve())
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise ConfigError(
            f"Another run is writing {out}. Wait for it, or give --out another name."
        ) from None
    with lock, (folder / "journal").open("a+b") as file:
        scratch = folder / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        journal, whole = Journal(file, scratch), False
        try:
            yield journal
            whole = True
        finally:
            if whole or not len(journal):
                # On NFS, a file that is open cannot be removed.
                with suppress(OSError):
                    file.close()
                shutil.rmtree(folder, ignore_errors=True)
            else:
                shutil.rmtree(scratch, ignore_errors=True)
                log.info("The finished records are kept in %s. The same command goes on.", folder)


def _private_folder(out: Path) -> Path:
    # The name is shortened, as that of `out` may be the longest allowed.
    folder = out.with_name(f".{out.name[:48]}.{cache_key(out.name)[:8]}.unfinished")
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        status = folder.lstat()
        # Some network disks give every file one owner.
        owners = getuid(), out.parent.stat().st_uid
        if not stat.S_ISDIR(status.st_mode) or status.st_uid not in owners:
            raise ConfigError(f"{folder} is not yours. Give --out another name.") from None
    return folder


def _checksum(entry: bytes) -> bytes:
    return b"%08x" % zlib.crc32(entry)
