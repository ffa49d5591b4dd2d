"""What `FriendGraph` asks of a graph, wherever it is kept. An engine only answers.

Each has its own way with a question about a person. The whole-graph jobs are the same for all:
they run on a snapshot, and import polars and the kernels only then.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from graphfriends.model.exclusion_check import ExclusionCheck
from graphfriends.model.hints import Directory
from graphfriends.model.names import DISMISSED, Person
from graphfriends.model.requests import CommonRequest, EvaluateRequest, SuggestRequest
from graphfriends.model.results import Evaluation, Stats, Suggestion
from graphfriends.model.table import Table
from graphfriends.model.words import counted

if TYPE_CHECKING:
    from graphfriends.graph.snapshot import Snapshot
    from graphfriends.ranking.index import GraphIndex


class Engine(ABC):
    def __init__(self, directory: Directory) -> None:
        self._exclusion_check = ExclusionCheck(directory)

    @abstractmethod
    def name_of(self, person: Person) -> str: ...

    @abstractmethod
    def common(self, names: list[str]) -> list[str]:
        """Return the friends that all of them have: for one person, all their friends."""

    @abstractmethod
    def _suggest(self, name: str, request: SuggestRequest, exclude: list[str]) -> list[Suggestion]:
        """`exclude` stands for the request's `exclude` and `exclude_pairs`."""

    @abstractmethod
    def _check_relationships(self, request: SuggestRequest) -> None: ...

    @abstractmethod
    def _snapshot(self, link_types: Collection[str] = (), settled: bool = True) -> "Snapshot":
        """`settled` means that no load is part of the way through it."""

    def suggest(
        self, people: Iterable[Person], request: SuggestRequest
    ) -> dict[str, list[Suggestion]]:
        names, pairs = self._exclusions(request)

        def excluded_for(name: str) -> list[str]:
            return names + [other for some in pairs for other in some.friends_of(name)]

        askers = dict.fromkeys(map(self.name_of, people))
        return {name: self._suggest(name, request, excluded_for(name)) for name in askers}

    def suggest_all(self, request: SuggestRequest) -> Table:
        import polars as pl

        from graphfriends.ranking.pipeline import Ranker

        names, pairs = self._exclusions(request)
        index = self._index({DISMISSED, *request.exclude_relationship})
        snapshot = index.snapshot
        apart = [snapshot.links[type] for type in request.exclude_relationship]
        apart += map(snapshot.links_from, pairs)
        ids = snapshot.ids_of(pl.Series(names, dtype=pl.String))
        excluded = index.excluding(ids, [*apart, *(links.reversed() for links in apart)])
        return Ranker(index, request, excluded).table(index.everyone())

    def common_all(self, request: CommonRequest) -> Table:
        from graphfriends.ranking.common import common_table

        return common_table(self._index(), request)

    def export(self) -> Table:
        from graphfriends.graph.export import export_table

        snapshot = self._snapshot([DISMISSED])
        if dismissals := sum(len(links.starts) for links in snapshot.links.values()):
            logging.getLogger("graphfriends").warning(
                f"An export is no backup: it leaves out {counted(dismissals, 'dismissal')}."
            )
        return export_table(snapshot)

    def stats(self) -> Stats:
        from graphfriends.ranking.size import stats

        return stats(self._index(settled=False))

    def evaluate(self, request: EvaluateRequest) -> list[Evaluation]:
        from graphfriends.ranking.evaluate import choose_hidden, evaluate

        snapshot = self._snapshot()
        return evaluate(
            snapshot, choose_hidden(len(snapshot), request.hide, request.seed), request.limit
        )

    def _index(self, link_types: Collection[str] = (), settled: bool = True) -> "GraphIndex":
        from graphfriends.ranking.index import GraphIndex

        return GraphIndex(self._snapshot(link_types, settled))

    def _exclusions(self, request: SuggestRequest) -> "tuple[list[str], list[Snapshot]]":
        """Return the people and the lists of pairs to exclude, all checked."""
        self._check_relationships(request)
        names = list(map(self.name_of, request.exclude))
        self._exclusion_check.people(names)
        if not request.exclude_pairs:
            return names, []
        from graphfriends.loader.reader.excluded import read_excluded

        return names, [read_excluded(one, self._exclusion_check) for one in request.exclude_pairs]
