"""Answers from a snapshot in memory, with the kernels.

A question about a person needs none of polars' threads, so it also works after a fork.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import islice

import numpy as np

from graphfriends.engines.engine import Engine, Values
from graphfriends.graph.csr import Links
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model import hints
from graphfriends.model.arrays import Integers, derived
from graphfriends.model.attributes import Value
from graphfriends.model.names import Person, clean_name
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import Parts, SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.native.forks import require_polars
from graphfriends.ranking.common import shared_by
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pairs import FRIEND, Pair, Tie, Ties
from graphfriends.ranking.pipeline import Ranker


class MemoryEngine(Engine):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(self, self)
        self._held = snapshot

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
        return dict(
            zip(
                self._held.names_of(ids),
                self._values_at(ids, {a: a for a in attributes}),
                strict=True,
            )
        )

    def _ties(self, pairs: Sequence[Pair], with_degrees: bool) -> Ties:
        held, index = self._held, self._held_index
        ids = held.known_ids({name for pair in pairs for name in pair})
        id_of = dict(zip(held.names_of(ids), ids.tolist(), strict=True))
        known = [(one, other) for one, other in pairs if one in id_of and other in id_of]
        ends = Links(*(np.array([id_of[pair[end]] for pair in known], np.uint32) for end in (0, 1)))
        mutual, shared = shared_by(index, ends)
        via = iter(held.names_of(shared))
        are_friends = held.are_friends(ends).tolist()
        between = {
            pair: Tie([FRIEND] * is_friend, tuple(islice(via, count)))
            for pair, is_friend, count in zip(known, are_friends, mutual.tolist(), strict=True)
        }
        people = np.union1d(ids, shared) if with_degrees else ids[:0]
        degrees = zip(held.names_of(people), index.degrees[people].tolist(), strict=True)
        return Ties(between, dict(degrees))

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        index = self._held_index
        excluded = index.excluding(request, self._held.known_ids(exclude))
        cells, via = Ranker(index, request, excluded).block(
            np.array([self._id_of(name)], np.uint32)
        )
        others, counts, scores = (cells[title] for title in ("suggestion", "mutual", "score"))
        names = iter(self._held.names_of(np.concatenate([others, via])))
        suggested, is_count = list(islice(names, len(others))), request.ranking.is_count
        shown = self._values_at(others, request.show)
        return [
            Suggestion(
                other,
                mutual,
                tuple(islice(names, mutual)),
                None if is_count else score / SCORE_UNIT,
                values,
            )
            for other, mutual, score, values in zip(
                suggested, counts.tolist(), scores.tolist(), shown, strict=True
            )
        ]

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

    def _values_at(self, people: Integers, attributes: Mapping[str, str]) -> list[Values]:
        rows: list[Values] = [{} for _ in range(len(people))]
        for asked, stored in attributes.items():
            for row, value in zip(rows, self._held.attribute(stored).at(people), strict=True):
                row[asked] = value
        return rows

    def _id_of(self, name: str) -> int:
        person = self._held.id_of(name)
        if person is None:
            raise hints.unknown_person(self, name)
        return person
