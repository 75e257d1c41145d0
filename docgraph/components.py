"""Parts that YAML names by `class_path`, and how settings are written to JSON and read back."""

import dataclasses
import pkgutil
import typing
from typing import Any, Self, TypeVar

from docgraph.errors import ModelError

Settings = TypeVar("Settings")


class Component:
    """Base of OCR engines, layout detectors and encoders.

    A kind of component is a plain subclass of this one. Each implementation is a frozen dataclass
    whose fields are its settings; it loads anything heavy on first use.
    """

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Settings never change, and the weights loaded behind them are too large to copy.
        return self


def describe(settings: Any) -> Any:
    """Return a component or a dataclass of settings as JSON data, in the shape that YAML has."""
    if not dataclasses.is_dataclass(settings):
        return settings
    values = {
        field.name: describe(getattr(settings, field.name))
        for field in dataclasses.fields(settings)
    }
    if isinstance(settings, Component):
        kind = type(settings)
        return {"class_path": f"{kind.__module__}.{kind.__qualname__}", "init_args": values}
    return values


def rebuild(kind: type[Settings], description: dict[str, Any], trust_code: bool) -> Settings:
    """Undo `describe`. Only docgraph's own classes are imported, unless `trust_code` is set."""
    if issubclass(kind, Component):
        kind = _named_class(description["class_path"], kind, trust_code)
        description = description["init_args"]
    hints = typing.get_type_hints(kind)
    return kind(
        **{
            name: _rebuild_value(hints[name], data, trust_code)
            for name, data in description.items()
        }
    )


def _rebuild_value(hint: Any, data: Any, trust_code: bool) -> Any:
    for option in (hint, *typing.get_args(hint)):
        if isinstance(option, type) and (
            issubclass(option, Component) or dataclasses.is_dataclass(option)
        ):
            return None if data is None else rebuild(option, data, trust_code)
    # Imported here, since a reading process starts sooner without it.
    from pydantic import TypeAdapter

    return TypeAdapter(hint).validate_python(data)


def _named_class(class_path: str, base: type[Any], trust_code: bool) -> type[Any]:
    if not class_path.startswith("docgraph.") and not trust_code:
        raise ModelError(
            f"The model names {class_path}, which is not part of docgraph. If you trust whoever "
            "made it, pass --trust_code (trust_code=True in Python)."
        )
    try:
        found = pkgutil.resolve_name(class_path)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModelError(f"The model needs {class_path}, which is not installed.") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise ModelError(f"The model names {class_path}, which is no {base.__name__}.")
    return found
