"""Pages that stand alone: their style and script are inline, and nothing else may run or load."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

# It holds what every page is built on: base.html, base.css and dom.js.
_BASE = "docgraph.review"


def _script_data(data: Any) -> Markup:
    """JSON for a script element, which only a "<" could end."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    # A file's name need not be UTF-8.
    return Markup(text.encode(errors="backslashreplace").decode())


def render(
    package: str,
    template: str,
    styles: Sequence[str],
    scripts: Sequence[str] = (),
    calls_server: bool = False,
    **values: Any,
) -> Iterator[str]:
    """A page from the `templates` and `static` folders of `package`.

    It comes in pieces, so that a generator among `values` is never held whole.
    """
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_BASE)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["script_data"] = _script_data
    style, script = _joined("base.css", package, styles), _joined("dom.js", package, scripts)
    policy = [
        "default-src 'none'",
        f"style-src {_hash(style)}",
        f"script-src {_hash(script)}",
        "img-src data:" + " 'self'" * calls_server,
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
        *(["connect-src 'self'"] if calls_server else []),
    ]
    return templates.get_template(template).generate(
        policy="; ".join(policy), style=Markup(style), script=Markup(script), **values
    )


def _joined(base: str, package: str, names: Sequence[str]) -> str:
    paths = [files(_BASE) / "static" / base, *(files(package) / "static" / name for name in names)]
    return "\n".join(path.read_text("utf-8") for path in paths)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
