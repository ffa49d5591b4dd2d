"""The OpenAPI description of the routes."""

from importlib.metadata import version
from typing import Any

import msgspec

from graphfriends.model.results import Health
from graphfriends.service.errors import Failure
from graphfriends.service.parameters import Parameters, Profile
from graphfriends.service.routes import ROUTES, Route

REFERENCE = "#/components/schemas/{name}"


def openapi() -> dict[str, Any]:
    kinds = [Profile, Failure, Health, *(route.returns for route in ROUTES)]
    schemas, components = msgspec.json.schema_components(kinds, ref_template=REFERENCE)

    def as_json(kind: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schemas[kinds.index(kind)]}}}

    def responses(success: dict[str, Any], failure: Any = Failure) -> dict[str, Any]:
        return {
            "200": {"description": "Success", **success},
            "default": {"description": "Failure", **as_json(failure)},
        }

    def operation(route: Route) -> dict[str, Any]:
        return {
            "operationId": f"{route.method.lower()}_{route.path[1:]}",
            "summary": route.summary,
            "parameters": _in_query(route.takes),
            "responses": responses(as_json(route.returns)),
            **({"requestBody": as_json(Profile)} if route.has_profile else {}),
        }

    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        paths.setdefault(route.path, {})[route.method.lower()] = operation(route)
    health = {"summary": "Readiness and lag", "responses": responses(as_json(Health), Health)}
    text = responses({"content": {"text/plain": {}}})
    paths["/health"] = {"get": health | {"security": []}}
    paths["/metrics"] = {"get": {"summary": "Figures for Prometheus", "responses": text}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "graphfriends", "version": version("graphfriends")},
        "paths": paths,
        "security": [{"token": []}],
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _in_query(kind: type[Parameters]) -> list[dict[str, Any]]:
    schema = msgspec.json.schema_components([kind])[1][kind.__name__]
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": field}
        for name, field in schema["properties"].items()
    ]
