"""What stands before the service: who may call it, and how much it takes in."""

import asyncio
import ipaddress
from collections.abc import Collection
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docgraph.service.admission import Admission, Arrival, Refusal

# Room for the boundaries and headers around an uploaded file.
_FORM_BYTES = 64 * 1024
_LINGER_SECONDS = 10
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


def too_large(megabytes: float) -> Refusal:
    return Refusal(
        413,
        f"The upload is over the limit of {megabytes:g} MB. "
        "Split the file, or start the server with a higher --limits.max_megabytes.",
    )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@dataclass
class Gate:
    """ASGI middleware. It counts a request from its first byte, so uploads are bounded too.

    `hosts` are the names that the server answers to besides loopback's own, or None for any.
    """

    app: ASGIApp
    hosts: Collection[str] | None
    admission: Admission
    max_megabytes: float

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        exchange = _Exchange(self, receive, send)
        headers, uploads = Headers(scope=scope), scope["method"] == "POST"
        try:
            self._check_names(headers)
            if uploads:
                exchange.check_size(int(headers.get("content-length", 0)))
            with self.admission.place(exchange.arrival) if uploads else nullcontext():
                await self.app(scope, exchange.receive, exchange.send)
        except Refusal as refusal:
            await exchange.refuse(refusal)

    def _check_names(self, headers: Headers) -> None:
        """A web page can point its own name at loopback, or post a form there, but not hide it."""
        if self.hosts is None:
            return
        if not self._is_ours(f"//{headers.get('host', '')}"):
            raise Refusal(
                400,
                "The Host header does not name this server. "
                "Call it as localhost, or start it with --allow_host NAME.",
            )
        if "origin" in headers and not self._is_ours(headers["origin"]):
            raise Refusal(403, "Pages of other sites may not call this server. See --allow_host.")

    def _is_ours(self, address: str) -> bool:
        try:
            name = urlsplit(address).hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or name in (self.hosts or ())


class _Exchange:
    """One request's body and response."""

    def __init__(self, gate: Gate, receive: Receive, send: Send) -> None:
        self._gate, self._receive, self._send = gate, receive, send
        self._size, self.arrival = 0, Arrival(gate.admission.upload_seconds)

    def check_size(self, size: int) -> None:
        if size > self._gate.max_megabytes * 1e6 + _FORM_BYTES:
            raise too_large(self._gate.max_megabytes)

    async def receive(self) -> Message:
        if self.arrival.done:
            return await self._receive()
        message = await self.arrival.in_time(self._receive())
        self._size += len(message.get("body", b""))
        self.check_size(self._size)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": [*message["headers"], *_HEADERS]}
        await self._send(message)

    async def refuse(self, refusal: Refusal) -> None:
        headers = {"connection": "close"} | ({"retry-after": "1"} if refusal.status == 503 else {})
        response = JSONResponse({"error": str(refusal)}, refusal.status, headers)
        start = {"status": refusal.status, "headers": response.raw_headers}
        await self.send({"type": "http.response.start", **start})
        await self.send({"type": "http.response.body", "body": response.body, "more_body": True})
        # Many clients read nothing until they have sent all. Closing now would show them a
        # broken connection and no cause, so the rest is taken and thrown away for a while.
        with suppress(TimeoutError):
            async with asyncio.timeout(1 if self.arrival.cut else _LINGER_SECONDS):
                while not self.arrival.done:
                    self.arrival.done = not (await self._receive()).get("more_body", False)
        await self.send({"type": "http.response.body"})
