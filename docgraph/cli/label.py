"""`docgraph label`."""

import argparse
import logging
import os
import shlex
import signal
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from docgraph.cli.options import add_reading_options, limits_of, parser_for
from docgraph.installation import check_full_install
from docgraph.messages import each_warning_once
from docgraph.reading.options import ReadOptions
from docgraph.service.listening import listen

if TYPE_CHECKING:
    from docgraph.labelling.sitting import Sitting

log = logging.getLogger(__name__)

_HOST = "127.0.0.1"


def run(command: str, arguments: Sequence[str]) -> int:
    parser = parser_for(command)
    add = parser.add_argument
    add("root", type=Path, metavar="ROOT", help="a folder of documents, with a table or without")
    add("--model", help="RUN/model or builtin:invoices, to suggest with and to go on from")
    add("--port", type=int, default=0, metavar="N", help="by default any free one")
    add("--run_dir", type=Path, metavar="DIR", help="default: runs/label-ROOT")
    add("--config", "-c", action="append", default=[], help="settings for its fits")
    add("--words", type=Path, metavar="DIR", help="your own OCR files, matched by file stem")
    add("--no_browser", action="store_true", help="only print the address")
    add("--trust_code", action="store_true", help="let the model name classes of other packages")
    add_reading_options(parser)
    options = parser.parse_args(arguments)
    check_full_install("`docgraph label`")
    reading = ReadOptions(options.password, limits_of(options), options.workers)

    with listen(_HOST, options.port, "--port") as listener, each_warning_once():
        # Imported here, so that a wrong call is refused without waiting for them.
        from docgraph.labelling.app import create_app
        from docgraph.labelling.door import Keys
        from docgraph.labelling.opening import open_sitting
        from docgraph.service.server import Server

        named = options.model, options.run_dir, options.config, options.words, options.trust_code
        sitting, keys = open_sitting(options.root.expanduser(), reading, *named), Keys()
        address = f"http://{_HOST}:{listener.getsockname()[1]}"
        # uvicorn ends its requests and then passes the signal on; the fit must be ended too.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), sitting.working():
            print(f"Labelling at {address}/{keys.token}/", flush=True)
            log.info("The model will be in %s. Ctrl-C ends.", sitting.learner.run.model)
            if _has_a_screen() and not options.no_browser:
                ticket = f"{address}/{keys.ticket}/"
                threading.Thread(target=webbrowser.open, args=(ticket,), daemon=True).start()
            Server(create_app(sitting, keys)).run([listener])
    _take_leave(sitting, options)
    return 0


def _has_a_screen() -> bool:
    """Without one, a browser for the terminal would be started."""
    shown = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    return bool(shown) and sys.stdout.isatty()


def _take_leave(sitting: "Sitting", options: argparse.Namespace) -> None:
    task, learned = sitting.task, sitting.learner.learned
    log.info("%d of %d documents are checked.", len(task.checked), len(sitting.names))
    if learned:
        behind = "" if learned == task.lesson else ", but not your last changes"
        place = sitting.learner.run.model
        log.info("%s has learned %d documents%s.", place, len(learned.lines), behind)
    else:
        log.info("No model was fitted this time. The next `docgraph label` goes on from here.")
    if task.lesson.lines:
        line = _full_fit(options, "classify.yaml" if task.class_column else "kie.yaml")
        log.info("For a full fit, with measured confidence: %s", shlex.join(line))


def _full_fit(options: argparse.Namespace, recipe: str) -> list[str]:
    """With the options that decide what the folder means. The password is not printed."""
    given = [("--config", name) for name in dict.fromkeys([recipe, *options.config])]
    given += [("--data.root", options.root.expanduser()), ("--data.words", options.words)]
    given += [("--init_from", options.model)]
    flags = [str(word) for pair in given if pair[1] for word in pair]
    return ["docgraph", "fit", *flags, *(["--trust_code"] if options.trust_code else [])]
