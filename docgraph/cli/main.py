"""The router: finds the command, and turns errors into messages and exit statuses."""

import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from docgraph import __version__
from docgraph.environment import library_environment
from docgraph.errors import ConfigError, DocgraphError
from docgraph.installation import needing_full_install
from docgraph.messages import show_log
from docgraph.reading.workers.head_start import head_start

# Each command's module has `run(command, arguments)`, and is imported only when it is called.
COMMANDS = {
    "fit": ("train", "Train a model on labelled documents"),
    "test": ("train", "Score a run's model on its test documents"),
    "predict": ("predict", "Extract fields from files, or sort them"),
    "read": ("read", "Print the text that is read from files, with no model"),
    "check": ("check", "Say what is wrong with a data set, before training"),
    "report": ("report", "Show predictions on their pages, to review and correct"),
    "label": ("label", "Label documents in the browser, while a model learns from them"),
    "serve": ("serve", "Serve a model over HTTP"),
    "ablate": ("ablate", "Run a sweep of variants, and make its table"),
    "prepare": ("prepare", "Read and cache a data set ahead of fit"),
    "sample": ("sample", "Write generated documents with labels, to try things"),
    "cache": ("cache", "Show or clear the cache"),
}
# A worker starts at once for these, and imports while this process does.
_READING = ("predict", "read", "report", "serve", "label")

log = logging.getLogger("docgraph")


def usage() -> str:
    commands = [f"  {name:9}{summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(
        ["usage: docgraph COMMAND [options]", "", *commands, "", "Each command has its own --help."]
    )


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit status."""
    show_log()
    command, *rest = arguments or [""]
    if command in ("-h", "--help", "--version"):
        print(__version__ if command == "--version" else usage())
        return 0
    try:
        if command not in COMMANDS:
            problem = f"There is no command {command!r}." if command else "Name a command."
            raise ConfigError(f"{problem}\n{usage()}")
        worker = head_start() if command in _READING else nullcontext()
        with needing_full_install(f"This use of `docgraph {command}`"), worker:
            module = importlib.import_module(f"docgraph.cli.{COMMANDS[command][0]}")
            return module.run(command, rest)
    except DocgraphError as error:
        log.error("%s", error)
        return error.exit_status
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        log.error("%s", error)
        return DocgraphError.exit_status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def main() -> None:
    with library_environment():
        sys.exit(run(sys.argv[1:]))
