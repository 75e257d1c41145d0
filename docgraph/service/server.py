"""Running the service on a socket."""

import socket

import uvicorn
from fastapi import FastAPI


class Server(uvicorn.Server):
    """When told to stop, it finishes the requests that it has, but waits for no slow upload."""

    def __init__(self, app: FastAPI) -> None:
        super().__init__(uvicorn.Config(app, log_level="warning", access_log=False))
        self._admission = app.state.admission

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # asyncio sets this only on sockets of its own making. Without it, each answer on a
        # kept connection waits 40 ms between its head and its body.
        for listener in sockets or ():
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._admission.stop()
        await super().shutdown(sockets)
