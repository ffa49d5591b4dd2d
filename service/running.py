"""Runs the application on uvicorn, until a signal ends it."""

import gc
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.exceptions import HTTPException
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from graphfriends.model.errors import BadUsage
from graphfriends.service.application import Application
from graphfriends.service.errors import response_to
from graphfriends.service.parameters import MOST_QUERY_BYTES

MOST_HEAD_BYTES = 2**16 - 1  # httptools parses no longer address
# A thread that builds a long answer gives way to the event loop so often. Python's own is 5 ms.
SWITCH_SECONDS = 0.0005


class _Protocol(HttpToolsProtocol):
    """uvicorn's own takes headers of any length, and refuses a broken request in plain text."""

    _head_bytes: int | None = None

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes | memoryview) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        if self._head_bytes and self._head_bytes > MOST_HEAD_BYTES:
            self._refuse(431, f"The headers are over the limit of {MOST_HEAD_BYTES:,} bytes.")
        else:
            super().data_received(data)

    def send_400_response(self, msg: str) -> None:
        if len(getattr(self, "url", b"")) > MOST_QUERY_BYTES:
            self._refuse(414, f"The query is over the limit of {MOST_QUERY_BYTES:,} bytes.")
        else:
            self._refuse(400, "That is not valid HTTP. Names in an address are percent-encoded.")

    def _refuse(self, status: int, cause: str) -> None:
        response = response_to(HTTPException(status, cause, {"connection": "close"}))
        headers = b"".join(b"%s: %s\r\n" % header for header in response.raw_headers)
        self.transport.write(STATUS_LINE[status] + headers + b"\r\n" + response.body)
        self.transport.close()


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise BadUsage(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another with --host "
            "or --port."
        ) from error


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(application: Application, listener: socket.socket, last_seconds: float) -> None:
    """After SIGTERM or Ctrl-C, the requests under way get `last_seconds` to finish."""
    settings = uvicorn.Config(
        application,
        http=_Protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,  # it would hold names
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=round(last_seconds),
    )
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # so that a collection looks only at what requests have made
    gc.set_threshold(20_000)
    with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has finished
        print(_address_of(listener), flush=True)
        uvicorn.Server(settings).run([listener])
