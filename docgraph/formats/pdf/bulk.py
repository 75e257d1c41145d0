"""One PDFium call for each of a page's characters or objects, which may be many thousands.

Handles are plain numbers here. That is several times as quick as pypdfium2's typed pointers.
"""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

_FRACTIONS = (ctypes.c_float, ctypes.c_double)
_NUMBERS = (ctypes.c_int, ctypes.c_uint, ctypes.c_ulong, *_FRACTIONS, None)
_PLAIN: dict[int, Callable[..., Any]] = {}


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def plain(function: Any) -> Callable[..., Any]:
    """A function of pypdfium2.raw, with numbers in place of its pointers."""
    if id(function) not in _PLAIN:
        result = function.restype if function.restype in _NUMBERS else ctypes.c_size_t
        # Whole numbers travel as pointers do, and ctypes converts to c_void_p in half the time.
        kinds = (kind if kind in _FRACTIONS else ctypes.c_void_p for kind in function.argtypes)
        _PLAIN[id(function)] = ctypes.PYFUNCTYPE(result, *kinds)(address(function))
    return _PLAIN[id(function)]


def ask(function: Any, *columns: float | Sequence[int]) -> list[Any]:
    """What the function returns for each row of arguments. A lone number stands in every row."""
    return list(map(plain(function), *map(_column, columns)))


def fetch(function: Any, kind: type, width: int, *columns: int | Sequence[int]) -> np.ndarray:
    """The `width` numbers that the function writes for each row, through one pointer or several."""
    count = next(len(column) for column in columns if not isinstance(column, int))
    found: np.ndarray = np.zeros((count, width), kind)
    start, size = found.ctypes.data, found.itemsize
    places = range(len(function.argtypes) - len(columns))
    pointers = (range(start + i * size, start + found.nbytes, width * size) for i in places)
    ask(function, *columns, *pointers)
    return found


def _column(column: float | Sequence[int]) -> Iterable[float]:
    return repeat(column) if isinstance(column, int | float) else column
