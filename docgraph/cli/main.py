"""The router: finds the command, and turns errors into messages and exit statuses."""

import importlib
import logging
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from docgraph.errors import ConfigError, DocgraphError

# Each command's module has `run(command, arguments)`, and is imported only when it is called.
COMMANDS = {
    "fit": ("train", "Train a model on labelled documents"),
    "test": ("train", "Score a run's model on its test documents"),
    "predict": ("predict", "Extract fields from files, or sort them"),
    "read": ("read", "Print the text that is read from files, with no model"),
    "check": ("check", "Say what is wrong with a data set, before training"),
    "report": ("report", "Show predictions on their pages, to review and correct"),
    "serve": ("serve", "Serve a model over HTTP"),
    "ablate": ("ablate", "Run a sweep of variants, and make its table"),
    "prepare": ("prepare", "Read and cache a data set ahead of fit"),
    "sample": ("sample", "Write generated documents with labels, to try things"),
    "cache": ("cache", "Show or clear the cache"),
}
# What could move the cursor, restyle a terminal or reorder its text.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

log = logging.getLogger("docgraph")


def printable(text: str) -> str:
    """Show control characters as JSON escapes, so that no document can drive a terminal."""
    return CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class _PlainLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno > logging.INFO else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


def usage() -> str:
    commands = [f"  {name:9}{summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(
        ["usage: docgraph COMMAND [options]", "", *commands, "", "Each command has its own --help."]
    )


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit status."""
    log.handlers, log.propagate = [_PlainLines()], False
    log.setLevel(logging.INFO)
    command, *rest = arguments or [""]
    if command in ("-h", "--help", "--version"):
        print(version("docgraph") if command == "--version" else usage())
        return 0
    try:
        if command not in COMMANDS:
            problem = f"There is no command {command!r}." if command else "Name a command."
            raise ConfigError(f"{problem}\n{usage()}")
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
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # torch would compile some CUDA kernels on first use, and fail where there is no C compiler.
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")
    sys.exit(run(sys.argv[1:]))
