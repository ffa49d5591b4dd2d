"""Answers from a snapshot in memory, with the kernels.

A question about a person needs none of polars' threads, so it also works after a fork.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from graphfriends.engines.engine import Engine, Values
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model import hints
from graphfriends.model.arrays import derived
from graphfriends.model.attributes import Value
from graphfriends.model.learned import Model, Network
from graphfriends.model.names import Person, clean_name
from graphfriends.model.requests import EvaluateRequest, Parts, SuggestRequest
from graphfriends.model.results import Evaluation, Suggestion
from graphfriends.native.forks import require_polars
from graphfriends.ranking.answers import numbered_pairs, suggestions_in, values_at
from graphfriends.ranking.common import shared_by
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pairs import FRIEND, Pair, Tie, Ties


class MemoryEngine(Engine):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(self, self)
        self._held = snapshot
        self._model: Model | None = None

    @derived
    def _held_index(self) -> GraphIndex:
        return GraphIndex(self._held)

    def name_of(self, person: Person) -> str:
        return clean_name(person)

    def known(self, names: list[str]) -> list[str]:
        return [name for name in names if self._held.id_of(name) is not None]

    def scan(self, near: hints.Hints, people: int) -> list[str]:
        return hints.fitting(near, self._held.names.head(people).to_list())

    def attribute_names(self) -> Collection[str]:
        return self._held.attributes

    def values_of(self, attribute: str, people: int, limit: int) -> list[Value]:
        return list(self._held.attribute(attribute).values[:limit])

    def require(self, names: list[str]) -> None:
        for name in names:
            self._id_of(name)

    def friends(self, name: str) -> list[str]:
        return self._held.names_of(self._held.friends.list_of(self._id_of(name)))

    def common(self, names: list[str]) -> list[str]:
        lists = [self._held_index.visible.list_of(self._id_of(name)) for name in names]
        return self._held.names_of(reduce(np.intersect1d, lists))

    def _attributes(self, names: list[str], attributes: Sequence[str]) -> dict[str, Values]:
        ids = self._held.known_ids(names)
        values = values_at(self._held, ids, {name: name for name in attributes})
        return dict(zip(self._held.names_of(ids), values, strict=True))

    def _ties(self, pairs: Sequence[Pair], with_degrees: bool) -> Ties:
        held, index = self._held, self._held_index
        known, ends = numbered_pairs(held, pairs)
        mutual, shared = shared_by(index, ends)
        via = iter(held.names_of(shared))
        are_friends = held.are_friends(ends).tolist()
        between = {
            pair: Tie([FRIEND] * is_friend, tuple(islice(via, count)))
            for pair, is_friend, count in zip(known, are_friends, mutual.tolist(), strict=True)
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
        person = self._held.id_of(name)
        if person is None:
            raise hints.unknown_person(self, name)
        return person
