"""Answers from a snapshot in memory, with the kernels.

A question about a person needs none of polars' threads, so it also works after a fork.
"""

import threading
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, reduce
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from graphfriends.engines.engine import Engine, Options, Values
from graphfriends.engines.expected import Expected
from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model import hints
from graphfriends.model.attributes import Value
from graphfriends.model.learned import Model, Network
from graphfriends.model.links import BOTH_WAYS, FRIEND
from graphfriends.model.names import Person, clean_name
from graphfriends.model.requests import EvaluateRequest, Parts, SuggestRequest
from graphfriends.model.results import Evaluation, Health, Suggestion
from graphfriends.native.forks import PerProcess, require_polars
from graphfriends.ranking.answers import numbered_pairs, suggestions_in
from graphfriends.ranking.chain import shortest_chain
from graphfriends.ranking.common import shared_by
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pairs import Pair, Tie, Ties


class HeldPeople(NamedTuple):
    """A snapshot, as the checks of a request see it."""

    held: Snapshot

    def known(self, names: list[str]) -> list[str]:
        return self.held.names_of(self.held.known_ids(names))

    def scan(self, near: hints.Hints, people: int) -> list[str]:
        return hints.fitting(near, self.held.names.head(people).to_list())

    def attribute_names(self) -> Collection[str]:
        return self.held.attributes

    def values_of(self, attribute: str, people: int, limit: int) -> list[Value]:
        return list(self.held.attribute(attribute).values[:limit])


class MemoryEngine(Engine):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(HeldPeople(snapshot), HeldPeople(snapshot))
        self._held = snapshot
        self._model: Model | None = None
        self._training = PerProcess(threading.Lock)

    @cached_property
    def _held_index(self) -> GraphIndex:
        return GraphIndex(self._held)

    @cached_property
    def _expected(self) -> Expected:
        return Expected(self._held_index, clean_name)

    def suggest_at_once(
        self, person: Person, limit: int, options: Options
    ) -> list[Suggestion] | None:
        return self._expected.suggest(person, limit, options)

    def expect(self, options: Options) -> None:
        self._expected.add(options, self._checked)

    def health(self) -> Health:
        return Health(True, "memory")

    def name_of(self, person: Person) -> str:
        return clean_name(person)

    def require(self, names: list[str]) -> None:
        for name in names:
            self._id_of(name)

    def friends(self, name: str) -> list[str]:
        return self._held.names_of(self._held.friends.list_of(self._id_of(name)))

    def common(self, names: list[str]) -> list[str]:
        lists = [self._held_index.visible.list_of(self._id_of(name)) for name in names]
        return self._held.names_of(reduce(np.intersect1d, lists))

    def path(self, name: str, other: str) -> list[str]:
        chain = shortest_chain(self._held_index, self._id_of(name), self._id_of(other))
        return self._held.names_of(chain)

    def _friendships_among(self, names: list[str]) -> Iterable[Pair]:
        index, people = self._held_index, self._held.known_ids(names)
        people = people[~index.is_private[people]]
        links = Links(people.repeat(index.list_sizes[people]), index.friends.lists_of(people))
        return zip(*map(self._held.names_of, links.take(np.isin(links.ends, people))), strict=True)

    def _attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        ids = self._held.known_ids(names)
        columns = (self._held.attribute(name).at(ids) for name in attributes)
        rows = zip(self._held.names_of(ids), *columns, strict=True)
        return {name: dict(zip(attributes, values, strict=True)) for name, *values in rows}

    def _ties(self, pairs: Sequence[Pair], with_degrees: bool) -> Ties:
        held, index = self._held, self._held_index
        known, ends = numbered_pairs(held, pairs)
        mutual, shared = shared_by(index, ends)
        via = iter(held.names_of(shared))
        holds = {FRIEND: held.are_friends(ends)}
        for type in held.links:
            backwards = type in BOTH_WAYS and held.are_linked(type, ends.reversed())
            holds[type] = held.are_linked(type, ends) | backwards
        rows = zip(
            known, mutual.tolist(), *(flags.tolist() for flags in holds.values()), strict=True
        )
        between = {
            pair: Tie(list(compress(holds, flags)), tuple(islice(via, count)))
            for pair, count, *flags in rows
        }
        people = np.unique(np.concatenate([*ends, shared])) if with_degrees else shared[:0]
        degrees = zip(held.names_of(people), index.degrees[people].tolist(), strict=True)
        return Ties(between, dict(degrees))

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        index = self._scoring_index(request.network) if request.network else self._held_index
        excluded = index.excluding(request, self._held.known_ids(exclude))
        return suggestions_in(index, self._id_of(name), request, excluded)

    def train(self, request: EvaluateRequest) -> tuple[Model, list[Evaluation]]:
        self._model, results = super().train(request)
        return self._model, results

    def _own_model(self) -> Model:
        with self._training.get():
            return self._model or self.train(EvaluateRequest())[0]

    def _scoring_index(self, network: Network) -> GraphIndex:
        return self._held_index.fit_for(network.inputs)

    def _check_relationships(self, request: SuggestRequest) -> None:
        request.refuse_relationships()

    def _compared_attributes(self) -> list[str]:
        return list(self._held.attributes)

    def _snapshot(self, parts: Parts, settled: bool = True) -> Snapshot:
        require_polars()
        return self._held

    def _index(self, parts: Parts, settled: bool = True) -> GraphIndex:
        require_polars()
        return self._held_index

    def _id_of(self, name: str) -> int:
        for person in self._held.known_ids([name]):
            return int(person)
        raise self._unknown(name)

    def _unknown(self, name: str) -> Exception:
        return hints.unknown_person(HeldPeople(self._held), name)
