"""Answers from a snapshot in memory, with the kernels.

A question about a person needs none of polars' threads, so it also works after a fork.
"""

from collections.abc import Collection
from functools import reduce
from itertools import islice

import numpy as np

from graphfriends.engines.engine import Engine
from graphfriends.graph.snapshot import Snapshot
from graphfriends.model import hints
from graphfriends.model.arrays import derived
from graphfriends.model.names import Person, clean_name
from graphfriends.model.rankings import SCORE_UNIT
from graphfriends.model.requests import SuggestRequest
from graphfriends.model.results import Suggestion
from graphfriends.native.forks import require_polars
from graphfriends.ranking.index import GraphIndex
from graphfriends.ranking.pipeline import Ranker


class MemoryEngine(Engine):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(self)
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

    def common(self, names: list[str]) -> list[str]:
        lists = [self._held.friends.list_of(self._id_of(name)) for name in names]
        return self._held.names_of(reduce(np.intersect1d, lists))

    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        index = self._held_index
        excluded = index.excluding(self._held.known_ids(exclude))
        cells, via = Ranker(index, request, excluded).block(
            np.array([self._id_of(name)], np.uint32)
        )
        others, counts, scores = (cells[title] for title in ("suggestion", "mutual", "score"))
        names = iter(self._held.names_of(np.concatenate([others, via])))
        suggested, is_count = list(islice(names, len(others))), request.ranking.is_count
        return [
            Suggestion(
                other,
                mutual,
                tuple(islice(names, mutual)),
                None if is_count else score / SCORE_UNIT,
            )
            for other, mutual, score in zip(
                suggested, counts.tolist(), scores.tolist(), strict=True
            )
        ]

    def _check_relationships(self, request: SuggestRequest) -> None:
        request.refuse_relationships()

    def _snapshot(self, link_types: Collection[str] = (), settled: bool = True) -> Snapshot:
        require_polars()
        return self._held

    def _index(self, link_types: Collection[str] = (), settled: bool = True) -> GraphIndex:
        require_polars()
        return self._held_index

    def _id_of(self, name: str) -> int:
        person = self._held.id_of(name)
        if person is None:
            raise hints.unknown_person(self, name)
        return person
