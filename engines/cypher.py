"""Answers from Neo4j, in Cypher."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from graphfriends.cypher import asking, scanning
from graphfriends.cypher.asking import Key, Row
from graphfriends.engines.engine import Engine, Values
from graphfriends.engines.recent import RecentIndex
from graphfriends.engines.shortcuts import best_rows
from graphfriends.model.attributes import FRIENDS_VISIBLE, stored_flag
from graphfriends.model.errors import WrongType
from graphfriends.model.learned import Model, Network
from graphfriends.model.links import FRIEND
from graphfriends.model.names import Person, name_order
from graphfriends.model.requests import Parts, SuggestRequest
from graphfriends.model.results import Health, Suggestion
from graphfriends.ranking.pairs import Pair, Tie, Ties
from graphfriends.ranking.popularity import from_enough_popular
from graphfriends.store.stored_graph import StoredGraph
lazy from graphfriends.engines.memory import MemoryEngine
lazy from graphfriends.engines.neighbourhood import Neighbourhood
lazy from graphfriends.graph.snapshot import Snapshot
lazy from graphfriends.ranking.fill_order import fill_order
lazy from graphfriends.ranking.index import GraphIndex

FIRST_POPULAR = 100
PAIRS_A_STATEMENT = 10_000
# For the learned scores of more people than this, the whole graph is read.
MOST_NEIGHBOURHOODS = 500
# So it is to choose among so many shortest chains, since a grid has astronomically many.
MOST_CHAINS = 50_000


class CypherEngine(Engine):
    def __init__(self, stored: StoredGraph) -> None:
        super().__init__(stored, stored)
        self._stored, self._statements = stored, stored.statements
        self._recent = RecentIndex(stored)

    def close(self) -> None:
        self._statements.database.close()

    def health(self) -> Health:
        database = self._statements.database
        if not database.look():
            database.reconnect()
        return Health(True, "database") if database.look() else Health(False, "nowhere")

    def name_of(self, person: Person) -> str:
        return self._stored.name_of(person)

    def require(self, names: list[str]) -> None:
        self._stored.require(names)

    def friends(self, name: str) -> list[str]:
        friends = asking.friends(self._statements, self._stored.key(name))
        self._stored.require([name], [] if friends is None else [name])
        return sorted(friends or (), key=name_order)

    def common(self, names: list[str]) -> list[str]:
        with self._naming_unclear_rules():
            found, shared = asking.common(self._statements, list(map(self._stored.key, names)))
        self._stored.require(names, found)
        return sorted(shared, key=name_order)

    def path(self, name: str, other: str) -> list[str]:
        if name == other:
            self._stored.require([name])
            return [name]
        keys = self._stored.key(name), self._stored.key(other)
        with self._naming_unclear_rules():
            chains, steps = asking.chains(self._statements, *keys, MOST_CHAINS)
        if chains == MOST_CHAINS:
            whole = self._snapshot(Parts(attributes=[FRIENDS_VISIBLE]), settled=False)
            return MemoryEngine(whole).path(name, other)
        if not chains:
            self._stored.require([name, other])
            return []
        # Every step leads to the end, so the first by name is always the one to take.
        following = dict(sorted(steps, key=lambda step: name_order(step[1]), reverse=True))
        chain = [name]
        while chain[-1] != other:
            chain.append(following[chain[-1]])
        return chain

    def _friendships_among(self, names: list[str]) -> list[Pair]:
        with self._naming_unclear_rules():
            return asking.among(self._statements, list(map(self._stored.key, names)))

    def _attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        return asking.attributes(self._statements, list(map(self._stored.key, names)), attributes)

    def _ties(self, pairs: Sequence[Pair], with_degrees: bool) -> Ties:
        between: dict[Pair, Tie] = {}
        degrees: dict[str, int] = {}
        key = self._stored.key
        for start in range(0, len(pairs), PAIRS_A_STATEMENT):
            others_of: dict[Key, list[Key]] = defaultdict(list)
            for person, other in pairs[start : start + PAIRS_A_STATEMENT]:
                others_of[key(person)].append(key(other))
            with self._naming_unclear_rules():
                ties, some_degrees = asking.score(self._statements, others_of, with_degrees)
            degrees |= some_degrees
            for person, other, is_friend, types, via in ties:
                shared = tuple(sorted(set(via), key=name_order))
                between[person, other] = Tie(types + [FRIEND] * is_friend, shared)
        return Ties(between, degrees)

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        with self._naming_unclear_rules():
            if request.network:
                around = Neighbourhood(self._stored, request.network, request.attributes)
                rows = around.best_rows(name, request, exclude)
            else:
                rows = best_rows(self._statements, self._stored.key(name), request, exclude).rows
            if not rows:
                self._stored.require([name])
            if request.fill and len(rows) < request.most_rows:
                rows += self._strangers(name, request, set(exclude), request.most_rows - len(rows))
        return [
            Suggestion(
                other,
                mutual,
                tuple(sorted(via, key=name_order)),
                float(score) if request.has_score else None,
                {asked: values[stored] for asked, stored in request.show.items()},
            )
            for other, mutual, via, score, values in rows[request.offset :]
        ]

    def _own_model(self) -> Model:
        return self._stored.model()

    def _learned_scores(self, pairs: list[Pair], network: Network) -> dict[Pair, float]:
        pairs_of = defaultdict(list)
        for pair in pairs:
            pairs_of[pair[0]].append(pair)
        if len(pairs_of) > MOST_NEIGHBOURHOODS:
            return super()._learned_scores(pairs, network)
        with self._naming_unclear_rules():
            found = (Neighbourhood(self._stored, network).scores(*one) for one in pairs_of.items())
            return {pair: score for scores in found for pair, score in scores.items()}

    def _strangers(
        self, name: str, request: SuggestRequest, exclude: set[str], count: int
    ) -> list[Row]:
        """The order may be some minutes old. Whether someone may be shown is always current."""
        stored, is_filtered = self._stored, bool(request.only or request.same)
        first: Callable[[int], list[str]] = stored.popular.first
        own: Values = {}
        if index := self._index_to_fill_from(request):
            keys = list({*request.attributes, *index.snapshot.attributes})
            own = self._attributes([name], keys).get(name) or dict.fromkeys(keys)
            first = partial(fill_order, index, request, name, own)

        def among(names: list[str]) -> list[Row]:
            keys = [stored.key(other) for other in names if other not in exclude]
            limit = len(keys) if is_filtered else count
            rows = asking.strangers(self._statements, stored.key(name), keys, limit, request)
            return [row for row in rows if request.admits(own, row.values)][:count]

        return from_enough_popular(first, FIRST_POPULAR, among, lambda rows: len(rows) == count)

    def _index_to_fill_from(self, request: SuggestRequest) -> GraphIndex | None:
        needs_one = request.only or request.same or request.fill == "similar"
        return self._recent.index(request) if needs_one else None

    def _check_relationships(self, request: SuggestRequest) -> None:
        self._stored.check_types(request.exclude_relationship)

    def _compared_attributes(self) -> list[str]:
        return self._stored.attributes_in_use()

    def _snapshot(self, parts: Parts, settled: bool = True) -> Snapshot:
        return self._stored.snapshot(parts, settled)

    @contextmanager
    def _naming_unclear_rules(self) -> Iterator[None]:
        try:
            yield
        except WrongType:
            for unclear in scanning.unclear_rules(self._statements):
                stored_flag(*unclear)
            raise
