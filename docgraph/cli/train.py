"""`docgraph fit` and `docgraph test`. LightningCLI parses their flags."""

from collections.abc import Sequence

import docgraph
from docgraph.configs import Call


def run(command: str, arguments: Sequence[str]) -> int:
    if command == "fit":
        docgraph.fit(flags=arguments)
        return 0
    from docgraph.training.testing import test

    return 1 if test(Call(command, arguments)) else 0
