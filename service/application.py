"""The ASGI application: it checks the token, runs a route, and counts how that went."""

import asyncio
import hmac
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from graphfriends.model.errors import discreet
from graphfriends.model.results import Health
from graphfriends.service.errors import Json, response_to
from graphfriends.service.metrics import Metrics
from graphfriends.service.parameters import parsed, profile_in
from graphfriends.service.routes import ROUTES, Route, Service
from graphfriends.service.schema import openapi

HEALTH_SECONDS = 2

Endpoint = Callable[[Scope, Receive], Awaitable[Response]]


class Application:
    def __init__(self, service: Service, token: str) -> None:
        self._service, self._token = service, token.encode()
        self._metrics = Metrics()
        self._endpoints: dict[str, dict[str, Endpoint]] = {
            "/health": {"GET": self._health, "HEAD": self._health},
            "/metrics": {"GET": self._figures},
            "/openapi.json": {"GET": self._schema},
        }
        for route in ROUTES:
            self._endpoints.setdefault(route.path, {})[route.method] = partial(self._run, route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, method, path = time.perf_counter(), scope["method"], scope["path"]
        discreet.set(True)
        endpoint = self._endpoints.get(path, {}).get(method)
        try:
            if path != "/health":
                self._check_token(scope)
            if endpoint is None:
                raise self._no_route(path)
            response = await endpoint(scope, receive)
        except ClientDisconnect:
            return
        except Exception as error:
            response = response_to(error)
        route = f"{method} {path}" if endpoint else "other"
        self._metrics.seconds_for(route, response.status_code).observe(time.perf_counter() - began)
        await response(scope, receive, send)

    def _check_token(self, scope: Scope) -> None:
        scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        if not (scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._token)):
            cause = "This needs the header `Authorization: Bearer TOKEN`, with the right token."
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    def _no_route(self, path: str) -> HTTPException:
        if methods := ", ".join(self._endpoints.get(path, ())):
            return HTTPException(405, f"{path} takes {methods}.", {"Allow": methods})
        return HTTPException(404, f"There is no such route. Try {', '.join(self._endpoints)}.")

    async def _run(self, route: Route, scope: Scope, receive: Receive) -> Response:
        asked = parsed(scope["query_string"], route.takes)
        body = [await profile_in(Request(scope, receive))] if route.has_profile else []
        return Json(await route.handler(self._service, asked, *body))

    async def _present_health(self) -> Health:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._service.graph.health(), HEALTH_SECONDS)
        return Health(False, "nowhere")

    async def _health(self, *_: object) -> Response:
        health = await self._present_health()
        return Json(health, 200 if health.ready else 503)

    async def _figures(self, *_: object) -> Response:
        text = self._metrics.text(await self._present_health())
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    async def _schema(self, *_: object) -> Response:
        return Json(openapi())
