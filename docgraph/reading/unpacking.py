"""Reading the files in e-mails and archives as if they lay in a folder of that name."""

import itertools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from docgraph.errors import DocumentError
from docgraph.formats.archives.contents import Contents
from docgraph.formats.kinds import ArchiveKind, archive_kind
from docgraph.reading.copies import Copies
from docgraph.reading.faults import file_errors
from docgraph.reading.files import Source, is_labels, is_stray
from docgraph.reading.looks import Look
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool, Results

_EMPTY: dict[ArchiveKind, str] = {
    "zip": "The .zip file holds no documents.",
    "mail": "The .eml file has no attachments, and its own text is not read; to have that read, "
    "print it to a PDF.",
}


def read_unpacked(
    pool: ReadingPool,
    sources: Iterable[Source],
    looks: Sequence[Look] = (),
    stop: threading.Event | None = None,
    wanted: Callable[[Source], bool] | None = None,
    copies: Copies | None = None,
) -> Results:
    """As `ReadingPool.read`, with each e-mail or archive replaced by what it holds.

    A member is unpacked when its turn nears, and is on disk until the next result is asked for.

    Args:
        pool: Reads the files.
        sources: The files.
        looks: What to take from each page's picture.
        stop: Another thread sets it to end the call with an error.
        wanted: Asked of each file and member in turn. One that it declines gives no result.
        copies: Those that are among the sources. They are closed with this generator.
    """
    own = copies or Copies(pool.new_folder, pool.options.limits)

    def files() -> Generator[Source, None, None]:
        for source in sources:
            for file in _Unpacking(own, pool.options).files(own.named(source)):
                if wanted is None or wanted(file):
                    yield file
                else:
                    own.remove(file.path)

    with (
        closing(own),
        closing(files()) as chosen,
        closing(pool.read(chosen, looks, stop=stop)) as results,
    ):
        for source, result in results:
            yield source, result
            own.remove(source.path)


@dataclass
class _Unpacking:
    """Of one given file. All that is nested in it counts towards the same limits."""

    copies: Copies
    options: ReadOptions
    members: int = 0
    size: int = 0

    def files(self, source: Source, depth: int = 1) -> Iterator[Source]:
        kind = None if source.fault else archive_kind(source.path)
        if kind is None:
            yield source
            return
        try:
            self.options.limits.check_depth(depth)
            with file_errors(source.path), self._opened(source, kind) as contents:
                self._admit(contents)
                for member in self._unpacked(source, contents):
                    yield from self.files(member, depth + 1)
            fault = contents.fault or (None if contents.members else _EMPTY[kind])
        except DocumentError as error:
            fault = str(error)
        self.copies.remove(source.path)
        if fault:
            yield replace(source, fault=fault)

    @contextmanager
    def _opened(self, source: Source, kind: ArchiveKind) -> Iterator[Contents]:
        # Imported here, since most runs meet neither.
        from docgraph.formats.archives.mail import read_mail
        from docgraph.formats.archives.zip_file import open_zip

        limits = self.options.limits
        limits.check_bytes(source.path.stat().st_size)
        if kind == "mail":
            yield read_mail(source.path, limits)
            return
        with open_zip(source.path, limits, self.options.password) as (members, _):
            yield Contents([each for each in members if not _is_passed_over(each.name)])

    def _admit(self, contents: Contents) -> None:
        """An archive that would pass a limit is refused whole, before any of it is unpacked."""
        limits = self.options.limits
        # One that is too large by itself gets its own error, and stays packed.
        sizes = (each.size for each in contents.members if each.size <= limits.max_megabytes * 1e6)
        members, size = self.members + len(contents.members), self.size + sum(sizes)
        limits.check_members(members)
        limits.check_unpacked(size)
        self.members, self.size = members, size

    def _unpacked(self, source: Source, contents: Contents) -> Iterator[Source]:
        names = _distinct([each.name for each in contents.members])
        for name, member in zip(names, contents.members, strict=True):
            copy = self.copies.add(f"{source.name}/{name}", member.chunks, member.size)
            yield replace(copy, encrypted=source.encrypted or member.encrypted)


def _is_passed_over(name: str) -> bool:
    path = PurePosixPath(name)
    return any(map(is_stray, path.parts)) or is_labels(path)


def _distinct(names: list[str]) -> Iterator[str]:
    """A second `scan.pdf` becomes `scan (2).pdf`."""
    taken, numbers = set(names), dict[str, Iterator[int]]()
    for name in names:
        if name not in numbers:
            numbers[name] = itertools.count(2)
            yield name
            continue
        path = PurePosixPath(name)
        others = (str(path.with_stem(f"{path.stem} ({number})")) for number in numbers[name])
        yield next(other for other in others if other not in taken)
