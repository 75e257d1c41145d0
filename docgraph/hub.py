"""Loading pretrained models from huggingface.co or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docgraph.errors import ConfigError


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Turn a model hub's many ways of failing into one message."""
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ConfigError(
            f"Cannot load the pretrained model {name!r}: {cause}\nCheck its name. For a machine "
            "with no network, fetch it ahead with `docgraph prepare --models_only`."
        ) from error


def from_pretrained(loader: Any, name: str, **settings: Any) -> Any:
    """Call a transformers loader quietly, and never let it run code that comes with the model."""
    from transformers import PreTrainedConfig
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with fetching(name):
        config, _ = PreTrainedConfig.get_config_dict(name)
        if setting := next(_kernel_settings(config), None):
            raise ConfigError(
                f"The config.json of {name!r} has {setting}, which would fetch code and run it. "
                "Use a model without that setting."
            )
        return loader.from_pretrained(name, trust_remote_code=False, **settings)


def _kernel_settings(config: dict[str, Any]) -> Iterator[str]:
    """transformers takes kernels from the hub for these, whatever `trust_remote_code` says."""
    for key, value in config.items():
        chooses_kernel = "implementation" in key or key == "quantization_config"
        if chooses_kernel and value not in (None, "eager", "sdpa"):
            yield key
        elif isinstance(value, dict):
            yield from _kernel_settings(value)
