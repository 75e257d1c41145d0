"""The page of `docgraph label`: the report's, with scripts that call a server."""

from collections.abc import Sequence
from typing import Any

from docgraph.review.html import render

_SCRIPTS = (
    *(f"report/{name}" for name in ("rows", "state", "dialog", "pages", "selection", "giving")),
    *(f"report/{name}" for name in ("editor", "panel", "classes", "grid", "list")),
    *(f"label/{name}" for name in ("calls", "saving", "receiving", "learning", "naming", "start")),
    *(f"report/{name}" for name in ("keys", "view", "main")),
)


def label_page(state: dict[str, Any], files: Sequence[str]) -> str:
    """Each document's record comes when it is opened."""
    about = state | {"labelling": True, "cuts": None}
    entries = ({"summary": {"file": name, "reasons": []}, "pages": ()} for name in files)
    styles, scripts = ["report/report.css", "label/label.css"], [f"{each}.js" for each in _SCRIPTS]
    return "".join(
        render("docgraph.review", "label.html", styles, scripts, True, about=about, entries=entries)
    )
