"""What an archive or an e-mail holds."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Member(NamedTuple):
    """`chunks` gives at most `size` bytes, once, or raises DocumentError."""

    name: str
    size: int
    chunks: Iterable[bytes]
    encrypted: bool = False


class Contents(NamedTuple):
    members: list[Member]
    # Why there may have been more.
    fault: str | None = None


def inner_name(stored: str) -> str:
    """A path that cannot lead out of what holds it."""
    steps = (step.strip() for step in re.split(r"[/\\]", stored))
    return "/".join(step for step in steps if step.strip(".")) or "unnamed"
