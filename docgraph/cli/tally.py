"""Counting a command's records as they pass, for its exit status."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from docgraph.errors import ConfigError
from docgraph.records import Failure

log = logging.getLogger(__name__)

Item = TypeVar("Item")


@dataclass
class Tally:
    paths: Sequence[str]
    may_be_empty: bool
    done: int = 0
    failed: int = 0

    def count(self, records: Iterable[Item]) -> Iterator[Item]:
        for record in records:
            self.done += 1
            self.failed += isinstance(record, Failure)
            yield record
        # Raised from here, so that no empty file replaces the last results.
        if not self.done and not self.may_be_empty:
            raise ConfigError(f"There are no documents in {', '.join(self.paths)}.")

    def conclude(self) -> int:
        """Say how many files failed, and return the exit status."""
        if self.failed:
            log.warning(
                "%d of %d files could not be read; their records say why.", self.failed, self.done
            )
        return 1 if self.failed else 0
