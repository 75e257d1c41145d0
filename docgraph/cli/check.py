"""`docgraph check`."""

from collections.abc import Sequence

from docgraph.configs import Call
from docgraph.datasets.checks.data_set import check_data_set
from docgraph.datasets.examples import SHOWN
from docgraph.datasets.settings import DATA_KEYS, names_only_data, parse_data
from docgraph.errors import DataError
from docgraph.messages import printable


def run(command: str, arguments: Sequence[str]) -> int:
    call = Call(command, arguments)
    if not names_only_data(call):
        # It takes seconds to import, so only where there are training settings to judge.
        from docgraph.training.settings import Settings

        config = Settings(call).as_config()
        call = Call(command, [], {key: config[key] for key in DATA_KEYS})
    checkup = check_data_set(parse_data(call))
    for line in checkup.lines(None if "--all" in arguments else SHOWN):
        # A file's name need not be UTF-8.
        print(printable(line).encode(errors="backslashreplace").decode())
    return DataError.exit_status if checkup.stops_fit else 0
