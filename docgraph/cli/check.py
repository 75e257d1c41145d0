"""`docgraph check`."""

from collections.abc import Sequence

from docgraph.configs import Call
from docgraph.datasets.examples import SHOWN
from docgraph.errors import DataError
from docgraph.messages import printable
from docgraph.training.checks.data_set import check_data_set
from docgraph.training.settings import Settings


def run(command: str, arguments: Sequence[str]) -> int:
    settings = Settings(Call(command, arguments))
    checkup = check_data_set(settings.datamodule)
    for line in checkup.lines(None if settings.setting("all") else SHOWN):
        # A file's name need not be UTF-8.
        print(printable(line).encode(errors="backslashreplace").decode())
    return DataError.exit_status if checkup.stops_fit else 0
