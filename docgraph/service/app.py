"""The HTTP service: one model, and one uploaded file a request."""

import asyncio
import logging
import threading
import traceback
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from docgraph import __version__
from docgraph.errors import BugError, DocgraphError
from docgraph.export.json_lines import json_line, json_list
from docgraph.inference.predictor import Predictor
from docgraph.reading.copies import Copies
from docgraph.reading.files import Source
from docgraph.reading.pool import usable_cores
from docgraph.records import Classification, ClassifiedExtraction, Extraction, Failure, Record
from docgraph.review.html import render
from docgraph.service.admission import Admission, Refusal
from docgraph.service.description import FORMS, describe
from docgraph.service.gate import Gate, too_large

log = logging.getLogger(__name__)

_Answer = Record | list[Record]


class Health(BaseModel):
    status: Literal["ok"]
    task: str


class Problem(BaseModel):
    error: str


_USAGE = "Send one file as the multipart field `file`, as `curl -F file=@a.pdf` does."
_BUG = "A bug in docgraph stopped this request. Please report it, with the server's traceback."
_KINDS = "A PDF, an image, a .txt file, an e-mail or a zip archive"
_FILE = {"type": "string", "format": "binary", "description": _KINDS}
_FORM = {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
_ALONE = "The record that `docgraph predict` gives; a list of them for an e-mail or archive"
_ANSWERS: dict[str, tuple[Any, str]] = {
    "extraction": (Extraction | list[Extraction | Failure], _ALONE),
    "classification": (Classification | list[Classification | Failure], _ALONE),
    "pipeline": (
        list[ClassifiedExtraction | Classification | Failure],
        "The records that `docgraph predict` gives, one for each document in the file",
    ),
}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"model": Problem, "description": "Not exactly one file, or an unknown Host"},
    403: {"model": Problem, "description": "Sent by a page of another site"},
    408: {"model": Problem, "description": "The upload was too slow"},
    413: {"model": Problem, "description": "The file is over the size limit"},
    422: {"model": Failure, "description": "The file cannot be read"},
    500: {"model": Problem, "description": "A bug, or the server lacks something"},
    503: {"model": Problem, "description": "The server is full or stopping; try again"},
}


def create_app(
    predictor: Predictor,
    queue: int = 32,
    hosts: Collection[str] | None = (),
    upload_seconds: float = 60,
) -> FastAPI:
    """`queue` requests may wait for a worker. `hosts` adds to loopback's names; None allows all."""
    task, megabytes = predictor.model.task, predictor.options.limits.max_megabytes
    admission = Admission((predictor.options.workers or usable_cores()) + queue, upload_seconds)
    # A thread for every request: the pool gives their pages turns, so none waits for a whole file.
    threads = ThreadPoolExecutor(admission.capacity, "predicting")
    predictor.pool.start()
    # FastAPI's own documentation pages load their scripts from another site.
    app = FastAPI(title="docgraph", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Gate, hosts=hosts, admission=admission, max_megabytes=megabytes)
    app.state.admission = admission

    @app.get("/health", response_description="The model is loaded")
    async def health() -> Health:
        """Answers at once, however busy the server is."""
        return Health(status="ok", task=task)

    @app.post(
        "/predict",
        response_model=_ANSWERS[task][0],
        response_description=_ANSWERS[task][1],
        responses=_REFUSALS,
        openapi_extra={
            "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
        },
    )
    async def predict(request: Request) -> Response:
        """Takes one file as the multipart field `file`, and keeps nothing of it."""
        try:
            async with request.form(max_files=1, max_fields=16) as form:
                read = partial(_read, predictor, _upload(form, megabytes))
                answer = await _while_wanted(request, threads, read)
        except HTTPException as error:
            raise Refusal(400, f"{error.detail} {_USAGE}") from None
        except ClientDisconnect:
            return Response(status_code=400)  # Nobody is there to read it.
        except (DocgraphError, OSError) as error:
            log.error("%s", error)
            raise Refusal(500, str(error)) from None
        except Refusal:
            raise
        except Exception:
            log.error("A bug in predicting:\n%s", traceback.format_exc())
            raise Refusal(500, _BUG) from None
        status = 422 if isinstance(answer, Failure) else 200
        body = json_list(answer) if isinstance(answer, list) else json_line(answer)
        return Response(body, status, media_type="application/json")

    api = app.openapi()
    describe(api, predictor.model)
    app.openapi = lambda: api  # type: ignore[method-assign]
    page = partial(render, "docgraph.service", task=task, limits=predictor.options.limits)
    home = "".join(page("home.html", ["service.css"], ["home.js"], calls_server=True))
    about = partial(page, api=api, model=predictor.model, forms=FORMS, admission=admission)
    docs = "".join(about("api.html", ["service.css"], ["api.js"]))

    @app.get("/", include_in_schema=False)
    async def home_page() -> HTMLResponse:
        return HTMLResponse(home)

    @app.get("/docs", include_in_schema=False)
    async def api_page() -> HTMLResponse:
        return HTMLResponse(docs)

    return app


def _upload(form: FormData, megabytes: float) -> UploadFile:
    upload = form.get("file")
    if not isinstance(upload, UploadFile):
        raise Refusal(400, f"The request has no file. {_USAGE}")
    if (upload.size or 0) > megabytes * 1e6:
        raise too_large(megabytes)
    return upload


async def _while_wanted(
    request: Request, threads: ThreadPoolExecutor, work: Callable[[threading.Event], _Answer]
) -> _Answer:
    """A client that gives up, and perhaps asks again, must not leave its pages to the workers."""
    gone = threading.Event()
    # Once the body is in, the only message left is that the client has gone.
    leaving = asyncio.ensure_future(request.receive())
    leaving.add_done_callback(lambda _: gone.set())
    try:
        return await asyncio.wrap_future(threads.submit(work, gone))
    except DocgraphError:
        if gone.is_set():
            raise ClientDisconnect from None
        raise
    finally:
        leaving.cancel()


def _read(predictor: Predictor, upload: UploadFile, stop: threading.Event) -> _Answer:
    file: Any = SimpleNamespace(filename=upload.filename or "upload", read=upload.file.read)
    copies = Copies(predictor.pool.new_folder, predictor.options.limits)
    sources = (Source(Path(path)) for path in copies.paths([file]))
    records: list[Record] = []
    with closing(predictor.examine_files(sources, stop=stop, copies=copies)) as files:
        for _, _, record, error in chain.from_iterable(files):
            records.append(record)
            # A 422 would blame the file. A member's bug costs only its own record.
            if isinstance(error, BugError) and record.file == file.filename:
                raise error
    first, *others = records
    return records if others or first.page_range or first.file != file.filename else first
