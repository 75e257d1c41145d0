"""Timing, and the rows of the two tables."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

Input = TypeVar("Input")

FEATURES_HEAD = "| Work | By | One or few | Takes | Many | Takes |\n|---|---|---|--:|---|--:|\n"
RATIOS_HEAD = "| This | Takes | That | Takes | This is |\n|---|--:|---|--:|--:|\n"


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def usual_seconds(work: Callable[..., object], *arguments: object, times: int = 3) -> float:
    """The median, after a first time that loads, compiles and warms up."""
    work(*arguments)
    return statistics.median(seconds(work, *arguments) for _ in range(times))


def seconds_each(work: Callable[[Input], object], inputs: Sequence[Input]) -> float:
    for each in inputs[:2]:
        work(each)
    return sum(seconds(work, each) for each in inputs) / len(inputs)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.2f} s"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def compare(this: str, ours: float, that: str, theirs: float) -> None:
    ratio = max(ours / theirs, theirs / ours)
    verdict = f"{ratio:,.2f} times as {'fast' if ours < theirs else 'long'}"
    row(this, duration(ours), that, duration(theirs), verdict)


def compare_memory(this: str, ours: float, that: str, theirs: float) -> None:
    row(this, f"{ours:,.0f} MB", that, f"{theirs:,.0f} MB", f"{ours / theirs:.2f} times as much")
