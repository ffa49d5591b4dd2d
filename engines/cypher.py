"""Answers from Neo4j, in Cypher."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from graphfriends.cypher import asking
from graphfriends.engines.engine import Engine
from graphfriends.engines.shortcuts import best_rows
from graphfriends.model.names import Person, name_order
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.ranking.popularity import from_enough_popular
from graphfriends.store.stored_graph import StoredGraph

if TYPE_CHECKING:
    from graphfriends.graph.snapshot import Snapshot

FIRST_POPULAR = 100


class CypherEngine(Engine):
    def __init__(self, stored: StoredGraph) -> None:
        super().__init__(stored)
        self._stored = stored

    def name_of(self, person: Person) -> str:
        return self._stored.name_of(person)

    def common(self, names: list[str]) -> list[str]:
        statements, keys = self._stored.statements, list(map(self._stored.key, names))
        if len(names) == 1:
            friends = asking.friends(statements, keys[0])
            found, shared = ([], []) if friends is None else (names, friends)
        else:
            found, shared = asking.common(statements, keys)
        self._stored.require(names, found)
        return sorted(shared, key=name_order)

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        rows = best_rows(self._stored.statements, self._stored.key(name), request, exclude)
        if not rows:
            self._stored.require([name])
        if request.fill and len(rows) < request.limit:
            strangers = self._strangers(name, request, set(exclude), request.limit - len(rows))
            rows += [asking.Row(other, 0, [], 0.0) for other in strangers]
        is_count = request.ranking.is_count
        return [
            Suggestion(
                other, mutual, tuple(sorted(via, key=name_order)), None if is_count else score
            )
            for other, mutual, via, score in rows
        ]

    def _strangers(
        self, name: str, request: SuggestRequest, exclude: set[str], count: int
    ) -> list[str]:
        stored, types = self._stored, request.exclude_relationship

        def among(popular: list[str]) -> list[str]:
            keys = [stored.key(other) for other in popular if other not in exclude]
            return asking.strangers(stored.statements, stored.key(name), keys, count, types)

        return from_enough_popular(
            stored.popular.first, FIRST_POPULAR, among, lambda found: len(found) == count
        )

    def _check_relationships(self, request: SuggestRequest) -> None:
        self._stored.check_types(request.exclude_relationship)

    def _snapshot(self, link_types: Collection[str] = (), settled: bool = True) -> "Snapshot":
        return self._stored.snapshot(link_types, settled)
