"""A link to the tests' own server that can be slow, be cut, or lose a reply."""

import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12\x00\x00"


class Proxy:
    def __init__(self, uri, tls=None):
        self._target, self._tls = (urlsplit(uri).hostname, urlsplit(uri).port), tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.uri = f"bolt://{self.address}"
        self.is_down = False
        self.delay = 0
        self.on_request = lambda data: None
        self.loses_reply = lambda data: False
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.drop()

    def drop(self):
        while self._sockets:
            _close(self._sockets.pop())

    def outage(self, seconds):
        self.is_down = True
        self.drop()
        threading.Timer(seconds, setattr, [self, "is_down", False]).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client:
            if self.is_down:
                return
            if self._tls:
                client = self._tls.wrap_socket(client, server_side=True)
            server, is_deaf = socket.create_connection(self._target), threading.Event()
            self._sockets += [client, server]
            threading.Thread(
                target=self._reply, args=[server, client, is_deaf], daemon=True
            ).start()
            with server:
                while data := client.recv(1 << 16):
                    self.on_request(data)
                    if self.loses_reply(data):
                        is_deaf.set()
                    server.sendall(data)
                server.shutdown(socket.SHUT_RDWR)

    def _reply(self, server, client, is_deaf):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while (data := server.recv(1 << 16)) and not is_deaf.is_set():
                time.sleep(self.delay)
                client.sendall(data)
        _close(client)


def _close(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()


def once(marker, action):
    """Return a hook that acts the first time a request holds `marker`."""
    pending = [action]
    return lambda data: pending.pop()() if marker in data and pending else None
