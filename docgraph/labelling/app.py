"""The labelling page, and the calls that it makes. A document is named by its number alone."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Path, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, NonNegativeInt

from docgraph.errors import DocgraphError, DocumentError
from docgraph.labelling.door import Door, Keys
from docgraph.labelling.sitting import Change, Sitting
from docgraph.labelling.tables.ledger import Overtaken
from docgraph.review.label_page import label_page
from docgraph.service.admission import Admission
from docgraph.service.gate import Gate

_MAX_MEGABYTES, _CALLS_AT_ONCE, _UPLOAD_SECONDS = 50, 64, 60


class Saving(BaseModel):
    changes: dict[str, Change]
    tally: tuple[NonNegativeInt, NonNegativeInt] | None = None


class Naming(BaseModel):
    fields: list[str] = []
    group: str = ""
    cells: list[str] = []
    classes: list[str] | None = None
    from_folders: bool = False


def _json(data: Any, status: int = 200) -> Response:
    """In ASCII, as a file's name need not be UTF-8."""
    return Response(json.dumps(data), status, media_type="application/json")


def _refused(_: Request, error: Exception) -> Response:
    return _json({"error": str(error)}, 409 if isinstance(error, Overtaken) else 422)


def create_app(sitting: Sitting, keys: Keys) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.admission = Admission(_CALLS_AT_ONCE, _UPLOAD_SECONDS)
    app.add_middleware(
        Gate, hosts=None, admission=app.state.admission, max_megabytes=_MAX_MEGABYTES
    )
    app.add_middleware(Door, keys=keys)
    for kind in (DocgraphError, OSError, UnicodeError):
        app.add_exception_handler(kind, _refused)
    calls, count = APIRouter(prefix=f"/{keys.token}"), len(sitting.names)

    @calls.get("/")
    def page() -> Response:
        folders = sorted(set(sitting.folder.class_folders().values()))
        about = sitting.state() | {"folders": folders, "root": sitting.folder.root.name}
        headers = {"referrer-policy": "same-origin"}
        return HTMLResponse(label_page(about, sitting.names), headers=headers)

    @calls.get("/state")
    def state(open: Annotated[int | None, Query(ge=0, lt=count)] = None) -> Response:
        return _json(sitting.state(open))

    @calls.post("/next")
    def next_document() -> Response:
        return _json({"number": sitting.scout.offer()})

    @calls.get("/documents/{number}")
    def document(number: Annotated[int, Path(ge=0, lt=count)]) -> Response:
        return _json(sitting.document(number))

    @calls.post("/documents/{number}")
    def save(number: Annotated[int, Path(ge=0, lt=count)], saving: Saving) -> Response:
        return _json(sitting.save(number, saving.changes, saving.tally))

    @calls.get("/pictures/{number}/{index}")
    def picture(number: Annotated[int, Path(ge=0, lt=count)], index: int) -> Response:
        try:
            return Response(sitting.library.picture(number, index), media_type="image/webp")
        except (DocumentError, LookupError) as error:
            return _json({"error": f"That page cannot be pictured: {error}"}, 404)

    @calls.post("/names")
    def name(naming: Naming) -> Response:
        if naming.classes is None:
            sitting.name_values(naming.fields, naming.group, naming.cells)
        else:
            sitting.name_classes(naming.classes, naming.from_folders)
        return _json({})

    app.include_router(calls)
    return app
