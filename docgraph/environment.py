"""Environment variables for libraries, which read them as they are imported."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

DEFAULTS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # torch would compile some CUDA kernels on first use, and fail where there is no C compiler.
    "TORCH_DISABLE_NATIVE_JIT": "1",
}


@contextmanager
def library_environment(**more: str) -> Iterator[None]:
    """Set what the user has not. Afterwards, undo that and whatever the libraries have set."""
    before = dict(os.environ)
    os.environ.update(DEFAULTS | more | before)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
