"""What a check finds, and how it is set out as text."""

import logging
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.cells import cell_len

_WIDTH = 100


@dataclass(frozen=True)
class Finding:
    message: str  # what is wrong, and what to do
    cases: Sequence[str] = ()
    stops_fit: bool = False

    def lines(self, most_cases: int | None) -> Iterator[str]:
        # A loader's message may bring its cases with it.
        first, *rest = self.message.split("\n")
        yield from textwrap.wrap(
            f"{'Error' if self.stops_fit else 'Warning'}: {first}",
            _WIDTH,
            break_long_words=False,
            break_on_hyphens=False,
        )
        yield from rest
        yield from (f"  {case}" for case in self.cases[:most_cases])
        if most_cases is not None and (more := len(self.cases) - most_cases) > 0:
            yield f"  and {more} more; --all lists them"


@dataclass
class Checkup:
    summary: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def stops_fit(self) -> bool:
        return any(finding.stops_fit for finding in self.findings)

    def warn(self, message: str) -> None:
        if (finding := Finding(message)) not in self.findings:
            self.findings.append(finding)

    def refuse(self, message: str) -> None:
        self.findings.append(Finding(message, stops_fit=True))

    def list_cases(
        self, title: str, remedy: str, cases: Sequence[str], stops_fit: bool = False
    ) -> None:
        """Note a finding, if it has any cases."""
        if cases:
            self.findings.append(Finding(f"{title} ({len(cases)}). {remedy}", cases, stops_fit))

    @contextmanager
    def collecting_warnings(self) -> Iterator[None]:
        """Take as findings the warnings that `fit` would log on its way."""
        logger = logging.getLogger("docgraph")
        before = logger.handlers, logger.propagate
        logger.handlers, logger.propagate = [_Collector(self)], False
        try:
            yield
        finally:
            logger.handlers, logger.propagate = before

    def lines(self, most_cases: int | None) -> Iterator[str]:
        yield from self.summary
        # Errors come last, where a terminal leaves them in sight.
        for finding in sorted(self.findings, key=lambda finding: finding.stops_fit):
            yield from finding.lines(most_cases)
            yield ""
        errors = sum(finding.stops_fit for finding in self.findings)
        counts = f"Errors: {errors}. Warnings: {len(self.findings) - errors}."
        if errors:
            yield f"{counts} `docgraph fit` will refuse this data until the errors are mended."
        else:
            yield f"{counts if self.findings else 'Nothing is wrong.'} `docgraph fit` can start."

    def add_table(self, rows: Sequence[Sequence[str]]) -> None:
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            cells = zip(row, widths, strict=True)
            padded = (cell + " " * (width - cell_len(cell)) for cell, width in cells)
            self.summary.append("  ".join(padded).rstrip())
        self.summary.append("")


class _Collector(logging.Handler):
    def __init__(self, checkup: Checkup) -> None:
        super().__init__(logging.WARNING)
        self.checkup = checkup

    def emit(self, record: logging.LogRecord) -> None:
        self.checkup.warn(record.getMessage())
