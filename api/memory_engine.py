"""Answers from a graph that was read from files, with the batch kernels."""

from functools import cached_property, reduce

import numpy as np
import polars as pl

from graphfriends.batch.network import Network
from graphfriends.batch.suggest import Ranker
from graphfriends.engine import Exclusions
from graphfriends.loader.friendships import Friendships
from graphfriends.model import hints
from graphfriends.model.errors import BadUsage, UnknownPerson
from graphfriends.model.names import Person, clean_name
from graphfriends.model.ranking import Wanted
from graphfriends.model.results import Suggestion
from graphfriends.whole_graph import excluded_in


class MemoryEngine:
    def __init__(self, graph: Friendships) -> None:
        self._graph = graph
        self._last_ranker: tuple[Wanted, Exclusions, Ranker] | None = None

    @cached_property
    def _network(self) -> Network:
        return Network(self._graph)

    def name_of(self, person: Person) -> str:
        return clean_name(person)

    def suggest(self, name: str, wanted: Wanted, exclusions: Exclusions) -> list[Suggestion]:
        person = np.array([self._id_of(name)], np.uint32)
        last = self._last_ranker
        # Setting one up takes time in line with the graph, so the next person reuses it.
        if last is None or last[:2] != (wanted, exclusions):
            ranker = Ranker(self._network, wanted, excluded_in(self._graph, self, exclusions))
            last = self._last_ranker = (wanted, exclusions, ranker)
        return [
            Suggestion(row["suggestion"], row["mutual"], tuple(row["via"]), row.get("score"))
            for row in last[2].table(person, via=True).records()
        ]

    def common(self, names: list[str]) -> list[str]:
        lists = [self._network.friends_of(self._id_of(name)) for name in names]
        return self._graph.names.gather(reduce(np.intersect1d, lists)).to_list()

    def snapshot(self) -> Friendships:
        return self._graph

    def links(self, type: str) -> tuple[pl.Series, pl.Series]:
        if type != "DISMISSED":
            raise BadUsage("Files hold no other relationships. Use --exclude-pairs FILE.")
        return pl.Series(dtype=pl.String), pl.Series(dtype=pl.String)

    def close(self) -> None:
        self._last_ranker = None

    def _id_of(self, name: str) -> int:
        person = self._graph.id_of(name)
        if person is None:
            raise UnknownPerson(name, hints.nearest(name, self._similar_names(name)))
        return person

    def _similar_names(self, name: str) -> list[str]:
        if hints.is_id(name):
            return []
        near, names = hints.near_hints(name), self._graph.names.head(hints.PEOPLE_SCANNED)
        folded = names.str.to_lowercase()
        ends_alike = folded.str.starts_with(near.head) | folded.str.ends_with(near.tail)
        as_long = folded.str.len_chars().is_between(near.length - 1, near.length + 1)
        alike = folded.str.contains(near.folded, literal=True) | (ends_alike & as_long)
        similar = names.filter(alike).head(hints.NAMES_COMPARED).to_list()
        similar.extend(names.filter(folded == near.folded))
        if len(names) < len(self._graph.names) or alike.sum() > hints.NAMES_COMPARED:
            similar += [slip for slip in hints.slips(name) if self._graph.id_of(slip) is not None]
        return similar
