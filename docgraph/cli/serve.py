"""`docgraph serve`."""

import logging
import signal
import sys
from collections.abc import Sequence

from docgraph.cli.options import add_model_options, add_split_options, load_predictor, parser_for
from docgraph.errors import ConfigError
from docgraph.service.gate import is_loopback
from docgraph.service.listening import listen

log = logging.getLogger(__name__)

# Lower than for files on disk, since every waiting request holds its upload.
_MAX_MEGABYTES = 100


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    add_model_options(parser)
    add_split_options(parser)
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on; default: %(default)s")
    add("--port", type=int, default=8000, help="0 takes any free one; default: %(default)s")
    add("--queue", type=int, default=32, metavar="N", help="requests that may wait; default: 32")
    add(
        "--upload_seconds",
        type=float,
        default=60,
        metavar="N",
        help="the time for a whole upload, besides a second for each 100 kB; default: 60",
    )
    add(
        "--allow_host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that clients call the server by, as behind a proxy; may be repeated",
    )
    parser.set_defaults(**{"limits.max_megabytes": _MAX_MEGABYTES})
    options = parser.parse_args(arguments)
    if options.queue < 0:
        raise ConfigError(f"--queue must be 0 or more, not {options.queue}.")
    if not options.upload_seconds > 0:
        raise ConfigError(f"--upload_seconds must be over 0, not {options.upload_seconds:g}.")

    with (
        listen(options.host, options.port, "--host or --port") as listener,
        load_predictor(options, cache=False) as predictor,
    ):
        # Imported here, so that a wrong call is refused without waiting for them.
        from docgraph.service.app import create_app
        from docgraph.service.server import Server

        address, port = listener.getsockname()[:2]
        local = is_loopback(address)
        if not local:
            log.warning("Anyone who can reach %s can use this server: it has no login.", address)
        names = [name.lower() for name in (options.host, *options.allow_host)]
        hosts = names if local or options.allow_host else None
        server = Server(create_app(predictor, options.queue, hosts, options.upload_seconds))
        # uvicorn ends its requests and then passes the signal on; the workers must be closed too.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        host = f"[{address}]" if ":" in address else address
        print(f"Serving on http://{host}:{port}", flush=True)
        server.run([listener])
    return 0
