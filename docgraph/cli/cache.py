"""`docgraph cache`."""

from collections.abc import Sequence

from docgraph.cli.options import parser_for
from docgraph.storage.cache import cache_root, cache_size, clear_cache


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    parser.add_argument("--clear", action="store_true", help="delete the cached text and features")
    if parser.parse_args(arguments).clear:
        clear_cache()
    print(f"{cache_root()}\t{cache_size() / 1e6:.1f} MB")
    return 0
