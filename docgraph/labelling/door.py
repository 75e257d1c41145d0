"""Who may use the labelling server: whoever has its address, from its own page."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from docgraph.service.gate import is_loopback


def _secret() -> str:
    return secrets.token_urlsafe(24)


@dataclass
class Keys:
    """Every path begins with the `token`.

    A browser is started with the `ticket`, which works once, as other users can see its arguments.
    """

    token: str = field(default_factory=_secret)
    ticket: str = field(default_factory=_secret)


@dataclass
class Door:
    """ASGI middleware."""

    app: ASGIApp
    keys: Keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._turned_away(scope) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send)

    def _turned_away(self, scope: Scope) -> Response | None:
        headers, given = Headers(scope=scope), scope["path"][1:].partition("/")[0].encode()
        host = headers.get("host", "")
        # A page can point its own name at loopback, or lie on another port there, but not hide it.
        if not _is_local(host) or headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("Only its own page may call this server.", 403)
        if secrets.compare_digest(given, self.keys.token.encode()):
            return None
        if secrets.compare_digest(given, self.keys.ticket.encode()):
            self.keys.ticket = _secret()
            return RedirectResponse(f"/{self.keys.token}/")
        return PlainTextResponse("Open the whole address that `docgraph label` printed.", 403)


def _is_local(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False
