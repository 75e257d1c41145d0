"""A record as one line of JSON that is safe to print."""

import json
import re
from collections.abc import Iterable

from pydantic import BaseModel

# What XML cannot hold, and what could drive a terminal or reorder the text around it.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_line(record: BaseModel) -> str:
    """The record on one line. pydantic's own JSON fails on a file name that is not UTF-8."""
    return escaped(json.dumps(record.model_dump(), ensure_ascii=False, separators=(",", ":")))


def json_list(records: Iterable[BaseModel]) -> str:
    return f"[{','.join(map(json_line, records))}]"
