"""`docgraph prepare`."""

from collections.abc import Sequence

from docgraph.cli.options import shard
from docgraph.configs import Call
from docgraph.training.preparing import fetch_models, fill_caches
from docgraph.training.settings import Settings


def run(command: str, arguments: Sequence[str]) -> int:
    if "--models_only" in arguments:
        # Fetching models reads no data, so any folder will do.
        fetch_models(Settings(Call(command, [*arguments, "--data.root=."])))
        return 0
    settings = Settings(Call(command, arguments))
    return 1 if fill_caches(settings, shard(settings.setting("shard"))) else 0
