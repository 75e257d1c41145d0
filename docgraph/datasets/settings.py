"""The data set that a call names, parsed as `fit` parses it, but without importing Lightning."""

import importlib
from dataclasses import replace
from typing import Any, NoReturn

import yaml
from jsonargparse import ArgumentParser, Namespace

from docgraph.configs import CONFIG_FLAGS, SHIPPED, Call, read_config
from docgraph.datasets.data_set import ClassificationSet, DataSet, ExtractionSet
from docgraph.errors import ConfigError, DocgraphError

_SETS = {"extraction": ExtractionSet, "classification": ClassificationSet}
DATA_KEYS = {"data", "task", "password"}
# The shipped configs have these too.
_TRAINING_KEYS = ("model", "trainer")
_FIELDS_FLAG = "--data.fields."


class BriefParser(ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        # It knows a class by its short name only once that is imported.
        for detector in ("transformers", "detectron2"):
            importlib.import_module(f"docgraph.reading.layout.{detector}")
        super().__init__(*arguments, **options)

    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        """Say what is wrong, without the hundred lines of usage."""
        raise ConfigError(f"{message}\nSee the command's --help for the settings.") from ex

    def parse_call(self, call: Call) -> Namespace:
        arguments, settings = _without_field_flags(call.located)
        config = self.parse_args(arguments)
        if not settings:
            return config
        fields = {name: dict(each) for name, each in (config.get("data.fields") or {}).items()}
        for name, setting in settings:
            fields[name] = fields.get(name, {}) | setting
        return self.parse_args([f"--data.fields={yaml.safe_dump(fields)}"], config)

    def build(self, config: Namespace) -> Namespace:
        """Make the objects that the settings describe."""
        try:
            built = self.instantiate(config)
        except (ValueError, TypeError) as error:
            # jsonargparse wraps whatever a constructor raises.
            cause = error.__cause__
            raise cause if isinstance(cause, DocgraphError) else ConfigError(str(error)) from error
        built.data.options = replace(built.data.options, password=built.password)
        return built


def _without_field_flags(
    arguments: list[str],
) -> tuple[list[str], list[tuple[str, dict[str, Any]]]]:
    """Take out the likes of `--data.fields.lines.amount.type text`.

    jsonargparse would part them at the first dot, which may be within a cell's name.
    """
    others, settings = [], []
    for argument in (rest := iter(arguments)):
        flag, equals, text = argument.partition("=")
        if not flag.startswith(_FIELDS_FLAG):
            others.append(argument)
            continue
        name, text = flag.removeprefix(_FIELDS_FLAG), text if equals else next(rest, "")
        try:
            setting = yaml.safe_load(text)
        except yaml.YAMLError:
            setting = text  # such as a comma
        if not isinstance(setting, dict):
            name, _, key = name.rpartition(".")
            setting = {key: setting}
        if not name or not text:
            raise ConfigError(f"{flag} is incomplete. Write it like {_FIELDS_FLAG}total.type text.")
        settings.append((name, setting))
    return others, settings


def names_only_data(call: Call) -> bool:
    """Whether the user has set nothing that it takes Lightning's parser to judge."""
    flags = {each.partition("=")[0] for each in call.arguments if each.startswith("-")}
    keys = {flag.lstrip("-") for flag in flags - {*CONFIG_FLAGS, "--all"}}
    for path in call.configs:
        if not path.is_relative_to(SHIPPED):
            keys.update(map(str, read_config(path)))
    return {key.partition(".")[0] for key in keys} <= DATA_KEYS


def parse_data(call: Call) -> DataSet:
    parser = BriefParser(prog=f"docgraph {call.command}")
    parser.add_argument(*CONFIG_FLAGS, action="config")
    parser.add_class_arguments(_SETS[call.task], "data")
    parser.add_argument("--task", type=str)
    parser.add_argument("--password", type=str | None)
    parser.add_argument("--all", action="store_true")
    for key in _TRAINING_KEYS:
        parser.add_argument(f"--{key}", type=dict)
    config = parser.parse_call(call)
    return parser.build(config).data
