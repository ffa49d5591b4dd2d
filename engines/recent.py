"""A stored graph as it recently was. Filling by attributes takes its order from this."""

import threading
import time
from typing import NamedTuple

from graphfriends.model.attributes import RULES
from graphfriends.model.requests import Parts, SuggestRequest
from graphfriends.native.forks import PerProcess
from graphfriends.store.popular import REMEMBERED_SECONDS
from graphfriends.store.stored_graph import StoredGraph
lazy from graphfriends.ranking.index import GraphIndex

# With up to so many people and friendships, reading again after every change is quick.
ALWAYS_CURRENT = 50_000


def is_large(index: GraphIndex) -> bool:
    return index.size + len(index.snapshot) > ALWAYS_CURRENT


type _Index = GraphIndex  # as the type of a field, the name itself would be imported at once


class _Copy(NamedTuple):
    graph: _Index
    attributes: set[str]
    has_all_attributes: bool
    commit: frozenset[str]
    loads: int
    read_at: float


class RecentIndex:
    def __init__(self, stored: StoredGraph) -> None:
        self._stored = stored
        self._copy: _Copy | None = None
        self._lock = PerProcess(threading.Lock)

    def index(self, request: SuggestRequest) -> GraphIndex:
        needs_all, wanted = request.fill == "similar", {*RULES, *request.attributes}
        with self._lock.get():
            if copy := self._copy:
                is_enough = wanted <= copy.attributes and copy.has_all_attributes >= needs_all
                if is_enough and self._is_recent(copy):
                    return copy.graph
                needs_all, wanted = needs_all or copy.has_all_attributes, wanted | copy.attributes
            self._copy = self._read(wanted, needs_all)
            return self._copy.graph

    def _is_recent(self, copy: _Copy) -> bool:
        is_young = time.monotonic() < copy.read_at + REMEMBERED_SECONDS
        if is_large(copy.graph) and is_young and copy.loads == self._stored.loads:
            return True
        return self._stored.statements.database.last_commit() == copy.commit

    def _read(self, attributes: set[str], needs_all: bool) -> _Copy:
        stored = self._stored
        commit, loads = stored.statements.database.last_commit(), stored.loads
        attributes = attributes.union(stored.attributes_in_use() if needs_all else ())
        index = GraphIndex(stored.snapshot(Parts(attributes=attributes), settled=False))
        return _Copy(index, attributes, needs_all, commit, loads, time.monotonic())
