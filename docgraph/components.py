"""Parts that YAML names by `class_path`, and how settings are written to JSON and read back."""

import dataclasses
import pkgutil
import typing
from typing import Any, Self, TypeVar

from docgraph.errors import ModelError

Settings = TypeVar("Settings")

# What a model folder calls each part, and where that lies today. A part that comes to behave
# otherwise with the same settings needs a new version, and its old one stays.
NAMES = {
    "rapid_ocr.v1": "docgraph.reading.ocr.rapid.RapidOcr",
    "tesseract.v1": "docgraph.reading.ocr.tesseract.Tesseract",
    "tesseract_blocks.v1": "docgraph.reading.layout.tesseract_blocks.TesseractBlocks",
    "transformers_layout.v1": "docgraph.reading.layout.transformers.TransformersLayout",
    "detectron2_layout.v1": "docgraph.reading.layout.detectron2.Detectron2Layout",
    "line_features.v1": "docgraph.features.lines.LineFeatures",
    "region_features.v1": "docgraph.features.regions.RegionFeatures",
    "timm_crops.v1": "docgraph.encoders.timm_crops.TimmCrops",
    "page_transformer.v1": "docgraph.encoders.page_transformer.PageTransformer",
    "transformer.v1": "docgraph.encoders.transformer.Transformer",
    "tagger.v1": "docgraph.nn.tagger.TaggerSettings",
    "sorter.v1": "docgraph.nn.sorter.SorterSettings",
    "page_head.v1": "docgraph.nn.baselines.PageHead",
    "transformer_head.v1": "docgraph.nn.baselines.TransformerHead",
    "word_lstm.v1": "docgraph.nn.baselines.WordLstm",
}
_BY_PATH = {path: name for name, path in NAMES.items()}


class Component:
    """Base of OCR engines, layout detectors and encoders.

    A kind of component is a plain subclass of this one. Each implementation is a frozen dataclass
    whose fields are its settings; it loads anything heavy on first use.
    """

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Settings never change, and the weights loaded behind them are too large to copy.
        return self


def describe(settings: Any) -> Any:
    """Return a part, or any dataclass of settings, as JSON data."""
    if not dataclasses.is_dataclass(settings):
        return settings
    values = {
        field.name: describe(getattr(settings, field.name))
        for field in dataclasses.fields(settings)
    }
    path = f"{type(settings).__module__}.{type(settings).__qualname__}"
    if path in _BY_PATH:
        return {"name": _BY_PATH[path], "settings": values}
    return {"class_path": path, "settings": values} if isinstance(settings, Component) else values


def rebuild(kind: type[Settings], description: dict[str, Any], trust_code: bool) -> Settings:
    """Undo `describe`. Only docgraph's own classes are imported, unless `trust_code` is set."""
    values = description
    if "settings" in description:
        kind = named_class(_class_path(description, trust_code), kind)
        values = description["settings"]
    # Today's default may not be what the model was trained with.
    names = {field.name for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    if "class_path" not in description and (missing := names - values.keys()):
        raise ValueError(f"it lacks the setting {min(missing)} of {kind.__name__}")
    hints = typing.get_type_hints(kind)
    return kind(
        **{name: _rebuild_value(hints[name], data, trust_code) for name, data in values.items()}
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


def _class_path(description: dict[str, Any], trust_code: bool) -> str:
    if "class_path" not in description:
        if description["name"] not in NAMES:
            raise ModelError(f"The model has a part {description['name']}. Upgrade docgraph.")
        return NAMES[description["name"]]
    if not trust_code:
        raise ModelError(
            f"The model names {description['class_path']}, which is not part of docgraph. If you "
            "trust whoever made it, pass --trust_code (trust_code=True in Python)."
        )
    return description["class_path"]


def named_class(class_path: str, base: type[Any]) -> type[Any]:
    try:
        found = pkgutil.resolve_name(class_path)
    except (ImportError, AttributeError, ValueError) as error:
        raise ModelError(f"The model needs {class_path}, which is not installed.") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise ModelError(f"The model names {class_path}, which is no {base.__name__}.")
    return found
