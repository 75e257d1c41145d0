"""What an archive or an e-mail holds."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

# GBK comes last, since nearly any two bytes are a character in it.
_ASIAN_CODE_PAGES = ("gb2312", "cp932", "gbk")
# Accents in a Latin word can spell such characters too, but within the word.
_ASIAN_WORD = re.compile(r"(?<![a-zA-Z])[\u3040-\u30ff\u4e00-\u9fff]{2}|[\u4e00-\u9fff]{3}")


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


def decoded_name(stored: bytes, western: str) -> str:
    """A name that does not say its encoding. It is too short for a detector of encodings."""
    with suppress(UnicodeError):
        return stored.decode()
    for code_page in _ASIAN_CODE_PAGES:
        with suppress(UnicodeError):
            if _ASIAN_WORD.search(name := stored.decode(code_page)):
                return name
    # Half of an Asian character can be a backslash, which would make a hidden file of the suffix.
    return re.sub(rb"(?<=[\x80-\xff])\\(?=\.)", b"_", stored).decode(western, "replace")


def inner_name(stored: str) -> str:
    """A path that cannot lead out of what holds it."""
    steps = (step.strip(" ") for step in re.split(r"[/\\]", stored))
    return "/".join(step for step in steps if step.strip(".")) or "unnamed"
