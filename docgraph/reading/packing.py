"""A page as one line of JSON, in which form it leaves a worker, waits, and lies in the cache."""

import functools
from collections.abc import Callable

import pydantic_core

from docgraph.document import Page


def pack(page: Page) -> bytes:
    return pydantic_core.to_json(page)


def unpack(packed: bytes) -> Page:
    return _parser()(packed)


@functools.cache
def _parser() -> Callable[[bytes], Page]:
    # Imported here, since a worker that only reads starts sooner without it.
    from pydantic import TypeAdapter

    return TypeAdapter(Page).validate_json
