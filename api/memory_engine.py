"""Answers from a graph that was read from files, with the batch kernels.

A question about a person needs none of polars' threads, so it also works after a fork.
"""

from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from graphfriends.batch.network import Network
from graphfriends.batch.suggest import Excluded, Ranker
from graphfriends.engine import Exclusions
from graphfriends.loader.friendships import Friendships
from graphfriends.model import hints
from graphfriends.model.errors import BadUsage, UnknownPerson
from graphfriends.model.names import Person, clean_name
from graphfriends.model.ranking import Wanted
from graphfriends.model.results import Suggestion
from graphfriends.native.forks import require_polars

if TYPE_CHECKING:
    from graphfriends.engine import Links


class MemoryEngine:
    def __init__(self, graph: Friendships) -> None:
        self._graph = graph
        self._last_ranker: tuple[Wanted, list[str], Ranker] | None = None

    @cached_property
    def _network(self) -> Network:
        return Network(self._graph)

    def name_of(self, person: Person) -> str:
        return clean_name(person)

    def suggest(self, name: str, wanted: Wanted, exclusions: Exclusions) -> list[Suggestion]:
        person = np.array([self._id_of(name)], np.uint32)
        if exclusions.types:
            raise _no_links()
        last, exclude = self._last_ranker, exclusions.names_for(name)
        # Setting one up takes time in line with the graph, so the next person reuses it.
        if last is None or last[:2] != (wanted, exclude):
            banned = np.array(
                [id for id in map(self._graph.id_of, exclude) if id is not None], "u4"
            )
            last = self._last_ranker = (
                wanted,
                exclude,
                Ranker(self._network, wanted, Excluded(banned)),
            )
        return [
            Suggestion(row["suggestion"], row["mutual"], tuple(row["via"]), row.get("score"))
            for row in last[2].table(person, via=True).records()
        ]

    def common(self, names: list[str]) -> list[str]:
        lists = [self._network.friends_of(self._id_of(name)) for name in names]
        return self._graph.names.gather(reduce(np.intersect1d, lists)).to_list()

    def known(self, names: list[str]) -> list[str]:
        return [name for name in names if self._graph.id_of(name) is not None]

    def scan(self, near: hints.Hints, people: int) -> list[str]:
        return hints.fitting(near, self._graph.names.head(people).to_list())

    def snapshot(self) -> Friendships:
        require_polars()
        return self._graph

    def settled(self, types: list[str]) -> "tuple[Friendships, dict[str, Links]]":
        if set(types) - {"DISMISSED"}:
            raise _no_links()
        nobody = pl.Series(dtype=pl.String)
        return self.snapshot(), {"DISMISSED": (nobody, nobody)}

    def close(self) -> None:
        self._last_ranker = None

    def _id_of(self, name: str) -> int:
        person = self._graph.id_of(name)
        if person is None:
            raise UnknownPerson(name, hints.nearest(name, hints.candidates(self, [name])))
        return person


def _no_links() -> BadUsage:
    return BadUsage("Files hold no other relationships. Use --exclude-pairs FILE.")
