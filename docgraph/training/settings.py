"""LightningCLI's parser with docgraph's settings, for every command that takes a config."""

import importlib
import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal

import yaml
from lightning import Trainer
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI

from docgraph.configs import Call
from docgraph.datasets.settings import BriefParser
from docgraph.inference.builtin import BASE, PREFIX
from docgraph.training.classification_data import ClassificationData
from docgraph.training.classification_module import ClassificationModule
from docgraph.training.data import DocumentData
from docgraph.training.extraction_data import ExtractionData
from docgraph.training.extraction_module import ExtractionModule
from docgraph.training.module import DocumentModule
from docgraph.training.wandb_run import WandbSettings

TASKS: dict[str, tuple[Any, Any]] = {
    "extraction": (ExtractionModule, ExtractionData),
    "classification": (ClassificationModule, ClassificationData),
}
TRAINER_DEFAULTS = {
    "devices": 1,
    "max_epochs": 20,
    "gradient_clip_val": 1.0,
    "log_every_n_steps": 10,
    "num_sanity_val_steps": 0,
    "enable_model_summary": False,
    # Our samplers deal batches to the ranks themselves.
    "use_distributed_sampler": False,
}
# Left out of a run's config.yaml: a secret, and what holds for one call or one machine only.
NOT_SAVED = (
    "password",
    "trust_code",
    "ckpt_path",
    "weights_only",
    "verbose",
    "data.workers",
    "trainer.accelerator",
    "trainer.devices",
    "trainer.num_nodes",
    "trainer.strategy",
)

# Lightning's warnings about choices that we made on purpose.
_NEEDLESS = (
    ".*does not have many workers",
    "Checkpoint directory .* exists and is not empty",
    "The number of training batches",
    "The `srun` command is available",
    ".*isinstance.treespec, LeafSpec",
)


@contextmanager
def quiet_lightning() -> Iterator[None]:
    with warnings.catch_warnings(), ExitStack() as undo:
        for name in ("lightning", "lightning.pytorch", "lightning.fabric"):
            logger = logging.getLogger(name)
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.WARNING)
        for message in _NEEDLESS:
            warnings.filterwarnings("ignore", message)
        if not sys.warnoptions:
            warnings.filterwarnings("ignore", category=DeprecationWarning)
        yield


class _Parser(BriefParser, LightningArgumentParser):
    pass


class Settings(LightningCLI):
    """Parses a command line, and builds its data module and module. It runs nothing."""

    model: DocumentModule[Any]
    datamodule: DocumentData[Any]

    @quiet_lightning()
    def __init__(self, call: Call) -> None:
        # The parser knows a class by its short name only once it is imported.
        for encoder in ("timm_crops", "transformer"):
            importlib.import_module(f"docgraph.encoders.{encoder}")
        self.call, self.task = call, call.task
        super().__init__(
            *TASKS[self.task],
            run=False,
            parser_class=_Parser,
            parser_kwargs={"prog": f"docgraph {call.command}"},
            trainer_defaults=TRAINER_DEFAULTS,
            seed_everything_default=0,
            save_config_callback=None,
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        add = parser.add_argument
        add("--task", type=Literal["extraction", "classification"], default=self.task)
        add("--run_dir", type=str | None, help="The run's folder; by default a new one in runs/.")
        add(
            "--init_from",
            type=str | None,
            default=BASE if self.task == "extraction" else None,
            help="A model folder or builtin:invoices to go on from; null to start from nothing.",
        )
        add("--password", type=str | None, help="Opens encrypted PDFs. It is never saved.")
        add("--trust_code", action="store_true", help="Let a model name classes of other packages.")
        add("--wandb", type=WandbSettings, default=WandbSettings())
        method = "test" if self.call.command == "test" else "fit"
        parser.add_method_arguments(Trainer, method, skip={*self.subcommands()[method]})
        if self.call.command == "check":
            add("--all", action="store_true", help="List every case of each finding.")
        if self.call.command == "prepare":
            add("--shard", type=str | None, help="Do one part, such as 3/16.")
            add("--models_only", action="store_true", help="Fetch the pretrained models, and stop.")

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        assert isinstance(parser, _Parser)
        self.config = parser.parse_call(self.call)

    def instantiate_classes(self) -> None:
        assert isinstance(self.parser, _Parser)
        self.config_init = self.parser.build(self.config)
        self.datamodule, self.model = self.setting("data"), self.setting("model")
        self.model.init_from = self.setting("init_from")
        self.model.trust_code = self.setting("trust_code")

    def setting(self, key: str) -> Any:
        return self.config_init.get(key)

    def as_config(self) -> dict[str, Any]:
        return yaml.safe_load(self.parser.dump(self.config, skip_unset=False))

    def saved_config(self) -> dict[str, Any]:
        """The settings as a run's `config.yaml` holds them, fit to use from any folder."""
        saved = self.as_config()
        for key in NOT_SAVED:
            group, _, name = key.rpartition(".")
            (saved[group] if group else saved).pop(name, None)
        for name in ("root", "words"):
            if saved["data"].get(name):
                saved["data"][name] = str(Path(saved["data"][name]).resolve())
        if saved["init_from"] and not saved["init_from"].startswith(PREFIX):
            saved["init_from"] = str(Path(saved["init_from"]).resolve())
        return saved | {"run_dir": None}


def listed(setting: Any) -> list[Any]:
    """A trainer's callbacks, plugins or loggers, of which a config may give none, one or many."""
    if setting is None or isinstance(setting, bool):
        return []
    return list(setting) if isinstance(setting, list | tuple) else [setting]
