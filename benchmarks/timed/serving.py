"""A small request to `serve`, alone and beside a long one."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from processes import post, server

from timed.materials import Materials
from timed.table import compare, seconds, usual_seconds


def busy_server(materials: Materials) -> None:
    pages = materials.size(300, 30)
    short, long = materials.short_pdf(), materials.long_pdf(pages)
    with server(materials.extractor_folder()) as (client, _), ThreadPoolExecutor(1) as other:

        def ask() -> None:
            post(client, short).raise_for_status()

        post(client, long).raise_for_status()
        alone = usual_seconds(ask, times=30)
        large, beside = other.submit(post, client, long), [seconds(ask)]
        while not large.done():
            beside.append(seconds(ask))
        large.result().raise_for_status()
    compare(f"A small request beside {pages} pages", statistics.mean(beside), "Alone", alone)
    compare(f"The slowest of those {len(beside)}", max(beside), "Alone", alone)
